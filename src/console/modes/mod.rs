//! The Modes pages.

pub mod admitted;
mod draft;
pub mod edit;
mod form;
pub mod import;
pub mod list;
pub mod one;
mod rights;

use maud::{Html, html};

pub(super) use self::admitted::FileList;
use super::Console;
use super::web::Form;
use crate::adapter::current_mode;
use crate::config::Source;
use crate::manage::Level;

/// The mode that `modegate use` chose, if any.
pub(super) fn current(console: &Console) -> Option<String> {
    current_mode::get(&console.root).ok()
}

/// Where a change to a mode from `source` is saved. A built-in mode has no file yet, so the form
/// chooses.
fn level_of(source: Source, form: &Form) -> Level {
    match source {
        Source::Project => Level::Project,
        Source::Global => Level::Global,
        Source::Builtin => chosen_level(form),
    }
}

fn chosen_level(form: &Form) -> Level {
    if form.get("level") == "global" { Level::Global } else { Level::Project }
}

fn level_choice(form: &Form) -> Html {
    let level = chosen_level(form);
    html! {
        fieldset.choices {
            legend { "Save location" }
            label {
                input type="radio" name="level" value="project" checked[level == Level::Project];
                "This project"
            }
            label {
                input type="radio" name="level" value="global" checked[level == Level::Global];
                "Global, for all projects"
            }
        }
    }
}

fn source_name(source: Source) -> &'static str {
    match source {
        Source::Project => "project",
        Source::Global => "global",
        Source::Builtin => "built-in",
    }
}
