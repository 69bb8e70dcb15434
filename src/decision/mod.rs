//! What the gate says about a call, and why.

mod answer;
mod finding;

pub use answer::{Answer, Revision};
pub(crate) use finding::Check;
pub use finding::{FileRestrictionError, Finding, Reason, Rule, Verdict};

use crate::text::Quoted;

/// How many findings an answer carries.
const MAX_SHOWN: usize = 20;
/// How many a decision keeps. An approval is held to all of them.
const MAX_KEPT: usize = 1_000;

/// Every objection to a call. With none, the call is allowed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// Distinct, and strictest first.
    findings: Vec<Finding>,
    is_cut: bool,
    /// Stands in place of the one that the findings would give.
    message: Option<String>,
    /// What a content search must leave out to be allowed, relative to the searched folder.
    pub exclude: Vec<String>,
}

impl Decision {
    pub fn is_allowed(&self) -> bool {
        self.findings.is_empty()
    }

    pub fn verdict(&self) -> Verdict {
        self.strictest().map_or(Verdict::Allow, |finding| finding.verdict)
    }

    pub fn reason(&self) -> Reason {
        self.strictest().map_or(Reason::Allowed, |finding| finding.reason)
    }

    pub fn strictest(&self) -> Option<&Finding> {
        self.findings.first()
    }

    /// Distinct, and strictest first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(crate) fn shown_findings(&self) -> &[Finding] {
        self.findings.get(..MAX_SHOWN).unwrap_or(&self.findings)
    }

    /// Whether there were more findings than are kept. None of those was stricter.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Covers the findings briefly: each rule once, with the paths that break it.
    pub fn message(&self) -> String {
        if let Some(message) = &self.message {
            return message.clone();
        }
        let shown = self.shown_findings();
        if let [only] = shown {
            return only.message.clone();
        }
        let mut groups: Vec<(&Finding, Vec<String>)> = Vec::new();
        for finding in shown {
            let group = groups.iter_mut().find(|(first, _)| differ_only_by_path(first, finding));
            match group.zip(finding.path.as_deref()) {
                Some(((_, others), path)) => others.push(Quoted(path).to_string()),
                None => groups.push((finding, Vec::new())),
            }
        }
        let mut lines = Vec::new();
        let mut advised = Vec::new();
        for (first, others) in groups {
            let (cause, advice) = first.parts();
            let mut line = cause.to_owned();
            if !others.is_empty() {
                line += &format!(" The same goes for {}.", others.join(", "));
            }
            if !advised.contains(&advice) {
                advised.push(advice);
                line += advice;
            }
            lines.push(line);
        }
        if shown.len() < self.findings.len() {
            lines.push("There are more objections than these.".to_owned());
        }
        lines.join("\n")
    }

    pub(crate) fn add(&mut self, finding: Finding) {
        let place = self.findings.partition_point(|kept| kept.weight() >= finding.weight());
        if place == MAX_KEPT && self.is_cut || self.findings.contains(&finding) {
            return;
        }
        self.findings.insert(place, finding);
        if self.findings.len() > MAX_KEPT {
            self.findings.pop();
            self.is_cut = true;
        }
    }

    /// Adds a rule's finding, if it has one.
    pub(crate) fn note(&mut self, check: Check) {
        if let Err(finding) = check {
            self.add(*finding);
        }
    }

    /// The decision on a call that does what both were about.
    #[must_use]
    pub(crate) fn and(mut self, other: Self) -> Self {
        if self.is_allowed() && self.exclude.is_empty() {
            return other;
        }
        if !other.is_allowed() {
            self.message = None;
        }
        self.is_cut |= other.is_cut;
        if self.exclude.is_empty() {
            self.exclude = other.exclude;
        }
        other.findings.into_iter().for_each(|finding| self.add(finding));
        self
    }

    /// Replaces the message that the findings would give.
    #[must_use]
    pub(crate) fn worded(self, message: String) -> Self {
        Self { message: Some(message), ..self }
    }

    /// Ends the message with a further line.
    #[must_use]
    pub(crate) fn with_note(self, note: &str) -> Self {
        let message = format!("{}\n{note}", self.message());
        self.worded(message)
    }

    pub(crate) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }
}

fn differ_only_by_path(one: &Finding, other: &Finding) -> bool {
    let without_path = |finding: &Finding| {
        let path = Quoted(finding.path.as_deref()?).to_string();
        finding.message.contains(&path).then(|| finding.message.replacen(&path, "", 1))
    };
    one.weight() == other.weight()
        && without_path(one).is_some_and(|message| Some(message) == without_path(other))
}

impl From<Box<Finding>> for Decision {
    fn from(finding: Box<Finding>) -> Self {
        Self { findings: vec![*finding], ..Self::default() }
    }
}

impl From<Check> for Decision {
    fn from(check: Check) -> Self {
        check.map_or_else(Self::from, |()| Self::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(path: &str) -> Finding {
        let cause = format!("{} is hidden.", Quoted(path));
        *Finding::deny(Reason::HiddenFile, cause).advise("Carry on.").on(path)
    }

    #[test]
    fn findings_are_distinct_and_strictest_first_and_each_rule_is_told_once() {
        let mut decision = Decision::from(Finding::ask(Reason::OutsideWorkspace, "Outside."));
        decision.add(*Finding::deny(Reason::GroupRule, "Listed.").advise("Carry on."));
        ["a", "b", "a"].into_iter().for_each(|path| decision.add(hidden(path)));
        assert_eq!(decision.findings().len(), 4);
        assert_eq!(
            decision.message(),
            "\"a\" is hidden. The same goes for \"b\". Carry on.\nListed.\nOutside."
        );
    }

    #[test]
    fn a_denial_is_kept_however_many_findings_came_before() {
        let mut decision = Decision::default();
        (0..=MAX_KEPT).for_each(|n| decision.add(*Finding::ask(Reason::GroupRule, n.to_string())));
        decision.add(hidden("a"));
        assert_eq!((decision.verdict(), decision.is_cut()), (Verdict::Deny, true));
        assert_eq!(decision.shown_findings().len(), 20);
    }
}
