//! The rules on one file or folder.

use smallvec::SmallVec;

use super::{Actor, Area, FileUse, Judge, Protection, Purpose, Standing};
use crate::call::Access;
use crate::config::{Group, Located};
use crate::decision::{Decision, Verdict};
use crate::path::{Inside, Place, last_name};
use crate::policy::{HidingLine, Rights, is_protected, is_secret};

/// A rule that a file breaks. Far cheaper to find than its message.
#[derive(Clone, Copy)]
pub(super) enum Breach<'a> {
    NoGroup(&'a Rights, Group),
    /// The mode has a `fileRegex`, and no path outside the workspace can match one.
    OutsideLimit(&'a Rights, Group),
    Restricted(&'a Rights, Group),
    /// The `fileRegex` ran out of steps.
    TooCostly(&'a Rights, Group),
    Listed(&'a Rights, Group, Verdict, &'a Located<String>),
    Hidden(Verdict, HidingLine<'a>),
    Secret,
    Outside,
    OtherCheckout,
    Protected,
    Guarded,
    WholeCheckout,
}

type Breaches<'a> = SmallVec<Breach<'a>, 2>;

impl Breach<'_> {
    /// Whether both only need approval, and for the same reason.
    fn asks_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Listed(_, _, Verdict::Ask, one), Self::Listed(_, _, Verdict::Ask, other)) => {
                one.at == other.at
            }
            (Self::Hidden(Verdict::Ask, _), Self::Hidden(Verdict::Ask, _))
            | (Self::Outside, Self::Outside)
            | (Self::OtherCheckout, Self::OtherCheckout)
            | (Self::Protected, Self::Protected) => true,
            _ => false,
        }
    }
}

impl<'a> Judge<'a> {
    /// Whether nothing objects to `file`.
    pub fn permits(&self, file: FileUse<'_>) -> bool {
        self.breaches(file).is_empty()
    }

    pub(super) fn file(&self, file: FileUse<'_>, decision: &mut Decision) {
        let mut breaches = self.breaches(file);
        // Whoever approves for a folder does so for all in it, and need not be told of each file.
        if file.purpose == Purpose::WithFolder
            && !breaches.is_empty()
            && let Place::Inside(inside) = file.place
            && !inside.path.is_empty()
        {
            let path = inside.path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let place = Place::Inside(Inside { path, ..inside });
            let of_folder = self.breaches(FileUse {
                is_folder: true,
                standing: file.standing,
                ..FileUse::new(file.access, place)
            });
            breaches.retain(|breach| !of_folder.iter().any(|other| breach.asks_as(other)));
        }
        breaches.into_iter().for_each(|breach| decision.add(*self.explain(breach, file)));
    }

