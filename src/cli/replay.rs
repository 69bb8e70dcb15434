//! `modegate replay`.

use std::{
    collections::BTreeMap,
    error::Error,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use foldhash::HashMap;
use serde::Serialize;

use super::report::{LogInput, holds_no_record};
use super::{Outcome, flags::PolicyFlags, flags::unreadable, refusal, tell};
use crate::call::Call;
use crate::decision::{Reason, Verdict};
use crate::engine::{Engine, audit::Record};
use crate::report::{Entries, Entry, Recorded};
use crate::text::Plain;

const EXAMPLES: &str = "\
A call is judged in the workspace that was recorded if that is at or under a --workspace, and otherwise
in the first one. Exit status: 0 if no verdict changes, 1 if any does, 2 if the log or policy is unusable.

Examples:
  modegate replay audit.jsonl
  modegate replay audit.jsonl --ceiling stricter.yaml --all";

/// Further kinds of change are summed up without their mode and tool.
const MAX_KINDS: usize = 5_000;

/// How many distinct calls' verdicts are remembered at a time.
const MAX_REMEMBERED: usize = 100_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Replay {
    /// An audit log, or - for stdin
    log: PathBuf,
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
    line: u64,
    actions: Box<serde_json::value::RawValue>,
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
        let mut input = LogInput::open(&self.log)?;
        if self.log != Path::new("-") {
            options.guarded.push(self.log.clone());
        }
        if self.all && io::stdout().is_terminal() {
            input.hide_progress();
        }
        let engine = Engine::new(options)?;
        for workspace in engine.served() {
            workspace.snapshot().policy.as_ref().map_err(|fault| refusal(fault))?;
        }
        let mut out = io::BufWriter::new(io::stdout().lock());
        let summary = self.replay(&engine, Entries::new(input), &mut out)?;
        let entries = summary.replayed + summary.without_actions + summary.other_entries;
        if summary.damaged_lines > 0 && entries == 0 {
            return Err(holds_no_record(&self.log));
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
        mut entries: Entries<LogInput>,
        out: &mut impl Write,
    ) -> Result<Summary, Box<dyn Error>> {
        let mut summary = Summary::default();
        let mut changes = BTreeMap::new();
        let mut verdicts = Verdicts { engine, remembered: HashMap::default() };
        while let Some(line) = entries.next_line().map_err(|cause| unreadable(&self.log, &cause))? {
            let record = match line.entry {
                Some(Entry::Call(record)) if record.event.is_none() => record,
                Some(_) => {
                    summary.other_entries += 1;
                    continue;
                }
                None => {
                    summary.damaged_lines += 1;
                    if summary.damaged_lines <= 10 {
                        let number = line.number;
                        tell(format_args!("modegate: skipping line {number}: not a whole record"));
                    }
                    continue;
                }
            };
            let Some((now, reason)) = verdicts.today(&record) else {
                summary.without_actions += 1;
                continue;
            };
            summary.replayed += 1;
            // Whatever a person answered, the policy had said `ask`.
            let was = if record.approval_id.is_some() { Verdict::Ask } else { record.verdict };
            if was == now {
                continue;
            }
            let mode = record.judged_mode().to_owned();
            let tool = record.tool.to_string();
            let mut changed = Changed {
                kind: Kind { mode, tool, was, now, reason },
                line: line.number,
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
        summary.changes = changes.into_values().collect();
        summary.changes.sort_by_key(|changes| std::cmp::Reverse(changes.calls));
        Ok(summary)
    }

    /// Calls are written as they are found, so the JSON object is put together by hand.
    fn list(&self, changed: &Changed, so_far: &Summary, out: &mut impl Write) -> io::Result<()> {
        if !self.json {
            let Changed { kind, line, actions } = changed;
            return writeln!(out, "line {line}: {kind}  {}", Plain(actions.get()));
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

/// Agents repeat themselves, and judging a command may walk folders or ask git.
struct Verdicts<'a> {
    engine: &'a Engine,
    remembered: HashMap<blake3::Hash, (Verdict, Reason)>,
}

impl Verdicts<'_> {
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
        if self.remembered.len() >= MAX_REMEMBERED {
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

impl Summary {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for Changes { calls, first: Changed { kind, line, actions } } in &self.changes {
            writeln!(out, "{calls:>7}  {kind}")?;
            writeln!(out, "         first on line {line}: {}", Plain(actions.get()))?;
        }
        writeln!(out, "{} of {} verdicts change.", self.changed, self.replayed)?;
        if self.without_actions > 0 {
            let count = self.without_actions;
            writeln!(
                out,
                "Not replayed, since they were not understood when made: {count} calls."
            )?;
        }
        if self.damaged_lines > 0 {
            writeln!(out, "Skipped: {} damaged lines.", self.damaged_lines)?;
        }
        Ok(())
    }
}
