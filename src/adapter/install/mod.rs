//! Puts a hook into a runtime's settings, and takes it out again.

mod command_line;
pub mod proof;
mod settings;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

pub use self::command_line::command_line;
use self::settings::{Settings, SettingsError};
use super::Runtime;
use crate::config::decode;
use crate::input::if_present;
use crate::manage::disk::Locked;
use crate::text::PlainPath;

/// How much longer than the hook's own deadline a runtime waits. Its timeout may run the tool.
const TIMEOUT_MARGIN_SECONDS: u64 = 30;

#[derive(Debug, thiserror::Error)]
#[error("{} is left as it was: {cause}", PlainPath(file))]
pub struct InstallError {
    file: PathBuf,
    cause: SettingsError,
}

/// A runtime's settings in one workspace.
pub struct SettingsFile {
    path: PathBuf,
    settings: Settings,
}

impl SettingsFile {
    /// A missing file is an empty one.
    pub fn open(runtime: Runtime, workspace: &Path) -> Result<Self, InstallError> {
        let path = workspace.join(runtime.settings_file());
        let read = || {
            Settings::parse(runtime, &decode(&if_present(fs::read(&path))?.unwrap_or_default())?)
        };
        match read() {
            Ok(settings) => Ok(Self { path, settings }),
            Err(cause) => Err(InstallError { file: path, cause }),
        }
    }

    /// Replaces any hook that was installed before.
    pub fn install(&self, command: &str, deadline: Duration) -> Result<(), InstallError> {
        let timeout = deadline.as_secs().saturating_add(TIMEOUT_MARGIN_SECONDS);
        self.change(|settings| settings.install(command, timeout).map(|()| true)).map(drop)
    }

    /// Whether there was a hook to remove.
    pub fn uninstall(&self) -> Result<bool, InstallError> {
        self.change(Settings::uninstall)
    }

    /// The setting in this file that turns all hooks off, if it has one.
    pub fn off_switch(&self) -> Option<&'static str> {
        self.settings.off_switch()
    }

    fn change(
        &self,
        edit: impl Fn(&Settings) -> Result<bool, SettingsError>,
    ) -> Result<bool, InstallError> {
        let saved = edit(&self.settings).and_then(|is_changed| {
            if is_changed {
                Locked::new(&self.path)?.write(self.settings.text().as_bytes())?;
            }
            Ok(is_changed)
        });
        saved.map_err(|cause| InstallError { file: self.path.clone(), cause })
    }
}
