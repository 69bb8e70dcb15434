//! What the few commands print whose output is known, or known to be harmless.

use super::Shell;
use super::braces::has_braces;
use super::world::World;
use crate::shell::Landmark;
use crate::shell::syntax::{Node, Simple};
use crate::shell::value::{INHERITED, NUMBER, is_known};

/// How the name of a folder from `mktemp -d` ends.
pub const NEW_FOLDER: &str = "tmp.d\u{1}";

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

impl Shell<'_> {
    pub(super) fn output(&mut self, script: &Node, world: &World) -> Option<String> {
        let simple = printer(script).filter(|simple| simple.assignments.is_empty())?;
        let words =
            simple.words.iter().map(|word| word.literal().filter(|_| !has_braces(&word.parts)));
        let words: Vec<String> = words.collect::<Option<_>>()?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let number = |text: &str| text.parse::<u32>().ok();
        let mark = match *words {
            [program, ..] if world.blind || world.functions.contains_key(program) => return None,
            ["pwd"] => return Some(self.absolute(&world.folder)),
            ["git", "rev-parse", "--show-toplevel"] if is_known(&world.folder) => {
                return self.host.repository(&world.folder);
            }
            ["mktemp", ref options @ ..] if !world.variables.contains_key("TMPDIR") => {
                return self.temporary(options);
            }
            ["date", format] | ["date", "-u", format] if is_stamp(format) => NUMBER,
            ["nproc" | "whoami"] | ["wc", "-l" | "-c" | "-w"] | ["id", "-u" | "-g"] => NUMBER,
            ["grep", "-c", rest] | ["grep", "-c", _, rest]
                if !rest.starts_with('-') && !rest.contains('*') =>
            {
                INHERITED
            }
            ["seq", last] if number(last)? > 0 => NUMBER,
            ["seq", first, last] if number(first)? <= number(last)? => NUMBER,
            ["git", "branch", "--show-current"] => INHERITED,
            ["git", "merge-base" | "describe" | "rev-parse" | "rev-list", ref rest @ ..]
                if rest.iter().all(|word| names_commits(word)) =>
            {
                INHERITED
            }
            _ => return None,
        };
        Some(mark.to_string())
    }

    /// Stands for the path that `mktemp` prints.
    fn temporary(&mut self, arguments: &[&str]) -> Option<String> {
        let usual = self.host.landmark(Landmark::Temporary).unwrap_or_else(|| "/tmp".to_owned());
        let (name, rest) = match arguments {
            ["-d", rest @ ..] => (NEW_FOLDER, rest),
            _ => ("tmp.\u{1}", arguments),
        };
        let folder = match rest {
            [] => &usual,
            ["-t", template] if template.contains("XXX") && !template.contains('/') => &usual,
            [template] if template.contains("XXX") && template.starts_with('/') => {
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
    matches!(
        word,
        "--short"
            | "--abbrev-ref"
            | "--abbrev=0"
            | "--verify"
            | "--tags"
            | "--always"
            | "--count"
            | "-1"
    ) || !(word.contains([':', ' ', '\t', '\n', '*']) || word.starts_with('-'))
}
