//! What Gemini CLI's tools may make of a path or a glob.

use std::{iter, path::Path};

use ignore::WalkBuilder;
use percent_encoding::percent_decode_str;

use crate::adapter::object::Object;
use crate::call::Call;
use crate::path::MAX_PATH_BYTES;

/// A path is decoded each time it is resolved, which is up to this often.
const MAX_DECODINGS: usize = 4;

/// The tools drop the `@` of a mention and decode `%2e`, and `replace` looks for a file that is not where it says.
pub(super) fn paths<'a>(
    arguments: &Object<'a>,
    key: &str,
    call: &Call<'_>,
) -> serde_json::Result<Vec<Object<'a>>> {
    let Some(path) = arguments.get::<String>(key)?.filter(|path| path.len() <= MAX_PATH_BYTES)
    else {
        return Ok(Vec::new());
    };
    let cwd = Path::new(call.cwd);
    let is_real_name = || {
        !path.starts_with("@/")
            && path.split('/').next().is_some_and(|name| cwd.join(name).exists())
    };
    let plain = match path.strip_prefix('@') {
        Some(rest) if !rest.is_empty() && !is_real_name() => rest.trim_start_matches(['/', '\\']),
        _ => &path,
    };
    let mut paths = vec![plain.to_owned()];
    let edits_old_text = call.tool == "replace"
        && arguments.raw("old_string").is_some_and(|old| old.get() != "\"\"");
    if edits_old_text && !plain.starts_with('/') && !cwd.join(plain).exists() {
        paths.extend(files_ending_in(plain, cwd));
    }
    let decodings =
        |path| iter::successors(Some(path), |path: &String| decoded(path)).take(1 + MAX_DECODINGS);
    paths
        .into_iter()
        .flat_map(decodings)
        .filter(|other| *other != path)
        .map(|other| arguments.with(key, other))
        .collect()
}

fn decoded(path: &str) -> Option<String> {
    percent_decode_str(path).decode_utf8().ok().filter(|decoded| decoded != path).map(String::from)
}

fn files_ending_in(ending: &str, folder: &Path) -> Vec<String> {
    let name = Path::new(ending).file_name();
    let ending = ending.replace('\\', "/");
    let entries = WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let named = entries.filter(|entry| Some(entry.file_name()) == name);
    named
        .filter_map(|entry| {
            entry.path().to_str().filter(|path| path.ends_with(&ending)).map(String::from)
        })
        .collect()
}

/// A search runs ripgrep from the project's root if it is installed, and else `git grep` from the searched folder.
pub(super) fn searches<'a>(
    arguments: &Object<'a>,
    call: &Call<'_>,
) -> serde_json::Result<Vec<Object<'a>>> {
    const GLOB: &str = "include_pattern";
    let mut readings = paths(arguments, "dir_path", call)?;
    let Some(glob) = arguments.get::<String>(GLOB)?.filter(|glob| !glob.is_empty()) else {
        return Ok(readings);
    };
    let names_folder =
        arguments.get::<String>("dir_path")?.is_some_and(|folder| !matches!(&*folder, "" | "."));
    let depends_on_base =
        names_folder && glob.contains('/') && !glob.trim_start_matches('!').starts_with("**/");
    let other_glob = if glob.starts_with('!') {
        depends_on_base.then(String::new)
    } else {
        Some(as_git_reads(&glob)).filter(|wider| *wider != glob)
    };
    if let Some(other_glob) = other_glob {
        for folder in readings.clone().iter().chain([arguments]) {
            readings.push(folder.with(GLOB, &other_glob)?);
        }
    }
    Ok(readings)
}

/// A glob for at least what git takes a pathspec to mean: `*` crosses folders, and a folder means all in it.
fn as_git_reads(pathspec: &str) -> String {
    const WILDCARDS: [char; 5] = ['*', '?', '[', ']', '\\'];
    let pathspec = pathspec.trim_start_matches("./").trim_end_matches('/');
    if pathspec.starts_with(':') || pathspec.split('/').any(|part| matches!(part, "" | "." | ".."))
    {
        return String::new();
    }
    let Some(((head, _), (_, tail))) =
        pathspec.split_once(WILDCARDS).zip(pathspec.rsplit_once(WILDCARDS))
    else {
        return format!("/{{{pathspec},{pathspec}/**}}");
    };
    match head.rsplit_once('/') {
        Some((folder, _)) => format!("{folder}/**/*{tail}"),
        None if tail.contains('/') => format!("**/*{tail}"),
        None => format!("*{tail}"),
    }
}
