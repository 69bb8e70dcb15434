//! The format of a modes file as a JSON Schema, for editors and for models that write modes.

use serde_json::{Value, json};

use super::{Group, MAX_MODES, grant::options_of};

fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

fn filled(description: &str) -> Value {
    json!({"type": "string", "pattern": "\\S", "description": description})
}

fn list(description: &str) -> Value {
    json!({"type": "array", "items": {"type": "string", "minLength": 1}, "description": description})
}

fn option(group: Group, name: &str) -> Value {
    let entries = match group {
        Group::Read | Group::Edit => "Gitignore patterns",
        Group::Browser => "Hosts, such as example.com or *.example.com,",
        Group::Command => "Commands, such as `git push`,",
        Group::Mcp => "Servers, or tools as server/tool,",
        Group::Modes => "Slugs of modes to hand off to",
    };
    match name {
        "fileRegex" => json!({
            "type": "string", "minLength": 1, "maxLength": 4096,
            "description": "A flagless JavaScript regex, searched in the path from the workspace root.",
        }),
        "unclear" => {
            json!({"enum": ["allow", "ask", "deny"], "description": "For a command that cannot be seen through."})
        }
        "allow" | "allowedCommands" => {
            list(&format!("{entries} that are allowed. What no list names is denied."))
        }
        "trust" => list("Commands that run unconfined and are never unclear."),
        "products" => {
            list("Gitignore patterns for further build products, which programs may change.")
        }
        "ask" => list(&format!("{entries} that need a person's approval.")),
        "deny" | "deniedCommands" => list(&format!("{entries} that are denied.")),
        _ => text("What the limits are for. Shown with a denial."),
    }
}

fn groups() -> Value {
    let pair = |group: Group| {
        let options: Value =
            options_of(group).iter().map(|name| (*name, option(group, name))).collect();
        let options =
            json!({"type": "object", "properties": options, "additionalProperties": false});
        json!({"type": "array", "items": [{"const": group}, options], "minItems": 2, "maxItems": 2})
    };
    let forms: Value =
        [json!({"enum": Group::ALL})].into_iter().chain(Group::ALL.map(pair)).collect();
    json!({
        "type": "array", "uniqueItems": true, "items": {"anyOf": forms},
        "description": "What the mode may use: each group once, by name or as a pair [name, limits].",
    })
}

pub fn schema() -> Value {
    let rules_file = json!({
        "type": "object",
        "required": ["relativePath", "content"],
        "properties": {"relativePath": filled("From the mode's rules folder."), "content": {"type": "string"}},
    });
    let mode = json!({
        "type": "object",
        "required": ["slug", "name", "roleDefinition", "groups"],
        "properties": {
            "slug": {"type": "string", "pattern": "^[a-zA-Z0-9-]+$", "description": "Names the mode in calls."},
            "name": filled("Shown to people."),
            "roleDefinition": filled("Who the agent is. Starts the prompt."),
            "description": text("A one-line summary."),
            "whenToUse": text("Helps an orchestrator choose this mode."),
            "customInstructions": text("Follows the role in the prompt."),
            "groups": groups(),
            "allowedMcpServers": list("The same as `allow` on the mcp group."),
            "source": {"enum": ["project", "global"]},
            "rulesFiles": {"type": "array", "items": rules_file, "description": "Only in an export."},
        },
        // Stricter than the loader, so that an editor points out a misspelled key.
        "additionalProperties": false,
    });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Custom modes",
        "type": "object",
        "anyOf": [{"required": ["customModes"]}, {"required": ["defaultMode"]}],
        "properties": {
            "defaultMode": filled("The slug of the mode that a hook uses when no other is chosen."),
            "customModes": {"type": "array", "maxItems": MAX_MODES, "items": mode},
        },
    })
}
