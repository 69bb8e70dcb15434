//! Lists, pipelines, compound commands and simple commands.

use std::{mem, sync::Arc};

use super::scanner::{CONTINUATION, Scanner, UNEXPECTED, ends_word};
use super::{Node, Part, Simple, Word};
use crate::shell::Fault;
use crate::shell::text::{is_among, split_name};

const CLOSERS: &str = "then elif else fi do done esac }";
const OPENERS: &str = "if while until for case { [[ function coproc select !";

impl Default for Node {
    fn default() -> Self {
        Self::Sequence(Vec::new())
    }
}

impl Scanner<'_> {
    /// Reads commands up to the end of the text.
    pub(super) fn script(&mut self) -> Node {
        let lines = self.lines();
        if self.peek().is_some() {
            self.fail(UNEXPECTED);
        }
        one_or(lines, Node::Lines)
    }

    /// Reads commands past the `)` that closes a substitution.
    pub(super) fn substitution(&mut self) -> Box<Node> {
        let heredocs = mem::take(&mut self.heredocs);
        let in_substitution = mem::replace(&mut self.in_substitution, true);
        let lines = self.nested(Self::lines);
        self.expect(")");
        if !mem::replace(&mut self.heredocs, heredocs).is_empty() {
            self.fail(Fault::Syntax("a heredoc without a body"));
        }
        self.in_substitution = in_substitution;
        Box::new(one_or(lines, Node::Lines))
    }

    fn lines(&mut self) -> Vec<Node> {
        let mut lines = Vec::new();
        loop {
            let mut line = Vec::new();
            while self.at_command() {
                let chain = self.chain();
                let is_background = self.eat("&");
                line.push(if is_background { Node::Subshell(Box::new(chain)) } else { chain });
                let ends_arm = self.rest().starts_with(";;") || self.rest().starts_with(";&");
                if ends_arm || !(is_background || self.eat(";")) {
                    break;
                }
            }
            if !line.is_empty() {
                lines.push(one_or(line, Node::Sequence));
            }
            if !self.skip_newlines() {
                return lines;
            }
        }
    }

    fn at_command(&mut self) -> bool {
        self.skip_blanks();
        !matches!(self.peek(), None | Some(b'\n' | b')' | b';'))
            && !is_among(self.keyword(), CLOSERS)
    }

    fn skip_newlines(&mut self) -> bool {
        let mut has_newline = false;
        self.skip_blanks();
        while self.eat("\n") {
            has_newline = true;
            self.heredoc_bodies();
            self.skip_blanks();
        }
        has_newline
    }

    /// Reads the commands within a compound command, of which there must be some.
    fn body(&mut self) -> Node {
        let lines = self.lines();
        if lines.is_empty() && self.peek().is_some() {
            self.fail(UNEXPECTED);
        }
        one_or(lines, Node::Sequence)
    }

    fn body_until(&mut self, closer: &str) -> Node {
        let body = self.body();
        self.expect(closer);
        body
    }

    fn chain(&mut self) -> Node {
        let first = self.pipeline();
        let mut links = Vec::new();
        while let Some(operator) = self.eat_any(&["&&", "||"]) {
            self.skip_newlines();
            links.push((operator == "&&", self.pipeline()));
        }
        if links.is_empty() { first } else { Node::Chain(Box::new(first), links) }
    }

    fn pipeline(&mut self) -> Node {
        let mut is_negated = false;
        loop {
            if self.eat_keyword("!") {
                is_negated = !is_negated;
            } else if !self.eat_time() {
                break;
            }
        }
        let mut stages = vec![self.command()];
        while !self.rest().starts_with("||") && self.eat_any(&["|&", "|"]).is_some() {
            self.skip_newlines();
            stages.push(self.command());
        }
        let node = one_or(stages, Node::Pipeline);
        if is_negated { Node::Not(Box::new(node)) } else { node }
    }

    /// Takes the keyword `time`. With other options than `-p` it is the program of that name.
    fn eat_time(&mut self) -> bool {
        let start = self.at;
        if self.eat_keyword("time") {
            self.eat_keyword("-p");
            self.eat_keyword("--");
            self.skip_blanks();
            if self.peek() == Some(b'-') {
                self.at = start;
            }
        }
        self.at > start
    }

    fn command(&mut self) -> Node {
        self.count(2);
        if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.word();
            return self.function(&name);
        }
        if let Some(compound) = self.compound() {
            return compound;
        }
        let start = self.at;
        let simple = self.simple();
        match (&*simple.words, &*simple.assignments, &*simple.redirects) {
            ([], [], []) => self.fail(UNEXPECTED),
            ([name], [], []) if self.peek() == Some(b'(') => return self.function(name),
            _ => {}
        }
        if self.failed_from(start) { Node::default() } else { Node::Simple(simple) }
    }

    fn function(&mut self, name: &Word) -> Node {
        self.skip_blanks();
        if self.eat("(") {
            self.skip_blanks();
            self.expect(")");
        }
        self.skip_newlines();
        if let Some(name) = name.bare()
            && let Some(body) = self.compound()
        {
            return Node::Function(name.to_owned(), Arc::new(body));
        }
        self.fail(UNEXPECTED);
        Node::default()
    }

    /// Reads a compound command and its redirects, if one is next.
    fn compound(&mut self) -> Option<Node> {
        let node = if let Some(arithmetic) = self.arithmetic() {
            test_of(arithmetic)
        } else {
            let opener = if self.peek() == Some(b'(') { "(" } else { self.keyword() };
            let read: fn(&mut Self) -> Node = match opener {
                "(" => |scanner| Node::Subshell(Box::new(scanner.body_until(")"))),
                "{" => |scanner| scanner.body_until("}"),
                "if" => Self::branches,
                "while" | "until" => |scanner| {
                    let condition = Box::new(scanner.body_until("do"));
                    Node::Loop(condition, Box::new(scanner.body_until("done")))
                },
                "for" => Self::for_loop,
                "case" => Self::case,
                "[[" => Self::conditional,
                _ => return None,
            };
            self.eat(opener);
            self.nested(read)
        };
        let start = self.at;
        let mut redirects = Vec::new();
        while let Some(redirect) = self.redirect() {
            redirects.push(redirect);
        }
        if redirects.is_empty() || self.failed_from(start) {
            return Some(node);
        }
        Some(Node::Redirected(redirects, Box::new(node)))
    }

    fn branches(&mut self) -> Node {
        let mut arms = Vec::new();
        while arms.is_empty() || self.eat_keyword("elif") {
            arms.push((self.body_until("then"), self.body()));
        }
        let otherwise = if self.eat_keyword("else") { self.body() } else { Node::default() };
        self.expect("fi");
        Node::If(arms, Box::new(otherwise))
    }

    fn for_loop(&mut self) -> Node {
        self.skip_blanks();
        let counter = self.arithmetic();
        let mut head = Simple::default();
        if counter.is_none() {
            head.words.push(self.word());
            self.skip_newlines();
            let has_list = self.keyword() == "in";
            while has_list && self.at_word() {
                head.words.push(self.word());
            }
        }
        self.skip_blanks();
        self.eat(";");
        self.skip_newlines();
        self.expect("do");
        let body = Box::new(self.body_until("done"));
        match counter {
            Some(counter) => Node::Loop(Box::new(test_of(counter)), body),
            None => Node::For(Box::new(head), body),
        }
    }

    fn case(&mut self) -> Node {
        self.skip_blanks();
        let mut tests = vec![self.word()];
        let mut arms = Vec::new();
        self.skip_newlines();
        self.expect("in");
        self.skip_newlines();
        while self.peek().is_some() && self.keyword() != "esac" {
            self.eat("(");
            let earlier = tests.len();
            while tests.len() == earlier || self.eat("|") {
                self.skip_blanks();
                tests.push(self.word());
                self.skip_blanks();
            }
            self.expect(")");
            let body = one_or(self.lines(), Node::Sequence);
            let Some(end) = self.eat_any(&[";;&", ";;", ";&"]) else {
                arms.push((body, false));
                break;
            };
            arms.push((body, end != ";;"));
            self.skip_newlines();
        }
        self.expect("esac");
        Node::Case(Box::new(Simple { tests, ..Simple::default() }), arms)
    }

    /// Reads the words of `[[ ... ]]`.
    fn conditional(&mut self) -> Node {
        let mut tests = Vec::new();
        let mut open = 0;
        while self.progress.fault.is_none() {
            while self.eat_any(&[" ", "\t", CONTINUATION]).is_some() {}
            if open == 0 && self.keyword() == "]]" && self.eat("]]") {
                break;
            }
            // In a regular expression this starts no comment.
            if self.peek() == Some(b'#') || self.at_word() {
                tests.push(self.word());
                continue;
            }
            match self.take_char() {
                "(" => open += 1,
                ")" if open > 0 => open -= 1,
                "&" | "|" | "<" | ">" => {}
                "\n" if self.heredocs.is_empty() => {}
                _ => self.fail(UNEXPECTED),
            }
        }
        Node::Simple(Simple { tests, ..Simple::default() })
    }

    fn at_word(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_some_and(|byte| !ends_word(byte))
            || ["<(", ">("].iter().any(|start| self.rest().starts_with(start))
    }

    fn simple(&mut self) -> Simple {
        let mut simple = Simple::default();
        loop {
            if let Some(redirect) = self.redirect() {
                simple.redirects.push(redirect);
                continue;
            }
            if !self.at_word() {
                simple.words.shrink_to_fit();
                return simple;
            }
            let mut word = self.word();
            let is_assignment = word.assigned().is_some();
            if is_assignment && word.bare().is_some_and(|text| text.ends_with('=')) && self.eat("(")
            {
                word.parts.push(Part::Array(self.nested(Self::array)));
            }
            if !simple.words.is_empty() {
                simple.words.push(word);
            } else if is_assignment {
                simple.assignments.push(word);
            } else if is_misread(&word) {
                self.fail(Fault::Syntax("a keyword that is out of place or not supported"));
            } else {
                simple.words.push(word);
            }
        }
    }

    fn array(&mut self) -> Vec<Word> {
        let mut elements = Vec::new();
        loop {
            if self.at_word() {
                elements.push(self.word());
            } else if !(self.heredocs.is_empty() && self.eat("\n")) {
                if !(self.eat(")") && self.peek().is_none_or(ends_word)) {
                    self.fail(UNEXPECTED);
                }
                return elements;
            }
        }
    }
}

fn test_of(arithmetic: Part) -> Node {
    let tests = vec![Word { parts: vec![arithmetic], span: 0..0 }];
    Node::Simple(Simple { tests, ..Simple::default() })
}

fn one_or(nodes: Vec<Node>, many: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(many, |[node]| node)
}

/// Whether a shell may take a command's first word for more than a program: a keyword, perhaps
/// with a line continuation in it, the start of an assignment with blanks in its subscript, or
/// zsh's `1=value`.
fn is_misread(word: &Word) -> bool {
    let (name, rest) = split_name(word.start());
    let is_keyword = |text: &str| {
        is_among(text, OPENERS)
            || is_among(text, CLOSERS)
            || (text == "time" && word.span.len() > text.len())
    };
    let is_number = |(name, _): (&str, &str)| name.parse::<u32>().is_ok();
    word.bare().is_some_and(is_keyword)
        || (!name.is_empty() && rest.starts_with('['))
        || rest.split_once('=').is_some_and(is_number)
}
