//! `cp`, `mv`, `ln` and the like.

use std::mem;

use super::{Role, Run, files};
use crate::call::{Access, SearchFilter};
use crate::policy::is_secret;
use crate::shell::text::{Gap, Text, base_name};
use crate::shell::{Effect, Landing, Reach, Transfer, TransferKind};

pub fn cp(run: &mut Run<'_, '_>) {
    let is_recursive = run.has("-rRadP --recursive --archive --no-dereference");
    if is_recursive && run.has("-LH --dereference") {
        run.unclear(Reach::Code, "copies whatever links lead to");
    }
    // BSD's cp takes a trailing slash for `/.`.
    let sources = run.arguments.operands.iter().rev().skip(1);
    let folders = sources.filter(|source| is_recursive && source.outline().ends_with('/'));
    let contents: Vec<_> = folders.map(|source| source.clone().plus(".")).collect();
    let kind = if run.has("-s --symbolic-link") {
        TransferKind::SymbolicLink
    } else if run.has("-l --link") {
        TransferKind::HardLink
    } else if is_recursive {
        TransferKind::CopyTree
    } else {
        TransferKind::Copy
    };
    if let Some(target) = run.arguments.operands.last().cloned()
        && !contents.is_empty()
        && !run.has("-tT --target-directory --no-target-directory")
        && run.exists(&target)
    {
        let as_given = mem::replace(&mut run.arguments.operands, [contents, vec![target]].concat());
        run.transfer(kind);
        run.arguments.operands = as_given;
    }
    run.transfer(kind);
}

pub fn mv(run: &mut Run<'_, '_>) {
    run.transfer(TransferKind::Move);
}

pub fn ln(run: &mut Run<'_, '_>) {
    if run.arguments.operands.len() == 1 && !run.has("-t --target-directory") {
        run.arguments.operands.push("./".into());
    }
    run.transfer(if run.has("-s --symbolic") {
        TransferKind::SymbolicLink
    } else {
        TransferKind::HardLink
    });
}

pub fn install(run: &mut Run<'_, '_>) {
    if run.has("-d --directory") { files::mkdir(run) } else { run.transfer(TransferKind::Copy) }
}

/// `rsync`, `scp` and others, to which `host:path` is on another machine.
pub fn remote_copy(run: &mut Run<'_, '_>) {
    let is_remote =
        |path: &Text| path.outline().split('/').next().is_some_and(|first| first.contains(':'));
    let Some(target) = run.arguments.operands.pop().filter(|_| !run.has_role(Role::Dry)) else {
        return;
    };
    let (remote, mut local): (Vec<_>, Vec<_>) =
        run.arguments.operands.drain(..).partition(is_remote);
    if is_remote(&target) {
        return local.iter().for_each(|source| run.search(source, run.copied_files()));
    }
    if run.has("--delete") {
        run.file(Access::WriteTree, &target);
    }
    if !remote.is_empty() {
        run.argument(Role::Fill, &target);
    }
    // rsync takes a trailing slash as cp takes `/.`.
    for source in
        local.iter_mut().filter(|source| run.name == "rsync" && source.outline().ends_with('/'))
    {
        source.push(&".".into());
    }
    local.push(target);
    run.arguments.operands = local;
    run.transfer(TransferKind::CopyTree);
}

impl Run<'_, '_> {
    fn copied_files(&self) -> SearchFilter {
        let is_filtered = self.name == "rsync" && !self.has("--include");
        let globs = if is_filtered { self.exclusions("--exclude") } else { Vec::new() };
        SearchFilter { globs, follows_links: self.name == "scp", ..SearchFilter::default() }
    }

    /// Copies, moves or links the operands to the last one, or into the folder that `-t` names.
    pub fn transfer(&mut self, kind: TransferKind) {
        let mut sources = self.arguments.operands.clone();
        let folder = self.value("-t --target-directory").filter(|folder| folder != "");
        let Some(target) = folder.clone().or_else(|| sources.pop()) else { return };
        let to = self.folder.join(&target);
        let landing = if self.has("-T --no-target-directory") {
            Landing::At
        } else if folder.is_some() || sources.len() > 1 {
            Landing::Inside
        } else if self.name == "ln" && self.has("-nh --no-dereference") {
            Landing::InsideIfRealFolder
        } else if to.known().is_some_and(|to| self.state.has_made(to, self.shell.removals)) {
            Landing::Inside
        } else if self.name == "rsync" {
            Landing::InsideIfEither
        } else {
            Landing::InsideIfFolder
        };
        for source in sources.iter().filter(|source| *source != "") {
            // A file that keeps its name, or gets a secret's, is no easier to show than before.
            let may_go_inside = matches!(kind, TransferKind::Copy | TransferKind::Move);
            let keeps_name = source.is_known()
                && to.is_known()
                && !to.outline().starts_with("/dev")
                && (base_name(source.outline()) == base_name(target.outline())
                    || is_secret(base_name(target.outline()))
                    || (may_go_inside && self.exists(&target.clone().plus("/."))));
            match kind {
                TransferKind::Copy => {
                    self.argument(if keeps_name { Role::Count } else { Role::Read }, source)
                }
                TransferKind::CopyTree => self.search(source, self.copied_files()),
                TransferKind::Move if is_secret(base_name(source.outline())) && !keeps_name => {
                    self.argument(Role::Read, source)
                }
                TransferKind::Move | TransferKind::HardLink | TransferKind::SymbolicLink => {}
            }
            let from = match kind {
                TransferKind::SymbolicLink if !self.has("-r --relative") => source.clone(),
                TransferKind::SymbolicLink => self.shell.absolute(&self.folder).join(source),
                _ => self.folder.join(source),
            };
            if let Some(from) = self.shell.settle(&from) {
                self.shell.spend(4096);
                self.touch(&target, |to| {
                    Effect::Transfer(Transfer { kind, from: from.clone(), to, landing })
                });
                continue;
            }
            if kind == TransferKind::Move {
                self.file(Access::MoveAway, source);
            }
            let reach = if source.has(Gap::Found) { Reach::Edits } else { Reach::Code };
            self.unclear(reach, "takes a file that is only known once the command runs");
            self.argument(Role::Fill, &target);
        }
    }
}
