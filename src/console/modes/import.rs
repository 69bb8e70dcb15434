//! Importing modes with their rules.

use maud::{Html, html};

use super::{chosen_level, level_choice};
use crate::config::{Layer, SourceFile};
use crate::console::review::Review;
use crate::console::web::{Form, Reply, link};
use crate::console::{Console, Problem, parts};
use crate::manage::Import;

pub fn page(_: &Console, form: &Form) -> Result<Reply, Problem> {
    Ok(with_notice(form, html! {}))
}

pub fn save(console: &Console, form: &Form) -> Result<Reply, Problem> {
    if form.has("back") {
        return page(console, form);
    }
    Ok(review(console, form).unwrap_or_else(|problem| with_notice(form, parts::problem(problem))))
}

fn with_notice(form: &Form, notice: Html) -> Reply {
    let lead = "An export or any modes file. You see what it changes before it is saved.";
    let body = html! {
        (parts::heading("Import modes", lead, html! {}))
        (notice)
        form method="post" action="import" {
            div.card.fields {
                label { "Choose a file" input type="file" data-fills="yaml"; }
                label {
                    "Or paste its text"
                    textarea.code id="yaml" name="yaml" rows="12" required spellcheck="false"
                        placeholder="customModes:" {
                        (parts::area_text(form.get("yaml")))
                    }
                }
                (level_choice(form))
            }
            div.actions {
                button.primary { "Review the change" }
                a.button href="modes" { "Cancel" }
            }
        }
    };
    Reply::page("Import modes", body)
}

fn review(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let bytes = form.get("yaml").into();
    let file = SourceFile { layer: Layer::Project, name: "the import".into(), bytes };
    let import = Import::read(&file, chosen_level(form))?;
    let names = match import.modes.as_slice() {
        [mode] => mode.slug.clone(),
        modes => format!("{} modes", parts::number(modes.len())),
    };
    let review = Review {
        title: format!("Import {names}"),
        about: html! {
            @if !import.warnings.is_empty() {
                ul.card.findings {
                    @for warning in &import.warnings { (parts::diagnostic(warning)) }
                }
            }
        },
        back: html! { button name="back" value="yes" { "Back" } },
        place: &console.place()?,
        form,
    };
    review.run(
        |store| Ok(import.plan(store)?),
        |file| {
            Ok(Reply::GoTo(link("modes", &[("done", &format!("Imported {names} into {file}."))])))
        },
    )
}
