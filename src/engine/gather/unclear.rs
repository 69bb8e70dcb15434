//! What can still be found out about the parts of a command that do not name their files.

use foldhash::HashSet;

use super::{Gather, command::Command};
use crate::call::{Access, SearchFilter};
use crate::path::{Absolute, Kind, Place, join, last_name};
use crate::policy::{Fact, FileUse, Needs, Purpose};
use crate::shell::{Reach, Unclear};
use crate::text::Quoted;
use crate::workspace::{LastLink, Next, Resolved, Skipped};

const UNNAMED_CHANGES: &str = "gets changes to files that the command does not name";
/// How many of the files that a formatter may not rewrite are named.
const MAX_EXAMPLES: usize = 5;

/// The files that a formatter is given.
#[derive(Default)]
struct Tally {
    has_permitted: bool,
    refused: Vec<Resolved>,
}

impl Gather<'_> {
    pub(super) fn unclear(&mut self, base: &str, unclear: &Unclear) {
        self.tell(Fact::Unclear(unclear));
        if runs_approval(&unclear.text) {
            self.tell(Fact::Approves);
        }
        let base = self.site.resolver.root.absolute(base);
        let mut seen = HashSet::default();
        for word in possible_paths(&unclear.text).filter(|word| seen.insert(*word)) {
            let path = self.site.resolver.root.in_home(word).unwrap_or_else(|| join(&base, word));
            self.named(&Absolute::new(path), word, unclear.reach);
            // The known end of a computed path, such as `$DIR/.env`, may be anywhere.
            if let Some(end) = word.strip_prefix('/').filter(|end| !end.is_empty()) {
                self.named(&Absolute::new(join(&base, end)), word, unclear.reach);
            }
        }
    }

    /// Goes by the text first, so that most words cost no look at the disk.
    fn named(&mut self, path: &Absolute, word: &str, reach: Reach) {
        let accesses: &[Access] = match reach {
            Reach::Reads => &[Access::Read],
            Reach::Edits => &[Access::Write],
            Reach::Code | Reach::Anything => &[Access::Read, Access::Write],
        };
        for access in accesses {
            let mut file = FileUse::new(*access, self.layout.place(path));
            if *access == Access::Write {
                file.protection = self.site.protected.of_entry(path);
            }
            let as_folder = FileUse { is_folder: true, ..file };
            let objects = |file| !self.judge.decide(Fact::Named(file)).is_allowed();
            if !(objects(file) || objects(as_folder)) || !self.budget.allows_step() {
                continue;
            }
            match path.as_path().metadata() {
                Ok(found) => self.tell(Fact::Named(if found.is_dir() { as_folder } else { file })),
                // A file that is not there can still be made. `item.key` is more likely no file at all.
                Err(_) if *access == Access::Write && is_surely_a_path(word) => {
                    self.tell(Fact::Named(file))
                }
                Err(_) if word.contains("/*.") && matches!(file.place, Place::Inside(_)) => {
                    self.tell(Fact::Named(file))
                }
                Err(_) => {}
            }
        }
    }

    pub(super) fn unclear_path(&mut self, path: &str, does: &str, reach: Reach) {
        let why = format!("{} {does}", Quoted(path));
        self.tell(Fact::Unclear(&Unclear { why, reach, text: String::new(), advice: "" }));
    }

    /// A command in a language that is not read.
    pub(super) fn unread_command(&mut self, text: &str) {
        self.tell(Fact::Command(Needs::Command));
        let why = "it is not Bash".to_owned();
        let advice = "Use the Bash tool or the file tools.";
        self.unclear(
            self.call.cwd,
            &Unclear { why, reach: Reach::Anything, text: text.to_owned(), advice },
        );
    }

    /// Files are added to or deleted from a folder, and which is not known.
    pub(super) fn fill(&mut self, command: Command<'_>, path: &str) {
        let found = command
            .disk
            .locate(path, LastLink::Follow)
            .map(|found| Resolved::plain(found.real, Kind::Folder));
        if let Some(folder) = found
            && (self.site.is_temporary(&self.layout, &folder.real) || self.is_open_product(&folder))
        {
            return;
        }
        self.unclear_path(path, UNNAMED_CHANGES, Reach::Edits);
        self.touched(command, Access::MakeFolder, Purpose::Aside, path);
    }

    fn is_open_product(&mut self, folder: &Resolved) -> bool {
        let Place::Inside(inside) = self.layout.place(&folder.real) else { return false };
        let could_matter = self.judge.minds(Reach::Edits) || self.judge.hides(inside.path);
        could_matter && !self.judge.may_be_listed_below(inside.path) && self.is_output(folder)
    }

    /// A formatter is given a file, a folder, or a glob that it expands by itself.
    pub(super) fn rewrite(&mut self, command: Command<'_>, path: &str) {
        let glob_at = path.find(['*', '?', '{', '[']).filter(|_| !command.disk.exists(path));
        let is_new_file = glob_at.is_none() && !command.disk.exists(path) && has_extension(path);
        if command.disk.is_file(path) || is_new_file {
            return self.touched(command, Access::Write, Purpose::Named, path);
        }
        let mut filter = SearchFilter::default();
        let mut folder = path;
        if let Some(at) = glob_at {
            let (start, _) = path.split_at(at);
            let (fixed, pattern) = path.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
            filter.globs = vec![pattern.to_owned(), format!("/{pattern}/**")];
            folder = if fixed.is_empty() { "." } else { fixed };
        }
        let found = command.disk.locate(folder, LastLink::Follow);
        let is_known = |top: &Resolved| {
            command.disk.is_lasting_folder(folder)
                && !command.disk.adds_to(&top.real)
                && matches!(self.layout.place(&top.real), Place::Inside(_))
        };
        match found.map(|found| Resolved::plain(found.real, Kind::Folder)).filter(is_known) {
            Some(top) => self.rewrite_folder(command, path, &top, &filter),
            None => self.fill(command, folder),
        }
    }

    fn rewrite_folder(
        &mut self,
        command: Command<'_>,
        path: &str,
        top: &Resolved,
        filter: &SearchFilter,
    ) {
        let Ok(skipped) = Skipped::new(filter, &top.real, &top.real) else {
            return self.fill(command, path);
        };
        let minds_a_mixture = self.judge.minds(Reach::Edits);
        let mut tally = Tally::default();
        let walked = self.walk(top, (), |gather, entry| {
            if entry.name == ".git" || skipped.skips(&entry.resolved.real, entry.is_folder()) {
                return Next::GoOn;
            }
            if entry.is_folder() {
                let is_skipped = minds_a_mixture && gather.is_output(&entry.resolved);
                return if is_skipped { Next::GoOn } else { Next::Enter(entry.resolved, ()) };
            }
            let file = if entry.is_link {
                let found = gather.site.resolver.follow(&entry.resolved.real, LastLink::Follow);
                let Some(found) = gather.or_refuse(found) else { return Next::Stop };
                found
            } else {
                entry.resolved
            };
            if gather.permits(Access::Write, Purpose::Named, &file) {
                tally.has_permitted = true;
            } else if tally.refused.len() < MAX_EXAMPLES && !gather.is_product(Access::Write, &file)
            {
                tally.refused.push(file);
            }
            let is_settled = tally.has_permitted && !(minds_a_mixture && tally.refused.is_empty());
            if is_settled { Next::Stop } else { Next::GoOn }
        });
        self.or_refuse(walked);
        match (tally.has_permitted, tally.refused.first()) {
            (_, None) => {}
            (false, Some(_)) => {
                for file in &tally.refused {
                    self.entry(Access::Write, Purpose::Named, file);
                }
            }
            (true, Some(example)) => {
                let example = Quoted(self.layout.place(&example.real).name());
                let does = format!(
                    "is rewritten, and holds files that this mode may not edit, such as {example}"
                );
                self.unclear_path(path, &does, Reach::Edits);
            }
        }
    }
}

