//! What is done to a whole folder is done to everything in it.

use super::Gather;
use crate::call::Access;
use crate::config::Group;
use crate::decision::Verdict;
use crate::path::{Kind, Place, join, last_name};
use crate::policy::{Protection, Purpose, Standing, holds_packages};
use crate::workspace::{LastLink, Next, Resolved, Visited, WalkError, walk};

/// With this many findings and a denial among them, more would not be shown or change the verdict.
const ENOUGH_FINDINGS: usize = 100;

impl Gather<'_> {
    /// Walks a folder for as long as the call's budget lasts.
    pub(super) fn walk<State>(
        &mut self,
        top: &Resolved,
        state: State,
        mut visit: impl FnMut(&mut Self, Visited<'_, State>) -> Next<State>,
    ) -> Result<(), WalkError> {
        let budget = self.budget;
        if !budget.allows_slow_work() {
            return Ok(());
        }
        budget.untimed(|| {
            walk(
                top,
                state,
                |entry| if budget.allows_entry() { visit(self, entry) } else { Next::Stop },
            )
        })
    }

    fn has_heard_enough(&self) -> bool {
        let decision = &self.outcome.decision;
        decision.verdict() == Verdict::Deny && decision.findings().len() >= ENOUGH_FINDINGS
    }

    /// Whether any name of the folder is in the workspace, or a checkout lies below it.
    pub(super) fn reaches_workspace(&self, folder: &Resolved) -> bool {
        let mut names = folder.other_names().chain([&folder.real]);
        names.any(|name| matches!(self.layout.place(name), Place::Inside(_)))
            || self.layout.checkouts.any_below(&folder.real)
    }

    pub(super) fn contents(&mut self, access: Access, folder: &Resolved) {
        if self.has_heard_enough() || !self.could_object_below(access, folder) {
            return;
        }
        // Another checkout keeps its own files, wherever it lies.
        let holds_checkout = self.layout.checkouts.any_below(&folder.real);
        let limits_edits = !self.judge.grants(Group::Edit) || self.judge.limits(Group::Edit);
        let standing = if limits_edits && !holds_checkout {
            self.standing_of_folder(access, folder)
        } else {
            Standing::Kept
        };
        let walked = self.walk(folder, standing, |gather, entry| {
            let is_inside = matches!(gather.layout.place(&entry.resolved.real), Place::Inside(_));
            let standing = entry.parent.state;
            if is_inside || !entry.resolved.aliases.is_empty() {
                gather.entry_in(standing, access, Purpose::WithFolder, &entry.resolved);
            }
            if gather.has_heard_enough() {
                Next::Stop
            } else if entry.is_folder() && gather.could_object_below(access, &entry.resolved) {
                Next::Enter(entry.resolved, standing)
            } else {
                Next::GoOn
            }
        });
        self.or_refuse(walked);
    }

    /// A protected name may lie anywhere, so only a few folders need no look inside.
    fn could_object_below(&mut self, access: Access, folder: &Resolved) -> bool {
        if self.layout.checkouts.any_below(&folder.real) {
            return true;
        }
        let Place::Inside(inside) = self.layout.place(&folder.real) else {
            return self.reaches_workspace(folder);
        };
        if access != Access::Remove || self.site.protected.of_tree(&folder.real) != Protection::None
        {
            return true;
        }
        // An `AGENTS.md` among installed packages is a package's own, and is installed again with it.
        let is_installed = holds_packages(last_name(inside.path))
            && !self.judge.may_be_listed_below(inside.path)
            && self.is_output(folder);
        // Deleting a hidden folder needs approval anyway, so only a limit could make its contents matter.
        let is_asked_for = self.judge.hides(inside.path)
            && !self.judge.limits(Group::Edit)
            && !self.is_product(access, folder);
        !(is_installed || is_asked_for)
    }

    /// Tells the edits that `from`, a file or a whole folder, makes when it lands at exactly `to`.
    pub(super) fn arrival(&mut self, base: &str, from: &str, to: &str) {
        for source in self.meanings(base, from, LastLink::Keep) {
            self.arrival_of(&source, base, to);
        }
    }

    /// For a tool that moves what a link leads to.
    pub(super) fn move_of_target(&mut self, base: &str, from: &str, to: &str) {
        for source in self.meanings(base, from, LastLink::Follow) {
            if source.link.is_some() {
                self.resolved(Access::MoveAway, Purpose::Named, &source);
                self.arrival_of(&source, base, to);
            }
        }
    }

    fn arrival_of(&mut self, source: &Resolved, base: &str, to: &str) {
        if source.kind != Kind::Folder {
            // A rename replaces a link, and a copy writes through it. Both its ends must pass.
            return self.file(Access::Write, Purpose::Named, base, to);
        }
        for target in self.meanings(base, to, LastLink::Follow) {
            self.entry(Access::MakeFolder, Purpose::Named, &target);
            let walked = self.walk(source, target, |gather, entry| gather.arriving_entry(&entry));
            self.or_refuse(walked);
        }
    }

    /// The walk's state is the folder that the entry lands in.
    fn arriving_entry(&mut self, entry: &Visited<'_, Resolved>) -> Next<Resolved> {
        let folder = &entry.parent.state;
        let mut target = folder.child(entry.name, Kind::Missing);
        if folder.kind != Kind::Missing {
            let found =
                self.site.resolver.follow(&join(&folder.real, entry.name), LastLink::Follow);
            let Some(mut found) = self.or_refuse(found) else { return Next::Stop };
            found.aliases.append(&mut target.aliases);
            target = found;
        }
        let access = if entry.is_folder() { Access::MakeFolder } else { Access::Write };
        // Outside, an entry that stays under its folder can only draw the folder's own objection.
        if self.reaches_workspace(&target)
            || target.link.is_some()
            || self.site.protected.of_entry(&target.real) != Protection::None
        {
            self.entry(access, Purpose::WithFolder, &target);
        }
        if self.has_heard_enough() {
            Next::Stop
        } else if entry.is_folder() {
            Next::Enter(entry.resolved.clone(), target)
        } else {
            Next::GoOn
        }
    }
}