    fn breaches(&self, file: FileUse<'_>) -> Breaches<'a> {
        let mut found = Breaches::new();
        let group = file.access.group();
        match file.place {
            _ if file.area == Area::AgentsOwn && self.actor == Actor::Tool => {
                self.require(group, file, &mut found);
            }
            Place::Inside(inside) => self.inside(file, inside, &mut found),
            Place::Outside(_) if file.is_alias => {}
            Place::Outside(path)
                if self.actor != Actor::Tool && is_open_device(file.access, path) => {}
            Place::Outside(_) => self.outside(file, &mut found),
        }
        if group == Group::Edit {
            match file.protection {
                Protection::None => {}
                Protection::Protected => found.push(Breach::Protected),
                Protection::Guarded => found.push(Breach::Guarded),
            }
        }
        if self.shows_secret(file)
            && !found.iter().any(|breach| matches!(breach, Breach::Hidden(..)))
        {
            found.push(Breach::Secret);
        }
        found
    }

    fn require(&self, group: Group, file: FileUse<'_>, found: &mut Breaches<'a>) {
        if !matches!(file.purpose, Purpose::Aside | Purpose::Searched) {
            let lacking = self.rights.iter().filter(|rights| !rights.grants(group));
            found.extend(lacking.map(|rights| Breach::NoGroup(rights, group)));
        }
    }

    fn inside(&self, file: FileUse<'_>, inside: Inside<'_>, found: &mut Breaches<'a>) {
        let group = file.access.group();
        let is_product = self.is_product(file);
        if !is_product {
            self.require(group, file, found);
        }
        // A product's name is no reason to bring it out from where it is hidden.
        let may_be_hidden = !is_product
            || file.standing == Standing::Disposable
            || matches!(file.access, Access::MoveAway | Access::WriteTree);
        if may_be_hidden && let Some(line) = self.hidden.line(inside.path, file.is_folder) {
            found.push(Breach::Hidden(self.verdict_if_hidden(file, inside.path), line));
        }
        for rights in &self.rights {
            if !is_product {
                self.held_to_regex(rights, group, file, inside.path, found);
            }
            found.extend(listed(rights, group, inside.path, file.is_folder));
            // A new name must not bring a file out from under the limits on reading.
            if file.access == Access::MoveAway {
                self.held_to_regex(rights, Group::Read, file, inside.path, found);
                found.extend(listed(rights, Group::Read, inside.path, file.is_folder));
            }
        }
        if group == Group::Edit {
            if inside.path.is_empty() && file.access == Access::Remove && !self.is_trusted() {
                found.push(Breach::WholeCheckout);
            }
            if inside.is_in_other_checkout {
                found.push(Breach::OtherCheckout);
            }
            if is_protected(inside.path) {
                found.push(Breach::Protected);
            }
        }
    }

    /// Hidden folders are mostly build output, which people do want deleted.
    fn verdict_if_hidden(&self, file: FileUse<'_>, path: &str) -> Verdict {
        let goes_with_hidden_folder = || {
            file.purpose == Purpose::WithFolder
                && path.rsplit_once('/').is_some_and(|(folder, _)| self.hidden.hides(folder, true))
        };
        if file.access == Access::Remove && (file.is_folder || goes_with_hidden_folder()) {
            Verdict::Ask
        } else {
            Verdict::Deny
        }
    }

    fn held_to_regex(
        &self,
        rights: &'a Rights,
        group: Group,
        file: FileUse<'_>,
        path: &str,
        found: &mut Breaches<'a>,
    ) {
        if file.is_folder || file.is_alias {
            return;
        }
        match self.policy.regex_admits(rights, group, path) {
            Ok(true) => {}
            Ok(false) => found.push(Breach::Restricted(rights, group)),
            Err(_) => found.push(Breach::TooCostly(rights, group)),
        }
    }

    fn outside(&self, file: FileUse<'_>, found: &mut Breaches<'a>) {
        let group = file.access.group();
        let is_scratch = matches!(file.area, Area::Temporary | Area::Writable);
        if is_scratch && self.actor != Actor::Tool {
            return;
        }
        self.require(group, file, found);
        let is_open = match file.area {
            Area::Temporary | Area::Writable => true,
            Area::Readable | Area::AgentsOwn => group == Group::Read,
            Area::Ordinary => false,
        };
        let before = found.len();
        for rights in &self.rights {
            // What a mode may write there, it may read back.
            let is_own = (is_scratch || file.area == Area::AgentsOwn)
                && is_open
                && rights.grants(Group::Edit);
            if rights.regex(group).is_some() && !is_own {
                found.push(Breach::OutsideLimit(rights, group));
            }
        }
        if !is_open && found.len() == before {
            found.push(Breach::Outside);
        }
    }

    fn shows_secret(&self, file: FileUse<'_>) -> bool {
        let is_shown = file.access == Access::Read
            && matches!(file.purpose, Purpose::Named | Purpose::Aside)
            && !file.is_folder
            && self.actor != Actor::Program;
        is_shown
            && match file.place {
                Place::Inside(Inside { path, .. }) => {
                    is_secret(last_name(path)) && !self.hidden.lifts(path)
                }
                Place::Outside(path) => is_secret(last_name(path)),
            }
    }

    /// Whether a command edits a build product, which it may in any mode.
    pub fn is_product(&self, file: FileUse<'_>) -> bool {
        let is_one = match file.standing {
            Standing::Kept => false,
            Standing::Untracked => self.names_as_product(file),
            Standing::Disposable | Standing::Output => true,
        };
        is_one
            && self.actor != Actor::Tool
            && file.access.group() == Group::Edit
            && self.may_be_product(file)
    }

    /// What is protected or on a `deny` list is never a build product.
    pub fn may_be_product(&self, file: FileUse<'_>) -> bool {
        let Place::Inside(Inside { path, .. }) = file.place else { return false };
        let is_denied = |rights: &&Rights| {
            [Group::Read, Group::Edit].into_iter().any(|group| {
                matches!(
                    listed(rights, group, path, file.is_folder),
                    Some(Breach::Listed(_, _, Verdict::Deny, _))
                )
            })
        };
        !path.is_empty()
            && file.protection == Protection::None
            && !is_protected(path)
            && !self.rights.iter().any(is_denied)
    }

    /// Whether a mode's `products` name the file, and no other mode would have to be overruled.
    pub fn names_as_product(&self, file: FileUse<'_>) -> bool {
        let Place::Inside(Inside { path, .. }) = file.place else { return false };
        let names = |rights: &&Rights| rights.products().matching(path, file.is_folder).is_some();
        let may_edit = |rights: &&Rights| {
            rights.grants(Group::Edit)
                && self.policy.regex_admits(rights, Group::Edit, path) == Ok(true)
        };
        self.rights.iter().any(names)
            && self.rights.iter().all(|rights| names(rights) || may_edit(rights))
    }

    pub fn hides(&self, folder: &str) -> bool {
        self.hidden.hides(folder, true)
    }

    /// Whether some file under `folder` could be one that the modes may not read.
    pub fn may_be_unreadable_below(&self, folder: &str) -> bool {
        let is_limited = |rights: &&Rights| {
            rights.regex(Group::Read).is_some() || rights.may_list_below(Group::Read, folder)
        };
        self.hidden.globs().any(|globs| globs.may_match_below(folder))
            || self.rights.iter().any(is_limited)
    }

    /// Whether an `ask` or `deny` entry on files could match something under `folder`.
    pub fn may_be_listed_below(&self, folder: &str) -> bool {
        let groups = [Group::Read, Group::Edit];
        self.rights
            .iter()
            .any(|rights| groups.iter().any(|group| rights.may_list_below(*group, folder)))
    }

    /// Inline code and computed paths cannot be judged, but a name that stands in them can.
    pub(super) fn named_in_code(&self, file: FileUse<'_>, decision: &mut Decision) {
        if self.is_confined || self.is_trusted() {
            return;
        }
        for breach in self.breaches(file) {
            decision.note(self.explain_named(breach, file));
        }
    }
}

fn listed<'a>(rights: &'a Rights, group: Group, path: &str, is_folder: bool) -> Option<Breach<'a>> {
    let lists = rights.file_lists(group).filter(|_| !path.is_empty())?;
    let grant = rights.mode.grant(group)?;
    if let Some(index) = lists.deny.matching(path, is_folder) {
        return Some(Breach::Listed(rights, group, Verdict::Deny, grant.deny.get(index)?));
    }
    let index = lists.ask.matching(path, is_folder)?;
    Some(Breach::Listed(rights, group, Verdict::Ask, grant.ask.get(index)?))
}

/// Writing to another descriptor would reopen a file that the command only opened for reading.
fn is_open_device(access: Access, path: &str) -> bool {
    let Some(device) = path.strip_prefix("/dev/").or_else(|| path.strip_prefix("/proc/self/"))
    else {
        return false;
    };
    let is_descriptor =
        || device.strip_prefix("fd/").is_some_and(|number| number.parse::<u32>().is_ok());
    match device {
        _ if !access.follows_link() => false,
        "null" | "zero" | "full" | "tty" | "random" | "urandom" => true,
        "stdout" | "stderr" | "fd/1" | "fd/2" => true,
        _ => access.group() == Group::Read && (device == "stdin" || is_descriptor()),
    }
}
