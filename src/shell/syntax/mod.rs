//! Text to a syntax tree, by recursive descent in one pass.
//!
//! At a fault the rest of the text counts as empty. So each construct ends with what it has by
//! then, and the commands before the fault, which Bash may run, are in the tree.

mod commands;
mod redirects;
mod scanner;
mod words;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Fault, MAX_COMMAND_BYTES, text::split_name};
use scanner::Scanner;

/// A parsed command.
#[derive(Debug)]
pub struct Script {
    pub(super) root: Node,
    /// What is wrong with the text from some position on. The tree holds only what comes before.
    pub(super) fault: Option<(Fault, usize)>,
}

impl Script {
    /// Bad syntax is no error here: [`Script::follow`] reports it after the commands before it.
    pub fn parse(command: &str) -> Result<Self, Fault> {
        if command.len() > MAX_COMMAND_BYTES {
            return Err(Fault::TooLong);
        }
        if command.contains('\0') {
            return Err(Fault::Nul);
        }
        match Self::nested(command, 0) {
            Self { fault: Some((Fault::TooDeep, _)), .. } => Err(Fault::TooDeep),
            script => Ok(script),
        }
    }

    /// Parses text that is already `depth` levels deep.
    pub(super) fn nested(text: &str, depth: usize) -> Self {
        let mut scanner = Scanner::new(text, depth);
        let root = scanner.script();
        Self { root, fault: scanner.progress.fault }
    }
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
    /// The condition and body of `while`, `until` or `for ((...))`.
    Loop(Box<Node>, Box<Node>),
    /// The head's words are the variable, `in` and the values.
    For(Box<Simple>, Box<Node>),
    /// Each arm, and whether the next may run after it.
    Case(Box<Simple>, Vec<(Node, bool)>),
    Function(String, Arc<Node>),
    Redirected(Vec<Redirect>, Box<Node>),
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
    /// A heredoc's text is only read at the end of the line.
    target: Arc<OnceLock<Word>>,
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
        script: Box<Node>,
        quoted: bool,
    },
    /// `<(...)` or `>(...)`.
    Process(Box<Node>),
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
    /// `:?`
    Required,
    /// `$name:h` or `$name[1]`, which only zsh takes for one expansion. The operand is the `:h`.
    Modified,
    /// `#` and `##` from the start, `%` and `%%` from the end.
    Drop {
        from_start: bool,
        longest: bool,
    },
}

impl Redirect {
    pub fn target(&self) -> &Word {
        self.target.get_or_init(Word::default)
    }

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
        let (name, rest) = split_name(self.start());
        let closes = |part: &Part| matches!(part, Part::Text { text, .. } if text.contains("]=") || text.contains("]+="));
        let assigns = rest.starts_with('=')
            || rest.starts_with("+=")
            || (rest.starts_with('[') && self.parts.iter().any(closes));
        (assigns && !name.is_empty()).then_some(name)
    }
}
