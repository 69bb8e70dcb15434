//! Setting up, loading and managing modes.

use modegate::config::{self, Layer, SourceFile};

use crate::report::{Bench, Target};
use crate::scratch::Scratch;

/// `count` modes, each with its own pattern and `lines` lines of instructions.
fn modes_file(count: usize, lines: usize) -> String {
    let line =
        "      - Read what is there before you change it — and say which files you’ve touched.\n";
    let mode = |n| {
        format!(
            "  - slug: m{n}\n    name: 📝 Mode {n}\n    roleDefinition: You look after part {n}.\n    \
             groups:\n      - read\n      - - edit\n        - fileRegex: ^part{n}/.*\\.(md|rs)$\n      - command\n    \
             customInstructions: |\n{}",
            line.repeat(lines)
        )
    };
    format!("customModes:\n{}", (0..count).map(mode).collect::<String>())
}

pub fn run(bench: &mut Bench) {
    modes(bench);
    init(bench);
}

/// All of `init` but its writes: finding the layout, translating, and planning the hooks.
fn init(bench: &mut Bench) {
    if !bench.wants("init/") {
        return;
    }
    for count in [100, 100_000] {
        let scratch = Scratch::new();
        for n in 0..count {
            scratch.write(&format!("part{}/folder{}/file{n}.py", n % 10, n / 1_000), "");
        }
        bench.time_process(&format!("init/{count} files"), 0, || {
            scratch.command(&["init", "--dry-run"])
        });
    }
    bench.ratio("init/100000 files", "init/100 files", Target::None);
}

fn modes(bench: &mut Bench) {
    if !bench.wants("modes/") {
        return;
    }
    // The second is the shape of the largest published files: few modes, with long prompts.
    let sizes = [("8 KB", 7, 10), ("300 KB", 15, 220), ("1000", 1_000, 1), ("10000", 10_000, 1)];
    for (size, count, lines) in sizes {
        let text = modes_file(count, lines);
        let scratch = Scratch::with_modes(&text);
        let files =
            [SourceFile { layer: Layer::Project, name: ".roomodes".into(), bytes: text.into() }];
        bench.time(&format!("modes/load {size}"), || config::load(&files).unwrap());
        bench
            .time_process(&format!("modes/list {size}"), 0, || scratch.command(&["modes", "list"]));
        let mut round = 0;
        bench.time_process(&format!("modes/set {size}"), 0, || {
            round += 1;
            scratch.command(&["modes", "set", "m3", "--name", &round.to_string()])
        });
    }
    let scratch = Scratch::new();
    bench.time_process("modes/version", 0, || scratch.command(&["--version"]));
    bench.ratio("modes/list 300 KB", "modes/version", Target::AtMost(5.0));
    bench.ratio("modes/load 300 KB", "modes/load 8 KB", Target::None);
    for job in ["load", "list", "set"] {
        bench.ratio(
            &format!("modes/{job} 10000"),
            &format!("modes/{job} 1000"),
            Target::AtMost(12.0),
        );
    }
}
