//! `modegate report`.

use std::{
    error::Error,
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::{Duration, Instant, SystemTime},
};

use super::{Outcome, flags::PolicyFlags, flags::unreadable};
use crate::engine::{Engine, audit::local_files};
use crate::report::{Approvals, Counts, Objection, Report, Tally};
use crate::text::{Plain, PlainPath};
use crate::workspace::Options;

const EXAMPLES: &str = "\
Examples:
  modegate report
  modegate report audit.jsonl --since 7d --json";

const SHOWN_MODES: usize = 30;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Sum up audit logs: totals, the commonest objections, and what would permit them
    Report(Box<Arguments>),
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// Audit logs, or - for stdin [default: the local log]
    #[arg(value_name = "LOG", env = "MODEGATE_AUDIT_LOG")]
    logs: Vec<PathBuf>,
    /// Only calls since a time ago (2h, 7d), a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<SystemTime>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Report(mut arguments) = self;
        // Records name their own workspaces, so a report can be made from any folder.
        if arguments.policy.workspace.is_empty() {
            arguments.policy.workspace.push(".".into());
        }
        let options = arguments.policy.options()?;
        let logs = if arguments.logs.is_empty() { local_logs(&options)? } else { arguments.logs };
        let engine = Engine::new(options)?;
        let mut tally = Tally::new(arguments.since);
        for log in &logs {
            let entries = tally.entries();
            let damaged_lines = tally.damaged_lines();
            tally.add_all(LogInput::open(log)?).map_err(|cause| unreadable(log, &cause))?;
            if tally.entries() == entries && tally.damaged_lines() > damaged_lines {
                return Err(holds_no_record(log));
            }
        }
        let report = tally.report(&engine);
        let mut out = io::BufWriter::new(io::stdout().lock());
        if arguments.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
        } else {
            write_report(&report, &mut out)?;
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) fn local_logs(options: &Options) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let mut files = options.state_folder.as_deref().map(local_files).unwrap_or_default();
    files.retain(|file| file.exists());
    if files.is_empty() {
        let advice = "name a log, or turn the local one on with `modegate init`";
        return Err(format!("there is no local audit log yet; {advice}").into());
    }
    Ok(files)
}

pub(super) fn holds_no_record(log: &Path) -> Box<dyn Error> {
    format!("{} holds no audit record", PlainPath(log)).into()
}

fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let text = text.trim();
    let ago = || SystemTime::now().checked_sub(humantime::parse_duration(text).ok()?);
    let in_utc = |text: &str| {
        let mut completed =
            ["", ":00", "T00:00:00"].into_iter().map(|rest| format!("{text}{rest}"));
        completed.find_map(|text| humantime::parse_rfc3339_weak(&text).ok())
    };
    let with_offset = || {
        let (local, offset) = text.split_at_checked(text.len().checked_sub("+01:00".len())?)?;
        let (hours, minutes) = offset.get(1..)?.split_once(':')?;
        let minutes = hours.parse::<u64>().ok()? * 60 + minutes.parse::<u64>().ok()?;
        match offset.chars().next()? {
            '+' => in_utc(local)?.checked_sub(Duration::from_secs(minutes * 60)),
            '-' => in_utc(local)?.checked_add(Duration::from_secs(minutes * 60)),
            _ => None,
        }
    };
    let found = ago().or_else(with_offset).or_else(|| in_utc(text));
    found.ok_or("expected a time ago such as 2h or 7d, or 2027-01-04, or 2027-01-04T09:30:00Z")
}

fn write_report(report: &Report, out: &mut impl Write) -> io::Result<()> {
    if report.totals.total() == 0 {
        writeln!(out, "No calls are recorded in that time.")?;
    } else {
        write_totals(report, out)?;
    }
    if !report.objections.is_empty() {
        writeln!(out, "\nCommonest objections")?;
    }
    report.objections.iter().try_for_each(|objection| write_objection(objection, out))?;
    let Approvals { requested, approved, rejected, used } = report.approvals;
    if report.approvals != Approvals::default() {
        let answers = format!("{approved} approved, {rejected} rejected");
        writeln!(out, "\nApprovals: {requested} requested, {answers}, {used} used")?;
    }
    let notes = [
        ("Rarer objections, not shown", report.other_objections as u64),
        ("Refused under `modegate run`", report.refused_under_run),
        ("Let through in shadow", report.allowed_in_shadow),
        ("Damaged lines, skipped", report.damaged_lines),
    ];
    let mut separator = "\n";
    for (note, count) in notes.into_iter().filter(|(_, count)| *count > 0) {
        writeln!(out, "{}{note}: {count}", std::mem::take(&mut separator))?;
    }
    Ok(())
}

/// Names come last, so that the columns hold whatever their width.
fn write_totals(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{:>9}{:>9}{:>9}  mode", "allow", "ask", "deny")?;
    let mut row = |Counts { allow, ask, deny }, name: &str| {
        writeln!(out, "{allow:>9}{ask:>9}{deny:>9}  {}", Plain(name))
    };
    report.modes.iter().take(SHOWN_MODES).try_for_each(|mode| row(mode.counts, &mode.mode))?;
    match report.modes.len() {
        1 => Ok(()),
        count => row(report.totals, &format!("(all {count} modes)")),
    }
}

fn write_objection(objection: &Objection, out: &mut impl Write) -> io::Result<()> {
    let Objection { count, mode, verdict, reason, rule, examples, permit } = objection;
    write!(out, "\n{count:>9}  {verdict} ({reason}) in {}", Plain(mode))?;
    if let Some(rule) = rule {
        write!(out, ", by {}:{}", Plain(&rule.file), rule.line)?;
    }
    writeln!(out)?;
    examples.iter().try_for_each(|example| writeln!(out, "{:13}{}", "", Plain(example)))?;
    permit.iter().try_for_each(|command| writeln!(out, "{:11}To permit: {}", "", Plain(command)))
}

/// A log, or stdin. On a terminal it shows how far it has been read.
pub(super) struct LogInput {
    input: Box<dyn Read>,
    /// Zero if it is not known.
    total_bytes: u64,
    read_bytes: u64,
    /// Absent if no progress is shown.
    last_shown: Option<Instant>,
    is_on_screen: bool,
}

impl LogInput {
    const SHOWN_EVERY: Duration = Duration::from_millis(100);

    pub fn open(log: &Path) -> Result<Self, String> {
        let input: Box<dyn Read> = if log == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(log).map_err(|cause| unreadable(log, &cause))?)
        };
        Ok(Self {
            input,
            total_bytes: log.metadata().map_or(0, |file| file.len()),
            read_bytes: 0,
            last_shown: io::stderr().is_terminal().then(Instant::now),
            is_on_screen: false,
        })
    }

    pub fn hide_progress(&mut self) {
        self.last_shown = None;
    }
}

impl Read for LogInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.read_bytes += count as u64;
        if self.last_shown.is_some_and(|shown| shown.elapsed() > Self::SHOWN_EVERY) {
            let progress = match (100 * self.read_bytes).checked_div(self.total_bytes) {
                Some(percent) => format!("Reading: {:3}%\r", percent.min(100)),
                None => format!("Reading: {} MB\r", self.read_bytes / 1_000_000),
            };
            io::stderr().write_all(progress.as_bytes()).ok();
            self.last_shown = Some(Instant::now());
            self.is_on_screen = true;
        }
        Ok(count)
    }
}

impl Drop for LogInput {
    fn drop(&mut self) {
        if self.is_on_screen {
            io::stderr().write_all(b"\x1b[K").ok();
        }
    }
}
