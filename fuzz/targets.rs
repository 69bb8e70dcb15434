//! What must hold of each parser on any input. The fuzzer and the test suite share these.

use std::{fs, sync::LazyLock};

use modegate::{
    adapter::{Runtime, hook},
    call::{Call, patch},
    config::{self, Layer, SourceFile},
    decision::{Decision, Finding, Verdict},
    engine::Engine,
    pattern::{Globs, Pattern},
    shell,
    workspace::Options,
};
use serde_json::{Value, json};

pub struct Target {
    pub name: &'static str,
    pub seeds: fn() -> Vec<String>,
    pub feed: fn(&[u8]),
}

pub static TARGETS: [Target; 5] = [
    Target {
        name: "modes",
        seeds: || case_values(|key| key.ends_with("modes") || key.ends_with(".md")),
        feed: modes,
    },
    Target { name: "regex", seeds: regex_seeds, feed: regex },
    Target { name: "patch", seeds: || case_values(|key| key == "patch"), feed: patch },
    Target { name: "shell", seeds: shell_seeds, feed: shell },
    Target { name: "hook", seeds: hook_seeds, feed: hook },
];

const MODES: &str = r"customModes: [{slug: docs, name: D, roleDefinition: r,
  groups: [read, [edit, {fileRegex: '\.md$'}], command, mcp, [browser, {deny: [example.org]}]]}]";

/// The verdict in a mode that may edit only Markdown.
fn decide(call: Call<'_>) -> Decision {
    static GATE: LazyLock<(Engine, tempfile::TempDir)> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in
            [(".roomodes", MODES), (".rooignore", "*.key"), ("id.key", ""), ("a.md", "")]
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        (
            Engine::new(Options { workspaces: vec![folder.path().into()], ..Options::default() })
                .unwrap(),
            folder,
        )
    });
    let decision = GATE.0.authorize(&Call { mode: "docs", workspace: "", ..call }).decision;
    // The engine turns a panic into a denial, which would hide it here.
    let panicked = Finding::internal_fault();
    assert!(!decision.findings().contains(&panicked));
    decision
}

fn decide_with(tool: &str, arguments: &Value) -> Verdict {
    let decision = decide(Call { arguments: &arguments.to_string(), ..Call::new("", tool, "") });
    decision.verdict()
}

fn modes(input: &[u8]) {
    for (layer, name) in [(Layer::Project, ".roomodes"), (Layer::ProjectAgent, "a.md")] {
        let diagnostics = match config::load(&[SourceFile {
            layer,
            name: name.into(),
            bytes: input.into(),
        }]) {
            Ok(loaded) => {
                assert!(
                    loaded.modes.iter().all(|mode| mode.error.is_none() || mode.grants.is_empty())
                );
                loaded.diagnostics
            }
            Err(refused) => refused.diagnostics,
        };
        assert!(
            diagnostics
                .iter()
                .take(20)
                .all(|diagnostic| !diagnostic.to_string().contains('\u{1b}'))
        );
    }
}

/// The first line is a pattern and the second a path.
fn regex(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (source, path) = text.split_once('\n').unwrap_or((&text, "docs/a.md"));
    Globs::new([source]).matching(path, false);
    let Ok(pattern) = Pattern::new(source) else { return };
    // The empty backreference changes no meaning, but leaves the match to the other engine.
    let Ok(backtracking) = Pattern::new(&format!(r"(?:{source})(?<z>)\k<z>")) else { return };
    if let (Ok(found), Ok(expected)) = (pattern.matches(path), backtracking.matches(path)) {
        // One more group changes what these escapes mean.
        let has_reference = source
            .split('\\')
            .skip(1)
            .any(|after| after.starts_with(|c: char| c == 'k' || c.is_ascii_digit()));
        assert!(
            found == expected || has_reference || path.chars().any(|c| c > '\u{ffff}'),
            "{source} on {path:?}"
        );
    }
}

fn patch(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let found = patch::touched(&text);
    let is_blank = |c: char| c.is_whitespace() || c == '\u{feff}';
    let verdict = decide_with("apply_patch", &json!({"patch": text}));
    for line in text.split('\n').map(|line| line.trim_matches(is_blank)) {
        for header in ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"] {
            let Some(path) = line.strip_prefix(header).map(|path| path.trim_matches(is_blank))
            else {
                continue;
            };
            assert!(found.iter().any(|(_, found)| *found == path), "{text:?}");
            assert!(verdict != Verdict::Allow || path.contains(".md"), "{text:?}");
        }
    }
}

fn shell(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    shell::analyse(&text).ok();
    shell::redact(&text);
    // Without a slash, no glob can wander over this machine's disk.
    if !text.contains('/') {
        decide_with("execute_command", &json!({"command": text}));
    }
}

fn hook(input: &[u8]) {
    for runtime in Runtime::ALL {
        let Ok(payload) = hook::Payload::parse(runtime, input) else { continue };
        match hook::reply(&payload, None, &|call: Call<'_>| decide(call).into()) {
            hook::Reply::Block(reason) | hook::Reply::Ask(reason) => assert!(!reason.is_empty()),
            hook::Reply::Narrow(input) | hook::Reply::Confine(input) => assert!(input.is_object()),
            hook::Reply::Pass => assert!(input.contains(&b'{'), "{}", input.escape_ascii()),
        }
    }
}

/// The strings in the case files whose key is wanted.
fn case_values(wanted: fn(&str) -> bool) -> Vec<String> {
    let files = [
        include_str!("../tests/cases/modes.toml"),
        include_str!("../tests/cases/paths.toml"),
        include_str!("../tests/cases/limits.toml"),
    ];
    let (mut unread, mut found) =
        (Vec::from(files.map(|file| toml::from_str::<Value>(file).unwrap())), Vec::new());
    while let Some(value) = unread.pop() {
        let members = value.as_object().into_iter().flatten();
        found.extend(
            members
                .clone()
                .filter(|(key, _)| wanted(key))
                .filter_map(|(_, text)| Some(text.as_str()?.to_owned())),
        );
        unread.extend(
            members.map(|(_, value)| value).chain(value.as_array().into_iter().flatten()).cloned(),
        );
    }
    found
}

fn regex_seeds() -> Vec<String> {
    let golden: Value = serde_json::from_str(include_str!("../tests/cases/regex.json")).unwrap();
    let pairs = golden["patterns"].as_array().unwrap().iter().map(|entry| {
        let path = &golden["paths"][entry["matches"][0].as_u64().unwrap_or(0) as usize];
        format!("{}\n{}", entry["pattern"].as_str().unwrap(), path.as_str().unwrap())
    });
    pairs.collect()
}

fn shell_seeds() -> Vec<String> {
    let everyday = include_str!("../tests/suite/shell/everyday.txt").lines().map(str::to_owned);
    everyday.chain(case_values(|key| key == "run")).collect()
}

fn hook_seeds() -> Vec<String> {
    let payload = |line: &str| {
        serde_json::from_str::<Value>(&line.replace("{workspace}", ".")).unwrap()["payload"]
            .to_string()
    };
    include_str!("../tests/suite/adapter/data/payloads.jsonl").lines().map(payload).collect()
}
