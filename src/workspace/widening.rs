//! Whether a new version of one policy file may permit more than the old one.

use super::{PolicyFile, Role};
use crate::analysis::diff;
use crate::config::{self, Layer, Modes, SourceFile};
use crate::policy::Policy;

/// `modes` are the workspace's modes files as they are in force. The answer is no only if proved.
pub(super) fn may_widen(file: &PolicyFile, old: &[u8], new: &[u8], modes: &[SourceFile]) -> bool {
    let source =
        |layer, bytes: &[u8]| SourceFile { layer, name: file.name.clone(), bytes: bytes.to_vec() };
    match file.role {
        _ if old == new => false,
        Role::Modes(layer) => {
            let lower = modes.iter().filter(|other| other.layer > layer).cloned();
            let under: Vec<_> = lower.chain([SourceFile::builtin()]).collect();
            modes_may_widen(source(layer, old), source(layer, new), &under)
        }
        Role::Ceiling => {
            modes_may_widen(source(Layer::Global, old), source(Layer::Global, new), &[])
        }
        Role::Ignore => !only_hides_more(old, new),
        Role::Tools => true,
    }
}

fn modes_may_widen(old: SourceFile, new: SourceFile, under: &[SourceFile]) -> bool {
    let name = old.name.clone();
    let load = |file| config::load_without_builtin(&[&[file], under].concat());
    let (Ok(old), Ok(new)) = (load(old), load(new)) else { return true };
    let own_slugs = |modes: &Modes| -> foldhash::HashSet<String> {
        let own = modes.modes.iter().filter(|mode| mode.at.file == name);
        own.map(|mode| mode.slug.clone()).collect()
    };
    let default = |modes: &Modes| modes.default_mode.as_ref().map(|slug| slug.value.clone());
    // What takes the place of a mode that is left out differs from one workspace to the next.
    !own_slugs(&old).is_subset(&own_slugs(&new))
        || default(&old) != default(&new)
        || diff(&Policy::of_modes(old.modes), &Policy::of_modes(new.modes)).widens()
}

/// Whether `new` has the rules of `old` in the same order, and no further exception.
fn only_hides_more(old: &[u8], new: &[u8]) -> bool {
    let (Ok(old), Ok(new)) = (config::decode(old), config::decode(new)) else { return false };
    let mut old_rules = rules(&old).peekable();
    rules(&new).all(|rule| old_rules.next_if_eq(&rule).is_some() || !rule.starts_with('!'))
        && old_rules.next().is_none()
}

fn rules(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
}
