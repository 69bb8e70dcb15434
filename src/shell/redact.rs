//! A command without the content that it would put in files, for logs.

use std::ops::Range;

use super::programs::{Content, contents};
use super::syntax::{self, Node, Part, RedirectKind, Simple, Word};
use super::value::UNKNOWN;
use super::{Fault, MAX_NESTING, Script};
use crate::call::Access;
use crate::call::patch;

const GAP: &str = "…";

/// The command with an ellipsis in place of heredocs, printed text, inline code, sed scripts and
/// request bodies. Paths, expansions and a patch's headers stay, so it is judged as before.
pub fn redact(command: &str) -> String {
    match Script::parse(command) {
        Ok(script) => rewritten(command, &script.root, 0),
        Err(Fault::Syntax(_) | Fault::TooMuch) => format!("'{GAP}"),
        Err(Fault::TooLong | Fault::TooDeep | Fault::Nul) => "$(".repeat(MAX_NESTING + 1),
    }
}

fn rewritten(command: &str, script: &Node, depth: usize) -> String {
    let mut redactor = Redactor { edits: Vec::new(), depth };
    redactor.node(script);
    redactor.edits.sort_by_key(|(span, _)| span.start);
    let (mut redacted, mut at) = (String::new(), 0);
    for (span, replacement) in redactor.edits {
        if let Some(kept) = command.get(at..span.start).filter(|_| !span.is_empty()) {
            redacted.push_str(kept);
            if !(kept.is_empty() && replacement == GAP && redacted.ends_with(GAP)) {
                redacted.push_str(&replacement);
            }
            at = span.end;
        }
    }
    redacted + command.get(at..).unwrap_or_default()
}

struct Redactor {
    edits: Vec<(Range<usize>, String)>,
    depth: usize,
}

impl Redactor {
    fn node(&mut self, node: &Node) {
        match node {
            Node::Simple(simple) => self.simple(simple),
            Node::Lines(nodes) | Node::Sequence(nodes) | Node::Pipeline(nodes) => {
                nodes.iter().for_each(|node| self.node(node))
            }
            Node::Chain(first, links) => links
                .iter()
                .map(|(_, node)| node)
                .chain([&**first])
                .for_each(|node| self.node(node)),
            Node::Not(node) | Node::Subshell(node) => self.node(node),
            Node::Function(_, body) => self.node(body),
            Node::If(arms, last) => arms
                .iter()
                .flat_map(|(test, body)| [test, body])
                .chain([&**last])
                .for_each(|node| self.node(node)),
            Node::Loop(test, body) => [test, body].into_iter().for_each(|node| self.node(node)),
            Node::For(simple, node) | Node::Redirected(simple, node) => {
                self.simple(simple);
                self.node(node);
            }
            Node::Case(simple, arms) => {
                self.simple(simple);
                arms.iter().for_each(|(node, _)| self.node(node));
            }
        }
    }

    fn simple(&mut self, simple: &Simple) {
        let texts: Vec<String> = simple.words.iter().map(outline).collect();
        let mut contents = contents(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        contents.sort_by_key(|(_, content)| content.as_ptr());
        for (word, text) in simple.words.iter().zip(&texts) {
            let place = contents.partition_point(|(_, content)| content.as_ptr() < text.as_ptr());
            match contents
                .get(place)
                .filter(|(_, content)| text.as_bytes().as_ptr_range().contains(&content.as_ptr()))
            {
                Some((kind, content)) => self.argument(
                    word,
                    text.strip_suffix(content).unwrap_or_default(),
                    *kind,
                    content,
                ),
                None => self.expansions(&word.parts),
            }
        }
        for word in &simple.assignments {
            // No path has several lines.
            match word.parts.split_first().filter(|_| outline(word).contains('\n')) {
                Some((_name, value)) => self.hide(value),
                None => self.expansions(&word.parts),
            }
        }
        simple.tests.iter().for_each(|word| self.expansions(&word.parts));
        for redirect in &simple.redirects {
            match redirect.kind {
                RedirectKind::Text => self.hide(&redirect.target.parts),
                _ => self.expansions(&redirect.target.parts),
            }
        }
    }

    /// Hides an argument, but for the `option` that it starts with.
    fn argument(&mut self, word: &Word, option: &str, kind: Content, content: &str) {
        if word.literal().is_none() {
            return self
                .hide(word.parts.get(usize::from(!option.is_empty())..).unwrap_or_default());
        }
        let replacement = match kind {
            Content::Text => hidden(content),
            Content::Sed => format!("#{GAP}"),
            Content::UnclearSed => format!("e {GAP}"),
            Content::Bash => {
                match syntax::parse(content, self.depth + 1).ok().filter(|_| self.depth < 8) {
                    Some(script) => rewritten(content, &script, self.depth + 1),
                    None => format!("'{GAP}"),
                }
            }
        };
        self.edits.push((
            word.span.clone(),
            format!("'{}'", [option, &replacement].concat().replace('\'', r"'\''")),
        ));
    }

    fn hide(&mut self, parts: &[Part]) {
        for part in parts {
            if let Part::Text { text, span, .. } = part {
                self.edits.push((span.clone(), hidden(text)));
            }
        }
        self.expansions(parts);
    }

    fn expansions(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Text { .. } => {}
                Part::Substitution { script, .. } | Part::Process(script) => self.node(script),
                Part::Variable { operand: parts, .. }
                | Part::Arithmetic(parts)
                | Part::Opaque { parts, .. } => self.expansions(parts),
                Part::Array(words) => words.iter().for_each(|word| self.expansions(&word.parts)),
            }
        }
    }
}

/// A word's text, with a mark for each expansion.
fn outline(word: &Word) -> String {
    let unknown = UNKNOWN.to_string();
    word.parts
        .iter()
        .map(|part| if let Part::Text { text, .. } = part { text } else { &unknown }.as_str())
        .collect()
}

/// An ellipsis, and the headers if the text is a patch. A heredoc's last newline stays.
fn hidden(text: &str) -> String {
    let mut hidden = GAP.to_owned();
    for (access, path) in patch::touched(text) {
        hidden.extend([
            "\n*** ",
            if access == Access::Remove { "Delete" } else { "Update" },
            " File: ",
            path,
        ]);
    }
    hidden + if text.ends_with('\n') { "\n" } else { "" }
}
