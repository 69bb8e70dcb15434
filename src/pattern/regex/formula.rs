//! Restates a pattern as a Boolean formula over plain regexes, which automata can run.
//!
//! A lookaround that can only be tried at one place in a path is a separate condition on the whole
//! path: `^docs/(?!old/).*\.md$` is `^docs/.*\.md$` and not `^docs/old/`.
//!
//! The result holds for paths without line breaks, with each surrogate given as its stand-in.

use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Dot, Hir, Look, Repetition};

use super::syntax::{Assertion, Node};
use super::units::{self, Set};

/// Each rewrite copies the pattern, and choices multiply the copies. This counts their nodes.
const MAX_COPIED: usize = 10_000;
/// What a copy counts for at least, since each becomes an automaton.
const MIN_COPY: usize = 100;

#[derive(Clone, Debug)]
pub enum Formula<T> {
    Term(T),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// A condition that no automaton here expresses.
    Unknown,
}

impl<T> Formula<T> {
    /// The formula's value, unless it hangs on something unknown.
    pub fn value(&self, term: &impl Fn(&T) -> Option<bool>) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Term(value) => return term(value),
            Self::Not(inner) => return inner.value(term).map(|value| !value),
            Self::Unknown => return None,
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let mut otherwise = Some(!decisive);
        for part in parts {
            match part.value(term) {
                Some(value) if value == decisive => return Some(decisive),
                Some(_) => {}
                None => otherwise = None,
            }
        }
        otherwise
    }

    pub fn try_map<U>(&self, map: &mut impl FnMut(&T) -> Option<Formula<U>>) -> Option<Formula<U>> {
        let mut each =
            |parts: &[Self]| parts.iter().map(|part| part.try_map(map)).collect::<Option<_>>();
        Some(match self {
            Self::Term(term) => map(term)?,
            Self::Not(inner) => Formula::Not(Box::new(inner.try_map(map)?)),
            Self::All(parts) => Formula::All(each(parts)?),
            Self::Any(parts) => Formula::Any(each(parts)?),
            Self::Unknown => Formula::Unknown,
        })
    }

    pub fn is_exact(&self) -> bool {
        match self {
            Self::Term(_) => true,
            Self::Not(inner) => inner.is_exact(),
            Self::All(parts) | Self::Any(parts) => parts.iter().all(Self::is_exact),
            Self::Unknown => false,
        }
    }
}

pub fn of(tree: &Node) -> Formula<Hir> {
    let mut room = MAX_COPIED;
    restate(&[tree], &mut room)
}

fn restate(nodes: &[&Node], room: &mut usize) -> Formula<Hir> {
    let mut flat = Vec::new();
    nodes.iter().for_each(|node| flatten(node, &mut flat));
    let term = || Formula::Term(Hir::concat(flat.iter().map(|node| loosened(node)).collect()));
    let Some(first) = flat.iter().position(|node| !is_plain(node)) else { return term() };
    rewrite(&flat, first, room).unwrap_or_else(|| Formula::All(vec![term(), Formula::Unknown]))
}

fn flatten<'a>(node: &'a Node, flat: &mut Vec<&'a Node>) {
    match node {
        Node::Sequence(nodes) => nodes.iter().for_each(|node| flatten(node, flat)),
        _ => flat.push(node),
    }
}

fn size(nodes: &[&Node]) -> usize {
    MIN_COPY.max(nodes.iter().map(|node| node.descendants().count()).sum())
}

/// Takes one step towards removing `nodes[at]`, the first that is not plain.
fn rewrite(nodes: &[&Node], at: usize, room: &mut usize) -> Option<Formula<Hir>> {
    *room = room.checked_sub(size(nodes))?;
    let (before, [node, after @ ..]) = nodes.split_at_checked(at)? else { return None };
    let Node::Look { body, behind, negated } = node else { return branch(nodes, at, room) };

    let (loose, condition) = match behind {
        false => {
            (first_loose(before.iter().copied(), Assertion::Start)?, [before, &[body]].concat())
        }
        true => (
            first_loose(after.iter().rev().copied(), Assertion::End)?,
            [&[&**body], after].concat(),
        ),
    };
    if let Some(distance) = loose {
        return branch(nodes, if *behind { nodes.len() - 1 - distance } else { distance }, room);
    }
    let rest = restate(&[before, after].concat(), room);
    let condition = restate(&condition, room);
    Some(Formula::All(vec![
        rest,
        if *negated { Formula::Not(Box::new(condition)) } else { condition },
    ]))
}

