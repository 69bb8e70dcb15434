//! Creating and changing a mode.

use maud::{Html, html};

use super::draft::Draft;
use super::form::Editor;
use super::{chosen_level, level_of};
use crate::config::{Source, edit::Entry};
use crate::console::review::{Review, with_diff};
use crate::console::web::{Form, Reply, link};
use crate::console::{Console, Problem, parts};
use crate::manage::{Change, ManageError, Store};
use crate::text::Plain;

/// The file now has other values in fields that the person changed too.
#[derive(Debug, thiserror::Error)]
#[error("the mode changed on disk")]
struct Clash {
    on_disk: Draft,
    fields: Vec<String>,
}

pub fn page(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let place = console.place()?;
    let store = Store::read(&place.workspace, &console.options)?;
    let mut editor = Editor { form, draft: Draft::of_new_mode(), base: None, has_file: false };
    if form.has("slug") {
        let (entry, source) = store.entry(form.get("slug"))?;
        editor.draft = Draft::of_entry(&entry);
        editor.base = Some(editor.draft.clone());
        editor.has_file = source != Source::Builtin;
    } else if form.has("copy") {
        editor.draft = Draft::of_entry(&store.entry(form.get("copy"))?.0);
    }
    Ok(editor.page(html! {}))
}

/// Whatever goes wrong, the person gets their form back as they typed it.
pub fn save(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let base = form.has("base").then(|| serde_json::from_str(form.get("base"))).transpose()?;
    let mut editor =
        Editor { form, draft: Draft::of_form(form), base, has_file: !form.has("level") };
    if form.has("back") {
        return Ok(editor.page(html! {}));
    }
    let notice = match review(console, &editor).map_err(|problem| problem.downcast::<Clash>()) {
        Ok(reply) => return Ok(reply),
        Err(Ok(clash)) => {
            let base = editor.base.replace(clash.on_disk.clone()).unwrap_or_default();
            editor.draft = clash.on_disk.with_changes(&base, &editor.draft);
            clash_notice(&clash)
        }
        Err(Err(problem)) => parts::problem(problem),
    };
    Ok(editor.page(notice))
}

fn review(console: &Console, editor: &Editor<'_>) -> Result<Reply, Problem> {
    let slug = editor.form.get("slug").trim();
    if editor.base.as_ref() == Some(&editor.draft) {
        return Err("nothing is changed yet".into());
    }
    let review = Review {
        title: format!("{} {slug}", if editor.base.is_some() { "Change" } else { "Create" }),
        about: html! {},
        back: html! { button name="back" value="yes" { "Back to the form" } },
        place: &console.place()?,
        form: editor.form,
    };
    review.run(
        |store| with_diff(store, change(store, slug, editor)?),
        |file| {
            Ok(Reply::GoTo(link("mode", &[("slug", slug), ("done", &format!("Saved to {file}."))])))
        },
    )
}

fn change(store: &Store, slug: &str, editor: &Editor<'_>) -> Result<Change, Problem> {
    let typed = &editor.draft;
    let Some(base) = &editor.base else {
        return match store.add(chosen_level(editor.form), slug, &typed.fields_for(&Entry::new())) {
            Err(ManageError::Exists { file, .. }) => {
                Err(format!("{file} already has a mode {slug}; choose another slug").into())
            }
            outcome => Ok(outcome?),
        };
    };
    let (entry, source) = store.entry(slug)?;
    let on_disk = Draft::of_entry(&entry);
    let mut fields = typed.changes_since(base);
    fields.retain(|name| ![base.get(name), typed.get(name)].contains(&on_disk.get(name)));
    if !fields.is_empty() {
        return Err(Clash { on_disk, fields }.into());
    }
    let merged = on_disk.with_changes(base, typed);
    Ok(store.set(level_of(source, editor.form), slug, &merged.fields_for(&entry))?)
}

fn clash_notice(clash: &Clash) -> Html {
    html! {
        div.notice.ask role="alert" {
            p {
                "Nothing was saved. These fields changed on disk while you were editing them. "
                "The form has your values, and reviewing it again would replace these:"
            }
            dl.facts {
                @for name in &clash.fields {
                    dt { code { (Plain(name)) } } dd { (value(clash.on_disk.get(name))) }
                }
            }
        }
    }
}

fn value(text: &str) -> Html {
    html! {
        @if text.is_empty() { span.muted { "removed" } } @else {
            span.value { (parts::lines(text)) }
        }
    }
}
