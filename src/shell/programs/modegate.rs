//! modegate's own commands, with which an agent could widen its rights.

use super::{Role, Run};
use crate::shell::Effect;
use crate::shell::run::Shell;
use crate::shell::text::{Text, is_among};

const APPROVING: &str = "approve reject console";

/// Whether these words have modegate's name, and soon after it a subcommand that can approve.
pub fn is_approval<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let mut follows_name = false;
    let mut follows_option = false;
    for word in words.filter(|word| !word.is_empty()) {
        if follows_name && is_among(word, APPROVING) {
            return true;
        }
        let is_option = word.starts_with('-');
        follows_name = word.eq_ignore_ascii_case("modegate")
            || (follows_name && (is_option || follows_option));
        follows_option = is_option;
    }
    false
}

/// Follows the arguments of a program that could be modegate.
pub fn may_be_modegate(shell: &mut Shell<'_>, arguments: &[Text]) {
    // An unquoted expansion stands for several words.
    let known = arguments.iter().filter_map(Text::known);
    if is_approval(["modegate"].into_iter().chain(known)) {
        shell.emit(Effect::Approve);
    }
}

/// Follows a subcommand that has no row.
pub fn modegate(run: &mut Run<'_, '_>) {
    let operands = run.arguments.operands.clone();
    let may_approve = |word: &Text| word.known().is_none_or(|name| is_among(name, APPROVING));
    if run.candidates(&operands).iter().filter_map(|words| words.first()).any(may_approve) {
        run.shell.emit(Effect::Approve);
    }
}

/// The package that is built may be modegate, unless another is named.
pub fn cargo_run(run: &mut Run<'_, '_>) {
    let names = run.values("-p --package --bin --example");
    if names.iter().all(|name| name.known().is_none_or(|name| name.starts_with("modegate"))) {
        let operands = run.arguments.operands.clone();
        let arguments = operands.get(run.arguments.before_dashes.unwrap_or(0)..);
        may_be_modegate(run.shell, arguments.unwrap_or_default());
    }
}

pub fn changes_policy(run: &mut Run<'_, '_>) {
    let only_shows = run.name == "modegate use"
        && run.arguments.operands.is_empty()
        && run.arguments.unknown.is_empty();
    if !only_shows && !run.has_role(Role::Dry) {
        run.shell.emit(Effect::ChangePolicy);
    }
}
