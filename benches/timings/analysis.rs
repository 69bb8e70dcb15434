//! Matchers alone, and lint, diff and proofs.

use std::{env, fs};

use modegate::analysis::{diff, lint};
use modegate::config::{Layer, SourceFile};
use modegate::pattern::{Budget, Globs, Pattern, Query};
use modegate::policy::{Policy, Sources};

use crate::paths::{PLAIN, ignore_file, modes, paths};
use crate::report::{Bench, Target};
use crate::scratch::Scratch;

pub fn run(bench: &mut Bench) {
    if bench.wants("pattern") {
        regexes(bench);
        globs(bench);
    }
    if bench.wants("analysis") {
        linting(bench);
        growth(bench);
        explosion(bench);
    }
}

fn regexes(bench: &mut Bench) {
    let paths = paths(4_096, &["md", "ts"]);
    for (name, source) in [
        ("suffix", PLAIN),
        ("folder and suffix", r"^docs/.*\.md$"),
        ("anywhere", r"\.md$|research/.*"),
        ("lookahead", r"^(?!.*\.(test|spec)\.).*\.(md|mdx)$"),
        ("backreference", r"^(?!(\w+)/\1/).*\.(md|mdx)$"),
        ("too large for a DFA", r"^(a|.*/)?(?!x).*[a-m].{24}/"),
    ] {
        let pattern = Pattern::new(source).unwrap();
        bench.time_each(&format!("pattern/{name}"), &paths, |path| pattern.matches(path));
        bench.time(&format!("pattern/{name}, first match"), || {
            Pattern::new(source).unwrap().matches(&paths[0])
        });
        bench.ratio(
            &format!("pattern/{name}, first match"),
            &format!("pattern/{name}"),
            Target::None,
        );
    }
}

fn globs(bench: &mut Bench) {
    let (paths, text) = (paths(4_096, &["md", "ts"]), ignore_file());
    let (usual, large) =
        (Globs::new(text.lines()), Globs::new((0..10_000).map(|n| format!("data/{n}/*.bin"))));
    bench.time_each("pattern/50 globs", &paths, |path| usual.matching(path, false));
    bench.time_each("pattern/10,000 globs", &paths, |path| large.matching(path, false));
    bench.time("pattern/50 globs, first match", || {
        Globs::new(text.lines()).matching(&paths[0], false)
    });
    bench.ratio("pattern/50 globs, first match", "pattern/50 globs", Target::None);
    bench.ratio("pattern/10,000 globs", "pattern/50 globs", Target::AtMost(200.0));
}

fn sources(text: impl Into<Vec<u8>>) -> Sources {
    let file = SourceFile { layer: Layer::Project, name: ".roomodes".into(), bytes: text.into() };
    Sources { modes: vec![file], ..Sources::default() }
}

/// `MODES_FILE` names a real file to use in place of the generated one.
fn linting(bench: &mut Bench) {
    let generated = || modes(100, |n| format!(r"^docs/part{}/.*\.md$", n % 10)).into();
    let sources =
        sources(env::var_os("MODES_FILE").map_or_else(generated, |file| fs::read(file).unwrap()));
    bench.time("analysis/load", || Policy::compile(&sources).unwrap());
    bench.time("analysis/lint", || lint(&sources, &[]));
    bench.ratio("analysis/lint", "analysis/load", Target::AtMost(20.0));
}

fn growth(bench: &mut Bench) {
    for count in [100, 1_000] {
        let [old, new] = ["md", "mdx?"]
            .map(|end| sources(modes(count, |n| format!(r"^docs/part{n}/.*\.{end}$"))));
        bench.time(&format!("analysis/diff {count}"), || {
            diff(&Policy::compile(&old).unwrap(), &Policy::compile(&new).unwrap())
        });
    }
    bench.ratio("analysis/diff 1000", "analysis/diff 100", Target::AtMost(15.0));
}

fn explosion(bench: &mut Bench) {
    let sources = ["a.{30}$", "a.{29}.$"];
    let [first, second] = sources.map(|source| Pattern::new(source).unwrap());
    let started = std::time::Instant::now();
    Query::difference(&first, &second).example(&mut Budget::default(), |_| true).unwrap_err();
    bench.figure(
        "seconds until a proof that would explode is unknown",
        started.elapsed().as_secs_f64(),
        Target::AtMost(1.0),
    );

    // A sidecar, because its peak memory can be read while it still runs.
    #[cfg(target_os = "linux")]
    {
        let scratch = Scratch::with_modes(&modes(2, |n| sources[n].into()));
        let sidecar = scratch.serve(&[]);
        let call =
            ["--mode", "m0", "--tool", "switch_mode", "--arguments", r#"{"mode_slug": "m1"}"#];
        let ran = scratch.run(&[&["check", "--server", &sidecar.address], &call[..]].concat());
        assert!(ran.stdout.contains("could not be proved"), "{ran:?}");
        bench.figure(
            "peak MB of a sidecar that tried that proof",
            sidecar.megabytes("VmHWM"),
            Target::AtMost(100.0),
        );
    }
}
