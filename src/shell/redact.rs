//! A command without the content that it would put in files and the secrets that it has, for logs.

use std::{cell::Cell, ops::Range};

use foldhash::HashMap;

use super::programs::Content;
use super::run::{Shell, is_significant};
use super::syntax::{Node, Part, Redirect, RedirectKind, Simple, Word};
use super::text::{Gap, Text, base_name, is_among, split_name};
use super::{MAX_NESTING, Script};
use crate::call::{Access, patch};

const GAP: &str = "…";
const MAX_DEPTH: usize = 8;

type Names<'a> = foldhash::HashSet<&'a str>;

/// The command with an ellipsis in place of heredocs, printed text, inline code, sed scripts,
/// request bodies and secrets. Paths, expansions and a patch's headers stay, so it is judged as before.
pub fn redact(command: &str) -> String {
    redact_but(command, "")
}

/// As [`redact`], but keeps the words that `message` has in double quotes. A verdict may rest on a
/// name in inline code, and its message shows that name anyway.
pub fn redact_but(command: &str, message: &str) -> String {
    let shown: Names =
        message.split('"').skip(1).step_by(2).flat_map(names).map(base_name).collect();
    match Script::parse(command) {
        Ok(script) => Redactor {
            shown: &shown,
            spent: &Cell::default(),
            depth: 0,
            expanded: Names::default(),
            edits: Vec::new(),
        }
        .rewritten(command, &script),
        Err(_) => "$(".repeat(MAX_NESTING + 1),
    }
}

struct Redactor<'a> {
    edits: Vec<(Range<usize>, String)>,
    depth: usize,
    /// The variables whose values the command uses.
    expanded: Names<'a>,
    shown: &'a Names<'a>,
    /// The work that finding content has taken so far.
    spent: &'a Cell<usize>,
}

impl<'a> Redactor<'a> {
    fn rewritten(mut self, command: &'a str, script: &Script) -> String {
        let after_dollars = command.split('$').skip(1);
        self.expanded = after_dollars
            .map(|rest| split_name(rest.trim_start_matches(['{', '~', '='])).0)
            .collect();
        self.node(&script.root);
        self.edits.sort_by_key(|(span, _)| span.start);
        let end = script.fault.map_or(command.len(), |(_, at)| at);
        let mut redacted = String::new();
        let mut at = 0;
        for (span, replacement) in self.edits {
            if let Some(kept) =
                command.get(at..span.start).filter(|_| !span.is_empty() && span.end <= end)
            {
                redacted.push_str(kept);
                if !(kept.is_empty() && replacement == GAP && redacted.ends_with(GAP)) {
                    redacted.push_str(&replacement);
                }
                at = span.end;
            }
        }
        redacted.push_str(command.get(at..end).unwrap_or_default());
        // What is given up for bad syntax gives way to other bad syntax.
        redacted + if script.fault.is_some() { "\n$(…" } else { "" }
    }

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
            Node::Redirected(redirects, node) => {
                self.redirects(redirects);
                self.node(node);
            }
            Node::For(simple, node) => {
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
        let texts: Vec<Text> = simple.words.iter().map(outline).collect();
        let contents = contents(&texts, self.spent);
        let mut sets_variables = false;
        let mut follows_secret = false;
        for (word, text) in simple.words.iter().zip(texts.iter().map(Text::outline)) {
            // Content may be attached to an option.
            let starts = (0..8).filter(|start| *start == 0 || text.starts_with('-'));
            let mut splits = starts
                .chain(text.find('=').map(|at| at + 1))
                .filter_map(|at| text.split_at_checked(at));
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            let is_secret_option = name.starts_with('-') && is_secret(name);
            if let Some((option, content, kind)) = splits
                .find_map(|(option, content)| Some((option, content, *contents.get(content)?)))
            {
                self.argument(word, option, kind, content);
            } else if sets_variables
                && word.assigned().is_some_and(|name| name == name.to_uppercase())
            {
                self.assignment(word);
            } else if follows_secret && !text.starts_with('-') {
                self.argument(word, "", Content::Text, text);
            } else if !value.is_empty()
                && (is_secret_option || word.assigned().is_some_and(is_secret))
            {
                self.argument(word, &format!("{name}="), Content::Text, value);
            } else if let Some(url) = word.literal().as_deref().and_then(without_password) {
                self.edits.push((word.span.clone(), quoted(&url)));
            } else {
                self.expansions(&word.parts);
            }
            sets_variables |= is_among(base_name(text), "env export sudo cross-env declare");
            follows_secret = is_secret_option && value.is_empty();
        }
        simple.assignments.iter().for_each(|word| self.assignment(word));
        simple.tests.iter().for_each(|word| self.expansions(&word.parts));
        self.redirects(&simple.redirects);
    }

    /// A value is kept only if a verdict may rest on it, or it is a plain setting.
    fn assignment(&mut self, word: &Word) {
        let name = word.assigned().unwrap_or_default();
        let text = outline(word).to_string();
        // A person who is asked to approve the command should see `STAGE=production`.
        let value = text.split_once('=').unwrap_or_default().1;
        let is_setting = value.parse::<u16>().is_ok()
            || (value.len() <= 12 && value.chars().all(|c| c.is_ascii_lowercase()));
        let is_needed = is_setting
            || is_significant(name)
            || self.expanded.contains(name)
            || text.contains('[');
        // No path has several lines.
        if is_needed
            && !is_secret(name)
            && !text.contains('\n')
            && without_password(&text).is_none()
        {
            return self.expansions(&word.parts);
        }
        self.hide_after(word, &format!("{name}="));
    }

