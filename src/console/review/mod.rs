//! Every change to a modes file is shown with its proved effect, and saved only as it was shown.

mod lines;

use maud::{Html, html};

use super::web::{Form, Reply};
use super::{Place, Problem, parts};
use crate::analysis::{self, Diff, Direction, ModeDiff, lint_patterns};
use crate::manage::{Change, ManageError, Plan, Store};
use crate::text::{Plain, PlainPath};

/// The field that says which change the person has seen.
const SEEN: &str = "seen";

/// How many modes of a diff are listed.
const MAX_SHOWN_MODES: usize = 200;

/// A change that a form asks for. The form is posted twice: for the review, and from it.
pub(super) struct Review<'a> {
    pub title: String,
    /// What stands above the diff.
    pub about: Html,
    /// The way back without saving. It is inside the form.
    pub back: Html,
    pub place: &'a Place,
    pub form: &'a Form,
}

/// Why nothing was saved.
enum Unsaved {
    Unseen(Box<Plan>),
    Failed(Problem),
}

impl From<ManageError> for Unsaved {
    fn from(error: ManageError) -> Self {
        Self::Failed(error.into())
    }
}

/// A change with its effect on rights.
pub(super) fn with_diff(store: &Store, change: Change) -> Result<Plan, Problem> {
    Ok(Plan { rights: store.rights_diff(&change)?, change, replaced: Vec::new() })
}

impl Review<'_> {
    /// Shows the change that `plan` gives. If the person has seen just that, it is saved, and
    /// `saved` gets the file's name.
    pub fn run(
        self,
        plan: impl Fn(&Store) -> Result<Plan, Problem>,
        saved: impl FnOnce(&str) -> Result<Reply, Problem>,
    ) -> Result<Reply, Problem> {
        let outcome = Store::change(&self.place.workspace, self.place.engine.options(), |store| {
            let plan = plan(store).map_err(Unsaved::Failed)?;
            if fingerprint(&plan) == self.form.get(SEEN) {
                Ok(plan.change)
            } else {
                Err(Unsaved::Unseen(Box::new(plan)))
            }
        });
        match outcome {
            Ok(change) => saved(&self.file_name(&change)),
            Err(Unsaved::Unseen(plan)) => Ok(Reply::page(&self.title, self.page(&plan))),
            Err(Unsaved::Failed(problem)) => Err(problem),
        }
    }

    fn file_name(&self, change: &Change) -> String {
        let root = self.place.workspace.root().path();
        PlainPath(change.path.strip_prefix(root).unwrap_or(&change.path)).to_string()
    }

    fn page(&self, plan: &Plan) -> Html {
        html! {
            (parts::heading(&self.title, "Nothing is saved yet.", html! {}))
            @if self.form.has(SEEN) {
                p.notice.ask role="alert" {
                    "Nothing was saved, because the files changed on disk while you were looking. "
                    "This is your change on top of what is there now."
                }
            }
            (self.about)
            @if !plan.replaced.is_empty() {
                section.card {
                    h2 { "What is replaced" }
                    ul.plain { @for old in &plan.replaced { li { "This " (Plain(old)) } } }
                }
            }
            section.card { h2 { "Rights" } (diff(&plan.rights)) }
            (warnings(plan))
            section.card { h2 { (self.file_name(&plan.change)) } (lines::of(&plan.change)) }
            form.actions method="post" {
                @for (name, value) in self.form.fields().filter(|(name, _)| *name != SEEN) {
                    input type="hidden" name=(name) value=(value);
                }
                button.primary name=(SEEN) value=(fingerprint(plan)) { "Save" }
                (self.back)
            }
        }
    }
}

/// Differs if the file, or what the person was told about the change, is no longer the same.
fn fingerprint(plan: &Plan) -> String {
    let Change { path, old, new, .. } = &plan.change;
    let old = old.as_deref().map(blake3::hash);
    let new = new.as_ref().map(|file| blake3::hash(&file.bytes));
    let shown = format!("{path:?} {old:?} {new:?} {:?} {}", plan.replaced, plan.rights);
    blake3::hash(shown.as_bytes()).to_string()
}

/// What lint says of the patterns of the modes whose rights change.
fn warnings(plan: &Plan) -> Html {
    let changed = plan.rights.modes.iter().take(MAX_SHOWN_MODES);
    let modes: Vec<_> = changed.filter_map(|mode| plan.change.after.get(&mode.slug)).collect();
    html! {
        @for found in lint_patterns(&modes) { (parts::pattern_warning(&found.diagnostic)) }
    }
}

fn diff(diff: &Diff) -> Html {
    if diff.is_empty() {
        return html! { p { "No mode's rights change." } };
    }
    let unlisted = diff.modes.len().saturating_sub(MAX_SHOWN_MODES);
    html! {
        @if diff.widens() {
            p { "This lets an agent do more than before. Each row has a call that shows it." }
        } @else {
            p { "This only takes rights away. Each row has a call that shows it." }
        }
        table.stacks.diff {
            thead {
                tr {
                    th { "Mode" } th { "Change" } th { "Group" } th { "Verdict" }
                    th { "For example" }
                }
            }
            tbody {
                @for mode in diff.modes.iter().take(MAX_SHOWN_MODES) {
                    @for change in &mode.changes { (row(mode, change)) }
                }
            }
        }
        @if unlisted > 0 {
            p.muted { "The rights of " (parts::number(unlisted)) " more modes change too." }
        }
    }
}

fn row(mode: &ModeDiff, change: &analysis::Change) -> Html {
    let verdicts = change.old.zip(change.new);
    html! {
        tr {
            th scope="row" { (Plain(&mode.slug)) span.muted { (mode.note()) } }
            td data-label="Change" { (direction(change.direction)) }
            td data-label="Group" { (change.group) }
            @if let (Some(example), Some((old, new))) = (&change.example, verdicts) {
                td.nowrap data-label="Verdict" {
                    @if !change.is_trust {
                        span { (parts::verdict(old)) " → " (parts::verdict(new)) }
                    } @else if change.direction == Direction::Wider {
                        "now runs unconfined"
                    } @else {
                        "no longer trusted"
                    }
                }
                td data-label="Example" { code { (example) } }
            } @else {
                td colspan="2" { "The rules are beyond a proof." }
            }
        }
    }
}

fn direction(direction: Direction) -> Html {
    match direction {
        Direction::Wider => html! { strong.wider { "wider" } },
        Direction::Narrower => html! { "narrower" },
        Direction::Unknown => html! { strong.wider { "may be wider" } },
    }
}