/// One formula for each way through the choice or optional part at `nodes[at]`.
fn branch(nodes: &[&Node], at: usize, room: &mut usize) -> Option<Formula<Hir>> {
    let (before, [node, after @ ..]) = nodes.split_at_checked(at)? else { return None };
    let nothing = Node::Sequence(Vec::new());
    let ways: Vec<&Node> = match node {
        Node::Choice(ways) => ways.iter().collect(),
        Node::Repeat { body, min: 0, max: Some(1), .. } => vec![&nothing, body],
        _ => return None,
    };
    *room = room.checked_sub(size(&[before, after].concat()) * ways.len())?;
    let each = ways.into_iter().map(|way| restate(&[before, &[way], after].concat(), room));
    Some(Formula::Any(each.collect()))
}

/// If `nodes` begin with `anchor`: the index of the first that may end at more than one place, if any.
fn first_loose<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    anchor: Assertion,
) -> Option<Option<usize>> {
    let mut nodes = nodes.enumerate().peekable();
    match nodes.next()? {
        (_, Node::Assert(first)) if *first == anchor => {}
        (index, _) => return Some(Some(index)),
    }
    while let Some((index, node)) = nodes.next() {
        let is_fixed = match (node, nodes.peek()) {
            (Node::Unit(_) | Node::Set(_) | Node::Assert(_) | Node::Look { .. }, _) => true,
            (Node::Repeat { body, min, max, .. }, next) => match (&**body, next) {
                (Node::Unit(_) | Node::Set(_), _) if Some(*min) == *max => true,
                // As in `[^/]+/`, the run can only stop at what follows.
                (Node::Set(set), Some((_, Node::Unit(stop)))) => !units::contains(set, *stop),
                _ => false,
            },
            _ => false,
        };
        if !is_fixed {
            return Some(Some(index));
        }
    }
    Some(None)
}

/// `\B` is not plain because an automaton on bytes would find it inside a character.
fn is_plain(node: &Node) -> bool {
    !node.descendants().any(|node| {
        matches!(
            node,
            Node::Look { .. }
                | Node::Capture(..)
                | Node::Backreference(_)
                | Node::Assert(Assertion::NoWordEdge)
        )
    })
}

/// A regex for all that `node` matches, and for no more if the node is plain.
fn loosened(node: &Node) -> Hir {
    let each = |nodes: &[Node]| nodes.iter().map(loosened).collect();
    match node {
        Node::Unit(unit) => Hir::literal(unit.to_string().into_bytes()),
        Node::Set(set) => one_of(set),
        Node::Assert(Assertion::Start) => Hir::look(Look::Start),
        Node::Assert(Assertion::End) => Hir::look(Look::End),
        Node::Assert(Assertion::WordEdge) => Hir::look(Look::WordAscii),
        Node::Assert(Assertion::NoWordEdge) | Node::Look { .. } => Hir::empty(),
        Node::Sequence(nodes) => Hir::concat(each(nodes)),
        Node::Choice(nodes) => Hir::alternation(each(nodes)),
        Node::Capture(_, body) => loosened(body),
        Node::Backreference(_) => anything(),
        Node::Repeat { body, min, max, .. } => match &**body {
            Node::Set(set) if max.is_none() && holds_all_from(set, '\0') => {
                Hir::concat(vec![repeat(one_of(set), *min, Some(*min)), anything()])
            }
            _ => repeat(loosened(body), *min, *max),
        },
    }
}

/// What `.*` becomes.
pub fn anything() -> Hir {
    repeat(Hir::dot(Dot::AnyByte), 0, None)
}

pub fn repeat(body: Hir, min: u32, max: Option<u32>) -> Hir {
    Hir::repetition(Repetition { min, max, greedy: true, sub: Box::new(body) })
}

/// Whether `set` lacks nothing from `first` up, but perhaps line breaks.
fn holds_all_from(set: &Set, first: char) -> bool {
    let mut missing = units::set(&[(first, char::MAX)]);
    missing.difference(set);
    missing.difference(&units::set(units::LINE_BREAKS));
    missing.ranges().is_empty()
}

pub fn one_of(set: &Set) -> Hir {
    if !holds_all_from(set, '\u{80}') {
        return Hir::class(Class::Unicode(set.clone()));
    }
    // Paths are valid UTF-8, so there is no need to compile its many rules.
    let bytes = |ranges: &mut dyn Iterator<Item = (u8, u8)>| {
        Hir::class(Class::Bytes(ClassBytes::new(
            ranges.map(|(low, high)| ClassBytesRange::new(low, high)),
        )))
    };
    let ascii = set.iter().filter(|range| range.start().is_ascii());
    let ascii = ascii.map(|range| (range.start() as u8, range.end().min('\x7f') as u8));
    let lead = bytes(&mut ascii.chain([(0xc0, 0xff)]));
    Hir::concat(vec![lead, repeat(bytes(&mut [(0x80, 0xbf)].into_iter()), 0, None)])
}
