//! A pattern's source to the one tree that every engine works from.

use oxc_allocator::Allocator;
use oxc_regular_expression::visit::{Visit, walk};
use oxc_regular_expression::{LiteralParser, Options, ast};

use super::units::{self, Set};
use crate::text::Plain;

const MAX_BYTES: usize = 4096;
/// The parser and every walk of the tree recurse once for each open group.
const MAX_NESTING: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("it is longer than {MAX_BYTES} bytes")]
    TooLong,
    #[error("its groups are nested more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("inline flags such as (?i) are not supported")]
    InlineFlags,
    #[error("two groups are named {}", Plain(.0))]
    RepeatedName(String),
    #[error("{}", Plain(.0))]
    Syntax(String),
}

#[derive(Clone, Debug)]
pub enum Node {
    Unit(char),
    Set(Set),
    Assert(Assertion),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat {
        body: Box<Node>,
        min: u32,
        max: Option<u32>,
        greedy: bool,
    },
    /// Only groups that a backreference names are kept. They are numbered from 0.
    Capture(usize, Box<Node>),
    Backreference(usize),
    Look {
        body: Box<Node>,
        behind: bool,
        negated: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    Start,
    End,
    WordEdge,
    NoWordEdge,
}

impl Node {
    fn children(&self) -> &[Self] {
        match self {
            Self::Sequence(nodes) | Self::Choice(nodes) => nodes,
            Self::Repeat { body, .. } | Self::Capture(_, body) | Self::Look { body, .. } => {
                std::slice::from_ref(body)
            }
            Self::Unit(_) | Self::Set(_) | Self::Assert(_) | Self::Backreference(_) => &[],
        }
    }

    /// This node and all inside it.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut left = vec![self];
        std::iter::from_fn(move || left.pop().inspect(|node| left.extend(node.children())))
    }
}

pub fn parse(source: &str) -> Result<Node, PatternError> {
    if source.len() > MAX_BYTES {
        return Err(PatternError::TooLong);
    }
    check_groups(source)?;
    let arena = Allocator::default();
    let pattern =
        LiteralParser::new(&arena, source, None, Options::default()).parse().map_err(|error| {
            let cause = error.message.trim_start_matches("Invalid regular expression: ");
            let mut letters = cause.trim_end_matches('.').chars();
            PatternError::Syntax(
                letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect(),
            )
        })?;

    let mut groups = Groups::default();
    groups.visit_pattern(&pattern);
    groups.check_names()?;
    Ok(groups.choice(&pattern.body))
}

