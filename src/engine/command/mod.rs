//! Judges what a command would run, read and write.

mod cache;
mod machine;
mod placement;
mod plan;

use std::borrow::Cow;

use foldhash::HashSet;

use self::{cache::Known, machine::Machine, placement::Placement};
use super::judge::Judge;
use crate::call::Access;
use crate::config::Group;
use crate::decision::{Check, Finding, Reason, stricter, strictest};
use crate::policy::Rights;
use crate::shell::value::{self, NUMBER};
use crate::shell::{Effect, Fault, Script, TransferKind};
use crate::text::Quoted;

/// Up to this many effects, judging one twice costs less than finding out that it is a repeat.
const FEW_EFFECTS: usize = 32;

impl Judge<'_> {
    /// `base` is the folder that it starts in: absolute, or relative to the root.
    pub(super) fn command(&self, command: &str, base: &str) -> Check {
        let mut machine = Machine::new(self, base);
        let (known, is_new) = match cache::get(command) {
            Some(Known::Effects(effects)) => {
                return Trial { judge: self, base, machine }.effects(&effects);
            }
            Some(Known::Script(script)) => (Ok(script), false),
            None => (Script::parse(command).map(Into::into), true),
        };
        let (cost, script) =
            match known.and_then(|script| Ok((script.follow(&mut machine)?, script))) {
                Ok(followed) => followed,
                Err(fault) => return self.fault(fault),
            };
        let (effects, was_asked) = (std::mem::take(&mut machine.effects), machine.was_asked);
        let decision = Trial { judge: self, base, machine }.effects(&effects);
        if is_new && cache::is_worth_keeping(command) {
            cache::insert(
                command,
                if was_asked { Known::Script(script) } else { Known::Effects(effects.into()) },
                cost,
            );
        }
        decision
    }

    fn fault(&self, fault: Fault) -> Check {
        match fault {
            Fault::TooLong | Fault::TooDeep | Fault::Nul => Err(Finding::invalid_call(fault)),
            Fault::Syntax(_) | Fault::TooMuch => {
                self.each(|rights| rights.unreadable_command(fault))
            }
        }
    }

    /// Whether the runtime has no other way to read than this tool.
    fn reads_through_shell(&self) -> bool {
        let runtime = self.policy.catalogue().runtime(self.call.runtime);
        runtime
            .and_then(|runtime| runtime.tool(self.call.tool))
            .is_some_and(|tool| tool.reads_through_shell())
    }
}

/// The judging of one command's effects.
struct Trial<'a> {
    judge: &'a Judge<'a>,
    base: &'a str,
    machine: Machine<'a>,
}

