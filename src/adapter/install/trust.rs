//! Whether a runtime will run a hook that is in its settings. Each skips an untrusted one silently.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::handlers::{Handler, main_checkout, read_json};
use crate::adapter::{Runtime, Scope};

/// What a person must do before the runtime runs the hook in `file`, if anything.
pub fn missing_step(
    runtime: Runtime,
    scope: Scope,
    file: &Path,
    handler: &Handler,
    root: &Path,
) -> Option<&'static str> {
    let is_users = scope == Scope::User;
    let (is_trusted, step) = match runtime {
        Runtime::ClaudeCode | Runtime::Cursor => return None,
        Runtime::Codex => {
            let config = codex_config().and_then(|file| read_toml(&file)).unwrap_or_default();
            (
                CodexTrust::of(file, handler).is_in(&config)
                    && (is_users || codex_trusts_folder(&config, root)),
                "Start Codex in this workspace, trust the folder, then trust the hook in /hooks.",
            )
        }
        // In a folder that it does not trust, Gemini skips even the user's hooks.
        Runtime::Gemini => {
            (gemini_trusts_folder(root), "Start Gemini CLI in this workspace and trust the folder.")
        }
        Runtime::Copilot => (
            is_users || copilot_trusts_folder(root),
            "Start Copilot CLI in this workspace and trust the folder.",
        ),
    };
    (!is_trusted).then_some(step)
}

/// The setting that turns all hooks off, if there is one.
pub fn off_switch(settings: &Value) -> Option<&'static str> {
    [("/disableAllHooks", true), ("/hooksConfig/enabled", false)]
        .into_iter()
        .find(|(pointer, off)| settings.pointer(pointer).is_some_and(|value| value == off))
        .and_then(|(pointer, _)| pointer.strip_prefix('/'))
}

pub(super) fn codex_config() -> Option<PathBuf> {
    Some(Runtime::Codex.user_folder()?.join("config.toml"))
}

fn read_toml(file: &Path) -> Option<Value> {
    toml::from_str(&fs::read_to_string(file).ok()?).ok()
}

/// How Codex remembers that a person has reviewed a hook: by its place, and a digest of its content.
pub(super) struct CodexTrust {
    key: String,
    digest: String,
}

impl CodexTrust {
    pub fn of(file: &Path, handler: &Handler) -> Self {
        let mut fields = handler.fields.clone();
        if let Some(fields) = fields.as_object_mut() {
            fields.entry("async").or_insert(false.into());
        }
        let mut identity =
            json!({ "event_name": "pre_tool_use", "matcher": handler.matcher, "hooks": [fields] });
        identity.sort_all_objects();
        let digest = Sha256::digest(identity.to_string());
        let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let (group, index) = handler.position;
        Self {
            key: format!("{}:pre_tool_use:{group}:{index}", as_codex_names(file).display()),
            digest: format!("sha256:{digest}"),
        }
    }

    fn state<'a>(&self, config: &'a Value) -> Option<&'a Value> {
        config.pointer("/hooks/state")?.get(&self.key)
    }

    fn recorded<'a>(&self, config: &'a Value) -> Option<&'a str> {
        self.state(config)?.get("trusted_hash")?.as_str()
    }

    fn is_in(&self, config: &Value) -> bool {
        let is_off = |pointer| config.pointer(pointer).is_some_and(|value| value == false);
        self.recorded(config) == Some(&self.digest)
            && self.state(config).is_some_and(|state| state.get("enabled") != Some(&false.into()))
            && !is_off("/features/hooks")
    }

    /// The text of Codex's settings with this trust recorded, unless they are laid out in a way that
    /// cannot simply be added to.
    pub fn added_to(&self, text: &str) -> Option<String> {
        let config: Value = toml::from_str(text).ok()?;
        let changed = match self.recorded(&config) {
            Some(old) if text.matches(old).count() == 1 => text.replace(old, &self.digest),
            Some(_) => return None,
            None => {
                let key = Value::from(self.key.as_str());
                let gap = if text.is_empty() { "" } else { "\n" };
                format!("{text}{gap}[hooks.state.{key}]\ntrusted_hash = \"{}\"\n", self.digest)
            }
        };
        self.is_in(&toml::from_str(&changed).ok()?).then_some(changed)
    }
}

/// Codex resolves the links in `CODEX_HOME`, and no others.
fn as_codex_names(file: &Path) -> PathBuf {
    let resolved = || {
        let home = PathBuf::from(env::var_os("CODEX_HOME")?);
        Some(home.canonicalize().ok()?.join(file.strip_prefix(&home).ok()?))
    };
    resolved().unwrap_or_else(|| file.into())
}

fn codex_trusts_folder(config: &Value, root: &Path) -> bool {
    let main = main_checkout(root);
    let mut folders = [root].into_iter().chain(main.as_deref());
    let level = |folder: &Path| config.get("projects")?.get(folder.to_str()?)?.get("trust_level");
    folders.find_map(level).is_some_and(|level| level == "trusted")
}

fn user_json(runtime: Runtime, name: &str) -> Value {
    runtime.user_folder().and_then(|folder| read_json(&folder.join(name))).unwrap_or_default()
}

fn gemini_trusts_folder(root: &Path) -> bool {
    let settings = user_json(Runtime::Gemini, "settings.json");
    if env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true")
        || settings.pointer("/security/folderTrust/enabled").is_some_and(|value| value == false)
    {
        return true;
    }
    let rules = user_json(Runtime::Gemini, "trustedFolders.json");
    let covers = |(folder, level): &(&String, &Value)| {
        let folder = Path::new(folder);
        let parent = folder.parent().filter(|_| *level == "TRUST_PARENT");
        root.starts_with(parent.unwrap_or(folder))
    };
    let rules = rules.as_object().into_iter().flatten().filter(covers);
    rules.max_by_key(|(folder, _)| folder.len()).is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}

fn copilot_trusts_folder(root: &Path) -> bool {
    let config = user_json(Runtime::Copilot, "config.json");
    let folders = config.get("trustedFolders").and_then(Value::as_array).into_iter().flatten();
    folders.filter_map(Value::as_str).any(|folder| root.starts_with(folder))
}
