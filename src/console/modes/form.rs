//! The form for a mode: the fields that the IDEs have, and every limit.

use maud::{Html, html};

use super::draft::{Draft, field, is_list, only_listed, options};
use super::level_choice;
use super::rights::{GROUPS, group_name};
use crate::config::Group;
use crate::console::parts;
use crate::console::web::{Form, Reply, link};

pub(super) struct Editor<'a> {
    pub form: &'a Form,
    pub draft: Draft,
    /// The mode as it was when the form was opened. A new mode has none.
    pub base: Option<Draft>,
    /// Whether a file already holds the mode, so that there is no place to choose.
    pub has_file: bool,
}

impl Editor<'_> {
    pub fn page(&self, notice: Html) -> Reply {
        let slug = self.form.get("slug");
        let (title, cancel) = match self.base {
            Some(_) => (format!("Edit {slug}"), link("mode", &[("slug", slug)])),
            None => ("New mode".into(), "modes".into()),
        };
        let body = html! {
            (parts::heading(&title, "You see the change before it is saved.", html! {}))
            (notice)
            form method="post" action="edit" {
                @if let Some(base) = &self.base {
                    input type="hidden" name="base" value=(serde_json::json!(base));
                }
                section.card.fields { (self.texts()) }
                h2 { "Available tools" }
                @for group in GROUPS { (self.group(group)) }
                div.actions.sticky {
                    button.primary { "Review the change" }
                    a.button href=(cancel) { "Cancel" }
                }
            }
        };
        Reply::page(&title, body)
    }

    fn texts(&self) -> Html {
        let text = |name| self.draft.get(name);
        let area = |name| parts::area_text(text(name));
        let is_new = self.base.is_none();
        html! {
            div.pair {
                label {
                    "Name"
                    input name="name" value=(text("name")) required[is_new]
                        autofocus[is_new];
                }
                label {
                    span { "Slug" small { "Letters, digits and hyphens" } }
                    input.code name="slug" value=(self.form.get("slug")) required readonly[!is_new]
                        pattern=r"[A-Za-z0-9\-]+" spellcheck="false";
                }
            }
            label {
                span { "Description" small { "Optional. One line for people" } }
                input name="description" value=(text("description"));
            }
            @if !self.has_file { (level_choice(self.form)) }
            label {
                span { "Role definition" small { "Who the agent is. It starts the prompt" } }
                textarea name="roleDefinition" rows="3" required { (area("roleDefinition")) }
            }
            div.pair {
                label {
                    span { "When to use" small { "Optional. For an orchestrator" } }
                    textarea name="whenToUse" rows="3" { (area("whenToUse")) }
                }
                label {
                    span { "Custom instructions" small { "Optional. They follow the role" } }
                    textarea name="customInstructions" rows="3" { (area("customInstructions")) }
                }
            }
        }
    }

    fn group(&self, group: Group) -> Html {
        let title = html! { span { strong { (group_name(group)) } small { (purpose(group)) } } };
        html! {
            section.card.group role="group" aria-label=(group_name(group)) {
                @if group == Group::Modes {
                    (title)
                } @else {
                    label.check {
                        input.grants type="checkbox" name=(group)
                            checked[self.draft.has(group.name())];
                        (title)
                    }
                }
                div.limits { @for option in options(group) { (self.option(group, option)) } }
            }
        }
    }

    fn option(&self, group: Group, option: &str) -> Html {
        let name = field(group, option);
        let text = self.draft.get(&name);
        let (label, hint) = wording(group, option);
        let label = html! { span { (label) small { (hint) } } };
        let list = html! {
            textarea.code name=(name) rows="2" spellcheck="false"
                aria-label=[(option == "allow").then_some("Allowed entries")] {
                (parts::area_text(text))
            }
        };
        html! {
            @match option {
                "fileRegex" => div.wide {
                    label {
                        (label)
                        input.code id=(name) name=(name) value=(text) placeholder="Any file"
                            spellcheck="false" autocomplete="off";
                    }
                    div data-live="edit.files" data-from=(name) data-lazy aria-live="polite" {}
                },
                "allow" => div.wide.allow-list {
                    label.check {
                        input type="checkbox" name=(only_listed(group))
                            checked[self.draft.has(&only_listed(group))];
                        (label)
                    }
                    (list)
                },
                "unclear" => label {
                    (label)
                    select name=(name) {
                        option value="" { "Ask, if it could break a limit" }
                        @for verdict in ["allow", "ask", "deny"] {
                            option selected[verdict == text] { (verdict) }
                        }
                    }
                },
                _ if is_list(option) => label { (label) (list) },
                _ => label.wide[group != Group::Command] {
                    (label)
                    input name=(name) value=(text);
                },
            }
        }
    }
}

fn purpose(group: Group) -> &'static str {
    match group {
        Group::Read => "Read, list and search files",
        Group::Edit => "Create, change and delete files",
        Group::Command => "Run shell commands",
        Group::Mcp => "Use MCP servers",
        Group::Browser => "Open web pages",
        Group::Modes => "Switch to another mode, or start an agent in one",
    }
}

/// An option's label, and a hint on what to write.
fn wording(group: Group, option: &str) -> (&'static str, &'static str) {
    let entries = match group {
        Group::Read | Group::Edit => "One gitignore pattern a line",
        Group::Command => "One a line, such as git push",
        Group::Mcp => "One server or server/tool a line",
        Group::Browser => "One host a line, such as *.example.org",
        Group::Modes => "One slug a line",
    };
    match option {
        "fileRegex" => ("Only files that match", r"A JavaScript regex, such as ^docs/.*\.md$"),
        "allow" => ("Allow only what is listed", entries),
        "ask" => ("Ask a person for", entries),
        "deny" => ("Deny", entries),
        "trust" => ("Trust", "Commands that run unconfined"),
        "products" => ("Build products", "Patterns that programs may write"),
        "unclear" => ("Unclear commands", "Those that cannot be seen through"),
        _ => ("Description of the limits", "The agent is told it with a refusal"),
    }
}
