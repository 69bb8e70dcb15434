//! What becomes of each line that the client sends. Only what was understood reaches the server.

use serde_json::{json, value::RawValue};

use super::{Proxy, REFUSED, error_response, held::Held, response};
use crate::adapter::{object::Object, refusal};
use crate::call::{Call, MAX_REQUEST_BYTES, Reading};
use crate::decision::Answer;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// Methods that only keep up the connection, or list what the server has.
const HARMLESS: [&str; 13] = [
    "initialize",
    "logging/setLevel",
    "notifications/cancelled",
    "notifications/initialized",
    "notifications/progress",
    "notifications/roots/list_changed",
    "ping",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/unsubscribe",
    "server/discover",
    "tools/list",
];

/// The most resources that one request may subscribe to.
const MAX_SUBSCRIPTIONS: usize = 64;

/// Each is one line, without its ending.
#[derive(Default)]
pub struct Screened {
    /// For the server.
    pub forward: Option<String>,
    /// For the client.
    pub reply: Option<String>,
    /// For [`Proxy::release`].
    pub held: Vec<Held>,
}

/// A message that needs the gate's answer.
pub(super) struct Request {
    /// The tool in the catalogue.
    method: &'static str,
    arguments: String,
    readings: Vec<Reading>,
    /// What the server is sent if it is allowed.
    forward: String,
}

impl Request {
    pub fn call(&self) -> Call<'_> {
        Call {
            tool: self.method,
            arguments: &self.arguments,
            readings: &self.readings,
            request_approval: true,
            ..Call::default()
        }
    }

    /// `id` is the message's own. A notification has none, and gets no reply.
    pub fn conclude(self, id: Option<&str>, answer: &Answer) -> Screened {
        if answer.decision.is_allowed() {
            return Screened::forward(self.forward);
        }
        let Some(id) = id else { return Screened::default() };
        if self.method != "tools/call" {
            return Screened::reply(error_response(id, REFUSED, refusal(answer)));
        }
        // A result, since clients keep protocol errors from the model. Older ones ignore `resultType`.
        let content = [json!({ "type": "text", "text": format!("modegate: {}", refusal(answer)) })];
        let result = json!({ "resultType": "complete", "isError": true, "content": content });
        Screened::reply(response(id, "result", &result))
    }
}

impl Screened {
    fn forward(message: impl Into<String>) -> Self {
        Self { forward: Some(message.into()), ..Self::default() }
    }

    fn reply(message: impl Into<Option<String>>) -> Self {
        Self { reply: message.into(), ..Self::default() }
    }

    pub(super) fn too_long() -> Self {
        let limit = MAX_REQUEST_BYTES >> 20;
        Self::unreadable(
            INVALID_REQUEST,
            format_args!("the message is over the limit of {limit} MiB"),
        )
    }

    fn unreadable(code: i32, cause: impl std::fmt::Display) -> Self {
        Self::reply(error_response("null", code, cause))
    }
}

impl Proxy {
    pub fn screen(&self, line: &[u8]) -> Screened {
        let line = match str::from_utf8(line.trim_ascii()) {
            Ok("") => return Screened::default(),
            // To JSON a carriage return is a blank, but to some servers it starts another message.
            Ok(line) => line.replace('\r', " "),
            Err(error) => return Screened::unreadable(PARSE_ERROR, error),
        };
        if line.starts_with('[') { self.screen_batch(&line) } else { self.screen_message(&line) }
    }

    /// The allowed part of a batch goes on as a smaller one.
    fn screen_batch(&self, batch: &str) -> Screened {
        let messages = match serde_json::from_str::<Vec<&RawValue>>(batch) {
            Ok(messages) if messages.is_empty() => {
                return Screened::unreadable(INVALID_REQUEST, "the batch is empty");
            }
            Ok(messages) => messages,
            Err(error) => return Screened::unreadable(PARSE_ERROR, error),
        };
        let mut forward = Vec::new();
        let mut reply = Vec::new();
        let mut held = Vec::new();
        for message in messages {
            let screened = self.screen_message(message.get());
            forward.extend(screened.forward);
            reply.extend(screened.reply);
            held.extend(screened.held);
        }
        let batch = |messages: Vec<String>| {
            (!messages.is_empty()).then(|| format!("[{}]", messages.join(",")))
        };
        Screened { forward: batch(forward), reply: batch(reply), held }
    }

