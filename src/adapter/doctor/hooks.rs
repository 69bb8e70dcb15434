//! Whether a runtime has a hook, will run it, and is stopped by it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::Checks;
use crate::adapter::hook::place::Place;
use crate::adapter::install::{
    InstallError, Line, Proof, handlers, our_handler, read_json, rival, trust, try_line,
    try_workspace_line,
};
use crate::adapter::{Runtime, Scope};
use crate::text::{PlainPath, Quoted};

/// A line of ours in a runtime's settings.
struct Found {
    scope: Scope,
    file: PathBuf,
    settings: Value,
    line: Line,
    /// What keeps the runtime from running it, and the fix.
    obstacle: Option<(&'static str, String)>,
}

pub(super) fn examine(runtime: Runtime, root: &Path, start: &Path, checks: &mut Checks<'_>) {
    let found = find(runtime, root, start, checks);
    if found.is_empty() {
        let fix = format!("Run `modegate init`, or `modegate hook install {runtime}`.");
        return checks
            .problem(format!("{} has no hook, so nothing is judged.", runtime.title()), fix);
    }
    let any_runs = found.iter().any(|found| found.obstacle.is_none());
    for found in &found {
        let hook = format!("The {} hook in {}", found.scope, PlainPath(&found.file));
        match &found.obstacle {
            Some((why, _)) if any_runs => {
                checks.note(format!("{hook} {why}; the other covers for it."))
            }
            Some((why, fix)) => checks.problem(format!("{hook} {why}, so it is skipped."), fix),
            None => trial(runtime, found, start, &hook, checks),
        }
    }
    let place = Place::find(runtime, Scope::User, start);
    match found.iter().find(|found| found.scope == Scope::User) {
        None => checks.note(format!(
            "Subfolders and worktrees may have no gate until you run \
             `modegate hook install {runtime} --scope user`."
        )),
        Some(users) if place.is_some_and(|place| !place.is_matched_by(&users.line.flags)) => {
            checks.note(
                "The user hook's flags differ from the workspace's, so each judges and records a \
                 call, and the user hook confines nothing. Approve with --for, as one use serves \
                 only one of them.",
            );
        }
        Some(_) => {}
    }
    if let Some(running) = found.iter().find(|found| found.obstacle.is_none()) {
        confinement(runtime, running, start, checks);
    }
}

fn find(runtime: Runtime, root: &Path, start: &Path, checks: &mut Checks<'_>) -> Vec<Found> {
    // Codex alone reads a worktree's hooks from the main checkout, and from above the start folder.
    let place = Place::find(runtime, Scope::Project, start).filter(|_| runtime == Runtime::Codex);
    let holder = place.map_or(root.into(), |place| place.holder);
    let mut files: Vec<_> = [Scope::Project, Scope::Local, Scope::User]
        .into_iter()
        .filter_map(|scope| Some((scope, runtime.settings_file(scope, &holder)?)))
        .collect();
    files.dedup_by(|(_, one), (_, other)| one == other);

    let mut found = Vec::new();
    for (scope, file) in files {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        let is_strict = runtime != Runtime::Gemini;
        let is_valid = !is_strict
            || serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).is_ok();
        let Some(settings) = read_json(&file).filter(|_| is_valid) else {
            if !text.trim().is_empty() {
                let message = format!("{} is not valid JSON, so it is skipped.", PlainPath(&file));
                checks.problem(message, "Mend its syntax.");
            }
            continue;
        };
        if let Some(setting) = trust::off_switch(&settings) {
            let message = format!("The setting {setting} in {} turns hooks off.", PlainPath(&file));
            checks.problem(message, "Remove it.");
        }
        let Some((handler, line)) = our_handler(runtime, &settings) else { continue };
        // In the home folder, the project's file is the user's.
        let is_users = runtime.user_file().is_some_and(|own| own == file);
        let scope = if is_users { Scope::User } else { scope };
        let obstacle = if scope != Scope::User && start != root && runtime != Runtime::Codex {
            let fix = format!("Run `modegate hook install {runtime} --scope user`.");
            Some(("is not read in this subfolder", fix))
        } else if handler.matcher.as_deref().is_some_and(|it| !matches!(it, "" | "*" | ".*")) {
            let fix = format!("Run `modegate hook install {runtime} --scope {scope}` again.");
            Some(("has a matcher that leaves tools out", fix))
        } else {
            let step = trust::missing_step(runtime, scope, &file, &handler, root);
            step.map(|step| ("is not trusted", step.into()))
        };
        found.push(Found { scope, file, settings, line, obstacle });
    }
    found
}

