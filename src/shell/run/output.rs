//! What the few commands print whose output is known, or known to be harmless.

use std::rc::Rc;

use super::Shell;
use super::state::State;
use crate::shell::Landmark;
use crate::shell::syntax::{Node, Part, RedirectKind, Simple};
use crate::shell::text::{Gap, Text, base_name, is_among};

/// How the name of a folder from `mktemp -d` is taken to end.
pub const NEW_FOLDER: &str = "tmp.XXXXXX.d";
const MAX_ECHOED_BYTES: usize = 1024;

/// The simple command whose output is the node's.
pub fn printer(node: &Node) -> Option<&Simple> {
    match node {
        Node::Pipeline(stages) => printer(stages.last()?),
        Node::Simple(simple)
            if simple.redirects.iter().all(|redirect| redirect.leaves_output()) =>
        {
            Some(simple)
        }
        _ => None,
    }
}

/// The text of `cat <<EOF`.
pub fn echoed_text(simple: &Simple) -> Option<Text> {
    let ([program], [redirect]) = (&*simple.words, &*simple.redirects) else { return None };
    let is_echo = program.bare() == Some("cat") && redirect.kind == RedirectKind::Text;
    redirect.target().literal().filter(|_| is_echo).map(Text::from)
}

impl Shell<'_> {
    pub(super) fn note_echoed_words(&mut self, simple: &Simple) {
        let mut words = simple.words.iter().filter_map(|word| word.literal());
        if words.next().is_some_and(|name| is_among(&name, "echo printf ls realpath readlink")) {
            words.for_each(|word| self.remember(&word));
        }
    }

    pub(super) fn remember(&mut self, word: &str) {
        if self.echoed.len() + word.len() < MAX_ECHOED_BYTES && !self.echoed.ends_with(word) {
            self.echoed.extend([" ", word]);
        }
    }

    pub(super) fn output(&mut self, script: &Node, state: &Rc<State>) -> Option<Text> {
        let simple = printer(script).filter(|simple| simple.assignments.is_empty())?;
        // A substitution within it is not followed a second time.
        if !simple.words.iter().all(|word| has_only_variables(&word.parts)) {
            return None;
        }
        let words = self.fields(&simple.words, &mut Rc::clone(state));
        let words: Vec<&str> = words.iter().map(Text::known).collect::<Option<_>>()?;
        let number = |text: &str| text.parse::<u32>().ok();
        let gap = match *words {
            [name, ..] if state.expands_oddly || state.functions.contains_key(name) => return None,
            ["pwd"] => return Some(self.absolute(&state.folder)),
            ["basename" | "dirname", path] if path.starts_with('-') || path.ends_with('/') => {
                return None;
            }
            ["basename", path] => return Some(base_name(path).into()),
            ["dirname", path] => {
                let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
                return Some(if folder.is_empty() { "/" } else { folder }.into());
            }
            ["git", "rev-parse", "--show-toplevel"] => {
                return self.host.repository(state.folder.known()?).map(Text::from);
            }
            // Where Go keeps libraries unless it is told otherwise.
            ["go", "env", name @ ("GOPATH" | "GOMODCACHE")]
                if !state.variables.keys().any(|name| name.starts_with("GO")) =>
            {
                let folder = if name == "GOPATH" { "/go" } else { "/go/pkg/mod" };
                return Some(self.scalar("HOME", state).plus(folder));
            }
            ["mktemp", ref options @ ..] if !state.variables.contains_key("TMPDIR") => {
                return self.temporary(options).map(Text::from);
            }
            ["date", format] | ["date", "-u", format] if is_stamp(format) => Gap::Number,
            ["nproc" | "whoami"] | ["wc", "-l" | "-c" | "-w"] | ["id", "-u" | "-g"] => Gap::Number,
            ["grep", "-c", rest] | ["grep", "-c", _, rest]
                if !rest.starts_with('-') && !rest.contains('*') =>
            {
                Gap::Inherited
            }
            ["seq", last] if number(last)? > 0 => Gap::Number,
            ["seq", first, last] if number(first)? <= number(last)? => Gap::Number,
            ["git", "branch", "--show-current"] => Gap::Inherited,
            ["git", "merge-base" | "describe" | "rev-parse" | "rev-list", ref rest @ ..]
                if rest.iter().all(|word| names_commits(word)) =>
            {
                Gap::Inherited
            }
            _ => return None,
        };
        Some(gap.into())
    }

    /// Stands for the path that `mktemp` prints.
    fn temporary(&mut self, arguments: &[&str]) -> Option<String> {
        let usual = self.host.landmark(Landmark::Temporary).unwrap_or_else(|| "/tmp".to_owned());
        let (name, rest) = match arguments {
            ["-d", rest @ ..] => (NEW_FOLDER, rest),
            _ => ("tmp.XXXXXX", arguments),
        };
        let folder = match rest {
            [] => &usual,
            [suffix] if suffix.starts_with("--suffix=") && !suffix.contains('/') => &usual,
            ["-t", template] if !template.contains('/') => &usual,
            [template] if template.contains("XXX") && self.host.is_temporary(template) => {
                template.rsplit_once('/')?.0
            }
            _ => return None,
        };
        Some(format!("{folder}/{name}"))
    }
}

fn has_only_variables(parts: &[Part]) -> bool {
    parts.iter().all(|part| match part {
        Part::Variable { operand, .. } => has_only_variables(operand),
        _ => matches!(part, Part::Text { .. }),
    })
}

/// Whether a date's format yields neither blanks nor slashes.
fn is_stamp(format: &str) -> bool {
    format.starts_with("+%")
        && format.chars().all(|c| "+%-_:.YymdHMSFTsNZ".contains(c))
        && !format.contains("%_")
}

/// Whether Git prints only the names of commits for this argument. Others it may echo.
fn names_commits(word: &str) -> bool {
    is_among(word, "--short --abbrev-ref --abbrev=0 --verify --tags --always --count -1")
        || !(word.contains([':', ' ', '\t', '\n', '*']) || word.starts_with('-'))
}
