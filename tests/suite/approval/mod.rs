//! Requests for approval, from the call that leaves one to the call that uses it.

mod commands;
mod coverage;
mod store;

use modegate::approval::{Request, Response, Store};
use modegate::call::Call;
use modegate::decision::{Answer, Verdict};
use modegate::engine::{Engine, audit::Via, respond};
use serde_json::json;

use crate::support::Scratch;

pub const MODES: &str = "\
customModes:
  - slug: dev
    name: Developer
    roleDefinition: You develop.
    groups:
      - read
      - [edit, {ask: [auth/]}]
      - [command, {ask: [git push, helm]}]
      - [mcp, {ask: [github]}]
  - slug: other
    name: Other
    roleDefinition: You develop too.
    groups: [read, edit, [command, {ask: [git push]}]]
";

fn asking<'a>(tool: &'a str, arguments: &'a str) -> Call<'a> {
    Call { arguments, request_approval: true, ..Call::new("dev", tool, "") }
}

fn command(text: &str) -> String {
    json!({"command": text}).to_string()
}

fn run(engine: &Engine, text: &str) -> Answer {
    engine.authorize(&asking("execute_command", &command(text)))
}

/// The id of the request that an `ask` left.
#[track_caller]
fn pending(answer: Answer) -> String {
    assert_eq!(answer.verdict(), Verdict::Ask, "{answer:?}");
    answer.approval_id.clone().unwrap_or_else(|| panic!("no request: {answer:?}"))
}

fn answer(scratch: &Scratch, id: &str, response: Response<'_>) {
    respond(&scratch.options(), id, response, Via::Terminal).unwrap();
}

fn store(scratch: &Scratch) -> Store {
    Store::of(&scratch.options()).unwrap()
}

fn requests(scratch: &Scratch) -> Vec<Request> {
    store(scratch).list().unwrap().requests
}
