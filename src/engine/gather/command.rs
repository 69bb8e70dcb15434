//! What a command would run, read and write.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{
    Gather,
    git::Sequence,
    host::{Followed, follow},
};
use crate::call::{Access, SearchFilter};
use crate::decision::Decision;
use crate::engine::site::{Layout, Site};
use crate::input::read_regular_file;
use crate::path::{Absolute, Kind, Place, join, last_name};
use crate::policy::{CodeOrigin, Fact, Judge, Needs, Program, Programs, Purpose};
use crate::shell::{Effect, Invocation, Reach, Search, TransferKind};
use crate::workspace::{Arrival, LastLink, Planned};

/// A larger script in the temporary folder is not searched for listed commands, and so is unclear.
const MAX_SCRIPT_BYTES: usize = 64 << 10;

/// One command, and where it runs.
#[derive(Clone, Copy)]
pub(super) struct Command<'c> {
    text: &'c str,
    /// The folder where it starts: absolute, or from the root.
    pub base: &'c str,
    pub disk: &'c Planned<'c>,
    /// It changes some file.
    pub writes: bool,
}

fn programs<'e>(
    site: Site<'_>,
    layout: &Layout,
    judge: &Judge<'_>,
    followed: &'e Followed<'_>,
) -> Programs<'e> {
    let real = |path: &str| Some(followed.planned.locate(path, LastLink::Follow)?.real);
    let is_inside = |real: Absolute| matches!(layout.place(&real), Place::Inside(_));
    let starts_in_workspace = |invocation: &Invocation| {
        judge.may_trust(invocation) && invocation.folder().and_then(real).is_some_and(is_inside)
    };
    let is_temporary = |path: &str| {
        judge.has_command_lists() && real(path).is_some_and(|real| site.is_temporary(layout, &real))
    };
    Programs::of(&followed.effects, starts_in_workspace, is_temporary)
}

