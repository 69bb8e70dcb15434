//! Picks values out of a tool's JSON arguments. File content is skipped over, never copied.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::CallError;

pub(super) type Texts<'a> = SmallVec<Cow<'a, str>, 2>;

/// The members of one JSON object. Repeated keys are kept, because parsers disagree on which counts.
#[derive(Default)]
pub(super) struct Arguments<'a>(SmallVec<(Cow<'a, str>, &'a RawValue), 6>);

/// serde borrows a `Cow` only as a field.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Arguments<'a> {
    pub fn parse(json: &'a str) -> Result<Self, CallError> {
        serde_json::from_str(json).map_err(CallError::NotAnObject)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Models fill optional arguments with `null` or `""`, so those count as absent.
    fn values(&self, key: &str) -> impl Iterator<Item = &'a RawValue> {
        let present = self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| *value);
        present.filter(|value| !matches!(value.get(), "null" | "\"\""))
    }

    pub fn has(&self, key: &str) -> bool {
        self.values(key).next().is_some()
    }

    /// Tools differ in what they take for true, so only `false` is sure not to be.
    pub fn may_be_true(&self, key: &str) -> bool {
        self.values(key).any(|value| value.get() != "false")
    }

    /// The value of an argument that may be given once.
    pub fn raw(&self, key: &str) -> Result<Option<&'a RawValue>, CallError> {
        match self.0.iter().filter(|(name, _)| name == key).count() {
            0 | 1 => Ok(self.values(key).next()),
            _ => Err(CallError::Repeated(key.into())),
        }
    }

    /// The text of an argument that may be given once.
    pub fn text(&self, key: &str) -> Result<Option<Cow<'a, str>>, CallError> {
        self.raw(key)?.map(|value| text(value, key)).transpose()
    }

    /// As [`Self::text`], for an argument that the tool may not have at all.
    pub fn optional(&self, key: &Option<String>) -> Result<Option<Cow<'a, str>>, CallError> {
        key.as_ref().map_or(Ok(None), |key| self.text(key))
    }

    pub fn required(&self, key: &str) -> Result<Cow<'a, str>, CallError> {
        self.text(key)?.ok_or_else(|| CallError::NoTarget(format!("`{key}`")))
    }

    /// Every text that the selectors reach. A selector is `key`, `key[]`, or either and then `.selector`.
    /// Each item of a list must have that, unless it ends in `?`.
    pub fn texts(&self, selectors: &[String]) -> Result<Texts<'a>, CallError> {
        let mut found = Texts::new();
        selectors.iter().try_for_each(|selector| self.select(selector, &mut found))?;
        Ok(found)
    }

    fn select(&self, selector: &str, found: &mut Texts<'a>) -> Result<(), CallError> {
        if let Some((key, inner)) = selector.split_once('.').filter(|(key, _)| !key.contains('[')) {
            let object = |value: &'a RawValue| {
                Self::parse(value.get()).map_err(|_| CallError::WrongType(key.into(), "an object"))
            };
            return self.values(key).try_for_each(|value| object(value)?.select(inner, found));
        }
        let Some((key, inner)) = selector.split_once('[') else {
            return self
                .values(selector)
                .try_for_each(|value| text(value, selector).map(|text| found.push(text)));
        };
        let wrong = |expected| CallError::WrongType(key.into(), expected);
        for list in self.values(key) {
            for item in
                serde_json::from_str::<Vec<&RawValue>>(list.get()).map_err(|_| wrong("a list"))?
            {
                let Some(inner) = inner.strip_prefix("].") else {
                    found.push(text(item, selector)?);
                    continue;
                };
                let is_optional = inner.ends_with('?');
                let inner = inner.trim_end_matches('?');
                let before = found.len();
                Self::parse(item.get())
                    .map_err(|_| wrong("a list of objects"))?
                    .select(inner, found)?;
                if found.len() == before && !is_optional {
                    return Err(CallError::NoTarget(format!("`{inner}` in each of `{key}`")));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn text<'a>(value: &'a RawValue, name: &str) -> Result<Cow<'a, str>, CallError> {
    match serde_json::from_str(value.get()) {
        Ok(Text(text)) => Ok(text),
        Err(_) => Err(CallError::WrongType(name.into(), "a string of valid Unicode")),
    }
}

impl<'de> Deserialize<'de> for Arguments<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members)
    }
}

struct Members;

impl<'de> de::Visitor<'de> for Members {
    type Value = Arguments<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut arguments = Arguments::default();
        while let Some((Text(key), value)) = map.next_entry()? {
            arguments.0.push((key, value));
        }
        Ok(arguments)
    }

    /// The default would repeat the string, which may be file content, in the error.
    fn visit_str<E: de::Error>(self, _: &str) -> Result<Self::Value, E> {
        Err(E::invalid_type(de::Unexpected::Other("string"), &self))
    }
}
