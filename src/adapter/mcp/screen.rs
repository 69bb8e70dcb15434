//! What becomes of each line that the client sends. Only what was understood reaches the server.

use serde_json::{json, value::RawValue};

use super::{Proxy, REFUSED, error_response, response};
use crate::adapter::{object::Object, refusal};
use crate::call::MAX_REQUEST_BYTES;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// Each is one line, without its ending.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Screened {
    /// For the server.
    pub forward: Option<String>,
    /// For the client.
    pub reply: Option<String>,
}

impl Screened {
    fn forward(message: impl Into<String>) -> Self {
        Self { forward: Some(message.into()), reply: None }
    }

    fn reply(message: impl Into<Option<String>>) -> Self {
        Self { forward: None, reply: message.into() }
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
        let (mut forward, mut reply) = (Vec::new(), Vec::new());
        for message in messages {
            let screened = self.screen_message(message.get());
            forward.extend(screened.forward);
            reply.extend(screened.reply);
        }
        let batch = |messages: Vec<String>| {
            (!messages.is_empty()).then(|| format!("[{}]", messages.join(",")))
        };
        Screened { forward: batch(forward), reply: batch(reply) }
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
        let screened = message.get::<String>("method").and_then(|method| match method.as_deref() {
            Some("tools/call") => self.screen_tool_call(text, &message),
            Some("resources/read" | "resources/subscribe") => self.screen_resource(text, &message),
            Some(_) => Ok(Screened::forward(text)),
            None => {
                self.base.note_roots(&message);
                Ok(Screened::forward(text))
            }
        });
        screened.unwrap_or_else(|error| {
            refuse(&message, |id| error_response(id, INVALID_REQUEST, error))
        })
    }

    fn screen_tool_call(&self, text: &str, message: &Object<'_>) -> serde_json::Result<Screened> {
        let params: Object<'_> = message.require("params")?;
        let tool: String = params.require("name")?;
        let anchored = self.base.anchor(&params)?;
        let arguments = anchored.as_deref().or(params.raw("arguments"));
        let decision =
            self.decide("tools/call", &self.tool_use(&tool, arguments.map(RawValue::get)));
        Ok(match (decision.is_allowed(), anchored) {
            (true, None) => Screened::forward(text),
            (true, Some(anchored)) => Screened::forward(
                message.with("params", params.with("arguments", anchored)?)?.to_json()?,
            ),
            // A result, since clients keep protocol errors from the model. Older ones ignore `resultType`.
            (false, _) => refuse(message, |id| {
                let content = [
                    json!({ "type": "text", "text": format!("modegate: {}", refusal(&decision)) }),
                ];
                response(
                    id,
                    "result",
                    &json!({ "resultType": "complete", "isError": true, "content": content }),
                )
            }),
        })
    }

    fn screen_resource(&self, text: &str, message: &Object<'_>) -> serde_json::Result<Screened> {
        let uri: String = message.require::<Object<'_>>("params")?.require("uri")?;
        let arguments = json!({ "server": self.server, "uri": uri }).to_string();
        Ok(match self.decide("resources/read", &arguments) {
            decision if decision.is_allowed() => Screened::forward(text),
            decision => refuse(message, |id| error_response(id, REFUSED, refusal(&decision))),
        })
    }
}

/// A notification has no id and gets no answer.
fn refuse(message: &Object<'_>, answer: impl FnOnce(&str) -> String) -> Screened {
    Screened::reply(message.raw("id").map(|id| answer(id.get())))
}
