//! Some tools repair their arguments after the hook has seen them. Each such reading must pass too.

use super::gemini;
use crate::adapter::{Runtime, object::Object};
use crate::call::{Call, patch::is_blank};

/// The call's arguments again, once for each other way in which its tool may take them.
pub(super) fn other_readings(runtime: Runtime, call: &Call<'_>) -> serde_json::Result<Vec<String>> {
    let parse = || Object::parse(call.arguments);
    let readings = match (runtime, call.tool) {
        (Runtime::ClaudeCode, "Grep" | "Glob") => trimmed(&parse()?, "path")?,
        (Runtime::ClaudeCode, "NotebookEdit") => trimmed(&parse()?, "notebook_path")?,
        (Runtime::Gemini, "read_file" | "write_file" | "replace") => {
            gemini::paths(&parse()?, "file_path", call)?
        }
        (Runtime::Gemini, "list_directory" | "run_shell_command") => {
            gemini::paths(&parse()?, "dir_path", call)?
        }
        (Runtime::Gemini, "grep_search") => gemini::searches(&parse()?, call)?,
        _ => Vec::new(),
    };
    readings.iter().map(Object::to_json).collect()
}

/// Claude Code trims every path, but only some before it calls the hook.
fn trimmed<'a>(arguments: &Object<'a>, key: &str) -> serde_json::Result<Vec<Object<'a>>> {
    let path: String = arguments.get(key)?.unwrap_or_default();
    let trimmed = path.trim_matches(is_blank);
    (trimmed != path).then(|| arguments.with(key, trimmed)).into_iter().collect()
}
