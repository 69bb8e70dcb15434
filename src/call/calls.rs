//! The part of a catalogue entry for a tool that reaches an MCP server.

use serde::Deserialize;
use url::Url;

use super::arguments::{self, Arguments};
use super::{Access, Action, Actions, CallError, Catalogue};
use crate::config::Group;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Calls {
    pub server: String,
    /// The name under which the catalogue has the server's tools, if not its own.
    known_as: Option<String>,
    tool: Option<String>,
    arguments: Option<String>,
    /// A resource. One with a `file:` URL is also a read.
    uri: Option<String>,
    /// The server's tool is offered and not called, so only its group matters.
    #[serde(default)]
    only_lists: bool,
}

impl Calls {
    pub fn actions<'a>(
        &self,
        arguments: &Arguments<'a>,
        catalogue: &Catalogue,
        actions: &mut Actions<'a>,
    ) -> Result<(), CallError> {
        let server = arguments.required(&self.server)?;
        let tool = self.tool.as_ref().map(|key| arguments.required(key)).transpose()?;
        let known_as = arguments.optional(&self.known_as)?;
        let entry = |tool| {
            [&server]
                .into_iter()
                .chain(&known_as)
                .find_map(|name| catalogue.server_tool(name, tool))
        };
        match tool.as_deref().and_then(entry) {
            Some(known) if self.only_lists => actions.extend(known.group.map(Action::Use)),
            Some(known) => {
                let inner = self.arguments.as_ref().map_or(Ok(None), |key| arguments.raw(key))?;
                // The XML tool protocol passes the inner arguments as a string of JSON.
                let inner = match inner {
                    Some(inner) if inner.get().starts_with('"') => {
                        arguments::text(inner, "arguments")?
                    }
                    inner => inner.map_or("", |inner| inner.get()).into(),
                };
                let mut performed = Actions::new();
                known.actions("", &inner, catalogue, &mut performed)?;
                actions.extend(performed.iter().map(|action| action.with_paths(str::to_owned)));
            }
            None => {}
        }
        if let Some(uri) = arguments.optional(&self.uri)? {
            actions.extend(file_read_by(&uri)?);
        }
        actions.push(Action::Mcp { server, tool });
        Ok(())
    }
}

/// A resource that is named `SERVER:URI`, or by a URI alone. Where both are possible, both are judged.
pub(super) fn resource_actions(name: &str, actions: &mut Actions<'_>) -> Result<(), CallError> {
    let (server, uri) = name.split_once(':').unwrap_or(("", name));
    actions.extend(file_read_by(name)?);
    actions.extend(file_read_by(uri)?);
    let names_server = !server.is_empty() && uri.contains("://") && Url::parse(uri).is_ok();
    actions.push(if names_server {
        Action::Mcp { server: server.to_owned().into(), tool: None }
    } else {
        Action::Blind(Group::Mcp)
    });
    Ok(())
}

fn file_read_by(uri: &str) -> Result<Option<Action<'static>>, CallError> {
    let Ok(url) = Url::parse(uri) else { return Ok(None) };
    Ok(file_named_by(&url)?.map(|path| Action::File(Access::Read, path.into())))
}

/// The file that a URL reads, if it is a `file:` URL.
pub(crate) fn file_named_by(url: &Url) -> Result<Option<String>, CallError> {
    let path = || url.to_file_path().ok()?.into_os_string().into_string().ok();
    (url.scheme() == "file").then(|| path().ok_or(CallError::NotALocalFile)).transpose()
}