fn trial(runtime: Runtime, found: &Found, start: &Path, hook: &str, checks: &mut Checks<'_>) {
    let again = format!("`modegate hook install {runtime} --scope {}`", found.scope);
    // A line that names a workspace may have been written in another clone.
    if let Some(named) = found.line.flags.value("workspace")
        && !Path::new(named).canonicalize().is_ok_and(|named| start.starts_with(named))
    {
        let message = format!("{hook} is for another workspace, {}.", Quoted(named));
        return checks.problem(message, format!("Run {again} here."));
    }
    let tried = if found.scope == Scope::User {
        try_line(runtime, &found.line.command, start)
    } else {
        try_workspace_line(runtime, &found.line, start)
    };
    match tried {
        Ok(Proof::Denies(_)) => checks.ok(format!("{hook} is trusted, and stopped a trial call.")),
        Ok(Proof::BlocksAll(reason)) => {
            let fix = format!("Mend that, or run {again} again.");
            checks.problem(format!("{hook} blocks every call: {reason}"), fix);
        }
        Ok(Proof::AllowsAll) if found.line.flags.has("shadow") => {
            let fix = format!("Run {again} without --shadow.");
            checks.problem(format!("{hook} is in shadow, so it stops nothing."), fix);
        }
        Ok(Proof::AllowsAll) => {
            let fix = "Give this workspace a policy with `modegate init`.";
            checks.problem(format!("{hook} let a forbidden trial call through."), fix);
        }
        Err(cause @ InstallError::RemoteSidecar) => checks.note(format!("{hook}: {cause}.")),
        Err(cause) => checks.problem(format!("{hook}: {cause}."), format!("Run {again} again.")),
    }
}

fn confinement(runtime: Runtime, found: &Found, start: &Path, checks: &mut Checks<'_>) {
    const BY_TEXT: &str = "Commands are judged by their text and not confined";
    let flags = &found.line.flags;
    let starts_sessions = handlers(&found.settings)
        .iter()
        .any(|handler| handler.event == "SessionStart" && handler.is_ours());
    if runtime.confinable_tools().is_empty() {
        checks.note(format!("{BY_TEXT} in {}.", runtime.title()));
    } else if let Some(flag) = ["no-confine", "server"].into_iter().find(|flag| flags.has(flag)) {
        checks.note(format!("{BY_TEXT}, because of --{flag}."));
    } else if found.line.scope().is_none() || runtime == Runtime::ClaudeCode && !starts_sessions {
        let fix = format!("Run `modegate hook install {runtime}` again, with the same flags.");
        checks.problem(
            format!("{BY_TEXT}, as the hook is from an older release or incomplete."),
            fix,
        );
    } else if let Some(other) = rival(runtime, start) {
        checks.problem(
            format!(
                "{BY_TEXT}, as the hook {} gets them too and may rewrite them.",
                Quoted(&other)
            ),
            "Give that hook a matcher without the shell tool, or install ours with --no-confine.",
        );
    }
}

/// Returns whether the workspace has settings for OpenCode.
pub(super) fn examine_opencode(root: &Path, checks: &mut Checks<'_>) -> bool {
    let read = |name| fs::read_to_string(root.join(name)).ok();
    let Some(settings) = ["opencode.json", "opencode.jsonc"].into_iter().find_map(read) else {
        return false;
    };
    if settings.contains("modegate") || settings.contains("dist/opencode.js") {
        checks.note(
            "OpenCode's settings name the plugin. It runs inside OpenCode, so it was not tried.",
        );
    } else {
        checks.problem(
            "OpenCode's settings do not name the plugin, so nothing is judged.",
            "Add it to `plugin` in opencode.json, as docs/clients.md shows.",
        );
    }
    true
}
