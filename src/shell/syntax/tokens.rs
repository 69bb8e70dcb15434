//! Keywords, operators and simple commands.

use super::grammar::{Outline, UNEXPECTED};
use super::redirects::Heredoc;
use super::scanner::{CONTINUATION, Scanner, ends_word};
use super::{Node, Part, Simple, Word};
use crate::shell::Fault;
use crate::shell::value::name_length;

/// One list of commands, as far as it has been read.
#[derive(Default)]
pub(super) struct List {
    pub outline: Outline,
    /// What closes each construct that is open. `in` stands for a `case` that awaits a pattern.
    closers: Vec<&'static str>,
    pub heredocs: Vec<Heredoc>,
}

impl Scanner<'_> {
    /// Reads commands up to the end of the text, or past the `)` that closes a substitution.
    pub(super) fn script(&mut self, in_substitution: bool) -> Result<Node, Fault> {
        let mut list = List::default();
        loop {
            self.skip_blanks()?;
            if list.closers.is_empty()
                && if in_substitution { self.eat(")") } else { self.peek().is_none() }
            {
                break;
            }
            if self.peek().is_none() {
                return Err(Fault::Syntax("a block or substitution that is not closed"));
            }
            self.token(&mut list, in_substitution)?;
        }
        if in_substitution && !list.heredocs.is_empty() {
            return Err(Fault::Syntax("a heredoc without a body"));
        }
        list.outline.finish()
    }

    fn token(&mut self, list: &mut List, in_substitution: bool) -> Result<(), Fault> {
        if self.eat("\n") {
            self.heredoc_bodies(list, in_substitution)?;
            list.outline.separator("\n", list.closers.is_empty())
        } else if list.closers.last() == Some(&"in") {
            self.patterns(list)
        } else if let Some(operator) = self.eat_any(&[";;&", ";;", ";&"]) {
            *list.closers.last_mut().filter(|closer| **closer == "esac").ok_or(UNEXPECTED)? = "in";
            list.outline.operator(operator);
            Ok(())
        } else if self.eat(";") {
            list.outline.separator(";", list.closers.is_empty() && list.heredocs.is_empty())
        } else if !self.rest().starts_with("&>")
            && let Some(operator) = self.eat_any(&["&&", "||", "|&", "|", "&"])
        {
            list.outline.operator(if operator == "|&" { "|" } else { operator });
            Ok(())
        } else if let Some(test) = self.arithmetic()? {
            self.simple(list, test_of(test))
        } else if self.eat("(") {
            // With these newlines the grammar takes neither `( (` for arithmetic nor `esac )` for a pattern.
            list.outline.operator("(");
            list.outline.operator("\n");
            self.open(list, ")")
        } else if self.eat(")") {
            list.outline.operator("\n");
            list.outline.operator(")");
            self.close(list, ")")
        } else {
            self.command(list)
        }
    }

    fn open(&mut self, list: &mut List, closer: &'static str) -> Result<(), Fault> {
        list.closers.push(closer);
        self.descend()
    }

    /// Ends a compound command, and reads its redirects.
    fn close(&mut self, list: &mut List, closer: &str) -> Result<(), Fault> {
        list.closers.pop_if(|open| *open == closer).ok_or(UNEXPECTED)?;
        self.depth -= 1;
        let mut simple = Simple::default();
        while self.redirect(list, &mut simple)? {}
        if !simple.redirects.is_empty() {
            list.outline.operator(">");
            list.outline.simple(simple);
        }
        Ok(())
    }

    fn command(&mut self, list: &mut List) -> Result<(), Fault> {
        let keyword = self.keyword();
        if !is_keyword(keyword) {
            return self.simple(list, Simple::default());
        }
        let start = self.at;
        self.eat(keyword);
        self.skip_blanks()?;
        if !matches!(keyword, "time" | "[[" | "function") {
            list.outline.keyword(keyword);
        }
        match keyword {
            "if" => self.open(list, "fi"),
            "while" | "until" => self.open(list, "done"),
            "{" => self.open(list, "}"),
            "fi" | "done" | "esac" | "}" => self.close(list, keyword),
            "for" => {
                list.outline.simple(self.for_head()?);
                self.open(list, "done")
            }
            "case" => self.case_head(list),
            "[[" => {
                let tests = self.conditional(list)?;
                self.simple(list, Simple { tests, ..Simple::default() })
            }
            "function" => {
                list.outline.simple(Simple { words: vec![self.word()?], ..Simple::default() });
                self.skip_blanks()?;
                self.function_parentheses(list)
            }
            // With other options it is the program of that name.
            "time" => {
                for option in ["-p", "--"] {
                    if self.keyword() == option && self.eat(option) {
                        self.skip_blanks()?;
                    }
                }
                if self.peek() != Some(b'-') {
                    return Ok(());
                }
                self.at = start;
                self.simple(list, Simple::default())
            }
            "coproc" | "select" => {
                Err(Fault::Syntax("`coproc` or `select`, which are not supported"))
            }
            _ => Ok(()),
        }
    }

    fn at_word(&mut self) -> Result<bool, Fault> {
        self.skip_blanks()?;
        Ok(self.peek().is_some_and(|byte| !ends_word(byte))
            || ["<(", ">("].iter().any(|start| self.rest().starts_with(start)))
    }

    fn simple(&mut self, list: &mut List, mut simple: Simple) -> Result<(), Fault> {
        loop {
            if self.redirect(list, &mut simple)? {
                continue;
            }
            if !simple.tests.is_empty() || !self.at_word()? {
                break;
            }
            let mut word = self.word()?;
            if word.assigned().is_some()
                && word.bare().is_some_and(|text| text.ends_with('='))
                && self.eat("(")
            {
                word.parts.push(Part::Array(self.nested(|inner| inner.array(list))?));
            }
            if !simple.words.is_empty() {
                simple.words.push(word);
            } else if word.assigned().is_some() {
                simple.assignments.push(word);
            } else if is_misread(&word) {
                return Err(UNEXPECTED);
            } else {
                simple.words.push(word);
            }
        }
        let is_empty = simple.words.len()
            + simple.assignments.len()
            + simple.tests.len()
            + simple.redirects.len()
            == 0;
        list.outline.simple(simple);
        match self.peek() {
            _ if is_empty => Err(UNEXPECTED),
            Some(b'(') => self.function_parentheses(list),
            _ => Ok(()),
        }
    }

    fn function_parentheses(&mut self, list: &mut List) -> Result<(), Fault> {
        list.outline.operator("(");
        list.outline.operator(")");
        let opened = self.eat("(");
        self.skip_blanks()?;
        if !opened || self.eat(")") { Ok(()) } else { Err(UNEXPECTED) }
    }

    fn array(&mut self, list: &List) -> Result<Vec<Word>, Fault> {
        let mut elements = Vec::new();
        loop {
            if self.at_word()? {
                elements.push(self.word()?);
            } else if self.eat(")") && self.peek().is_none_or(ends_word) {
                return Ok(elements);
            } else if !(list.heredocs.is_empty() && self.eat("\n")) {
                return Err(UNEXPECTED);
            }
        }
    }

    /// Reads the words of `[[ ... ]]`.
    fn conditional(&mut self, list: &List) -> Result<Vec<Word>, Fault> {
        let (mut words, mut open) = (Vec::new(), 0_usize);
        loop {
            while self.eat_any(&[" ", "\t", CONTINUATION]).is_some() {}
            if open == 0 && self.keyword() == "]]" && self.eat("]]") {
                return Ok(words);
            }
            // In a regular expression this starts no comment.
            if self.peek() == Some(b'#') || self.at_word()? {
                words.push(self.word()?);
                continue;
            }
            match self.take_char() {
                "(" => open += 1,
                ")" => open = open.checked_sub(1).ok_or(UNEXPECTED)?,
                "&" | "|" | "<" | ">" => {}
                "\n" if list.heredocs.is_empty() => {}
                _ => return Err(UNEXPECTED),
            }
        }
    }

    fn for_head(&mut self) -> Result<Simple, Fault> {
        if let Some(test) = self.arithmetic()? {
            return Ok(test_of(test));
        }
        let mut words = vec![self.word()?];
        if self.at_word()? && self.keyword() == "in" {
            while self.at_word()? {
                words.push(self.word()?);
            }
        }
        Ok(Simple { words, ..Simple::default() })
    }

    fn case_head(&mut self, list: &mut List) -> Result<(), Fault> {
        list.outline.simple(Simple { tests: vec![self.word()?], ..Simple::default() });
        if !(self.at_word()? && self.keyword() == "in" && self.eat("in")) {
            return Err(UNEXPECTED);
        }
        list.outline.keyword("in");
        list.outline.cases = list
            .outline
            .cases
            .max(1 + list.closers.iter().filter(|closer| **closer == "esac").count());
        self.open(list, "in")
    }

    fn patterns(&mut self, list: &mut List) -> Result<(), Fault> {
        list.closers.pop();
        list.closers.push("esac");
        if self.keyword() == "esac" {
            return Ok(());
        }
        self.eat("(");
        let mut tests = Vec::new();
        while tests.is_empty() || self.eat("|") {
            self.skip_blanks()?;
            tests.push(self.word()?);
            self.skip_blanks()?;
        }
        list.outline.simple(Simple { tests, ..Simple::default() });
        list.outline.operator(")");
        if self.eat(")") { Ok(()) } else { Err(UNEXPECTED) }
    }
}

fn test_of(arithmetic: Part) -> Simple {
    Simple { tests: vec![Word { parts: vec![arithmetic], span: 0..0 }], ..Simple::default() }
}

fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "if" | "then"
            | "elif"
            | "else"
            | "fi"
            | "while"
            | "until"
            | "for"
            | "do"
            | "done"
            | "case"
            | "esac"
    ) || matches!(word, "{" | "}" | "!" | "[[" | "function" | "time" | "coproc" | "select")
}

/// Whether Bash may take a command's first word for more than a program: a keyword with a line
/// continuation in it, or the start of an assignment with blanks in its subscript.
fn is_misread(word: &Word) -> bool {
    let (name, rest) = word.start().split_at(name_length(word.start()));
    word.bare()
        .is_some_and(|text| is_keyword(text) && (text != "time" || word.span.len() > text.len()))
        || (!name.is_empty() && rest.starts_with('['))
}
