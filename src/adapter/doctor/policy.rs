//! Faults in the policy, and the files that look like part of it but are not.

use std::{fs, path::Path};

use ignore::WalkBuilder;

use super::Checks;
use crate::adapter::Runtime;
use crate::config::{BRANDS, Diagnostic, RUNTIME_IGNORE_FILES, Severity, is_slug};
use crate::engine::Engine;
use crate::policy::{Policy, PolicyError};
use crate::text::{PlainPath, Quoted, nearest};
use crate::workspace::{PolicyFile, Role};

/// Ignore files of other agents, which people take to apply to all.
const OTHERS_IGNORE_FILES: [&str; 10] = [
    ".agentignore",
    ".aiderignore",
    ".aiexclude",
    ".aiignore",
    ".clineignore",
    ".codeiumignore",
    ".codexignore",
    ".continueignore",
    ".copilotignore",
    ".windsurfignore",
];

/// How far below the root a stray ignore file is looked for.
const MAX_DEPTH: usize = 4;

pub(super) fn examine(engine: &Engine, runtimes: &[Runtime], checks: &mut Checks<'_>) {
    let workspace = match engine.workspace("") {
        Ok(workspace) => workspace,
        Err(cause) => return checks.problem(cause.to_string(), "Pass --workspace."),
    };
    let root = workspace.root().path();
    let files = workspace.survey().files;
    let snapshot = workspace.snapshot();
    let policy = match snapshot.policy.as_ref().map_err(|fault| &**fault) {
        Ok(policy) => policy,
        Err(PolicyError::Refused(refused)) => return faults(&refused.diagnostics, checks),
        Err(fault) => {
            return checks
                .problem(fault.to_string(), "Mend it: until then, every call is refused.");
        }
    };
    if files.is_empty() {
        checks.note("There is no policy file, so only the built-in modes exist.");
    } else {
        let names: Vec<_> = files.iter().map(|file| &*file.name).collect();
        checks.ok(format!("Read {}.", names.join(", ")));
    }
    faults(policy.diagnostics(), checks);
    for runtime in runtimes {
        sub_agents(*runtime, root, policy, checks);
    }
    ignore_files(root, &files, runtimes, checks);
}

fn faults(diagnostics: &[Diagnostic], checks: &mut Checks<'_>) {
    for diagnostic in diagnostics {
        if diagnostic.severity == Severity::Error {
            let message = format!("{}: {}", diagnostic.position, diagnostic.message);
            checks.problem(message, &diagnostic.fix);
        } else {
            checks.note(diagnostic.summary());
        }
    }
}

fn sub_agents(runtime: Runtime, root: &Path, policy: &Policy, checks: &mut Checks<'_>) {
    let (folder, names_its_agents) = match runtime {
        Runtime::ClaudeCode => (".claude/agents", true),
        Runtime::Codex => (".codex/agents", true),
        Runtime::Copilot => (".github/agents", true),
        Runtime::Gemini => (".gemini/agents", false),
        Runtime::Cursor => (".cursor/agents", false),
    };
    let mut walk = WalkBuilder::new(root.join(folder));
    if let Some(user_folder) = runtime.user_folder() {
        walk.add(user_folder.join("agents"));
    }
    walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
    for entry in walk.build().flatten() {
        let Some(name) = agent_name(entry.path()) else { continue };
        let file = PlainPath(entry.path().strip_prefix(root).unwrap_or(entry.path()));
        let agent = format!("The sub-agent {} in {file}", Quoted(&name));
        if !names_its_agents {
            let runtime = runtime.title();
            checks.note(format!(
                "{agent} runs in the main agent's mode: {runtime} does not name it."
            ));
        } else if policy.mode(&name).is_none() {
            let message =
                format!("{agent} has no mode of its name, so it has the main agent's rights.");
            // A user's own agent is in every project, and need not have a mode in each.
            if !entry.path().starts_with(root) {
                checks.note(message);
                continue;
            }
            if !is_slug(&name) {
                let fix = "Rename the agent, since a mode's slug has only letters, digits and `-`. \
                           Then add a mode of that name.";
                checks.problem(message, fix.to_owned());
                continue;
            }
            let slugs = || policy.modes().iter().map(|rights| rights.mode.slug.as_str());
            let within_name =
                slugs().filter(|slug| name.contains(slug)).max_by_key(|slug| slug.len());
            let similar = within_name.or_else(|| nearest(&name, slugs())).unwrap_or_default();
            checks.problem(
                message,
                format!(
                    "Add a mode with the slug {}, or rename the agent to a mode such as {}.",
                    Quoted(&name),
                    Quoted(similar)
                ),
            );
        }
    }
}

/// The `name` in a TOML file or in Markdown's front matter, or else the file's own.
fn agent_name(file: &Path) -> Option<String> {
    let text = file.is_file().then(|| fs::read_to_string(file))?.ok()?;
    let text = text.trim_start_matches('\u{feff}');
    let (fields, separator) = match file.extension()?.to_str()? {
        "toml" => (text, '='),
        "md" => (text.strip_prefix("---")?.split("\n---").next()?, ':'),
        _ => return None,
    };
    let mut pairs = fields.lines().filter_map(|line| line.split_once(separator));
    let named = pairs.find(|(key, _)| key.trim_end() == "name");
    let name = match named {
        Some((_, value)) => value.split(" #").next()?.trim().trim_matches(['"', '\'']),
        None => file.file_name()?.to_str()?.split('.').next()?,
    };
    Some(name.into())
}

fn ignore_files(root: &Path, read: &[PolicyFile], runtimes: &[Runtime], checks: &mut Checks<'_>) {
    const FIX: &str = "Put its lines in .modegateignore in the workspace's root.";
    let ours = BRANDS.map(|brand| format!(".{brand}ignore"));
    let shared = fs::read_to_string(root.join(".modegateignore")).unwrap_or_default();
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).max_depth(Some(MAX_DEPTH)).sort_by_file_name(Ord::cmp);
    // Another checkout has a policy of its own.
    walk.filter_entry(|entry| entry.file_name() != ".git" && !entry.path().join(".git").exists());
    for entry in walk.build().flatten() {
        let name = entry.file_name().to_string_lossy();
        let own_runtime = RUNTIME_IGNORE_FILES.iter().find(|file| file.name == name);
        let is_ignore_file = own_runtime.is_some()
            || ours.iter().any(|ours| *ours == name)
            || OTHERS_IGNORE_FILES.contains(&&*name);
        if !is_ignore_file || !entry.path().is_file() {
            continue;
        }
        let text = fs::read_to_string(entry.path()).unwrap_or_default();
        let mut rules =
            text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
        if entry.depth() == 1
            && name != ".modegateignore"
            && rules.all(|rule| shared.lines().any(|line| line.trim() == rule))
        {
            continue;
        }
        let file = PlainPath(entry.path().strip_prefix(root).unwrap_or(entry.path()));
        let is_read =
            read.iter().any(|read| read.role == Role::Ignore && read.path == entry.path());
        match own_runtime {
            _ if !is_read => {
                checks.problem(format!("{file} is not read, so it hides nothing."), FIX)
            }
            Some(own) if runtimes.iter().any(|runtime| runtime.name() != own.runtime) => {
                checks.note(format!(
                    "{file} hides files only from {}. To hide them from all, use .modegateignore.",
                    own.runtime
                ));
            }
            _ => {}
        }
    }
}
