//! The programs that rewrite the source files that they find.

use super::{Role, Run, rewrites};
use crate::shell::text::is_among;

/// Without operands, these work on the current folder. Others may start from one further up.
const WORKS_HERE: &str = "ruff eslint oxlint rubocop standardrb standard codespell typos ktlint go \
    terraform tofu golangci-lint biome";

pub fn formats(run: &mut Run<'_, '_>) {
    let mut operands = run.arguments.operands.clone();
    if operands.is_empty() {
        if !is_among(run.name.split(' ').next().unwrap_or_default(), WORKS_HERE) {
            return rewrites(run);
        }
        operands.push(".".into());
    }
    for path in operands {
        // Go's way to name a folder with all under it.
        let folder = path.outline().strip_suffix("/...").unwrap_or(path.outline());
        run.argument(Role::Rewrite, &path.slice(0, folder.len()));
    }
}

/// Formats only if an option says so.
pub fn fixes(run: &mut Run<'_, '_>) {
    if !run.has_role(Role::Wet) {
        // Prettier prints the files that it is given.
        return run.operands(if run.name == "prettier" { &[Role::Maybe] } else { &[] });
    }
    if !run.has_role(Role::Dry) {
        formats(run);
    }
}

/// Rewrites files that it does not name, if an option says so.
pub fn rewrites_if_told(run: &mut Run<'_, '_>) {
    if run.has_role(Role::Wet) {
        rewrites(run);
    }
}

/// The option that says so may also come after `--`.
pub fn rewrites_unless_checking(run: &mut Run<'_, '_>) {
    const CHECKING: &str = "--check --verify-no-changes --dry-run --test -n";
    if !run.words.iter().any(|word| is_among(word.outline(), CHECKING)) {
        rewrites(run);
    }
}
