//! The builtins that change the shell's own state.

use std::{mem, rc::Rc};

use super::output::NEW_FOLDER;
use super::state::{Outcome, State, States, unknown};
use super::variables::DECLARERS;
use super::{Input, Shell};
use crate::shell::text::{Gap, Text, base_name, is_among, outlines, split_name};
use crate::shell::{Effect, Invocation, Reach};

const MAX_PATH_BYTES: usize = 4096;
const SETS_NAMES: &str = "read mapfile readarray unset getopts wait";
/// The last line has zsh's.
const REDEFINES: &str = "alias hash history shopt enable fc bind compgen \
    disable setopt unsetopt emulate autoload zmodload functions sched vared zmv";
const OTHERS: &str = "cd chdir pushd popd dirs exit break continue return set shift printf print \
    let test [ trap source . eval";

impl Shell<'_> {
    pub(super) fn builtin_or_program(&mut self, words: &[Text], mut state: Rc<State>) -> Outcome {
        // To zsh, `command cd` is a program, which leaves the shell as it is.
        let may_be_program = words.first().is_some_and(|first| first == "command");
        let mut words = words;
        while let [first, rest @ ..] = words
            && (first == "command" || first == "builtin")
        {
            let options = rest.iter().take_while(|word| word.outline().starts_with('-'));
            // With `-v` it only tells where the program is.
            if options.clone().any(|option| option.outline().contains(['v', 'V'])) {
                break;
            }
            words = rest.get(options.count()..).unwrap_or_default();
        }
        self.printed = None;
        let Some((first, arguments)) = words.split_first() else { return Outcome::either(state) };
        let name = first.known().unwrap_or_default();
        if is_among(name, "repeat nocorrect noglob -") {
            let command = arguments.get(usize::from(name == "repeat")..).unwrap_or_default();
            return self.nested(|shell| shell.zsh_prefix(command, state));
        }
        if [SETS_NAMES, DECLARERS, REDEFINES, OTHERS].iter().any(|names| is_among(name, names)) {
            let follow = |shell: &mut Self| shell.builtin(name, arguments, Rc::clone(&state));
            let mut outcome = self.invoke(Invocation::new(words), follow);
            // Only some shells have `chdir`.
            if may_be_program || name == "chdir" {
                outcome.add(&Outcome::either(state));
            }
            return outcome;
        }
        self.made.clear();
        self.program(Invocation::new(words), &state);
        for folder in mem::take(&mut self.made).iter().filter(|_| name == "mkdir") {
            Rc::make_mut(&mut state).make(folder, self.removals);
        }
        let failed = States::from(Rc::clone(&state));
        for mark in mem::take(&mut self.marks).into_iter().filter(|_| name == "git") {
            Rc::make_mut(&mut state).marks.insert(mark);
        }
        Outcome { succeeded: state.into(), failed }
    }

    /// Follows a command that zsh runs any number of times, and Bash never.
    fn zsh_prefix(&mut self, command: &[Text], state: Rc<State>) -> Outcome {
        let first = command.first().map(Text::outline).unwrap_or_default();
        if first.contains('=') || is_among(first, "! time coproc") {
            self.unclear(Reach::Anything, first, "is more than a program's name to zsh");
        }
        self.repeat(state.into(), |shell, states| {
            let ends = states.iter().map(|state| shell.command(command, Rc::clone(state)).all());
            ends.fold(States::default(), |all, end| all.with(&end))
        })
    }

    fn builtin(&mut self, name: &str, arguments: &[Text], mut state: Rc<State>) -> Outcome {
        let words = outlines(arguments);
        let operands =
            arguments.get(usize::from(words.first() == Some(&"--"))..).unwrap_or_default();
        match (name, &*words) {
            ("cd" | "pushd" | "popd", _) => return self.change_folder(name, arguments, state),
            ("chdir", _) => return self.change_folder("cd", arguments, state),
            ("exit", [] | [_]) if words.iter().all(|status| status.parse::<u8>().is_ok()) => {
                return Outcome::default();
            }
            // The code after a jump is followed too, which can only find more.
            ("break" | "continue" | "return", _) => self.jumps.add(&Rc::clone(&state).into()),
            ("set", _) => self.set_options(arguments, Rc::make_mut(&mut state)),
            ("shift", _) => Rc::make_mut(&mut state).forget("@"),
            ("dirs", [_, ..]) => Rc::make_mut(&mut state).forget("DIRSTACK"),
            ("shopt", [_, options @ ..])
                if options.iter().all(|option| option.contains("glob")) =>
            {
                Rc::make_mut(&mut state).expands_oddly = true;
            }
            _ if is_among(name, SETS_NAMES) || is_among(name, DECLARERS) => {
                self.set_names(name, arguments, &mut state)
            }
            ("printf" | "print", [option, ..]) if option.starts_with("-v") => {
                let attached =
                    arguments.first().filter(|_| *option != "-v").map(|word| word.after(2));
                let variable = attached.or(arguments.get(1).cloned()).unwrap_or_default();
                self.declare_name(name, &variable, &mut state);
            }
            ("print", _) => self.emit(Effect::Act),
            ("let", _) => arguments.iter().for_each(|sum| self.calculate(sum, &mut state)),
            ("test" | "[", _) => arguments.iter().for_each(|word| self.check_subscript(word)),
            ("trap", _) => self.trap(operands, &state),
            ("source" | ".", _) if let Some(script) = operands.first() => {
                self.touch(&state.folder, script, Effect::Execute);
                // Its variables can then be printed, so sourcing a file of settings is reading it.
                let file = base_name(script.outline());
                let is_code = file.ends_with("sh")
                    || file.ends_with("rc")
                    || is_among(file, "activate env .profile");
                if !is_code && self.exists(&state.folder, script) {
                    self.touch(&state.folder, script, Effect::Consult);
                }
                Rc::make_mut(&mut state).forget_all();
            }
            ("eval", [_, ..]) => {
                let code = Text::joined(operands, " ");
                self.report(Reach::Code, "\"eval\" runs text as code".to_owned(), code.filled(" "));
                let ends = self.code(&code, Rc::clone(&state).into());
                return Outcome::either(ends.with(&state.into()));
            }
            ("hash", ["-r"]) => {}
            ("alias" | "hash" | "history", [one])
                if arguments.iter().all(Text::is_known) && !one.contains(['=', '-']) => {}
            (_, [_, ..]) if is_among(name, REDEFINES) => {
                let why =
                    format!("\"{name}\" runs or redefines commands in a way that is not followed");
                self.report(Reach::Anything, why, Text::joined(arguments, " ").filled(" "));
                Rc::make_mut(&mut state).forget_all();
            }
            // By itself, it runs the previous command again.
            ("fc", _) => self.unclear(Reach::Anything, name, "runs an earlier command"),
            _ => {}
        }
        Outcome::either(state)
    }

    /// Follows a builtin whose operands name variables.
    fn set_names(&mut self, program: &str, arguments: &[Text], state: &mut Rc<State>) {
        let words = outlines(arguments);
        let has_option =
            |letter| words.iter().any(|word| word.starts_with('-') && word.contains(letter));
        match (program, &*words, self.input.clone()) {
            ("wait", ..) if !has_option('p') => return,
            ("read", ["-r", "-d", "", name] | ["-r", name] | [name], Input::Names(listing))
                if split_name(name).1.is_empty() =>
            {
                let file = self.any_of(&listing);
                return self.set(name, Rc::new([file]), state);
            }
            ("mapfile" | "readarray", ..) if has_option('C') => {
                self.unclear(Reach::Anything, program, "runs a callback")
            }
            ("readonly", ..) => Rc::make_mut(state).expands_oddly = true,
            ("unset", ..) => {
                let functions = Rc::make_mut(state).functions.values_mut();
                functions
                    .filter(|bodies| !bodies.contains(&None))
                    .for_each(|bodies| bodies.push(None));
            }
            _ => {}
        }
        for argument in arguments {
            // `read -aname` names its variable within an option.
            let is_option = program == "read" && argument.outline().starts_with('-');
            let attached = argument.split_once('a').filter(|_| is_option).map(|(_, name)| name);
            self.declare_name(program, attached.as_ref().unwrap_or(argument), state);
        }
    }

    /// A trap's code is followed when the shell ends, in every state that it has been in since.
    fn trap(&mut self, operands: &[Text], state: &Rc<State>) {
        let [code, signals @ ..] = operands else { return };
        if signals.is_empty() || matches!(code.outline(), "" | "-" | "-p") {
            return;
        }
        let now = States::from(Rc::clone(state));
        let is_last = matches!(*outlines(signals), ["EXIT" | "0"]);
        if !is_last && !now.includes(&self.code(code, now.clone())) {
            self.unclear(
                Reach::Anything,
                "trap",
                "changes the shell's state between other commands",
            );
        }
        self.traps.push(code.clone());
    }

    fn set_options(&mut self, arguments: &[Text], state: &mut State) {
        const HARMLESS: &str = "pipefail errexit nounset xtrace allexport noclobber errtrace";
        for (index, argument) in outlines(arguments).into_iter().enumerate() {
            match argument.strip_prefix(['-', '+']) {
                Some("-") => {
                    return state.set("@", arguments.iter().skip(index + 1).cloned().collect());
                }
                Some(letters) if letters.chars().all(|letter| "euxvoECahmbHT".contains(letter)) => {
                }
                None if is_among(argument, HARMLESS) => {}
                Some("f") => state.expands_oddly = true,
                _ => {
                    let does = "changes how the shell reads commands";
                    return self.unclear(Reach::Anything, argument, does);
                }
            }
        }
    }

    fn change_folder(&mut self, name: &str, arguments: &[Text], state: Rc<State>) -> Outcome {
        let here = self.absolute(&state.folder);
        let stack = state.variables.get("DIRSTACK").filter(|_| !state.expands_oddly);
        let mut stack = stack.cloned().unwrap_or_else(unknown).to_vec();
        let target = match (name, &*outlines(arguments)) {
            ("cd", []) => Some(self.scalar("HOME", &state)),
            ("cd", ["-"]) => Some(self.scalar("OLDPWD", &state)),
            ("popd", []) => stack.pop(),
            ("cd", ["--" | "-L" | "-P", folder]) | ("cd" | "pushd", [folder])
                if !folder.starts_with(['-', '+']) =>
            {
                arguments.last().cloned()
            }
            _ => {
                stack.clear();
                None
            }
        };
        let elsewhere = Text::from(Gap::Any);
        let may_stay = target.as_ref().is_some_and(Text::may_be_empty);
        let target = target.and_then(|target| self.settle(&state.folder.join(&target)));
        let target = target.filter(|path| path.len() <= MAX_PATH_BYTES && self.may_look_up(path));
        let mut folders = vec![if may_stay { elsewhere } else { elsewhere.not_empty() }];
        let mut is_sure = false;
        if let Some(target) = target {
            let (entered, is_there) = self.host.enter(&target);
            folders = entered.into_iter().map(Text::from).collect();
            is_sure = is_there
                || state.has_made(&target, self.removals)
                || (target.ends_with(NEW_FOLDER) && self.removals == 0);
        }
        stack.extend((name == "pushd").then(|| here.clone()));
        self.spend(256 * stack.len());
        let mut outcome = Outcome::default();
        for folder in folders {
            let mut moved = State { folder, ..State::clone(&state) };
            moved.variables.remove("PWD");
            moved.set("OLDPWD", Rc::new([here.clone()]));
            if name != "cd" {
                moved.set("DIRSTACK", stack.as_slice().into());
            }
            outcome.succeeded.add(&Rc::new(moved).into());
        }
        if !is_sure {
            outcome.failed = state.into();
        }
        outcome
    }
}
