//! Commands.

use modegate::{call::Call, engine::Engine};
use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};

use crate::report::{Bench, Target};
use crate::scratch::Scratch;

const TYPICAL: [&str; 6] = [
    "npm run docs:build 2>&1 | tail -n 20",
    "git status --short && git diff -- docs",
    "sed -n '1,20p' src/main.rs",
    "cargo test -p core -- --nocapture",
    "mkdir -p docs/api && echo 'a > b' >> docs/api/b.md",
    "cd docs && sed -i 's/a/b/' a.md",
];

fn arguments(command: &str) -> String {
    serde_json::json!({ "command": command }).to_string()
}

fn allow(engine: &Engine, arguments: &str) {
    assert!(
        engine
            .authorize(&Call { arguments, ..Call::new("docs", "execute_command", "") })
            .decision
            .is_allowed()
    );
}

/// Long enough that 1 MiB of it stays within the limit on steps.
const SCRIPT_LINE: &str = "make test-the-next-part-of-a-project-with-long-names && \
                           echo that-part-is-done-and-the-next-one-may-start\n";

pub fn run(bench: &mut Bench) {
    if !bench.wants("shell") {
        return;
    }
    let scratch = Scratch::with_modes(
        r"customModes: [{slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: '\.md$'}], command]}]",
    );
    scratch.write(".rooignore", ".env\ndist\nnode_modules\n");
    scratch.write("docs/a.md", "x");
    let file = scratch.write("src/main.rs", "x");
    let engine = scratch.engine();

    bench.time("shell/openat2", || {
        openat2(
            CWD,
            &file,
            OFlags::PATH | OFlags::CLOEXEC,
            Mode::empty(),
            ResolveFlags::NO_SYMLINKS,
        )
        .unwrap()
    });
    let pathless = arguments("cargo test --workspace 2>&1 | tail -n 20");
    bench.time("shell/cached, no paths", || allow(&engine, &pathless));
    bench.time_each("shell/typical, seen before", &TYPICAL.map(arguments), |arguments| {
        allow(&engine, arguments)
    });
    // A number in a comment makes each one new, so it is parsed and followed.
    let (starts, mut count) =
        (TYPICAL.map(|command| arguments(command).trim_end_matches("\"}").to_owned()), 0_u64);
    bench.time_each("shell/typical, new", &starts, |start| {
        count += 1;
        allow(&engine, &format!("{start} #{count}\"}}"));
    });
    bench.ratio("shell/cached, no paths", "shell/openat2", Target::AtMost(1.0));
    bench.ratio("shell/typical, seen before", "shell/openat2", Target::AtMost(10.0));
    bench.ratio("shell/typical, new", "shell/openat2", Target::AtMost(10.0));

    for (kind, start, line, end) in [
        ("heredoc", "cat > docs/a.md <<'E'\n", "Some text, with $x and `code` in it.\n", "E"),
        ("expanding heredoc", "cat > docs/a.md <<E\n", "Some text, with $x in it.\n", "E"),
        ("script", "", SCRIPT_LINE, ""),
    ] {
        let [small, large] = [("64 KiB", 1 << 16), ("1 MiB", 1 << 20)].map(|(size, bytes)| {
            let command =
                arguments(&[start, &line.repeat((bytes - 64) / line.len()), end].concat());
            let name = format!("shell/{kind}, {size}");
            bench.time(&name, || allow(&engine, &command));
            name
        });
        // Sixteen times the text.
        bench.ratio(&large, &small, Target::AtMost(24.0));
    }
}
