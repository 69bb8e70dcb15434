//! Sorts a command's effects by the program that has them.

use super::Program;
use crate::call::Access;
use crate::shell::{Effect, Invocation};

pub(crate) struct Programs<'e> {
    pub list: Vec<Program<'e>>,
    /// For each effect, the place in `list` of the innermost program that has it.
    pub owners: Vec<Option<usize>>,
    /// Redirects and assignments, which are the shell's own doing, only read.
    pub shell_only_reads: bool,
}

impl<'e> Programs<'e> {
    pub fn of(
        effects: &'e [Effect],
        starts_in_workspace: impl Fn(&Invocation) -> bool,
        is_temporary: impl Fn(&str) -> bool,
    ) -> Self {
        let mut programs = Self { list: Vec::new(), owners: Vec::new(), shell_only_reads: true };
        let mut running: Option<usize> = None;
        // A simple command's redirects come just before it.
        let mut is_redirected = false;
        for effect in effects {
            match effect {
                Effect::Run(invocation) => {
                    programs.list.push(Program {
                        invocation,
                        parent: running,
                        itself_only_reads: true,
                        only_reads: !std::mem::take(&mut is_redirected),
                        starts_in_workspace: starts_in_workspace(invocation),
                    });
                    running = Some(programs.list.len() - 1);
                }
                Effect::Exit => running = programs.leave(running),
                _ if effect.only_reads() => {}
                Effect::File(Access::Write, path) if is_temporary(path) => {}
                _ => match running.and_then(|index| programs.list.get_mut(index)) {
                    Some(program) => {
                        program.itself_only_reads = false;
                        program.only_reads = false;
                    }
                    None => {
                        programs.shell_only_reads = false;
                        is_redirected |= !effect.leaves_files();
                    }
                },
            }
            programs.owners.push(running);
        }
        programs
    }

    /// Ends a program, and gives the one that started it.
    fn leave(&mut self, running: Option<usize>) -> Option<usize> {
        let ended = self.list.get(running?)?;
        let (index, only_reads) = (ended.parent?, ended.only_reads);
        self.list.get_mut(index)?.only_reads &= only_reads;
        Some(index)
    }

    /// The programs that `trust` is held against. It covers nothing that the shell itself does.
    pub fn trustable(&self) -> &[Program<'e>] {
        if self.shell_only_reads { &self.list } else { &[] }
    }
}
