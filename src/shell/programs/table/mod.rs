//! What each common program reads, writes and runs.
//!
//! A row has a program's names, its switches and its operands' roles. Then come the options that
//! have no effect of their own, the options by role, and the functions that follow the rest. The
//! form of a list of options is in [`super::options`]. A subcommand has a row of its own, named as
//! `cargo fmt` is.

use std::borrow::Cow;

use super::Run;
use crate::shell::text::{base_name, is_among};

pub struct Program {
    pub switches: &'static [Switch],
    /// The last role repeats.
    pub operands: &'static [Role],
    pub options: &'static str,
    pub roles: &'static [(Role, &'static str)],
    pub functions: &'static [fn(&mut Run<'_, '_>)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    /// Does nothing but what its row says, as long as every option is listed.
    Plain,
    /// An option that is not listed makes the command unclear.
    Strict,
    /// Options are never combined or abbreviated.
    Whole,
    /// Options end at the first operand.
    Leading,
    /// The arguments are not sorted into options and operands.
    Literal,
}

/// What an operand or an option's value is, or what a flag means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Text,
    /// A file or folder of which only names and sizes are shown.
    Name,
    /// A file that is read without being shown.
    Count,
    Read,
    /// May be a file that is read.
    Maybe,
    /// A file or folder of which all content is shown.
    Search,
    /// Written even in a dry run. `-` is the standard output.
    Write,
    Change,
    Remove,
    /// A file that is rewritten, or a folder or glob in which some are.
    Rewrite,
    /// A folder that gets files which are not named.
    Fill,
    /// The folder that later arguments count from.
    Folder,
    /// A package of a workspace, in whose folder the program runs.
    Package,
    /// A file of code that is run.
    Script,
    /// Bash code.
    Shell,
    /// Code in another language.
    Code,
    /// Another command, perhaps after assignments.
    Command,
    /// Another command, which the launcher also finds or installs.
    Launch,
    Subcommand,
    /// This value and all after it are the operands.
    Rest,
    /// Only reports what it would change, unless it is also `Wet`.
    Dry,
    Wet,
    /// Cannot be followed.
    Opaque,
}

impl Program {
    pub fn has(&self, switch: Switch) -> bool {
        self.switches.contains(&switch)
    }

    pub fn ends_options_early(&self) -> bool {
        self.has(Switch::Leading)
            || matches!(self.operands.last(), Some(Role::Command | Role::Launch | Role::Subcommand))
    }
}

macro_rules! programs {
    ($(
        $($name:literal)|+: $($switch:ident)* [$($operand:ident),*] $($options:literal)?
        $({ $($role:ident: $list:literal),+ })? $(=> $($function:path),+)?;
    )*) => {
        pub fn find(name: &str) -> Option<&'static $crate::shell::programs::Program> {
            use $crate::shell::programs::{Program, Role, Switch};
            match name {
                $($($name)|+ => Some(&Program {
                    switches: &[$(Switch::$switch),*],
                    operands: &[$(Role::$operand),*],
                    options: concat!($($options)?),
                    roles: &[$($((Role::$role, $list)),+)?],
                    functions: &[$($($function),+)?],
                }),)*
                _ => None,
            }
        }
    };
}
pub(in crate::shell) use programs;

mod formatters;
mod readers;
mod runners;
mod services;
mod writers;

/// A program that is not in the table.
pub const ORDINARY: &Program = &Program {
    switches: &[Switch::Literal],
    operands: &[],
    options: "",
    roles: &[],
    functions: &[super::ordinary],
};

pub fn find(name: &str) -> Option<&'static Program> {
    let git = crate::shell::git::find;
    [readers::find, git, runners::find, writers::find, formatters::find, services::find]
        .iter()
        .find_map(|find| find(name))
}

/// The name under which the table knows the program at `path`.
pub fn usual_name(path: &str) -> Cow<'_, str> {
    // `prettier@3`, `python3.12`
    let name = base_name(path).split('@').next().unwrap_or_default();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    // A project's own `scripts/install` is not the system's.
    let is_projects = path.contains('/')
        && !path.contains("bin/")
        && is_among(name, "install link patch watch script env batch rename split");
    if is_projects || name.contains(' ') {
        "".into()
    } else if is_among(stem, "python pypy perl ruby php lua pip clang-format-") {
        stem.trim_end_matches('-').into()
    } else if name.contains(|c: char| c.is_ascii_uppercase()) {
        // Some file systems ignore case.
        usual_name(&name.to_ascii_lowercase()).into_owned().into()
    } else {
        name.into()
    }
}