/// The words of some code that could be paths: those in quotes, and bare ones with a dot or slash.
fn possible_paths(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(['"', '\'', '`']).flat_map(|piece| {
        let is_quoted_whole = piece.len() < text.len();
        let words = piece.split(|c: char| c.is_whitespace() || "<>|;&,=".contains(c));
        words.filter(move |word| {
            word.contains(['.', '/']) || (is_quoted_whole && word.len() == piece.len())
        })
    });
    let is_path = |word: &&str| {
        !word.is_empty()
            && word.len() < 1024
            && !word.contains(['(', ')', '[', ']'])
            && !word.contains("://")
    };
    words.map(|word| word.trim_end_matches(['\\', '*'])).filter(is_path)
}

fn is_surely_a_path(word: &str) -> bool {
    word.starts_with('.') || word.contains('/') || crate::policy::is_protected(word)
}

/// Whether some code has the words of a command that answers a request for approval.
fn runs_approval(text: &str) -> bool {
    text.split("modegate").skip(1).any(|rest| {
        let next = rest.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
        !rest.starts_with(['/', '.', '-', '_'])
            && matches!(next, Some("approve" | "reject" | "console"))
    })
}

/// A name without an extension that is not there may be a package, or a pattern of the tool's own.
fn has_extension(path: &str) -> bool {
    last_name(path)
        .rsplit_once('.')
        .is_some_and(|(_, extension)| extension.starts_with(char::is_alphabetic))
}
