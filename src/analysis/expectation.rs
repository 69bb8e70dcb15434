//! A team's own calls and the verdicts that it expects for them.

use std::fmt;

use serde::{Deserialize, de::IntoDeserializer};
use serde_json::{Map, Value};

use crate::call::Call;
use crate::config::{self, yaml};
use crate::decision::{Answer, Reason, Verdict};
use crate::text::{Plain, Quoted};

#[derive(Debug, thiserror::Error)]
pub enum ExpectationError {
    #[error(transparent)]
    NotText(#[from] config::NotText),
    #[error("{0}")]
    Malformed(#[from] yaml::Error),
    #[error(
        "it holds no tests; write a list such as `- {{mode: ask, tool: read_file, path: a.md, expect: allow}}`"
    )]
    Empty,
}

/// One entry of a test file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    name: Option<String>,
    mode: String,
    tool: String,
    #[serde(default)]
    path: String,
    #[serde(default, deserialize_with = "json_text")]
    arguments: String,
    #[serde(default)]
    cwd: String,
    #[serde(default)]
    runtime: String,
    #[serde(default)]
    within: Vec<String>,
    #[serde(default)]
    filters_results: bool,
    #[serde(default)]
    confined: bool,
    pub expect: Expected,
}

fn json_text<'de, D: serde::Deserializer<'de>>(arguments: D) -> Result<String, D::Error> {
    Map::deserialize(arguments).map(|arguments| Value::Object(arguments).to_string())
}

/// As in `deny`, `ask|deny` or `deny file_restriction`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Expected {
    text: String,
    verdicts: Vec<Verdict>,
    reason: Option<Reason>,
}

impl TryFrom<String> for Expected {
    type Error = serde::de::value::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        fn word<'a, T: Deserialize<'a>>(word: &'a str) -> Result<T, serde::de::value::Error> {
            T::deserialize(word.trim().into_deserializer())
        }
        let (verdicts, reason) =
            text.trim().split_once(' ').map_or((&*text, None), |(a, b)| (a, Some(b)));
        let verdicts = verdicts.split('|').map(word).collect::<Result<_, _>>()?;
        Ok(Self { verdicts, reason: reason.map(word).transpose()?, text })
    }
}

impl Expectation {
    pub fn parse_all(file: &[u8]) -> Result<Vec<Self>, ExpectationError> {
        let tests: Option<Vec<Self>> = yaml::from_str(&config::decode(file)?)?;
        tests.filter(|tests| !tests.is_empty()).ok_or(ExpectationError::Empty)
    }

    pub fn call(&self) -> Call<'_> {
        Call {
            arguments: &self.arguments,
            cwd: &self.cwd,
            runtime: &self.runtime,
            within: &self.within,
            filters_results: self.filters_results,
            confined: self.confined,
            ..Call::new(&self.mode, &self.tool, &self.path)
        }
    }

    /// A denial that comes from a slip in the test, such as a misspelled mode, counts only if its reason
    /// is the expected one. Otherwise the test would pass whatever the policy said.
    pub fn is_met_by(&self, answer: &Answer) -> bool {
        let is_slip = matches!(
            answer.reason(),
            Reason::InvalidPolicy | Reason::InvalidCall | Reason::UnknownMode | Reason::UnknownTool
        );
        self.expect.verdicts.contains(&answer.verdict())
            && self.expect.reason.map_or(!is_slip, |reason| reason == answer.reason())
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.iter().try_for_each(|name| write!(f, "{}: ", Quoted(name)))?;
        let parts = [&self.mode, &self.tool, &self.path, &self.arguments].map(String::as_str);
        Plain(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
            .fmt(f)
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Plain(self.text.trim()).fmt(f)
    }
}
