//! Where policy is looked for.

use std::{env, path::PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg, choose_native_strategy};

use crate::config::BRANDS;

const SYSTEM_FOLDER: &str = "/etc/modegate";

/// In one folder, the first to exist counts.
pub(super) const GLOBAL_FILES: [&str; 2] = ["custom_modes.yaml", "custom_modes.json"];

/// The VS Code extensions whose global modes are read: Roo Code, Kilo Code and Zoo Code.
const EXTENSIONS: [&str; 3] =
    ["rooveterinaryinc.roo-cline", "kilocode.kilo-code", "zoocodeorganization.zoo-code"];

/// The default holds nothing from the environment; see [`Options::from_environment`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A call that names no workspace gets the first.
    pub workspaces: Vec<PathBuf>,
    /// The first of these to hold a `custom_modes` file with modes is the global folder.
    pub global_folders: Vec<PathBuf>,
    /// Read only this brand's files.
    pub brand: Option<&'static str>,
    /// A modes file that every call must also pass. Every call is denied while it is missing.
    pub ceiling: Option<PathBuf>,
    /// Further ceilings, each of which applies if it exists.
    pub default_ceilings: Vec<PathBuf>,
    /// Every call is denied while one of these policy files is missing or empty.
    pub required: Vec<PathBuf>,
    pub tools: Option<PathBuf>,
    /// Folders outside the workspace that may be read without asking.
    pub allow_read: Vec<PathBuf>,
    /// Folders outside the workspace that may be changed without asking.
    pub allow_write: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    pub temporary_folders: Vec<PathBuf>,
    /// Where modegate keeps what it remembers between runs.
    pub state_folder: Option<PathBuf>,
    /// Files that no call may change, besides the ceilings and the tools file.
    pub guarded: Vec<PathBuf>,
}

impl Options {
    /// The current folder as the workspace, and this user's usual folders.
    pub fn from_environment() -> Self {
        // modegate's own folders are the XDG ones on macOS too.
        let own = Xdg::new().ok().map(|folders| folders.config_dir().join("modegate"));
        let ceiling_folders = [PathBuf::from(SYSTEM_FOLDER)].into_iter().chain(own.clone());
        Self {
            workspaces: vec![".".into()],
            global_folders: own.into_iter().chain(extension_folders()).collect(),
            default_ceilings: ceiling_folders.map(|folder| folder.join("ceiling.yaml")).collect(),
            allow_read: vec!["/usr".into(), "/opt".into()],
            home: env::home_dir(),
            temporary_folders: vec![env::temp_dir(), "/tmp".into()],
            state_folder: state_folder(),
            ..Self::default()
        }
    }

    /// Every place for the global modes file.
    pub fn global_files(&self) -> impl Iterator<Item = PathBuf> {
        self.global_folders.iter().flat_map(|folder| GLOBAL_FILES.map(|name| folder.join(name)))
    }

    /// The files that no call may change or create.
    pub fn guarded_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.guarded.iter().chain(&self.ceiling).chain(&self.default_ceilings).chain(&self.tools)
    }

    pub fn brands(&self) -> impl Iterator<Item = &'static str> {
        let chosen = self.brand;
        BRANDS.into_iter().filter(move |brand| chosen.is_none_or(|chosen| chosen == *brand))
    }
}

/// Where modegate keeps what it remembers between runs.
pub fn state_folder() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.state_dir()?.join("modegate"))
}

fn extension_folders() -> Vec<PathBuf> {
    let Ok(folders) = choose_native_strategy() else { return Vec::new() };
    let settings =
        if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() };
    let storage = settings.join("Code/User/globalStorage");
    EXTENSIONS.map(|extension| storage.join(extension).join("settings")).into()
}
