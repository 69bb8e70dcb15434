//! A hook's flags, both parsed and as they were given.

use std::path;

use clap::{ArgMatches, Args, FromArgMatches, parser::ValueSource};

use super::hook::Hook;
use crate::adapter::install::Flags;
use crate::text::PlainPath;

pub(super) struct HookFlags {
    pub(super) hook: Hook,
    matches: ArgMatches,
}

impl HookFlags {
    /// Every flag that was set, by a variable too, in a form that works from any folder.
    pub(super) fn given(&self) -> Result<Flags, String> {
        let mut flags = Flags::default();
        // A struct of flags has an id too, in capitals, and so has the runtime of `hook install`.
        let is_flag = |id: &&str| id.starts_with(char::is_lowercase) && *id != "runtime";
        for id in self.matches.ids().map(clap::Id::as_str).filter(is_flag) {
            if self.matches.value_source(id) == Some(ValueSource::DefaultValue) {
                continue;
            }
            let name = id.replace('_', "-");
            if let Ok(is_on) = self.matches.try_get_one::<bool>(id) {
                if is_on == Some(&true) {
                    flags.push(&name, None);
                }
                continue;
            }
            for value in self.matches.get_raw(id).into_iter().flatten() {
                let not_text = || format!("{} is not UTF-8", PlainPath(value.as_ref()));
                flags.push(&name, Some(value.to_str().ok_or_else(not_text)?));
            }
        }
        Ok(flags.with_paths(|path| path::absolute(path).unwrap_or_else(|_| path.into())))
    }
}

impl FromArgMatches for HookFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { hook: Hook::from_arg_matches(matches)?, matches: matches.clone() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for HookFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        Hook::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Hook::augment_args_for_update(command)
    }
}
