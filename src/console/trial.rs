//! The Try page: the verdict on a path or command, with nothing done and nothing recorded.

use maud::{Html, html};
use serde_json::json;

use super::web::{Form, Reply};
use super::{Console, Place, Problem, modes, parts};
use crate::call::Call;
use crate::config::{self, SourceFile};
use crate::decision::{Finding, Verdict};
use crate::text::Plain;

/// Something that an agent can do, and the tool that stands for it.
struct Kind {
    label: &'static str,
    tool: &'static str,
    argument: &'static str,
}

const KINDS: [Kind; 4] = [
    Kind { label: "Edit a file", tool: "write_to_file", argument: "path" },
    Kind { label: "Read a file", tool: "read_file", argument: "path" },
    Kind { label: "Run a command", tool: "execute_command", argument: "command" },
    Kind { label: "Open a URL", tool: "browser_action", argument: "url" },
];

fn kind(form: &Form) -> &'static Kind {
    let [first, ..] = &KINDS;
    KINDS.iter().find(|kind| kind.tool == form.get("tool")).unwrap_or(first)
}

pub(super) fn page(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let policy = console.place()?.policy()?;
    let usual = modes::current(console).or(policy.default_mode().map(Into::into));
    let mode = if form.has("mode") { form.get("mode") } else { usual.as_deref().unwrap_or("") };
    let body = html! {
        (parts::heading("Try", "What would the gate say? Nothing is run or logged.", html! {}))
        form.card.fields id="call" {
            div.row {
                label { "Mode" select name="mode" { (parts::mode_options(&policy, mode)) } }
                fieldset.choices {
                    legend { "The agent wants to" }
                    @for choice in &KINDS {
                        label {
                            input type="radio" name="tool" value=(choice.tool)
                                checked[choice.tool == kind(form).tool];
                            (choice.label)
                        }
                    }
                }
            }
            label {
                "Path, command or URL"
                textarea.code name="text" rows="2" autofocus spellcheck="false"
                    placeholder="src/main.rs" {
                    (parts::area_text(form.get("text")))
                }
            }
            label.check.for-commands {
                input type="checkbox" name="confined" checked[form.has("confined")];
                span { "The command runs confined, under " code { "modegate run" } }
            }
        }
        div data-live="try.verdict" data-from="call" aria-live="polite" {
            (parts::or_problem(verdict(console, form)))
        }
    };
    Ok(Reply::page("Try", body))
}

pub(super) fn verdict(console: &Console, form: &Form) -> Result<Html, Problem> {
    let text = form.get("text").trim();
    if text.is_empty() {
        let advice = "The verdict appears as you type, with each finding and the rule behind it.";
        return Ok(parts::empty("Type a path or a command", advice));
    }
    let place = console.place()?;
    let kind = kind(form);
    let arguments = json!({kind.argument: text}).to_string();
    let call = Call {
        arguments: &arguments,
        confined: form.has("confined"),
        ..Call::new(form.get("mode"), kind.tool, "")
    };
    let answer = place.engine.judge(&call).answer;
    let meaning = match answer.verdict() {
        Verdict::Allow if answer.confine => "It may run, and the kernel holds it to the mode.",
        Verdict::Allow => "No rule objects.",
        Verdict::Ask => "It needs a person's approval.",
        Verdict::Deny => "It is refused.",
    };
    let files = rule_files(&place);
    Ok(html! {
        section class={ "card verdict " (answer.verdict()) } {
            h2 { span { (answer.verdict()) } " " small { (meaning) } }
            ul.findings {
                @for finding in answer.decision.findings() {
                    li {
                        (parts::finding(finding))
                        @if let Some(line) = line_of(finding, &files) {
                            pre { (Plain(line.trim())) }
                        }
                    }
                }
            }
        }
    })
}

/// The name and content of each file that a rule may be written in.
fn rule_files(place: &Place) -> Vec<(String, Vec<u8>)> {
    let sources = place.workspace.survey().read().unwrap_or_default();
    let modes = sources.modes.into_iter().chain(sources.ceilings).chain([SourceFile::builtin()]);
    let modes = modes.map(|file| (file.name.to_string(), file.bytes));
    modes
        .chain(sources.ignores.into_iter().map(|file| (file.name.to_string(), file.bytes)))
        .collect()
}

fn line_of(finding: &Finding, files: &[(String, Vec<u8>)]) -> Option<String> {
    const MAX_SHOWN_CHARACTERS: usize = 400;
    let rule = finding.rule.as_ref()?;
    let (_, bytes) = files.iter().find(|(name, _)| **name == *rule.file)?;
    let text = config::decode(bytes).ok()?;
    let line = text.lines().nth((rule.line as usize).checked_sub(1)?)?;
    Some(line.chars().take(MAX_SHOWN_CHARACTERS).collect())
}
