//! Follows a script through every state that the shell may be in.

mod braces;
mod builtins;
mod control;
mod expand;
mod folders;
mod output;
mod parameters;
mod simple;
mod variables;
mod world;

use std::{rc::Rc, sync::Arc};

use super::syntax::{self, Node};
use super::value::{self, is_nearly_known};
use super::{Effect, Fault, Host, Landmark, MAX_NESTING, Script, Search, TransferKind};
use crate::call::Access;
use crate::text::Quoted;
pub(super) use world::World;
use world::Worlds;

/// The work that one command may take, in bytes of expanded text.
const BUDGET: usize = 48 << 20;

/// What a program's standard input holds.
#[derive(Clone, Default)]
pub(super) enum Input {
    #[default]
    Other,
    Piped,
    Text(Rc<str>),
    Names(Rc<Listing>),
}

/// Some of the files that these searches would visit, named from one folder.
pub(super) type Listing = Vec<Search>;

struct Function {
    body: Arc<Node>,
    defined_in: Worlds,
    is_called: bool,
}

pub(super) struct Shell<'a> {
    pub host: &'a mut dyn Host,
    pub input: Input,
    /// The files whose names the latest program printed.
    pub printed: Option<Rc<Listing>>,
    /// The files that the mark [`value::FOUND`] stands for.
    pub found: Listing,
    /// The folders that the latest program is sure to make.
    pub made: Vec<String>,
    pub uses_folders: bool,
    /// How many effects so far may have removed or closed a folder.
    pub upsets: usize,
    functions: Vec<Function>,
    latest: Rc<World>,
    /// The states at each `break`, `continue` and `return` that may still be resumed from.
    jumps: Worlds,
    /// The states in which the current line may have been given up.
    abandoned: Worlds,
    traps: Vec<String>,
    /// Every state since the first trap was set.
    trapped_in: Worlds,
    /// Whether a descriptor above 2 may be a file that was opened for reading.
    holds_input: bool,
    /// The functions that are under way.
    calls: Vec<usize>,
    depth: usize,
    budget: usize,
    fault: Option<Fault>,
}

impl Script {
    /// Tells `host` all that the script would do, and gives the bytes of text that this went through.
    pub fn follow(&self, host: &mut dyn Host) -> Result<usize, Fault> {
        let mut shell = Shell {
            host,
            input: Input::Other,
            printed: None,
            found: Vec::new(),
            made: Vec::new(),
            uses_folders: self.uses_folders,
            upsets: 0,
            functions: Vec::new(),
            latest: Rc::default(),
            jumps: Worlds::default(),
            abandoned: Worlds::default(),
            traps: Vec::new(),
            trapped_in: Worlds::default(),
            holds_input: false,
            calls: Vec::new(),
            depth: 0,
            budget: BUDGET,
            fault: None,
        };
        shell.subshell(&self.root, Rc::clone(&shell.latest).into());
        shell.uncalled_functions();
        shell.fault.map_or(Ok(BUDGET - shell.budget), Err)
    }
}

impl Shell<'_> {
    pub fn emit(&mut self, effect: Effect) {
        let moves =
            matches!(&effect, Effect::Transfer(transfer) if transfer.kind == TransferKind::Move);
        self.upsets += usize::from(
            moves || matches!(effect, Effect::File(Access::Remove, _) | Effect::Fill(_)),
        );
        self.host.effect(effect);
    }

    /// Reports that `subject` cannot be seen through, since it `does` something.
    pub fn unclear(&mut self, subject: &str, does: &str) {
        let why = format!("{} {does}", Quoted(&value::shown(subject)));
        self.spend(why.len());
        self.emit(unclear(why));
    }

    /// Reports an effect on a path, or that the path is not known.
    pub fn touch(&mut self, folder: &str, path: &str, effect: impl FnOnce(String) -> Effect) {
        let whole = value::join(folder, path);
        if !self.spend(whole.len()) || path.is_empty() {
        } else if is_nearly_known(&whole) {
            self.emit(effect(whole));
        } else if value::shown(path) == "…" {
            self.emit(unclear("it uses a path that is only known once the command runs".into()));
        } else {
            self.unclear(&whole, "is a path that is only known once the command runs");
        }
    }

    pub fn absolute(&mut self, folder: &str) -> String {
        match folder {
            _ if folder.starts_with('/') => folder.to_owned(),
            "" => self.host.landmark(Landmark::Start).unwrap_or_else(|| value::UNKNOWN.to_string()),
            _ => value::join(&self.absolute(""), folder),
        }
    }

    /// Takes from the budget. False once the command has been given up.
    pub fn spend(&mut self, cost: usize) -> bool {
        match self.budget.checked_sub(cost) {
            Some(left) => self.budget = left,
            None => self.fault = self.fault.or(Some(Fault::TooMuch)),
        }
        self.fault.is_none()
    }

    /// Follows something one level deeper.
    pub fn nested<T: Default>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.fault = Some(Fault::TooDeep);
            return T::default();
        }
        self.depth += 1;
        let result = follow(self);
        self.depth -= 1;
        result
    }

    /// Follows `code` in a new shell. `arguments` start at `$0`.
    pub fn new_shell(&mut self, code: &str, arguments: &[&str], parent: &World) {
        let mut world = World { functions: [].into(), ..parent.clone() };
        // Which variables are exported is not tracked.
        world.forget_all();
        let mut arguments = arguments.iter().map(|argument| (*argument).to_owned());
        if let Some(name) = arguments.next() {
            world.set("0", Rc::new([name]));
        }
        world.set("@", arguments.collect());
        self.code(code, Rc::new(world).into());
        self.printed = None;
    }

    /// Follows `code` as a subshell, and gives the states that it ends in.
    fn code(&mut self, code: &str, worlds: Worlds) -> Worlds {
        if !is_nearly_known(code) {
            self.unclear("a shell", "is given code that is only known once the command runs");
            return worlds;
        }
        self.spend(8 * code.len());
        self.nested(|shell| {
            match shell.fault.map_or_else(|| syntax::parse(code, shell.depth), Err) {
                Ok(script) => shell.subshell(&script, worlds),
                Err(fault) => {
                    shell.fault = Some(fault);
                    worlds
                }
            }
        })
    }
}

fn unclear(why: String) -> Effect {
    let reach = super::Reach::Anything;
    Effect::Unclear(super::Unclear { why, reach, text: String::new(), advice: "" })
}
