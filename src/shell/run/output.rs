//! What the few commands print whose output is known, or known to be harmless.

use super::Shell;
use super::braces::has_braces;
use super::state::State;
use crate::shell::Landmark;
use crate::shell::syntax::{Node, RedirectKind, Simple};
use crate::shell::text::{Gap, Text, is_among};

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
            for word in words {
                if self.echoed.len() + word.len() < MAX_ECHOED_BYTES {
                    self.echoed.extend([" ", &word]);
                }
            }
        }
    }

    pub(super) fn output(&mut self, script: &Node, state: &State) -> Option<Text> {
        let simple = printer(script).filter(|simple| simple.assignments.is_empty())?;
        let words =
            simple.words.iter().map(|word| word.literal().filter(|_| !has_braces(&word.parts)));
        let words: Vec<String> = words.collect::<Option<_>>()?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let number = |text: &str| text.parse::<u32>().ok();
        let gap = match *words {
            [name, ..] if state.expands_oddly || state.functions.contains_key(name) => return None,
            ["pwd"] => return Some(self.absolute(&state.folder)),
            ["git", "rev-parse", "--show-toplevel"] => {
                return self.host.repository(state.folder.known()?).map(Text::from);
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
            ["-t", template] if !template.contains('/') => &usual,
            [template] if template.contains("XXX") && self.host.is_temporary(template) => {
                template.rsplit_once('/')?.0
            }
            _ => return None,
        };
        Some(format!("{folder}/{name}"))
    }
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
