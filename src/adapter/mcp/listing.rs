//! Takes the tools that a mode can never use out of each page of `tools/list`.

use memchr::memmem;
use serde_json::value::RawValue;

use super::{Proxy, REFUSED, error_response};
use crate::adapter::object::Object;
use crate::call::Call;
use crate::decision::{Reason, Verdict};

impl Proxy {
    /// The line to send in place of the server's, if it lists tools.
    pub fn filter_tools(&self, line: &[u8]) -> Option<String> {
        // Spares nearly every result, however large, from being parsed.
        memmem::find(line, br#""tools""#)?;
        let line = str::from_utf8(line.trim_ascii()).ok()?;
        if !line.starts_with('[') {
            return self.filter_response(line);
        }
        let batch: Vec<&RawValue> = serde_json::from_str(line).ok()?;
        let filtered = batch
            .iter()
            .map(|one| self.filter_response(one.get()).unwrap_or_else(|| one.to_string()));
        Some(format!("[{}]", filtered.collect::<Vec<_>>().join(",")))
    }

    fn filter_response(&self, text: &str) -> Option<String> {
        let response = Object::parse(text).ok()?;
        let result: Object<'_> = response.require("result").ok()?;
        let mut usable = Vec::new();
        for tool in result.require::<Vec<&RawValue>>("tools").ok()? {
            let Ok(name) =
                Object::parse(tool.get()).and_then(|tool| tool.require::<String>("name"))
            else {
                continue;
            };
            match self.is_usable(&name) {
                Ok(true) => usable.push(tool),
                Ok(false) => {}
                // An empty list would leave the user guessing.
                Err(fault) => {
                    return Some(error_response(response.raw("id")?.get(), REFUSED, fault));
                }
            }
        }
        response.with("result", result.with("tools", usable).ok()?).ok()?.to_json().ok()
    }

    fn is_usable(&self, tool: &str) -> Result<bool, String> {
        let arguments = &self.tool_use(tool, None);
        let decision = self.ask(Call { tool: "tools/list", arguments, ..Call::default() });
        match decision.reason() {
            Reason::InvalidPolicy | Reason::InvalidCall | Reason::UnknownMode => {
                Err(decision.message())
            }
            _ => Ok(decision.verdict() != Verdict::Deny),
        }
    }
}
