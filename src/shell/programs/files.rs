//! The arguments that name files.

use super::model::{Role, Switch};
use super::{REWRITES, Run};
use crate::call::{Access, patch};
use crate::shell::Effect;
use crate::shell::value::{self, base_name, is_known, is_nearly_known, name_length};

/// The file that one of curl's data arguments names: `@file`, `name=@file;type=x`, `name=<file` or `name@file`.
pub(super) fn data_file(data: &str) -> Option<&str> {
    let (before, file) = data.split_once(['@', '<'])?;
    let name = before
        .strip_suffix('=')
        .or(data.get(before.len()..)?.starts_with('@').then_some(before))?;
    name.chars()
        .all(|c| c.is_alphanumeric() || "_-[]".contains(c))
        .then(|| file.split(';').next().unwrap_or(file).trim_matches('"'))
}

fn is_build_product(path: &str) -> bool {
    let extension = base_name(path).rsplit_once('.').map(|(_, extension)| extension);
    extension.is_none_or(|extension| {
        matches!(
            extension,
            "o" | "a" | "so" | "dylib" | "dll" | "exe" | "out" | "bin" | "wasm" | "test"
        )
    })
}

impl Run<'_, '_> {
    pub(super) fn file(&mut self, access: Access, path: &str) {
        self.touch(path, |path| Effect::File(access, path));
    }

    pub(super) fn file_argument(&mut self, role: Role, value: &str) {
        let is_settled = is_known(value) && is_known(&self.folder);
        match role {
            Role::Read
            | Role::Count
            | Role::Maybe
            | Role::Write
            | Role::Archive
            | Role::Rewrite
                if value == "-" => {}
            Role::Input
                if name_length(value) > 0
                    && value
                        .get(name_length(value)..)
                        .is_some_and(|rest| rest.starts_with('=')) => {}
            Role::Input => self.argument(Role::Read, value),
            Role::Name if is_settled => {
                self.touch(value, Effect::Look);
                self.print_names(value);
            }
            Role::Name => self.shell.emit(Effect::Act),
            Role::Count | Role::Maybe if !is_settled => self.shell.emit(Effect::Act),
            Role::Read | Role::Count => self.file(Access::Read, value),
            Role::Maybe => self.touch(value, Effect::Mention),
            Role::Data => {
                data_file(value).into_iter().for_each(|file| self.file_argument(Role::Read, file))
            }
            Role::Assigned => match value.split_once('=') {
                Some(("if", path)) => self.file(Access::Read, path),
                Some(("of", path)) => self.file(Access::Write, path),
                Some((name, _)) if is_known(name) => {}
                _ => self.unclear("has an operand that is not understood"),
            },
            Role::Archive => {
                let access = if self.has(Switch::Creates) { Access::Write } else { Access::Read };
                self.shell.touch(&self.world.folder, value, |path| Effect::File(access, path));
            }
            Role::Url => self.url(value),
            Role::Patch => {
                let touched = patch::touched(value);
                // An expansion in a patch could hold headers of its own.
                if touched.is_empty() || !is_nearly_known(value) {
                    self.unclear("applies a patch that cannot be seen");
                }
                touched.into_iter().for_each(|(access, path)| self.file(access, path));
            }
            Role::Write => self.file(Access::Write, value),
            _ => {
                if role == Role::Update {
                    self.touch(value, Effect::Mention);
                }
                if !self.arguments.is_dry() {
                    self.changed_file(role, value);
                }
            }
        }
    }

    fn changed_file(&mut self, role: Role, path: &str) {
        match role {
            Role::Product if is_build_product(path) => {}
            Role::Product => self.file(Access::Write, path),
            Role::Change => self.file(
                if self.has(Switch::Recursive) { Access::WriteTree } else { Access::Write },
                path,
            ),
            Role::Remove | Role::Rewrite
                if self.name.starts_with("git ")
                    && (path.starts_with(':') || path.contains(['*', '?', '[', '\\'])) =>
            {
                self.unclear(REWRITES)
            }
            Role::Remove => self.file(Access::Remove, path),
            Role::Rewrite => self.touch(path, Effect::Rewrite),
            Role::Fill => self.touch(path, Effect::Fill),
            Role::Make => {
                self.file(Access::MakeFolder, path);
                let folder = value::join(&self.folder, path);
                let has_parent = |run: &mut Self| {
                    let parent = folder
                        .trim_end_matches('/')
                        .rsplit_once('/')
                        .map_or("", |(parent, _)| parent);
                    run.has(Switch::Recursive)
                        || run.world.has_made(parent, run.shell.upsets)
                        || run.shell.host.enter(parent).1
                };
                // A mode may keep the folder from being entered.
                if self.shell.uses_folders
                    && self.arguments.values.is_empty()
                    && is_known(&folder)
                    && has_parent(self)
                    && self.shell.host.can_make(&folder)
                {
                    self.shell.made.push(folder);
                }
            }
            Role::Update => {
                self.file(Access::Write, path);
                match self.arguments.value(Role::Suffix).unwrap_or_default() {
                    "" => {}
                    suffix if suffix.contains(['*', '/']) => {
                        self.unclear("names its backups by a pattern")
                    }
                    suffix => self.file(Access::Write, &[path, suffix].concat()),
                }
            }
            Role::Zip if base_name(path).contains('.') || path == "-" => {
                self.file_argument(Role::Write, path)
            }
            Role::Zip => self.file(Access::Write, &format!("{path}.zip")),
            Role::Revision if path != "HEAD" => self.unclear(REWRITES),
            Role::Packed => self.pack(path),
            _ => {}
        }
    }

    fn pack(&mut self, path: &str) {
        let suffix = match self.name {
            "gzip" | "gunzip" => ".gz",
            "bzip2" | "bunzip2" => ".bz2",
            "xz" | "unxz" => ".xz",
            _ => ".zst",
        };
        let packed = [path, suffix].concat();
        let result = if self.has(Switch::Decompresses) || self.name.contains("un") {
            path.strip_suffix(suffix)
        } else {
            Some(&*packed)
        };
        self.file(Access::Read, path);
        if !self.has(Switch::Keeps) {
            self.file(Access::Remove, path);
        }
        match result {
            Some(result) => self.file(Access::Write, result),
            None => self.unclear("writes a file that it does not name"),
        }
    }

    fn url(&mut self, url: &str) {
        if url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
            match url
                .get(5..)
                .and_then(|rest| rest.strip_prefix("//"))
                .filter(|path| path.starts_with('/') && !path.contains(['%', '{', '[', '?', '#']))
            {
                Some(path) => self.file(
                    if self.has(Switch::Creates) { Access::Write } else { Access::Read },
                    path,
                ),
                None => self.unclear("has a file URL that is not understood"),
            }
        }
        if self.has(Switch::Saves) && !self.arguments.is_dry() {
            let folder = self.arguments.value(Role::Target).unwrap_or(".");
            let name = url
                .split_once("://")
                .map_or(url, |(_, rest)| rest)
                .rsplit_once('/')
                .map(|(_, name)| name);
            if let Some(name) =
                name.filter(|name| !name.is_empty() && !name.contains(['%', '{', '[', '?', '#']))
            {
                self.file(Access::Write, &value::join(folder, name));
                // wget numbers the new file if the name is taken.
                if self.name != "wget" {
                    return;
                }
            }
            self.touch(folder, Effect::Fill);
        }
    }
}
