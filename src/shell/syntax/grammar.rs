//! Gives brush-parser a command's outline, and turns its tree into [`Node`]s.

use std::sync::Arc;

use brush_parser::{ParserOptions, SourceSpan, Token, ast};

use super::{Node, Simple, Word};
use crate::shell::Fault;

pub(super) const UNEXPECTED: Fault = Fault::Syntax("a keyword or operator out of place");

/// The grammar's tree is large, so long scripts go through it in batches of about this many tokens.
const BATCH: usize = 512;
/// Bounds the tokens of one statement, times the number of readings that the grammar may need.
const MAX_WORK: usize = 1 << 19;

/// Keywords and operators, with a number in place of each simple command.
#[derive(Default)]
pub(super) struct Outline {
    tokens: Vec<Token>,
    simples: Vec<Simple>,
    lines: Vec<Node>,
    nowhere: SourceSpan,
    /// The deepest nesting of `case`. The grammar may read an arm twice at each level.
    pub cases: usize,
}

impl Outline {
    pub fn keyword(&mut self, keyword: &str) {
        self.tokens.push(Token::Word(keyword.to_owned(), self.nowhere.clone()));
    }

    pub fn operator(&mut self, operator: &str) {
        self.tokens.push(Token::Operator(operator.to_owned(), self.nowhere.clone()));
    }

    pub fn separator(&mut self, separator: &str, is_outermost: bool) -> Result<(), Fault> {
        if is_outermost
            && self.tokens.len() > BATCH
            && matches!(self.tokens.last(), Some(Token::Word(..)))
        {
            return self.parse();
        }
        self.operator(separator);
        Ok(())
    }

    pub fn next_simple(&self) -> usize {
        self.simples.len()
    }

    pub fn simple(&mut self, simple: Simple) {
        self.tokens.push(Token::Word(self.simples.len().to_string(), self.nowhere.clone()));
        self.simples.push(simple);
    }

    pub fn set_target(&mut self, simple: usize, redirect: usize, target: Word) {
        if let Some(redirect) =
            self.simples.get_mut(simple).and_then(|simple| simple.redirects.get_mut(redirect))
        {
            redirect.target = target;
        }
    }

    pub fn finish(mut self) -> Result<Node, Fault> {
        self.parse()?;
        Ok(one_or(self.lines, Node::Lines))
    }

    fn parse(&mut self) -> Result<(), Fault> {
        if self.tokens.len() > MAX_WORK >> (2 * self.cases).min(32) {
            return Err(Fault::TooMuch);
        }
        let program = brush_parser::parse_tokens(&self.tokens, &ParserOptions::default())
            .map_err(|_| UNEXPECTED)?;
        for line in &program.complete_commands {
            let line = self.list(line)?;
            self.lines.push(line);
        }
        self.tokens.clear();
        self.simples.clear();
        self.cases = 0;
        Ok(())
    }

    fn take(&mut self, number: &str) -> Result<Simple, Fault> {
        number
            .parse()
            .ok()
            .and_then(|index: usize| self.simples.get_mut(index))
            .map(std::mem::take)
            .ok_or(UNEXPECTED)
    }

    fn list(&mut self, list: &ast::CompoundList) -> Result<Node, Fault> {
        let mut nodes = Vec::with_capacity(list.0.len());
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let mut node = self.pipeline(&chain.first)?;
            if !chain.additional.is_empty() {
                let links = chain.additional.iter().map(|link| match link {
                    ast::AndOr::And(pipeline) => Ok((true, self.pipeline(pipeline)?)),
                    ast::AndOr::Or(pipeline) => Ok((false, self.pipeline(pipeline)?)),
                });
                node = Node::Chain(Box::new(node), links.collect::<Result<_, Fault>>()?);
            }
            nodes.push(match separator {
                ast::SeparatorOperator::Async => Node::Subshell(Box::new(node)),
                ast::SeparatorOperator::Sequence => node,
            });
        }
        Ok(one_or(nodes, Node::Sequence))
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Result<Node, Fault> {
        let nodes =
            pipeline.seq.iter().map(|command| self.command(command)).collect::<Result<_, _>>()?;
        let node = one_or(nodes, Node::Pipeline);
        Ok(if pipeline.bang { Node::Not(Box::new(node)) } else { node })
    }

    fn command(&mut self, command: &ast::Command) -> Result<Node, Fault> {
        match command {
            ast::Command::Simple(ast::SimpleCommand {
                prefix: None,
                word_or_name: Some(word),
                suffix: None,
            }) => self.take(&word.value).map(Node::Simple),
            ast::Command::Compound(compound, redirects) => {
                self.redirected(compound, redirects.as_ref())
            }
            ast::Command::Function(ast::FunctionDefinition { fname, body }) => {
                let head = self.take(&fname.value)?;
                let ([name], [], []) = (&*head.words, &*head.assignments, &*head.redirects) else {
                    return Err(UNEXPECTED);
                };
                let name = name.bare().ok_or(UNEXPECTED)?.to_owned();
                Ok(Node::Function(name, Arc::new(self.redirected(&body.0, body.1.as_ref())?)))
            }
            _ => Err(UNEXPECTED),
        }
    }

    fn redirected(
        &mut self,
        compound: &ast::CompoundCommand,
        redirects: Option<&ast::RedirectList>,
    ) -> Result<Node, Fault> {
        let node = self.compound(compound)?;
        match redirects.map(|list| list.0.as_slice()) {
            None => Ok(node),
            Some([ast::IoRedirect::File(_, _, ast::IoFileRedirectTarget::Filename(word))]) => {
                Ok(Node::Redirected(self.take(&word.value)?, Box::new(node)))
            }
            Some(_) => Err(UNEXPECTED),
        }
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Result<Node, Fault> {
        use ast::CompoundCommand as Compound;
        Ok(match compound {
            Compound::BraceGroup(group) => self.list(&group.list)?,
            Compound::Subshell(subshell) => Node::Subshell(Box::new(self.list(&subshell.list)?)),
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => {
                Node::Loop(Box::new(self.list(&clause.0)?), Box::new(self.list(&clause.1.list)?))
            }
            Compound::ForClause(clause) => Node::For(
                self.take(&clause.variable_name)?,
                Box::new(self.list(&clause.body.list)?),
            ),
            Compound::IfClause(clause) => {
                let mut arms = vec![(self.list(&clause.condition)?, self.list(&clause.then)?)];
                let mut otherwise = Node::Sequence(Vec::new());
                for arm in clause.elses.iter().flatten() {
                    match &arm.condition {
                        Some(condition) => {
                            arms.push((self.list(condition)?, self.list(&arm.body)?))
                        }
                        None => otherwise = self.list(&arm.body)?,
                    }
                }
                Node::If(arms, Box::new(otherwise))
            }
            Compound::CaseClause(clause) => {
                let (mut head, mut arms) = (self.take(&clause.value.value)?, Vec::new());
                for arm in &clause.cases {
                    for pattern in &arm.patterns {
                        head.tests.extend(self.take(&pattern.value)?.tests);
                    }
                    if let Some(body) = &arm.cmd {
                        arms.push((
                            self.list(body)?,
                            !matches!(arm.post_action, ast::CaseItemPostAction::ExitCase),
                        ));
                    }
                }
                Node::Case(head, arms)
            }
            _ => return Err(UNEXPECTED),
        })
    }
}

fn one_or(nodes: Vec<Node>, many: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(many, |[node]| node)
}
