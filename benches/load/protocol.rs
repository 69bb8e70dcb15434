//! How each server is asked about a call, and how it answers.

use std::{collections::HashMap, net::SocketAddr};

use modegate::wire::Verdict;
use prost::Message;
use serde_json::json;

use crate::{
    Call, Result,
    pipelined::Response,
    transport::{Grpc, Http1, Transport},
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Protocol {
    Modegate,
    /// modegate's, but every answer is an allow.
    Empty,
    Opa,
    Cerbos,
}

impl Protocol {
    pub fn connect(self, address: SocketAddr) -> Result<Box<dyn Transport>> {
        Ok(match self {
            Self::Modegate | Self::Empty => {
                Box::new(Grpc::connect(address, "/modegate.v1.AuthorizationService/Authorize")?)
            }
            Self::Cerbos => {
                Box::new(Grpc::connect(address, "/cerbos.svc.v1.CerbosService/CheckResources")?)
            }
            // OPA is faster on HTTP/1.1 than on HTTP/2, and its v0 API wraps neither input nor result.
            Self::Opa => Box::new(Http1::connect(address, "/v0/data/gate/allow")?),
        })
    }

    /// Connections, and calls in flight on each, that keep the server busy.
    pub fn concurrency(self) -> (usize, usize) {
        if self == Self::Opa { (32, 1) } else { (4, 32) }
    }

    pub fn encode(self, call: &Call) -> Vec<u8> {
        let Call { mode, tool, path, .. } = call;
        match self {
            Self::Modegate | Self::Empty => call.request().encode_to_vec(),
            Self::Opa => json!({"mode": mode, "tool": tool, "path": path}).to_string().into(),
            Self::Cerbos => {
                let resource = Some(Resource { kind: "file".into(), id: path.clone() });
                CheckRequest {
                    principal: Some(Principal { id: "agent".into(), role: mode.clone() }),
                    entry: Some(Entry { action: tool.clone(), resource }),
                }
                .encode_to_vec()
            }
        }
    }

    pub fn check_verdict(self, call: &Call, verdict: i32) -> Result<()> {
        if self == Self::Empty { Ok(()) } else { call.check(verdict == Verdict::Allow as i32) }
    }

    pub fn check(self, call: &Call, answer: &[u8]) -> Result<()> {
        match self {
            Self::Modegate | Self::Empty => {
                self.check_verdict(call, Response::decode(answer)?.verdict)
            }
            Self::Opa => call.check(serde_json::from_slice(answer)?),
            Self::Cerbos => {
                let effects = CheckResponse::decode(answer)?.result.unwrap_or_default().effects;
                call.check(
                    *effects.get(&call.tool).ok_or("no effect in the answer")? == EFFECT_ALLOW,
                )
            }
        }
    }
}

// The fields of Cerbos's CheckResources that are used. A list of one has the encoding of a single value.

const EFFECT_ALLOW: i32 = 1;

#[derive(Message)]
struct CheckRequest {
    #[prost(message, tag = 3)]
    principal: Option<Principal>,
    #[prost(message, tag = 4)]
    entry: Option<Entry>,
}

#[derive(Message)]
struct Principal {
    #[prost(string, tag = 1)]
    id: String,
    #[prost(string, tag = 3)]
    role: String,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = 1)]
    action: String,
    #[prost(message, tag = 2)]
    resource: Option<Resource>,
}

#[derive(Message)]
struct Resource {
    #[prost(string, tag = 1)]
    kind: String,
    #[prost(string, tag = 3)]
    id: String,
}

#[derive(Message)]
struct CheckResponse {
    #[prost(message, tag = 2)]
    result: Option<CheckResult>,
}

#[derive(Message)]
struct CheckResult {
    #[prost(map = "string, int32", tag = 2)]
    effects: HashMap<String, i32>,
}
