//! Adds up a log of any length in bounded memory.

use std::{
    cmp::Reverse,
    fs::File,
    hash::BuildHasher,
    io::{self, Read, Seek, SeekFrom},
    os::unix::fs::FileExt,
    sync::Arc,
    time::SystemTime,
};

use foldhash::{HashMap, HashSet, fast::FixedState};

use super::{Counts, Entries, Line, Logs, ModeCounts, Objection, Report};
use super::{logs::finished_length, remedy, timeline::Steps};
use crate::decision::{Reason, Rule, Verdict};
use crate::engine::Engine;
use crate::engine::audit::{Entry, Event, LoggedFinding, Outcome, Record};

/// Further modes are counted under one name, and further objections by their reason alone.
const MAX_MODES: usize = 20_000;
const MAX_OBJECTIONS: usize = 4_000;
const OTHERS: &str = "(others)";

const SHOWN_OBJECTIONS: usize = 20;
const SHOWN_EXAMPLES: usize = 3;

/// Longer names and examples are cut, and a longer record is not kept to be judged again.
const MAX_TEXT_BYTES: usize = 200;
const MAX_KEPT_RECORD_BYTES: usize = 4 << 10;

#[derive(Default)]
pub struct Tally {
    since: Option<SystemTime>,
    /// The parts that are plain counts.
    counted: Report,
    modes: HashMap<String, Counts>,
    objections: HashMap<Cause, Occurrences>,
    steps: Steps,
    /// Hashes of the ids of unanswered requests, since a retried call names the same request again.
    requests: HashSet<u64>,
    entries: u64,
    /// How far each file has been read, by its first bytes, which stay when it is rotated.
    positions: HashMap<Vec<u8>, u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Cause {
    mode: String,
    verdict: Verdict,
    reason: Reason,
    rule: Option<Rule>,
}

#[derive(Default)]
struct Occurrences {
    calls: u64,
    /// One more than are shown, the most frequent first. Newcomers compete for the last place.
    examples: Vec<Example>,
}

struct Example {
    text: String,
    count: u64,
    record: Option<Arc<Record<'static>>>,
}

impl Tally {
    /// Entries before `since` are passed over.
    pub fn new(since: Option<SystemTime>) -> Self {
        Self { since, ..Self::default() }
    }

    /// How many whole entries have been read, however old.
    pub fn entries(&self) -> u64 {
        self.entries
    }

    pub fn damaged_lines(&self) -> u64 {
        self.counted.damaged_lines
    }

    pub fn add_all(&mut self, input: impl Read) -> io::Result<()> {
        let mut entries = Entries::new(input);
        while let Some(line) = entries.next_line()? {
            self.add(line);
        }
        Ok(())
    }

    /// Reads what has been written since the last time. `progress` gets the bytes read and due.
    pub fn catch_up(&mut self, logs: &Logs, mut progress: impl FnMut(u64, u64)) -> io::Result<()> {
        let mut files = Vec::new();
        for file in logs.open()? {
            files.push((finished_length(&file)?, first_bytes(&file)?, file));
        }
        let unread = |(end, name, _): &(u64, Vec<u8>, File)| {
            end.saturating_sub(self.positions.get(name).copied().unwrap_or_default())
        };
        let due = files.iter().map(unread).sum();
        let mut read = 0;
        for (end, name, mut file) in files {
            let start = self.positions.get(&name).copied().unwrap_or_default();
            if end <= start {
                continue;
            }
            self.positions.insert(name, end);
            file.seek(SeekFrom::Start(start))?;
            let mut entries = Entries::new(file.take(end - start));
            while let Some(line) = entries.next_line()? {
                read += line.bytes as u64;
                progress(read, due);
                self.add(line);
            }
        }
        Ok(())
    }

    fn add(&mut self, line: Line) {
        let Some(entry) = line.entry else {
            self.counted.damaged_lines += 1;
            return;
        };
        self.entries += 1;
        if self.since.is_some_and(|since| entry.time() < since) {
            return;
        }
        let approvals = &mut self.counted.approvals;
        match entry {
            Entry::Reply(reply) => {
                self.requests.remove(&hash(&reply.approval_id));
                match reply.outcome {
                    Outcome::Approved => approvals.approved += 1,
                    Outcome::Rejected => approvals.rejected += 1,
                }
            }
            Entry::Call(record) if record.event != Some(Event::Callback) => {
                self.add_decision(&record);
                if record.verdict != Verdict::Allow {
                    self.add_objections(Arc::new(record), line.bytes);
                }
            }
            Entry::Call(record) if record.callback_outcome == "approved" => approvals.approved += 1,
            Entry::Call(_) => approvals.rejected += 1,
        }
    }

