//! `modegate replay`.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use serde::Serialize;

use super::{Outcome, flags::PolicyFlags, flags::unreadable, refusal, tell};
use crate::call::{Call, MAX_REQUEST_BYTES};
use crate::decision::{Answer, Reason, Verdict};
use crate::engine::{Engine, audit::Record, audit::RecordError};
use crate::input::Lines;
use crate::text::{Plain, PlainPath};

const EXAMPLES: &str = "\
A call is judged in the workspace that was recorded if that is at or under a --workspace, and otherwise
in the first one. Exit status: 0 if no verdict changes, 1 if any does, 2 if the log or policy is unusable.

Examples:
  modegate replay audit.jsonl
  modegate replay audit.jsonl --ceiling stricter.yaml";

/// Escaping can make a record several times the size of its call.
const MAX_RECORD_BYTES: usize = 8 * MAX_REQUEST_BYTES;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Replay {
    /// An audit log, or - for stdin
    log: PathBuf,
    /// Print the summary as JSON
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
    damaged_lines: u64,
    changes: Vec<Change>,
}

/// All the calls of one tool in one mode whose verdict changed in one way.
#[derive(Serialize)]
struct Change {
    calls: u64,
    mode: String,
    tool: String,
    was: Verdict,
    now: Verdict,
    reason: Reason,
    /// The first of them.
    line: u64,
    actions: serde_json::Value,
}

impl Replay {
    pub fn run(self) -> Outcome {
        let mut options = self.policy.options()?;
        let input: Box<dyn Read> = if self.log == Path::new("-") {
            Box::new(io::stdin())
        } else {
            options.guarded.push(self.log.clone());
            Box::new(File::open(&self.log).map_err(|cause| unreadable(&self.log, &cause))?)
        };
        let engine = Engine::new(options)?;
        for workspace in engine.served() {
            workspace.snapshot().policy.as_ref().map_err(|fault| refusal(fault))?;
        }
        let summary = replay(&engine, input)?;
        if summary.damaged_lines > 0 && summary.replayed + summary.without_actions == 0 {
            return Err(format!("{} holds no audit record", PlainPath(&self.log)).into());
        }
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&summary)?)
        } else {
            summary.write(&mut out)
        }?;
        out.flush()?;
        Ok(ExitCode::from(u8::from(summary.changed > 0)))
    }
}

fn replay(engine: &Engine, input: impl Read) -> Result<Summary, Box<dyn std::error::Error>> {
    let (mut summary, mut changes) = (Summary::default(), BTreeMap::new());
    let (mut lines, mut number) = (Lines::new(input, MAX_RECORD_BYTES), 0);
    while let Some(line) = lines.next()? {
        number += 1;
        let record = match line.map_or(Err(RecordError::Damaged), Record::parse) {
            Ok(record) => record,
            Err(newer @ RecordError::Newer(_)) => {
                return Err(format!("line {number}: {newer}").into());
            }
            Err(damaged) => {
                summary.damaged_lines += 1;
                if summary.damaged_lines <= 10 {
                    tell(format_args!("modegate: skipping line {number}: {damaged}"));
                }
                continue;
            }
        };
        let Some(answer) = rejudge(engine, &record) else {
            summary.without_actions += 1;
            continue;
        };
        summary.replayed += 1;
        let (was, now, reason) = (record.verdict, answer.verdict(), answer.reason());
        if was != now {
            summary.changed += 1;
            let (mode, tool) = (record.call().mode.to_owned(), record.call().tool.to_owned());
            let key = (mode.clone(), tool.clone(), was, now, reason);
            let actions = || serde_json::to_value(&record.actions).unwrap_or_default();
            let first = || Change {
                calls: 0,
                mode,
                tool,
                was,
                now,
                reason,
                line: number,
                actions: actions(),
            };
            changes.entry(key).or_insert_with(first).calls += 1;
        }
    }
    summary.changes = changes.into_values().collect();
    summary.changes.sort_by_key(|change| std::cmp::Reverse(change.calls));
    Ok(summary)
}

fn rejudge(engine: &Engine, record: &Record<'_>) -> Option<Answer> {
    let (call, actions) = (record.call(), record.actions.as_deref()?);
    let Err(_) = engine.workspace(call.workspace) else {
        return Some(engine.rejudge(&call, actions));
    };
    // The log comes from another checkout, or from a worktree that is gone.
    let here = engine.workspace("").ok()?;
    let moved = |path: &str| match crate::workspace::under(call.workspace, path) {
        Some(inside) => here.root().absolute(inside),
        None => path.into(),
    };
    let actions: Vec<_> = actions.iter().map(|action| action.with_paths(moved)).collect();
    Some(engine.rejudge(&Call { workspace: "", cwd: &moved(call.cwd), ..call }, &actions))
}

impl Summary {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for Change { calls, mode, tool, was, now, reason, line, actions } in &self.changes {
            writeln!(
                out,
                "{calls:>7}  {was} -> {now} ({reason})  {} {}",
                Plain(mode),
                Plain(tool)
            )?;
            writeln!(out, "         first on line {line}: {}", Plain(&actions.to_string()))?;
        }
        writeln!(out, "{} of {} verdicts change.", self.changed, self.replayed)?;
        if self.without_actions > 0 {
            writeln!(
                out,
                "Not replayed, since they were not understood when made: {} calls.",
                self.without_actions
            )?;
        }
        if self.damaged_lines > 0 {
            writeln!(out, "Skipped: {} damaged lines.", self.damaged_lines)?;
        }
        Ok(())
    }
}
