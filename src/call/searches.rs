//! The part of a catalogue entry for a tool that searches the content of files.

use serde::Deserialize;

use super::{
    CallError, SearchFilter,
    arguments::{Arguments, Texts},
    patch::is_blank,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Searches {
    path: String,
    glob: Option<String>,
    /// Blanks, and commas outside braces, separate several globs.
    #[serde(default)]
    glob_is_list: bool,
    /// The tool is known to count a glob from the searched folder, and never from the current one.
    #[serde(default)]
    glob_from_path: bool,
    #[serde(default)]
    skips_git_ignored: bool,
    #[serde(default)]
    follows_links: bool,
    /// An argument that turns `skips_git_ignored` off.
    no_ignore: Option<String>,
}

impl Searches {
    pub fn folders<'a>(&self, arguments: &Arguments<'a>) -> Result<Texts<'a>, CallError> {
        if self.path.contains('[') {
            return arguments.texts(std::slice::from_ref(&self.path));
        }
        Ok(arguments.text(&self.path)?.into_iter().collect())
    }

    pub fn filter(&self, arguments: &Arguments<'_>) -> Result<SearchFilter, CallError> {
        let globs: Vec<String> = match arguments.optional(&self.glob)? {
            Some(list) if self.glob_is_list => {
                list.split(is_blank).flat_map(split_at_commas).collect()
            }
            glob => glob.into_iter().map(String::from).collect(),
        };
        let no_ignore = self.no_ignore.as_ref().is_some_and(|key| arguments.may_be_true(key));
        let skips_git_ignored = self.skips_git_ignored && !no_ignore;
        Ok(SearchFilter {
            globs_from_cwd_too: !self.glob_from_path && globs.iter().any(|glob| glob.contains('/')),
            globs,
            skips_git_ignored,
            follows_links: self.follows_links,
            ..SearchFilter::default()
        })
    }
}

fn split_at_commas(globs: &str) -> impl Iterator<Item = String> {
    let mut depth = 0_usize;
    let is_separator = move |c| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c == ',' && depth == 0
    };
    globs.split(is_separator).filter(|glob| !glob.is_empty()).map(String::from)
}
