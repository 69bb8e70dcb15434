//! One entry of the catalogue, and the actions that it finds in a call's arguments.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Access, Action, Actions, CallError, Catalogue, HandOff, patch};
use super::{arguments::Arguments, calls, calls::Calls, searches::Searches};
use crate::config::Group;

/// A tool's group, and the arguments that say what it acts on. `docs/tools.md` describes the format.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// `None` for a tool that every mode has.
    #[serde(deserialize_with = "group_or_always")]
    pub group: Option<Group>,
    #[serde(default)]
    reads: Vec<String>,
    #[serde(default)]
    lists: Vec<String>,
    #[serde(default)]
    writes: Vec<String>,
    #[serde(default)]
    makes_folders: Vec<String>,
    #[serde(default)]
    removes: Vec<String>,
    #[serde(default)]
    patches: Vec<String>,
    #[serde(default)]
    opens: Vec<String>,
    /// Prose, in which each word with `://` is opened.
    #[serde(default)]
    opens_urls_in: Vec<String>,
    moves: Option<Moves>,
    searches: Option<Searches>,
    runs: Option<Runs>,
    calls: Option<Calls>,
    /// An MCP resource, as `SERVER:URI` or as a URI that any server may have.
    reads_resource: Option<String>,
    /// What the tool does besides, when an argument is true.
    #[serde(default)]
    when: BTreeMap<String, Extra>,
    switches_to: Option<String>,
    delegates_to: Option<String>,
    /// The type of the sub-agent that the tool starts.
    starts_agent: Option<String>,
    /// Arguments that may name further targets in a form that cannot be judged.
    #[serde(default)]
    opaque: Vec<String>,
    /// The tool may be called without a target, unless these arguments have these values.
    target_optional_unless: Option<BTreeMap<String, String>>,
    /// The tool acts on nothing that its group's limits concern.
    #[serde(default)]
    no_target: bool,
    /// The tool searches the web, which names no host.
    #[serde(default)]
    searches_web: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Moves {
    from: String,
    to: String,
    /// The tool moves what a link leads to, and not the link.
    #[serde(default)]
    follows_links: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Runs {
    command: String,
    cwd: Option<String>,
    /// The runtime reads and searches through this shell, so a command that only reads needs `read`.
    #[serde(default)]
    reads_too: bool,
    /// The command is in another language, so it is always unclear.
    #[serde(default)]
    is_not_bash: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Extra {
    /// A file that no argument names.
    writes: Option<String>,
    /// A description of the work that is thrown away.
    discards: Option<String>,
}

fn group_or_always<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Group>, D::Error> {
    match String::deserialize(from)?.as_str() {
        "always" => Ok(None),
        name => Group::deserialize(serde::de::value::StrDeserializer::new(name)).map(Some),
    }
}

impl Tool {
    pub(super) fn calls_a_server(&self) -> bool {
        self.calls.is_some()
    }

    pub fn reads_through_shell(&self) -> bool {
        self.runs.as_ref().is_some_and(|runs| runs.reads_too)
    }

    /// Adds what a call of this tool would do.
    pub(super) fn actions<'a>(
        &self,
        path: &'a str,
        arguments: &'a str,
        catalogue: &Catalogue,
        actions: &mut Actions<'a>,
    ) -> Result<(), CallError> {
        if self.searches_web {
            actions.push(Action::WebSearch);
            return Ok(());
        }
        if arguments.is_empty() {
            actions.extend(self.action_on(path).or_else(|| self.group.map(Action::Blind)));
            return Ok(());
        }
        let before = actions.len();
        let arguments = Arguments::parse(arguments)?;
        actions.extend(self.action_on(path));
        self.file_actions(&arguments, actions)?;
        self.other_actions(&arguments, !path.is_empty(), catalogue, actions)?;
        let Some(group) = self.group else { return Ok(()) };
        if actions.len() == before {
            actions.push(self.without_target(group, &arguments)?);
        } else if self.opaque.iter().any(|key| arguments.has(key)) {
            actions.push(Action::Blind(group));
        } else if !actions.iter().any(|action| action.group() == group) {
            actions.push(Action::Use(group));
        }
        Ok(())
    }

    /// What the tool does to the request's own `path`.
    fn action_on<'a>(&self, path: &'a str) -> Option<Action<'a>> {
        if path.is_empty() {
            return None;
        }
        let access = match self.group? {
            Group::Read if self.searches.is_some() => {
                let filter = self.searches.as_ref()?.filter(&Arguments::default()).ok()?;
                return Some(Action::Search(path.into(), Box::new(filter)));
            }
            Group::Read if !self.lists.is_empty() => Access::List,
            Group::Read => Access::Read,
            Group::Edit if !self.removes.is_empty() => Access::Remove,
            Group::Edit if !self.makes_folders.is_empty() => Access::MakeFolder,
            Group::Edit => Access::Write,
            Group::Command | Group::Browser | Group::Mcp | Group::Modes => return None,
        };
        Some(Action::File(access, path.into()))
    }

    fn paths(&self) -> [(Access, &[String]); 5] {
        [
            (Access::Write, &self.writes),
            (Access::Remove, &self.removes),
            (Access::MakeFolder, &self.makes_folders),
            (Access::Read, &self.reads),
            (Access::List, &self.lists),
        ]
    }

    fn file_actions<'a>(
        &self,
        arguments: &Arguments<'a>,
        actions: &mut Actions<'a>,
    ) -> Result<(), CallError> {
        for (access, selectors) in self.paths() {
            let paths = arguments.texts(selectors)?;
            // Naming only what an edit tool reads does not show what it edits.
            if !paths.is_empty()
                && access.group() == Group::Read
                && !self.writes.is_empty()
                && actions.is_empty()
            {
                return Err(no_target(&self.writes));
            }
            actions.extend(paths.into_iter().map(|path| Action::File(access, path)));
        }
        for text in arguments.texts(&self.patches)? {
            let touched = patch::touched(&text);
            if touched.is_empty() {
                return Err(CallError::NoPatchHeader);
            }
            actions.extend(
                touched
                    .into_iter()
                    .map(|(access, path)| Action::File(access, path.to_owned().into())),
            );
        }
        if let Some(Moves { from, to, follows_links }) =
            self.moves.as_ref().filter(|_| !arguments.is_empty())
        {
            actions.push(Action::Move {
                from: arguments.required(from)?,
                to: arguments.required(to)?,
                follows_links: *follows_links,
            });
        }
        Ok(())
    }

    fn other_actions<'a>(
        &self,
        arguments: &Arguments<'a>,
        has_path: bool,
        catalogue: &Catalogue,
        actions: &mut Actions<'a>,
    ) -> Result<(), CallError> {
        if let Some(key) = &self.starts_agent {
            actions.push(Action::StartAgent(arguments.text(key)?.unwrap_or_default()));
        }
        if arguments.is_empty() {
            return Ok(());
        }
        let is_wanted = |key: &str| self.target_optional_unless.is_none() || arguments.has(key);
        if let Some(searches) = &self.searches {
            let mut folders = searches.folders(arguments)?;
            if folders.is_empty() && !has_path {
                folders.push(".".into());
            }
            let filter = Box::new(searches.filter(arguments)?);
            actions
                .extend(folders.into_iter().map(|folder| Action::Search(folder, filter.clone())));
        }
        if let Some(Runs { command, cwd, is_not_bash, .. }) =
            self.runs.as_ref().filter(|runs| is_wanted(&runs.command))
        {
            let command = arguments.required(command)?;
            actions.push(if *is_not_bash {
                Action::RunUnread(command)
            } else {
                Action::Run { command, cwd: arguments.optional(cwd)? }
            });
        }
        if let Some(calls) = self.calls.as_ref().filter(|calls| is_wanted(&calls.server)) {
            calls.actions(arguments, catalogue, actions)?;
        }
        if let Some(resource) = arguments.optional(&self.reads_resource)? {
            calls::resource_actions(&resource, actions)?;
        }
        for (_, extra) in self.when.iter().filter(|(key, _)| arguments.may_be_true(key)) {
            actions.extend(extra.discards.clone().map(|work| Action::Discard(work.into())));
            actions
                .extend(extra.writes.clone().map(|file| Action::File(Access::Write, file.into())));
        }
        for (kind, key) in
            [(HandOff::Switch, &self.switches_to), (HandOff::Delegate, &self.delegates_to)]
        {
            if let Some(key) = key {
                actions.push(Action::HandOff(kind, arguments.required(key)?));
            }
        }
        actions.extend(arguments.texts(&self.opens)?.into_iter().map(Action::Browse));
        for prose in arguments.texts(&self.opens_urls_in)? {
            let words = prose.split(patch::is_blank).filter(|word| word.contains("://"));
            actions.extend(words.map(|url| Action::Browse(url.to_owned().into())));
        }
        Ok(())
    }

    /// The one action of a call whose arguments named no target.
    fn without_target(
        &self,
        group: Group,
        arguments: &Arguments<'_>,
    ) -> Result<Action<'static>, CallError> {
        let paths = self.paths().into_iter().flat_map(|(_, selectors)| selectors);
        let expected: Vec<_> = paths
            .chain(&self.patches)
            .chain(&self.opens)
            .chain(&self.opens_urls_in)
            .cloned()
            .collect();
        let holds = |(key, value): (&String, &String)| {
            arguments.text(key).map_or(true, |is| is.as_deref() == Some(value))
        };
        let is_optional = self.target_optional_unless.as_ref().is_some_and(|unless| {
            unless.is_empty() || !arguments.is_empty() && !unless.iter().any(holds)
        });
        if self.no_target || is_optional {
            Ok(Action::Use(group))
        } else if arguments.is_empty() || expected.is_empty() {
            Ok(Action::Blind(group))
        } else {
            Err(no_target(&expected))
        }
    }
}

fn no_target(selectors: &[String]) -> CallError {
    CallError::NoTarget(format!("`{}`", selectors.join("` or `")))
}
