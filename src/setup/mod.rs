//! A first modes file for a repository, from its layout and its Claude Code settings.

mod agents;
mod draft;
mod layout;
mod permissions;
mod roles;
mod rule;

use std::{fs::File, io, path::Path};

use crate::config::{self, Layer, OWN_MODES_FILE, Refused, SourceFile};
use crate::input::{if_present, read_within};
use crate::text::Quoted;
use agents::Agent;
use layout::Layout;
use permissions::Permissions;

pub struct Proposal {
    pub text: String,
    /// What could not be carried over from the Claude Code settings, each with the reason.
    pub left_out: Vec<String>,
    pub notes: Vec<String>,
}

/// The `modegate.yaml` for the repository at `root`. It is known to load without a fault.
pub fn propose(root: &Path, home: Option<&Path>) -> Result<Proposal, Refused> {
    let mut left_out = Vec::new();
    let mut notes = Vec::new();
    let layout = Layout::of(root);
    let mut modes = roles::all(&layout);
    for agent in agents::read(root, &mut left_out) {
        agent.add_to(&mut modes, &mut left_out, &mut notes);
    }
    let mut built_in = config::load(&[])?.modes;
    built_in.retain(|built_in| modes.iter().all(|mode| mode.slug != built_in.slug));
    let slugs = modes.iter().map(|mode| &mode.slug).chain(built_in.iter().map(|mode| &mode.slug));
    let slugs: Vec<&str> = slugs.map(String::as_str).collect();
    let mut permissions = Permissions::read(root, home, &slugs);
    permissions.add_usual_limits(&layout);
    permissions.spare_libraries(&layout);
    let text = draft::render(&modes, &built_in, &permissions);
    left_out.append(&mut permissions.left_out);
    notes.append(&mut permissions.notes);

    let bytes = text.clone().into_bytes();
    let loaded =
        config::load(&[SourceFile { layer: Layer::Project, name: OWN_MODES_FILE.into(), bytes }])?;
    if loaded.modes.iter().any(|mode| mode.error.is_some()) {
        return Err(Refused { diagnostics: loaded.diagnostics });
    }
    Ok(Proposal { text, left_out, notes })
}

/// What a modes file that is kept does not take from the Claude Code settings.
pub fn not_in_existing_modes(root: &Path, has_mode: impl Fn(&str) -> bool) -> Vec<String> {
    let mut left_out = Vec::new();
    if !root.join(OWN_MODES_FILE).exists() && permissions::has_limits(root) {
        left_out.push("its `ask` and `deny` rules, since the modes file is kept as it is".into());
    }
    let agents = agents::read(root, &mut left_out);
    let without_mode = |agent: &Agent| {
        let fix = if config::is_slug(&agent.name) {
            "add one with `modegate modes add`"
        } else {
            "rename the agent, since a mode's name has only letters, digits and `-`"
        };
        let name = Quoted(&agent.name);
        format!(
            "the sub-agent {name} has no mode of its name, so it gets its parent's rights; {fix}"
        )
    };
    left_out.extend(agents.iter().filter(|agent| !has_mode(&agent.name)).map(without_mode));
    left_out
}

/// The text of a small settings file, if there is one.
fn read_text(path: &Path) -> io::Result<Option<String>> {
    let Some(found) = if_present(path.metadata())? else { return Ok(None) };
    if !found.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let bytes = read_within(File::open(path)?, config::MAX_FILE_BYTES)?;
    Ok(Some(config::decode(&bytes).map_err(io::Error::other)?.into_owned()))
}
