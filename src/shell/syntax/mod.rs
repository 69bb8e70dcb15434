//! Text to a syntax tree.
//!
//! brush-parser supplies the grammar. Its tokenizer and word parser are not used: they recurse without
//! limit, take exponential time on nested expansions, and keep a global cache. The scanner here
//! makes one pass and stops at the nesting limit.

mod escapes;
mod grammar;
mod redirects;
mod scanner;
mod tokens;
mod words;

use std::{ops::Range, sync::Arc};

use super::{Fault, MAX_COMMAND_BYTES, value::name_length};
use scanner::Scanner;

/// A parsed command.
#[derive(Debug)]
pub struct Script {
    pub(super) root: Node,
    /// Whether it may help to know that `mkdir` is sure to succeed, which takes a look at the disk.
    pub(super) uses_folders: bool,
}

impl Script {
    pub fn parse(command: &str) -> Result<Self, Fault> {
        if command.len() > MAX_COMMAND_BYTES {
            return Err(Fault::TooLong);
        }
        if command.contains('\0') {
            return Err(Fault::Nul);
        }
        let uses_folders = command.contains("mkdir")
            && ["cd ", "pushd ", "cp ", "mv ", "ln "].iter().any(|name| command.contains(name));
        Ok(Self { root: parse(command, 0)?, uses_folders })
    }
}

/// Parses text that is already `depth` levels deep.
pub(super) fn parse(text: &str, depth: usize) -> Result<Node, Fault> {
    Scanner::new(text, depth).script(false)
}

#[derive(Debug)]
pub(super) enum Node {
    Simple(Simple),
    /// Bash gives up a line at a failed expansion, and goes on with the next.
    Lines(Vec<Node>),
    Sequence(Vec<Node>),
    /// Each node after the first runs if the outcome so far is success (`&&`) or failure (`||`).
    Chain(Box<Node>, Vec<(bool, Node)>),
    Not(Box<Node>),
    Pipeline(Vec<Node>),
    Subshell(Box<Node>),
    /// Conditions with their branches, then the `else` branch.
    If(Vec<(Node, Node)>, Box<Node>),
    /// The condition and body of `while` or `until`.
    Loop(Box<Node>, Box<Node>),
    /// The head's words are the variable, `in` and the values.
    For(Simple, Box<Node>),
    /// Each arm, and whether the next may run after it.
    Case(Simple, Vec<(Node, bool)>),
    Function(String, Arc<Node>),
    Redirected(Simple, Box<Node>),
}

#[derive(Debug, Default)]
pub(super) struct Simple {
    pub assignments: Vec<Word>,
    pub words: Vec<Word>,
    /// Words that are expanded but not run: those of `[[ ]]`, `(( ))` and `case`.
    pub tests: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub(super) struct Redirect {
    pub descriptor: u32,
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RedirectKind {
    Read,
    Write,
    ReadWrite,
    Duplicate,
    /// A heredoc or here-string.
    Text,
}

#[derive(Debug, Default)]
pub(super) struct Word {
    pub parts: Vec<Part>,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub(super) enum Part {
    Text {
        text: String,
        quoted: bool,
        span: Range<usize>,
    },
    Variable {
        name: String,
        operator: Operator,
        operand: Vec<Part>,
        quoted: bool,
    },
    Substitution {
        script: Node,
        quoted: bool,
    },
    /// `<(...)` or `>(...)`.
    Process(Node),
    Arithmetic(Vec<Part>),
    /// An expansion whose value is not followed, and what it holds.
    Opaque {
        parts: Vec<Part>,
        quoted: bool,
    },
    /// The right side of `name=(...)`.
    Array(Vec<Word>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    None,
    /// `[@]`
    Elements,
    /// `:-`
    Default,
    /// `#` and `##` from the start, `%` and `%%` from the end.
    Drop {
        from_start: bool,
        longest: bool,
    },
}

impl Redirect {
    /// Whether the standard output gets just what it would get without this redirect.
    pub fn leaves_output(&self) -> bool {
        self.descriptor == 0 || (self.descriptor == 2 && self.kind == RedirectKind::Write)
    }
}

impl Word {
    /// The unquoted text that the word starts with.
    pub fn start(&self) -> &str {
        match self.parts.first() {
            Some(Part::Text { text, quoted: false, .. }) => text,
            _ => "",
        }
    }

    /// The word's text, if it has no quotes or expansions.
    pub fn bare(&self) -> Option<&str> {
        (self.parts.len() == 1).then(|| self.start()).filter(|text| !text.is_empty())
    }

    /// The word's text without its quotes, if it has no expansions.
    pub fn literal(&self) -> Option<String> {
        (self.parts.iter())
            .map(|part| if let Part::Text { text, .. } = part { Some(text.as_str()) } else { None })
            .collect()
    }

    /// The variable that the word assigns to, if it has the form of an assignment.
    pub fn assigned(&self) -> Option<&str> {
        let (name, rest) = self.start().split_at(name_length(self.start()));
        let closes = |part: &Part| matches!(part, Part::Text { text, .. } if text.contains("]=") || text.contains("]+="));
        let assigns = rest.starts_with('=')
            || rest.starts_with("+=")
            || (rest.starts_with('[') && self.parts.iter().any(closes));
        (assigns && !name.is_empty()).then_some(name)
    }
}
