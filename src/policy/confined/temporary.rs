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
    /// Only if the name is free, and for its owner alone, as by `mkstemp`.
    Private,
    /// Only if the name is free.
    Exclusive,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// A tool made the name up.
    Generated,
    /// It is temporary if it stands beside a file that the mode may edit.
    Draft,
    Lasting,
}

pub fn of_file(name: &str, creation: Creation) -> Likeness {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_usual_extension = (1..=4).contains(&extension.len())
        && extension.starts_with(|c: char| c.is_ascii_lowercase());
    let is_numbered = !has_usual_extension
        && (extension.len() >= 6 || extension.starts_with(|c: char| c.is_ascii_digit()))
        && extension.contains(|c: char| c.is_ascii_digit());
    let is_marked =
        says_temporary(name) || is_numbered || ENDINGS.iter().any(|end| name.ends_with(end));
    let is_generated = match creation {
        Creation::Private => is_marked || !has_usual_extension || name.starts_with('.'),
        Creation::Exclusive => says_temporary(name) || is_numbered,
        Creation::Plain => false,
    };
    if is_generated || TOOL_MARKS.iter().any(|mark| name.contains(mark)) {
        Likeness::Generated
    } else if is_marked {
        Likeness::Draft
    } else {
        Likeness::Lasting
    }
}

/// As `mkdtemp` names them. Cargo makes `target` under such a name, and then renames it.
pub fn is_folder_name(name: &str) -> bool {
    let is_cargos = name
        .strip_prefix("target")
        .is_some_and(|rest| rest.len() == 6 && rest.chars().all(|c| c.is_ascii_alphanumeric()));
    is_cargos || (says_temporary(name) && name.len() >= 9)
}

/// The names that a draft may stand for: `a.md` among them for `.a.md.tmp`.
pub fn final_names(draft: &str) -> impl Iterator<Item = &str> {
    let name = draft.trim_start_matches(['.', '#']);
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
            ("copy.py", Creation::Private, Likeness::Lasting),
            ("template.py", Creation::Plain, Likeness::Lasting),
            ("Cargo.lock", Creation::Exclusive, Likeness::Lasting),
            ("a.md.py", Creation::Plain, Likeness::Lasting),
            ("song.mp3", Creation::Exclusive, Likeness::Lasting),
        ];
        for (name, creation, likeness) in names {
            assert_eq!(of_file(name, creation), likeness, "{name}");
        }
    }
}
