//! Whole decisions in process, on paths that the gate has seen before.

use modegate::{
    Call, Engine, Verdict,
    config::{Layer, SourceFile},
    policy::{Policy, Sources},
};

use crate::paths::{PLAIN, ignore_file, modes, paths};
use crate::report::{Bench, Target};
use crate::scratch::Scratch;

const LOOKAHEAD: &str = r"^(?!.*\.(test|spec)\.).*\.(md|mdx)$";
const BACKTRACKING: &str = r"^(?!(\w+)/\1/).*\.(md|mdx)$";

fn expect(engine: &Engine, mode: &str, path: &str, verdict: Verdict) {
    assert_eq!(engine.authorize(&Call::new(mode, "write_to_file", path)).verdict(), verdict);
}

pub fn run(bench: &mut Bench) {
    if bench.wants("table") {
        table(bench);
    }
    if bench.wants("scale") {
        scale(bench);
    }
}

fn table(bench: &mut Bench) {
    let allowed = paths(4_096, &["md", "mdx"]);
    let denied = paths(4_096, &["ts", "rs", "json"]);
    let scratch = Scratch::new();
    allowed.iter().chain(&denied).for_each(|path| drop(scratch.write(path, "")));
    for (name, pattern, ignored) in [
        ("table/plain", PLAIN, "# Nothing.".to_owned()),
        ("table/lookahead", LOOKAHEAD, "# Nothing.".to_owned()),
        ("table/backtracking", BACKTRACKING, "# Nothing.".to_owned()),
        ("table/ignore", PLAIN, ignore_file()),
    ] {
        scratch.write(".roomodes", modes(10, |_| pattern.into()));
        scratch.write(".rooignore", ignored);
        let engine = scratch.engine();
        bench.time_each(name, &allowed, |path| expect(&engine, "m1", path, Verdict::Allow));
        if name == "table/plain" {
            bench.time_each("table/denial", &denied, |path| {
                expect(&engine, "m1", path, Verdict::Deny)
            });
            bench.ratio("table/denial", name, Target::None);
        } else {
            bench.ratio(name, "table/plain", Target::None);
        }
    }

    #[cfg(feature = "cedar-benchmark")]
    {
        let cedar = crate::cedar::Cedar::new();
        bench.time_each("table/cedar", &allowed, |path| assert!(cedar.allows("m1", path)));
        bench.time_each("table/cedar denial", &denied, |path| assert!(!cedar.allows("m1", path)));
        bench.ratio("table/cedar", "table/plain", Target::AtLeast(4.0));
        bench.ratio("table/cedar denial", "table/denial", Target::None);
    }
}

fn scale(bench: &mut Bench) {
    let allowed = paths(4_096, &["md", "mdx"]);
    for count in [10, 1_000, 10_000] {
        let text = modes(count, |number| format!(r"\.(md|mdx|x{number})$"));
        let file = SourceFile {
            layer: Layer::Project,
            name: ".roomodes".into(),
            bytes: text.clone().into(),
        };
        let sources = Sources { modes: vec![file], ..Sources::default() };
        bench.time(&format!("scale/load {count}"), || Policy::compile(&sources).unwrap());

        let scratch = Scratch::with_modes(&text);
        let engine = scratch.engine();
        for (name, in_use) in [("ten", 10), ("all", count)] {
            let slug = |number: usize| format!("m{}", number * 7 % in_use * (count / in_use));
            let calls: Vec<_> = (0..20_000)
                .map(|number| (slug(number), &allowed[number % allowed.len()]))
                .collect();
            let decide =
                |(mode, path): &(String, &String)| expect(&engine, mode, path, Verdict::Allow);
            calls.iter().for_each(decide);
            bench.time_each(&format!("scale/decide in {name} of {count}"), &calls, decide);
        }
    }
    bench.ratio("scale/load 10000", "scale/load 1000", Target::AtMost(13.0));
    bench.ratio("scale/decide in ten of 10000", "scale/decide in ten of 10", Target::AtMost(1.5));
    bench.ratio("scale/decide in all of 10000", "scale/decide in all of 10", Target::None);
}
