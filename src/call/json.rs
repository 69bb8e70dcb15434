//! A call written as JSON.

use std::borrow::Cow;

use serde::{Deserialize, de::Error as _};
use serde_json::value::RawValue;

use super::{Call, CallError, Reading};

/// The fields of `AuthorizeRequest`, with `arguments` as an object. A misspelled `within` or `cwd`
/// would widen the call, so unknown fields are refused.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JsonCall<'a> {
    #[serde(borrow)]
    mode: Cow<'a, str>,
    #[serde(borrow)]
    tool: Cow<'a, str>,
    path: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    workspace: Option<String>,
    cwd: Option<String>,
    runtime: Option<String>,
    within: Option<Vec<String>>,
    filters_results: Option<bool>,
    trace_id: Option<String>,
    agent_type: Option<String>,
    confined: Option<bool>,
    request_approval: Option<bool>,
    narrows_search: Option<bool>,
    readings: Option<Vec<Reading>>,
    callback_outcome: Option<String>,
    awaited_approval: Option<String>,
}

impl<'a> JsonCall<'a> {
    pub fn parse(json: &'a [u8]) -> Result<Self, CallError> {
        // serde would also fill the fields from an array, by position.
        if !json.trim_ascii_start().starts_with(b"{") {
            return Err(CallError::NotACall(serde_json::Error::custom("expected an object")));
        }
        serde_json::from_slice(json).map_err(CallError::NotACall)
    }

    pub fn as_call(&self) -> Call<'_> {
        Call {
            mode: &self.mode,
            tool: &self.tool,
            path: self.path.as_deref().unwrap_or_default(),
            arguments: self.arguments.map_or("", RawValue::get),
            workspace: self.workspace.as_deref().unwrap_or_default(),
            cwd: self.cwd.as_deref().unwrap_or_default(),
            runtime: self.runtime.as_deref().unwrap_or_default(),
            within: self.within.as_deref().unwrap_or_default(),
            filters_results: self.filters_results.unwrap_or_default(),
            trace_id: self.trace_id.as_deref().unwrap_or_default(),
            agent_type: self.agent_type.as_deref().unwrap_or_default(),
            confined: self.confined.unwrap_or_default(),
            request_approval: self.request_approval.unwrap_or_default(),
            narrows_search: self.narrows_search.unwrap_or_default(),
            readings: self.readings.as_deref().unwrap_or_default(),
            callback_outcome: self.callback_outcome.as_deref().unwrap_or_default(),
            awaited_approval: self.awaited_approval.as_deref().unwrap_or_default(),
        }
    }
}
