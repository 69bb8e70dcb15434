//! A stdio proxy round an MCP server. It matches no response to a request, so it fits every revision
//! of the protocol.

mod filesystem;
mod held;
mod listing;
mod process;
mod screen;

use std::time::Duration;

use serde_json::Value;

use self::{filesystem::Base, held::Waiting};
pub use self::{process::run, screen::Screened};
use super::Authorize;
use crate::call::Call;
use crate::decision::Answer;

/// The catalogue's name for the protocol itself, whose tools are its methods.
pub(super) const RUNTIME: &str = "mcp";

/// JSON-RPC's code for an error that the server defines.
const REFUSED: i32 = -32000;

pub struct Proxy {
    server: String,
    authorize: Box<dyn Authorize + Send + Sync>,
    base: Base,
    waiting: Waiting,
}

impl Proxy {
    /// `server` is the name that modes know the server by, and `command` starts it in `cwd`.
    pub fn new(
        server: &str,
        command: &[String],
        cwd: &str,
        authorize: impl Authorize + Send + Sync + 'static,
    ) -> Self {
        Self {
            server: server.into(),
            authorize: Box::new(authorize),
            base: Base::new(server, command, cwd),
            waiting: Waiting::default(),
        }
    }

    /// Holds back a request that needs approval for up to `limit`, in place of refusing it at once.
    #[must_use]
    pub fn with_wait(self, limit: Duration) -> Self {
        Self { waiting: Waiting::up_to(limit), ..self }
    }

    fn tool_use(&self, tool: &str, arguments: Option<&str>) -> String {
        tool_use(
            &self.server,
            self.base.is_filesystem_server.then_some(filesystem::NAME),
            tool,
            arguments,
        )
    }

    fn ask(&self, call: Call<'_>) -> Answer {
        (self.authorize)(Call { runtime: RUNTIME, cwd: &self.base.folder(), ..call })
    }
}

/// The arguments of `tools/call` and `tools/list` in [`RUNTIME`].
pub(super) fn tool_use(
    server: &str,
    known_as: Option<&str>,
    tool: &str,
    arguments: Option<&str>,
) -> String {
    let [server, known_as, tool] = [Some(server), known_as, Some(tool)].map(Value::from);
    let arguments = arguments.unwrap_or("null");
    format!(r#"{{"server":{server},"known_as":{known_as},"name":{tool},"arguments":{arguments}}}"#)
}

/// `outcome` is `result` or `error`. The id is echoed as it was written, since a number may not fit a float.
fn response(id: &str, outcome: &str, content: &Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"{outcome}":{content}}}"#)
}

fn error_response(id: &str, code: i32, message: impl std::fmt::Display) -> String {
    response(
        id,
        "error",
        &serde_json::json!({ "code": code, "message": format!("modegate: {message}") }),
    )
}
