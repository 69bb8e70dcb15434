//! A JSON object that every parser reads alike, with its values left unparsed.

use std::{borrow::Cow, fmt};

use foldhash::HashSet;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, MapAccess, Visitor},
};
use serde_json::value::{RawValue, to_raw_value};

use crate::text::Quoted;

/// Parsers disagree on which of two equal keys counts, and Go's ignores letter case. So keys are found
/// whatever their case, and an object in which that is ambiguous does not parse.
#[derive(Clone, Default)]
pub(super) struct Object<'a>(Vec<(String, Cow<'a, RawValue>)>);

fn folded(key: &str) -> String {
    key.to_lowercase().to_uppercase()
}

fn is_same_key(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        one.eq_ignore_ascii_case(other)
    } else {
        folded(one) == folded(other)
    }
}

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    pub fn raw(&self, key: &str) -> Option<&RawValue> {
        self.0.iter().find(|(found, _)| is_same_key(found, key)).map(|(_, value)| &**value)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    /// The value of `key`, unless it is absent or null.
    pub fn get<'s, T: Deserialize<'s>>(&'s self, key: &str) -> serde_json::Result<Option<T>> {
        let value = self.raw(key).map_or(Ok(None), |value| serde_json::from_str(value.get()));
        value.map_err(|error| Error::custom(format_args!("in `{key}`: {error}")))
    }

    pub fn require<'s, T: Deserialize<'s>>(&'s self, key: &'static str) -> serde_json::Result<T> {
        self.get(key)?.ok_or_else(|| Error::missing_field(key))
    }

    /// A copy in which `key` has the given value.
    pub fn with(&self, key: &str, value: impl Serialize) -> serde_json::Result<Self> {
        let mut copy = self.clone();
        let value = Cow::Owned(to_raw_value(&value)?);
        match copy.0.iter_mut().find(|(found, _)| is_same_key(found, key)) {
            Some((_, old)) => *old = value,
            None => copy.0.push((key.to_owned(), value)),
        }
        Ok(copy)
    }

    pub fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::<String>::default();
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            if !seen.insert(folded(&key)) {
                return Err(Error::custom(format_args!("the key {} is given twice", Quoted(&key))));
            }
            self.0.push((key, Cow::Borrowed(value)));
        }
        Ok(self)
    }
}
