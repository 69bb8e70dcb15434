//! Follows a script through every state that the shell may be in.

mod braces;
mod builtins;
mod control;
mod expand;
mod output;
mod parameters;
mod report;
mod simple;
mod state;
mod variables;

use std::{cell::Cell, rc::Rc, sync::Arc};

use super::programs::Content;
use super::syntax::Node;
use super::text::{Gap, Text};
use super::{Fault, Host, Invocation, Landmark, MAX_NESTING, Reach, Script, Search};
pub(super) use state::State;
use state::States;
pub(super) use variables::is_significant;

/// The work that one command may take. A byte of expanded text costs one.
const BUDGET: usize = 48 << 20;

/// What a program's standard input holds.
#[derive(Clone, Default)]
pub(super) enum Input {
    #[default]
    Other,
    Piped,
    Text(Rc<Text>),
    Names(Rc<Listing>),
}

/// Files that are named from one folder.
pub(super) type Listing = Vec<Listed>;

/// Files that a search would visit.
#[derive(Clone)]
pub(super) struct Listed {
    pub search: Search,
    pub extent: Extent,
}

/// Which of the files at a search's path are listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Part,
    /// So many that deleting them is deleting the folder.
    Whole,
    /// Only those with names that nothing but a tool's cache has.
    Caches,
}

struct Function {
    body: Arc<Node>,
    defined_in: States,
    is_called: bool,
}

pub(super) struct Shell<'a> {
    pub host: &'a mut dyn Host,
    pub input: Input,
    /// The files whose names the latest program printed.
    pub printed: Option<Rc<Listing>>,
    /// The files that [`Gap::Found`] stands for.
    pub found: Listing,
    /// The folders that the latest program is sure to make.
    pub made: Vec<String>,
    /// What the latest program adds to [`State::marks`] if it succeeds.
    pub marks: Vec<usize>,
    /// How many effects so far may have removed or closed a folder.
    pub removals: usize,
    /// If set, the arguments that are content are collected here, and code is not followed.
    pub contents: Option<Vec<(Content, Text)>>,
    /// Words that were assigned, or printed into a pipe or a substitution, and so may be in a
    /// computed path.
    pub echoed: String,
    functions: Vec<Function>,
    latest: Rc<State>,
    /// The states at each `break`, `continue` and `return` that may still be resumed from.
    jumps: States,
    /// The states in which the current line may have been given up.
    abandoned: States,
    traps: Vec<Text>,
    /// Every state since the first trap was set.
    trapped_in: States,
    /// Whether a descriptor above 2 may be a file that was opened for reading.
    holds_input: bool,
    /// What is printed now goes into variables, and is not shown.
    is_sourcing: bool,
    /// `${name:-word}` now stands for the word.
    takes_defaults: bool,
    /// The command at hand has such a word, which may be taken.
    has_default: bool,
    /// The functions that are under way.
    calls: Vec<usize>,
    depth: usize,
    spent: usize,
    /// The limit that stopped the following.
    fault: Option<Fault>,
    /// The first fault in any text that was parsed. What comes after that text is still followed.
    bad_text: Option<Fault>,
}

impl Script {
    /// Tells `host` all that the script would do, and gives the work that this took. With a fault,
    /// the host has still been told of the commands before it.
    pub fn follow(&self, host: &mut dyn Host) -> Result<usize, Fault> {
        let mut shell = Shell::new(host);
        shell.script(self, Rc::clone(&shell.latest).into());
        shell.uncalled_functions();
        shell.fault.or(shell.bad_text).map_or(Ok(shell.spent), Err)
    }
}

impl<'a> Shell<'a> {
    fn new(host: &'a mut dyn Host) -> Self {
        Self {
            host,
            input: Input::Other,
            printed: None,
            found: Vec::new(),
            made: Vec::new(),
            marks: Vec::new(),
            removals: 0,
            contents: None,
            echoed: String::new(),
            functions: Vec::new(),
            latest: Rc::default(),
            jumps: States::default(),
            abandoned: States::default(),
            traps: Vec::new(),
            trapped_in: States::default(),
            holds_input: false,
            is_sourcing: false,
            takes_defaults: false,
            has_default: false,
            calls: Vec::new(),
            depth: 0,
            spent: 0,
            fault: None,
            bad_text: None,
        }
    }

    /// The arguments of a program that are content. `None` once the budget is `spent`.
    pub fn contents_of(words: &[Text], spent: &Cell<usize>) -> Option<Vec<(Content, Text)>> {
        let mut effects = Vec::new();
        let mut shell = Shell::new(&mut effects);
        shell.contents = Some(Vec::new());
        shell.spent = spent.get();
        shell.program(Invocation::new(words), &Rc::default());
        spent.set(shell.spent);
        shell.contents.filter(|_| shell.fault.is_none())
    }

    pub fn absolute(&mut self, folder: &Text) -> Text {
        if folder.outline().starts_with('/') {
            return folder.clone();
        }
        let start = self.host.landmark(Landmark::Start).map_or(Gap::Any.into(), Text::from);
        if folder == "" { start } else { start.join(folder) }
    }

    /// Takes from the budget. False once the command has been given up.
    pub fn spend(&mut self, cost: usize) -> bool {
        self.spent = self.spent.saturating_add(cost);
        if self.spent > BUDGET {
            self.stop(Fault::TooMuch);
        }
        self.fault.is_none()
    }

    pub fn stop(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }

    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    /// Pays for looking a path up on the disk.
    pub fn may_look_up(&mut self, path: &str) -> bool {
        self.spend(512 + path.len() + 256 * path.matches('/').count())
    }

    /// Follows something one level deeper.
    pub fn nested<T: Default>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.stop(Fault::TooDeep);
            return T::default();
        }
        self.depth += 1;
        let result = follow(self);
        self.depth -= 1;
        result
    }

    /// Follows `code` in a new shell. `arguments` start at `$0`.
    pub fn new_shell(&mut self, code: &Text, arguments: &[Text], parent: &State) {
        let mut state = State { functions: [].into(), ..parent.clone() };
        // Which variables are exported is not tracked.
        state.forget_all();
        if let Some(name) = arguments.first() {
            state.set("0", Rc::new([name.clone()]));
        }
        state.set("@", arguments.iter().skip(1).cloned().collect());
        self.code(code, Rc::new(state).into());
        self.printed = None;
    }

    /// Follows `code` as a subshell, and gives the states that it ends in.
    fn code(&mut self, code: &Text, states: States) -> States {
        if let Some(contents) = &mut self.contents {
            contents.push((Content::Bash, code.clone()));
            return states;
        }
        // `${$}` keeps a number unknown, except where quotes or a backslash keep it from expanding.
        let may_quote = code.outline().contains(['\'', '\\']);
        if !(code.is_known() || (code.has_only(&[Gap::Number]) && !may_quote)) {
            let why = "a shell is given code that is only known once the command runs";
            self.report(Reach::Anything, why.to_owned(), code.filled(" "));
            return states;
        }
        if !self.spend(128 * code.outline().len()) {
            return states;
        }
        self.nested(|shell| {
            shell.script(&Script::nested(&code.filled("${$}"), shell.depth), states)
        })
    }

    fn script(&mut self, script: &Script, states: States) -> States {
        let ends = self.subshell(&script.root, states);
        match script.fault {
            Some((Fault::TooDeep, _)) => self.stop(Fault::TooDeep),
            Some((fault, _)) => self.bad_text = self.bad_text.or(Some(fault)),
            None => {}
        }
        ends
    }
}
