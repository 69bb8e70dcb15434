//! One mode: its rights, prompt and sticky model, and exporting or deleting it.

use maud::{Html, html};

use super::{current, level_of, rights, source_name};
use crate::config::{Mode, Source};
use crate::console::review::{Review, with_diff};
use crate::console::web::{Form, Reply, link};
use crate::console::{Console, Problem, parts};
use crate::manage::{self, ModeView, Rules, Store, models};
use crate::policy::Policy;
use crate::text::Plain;

pub fn page(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let policy = console.place()?.policy()?;
    let mode = manage::find(&policy, form.get("slug"))?;
    let view = ModeView::one(&policy, &mode.slug, "roo")?;
    let is_current = current(console).as_ref() == Some(&mode.slug);
    let body = html! {
        (parts::heading(&mode.name, view.description.unwrap_or_default(), actions(mode)))
        @if let Some(error) = view.error {
            (parts::problem(format_args!("This mode is disabled: {error}")))
        }
        div.columns {
            section.card {
                h2 { "Rights" }
                (rights::all(mode))
            }
            section.card {
                h2 { "About" }
                dl.facts {
                    dt { "Slug" }
                    dd {
                        code { (Plain(&mode.slug)) }
                        @if is_current { " " span.badge.accent { "current" } }
                    }
                    dt { "Source" }
                    dd {
                        (source_name(mode.source))
                        @if mode.source != Source::Builtin { " " code.rule { (view.defined_at) } }
                    }
                    @if !view.overrides.is_empty() {
                        dt { "Overrides" } dd { (view.overrides.join(", ")) }
                    }
                    @if let Some(text) = view.when_to_use {
                        dt { "When to use" } dd { (parts::lines(text)) }
                    }
                    dt { label for="model" { "Sticky model" } }
                    dd { (parts::or_problem(model_form(console, mode))) }
                }
            }
        }
        @if view.error.is_none() {
            (bounds(&policy, mode))
            section.card { h2 { "Prompt" } (parts::or_problem(prompt(console, &policy, mode))) }
        }
    };
    Ok(Reply::page(&mode.name, body))
}

fn actions(mode: &Mode) -> Html {
    let slug = mode.slug.as_str();
    html! {
        @if mode.source != Source::Builtin {
            form method="post" action="delete" {
                button.danger name="slug" value=(slug) { "Delete…" }
            }
        }
        @if mode.error.is_none() {
            a.button href=(link("export", &[("slug", slug)])) { "Export" }
            a.button href=(link("try", &[("mode", slug)])) { "Try a call" }
        }
        a.button href=(link("edit", &[("copy", slug)])) { "Duplicate" }
        a.button.primary href=(link("edit", &[("slug", slug)])) { "Edit" }
    }
}

/// The ceilings, and a worktree's own version of the mode.
fn bounds(policy: &Policy, mode: &Mode) -> Html {
    html! {
        @match policy.bounds(&mode.slug) {
            Err(finding) => (parts::problem(&finding.message)),
            Ok(bounds) => @for bound in bounds {
                section.card {
                    h2 { "Each call must also pass " code.rule { (bound.mode.at) } }
                    (rights::all(&bound.mode))
                }
            },
        }
    }
}

fn model_form(console: &Console, mode: &Mode) -> Result<Html, Problem> {
    let model = models::get(&console.options, &mode.slug)?;
    Ok(html! {
        form.joined method="post" action="model" {
            input type="hidden" name="slug" value=(mode.slug);
            input id="model" name="model" value=[model] placeholder="None" spellcheck="false";
            button { "Set" }
        }
    })
}

fn prompt(console: &Console, policy: &Policy, mode: &Mode) -> Result<Html, Problem> {
    let rules = Rules::of(mode, &console.root, &console.options, policy)?;
    Ok(html! {
        p.muted {
            "The role, the custom instructions and the mode's rules files, as an agent gets them."
        }
        @for warning in &rules.warnings { p.notice.ask { (warning) } }
        pre.prompt tabindex="0" { (parts::lines(&rules.prompt(mode))) }
    })
}

pub fn set_model(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let slug = form.get("slug");
    let model = form.get("model").trim();
    manage::find(&*console.place()?.policy()?, slug)?;
    models::set(&console.options, slug, model)?;
    let done = if model.is_empty() { "The model is forgotten." } else { "The model is set." };
    Ok(Reply::GoTo(link("mode", &[("slug", slug), ("done", done)])))
}

pub fn export(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let place = console.place()?;
    let policy = place.policy()?;
    let mode = manage::working(&policy, form.get("slug"))?;
    let rules = Rules::of(mode, &console.root, &console.options, &policy)?;
    let text = manage::export(&Store::read(&place.workspace, &console.options)?, mode, &rules)?;
    Ok(Reply::Download { name: format!("{}.yaml", mode.slug), text })
}

pub fn delete(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let slug = form.get("slug");
    let review = Review {
        title: format!("Delete {slug}"),
        about: html! { p.card { "The mode is removed from its file. Its rules files stay." } },
        back: html! { a.button href=(link("mode", &[("slug", slug)])) { "Cancel" } },
        place: &console.place()?,
        form,
    };
    review.run(
        |store| with_diff(store, store.remove(level_of(store.entry(slug)?.1, form), slug)?),
        |file| Ok(Reply::GoTo(link("modes", &[("done", &format!("Removed {slug} from {file}."))]))),
    )
}
