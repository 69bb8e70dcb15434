//! The rules of one of git's ignore files, matched as git matches them.

use std::{
    cell::OnceCell,
    env,
    path::{Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Checkout, EntryType, Error, Result, config::ConfigFile, read_regular};

/// Read at once, so that a later change does not count, but compiled only when first asked.
#[derive(Default)]
pub(super) struct IgnoreRules {
    path: PathBuf,
    text: String,
    compiled: OnceCell<std::result::Result<Gitignore, ignore::Error>>,
}

impl IgnoreRules {
    pub fn read(path: &Path) -> Result<Self> {
        let text = String::from_utf8_lossy(&read_regular(path)?.unwrap_or_default()).into_owned();
        Ok(Self { path: path.to_owned(), text, compiled: OnceCell::new() })
    }

    /// The repository's `info/exclude`, and then the user's own file, which it overrides.
    pub fn excludes(
        checkout: &Checkout,
        config: &ConfigFile,
        home: Option<&Path>,
    ) -> Result<Vec<Self>> {
        let mut rules = vec![Self::read(&checkout.common_dir.join("info/exclude"))?];
        // The user's files may be out of reach or switched off with /dev/null. Git goes on too.
        let own = users_file(config, home).map(|file| Self::read(&checkout.root.join(file)));
        rules.extend(own.and_then(Result::ok));
        Ok(rules)
    }

    /// Whether the last rule that names `path` itself ignores it. The path counts from the rules'
    /// folder.
    pub fn ignores(&self, path: &Path, kind: EntryType) -> Result<Option<bool>> {
        if self.text.is_empty() {
            return Ok(None);
        }
        match self.compiled.get_or_init(|| compile(&self.text)) {
            Ok(rules) => {
                let found = rules.matched(path, kind == EntryType::Folder);
                Ok((!found.is_none()).then_some(found.is_ignore()))
            }
            Err(error) => Err(Error::Unreadable {
                path: self.path.clone(),
                cause: std::io::Error::other(error.clone()),
            }),
        }
    }
}

fn compile(text: &str) -> std::result::Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for line in text.trim_start_matches('\u{feff}').lines() {
        // Braces are plain characters to git. A line that is not valid matches nothing.
        builder.add_line(None, &line.replace('{', r"\{").replace('}', r"\}")).ok();
    }
    builder.build()
}

fn users_file(config: &ConfigFile, home: Option<&Path>) -> Option<PathBuf> {
    let setting = |config: &ConfigFile| config.get("core", "excludesfile");
    let setting_in = |file: PathBuf| setting(&ConfigFile::read(&file).ok()?);
    let folder = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let folder = folder.map(PathBuf::from).or_else(|| Some(home?.join(".config")));
    let named = setting(config)
        .or_else(|| setting_in(home?.join(".gitconfig")))
        .or_else(|| setting_in(folder.as_ref()?.join("git/config")));
    let Some(named) = named else { return Some(folder?.join("git/ignore")) };
    match named.strip_prefix("~/") {
        Some(rest) => Some(home?.join(rest)),
        None => Some(PathBuf::from(&named)),
    }
}
