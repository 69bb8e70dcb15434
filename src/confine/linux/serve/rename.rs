//! Renaming. Moving a folder moves all that is in it.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
};

use rustix::{
    fs::{AtFlags, FileType, RenameFlags, renameat_with, unlinkat},
    io::Errno,
};

use super::super::{
    caller::{Caller, errno},
    permissions::{Tenure, Use},
    resolve::{Entry, Target, own_link},
};
use super::{Reply, Served, Server, visit_contents};
use crate::input::read_within;
use crate::policy::confined::{EntryKind, Operation, git_config, temporary::Creation};

const MAX_GIT_CONFIG_BYTES: usize = 4 << 20;

impl Server<'_> {
    pub(super) fn rename(
        &mut self,
        caller: &Caller<'_>,
        targets: [&Target; 2],
        flags: RenameFlags,
    ) -> Served {
        let [from, to] = targets.map(|target| Entry::named_by(target, caller));
        let from = from?;
        let to = to?;
        let kind = from.kind()?;
        if targets.iter().any(|target| target.ends_in_dots()) {
            return Err(Errno::BUSY);
        }
        if kind != EntryKind::Folder && targets.iter().any(|target| target.must_be_folder()) {
            return Err(Errno::NOTDIR);
        }
        if flags.contains(RenameFlags::NOREPLACE) && to.found.is_some() {
            return Err(Errno::EXIST);
        }
        let is_exchange = flags.contains(RenameFlags::EXCHANGE);
        let identity = |entry: &Entry| entry.found.map(|it| (it.st_dev, it.st_ino));
        // The kernel would leave both names as they are.
        if identity(&from) == identity(&to) {
            return Ok(Reply::Done);
        }
        if flags.is_empty()
            && let Some(settings) = self.new_upstreams(&from, &to)
        {
            return self.save_git_config(caller, [&from, &to], &settings);
        }
        let tenure = if is_exchange {
            self.check_move(caller, &to, &from)?;
            self.check_move(caller, &from, &to)?;
            Tenure::Lasting
        } else if kind == EntryKind::Folder {
            self.check_move(caller, &from, &to)?;
            Tenure::Lasting
        } else {
            self.permissions
                .check(caller, Use { operation: Operation::MoveAway, path: &from.path, kind })?;
            self.permissions.check_new(caller, arrival(&to, kind), Creation::Plain)?
        };
        // A name that was judged as free must still be so.
        let attempt = |flags| {
            caller.act(|| renameat_with(&from.folder, &from.name, &to.folder, &to.name, flags))
        };
        let is_new = to.found.is_none() && flags.is_empty();
        match attempt(if is_new { RenameFlags::NOREPLACE } else { flags }) {
            Err(Errno::EXIST) if is_new => return self.rename(caller, targets, flags),
            // Some network file systems take no flags.
            Err(Errno::INVAL) if is_new => attempt(flags)?,
            outcome => outcome?,
        }
        let noted = self.permissions.note_new(&to, tenure, Some(&from.path));
        self.permissions.note_gone(&from.path);
        noted.map(|()| Reply::Done)
    }

    /// Checks a move to a name that must be able to stay.
    fn check_move(&mut self, caller: &Caller<'_>, from: &Entry, to: &Entry) -> Result<(), Errno> {
        let kind = from.kind()?;
        self.permissions
            .check(caller, Use { operation: Operation::MoveAway, path: &from.path, kind })?;
        self.permissions.check_lasting(caller, arrival(to, kind))?;
        if kind != EntryKind::Folder {
            return Ok(());
        }
        visit_contents(&from.path, |inner, kind| {
            let old = from.path.join(inner);
            let new = to.path.join(inner);
            self.permissions
                .check(caller, Use { operation: Operation::MoveAway, path: &old, kind })?;
            self.permissions
                .check_lasting(caller, Use { operation: Operation::Create, path: &new, kind })
        })
    }

    /// Git's new settings, if this rename puts them in place and they change only upstreams.
    fn new_upstreams(&self, from: &Entry, to: &Entry) -> Option<String> {
        let read = |entry: &Entry| {
            let file =
                entry.hold().ok().filter(|_| entry.file_type() == Some(FileType::RegularFile))?;
            let bytes =
                read_within(File::open(own_link(&file)).ok()?, MAX_GIT_CONFIG_BYTES).ok()?;
            String::from_utf8(bytes).ok()
        };
        if from.path != to.path.with_extension("lock") || !self.permissions.is_git_config(&to.path)
        {
            return None;
        }
        read(from).filter(|after| {
            read(to).is_some_and(|it| git_config::changes_only_upstreams(&it, after))
        })
    }

    /// Saves a copy of what was checked, since the caller may still hold its own file open.
    fn save_git_config(
        &mut self,
        caller: &Caller<'_>,
        [lock, config]: [&Entry; 2],
        settings: &str,
    ) -> Served {
        let folder = own_link(&config.folder);
        let save = || -> std::io::Result<()> {
            let mut copy = tempfile::NamedTempFile::new_in(&folder)?;
            copy.write_all(settings.as_bytes())?;
            let name = Path::new(&config.name);
            copy.as_file().set_permissions(fs::metadata(folder.join(name))?.permissions())?;
            Ok(copy.persist(folder.join(name)).map(drop)?)
        };
        caller.act(|| {
            save().map_err(errno)?;
            unlinkat(&lock.folder, &lock.name, AtFlags::empty())
        })?;
        Ok(Reply::Done)
    }
}

fn arrival(entry: &Entry, kind: EntryKind) -> Use<'_> {
    let operation = if entry.found.is_some() { Operation::Replace } else { Operation::Create };
    Use { operation, path: &entry.path, kind }
}