/// Refuses deep nesting before the parser recurses, and the inline flags that it would accept.
fn check_groups(source: &str) -> Result<(), PatternError> {
    let (mut depth, mut in_class) = (0_usize, false);
    let mut rest = source.chars();
    while let Some(c) = rest.next() {
        match c {
            '\\' => _ = rest.next(),
            '[' | ']' => in_class = c == '[',
            _ if in_class => {}
            '(' if depth == MAX_NESTING => return Err(PatternError::TooDeep),
            '(' if rest
                .as_str()
                .strip_prefix('?')
                .is_some_and(|kind| kind.starts_with(['i', 'm', 's', '-'])) =>
            {
                return Err(PatternError::InlineFlags);
            }
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// The capturing groups and the references to them, which may come first.
#[derive(Default)]
struct Groups<'a> {
    /// Where each starts, and its name.
    all: Vec<(u32, Option<&'a str>)>,
    numbers_used: Vec<usize>,
    names_used: Vec<&'a str>,
}

impl<'a> Visit<'a> for Groups<'a> {
    fn visit_capturing_group(&mut self, group: &ast::CapturingGroup<'a>) {
        self.all.push((group.span.start, group.name.map(|name| name.as_str())));
        walk::walk_capturing_group(self, group);
    }

    fn visit_indexed_reference(&mut self, reference: &ast::IndexedReference) {
        self.numbers_used.push(reference.index as usize);
    }

    fn visit_named_reference(&mut self, reference: &ast::NamedReference<'a>) {
        self.names_used.push(reference.name.as_str());
    }
}

impl Groups<'_> {
    /// Newer JavaScript lets two branches share a name. The IDEs' does not.
    fn check_names(&self) -> Result<(), PatternError> {
        let mut seen = std::collections::BTreeSet::new();
        let repeated = self.all.iter().filter_map(|group| group.1).find(|name| !seen.insert(*name));
        repeated.map_or(Ok(()), |name| Err(PatternError::RepeatedName(name.into())))
    }

    fn choice(&self, choice: &ast::Disjunction) -> Node {
        let branches = choice.body.iter().map(|branch| {
            one_or(Node::Sequence, branch.body.iter().map(|term| self.term(term)).collect())
        });
        one_or(Node::Choice, branches.collect())
    }

    fn term(&self, term: &ast::Term) -> Node {
        use ast::{BoundaryAssertionKind as Boundary, LookAroundAssertionKind as Look, Term};
        match term {
            Term::Character(c) => Node::Unit(units::unit(c.value)),
            Term::Dot(_) => Node::Set(units::complement(units::set(units::LINE_BREAKS))),
            Term::CharacterClassEscape(escape) => Node::Set(escape_set(escape)),
            Term::CharacterClass(class) => Node::Set(class_set(class)),
            // Needs the `u` flag.
            Term::UnicodePropertyEscape(_) => Node::Set(Set::empty()),
            Term::BoundaryAssertion(boundary) => Node::Assert(match boundary.kind {
                Boundary::Start => Assertion::Start,
                Boundary::End => Assertion::End,
                // These are anchors only with the `u` flag, which is never set.
                Boundary::StartBuffer => Assertion::Start,
                Boundary::EndBuffer | Boundary::EndBufferOptionalNewline => Assertion::End,
                Boundary::Boundary => Assertion::WordEdge,
                Boundary::NegativeBoundary => Assertion::NoWordEdge,
            }),
            Term::LookAroundAssertion(look) => Node::Look {
                body: Box::new(self.choice(&look.body)),
                behind: matches!(look.kind, Look::Lookbehind | Look::NegativeLookbehind),
                negated: matches!(look.kind, Look::NegativeLookahead | Look::NegativeLookbehind),
            },
            Term::Quantifier(repeat) => Node::Repeat {
                body: Box::new(self.term(&repeat.body)),
                min: repeat.min.try_into().unwrap_or(u32::MAX),
                max: repeat.max.and_then(|max| max.try_into().ok()),
                greedy: repeat.greedy,
            },
            Term::IgnoreGroup(group) => self.choice(&group.body),
            Term::CapturingGroup(group) => {
                let index = self.all.partition_point(|(start, _)| *start < group.span.start);
                let is_used = self.numbers_used.contains(&(index + 1))
                    || group.name.is_some_and(|name| self.names_used.contains(&name.as_str()));
                let body = self.choice(&group.body);
                if is_used { Node::Capture(index, Box::new(body)) } else { body }
            }
            Term::IndexedReference(reference) => Node::Backreference(reference.index as usize - 1),
            Term::NamedReference(reference) => Node::Backreference(
                self.all
                    .iter()
                    .take_while(|group| group.1 != Some(reference.name.as_str()))
                    .count(),
            ),
        }
    }
}

fn one_or(many: fn(Vec<Node>) -> Node, nodes: Vec<Node>) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(many, |[one]| one)
}

fn escape_set(escape: &ast::CharacterClassEscape) -> Set {
    use ast::CharacterClassEscapeKind as Kind;
    let set = units::set(match escape.kind {
        Kind::D | Kind::NegativeD => units::DIGITS,
        Kind::S | Kind::NegativeS => units::SPACES,
        Kind::W | Kind::NegativeW => units::WORD,
    });
    if matches!(escape.kind, Kind::D | Kind::S | Kind::W) { set } else { units::complement(set) }
}

fn class_set(class: &ast::CharacterClass) -> Set {
    use ast::CharacterClassContents as Item;
    let mut ranges = Vec::new();
    for item in &class.body {
        let set = match item {
            Item::Character(c) => units::span(c.value, c.value),
            Item::CharacterClassRange(range) => units::span(range.min.value, range.max.value),
            Item::CharacterClassEscape(escape) => escape_set(escape),
            // These need the `u` or `v` flag.
            Item::UnicodePropertyEscape(_)
            | Item::NestedCharacterClass(_)
            | Item::ClassStringDisjunction(_) => {
                continue;
            }
        };
        ranges.extend_from_slice(set.ranges());
    }
    let set = Set::new(ranges);
    if class.negative { units::complement(set) } else { set }
}
