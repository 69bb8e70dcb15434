//! A hook from start to exit, against a process that does nothing. `tests/e2e/proxy.bench.mjs` times the proxy.

use std::fs::File;

use serde_json::json;

use crate::report::{Bench, Target};
use crate::scratch::Scratch;

/// Modes as people write them: mostly prose, and each with a pattern of its own.
fn modes(count: usize, bytes: usize) -> String {
    let prose =
        "      - Say what changed, and why — in \"plain\" words; see `docs/` for the style.\n";
    let mode = |number| {
        format!(
            "  - slug: mode-{number}\n    name: Mode {number}\n    roleDefinition: You write documentation.\n    \
             customInstructions: |-\n{}    groups:\n      - read\n      - - edit\n        \
             - fileRegex: ^(docs|notes-{number})/.*\\.(md|mdx)$\n      - command\n",
            prose.repeat((bytes / count - 200) / prose.len())
        )
    };
    format!("customModes:\n{}", (0..count).map(mode).collect::<String>())
}

pub fn run(bench: &mut Bench) {
    if !bench.wants("hook") {
        return;
    }
    // The second has the shape of the largest modes file that was found in a public repository.
    let [small, large] =
        [modes(4, 8_000), modes(15, 296_000)].map(|text| Scratch::with_modes(&text));
    let bare = Scratch::new();
    let sidecar = small.serve(&[]);
    let write = |path| json!({"tool_use_id": "a", "tool_name": "Write", "tool_input": {"file_path": path, "content": "Text.\n".repeat(200)}});
    let shell = json!({"tool_name": "Bash", "tool_input": {"command": "cargo test 2>&1 | tee docs/log.md"}});

    bench.time_process("hook/true", 0, || small.program("/bin/true"));
    bench.time_process("hook/--version", 0, || small.command(&["--version"]));
    bench.ratio("hook/--version", "hook/true", Target::None);
    for (name, scratch, flags, payload, code, most) in [
        ("hook/8 KB", &small, &[][..], write("{workspace}/docs/a.md"), 0, 3.0),
        ("hook/8 KB, denied", &small, &[], write("{workspace}/src/a.rs"), 2, 3.0),
        ("hook/8 KB, command", &small, &[], shell, 0, 3.0),
        (
            "hook/sidecar",
            &small,
            &["--server", &sidecar.address],
            write("{workspace}/docs/a.md"),
            0,
            5.0,
        ),
        (
            "hook/installed, logged",
            &small,
            &["--scope", "user", "--local-audit-log"],
            write("{workspace}/docs/a.md"),
            0,
            3.0,
        ),
        ("hook/user line, no policy", &bare, &["--scope", "user"], write("a.md"), 0, 3.0),
        ("hook/296 KB", &large, &[], write("{workspace}/docs/a.md"), 0, 8.0),
    ] {
        let payload = scratch.write("~/payload.json", scratch.fill(&payload.to_string()));
        let arguments = [&["hook", "claude-code", "--mode", "mode-1"], flags].concat();
        bench.time_process(name, code, || {
            let mut hook = scratch.command(&arguments);
            hook.stdin(File::open(&payload).unwrap());
            hook
        });
        bench.ratio(name, "hook/true", Target::AtMost(most));
    }
}
