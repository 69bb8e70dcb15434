//! What each common program reads, writes and runs.
//!
//! A row gives a program's names, its operands' roles, its switches, and then its options. The terms
//! are explained in [`super::model`]. A subcommand has a row of its own, named as `git log` is.

use std::borrow::Cow;

use super::model::{Program, Switch};
use crate::shell::value::base_name;

macro_rules! programs {
    ($($($name:literal)|+ : [$($role:ident),*] $($switch:ident)* { $($spellings:literal $(: $($does:expr),+)?;)* })*) => {
        #[allow(unused_imports)]
        use crate::shell::programs::model::{Does::*, Program, Role::*, Switch::*};

        pub(super) fn find(name: &str) -> Option<&'static Program> {
            match name {
                $($($name)|+ => Some(&Program {
                    operands: &[$($role),*],
                    switches: &[$($switch),*],
                    options: &[$(($spellings, &[$($($does),+)?])),*],
                }),)*
                _ => None,
            }
        }
    };
}

mod formatters;
mod git;
mod readers;
mod runners;
mod writers;

/// A program that is not in the table.
pub const ORDINARY: &Program =
    &Program { operands: &[], switches: &[Switch::MayFix], options: &[] };

pub fn find(name: &str) -> Option<&'static Program> {
    [readers::find, git::find, runners::find, writers::find, formatters::find]
        .iter()
        .find_map(|find| find(name))
}

/// The name under which the table knows the program at `path`.
pub fn usual_name(path: &str) -> Cow<'_, str> {
    // A project's own `scripts/install` is not the system's.
    let is_common_word = |name| {
        matches!(
            name,
            "install"
                | "link"
                | "patch"
                | "watch"
                | "script"
                | "env"
                | "batch"
                | "rename"
                | "split"
        )
    };
    let is_projects =
        path.contains('/') && !path.contains("bin/") && is_common_word(base_name(path));
    let name = base_name(path);
    // `prettier@3`, `python3.12`
    let name = name.split('@').next().unwrap_or(name);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match stem {
        _ if is_projects => Cow::Borrowed(""),
        "python" | "pypy" | "perl" | "ruby" | "php" | "lua" | "pip" | "clang-format-" => {
            Cow::Borrowed(stem.trim_end_matches('-'))
        }
        // Some file systems ignore case.
        _ if name.contains(|c: char| c.is_ascii_uppercase()) => {
            Cow::Owned(name.to_ascii_lowercase())
        }
        _ => Cow::Borrowed(name),
    }
}
