//! `modegate replay`.

use std::{
    collections::BTreeMap,
    error::Error,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    thread,
};

use foldhash::HashMap;
use serde::Serialize;

use super::report::{LogInput, holds_no_record, local_logs};
use super::{Outcome, flags::PolicyFlags, flags::unreadable, refusal, tell};
use crate::call::Call;
use crate::decision::{Reason, Verdict};
use crate::engine::{Engine, audit::Record};
use crate::report::{Entries, Entry, Line, Recorded};
use crate::text::Plain;

const EXAMPLES: &str = "\
A call is judged in its own workspace if that is at or under a --workspace, or a worktree of one. It is
skipped if that is another folder on this machine, and otherwise judged in the first --workspace.
Exit status: 0 if no verdict changes, 1 if any does, 2 if the log or policy is unusable.

Examples:
  modegate replay
  modegate replay audit.jsonl --ceiling stricter.yaml --all";

/// Further kinds of change are summed up without their mode and tool.
const MAX_KINDS: usize = 5_000;

/// How many distinct calls' verdicts are remembered at a time.
const MAX_REMEMBERED: usize = 100_000;

/// How much of the log is judged at a time, and by how many threads at most.
const BATCH_BYTES: usize = 1 << 20;
const MAX_THREADS: usize = 8;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Replay {
    /// An audit log, or - for stdin [default: the local log]
    #[arg(env = "MODEGATE_AUDIT_LOG")]
    log: Option<PathBuf>,
    /// List every changed call before the summary
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(Default, Serialize)]
struct Summary {
    replayed: u64,
    changed: u64,
    /// Calls that were not understood when made, so that their record has no actions.
    without_actions: u64,
    /// Calls made in other projects on this machine, which have their own policies.
    other_workspaces: u64,
    /// Entries that are not tool calls: answers to requests, and refusals under `modegate run`.
    other_entries: u64,
    damaged_lines: u64,
    changes: Vec<Changes>,
}

/// All the calls whose verdict changed in one way.
#[derive(Serialize)]
struct Changes {
    calls: u64,
    #[serde(flatten)]
    first: Changed,
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    kind: Kind,
    #[serde(flatten)]
    place: Place,
    actions: Box<serde_json::value::RawValue>,
}

#[derive(Serialize)]
struct Place {
    line: u64,
    /// Which of the local log's files, if it has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Kind {
    mode: String,
    tool: String,
    was: Verdict,
    now: Verdict,
    reason: Reason,
}

impl Replay {
    pub fn run(self) -> Outcome {
        let mut options = self.policy.options()?;
        let logs = self.log.clone().map_or_else(|| local_logs(&options), |log| Ok(vec![log]))?;
        // All are opened first, since the local log may be rotated meanwhile.
        let mut inputs =
            logs.iter().map(|log| LogInput::open(log)).collect::<Result<Vec<_>, _>>()?;
        options.guarded.extend(self.log.clone().filter(|log| log != Path::new("-")));
        if self.all && io::stdout().is_terminal() {
            inputs.iter_mut().for_each(LogInput::hide_progress);
        }
        let engine = Engine::new(options)?;
        for workspace in engine.served() {
            workspace.snapshot().policy.as_ref().map_err(|fault| refusal(fault))?;
        }
        let mut out = io::BufWriter::new(io::stdout().lock());
        let summary = self.replay(&engine, &logs, inputs, &mut out)?;
        let calls = summary.replayed + summary.without_actions + summary.other_workspaces;
        if let Some(log) = logs.last()
            && summary.damaged_lines > 0
            && calls + summary.other_entries == 0
        {
            return Err(holds_no_record(log));
        }
        if self.json {
            self.end_json(&summary, &mut out)?;
        } else {
            summary.write(&mut out)?;
        }
        out.flush()?;
        Ok(ExitCode::from(u8::from(summary.changed > 0)))
    }