impl Trial<'_> {
    fn effects(mut self, effects: &[Effect]) -> Check {
        let judge = self.judge;
        let is_hindered =
            |rights: &Rights| !rights.grants(Group::Command) || rights.limits(Group::Command);
        let is_read = judge.rights.iter().any(|rights| is_hindered(rights))
            && effects.iter().all(Effect::only_reads)
            && judge.reads_through_shell();
        let passes_as_read = |rights: &Rights| {
            is_read
                && rights.grants(Group::Read)
                && !(rights.limits(Group::Read) && effects.contains(&Effect::History))
        };
        judge.each(
            |rights| if passes_as_read(rights) { Ok(()) } else { rights.require(Group::Command) },
        )?;

        let writes = !effects.iter().all(Effect::leaves_files);
        if writes
            && effects.iter().any(|effect| {
                matches!(
                    effect,
                    Effect::Transfer(_) | Effect::Execute(_) | Effect::Load(_) | Effect::Fill(_)
                )
            })
        {
            self.machine.plan.absorb(effects);
        }
        let mut seen = HashSet::default();
        let distinct =
            effects.iter().filter(|effect| effects.len() <= FEW_EFFECTS || seen.insert(*effect));
        let each_effect = strictest(distinct.map(|effect| match effect {
            Effect::Run(invocation) => {
                judge.each(|rights| rights.command(invocation, passes_as_read(rights)))
            }
            Effect::Look(path) if is_read => self.file(Access::List, path),
            Effect::Load(path) if writes || path.contains('/') || self.machine.starts_outside() => {
                self.execute(path)
            }
            _ => self.effect(effect),
        }));
        stricter(
            each_effect,
            strictest(
                self.machine.plan.placements.iter().map(|placement| self.placement(placement)),
            ),
        )
    }

    fn effect(&self, effect: &Effect) -> Check {
        match effect {
            // A program that reads files gets nothing from a folder, as in `grep x *`.
            Effect::File(Access::Read, path) => {
                unless(self.file(Access::Read, path), |_| self.machine.plan.is_lasting_folder(path))
            }
            Effect::File(access, path) => self.file(*access, path),
            Effect::Mention(path) => unless(self.file(Access::Read, path), |objection| {
                is_ungranted(objection) || !self.machine.plan.is_file(path)
            }),
            Effect::Search(search) => {
                self.under_each_name(&value::join(&search.folder, &search.path), true, |path| {
                    let folder =
                        crate::workspace::join(self.base, &search.folder.replace(NUMBER, "0"));
                    self.judge.search(&folder, &self.machine.plan.absolute(path), &search.filter)
                })
            }
            // A name without an extension that is not there may be a folder, or a pattern.
            Effect::Rewrite(path)
                if self.machine.plan.is_file(path)
                    || (!self.machine.plan.exists(path) && has_extension(path)) =>
            {
                self.file(Access::Write, path)
            }
            Effect::Rewrite(path) | Effect::Fill(path) => self.fill(path),
            // A mode that may write only prose could otherwise write a script now and run it later.
            Effect::Execute(path)
                if [".md", ".mdx", ".markdown", ".txt", ".rst"]
                    .iter()
                    .any(|extension| path.ends_with(extension)) =>
            {
                self.unclear(path, "is a document that is run as code")
            }
            Effect::Execute(path) => self.execute(path),
            Effect::ChangePolicy => self.judge.file(Access::Write, "", ".roomodes"),
            Effect::Consult(path) => self.file(Access::Read, path),
            Effect::Approve => {
                Err(Finding::deny(Reason::ProtectedFile, "Only a person may approve."))
            }
            Effect::LosesWork(what) => {
                Err(Finding::ask(Reason::LosesWork, format!("This command would {what}.")))
            }
            Effect::Unclear(unclear) => self.judge.each(|rights| rights.unclear(&unclear.why)),
            _ => Ok(()),
        }
    }

    fn unclear(&self, path: &str, why: &str) -> Check {
        self.judge
            .each(|rights| rights.unclear(format_args!("{} {why}", Quoted(&value::shown(path)))))
    }

    fn is_temporary(&self, path: &str) -> bool {
        let real = self.machine.plan.locate(path, true).map(|place| place.real);
        real.is_some_and(|real| {
            self.judge.root.name(&real).starts_with('/') && self.judge.is_temporary(&real)
        })
    }

    fn file(&self, access: Access, path: &str) -> Check {
        let decision = self.under_each_name(path, access.follows_link(), |path| {
            self.judge.file(access, self.base, path)
        });
        match matches!(access, Access::Write | Access::WriteTree)
            && self.machine.plan.may_hold_links(path)
        {
            true => {
                stricter(decision, self.unclear(path, "may be a link that the command unpacks"))
            }
            false => decision,
        }
    }

    /// Checks a path as the disk is now, and as it is with the links that the command makes.
    fn under_each_name(
        &self,
        path: &str,
        follow_last: bool,
        check: impl Fn(&str) -> Check,
    ) -> Check {
        let settled = match path.contains(NUMBER) {
            false => Cow::Borrowed(path),
            true if self.is_temporary(path) => Cow::Owned(path.replace(NUMBER, "0")),
            true => {
                return self.unclear(path, "is a path that is only known once the command runs");
            }
        };
        let later = match self
            .machine
            .plan
            .makes_links
            .then(|| self.machine.plan.locate(path, follow_last))
        {
            Some(None) => self.unclear(path, "leads through links that cannot be followed"),
            Some(Some(place)) if place.is_by_new_link => check(&place.real.replace(NUMBER, "0")),
            _ => Ok(()),
        };
        stricter(check(&settled), later)
    }

    fn fill(&self, folder: &str) -> Check {
        if self.is_temporary(folder) {
            return Ok(());
        }
        // That a mode lacks `edit` makes this unclear, like any other change that is not named.
        stricter(
            self.unclear(folder, "gets changes to files that the command does not name"),
            unless(self.file(Access::MakeFolder, folder), is_ungranted),
        )
    }

    fn execute(&self, script: &str) -> Check {
        let real = self.machine.plan.locate(script, true).map(|place| place.real);
        match real.filter(|real| !real.starts_with("/dev/") && !real.starts_with("/proc/")) {
            None => self.unclear(script, "is code that is not in a file"),
            Some(real) if self.machine.plan.writes(&real) => {
                self.unclear(script, "is code that the command itself writes")
            }
            Some(_) if self.is_temporary(script) => {
                self.unclear(script, "is code in the temporary folder")
            }
            Some(_) => Ok(()),
        }
    }

    fn placement(&self, placement: &Placement) -> Check {
        let Placement { kind, from, to, .. } = placement;
        let source = match kind {
            TransferKind::Copy | TransferKind::CopyTree => Ok(()),
            TransferKind::Move => self.file(Access::MoveAway, from),
            TransferKind::SymbolicLink => self.file(Access::WriteTree, from),
            TransferKind::HardLink => {
                let read = self.under_each_name(from, true, |path| {
                    self.judge.search(self.base, path, &Default::default())
                });
                stricter(self.file(Access::WriteTree, from), unless(read, is_ungranted))
            }
        };
        let arrival = self.under_each_name(to, true, |to| {
            let known = match placement.is_new_folder {
                true => self.judge.file(Access::MakeFolder, self.base, to),
                false => self.judge.arrival(self.base, &from.replace(NUMBER, "0"), to),
            };
            let new = placement
                .new_files
                .iter()
                .map(|name| self.file(Access::Write, &value::join(to, name)));
            stricter(known, strictest(new))
        });
        let unknown = if placement.has_unknown_files { self.fill(to) } else { Ok(()) };
        let by_number = if from.contains(NUMBER) {
            self.under_each_name(from, true, |_| Ok(()))
        } else {
            Ok(())
        };
        strictest([source, arrival, unknown, by_number])
    }
}

fn unless(decision: Check, is_excused: impl FnOnce(&Finding) -> bool) -> Check {
    decision.or_else(|objection| if is_excused(&objection) { Ok(()) } else { Err(objection) })
}

/// Excuses what is only a side of another action, and so needs no group of its own.
fn is_ungranted(objection: &Finding) -> bool {
    objection.reason == Reason::GroupNotGranted
}

fn has_extension(path: &str) -> bool {
    let extension = value::base_name(path).rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|extension| extension.starts_with(char::is_alphabetic))
        && !path.contains(['*', '?', '{'])
}
