//! Reads single settings from git's configuration files, where starting git would cost too much.

use std::path::Path;

use super::{Result, read_regular};

/// One file's text. Files that it includes are not followed.
pub(super) struct ConfigFile(String);

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_regular(path)?.unwrap_or_default();
        Ok(Self(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// The last value of `key` in `[section]`.
    pub fn get(&self, section: &str, key: &str) -> Option<String> {
        let mut is_in_section = false;
        let mut found = None;
        for line in self.0.trim_start_matches('\u{feff}').lines() {
            let mut line = line.trim();
            if let Some((name, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']'))
            {
                is_in_section = name.eq_ignore_ascii_case(section);
                line = rest;
            }
            if is_in_section
                && let Some((name, value)) = line.split_once('=')
                && name.trim().eq_ignore_ascii_case(key)
            {
                found = Some(value);
            }
        }
        found.map(unquoted)
    }
}

fn unquoted(text: &str) -> String {
    let mut value = String::new();
    let mut is_quoted = false;
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => value.extend(chars.next()),
            _ => value.push(c),
        }
    }
    value.trim().to_owned()
}