impl Gather<'_> {
    pub(super) fn command(&mut self, text: &str, base: &str) {
        let mut followed = follow(self.site, &self.layout, self.budget, text, base);
        let effects = std::sync::Arc::clone(&followed.effects);
        let only_reads = followed.fault.is_none() && effects.iter().all(Effect::only_reads);
        let tool = self.site.runtime.and_then(|runtime| runtime.tool(self.call.tool));
        let reads_through_shell = tool.is_some_and(|tool| tool.reads_through_shell());
        let needs = Fact::Command(match (reads_through_shell, only_reads) {
            (true, true) => Needs::CommandOrRead,
            (true, false) => Needs::CommandForMore,
            (false, _) => Needs::Command,
        });
        self.tell(needs);
        if let Some(fault) = followed.fault {
            self.tell(Fact::Unfollowed(fault));
        }
        if let Some(failure) = &followed.failure {
            self.tell(Fact::Invalid(failure));
        }
        if self.judge.decide(needs) != Decision::default() {
            return;
        }

        let writes = !effects.iter().all(Effect::leaves_files);
        followed.planned.apply(&effects, || self.budget.allows_step());
        let programs = programs(self.site, &self.layout, &self.judge, &followed);
        let for_command = self.judge.for_command(if followed.fault.is_none() {
            programs.trustable()
        } else {
            &[]
        });
        let for_tools = std::mem::replace(&mut self.judge, for_command);
        self.outcome.confine |= self.judge.is_confined();
        self.outcome.is_trusted = self.judge.is_trusted();

        let command = Command { text, base, disk: &followed.planned, writes };
        let budget = self.budget;
        let mut seen = HashSet::default();
        let mut sequence = Sequence::default();
        for (effect, owner) in effects.iter().zip(&programs.owners) {
            let program = owner.and_then(|owner| programs.list.get(owner));
            // These depend on which program has them, or on what came before.
            let varies = matches!(effect, Effect::Run(_) | Effect::Look(_) | Effect::Git(_));
            let is_new = varies || seen.insert(effect);
            if is_new && budget.allows_step() {
                self.effect(command, effect, program, &mut sequence);
            }
        }
        for arrival in command.disk.arrivals.iter().take_while(|_| budget.allows_step()) {
            self.transfer(command, arrival);
        }
        self.removal_of_everything(command, &effects);
        self.judge = for_tools;
    }

    fn effect(
        &mut self,
        command: Command<'_>,
        effect: &Effect,
        program: Option<&Program<'_>>,
        sequence: &mut Sequence,
    ) {
        match effect {
            Effect::Run(_) => {
                program.into_iter().for_each(|program| self.tell(Fact::Program(program)))
            }
            // Transfers are judged where they land, and the others only tell what kind of command it is.
            Effect::Exit | Effect::Act | Effect::Transfer(_) => {}
            Effect::Git(git) => self.git(command, git, sequence),
            Effect::File(Access::Read, path) => self.read(command, Purpose::Named, path),
            Effect::Consult(path) => self.read(command, Purpose::Consulted, path),
            Effect::File(access, path) => self.touched(command, *access, Purpose::Named, path),
            Effect::Mention(path) if command.disk.is_file(path) => {
                self.read(command, Purpose::Aside, path)
            }
            Effect::Mention(_) => {}
            Effect::Look(path) => {
                program.into_iter().for_each(|program| self.listing(command, program, path))
            }
            Effect::Search(search) => self.searched(command, search),
            Effect::Rewrite(path) => self.rewrite(command, path),
            Effect::Fill(folder) => self.fill(command, folder),
            Effect::Execute(path) => self.code(command, path),
            // A `Makefile` in the workspace that the command leaves alone is the project's own.
            Effect::Load(path)
                if command.writes || path.contains('/') || !command.base.is_empty() =>
            {
                self.loaded(command, path)
            }
            Effect::Load(_) => {}
            Effect::ChangePolicy => self.tell(Fact::ChangesPolicy),
            Effect::Approve => self.tell(Fact::Approves),
            Effect::LosesWork(what) => self.tell(Fact::LosesWork(what)),
            Effect::Unclear(unclear) => self.unclear(command.base, unclear),
        }
    }

    /// The path as it is spelled, and where the command's own links lead it.
    pub(super) fn spellings(
        &mut self,
        command: Command<'_>,
        path: &str,
        last: LastLink,
    ) -> Vec<String> {
        let mut spellings = vec![path.to_owned()];
        if command.disk.makes_links {
            match command.disk.locate(path, last) {
                Some(found) if found.is_by_new_link => spellings.push(found.real.to_string()),
                Some(_) => {}
                None => self.unclear_path(
                    path,
                    "leads through links that cannot be followed",
                    Reach::Anything,
                ),
            }
        }
        spellings
    }

    pub(super) fn touched(
        &mut self,
        command: Command<'_>,
        access: Access,
        purpose: Purpose,
        path: &str,
    ) {
        for spelling in self.spellings(command, path, access.into()) {
            self.file(access, purpose, command.base, &spelling);
        }
        if matches!(access, Access::Write | Access::WriteTree) && command.disk.may_be_unpacked(path)
        {
            self.unclear_path(path, "may be a link that the command unpacks", Reach::Edits);
        }
    }

    /// A program that reads files gets nothing from a folder, as in `cat *`.
    fn read(&mut self, command: Command<'_>, purpose: Purpose, path: &str) {
        for spelling in self.spellings(command, path, LastLink::Follow) {
            let spelling = if spelling == "~" { "./~" } else { &spelling };
            for file in self.meanings(command.base, spelling, LastLink::Follow) {
                if file.kind != Kind::Folder || !command.disk.is_lasting_folder(path) {
                    self.entry(Access::Read, purpose, &file);
                }
            }
        }
    }

    fn listing(&mut self, command: Command<'_>, program: &Program<'_>, path: &str) {
        if self.judge.passes_only_as_read(program) {
            self.touched(command, Access::List, Purpose::Named, path);
        }
    }

    fn searched(&mut self, command: Command<'_>, search: &Search) {
        let folder = join(command.base, &search.folder);
        for path in self.spellings(command, &join(&search.folder, &search.path), LastLink::Follow) {
            self.search(Purpose::Named, &folder, &command.disk.absolute(&path), &search.filter);
        }
    }

    fn loaded(&mut self, command: Command<'_>, path: &str) {
        if self.origin_of_code(command, path) != CodeOrigin::File {
            self.code(command, path);
        }
    }

    fn code(&mut self, command: Command<'_>, path: &str) {
        let origin = self.origin_of_code(command, path);
        let text = match origin {
            CodeOrigin::WrittenByCommand => Some(Cow::Borrowed(command.text)),
            CodeOrigin::Temporary => {
                let bytes =
                    read_regular_file(command.disk.absolute(path).as_ref(), MAX_SCRIPT_BYTES);
                bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()).map(Cow::Owned)
            }
            CodeOrigin::File | CodeOrigin::NoFile => None,
        };
        self.tell(Fact::Code { path, origin, text: text.as_deref() });
    }

    fn origin_of_code(&self, command: Command<'_>, path: &str) -> CodeOrigin {
        match command.disk.locate(path, LastLink::Follow).map(|found| found.real) {
            None => CodeOrigin::NoFile,
            Some(real) if real.is_within("/dev") || real.is_within("/proc") => CodeOrigin::NoFile,
            Some(real) if command.disk.writes_code(&real) => CodeOrigin::WrittenByCommand,
            Some(real) if self.site.is_temporary(&self.layout, &real) => CodeOrigin::Temporary,
            Some(_) => CodeOrigin::File,
        }
    }

    fn transfer(&mut self, command: Command<'_>, Arrival { kind, from, to, carried }: &Arrival) {
        match kind {
            // The shell tells what a copy reads.
            TransferKind::Copy | TransferKind::CopyTree => {}
            TransferKind::Move => self.touched(command, Access::MoveAway, Purpose::Named, from),
            TransferKind::SymbolicLink => {
                self.touched(command, Access::WriteTree, Purpose::Named, from)
            }
            TransferKind::HardLink => {
                self.touched(command, Access::WriteTree, Purpose::Named, from);
                for path in self.spellings(command, from, LastLink::Follow) {
                    self.search(Purpose::Searched, command.base, &path, &SearchFilter::default());
                }
            }
        }
        for to in self.spellings(command, to, LastLink::Follow) {
            if carried.is_new_folder {
                self.file(Access::MakeFolder, Purpose::Named, command.base, &to);
            } else {
                self.arrival(command.base, from, &to);
            }
            for name in &carried.new_files {
                self.touched(command, Access::Write, Purpose::Named, &join(&to, name));
            }
        }
        if carried.has_unknown_files {
            self.fill(command, to);
        }
    }

    /// `rm -rf *` in a checkout's root spares only the dot files.
    fn removal_of_everything(&mut self, command: Command<'_>, effects: &[Effect]) {
        let removed = effects.iter().filter_map(|effect| match effect {
            Effect::File(Access::Remove, path) => Some(Absolute::new(command.disk.absolute(path))),
            _ => None,
        });
        let removed: HashSet<_> = removed.collect();
        let Some(first) = removed.iter().min().filter(|_| removed.len() > 1) else { return };
        let Some(root) =
            self.layout.checkouts.holding(first).map(|checkout| checkout.folder.clone())
        else {
            return;
        };
        if !removed
            .iter()
            .any(|path| *path == root.child(last_name(path)) && path.as_path().is_dir())
        {
            return;
        }
        let Some(names) = self.or_refuse(self.site.resolver.disk.names(&root)) else { return };
        let mut visible = names.iter().filter(|name| !name.starts_with('.')).peekable();
        if visible.peek().is_some() && visible.all(|name| removed.contains(&root.child(name))) {
            self.tell(Fact::LosesWork("delete everything in the workspace but its dot files"));
        }
    }
}
