//! The base of a server's relative paths.
//!
//! The official filesystem server counts them from its first allowed folder, which its arguments or the
//! client's roots set. That can only be guessed from outside, so each path is made absolute before it is
//! judged and sent on. A wrong guess then cannot make the server touch any file but the judged one.

use std::{path::Path, sync::Arc};

use arc_swap::ArcSwap;
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use url::Url;

use crate::adapter::object::Object;
use crate::path::{join, under};

pub(super) const NAME: &str = "filesystem";

/// Part of the name of its package and of its program.
const PROGRAM: &str = "server-filesystem";

pub(super) struct Base {
    folder: ArcSwap<String>,
    pub is_filesystem_server: bool,
}

#[derive(Deserialize)]
struct Roots {
    roots: Vec<Root>,
}

#[derive(Deserialize)]
struct Root {
    uri: String,
}

impl Base {
    pub fn new(server: &str, command: &[String], cwd: &str) -> Self {
        let is_filesystem_server =
            server.eq_ignore_ascii_case(NAME) || command.iter().any(|word| word.contains(PROGRAM));
        let home = std::env::home_dir().unwrap_or_default();
        let absolute = |argument: &String| match under("~", argument) {
            Some(rest) => join(&home.to_string_lossy(), rest),
            None => join(cwd, argument),
        };
        let last_folders =
            command.iter().skip(1).rev().map(absolute).take_while(|path| Path::new(path).is_dir());
        let folder =
            last_folders.last().filter(|_| is_filesystem_server).unwrap_or_else(|| cwd.into());
        Self { folder: ArcSwap::from_pointee(folder), is_filesystem_server }
    }

    pub fn folder(&self) -> Arc<String> {
        self.folder.load_full()
    }

    /// Follows the client's answer to `roots/list`, which replaces the server's folders.
    pub fn note_roots(&self, response: &Object<'_>) {
        let Ok(Roots { roots }) = response.require("result") else { return };
        let mut folders =
            roots.iter().filter_map(|root| Url::parse(&root.uri).ok()?.to_file_path().ok());
        if let Some(folder) =
            folders.find(|folder| folder.is_dir()).filter(|_| self.is_filesystem_server)
        {
            self.folder.store(Arc::new(folder.to_string_lossy().into_owned()));
        }
    }

    /// A call's arguments with absolute paths, if that changes them.
    pub fn anchor(&self, params: &Object<'_>) -> serde_json::Result<Option<Box<RawValue>>> {
        if !self.is_filesystem_server {
            return Ok(None);
        }
        let mut arguments: Object<'_> = params.get("arguments")?.unwrap_or_default();
        let folder = self.folder();
        let is_relative = |path: &String| !path.starts_with('/') && under("~", path).is_none();
        let absolute = |path: String| if is_relative(&path) { join(&folder, &path) } else { path };
        let mut is_changed = false;
        // A path of the wrong type is the gate's to refuse.
        for key in ["path", "source", "destination"] {
            if let Some(path) = arguments.require(key).ok().filter(is_relative) {
                arguments = arguments.with(key, absolute(path))?;
                is_changed = true;
            }
        }
        if let Some(paths) =
            arguments.require::<Vec<_>>("paths").ok().filter(|paths| paths.iter().any(is_relative))
        {
            let paths: Vec<_> = paths.into_iter().map(absolute).collect();
            arguments = arguments.with("paths", paths)?;
            is_changed = true;
        }
        is_changed.then(|| to_raw_value(&arguments)).transpose()
    }
}