    fn add_decision(&mut self, record: &Record<'_>) {
        let verdict = record.verdict;
        self.counted.totals.count(verdict);
        self.counted.refused_under_run += u64::from(record.event == Some(Event::Run));
        self.counted.allowed_in_shadow += u64::from(record.shadow && verdict != Verdict::Allow);
        self.steps.count(record.time, verdict);
        if let Some(counts) = self.modes.get_mut(record.judged_mode()) {
            counts.count(verdict);
        } else {
            let mode = if self.modes.len() < MAX_MODES { record.judged_mode() } else { OTHERS };
            self.modes.entry(cut(mode)).or_default().count(verdict);
        }
        let Some(id) = record.approval_id.as_deref() else { return };
        let approvals = &mut self.counted.approvals;
        match verdict {
            Verdict::Allow => approvals.used += 1,
            Verdict::Ask => approvals.requested += u64::from(self.requests.insert(hash(id))),
            Verdict::Deny => {}
        }
    }

    /// A call counts once for each rule that objected to it, however many of its files did.
    fn add_objections(&mut self, record: Arc<Record<'static>>, bytes: usize) {
        // The first release recorded only the strictest finding, in the record's own fields.
        let strictest = [LoggedFinding {
            verdict: record.verdict,
            reason: record.reason,
            path: None,
            rule: record.rule.clone(),
        }];
        let findings = if record.findings.is_empty() { &strictest[..] } else { &record.findings };
        let mut seen = Vec::new();
        for finding in findings {
            let mut cause = Cause {
                mode: cut(record.judged_mode()),
                verdict: finding.verdict,
                reason: finding.reason,
                rule: finding.rule.as_deref().cloned(),
            };
            if self.objections.len() >= MAX_OBJECTIONS && !self.objections.contains_key(&cause) {
                cause = Cause { mode: OTHERS.into(), rule: None, ..cause };
            }
            if seen.contains(&cause) {
                continue;
            }
            seen.push(cause.clone());
            let mut text = finding.path.as_deref().map_or_else(|| cut(&record.target()), cut);
            if text.is_empty() {
                text = cut(&record.tool);
            }
            let kept = (bytes <= MAX_KEPT_RECORD_BYTES).then(|| Arc::clone(&record));
            self.objections.entry(cause).or_default().add(text, kept);
        }
    }

    /// `engine` holds today's policy, from which the commands that permit are worked out.
    pub fn report(&self, engine: &Engine) -> Report {
        let mode =
            |(mode, counts): (&String, &Counts)| ModeCounts { mode: mode.clone(), counts: *counts };
        let mut modes: Vec<_> = self.modes.iter().map(mode).collect();
        modes.sort_by_cached_key(|row| (Reverse(row.counts.total()), row.mode.clone()));
        let mut objections: Vec<_> = self.objections.iter().collect();
        objections.sort_by_key(|(cause, occurrences)| {
            let rule = cause.rule.as_ref().map(|rule| (&rule.file, rule.line));
            (Reverse(occurrences.calls), &cause.mode, cause.reason, cause.verdict, rule)
        });
        let shown = objections.iter().take(SHOWN_OBJECTIONS);
        Report {
            modes,
            objections: shown.map(|(cause, found)| found.objection(cause, engine)).collect(),
            other_objections: objections.len().saturating_sub(SHOWN_OBJECTIONS),
            timeline: self.steps.timeline(),
            ..self.counted.clone()
        }
    }
}

impl Occurrences {
    /// A newcomer takes the place of an example that has been seen just once. Otherwise it wears
    /// the rarest down, so that a path that becomes frequent late still gets in.
    fn add(&mut self, text: String, record: Option<Arc<Record<'static>>>) {
        self.calls += 1;
        let is_full = self.examples.len() > SHOWN_EXAMPLES;
        if let Some(known) = self.examples.iter_mut().find(|known| known.text == text) {
            known.count += 1;
            known.record = record;
            self.examples.sort_by_key(|example| Reverse(example.count));
        } else if let Some(rarest) = self.examples.last_mut().filter(|_| is_full) {
            rarest.count -= 1;
            if rarest.count == 0 {
                *rarest = Example { text, count: 1, record };
            }
        } else {
            self.examples.push(Example { text, count: 1, record });
        }
    }

    fn objection(&self, cause: &Cause, engine: &Engine) -> Objection {
        let examples = self.examples.iter().take(SHOWN_EXAMPLES);
        let records: Vec<_> = examples.clone().filter_map(|it| it.record.as_deref()).collect();
        let Cause { mode, verdict, reason, rule } = cause.clone();
        Objection {
            count: self.calls,
            mode,
            verdict,
            reason,
            rule,
            examples: examples.map(|example| example.text.clone()).collect(),
            permit: remedy::command_for(engine, &records),
        }
    }
}

fn hash(id: &str) -> u64 {
    FixedState::default().hash_one(id)
}

fn cut(text: &str) -> String {
    let (kept, rest) = text.split_at(text.floor_char_boundary(MAX_TEXT_BYTES));
    if rest.is_empty() { kept.into() } else { format!("{kept}…") }
}

/// They hold the first record's time, to the microsecond.
fn first_bytes(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; 64];
    file.read_at(&mut bytes, 0)?;
    Ok(bytes)
}