    fn screen_message(&self, text: &str) -> Screened {
        let message = match Object::parse(text) {
            Ok(message) => message,
            Err(error) => {
                return Screened::unreadable(
                    if error.is_data() { INVALID_REQUEST } else { PARSE_ERROR },
                    error,
                );
            }
        };
        let id = message.raw("id").map(RawValue::get);
        let request = match self.request(text, &message) {
            Ok(Some(request)) => request,
            Ok(None) => return Screened::forward(text),
            Err(error) => {
                return Screened::reply(id.map(|id| error_response(id, INVALID_REQUEST, error)));
            }
        };
        let answer = self.ask(request.call());
        match id {
            Some(id) if self.waiting.admits(id, &answer) => Screened {
                held: vec![Held { id: id.into(), request, answer }],
                ..Screened::default()
            },
            _ => request.conclude(id, &answer),
        }
    }

    /// `None` for a message that is known to be harmless.
    fn request(&self, text: &str, message: &Object<'_>) -> serde_json::Result<Option<Request>> {
        let Some(method) = message.get::<String>("method")? else {
            self.base.note_roots(message);
            return Ok(None);
        };
        if method == "notifications/cancelled" {
            self.waiting.cancel(message);
        }
        let params = || message.require::<Object<'_>>("params");
        let (method, uris) = match method.as_str() {
            harmless if HARMLESS.contains(&harmless) => return Ok(None),
            "tools/call" => return self.tool_call(text, message).map(Some),
            "resources/read" | "resources/subscribe" => {
                ("resources/read", vec![params()?.require("uri")?])
            }
            "subscriptions/listen" => match subscriptions(message)? {
                Some(uris) => ("resources/read", uris),
                None => return Ok(None),
            },
            _ => ("request", Vec::new()),
        };
        let arguments =
            |uri: Option<&String>| json!({ "server": self.server, "uri": uri }).to_string();
        let reading = |uri| Reading {
            tool: method.into(),
            arguments_json: arguments(Some(uri)),
            ..Reading::default()
        };
        Ok(Some(Request {
            method,
            arguments: arguments(uris.first()),
            readings: uris.iter().skip(1).map(reading).collect(),
            forward: text.into(),
        }))
    }

    fn tool_call(&self, text: &str, message: &Object<'_>) -> serde_json::Result<Request> {
        let params: Object<'_> = message.require("params")?;
        let tool: String = params.require("name")?;
        let anchored = self.base.anchor(&params)?;
        let arguments = anchored.as_deref().or(params.raw("arguments"));
        let arguments = self.tool_use(&tool, arguments.map(RawValue::get));
        let forward = match anchored {
            Some(anchored) => {
                message.with("params", params.with("arguments", anchored)?)?.to_json()?
            }
            None => text.into(),
        };
        Ok(Request { method: "tools/call", arguments, readings: Vec::new(), forward })
    }
}

/// The resources that `subscriptions/listen` names, or `None` if it only listens for changed lists.
fn subscriptions(message: &Object<'_>) -> serde_json::Result<Option<Vec<String>>> {
    const LISTS: [&str; 3] = ["toolsListChanged", "promptsListChanged", "resourcesListChanged"];
    const RESOURCES: &str = "resourceSubscriptions";
    let params: Object<'_> = message.get("params")?.unwrap_or_default();
    let Some(wanted) = params.get::<Object<'_>>("notifications")? else {
        return Ok(Some(Vec::new()));
    };
    let uris: Vec<String> = wanted.get(RESOURCES)?.unwrap_or_default();
    if uris.len() > MAX_SUBSCRIPTIONS {
        let limit = format_args!("`{RESOURCES}` is past the limit of {MAX_SUBSCRIPTIONS}");
        return Err(serde::de::Error::custom(limit));
    }
    let is_known = wanted.keys().all(|key| key == RESOURCES || LISTS.contains(&key));
    Ok(if is_known && uris.is_empty() { None } else { Some(uris) })
}
