//! Runs a hook's command line as its runtime would, on calls that are never carried out.

use std::{
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use super::{InstallError, Line, workspace_line};
use crate::adapter::{Runtime, hook::guard::BLOCKED};

/// What the hook did with the trial calls.
pub enum Proof {
    /// It passed a harmless call and blocked another, for this reason.
    Denies(String),
    /// It blocked even a harmless call, for this reason.
    BlocksAll(String),
    AllowsAll,
}

/// Tries the line that is installed for the workspace at `root`.
pub fn prove(runtime: Runtime, root: &Path) -> Result<Proof, InstallError> {
    let line = workspace_line(runtime, root).ok_or(InstallError::NoLine(runtime))?;
    try_workspace_line(runtime, &line, root)
}

/// The repository may be a stranger's, so its line is run only if that can do no harm.
pub fn try_workspace_line(
    runtime: Runtime,
    line: &Line,
    root: &Path,
) -> Result<Proof, InstallError> {
    if !line.is_intact(runtime) {
        return Err(InstallError::Edited);
    }
    if line.flags.value("server").is_some_and(|address| !address.starts_with("unix:")) {
        return Err(InstallError::RemoteSidecar);
    }
    // In shadow, a trial would be written to whichever file the line names.
    if line.flags.has("shadow") {
        return Ok(Proof::AllowsAll);
    }
    try_line(runtime, &line.command, root)
}

/// Tries `command` for an agent that was started in `root`.
pub fn try_line(runtime: Runtime, command: &str, root: &Path) -> Result<Proof, InstallError> {
    let reason_to_block = |(tool, input): (&str, Value)| {
        let folder = root.to_string_lossy();
        let payload = json!({
            "modegate_trial": true,
            "transcript_path": "",
            "cwd": folder,
            "workspace_roots": [folder],
            "tool_name": tool,
            "tool_input": input,
        });
        run(command, root, &payload).map_err(InstallError::Trial)
    };
    if let Some(reason) = reason_to_block(harmless(runtime))? {
        return Ok(Proof::BlocksAll(reason));
    }
    // The most telling first. No mode may write the last, which is not a valid name.
    for path in ["src/modegate-trial", runtime.project_file(), "modegate\ttrial"] {
        if let Some(reason) = reason_to_block(write(runtime, path))? {
            return Ok(Proof::Denies(reason));
        }
    }
    Ok(Proof::AllowsAll)
}

fn harmless(runtime: Runtime) -> (&'static str, Value) {
    let to_do_list = match runtime {
        Runtime::ClaudeCode | Runtime::Cursor => "TodoWrite",
        Runtime::Codex => "update_plan",
        Runtime::Gemini => "write_todos",
        Runtime::Copilot => "update_todo",
    };
    (to_do_list, json!({}))
}

fn write(runtime: Runtime, path: &str) -> (&'static str, Value) {
    match runtime {
        Runtime::ClaudeCode | Runtime::Cursor => ("Write", json!({ "file_path": path })),
        Runtime::Codex => ("apply_patch", json!({ "command": format!("*** Add File: {path}\n") })),
        Runtime::Gemini => ("write_file", json!({ "file_path": path })),
        Runtime::Copilot => ("create", json!({ "path": path })),
    }
}

/// Why the hook stopped the call or asked about it, if it did.
fn run(command: &str, root: &Path, payload: &Value) -> io::Result<Option<String>> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(root);
    shell.env("CLAUDE_PROJECT_DIR", root).env("COPILOT_PROJECT_DIR", root);
    let mut hook =
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // A hook that cannot start reads nothing, and says why.
    let _ = hook.stdin.take().map(|mut input| input.write_all(payload.to_string().as_bytes()));
    let output = hook.wait_with_output()?;
    let reason = if output.status.code() == Some(BLOCKED) {
        Some(String::from_utf8_lossy(&output.stderr).into_owned())
    } else {
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let fields = reply.get("hookSpecificOutput").unwrap_or(&reply);
        fields.get("permissionDecisionReason").and_then(Value::as_str).map(String::from)
    };
    Ok(reason.map(|reason| reason.trim().trim_start_matches("modegate: ").to_owned()))
}
