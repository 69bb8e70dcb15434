//! Runs a hook's command line as its runtime would, on calls that are never carried out.

use std::{
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::adapter::{Runtime, hook::guard::BLOCKED};

/// What the hook did with the trial calls.
pub enum Proof {
    /// It passed a harmless call and blocked another, for this reason.
    Denies(String),
    /// It blocked even a harmless call, for this reason.
    BlocksAll(String),
    AllowsAll,
}

pub fn prove(runtime: Runtime, command: &str, workspace: &Path) -> io::Result<Proof> {
    let reason_to_block = |(tool, input): (&str, Value)| {
        let cwd = workspace.to_string_lossy();
        let payload = json!({ "hook_event_name": runtime.event(), "cwd": cwd, "tool_name": tool, "tool_input": input });
        run(command, workspace, &payload)
    };
    if let Some(reason) = reason_to_block(harmless(runtime))? {
        return Ok(Proof::BlocksAll(reason));
    }
    // The most telling first. No mode may write the last, which is not a valid name.
    for path in ["src/modegate-trial", runtime.settings_file(), "modegate\ttrial"] {
        if let Some(reason) = reason_to_block(write(runtime, path))? {
            return Ok(Proof::Denies(reason));
        }
    }
    Ok(Proof::AllowsAll)
}

fn harmless(runtime: Runtime) -> (&'static str, Value) {
    let to_do_list = match runtime {
        Runtime::ClaudeCode => "TodoWrite",
        Runtime::Codex => "update_plan",
        Runtime::Gemini => "write_todos",
    };
    (to_do_list, json!({}))
}

fn write(runtime: Runtime, path: &str) -> (&'static str, Value) {
    match runtime {
        Runtime::ClaudeCode => ("Write", json!({ "file_path": path })),
        Runtime::Codex => ("apply_patch", json!({ "command": format!("*** Add File: {path}\n") })),
        Runtime::Gemini => ("write_file", json!({ "file_path": path })),
    }
}

fn run(command: &str, workspace: &Path, payload: &Value) -> io::Result<Option<String>> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(workspace);
    let mut hook =
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    // A hook that cannot start reads nothing, and says why.
    let _ = hook.stdin.take().map(|mut input| input.write_all(payload.to_string().as_bytes()));
    let output = hook.wait_with_output()?;
    let reason =
        String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("modegate: ").to_owned();
    Ok((output.status.code() == Some(BLOCKED)).then_some(reason))
}