    fn replay(
        &self,
        engine: &Engine,
        logs: &[PathBuf],
        inputs: Vec<LogInput>,
        out: &mut impl Write,
    ) -> Result<Summary, Box<dyn Error>> {
        let mut summary = Summary::default();
        let mut changes = BTreeMap::new();
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let mut judges: Vec<_> =
            (0..threads).map(|_| Verdicts::new(engine, MAX_REMEMBERED / threads)).collect();
        for (log, input) in logs.iter().zip(inputs) {
            let file =
                log.file_name().filter(|_| logs.len() > 1).map(|name| name.to_string_lossy());
            let mut entries = Entries::new(input);
            while let Some(batch) =
                next_batch(&mut entries).map_err(|cause| unreadable(log, &cause))?
            {
                for (line, today) in batch.iter().zip(judge(&mut judges, &batch)) {
                    let place =
                        || Place { line: line.number, file: file.as_deref().map(Into::into) };
                    summary.count(today);
                    if line.entry.is_none() && summary.damaged_lines <= 10 {
                        tell(format_args!("modegate: skipping {}: not a whole record", place()));
                    }
                    let (Some(Entry::Call(record)), Today::Judged(now, reason)) =
                        (&line.entry, today)
                    else {
                        continue;
                    };
                    // Whatever a person answered, the policy had said `ask`.
                    let was =
                        if record.approval_id.is_some() { Verdict::Ask } else { record.verdict };
                    if was == now {
                        continue;
                    }
                    let mode = record.judged_mode().to_owned();
                    let tool = record.tool.to_string();
                    let mut changed = Changed {
                        kind: Kind { mode, tool, was, now, reason },
                        place: place(),
                        actions: serde_json::value::to_raw_value(&record.actions)?,
                    };
                    if self.all {
                        self.list(&changed, &summary, out)?;
                    }
                    summary.changed += 1;
                    if changes.len() >= MAX_KINDS && !changes.contains_key(&changed.kind) {
                        changed.kind = Kind { mode: "*".into(), tool: "*".into(), ..changed.kind };
                    }
                    let kind = changed.kind.clone();
                    changes.entry(kind).or_insert(Changes { calls: 0, first: changed }).calls += 1;
                }
            }
        }
        summary.changes = changes.into_values().collect();
        summary.changes.sort_by_key(|changes| std::cmp::Reverse(changes.calls));
        Ok(summary)
    }

    /// Calls are written as they are found, so the JSON object is put together by hand.
    fn list(&self, changed: &Changed, so_far: &Summary, out: &mut impl Write) -> io::Result<()> {
        if !self.json {
            let Changed { kind, place, actions } = changed;
            return writeln!(out, "{place}: {kind}  {}", Plain(actions.get()));
        }
        let before = if so_far.changed == 0 { "{\n  \"calls\": [" } else { "," };
        write!(out, "{before}\n    {}", serde_json::to_string(changed)?)
    }

    fn end_json(&self, summary: &Summary, out: &mut impl Write) -> io::Result<()> {
        let before = match (self.all, summary.changed) {
            (false, _) => "{",
            (true, 0) => "{\n  \"calls\": [],",
            (true, _) => "\n  ],",
        };
        let object = serde_json::to_string_pretty(summary)?;
        writeln!(out, "{before}{}", object.trim_start_matches('{'))
    }
}

fn next_batch(entries: &mut Entries<LogInput>) -> io::Result<Option<Vec<Line>>> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(line) = entries.next_line()?
    {
        bytes += line.bytes + size_of::<Line>();
        batch.push(line);
    }
    Ok((!batch.is_empty()).then_some(batch))
}

/// Judging takes far longer than reading, so each thread gets a share of the lines.
fn judge(judges: &mut [Verdicts<'_>], lines: &[Line]) -> Vec<Today> {
    let share = lines.len().div_ceil(judges.len());
    let mut found = vec![Today::Damaged; lines.len()];
    thread::scope(|scope| {
        for ((judge, lines), found) in
            judges.iter_mut().zip(lines.chunks(share)).zip(found.chunks_mut(share))
        {
            scope.spawn(move || {
                lines.iter().zip(found).for_each(|(line, found)| *found = judge.of_line(line));
            });
        }
    });
    found
}

/// What a line of the log comes to.
#[derive(Clone, Copy)]
enum Today {
    Judged(Verdict, Reason),
    WithoutActions,
    OtherWorkspace,
    OtherEntry,
    Damaged,
}

/// Agents repeat themselves, and judging a command may walk folders or ask git.
struct Verdicts<'a> {
    engine: &'a Engine,
    capacity: usize,
    remembered: HashMap<blake3::Hash, (Verdict, Reason)>,
    is_other_workspace: HashMap<blake3::Hash, bool>,
}

