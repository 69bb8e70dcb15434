//! The builtins that change the shell's own state.

use std::{mem, rc::Rc};

use super::world::{Outcome, World, Worlds, unknown};
use super::{Input, Shell};
use crate::call::shell::value::{self, NUMBER, UNKNOWN, is_known, is_nearly_known, name_length};
use crate::call::shell::{Effect, Invocation};

impl Shell<'_> {
    pub(super) fn builtin_or_program(&mut self, words: &[String], mut world: Rc<World>) -> Outcome {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut words = words.as_slice();
        while let ["command" | "builtin", rest @ ..] = words {
            words = match rest {
                ["-p" | "--", rest @ ..] => rest,
                [option, ..] if option.starts_with('-') => break,
                _ => rest,
            };
        }
        if let [name, arguments @ ..] = words
            && let Some(outcome) = self.builtin(name, arguments, Rc::clone(&world))
        {
            self.emit(Effect::Run(Invocation {
                words: words.iter().map(|word| (*word).to_owned()).collect(),
                launched: false,
            }));
            return outcome;
        }
        self.made.clear();
        self.printed = None;
        self.program(words, &world, false);
        if words.first() == Some(&"mkdir") {
            mem::take(&mut self.made).iter().for_each(|folder| Rc::make_mut(&mut world).make(folder));
        } else if !world.made.is_empty()
            && words.iter().any(|word| matches!(value::base_name(word), "rm" | "rmdir" | "mv" | "chmod"))
        {
            Rc::make_mut(&mut world).made.clear();
        }
        Outcome::either(world)
    }

    fn builtin(&mut self, name: &str, arguments: &[&str], mut world: Rc<World>) -> Option<Outcome> {
        match (name, arguments) {
            ("cd" | "pushd" | "popd", _) => return Some(self.change_folder(name, arguments, world)),
            ("exit", [] | [_]) if arguments.iter().all(|status| status.parse::<u8>().is_ok()) => {
                return Some(Outcome::default());
            }
            // The code after a jump is followed too, which can only find more.
            ("break" | "continue" | "return", _) => self.jumps.add(&Rc::clone(&world).into()),
            ("set", _) => self.set_options(arguments, Rc::make_mut(&mut world)),
            ("shift", _) => Rc::make_mut(&mut world).forget("@"),
            ("dirs", [_, ..]) => Rc::make_mut(&mut world).forget("DIRSTACK"),
            ("shopt", [_, options @ ..]) => {
                if !options.iter().all(|option| option.contains("glob") || *option == "nocasematch") {
                    self.unclear(name, "changes how the shell reads commands");
                }
                Rc::make_mut(&mut world).blind = true;
            }
            ("read", ["-r", variable] | [variable])
                if let Input::Names(listing) = self.input.clone()
                    && name_length(variable) == variable.len() =>
            {
                let mark = self.find_in(&listing);
                self.set(variable, Rc::new([mark.to_string()]), &mut world);
            }
            ("read" | "unset" | "getopts" | "export" | "local" | "declare" | "typeset" | "readonly", _)
            | ("wait", ["-p" | "-n", ..]) => {
                if name == "unset" {
                    let functions = &mut Rc::make_mut(&mut world).functions;
                    functions
                        .values_mut()
                        .filter(|bodies| !bodies.contains(&None))
                        .for_each(|bodies| bodies.push(None));
                }
                // `read -aname` names its variable within an option.
                let attached = |argument: &&'_ str| {
                    argument
                        .split_once('a')
                        .filter(|_| name == "read" && argument.starts_with('-'))
                        .map(|(_, rest)| rest.to_owned())
                };
                for argument in arguments {
                    self.declare_name(name, attached(argument).as_deref().unwrap_or(argument), &mut world);
                }
                Rc::make_mut(&mut world).blind |= name == "readonly";
            }
            ("mapfile" | "readarray", _) => {
                if arguments.iter().any(|argument| argument.starts_with('-') && argument.contains('C')) {
                    self.unclear(name, "runs a callback");
                }
                arguments.iter().for_each(|argument| self.declare_name(name, argument, &mut world));
            }
            ("printf", [option, rest @ ..]) if option.starts_with("-v") => {
                let variable =
                    option.get(2..).filter(|attached| !attached.is_empty()).or(rest.first().copied());
                self.declare_name(name, variable.unwrap_or_default(), &mut world);
            }
            ("let" | "test" | "[", _) => {
                for argument in arguments {
                    self.check_subscript(argument);
                    if name == "let" {
                        self.assign_within(argument, NUMBER, &mut world);
                    }
                }
            }
            ("trap", ["--", code, signals @ ..] | [code, signals @ ..])
                if !signals.is_empty() && !matches!(*code, "" | "-" | "-p") =>
            {
                if !signals.iter().all(|signal| {
                    matches!(signal.trim_start_matches("SIG"), "EXIT" | "0" | "INT" | "TERM" | "HUP" | "ERR")
                }) || code.contains("cd ")
                {
                    self.unclear(name, "runs code between other commands");
                }
                self.traps.push((*code).to_owned());
            }
            ("source" | ".", ["--", script, ..] | [script, ..]) => {
                self.emit(Effect::Act);
                self.touch(&world.folder, script, Effect::Execute);
                // Its variables can then be printed, so sourcing a file of settings is reading it.
                if !script.starts_with('/') && !value::base_name(script).starts_with("activate")
                    || value::base_name(script).starts_with(".env")
                {
                    self.touch(&world.folder, script, Effect::Mention);
                }
                Rc::make_mut(&mut world).forget_all();
            }
            ("alias" | "hash" | "history", _)
                if !arguments.iter().any(|argument| {
                    argument.contains(['=', '/', UNKNOWN]) || argument.starts_with('-') && *argument != "-r"
                }) => {}
            (
                "eval" | "alias" | "hash" | "history" | "enable" | "fc" | "bind" | "compgen" | "complete",
                [_, ..],
            ) => {
                self.unclear(name, "runs or redefines commands in a way that is not followed");
                Rc::make_mut(&mut world).forget_all();
            }
            _ => return None,
        }
        Some(Outcome::either(world))
    }

    fn set_options(&mut self, arguments: &[&str], world: &mut World) {
        for (index, argument) in arguments.iter().enumerate() {
            match argument.strip_prefix(['-', '+']) {
                Some("-") => {
                    return world
                        .set("@", arguments.iter().skip(index + 1).map(|word| (*word).to_owned()).collect());
                }
                Some(letters) if letters.chars().all(|letter| "euxvoECahmb".contains(letter)) => {}
                None if matches!(
                    *argument,
                    "pipefail" | "errexit" | "nounset" | "xtrace" | "allexport" | "noclobber"
                ) => {}
                Some("f") => world.blind = true,
                _ => return self.unclear(argument, "changes how the shell reads commands"),
            }
        }
    }

    fn change_folder(&mut self, name: &str, arguments: &[&str], world: Rc<World>) -> Outcome {
        let here = self.absolute(&world.folder);
        let mut stack = world
            .variables
            .get("DIRSTACK")
            .filter(|_| !world.blind)
            .map_or_else(|| unknown().to_vec(), |stack| stack.to_vec());
        let target = match (name, arguments) {
            ("cd", []) => value::join(&world.folder, &self.scalar("HOME", &world)),
            ("cd", ["-"]) => self.scalar("OLDPWD", &world),
            ("popd", []) => stack.pop().unwrap_or_else(|| UNKNOWN.to_string()),
            ("cd", ["--" | "-L" | "-P", folder]) | ("cd" | "pushd", [folder])
                if !folder.starts_with(['-', '+']) =>
            {
                value::join(&world.folder, folder)
            }
            _ => {
                stack.clear();
                UNKNOWN.to_string()
            }
        };
        let (folders, is_sure) = match is_nearly_known(&target) {
            true => self.host.enter(&target),
            false => (vec![UNKNOWN.to_string()], false),
        };
        let is_sure = is_sure
            || world.has_made(&target)
            || (!is_known(&target) && value::base_name(&target) == format!("tmp.{NUMBER}"));
        if name == "pushd" {
            stack.push(here.clone());
        }
        let mut outcome = Outcome::default();
        for folder in folders {
            let mut moved = World { folder, ..World::clone(&world) };
            moved.variables.remove("PWD");
            moved.set("OLDPWD", Rc::new([here.clone()]));
            if name != "cd" {
                moved.set("DIRSTACK", stack.as_slice().into());
            }
            outcome.succeeded.add(&Rc::new(moved).into());
        }
        outcome.failed = if is_sure { Worlds::default() } else { world.into() };
        outcome
    }
}
