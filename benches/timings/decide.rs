//! Decisions without the disk: look up the mode and the tool, check the spelling, judge the path.

use modegate::{
    call::{Action, Actions, Call},
    config::{Layer, SourceFile},
    decision::Decision,
    policy::{Caching, FileUse, Policy, Sources, TextFile},
    workspace::plain_path,
};

use crate::paths::{PLAIN, ignore_file, modes, paths};
use crate::report::{Bench, Target};

const LOOKAHEAD: &str = r"^(?!.*\.(test|spec)\.).*\.(md|mdx)$";
const BACKTRACKING: &str = r"^(?!(\w+)/\1/).*\.(md|mdx)$";

fn sources(modes: String, ignore: Option<String>) -> Sources {
    Sources {
        modes: vec![SourceFile {
            layer: Layer::Project,
            name: ".roomodes".into(),
            bytes: modes.into(),
        }],
        ignores: ignore
            .map(|text| TextFile { name: ".rooignore".into(), bytes: text.into() })
            .into_iter()
            .collect(),
        ..Sources::default()
    }
}

fn policy(count: usize, pattern: &str, ignore: Option<String>) -> Policy {
    Policy::compile(&sources(modes(count, |_| pattern.into()), ignore)).unwrap()
}

fn decide(policy: &Policy, mode: &str, path: &str) -> Decision {
    let (call, mut actions) =
        (Call::new(mode, std::hint::black_box("write_to_file"), path), Actions::new());
    policy.catalogue().actions(&call, &mut actions)?;
    let [Action::File(access, path)] = actions.as_slice() else { unreachable!() };
    policy.file(
        policy.rights(mode)?,
        FileUse::new(*access, plain_path("/work", path).unwrap()),
        call.tool,
    )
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
    let (allowed, denied) = (paths(4_096, &["md", "mdx"]), paths(4_096, &["ts", "rs", "json"]));
    let rules = [
        ("plain", PLAIN, None),
        ("lookahead", LOOKAHEAD, None),
        ("ignore", PLAIN, Some(ignore_file())),
    ];
    for (name, pattern, ignore) in rules.into_iter().chain([("backtracking", BACKTRACKING, None)]) {
        for (variant, caching) in
            [("", Caching::Costly), (" cache off", Caching::Never), (" cache hit", Caching::Always)]
        {
            let policy = policy(10, pattern, ignore.clone()).with_caching(caching);
            bench.time_each(&format!("table/{name}{variant}"), &allowed, |path| {
                decide(&policy, "m1", path).unwrap()
            });
        }
        bench.ratio(
            &format!("table/{name} cache hit"),
            &format!("table/{name} cache off"),
            Target::None,
        );
    }
    let plain = policy(10, PLAIN, None);
    bench.time_each("table/denial", &denied, |path| decide(&plain, "m1", path).unwrap_err());
    bench.ratio("table/denial", "table/plain", Target::None);
    // Far more paths than the cache holds.
    let (costly, unseen) = (policy(10, BACKTRACKING, None), paths(1_000_000, &["md"]));
    bench.time_each("table/backtracking cache miss", &unseen, |path| {
        decide(&costly, "m1", path).unwrap()
    });
    bench.ratio("table/backtracking cache miss", "table/backtracking cache off", Target::None);

    #[cfg(feature = "cedar-benchmark")]
    {
        let cedar = crate::cedar::Cedar::new();
        bench.time_each("table/cedar", &allowed, |path| assert!(cedar.allows("m1", path)));
        bench.time_each("table/cedar denial", &denied, |path| assert!(!cedar.allows("m1", path)));
        bench.ratio("table/cedar", "table/plain", Target::AtLeast(30.0));
        bench.ratio("table/cedar denial", "table/denial", Target::None);
        bench.ratio("table/cedar", "table/lookahead", Target::AtLeast(10.0));
        bench.ratio("table/cedar", "table/ignore", Target::AtLeast(10.0));
    }
}

fn scale(bench: &mut Bench) {
    let allowed = paths(4_096, &["md", "mdx"]);
    let own_pattern = |number| format!(r"\.(md|mdx|x{number})$");
    for count in [10, 1_000, 10_000] {
        let sources = sources(modes(count, own_pattern), None);
        bench.time(&format!("scale/load {count}"), || Policy::compile(&sources).unwrap());
        let policy = Policy::compile(&sources).unwrap();
        for (name, in_use) in [("ten", 10), ("all", count)] {
            let slug = |number: usize| format!("m{}", number * 7 % in_use * (count / in_use));
            let calls: Vec<_> = (0..20_000)
                .map(|number| (slug(number), &allowed[number % allowed.len()]))
                .collect();
            calls.iter().for_each(|(mode, path)| decide(&policy, mode, path).unwrap());
            bench.time_each(
                &format!("scale/decide in {name} of {count}"),
                &calls,
                |(mode, path)| decide(&policy, mode, path).unwrap(),
            );
        }
    }
    bench.ratio("scale/load 10000", "scale/load 1000", Target::AtMost(13.0));
    bench.ratio("scale/decide in ten of 10000", "scale/decide in ten of 10", Target::AtMost(1.5));
    bench.ratio("scale/decide in all of 10000", "scale/decide in all of 10", Target::None);
    let one = sources(modes(1, own_pattern), None);
    bench.time("scale/load one mode", || Policy::compile(&one).unwrap());
    bench.time("scale/load one mode and compile it", || {
        decide(&Policy::compile(&one).unwrap(), "m0", "a.md").unwrap()
    });
    bench.ratio("scale/load one mode and compile it", "scale/load one mode", Target::None);
}
