//! Tells the passing name of a file that is being saved from a name that is meant to stay.
//!
//! A wrong guess costs no safety. A name that is taken for temporary is removed when the command
//! ends, and any other is refused at once.

/// Endings of drafts and backups.
const ENDINGS: [&str; 11] =
    ["~", ".bak", ".backup", ".new", ".next", ".old", ".orig", ".part", ".partial", ".swp", ".swx"];

/// Vite and tsup compile their settings to such a file, load it and delete it.
const TOOL_MARKS: [&str; 2] = [".timestamp-", ".bundled_"];

/// How a file is being created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Creation {
    /// As by `mkstemp`: only if the name is free, for its owner alone, to read and to write.
    Private,
    /// Only if the name is free.
    Exclusive,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// A tool made the name up.
    Generated,
    /// Such as `a.tmp` or `a.md~`. It is temporary in a mode that may edit some file.
    Draft,
    /// Such as `out`. It is temporary beside a file that the mode may edit.
    Bare,
    /// It is temporary only if it extends the name of a file that the mode may edit.
    Ordinary,
}

pub fn of_file(name: &str, creation: Creation) -> Likeness {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_usual_extension = (1..=4).contains(&extension.len())
        && extension.starts_with(|c: char| c.is_ascii_lowercase());
    let is_numbered = !has_usual_extension
        && (extension.len() >= 6 || extension.starts_with(|c: char| c.is_ascii_digit()))
        && extension.contains(|c: char| c.is_ascii_digit());
    let is_marked = says_temporary(name) || is_numbered;
    let is_generated = match creation {
        Creation::Private => true,
        // GNU `ln -f` makes the new link under such a name.
        Creation::Exclusive => is_marked || has_random_end(name, "Cu"),
        Creation::Plain => false,
    };
    if is_generated || TOOL_MARKS.iter().any(|mark| name.contains(mark)) {
        Likeness::Generated
    } else if is_marked || ENDINGS.iter().any(|end| name.ends_with(end)) {
        Likeness::Draft
    } else if !name.contains(|c: char| c == '.' || c.is_uppercase()) {
        Likeness::Bare
    } else {
        Likeness::Ordinary
    }
}

/// As `mkdtemp` names them. Cargo makes `target` under such a name, and then renames it.
pub fn is_folder_name(name: &str) -> bool {
    has_random_end(name, "target") || (says_temporary(name) && name.len() >= 9)
}

fn has_random_end(name: &str, start: &str) -> bool {
    name.strip_prefix(start)
        .is_some_and(|end| end.len() == 6 && end.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// The names that a name extends: `a.md` among them for `.a.md.lock`.
pub fn stems(name: &str) -> impl Iterator<Item = &str> {
    let name = name.trim_start_matches(['.', '#']);
    name.match_indices(['.', '~', '-', '_']).filter_map(move |(at, _)| name.get(..at))
}

fn says_temporary(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| word == "temp" || (word.starts_with("tmp") && word != "tmpl"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_apart_as_real_tools_make_them() {
        let names = [
            ("sedkqzvbn", Creation::Private, Likeness::Generated),
            ("tmpa_8x1k2q.json", Creation::Private, Likeness::Generated),
            (".a.md.Gh3kPq", Creation::Private, Likeness::Generated),
            ("vite.config.ts.timestamp-17-ab.mjs", Creation::Plain, Likeness::Generated),
            ("a.md.tmp", Creation::Plain, Likeness::Draft),
            ("a.md.2817349921", Creation::Plain, Likeness::Draft),
            ("a.md~", Creation::Plain, Likeness::Draft),
            ("out", Creation::Plain, Likeness::Bare),
            ("Makefile", Creation::Plain, Likeness::Ordinary),
            ("copy.py", Creation::Exclusive, Likeness::Ordinary),
            ("template.py", Creation::Plain, Likeness::Ordinary),
            ("Cargo.lock", Creation::Exclusive, Likeness::Ordinary),
            ("a.md.py", Creation::Plain, Likeness::Ordinary),
            ("song.mp3", Creation::Exclusive, Likeness::Ordinary),
        ];
        for (name, creation, likeness) in names {
            assert_eq!(of_file(name, creation), likeness, "{name}");
        }
    }
}
