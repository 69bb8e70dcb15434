//! Where policy is looked for.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::config::BRANDS;

/// The default holds nothing from the environment; see [`Options::from_environment`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A call that names no workspace gets the first.
    pub workspaces: Vec<PathBuf>,
    /// The first of these to hold a `custom_modes` file is the global folder.
    pub global_folders: Vec<PathBuf>,
    /// Read only this brand's files.
    pub brand: Option<&'static str>,
    pub ceiling: Option<PathBuf>,
    pub tools: Option<PathBuf>,
    /// Folders outside the workspace that may be read without asking.
    pub allow_read: Vec<PathBuf>,
    /// Folders outside the workspace that may be changed without asking.
    pub allow_write: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    pub temporary_folders: Vec<PathBuf>,
    /// Where modegate keeps what it remembers between runs.
    pub state_folder: Option<PathBuf>,
    /// Files that no call may change, besides the ceiling and the tools file.
    pub guarded: Vec<PathBuf>,
}

impl Options {
    /// The current folder as the workspace, and this user's usual folders.
    pub fn from_environment() -> Self {
        let config = user_folder("XDG_CONFIG_HOME", ".config");
        let editor = match cfg!(target_os = "macos") {
            true => env::home_dir().map(|home| home.join("Library/Application Support")),
            false => config.clone(),
        };
        let extensions = ["rooveterinaryinc.roo-cline", "kilocode.kilo-code"]
            .into_iter()
            .filter_map(|extension| {
                Some(
                    editor
                        .as_ref()?
                        .join("Code/User/globalStorage")
                        .join(extension)
                        .join("settings"),
                )
            });
        Self {
            workspaces: vec![".".into()],
            global_folders: config
                .iter()
                .map(|config| config.join("modegate"))
                .chain(extensions)
                .collect(),
            allow_read: vec!["/usr".into(), "/opt".into()],
            home: env::home_dir(),
            temporary_folders: vec![env::temp_dir(), "/tmp".into()],
            state_folder: state_folder(),
            ..Self::default()
        }
    }

    /// The places for the global modes file, of which the first that exists counts.
    pub fn global_files(&self) -> impl Iterator<Item = PathBuf> {
        let names = ["custom_modes.yaml", "custom_modes.json"];
        self.global_folders.iter().flat_map(move |folder| names.map(|name| folder.join(name)))
    }

    pub fn brands(&self) -> impl Iterator<Item = &'static str> {
        let chosen = self.brand;
        BRANDS.into_iter().filter(move |brand| chosen.is_none_or(|chosen| chosen == *brand))
    }
}

/// Where modegate keeps what it remembers between runs.
pub fn state_folder() -> Option<PathBuf> {
    Some(user_folder("XDG_STATE_HOME", ".local/state")?.join("modegate"))
}

fn user_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    let named = env::var_os(variable).filter(|folder| Path::new(folder).is_absolute());
    named.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(under_home)))
}
