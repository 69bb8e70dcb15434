//! Searches of folders, and the files that they skip.

use std::rc::Rc;

use ignore::types::TypesBuilder;

use super::Run;
use super::model::{Role, Switch};
use crate::call::{Access, SearchFilter};
use crate::shell::run::{Listing, Shell};
use crate::shell::value::{self, FOUND, UNKNOWN, is_known, is_nearly_known};
use crate::shell::{Effect, Search};

const MAX_LISTED_SEARCHES: usize = 64;
const WALK_COST: usize = 8192;

/// Whether a pattern for a name means the same as one of ripgrep's globs.
pub(super) fn is_plain_name(pattern: &str) -> bool {
    is_known(pattern)
        && !pattern.is_empty()
        && !pattern.contains(['/', '{', '}', '\\', '!', '#', ' ', '['])
}

impl Shell<'_> {
    /// Adds files to those that [`FOUND`] stands for, and gives the mark for one of them.
    pub(in crate::shell) fn find_in(&mut self, listing: &Listing) -> char {
        if self.found.len() + listing.len() > MAX_LISTED_SEARCHES {
            return UNKNOWN;
        }
        self.found.extend_from_slice(listing);
        FOUND
    }
}

impl Run<'_, '_> {
    pub(super) fn search(&mut self, path: &str) {
        if path == "-" {
        } else if self.has(Switch::Recursive) {
            self.search_with(path, self.filter());
        } else {
            self.touch(path, |path| Effect::File(Access::Read, path));
        }
        self.print_names(path);
    }

    pub(super) fn search_with(&mut self, path: &str, filter: SearchFilter) {
        let folder =
            if is_nearly_known(&self.folder) { self.folder.to_string() } else { String::new() };
        let relative = value::join("", path);
        self.shell.spend(WALK_COST);
        self.touch(path, |_| Effect::Search(Box::new(Search { folder, path: relative, filter })));
    }

    /// Notes that the program prints the names of some files at or under `path`, if it does.
    pub(super) fn print_names(&mut self, path: &str) {
        if self.has(Switch::PrintsNames) {
            let is_pattern = path.contains(['*', '?', '[', ':']);
            let mut filter = self.filter();
            filter.globs.extend(
                (is_pattern && is_plain_name(path) && !path.contains(':')).then(|| path.to_owned()),
            );
            let path = if is_pattern { "." } else { path }.to_owned();
            Rc::make_mut(self.shell.printed.get_or_insert_default()).push(Search {
                folder: self.folder.to_string(),
                path,
                filter,
            });
        }
    }

    /// Reads any of the files that an earlier program listed.
    pub(super) fn read_found(&mut self, role: Role) {
        // A count shows no more of a file than the listing did.
        if role == Role::Count {
            return;
        }
        for search in self.shell.found.clone() {
            if search.folder != self.folder {
                return self.unclear("reads files that were listed from another folder");
            }
            // A listed folder would be searched in full, and a listed link is read through.
            let globs = if self.has(Switch::Recursive) { Vec::new() } else { search.filter.globs };
            self.search_with(
                &search.path,
                SearchFilter { globs, follows_links: true, ..search.filter },
            );
        }
    }

    pub(super) fn filter(&self) -> SearchFilter {
        SearchFilter {
            globs: if self.has(Switch::Unfiltered) { None } else { self.globs() }
                .unwrap_or_default(),
            skips_git_ignored: self.has(Switch::SkipsIgnored),
            skips_dot_files: self.has(Switch::SkipsDots),
            follows_links: self.has(Switch::FollowsLinks),
            ..SearchFilter::default()
        }
    }

    /// The program's filters as ripgrep's globs. `None` if they may let through more than is known.
    fn globs(&self) -> Option<Vec<String>> {
        let (mut globs, mut folders) = (Vec::new(), Vec::new());
        for (index, (role, pattern)) in self.arguments.values.iter().enumerate() {
            let name = pattern.trim_end_matches('/');
            match role {
                Role::Glob if is_known(pattern) => globs.push((*pattern).to_owned()),
                Role::Glob => return Some(vec!["*".to_owned()]),
                Role::Type => drop(globs.splice(..0, type_globs(pattern)?)),
                Role::Include => {
                    globs.push(if is_plain_name(pattern) { pattern } else { "*" }.to_owned())
                }
                Role::Exclude => {
                    // Unless grep's first filter is an inclusion, it takes files that none matches.
                    globs.extend(globs.is_empty().then(|| "*".to_owned()));
                    globs.extend(is_plain_name(pattern).then(|| format!("!{pattern}")));
                }
                Role::ExcludeFolder if is_plain_name(name) => folders.push(format!("!{name}/")),
                // tar applies an exclusion only to the operands after it.
                Role::Skip if is_plain_name(name) && index < self.arguments.leading_values => {
                    folders.push(format!("!{pattern}"))
                }
                _ => {}
            }
        }
        // grep's `--exclude` spares folders of that name.
        globs.extend(self.arguments.value(Role::Exclude).map(|_| "*/".to_owned()));
        Some([globs, folders].concat())
    }
}

fn type_globs(name: &str) -> Option<Vec<String>> {
    let types = TypesBuilder::new().add_defaults().definitions();
    Some(types.iter().find(|known| known.name() == name)?.globs().to_vec())
}