    fn redirects(&mut self, redirects: &[Redirect]) {
        for redirect in redirects {
            match redirect.kind {
                RedirectKind::Text => self.hide(&redirect.target().parts),
                _ => self.expansions(&redirect.target().parts),
            }
        }
    }

    /// Hides an argument, but for the `option` that it starts with.
    fn argument(&mut self, word: &Word, option: &str, kind: Content, content: &str) {
        if word.literal().is_none() || word.assigned().is_some_and(|name| option.starts_with(name))
        {
            return self.hide_after(word, option);
        }
        let replacement = match kind {
            Content::Text => hidden(content, self.shown),
            Content::Sed => format!("#{GAP}"),
            Content::UnclearSed => format!("e {GAP}"),
            Content::Bash if self.depth >= MAX_DEPTH => format!("'{GAP}"),
            Content::Bash => {
                let depth = self.depth + 1;
                let inner =
                    Redactor { depth, expanded: Names::default(), edits: Vec::new(), ..*self };
                inner.rewritten(content, &Script::nested(content, depth))
            }
        };
        self.edits.push((word.span.clone(), quoted(&[option, &replacement].concat())));
    }

    /// Hides a word's text after `start`, and leaves its expansions.
    fn hide_after(&mut self, word: &Word, start: &str) {
        match word.parts.split_first() {
            Some((Part::Text { text, span, .. }, rest)) if !start.is_empty() => {
                if text.len() > start.len() {
                    self.edits.push((span.clone(), [start, GAP].concat()));
                }
                self.hide(rest);
            }
            _ => self.hide(&word.parts),
        }
    }

    fn hide(&mut self, parts: &[Part]) {
        for part in parts {
            if let Part::Text { text, span, .. } = part {
                self.edits.push((span.clone(), hidden(text, self.shown)));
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

/// A word's text, with a gap for each expansion.
fn outline(word: &Word) -> Text {
    let piece = |part: &Part| match part {
        Part::Text { text, .. } => Text::from(text.as_str()),
        _ => Gap::Number.into(),
    };
    Text::joined(&word.parts.iter().map(piece).collect::<Vec<_>>(), "")
}

/// The arguments that are content, by their outlines. They are found by following the program.
fn contents(words: &[Text], spent: &Cell<usize>) -> HashMap<String, Content> {
    let everything = || words.iter().skip(1).map(|word| (Content::Text, word.clone())).collect();
    let mut contents = Shell::contents_of(words, spent).unwrap_or_else(everything);
    let prints = |word: &Text| is_among(base_name(word.outline()), "echo printf eval");
    let mut rest = words.iter().skip_while(|word| !prints(word));
    let kind = if rest.next().is_some_and(|name| name == "eval") && words.len() == 2 {
        Content::Bash
    } else {
        Content::Text
    };
    let skipped = if rest.clone().next().is_some_and(|word| word == "-v") { 2 } else { 0 };
    let texts = rest
        .skip(skipped)
        .skip_while(|word| word.outline().starts_with('-') && word.outline().len() < 4);
    contents.extend(texts.map(|text| (kind, text.clone())));
    contents
        .into_iter()
        .filter(|(_, text)| text != "")
        .map(|(kind, text)| (text.to_string(), kind))
        .collect()
}

/// How many of a command's first words have neither content nor a secret in them.
pub(super) fn open_words(words: &[Text]) -> usize {
    let contents = contents(words.get(..64).unwrap_or(words), &Cell::default());
    let is_open = |word: &&Text| {
        let text = word.outline();
        !(text.starts_with('-') && is_secret(text))
            && !contents.keys().any(|content| text.ends_with(content))
    };
    words.iter().take(8).take_while(is_open).count()
}

/// Whether a variable's or an option's name says that its value is a secret.
fn is_secret(name: &str) -> bool {
    const WORDS: &str =
        "token secret password passwd pass passphrase key apikey auth credentials cookie dsn pat";
    let name = name.to_ascii_lowercase();
    let last = name.rsplit(['_', '-']).next().unwrap_or_default();
    // `sort --key` is no secret.
    (is_among(last, WORDS) && name != "--key")
        || ["token", "secret", "password"]
            .iter()
            .any(|word| name.contains(word) && !name.starts_with('-'))
}

/// The text without the `user:password` of a URL in it, if it has one.
fn without_password(text: &str) -> Option<String> {
    let (scheme, rest) = text.split_once("://")?;
    let (user, _) = rest.split('/').next()?.rsplit_once('@')?;
    Some(format!("{scheme}://{GAP}{}", rest.get(user.len()..)?))
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c))
        .filter(|name| !name.is_empty())
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// An ellipsis, and the headers if the text is a patch. A heredoc's last newline stays.
fn hidden(text: &str, shown: &Names) -> String {
    let mut hidden = GAP.to_owned();
    // Commas keep a word in one piece, however it is quoted.
    for name in names(text).filter(|name| shown.contains(base_name(name))).take(16) {
        hidden.extend([",", name, ","]);
    }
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
