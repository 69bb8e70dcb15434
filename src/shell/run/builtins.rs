//! The builtins that change the shell's own state.

use std::{mem, rc::Rc};

use super::world::{Outcome, World, Worlds};
use super::{Input, Shell};
use crate::shell::value::{self, is_known, name_length};
use crate::shell::{Effect, Invocation};

impl Shell<'_> {
    pub(super) fn builtin_or_program(&mut self, words: &[String], mut world: Rc<World>) -> Outcome {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut words = words.as_slice();
        while let ["command" | "builtin", rest @ ..] = words {
            let options = rest.iter().take_while(|word| word.starts_with('-'));
            // With `-v` it only tells where the program is.
            if options.clone().any(|option| option.contains(['v', 'V'])) {
                break;
            }
            words = rest.get(options.count()..).unwrap_or_default();
        }
        self.printed = None;
        if let [name, arguments @ ..] = words
            && let Some(outcome) = self.builtin(name, arguments, Rc::clone(&world))
        {
            self.emit(Effect::Run(Invocation::new(words, false)));
            return outcome;
        }
        self.made.clear();
        self.program(words, &world, false);
        if words.first() == Some(&"mkdir") {
            mem::take(&mut self.made)
                .iter()
                .for_each(|folder| Rc::make_mut(&mut world).make(folder, self.upsets));
        }
        Outcome::either(world)
    }

    fn builtin(&mut self, name: &str, arguments: &[&str], mut world: Rc<World>) -> Option<Outcome> {
        match (name, arguments) {
            ("cd" | "pushd" | "popd", _) => {
                return Some(self.change_folder(name, arguments, world));
            }
            ("exit", [] | [_]) if arguments.iter().all(|status| status.parse::<u8>().is_ok()) => {
                return Some(Outcome::default());
            }
            // The code after a jump is followed too, which can only find more.
            ("break" | "continue" | "return", _) => self.jumps.add(&Rc::clone(&world).into()),
            ("set", _) => self.set_options(arguments, Rc::make_mut(&mut world)),
            ("shift", _) => Rc::make_mut(&mut world).forget("@"),
            ("dirs", [_, ..]) => Rc::make_mut(&mut world).forget("DIRSTACK"),
            ("shopt", [_, options @ ..])
                if options.iter().all(|option| option.contains("glob")) =>
            {
                Rc::make_mut(&mut world).blind = true;
            }
            ("read" | "mapfile" | "readarray" | "unset" | "getopts" | "wait", _)
            | ("export" | "local" | "declare" | "typeset" | "readonly", _) => {
                self.set_names(name, arguments, &mut world)
            }
            ("printf", ["-v", variable, ..]) => self.declare_name(name, variable, &mut world),
            ("printf", [option, ..]) if let Some(variable) = option.strip_prefix("-v") => {
                self.declare_name(name, variable, &mut world)
            }
            ("let", _) => {
                arguments.iter().for_each(|expression| self.calculate(expression, &mut world))
            }
            ("test" | "[", _) => {
                arguments.iter().for_each(|argument| self.check_subscript(argument))
            }
            ("trap", ["--", code, signals @ ..] | [code, signals @ ..]) => {
                self.trap(code, signals, &world)
            }
            ("source" | ".", ["--", script, ..] | [script, ..]) => {
                self.touch(&world.folder, script, Effect::Execute);
                // Its variables can then be printed, so sourcing a file of settings is reading it.
                let file = value::base_name(script);
                if !(file.ends_with("sh")
                    || file.ends_with("rc")
                    || matches!(file, "activate" | "env" | ".profile"))
                {
                    self.touch(&world.folder, script, Effect::Mention);
                }
                Rc::make_mut(&mut world).forget_all();
            }
            ("hash", ["-r"]) => {}
            ("alias" | "hash" | "history", [one]) if is_known(one) && !one.contains(['=', '-']) => {
            }
            (
                "eval" | "alias" | "hash" | "history" | "shopt" | "enable" | "fc" | "bind"
                | "compgen",
                [_, ..],
            ) => {
                self.unclear(name, "runs or redefines commands in a way that is not followed");
                Rc::make_mut(&mut world).forget_all();
            }
            _ => return None,
        }
        Some(Outcome::either(world))
    }

    /// Follows a builtin whose operands name variables.
    fn set_names(&mut self, program: &str, arguments: &[&str], world: &mut Rc<World>) {
        let has_option =
            |letter| arguments.iter().any(|word| word.starts_with('-') && word.contains(letter));
        match (program, arguments, self.input.clone()) {
            ("wait", ..) if !has_option('p') => return,
            ("read", ["-r", "-d", "", name] | ["-r", name] | [name], Input::Names(listing))
                if name_length(name) == name.len() =>
            {
                let mark = self.find_in(&listing);
                return self.set(name, Rc::new([mark.to_string()]), world);
            }
            ("mapfile" | "readarray", ..) if has_option('C') => {
                self.unclear(program, "runs a callback")
            }
            ("readonly", ..) => Rc::make_mut(world).blind = true,
            ("unset", ..) => {
                let functions = Rc::make_mut(world).functions.values_mut();
                functions
                    .filter(|bodies| !bodies.contains(&None))
                    .for_each(|bodies| bodies.push(None));
            }
            _ => {}
        }
        for argument in arguments {
            // `read -aname` names its variable within an option.
            let attached =
                argument.split_once('a').filter(|_| program == "read" && argument.starts_with('-'));
            self.declare_name(program, attached.map_or(argument, |(_, name)| name), world);
        }
    }

    /// A trap's code is followed when the shell ends, in every state that it has been in since.
    fn trap(&mut self, code: &str, signals: &[&str], world: &Rc<World>) {
        if signals.is_empty() || matches!(code, "" | "-" | "-p") {
            return;
        }
        let now = Worlds::from(Rc::clone(world));
        if !matches!(signals, ["EXIT" | "0"]) && !now.includes(&self.code(code, now.clone())) {
            self.unclear("trap", "changes the shell's state between other commands");
        }
        self.traps.push(code.to_owned());
    }

    fn set_options(&mut self, arguments: &[&str], world: &mut World) {
        for (index, argument) in arguments.iter().enumerate() {
            match argument.strip_prefix(['-', '+']) {
                Some("-") => {
                    return world.set(
                        "@",
                        arguments.iter().skip(index + 1).map(|word| (*word).to_owned()).collect(),
                    );
                }
                Some(letters) if letters.chars().all(|letter| "euxvoECahmbHT".contains(letter)) => {
                }
                None if matches!(
                    *argument,
                    "pipefail"
                        | "errexit"
                        | "nounset"
                        | "xtrace"
                        | "allexport"
                        | "noclobber"
                        | "errtrace"
                ) => {}
                Some("f") => world.blind = true,
                _ => return self.unclear(argument, "changes how the shell reads commands"),
            }
        }
    }
}