impl<'a> Verdicts<'a> {
    fn new(engine: &'a Engine, capacity: usize) -> Self {
        Self {
            engine,
            capacity,
            remembered: HashMap::default(),
            is_other_workspace: HashMap::default(),
        }
    }

    fn of_line(&mut self, line: &Line) -> Today {
        match &line.entry {
            Some(Entry::Call(record)) if record.event.is_none() => {
                if self.is_of_other_workspace(record) {
                    return Today::OtherWorkspace;
                }
                self.today(record)
                    .map_or(Today::WithoutActions, |(now, reason)| Today::Judged(now, reason))
            }
            Some(_) => Today::OtherEntry,
            None => Today::Damaged,
        }
    }

    fn is_of_other_workspace(&mut self, record: &Record<'_>) -> bool {
        let name = &*record.workspace;
        if self.is_other_workspace.len() >= self.capacity {
            self.is_other_workspace.clear();
        }
        let known = self.is_other_workspace.entry(blake3::hash(name.as_bytes()));
        *known.or_insert_with(|| Path::new(name).is_dir() && self.engine.workspace(name).is_err())
    }

    fn today(&mut self, record: &Record<'_>) -> Option<(Verdict, Reason)> {
        let Call { workspace, cwd, runtime, mode, agent_type, within, tool, .. } = record.call();
        let flags = [record.filters_results, record.narrows_search, record.confined];
        let call =
            (workspace, cwd, runtime, mode, agent_type, within, tool, flags, &record.actions);
        let key = blake3::hash(&serde_json::to_vec(&call).ok()?);
        if let Some(known) = self.remembered.get(&key) {
            return Some(*known);
        }
        let recorded = Recorded::new(self.engine, record)?;
        let answer = self.engine.rejudge(&recorded.call(), &recorded.actions);
        if self.remembered.len() >= self.capacity {
            self.remembered.clear();
        }
        Some(*self.remembered.entry(key).or_insert((answer.verdict(), answer.reason())))
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { mode, tool, was, now, reason } = self;
        write!(f, "{was} -> {now} ({reason})  {} {}", Plain(mode), Plain(tool))
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}", self.line)?;
        self.file.iter().try_for_each(|file| write!(f, " of {}", Plain(file)))
    }
}

impl Summary {
    fn count(&mut self, today: Today) {
        match today {
            Today::Judged(..) => self.replayed += 1,
            Today::WithoutActions => self.without_actions += 1,
            Today::OtherWorkspace => self.other_workspaces += 1,
            Today::OtherEntry => self.other_entries += 1,
            Today::Damaged => self.damaged_lines += 1,
        }
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for Changes { calls, first: Changed { kind, place, actions } } in &self.changes {
            writeln!(out, "{calls:>7}  {kind}")?;
            writeln!(out, "         first on {place}: {}", Plain(actions.get()))?;
        }
        writeln!(out, "{} of {} verdicts change.", self.changed, self.replayed)?;
        if self.without_actions > 0 {
            let count = self.without_actions;
            writeln!(
                out,
                "Not replayed, since they were not understood when made: {count} calls."
            )?;
        }
        if self.other_workspaces > 0 {
            let count = self.other_workspaces;
            writeln!(
                out,
                "Not replayed, since they were made in other workspaces: {count} calls."
            )?;
        }
        if self.damaged_lines > 0 {
            writeln!(out, "Skipped: {} damaged lines.", self.damaged_lines)?;
        }
        Ok(())
    }
}
