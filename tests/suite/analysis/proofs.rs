use fastrand::Rng;
use modegate::analysis::{Direction, diff};
use modegate::call::Call;
use modegate::decision::Verdict;
use modegate::engine::Engine;
use modegate::pattern::{Budget, Pattern, Query, Unknown};
use serde_json::json;

use super::{modes, policy};
use crate::pattern::{random, regexes};
use crate::support::Scratch;

fn difference(first: &str, second: &str) -> Result<Option<String>, Unknown> {
    let (first, second) = (Pattern::new(first).unwrap(), Pattern::new(second).unwrap());
    Query::difference(&first, &second).example(&mut Budget::default(), |_| true)
}

#[test]
fn examples_are_short_and_natural() {
    for (first, second, example) in [
        (r"docs/.*\.md$", r"^docs/", "src/docs/a.md"),
        (r"\.(md|mdx)$", r"\.md$", "a.mdx"),
        (r"^lib/", r"\.rs$", "lib/a.txt"),
        (r"^\.env$", "[]", ".env"),
        (r"^文档/..$", r"^文档/(?!😀)", "文档/😀"),
    ] {
        assert_eq!(difference(first, second), Ok(Some(example.into())));
    }
}

#[test]
fn only_valid_paths_count() {
    assert_eq!(difference(r"^/|/$|//|(^|/)\.\.?(/|$)|\t|^$", "[]"), Ok(None));
}

#[test]
fn a_pattern_that_would_explode_is_unknown() {
    assert_eq!(difference("a.{30}$", "a.{29}.$"), Err(Unknown));
}

#[test]
fn every_pair_of_real_patterns_without_loose_lookaround_is_decided() {
    let cases = regexes::cases();
    let valid: Vec<_> = cases
        .patterns
        .iter()
        .filter_map(|case| Some((Pattern::new(&case.pattern).ok()?, case.matches.as_ref()?)))
        .collect();
    let mut unknown = 0;
    for ((first, in_first), (second, in_second)) in
        valid.iter().flat_map(|a| valid.iter().map(move |b| (a, b)))
    {
        match Query::difference(first, second).example(&mut Budget::default(), |_| true) {
            Ok(Some(path)) => {
                assert_eq!((first.matches(&path), second.matches(&path)), (Ok(true), Ok(false)))
            }
            Ok(None) => {
                let mut extra = in_first.iter().filter(|index| !in_second.contains(index));
                assert!(
                    extra.all(|&index| cases.paths[index].contains('\u{2028}')),
                    "{first:?} {second:?}"
                );
            }
            Err(Unknown) => {
                assert!(first.backtracks() || second.backtracks(), "{first:?} {second:?}");
                unknown += 1;
            }
        }
    }
    println!("{unknown} of {} pairs are unknown", valid.len().pow(2));
    assert!(unknown < 10, "{unknown}");
}

/// Every text of up to `most` pieces, joined by `glue`.
fn all_texts(pieces: &[&str], glue: &str, most: usize) -> Vec<String> {
    let longer = |texts: &Vec<String>| {
        Some(
            texts
                .iter()
                .flat_map(|text| pieces.iter().map(move |piece| format!("{text}{glue}{piece}")))
                .collect(),
        )
    };
    std::iter::successors(Some(pieces.iter().map(|&piece| piece.into()).collect()), longer)
        .take(most)
        .flatten()
        .collect()
}

fn lists(
    rng: &mut Rng,
    keys: &[&str],
    mut entry: impl FnMut(&mut Rng) -> String,
) -> serde_json::Value {
    let mut options = json!({});
    for key in keys {
        if rng.bool() {
            options[key] = (0..rng.usize(1..3)).map(|_| entry(rng)).collect();
        }
    }
    options
}

/// Draws pairs of modes. Each example must get the stated verdicts from the real judge, and where there is
/// none, no call of `calls` may be treated more leniently.
fn check_against_the_judge(
    seed: u64,
    calls: &[(&str, String)],
    mut groups: impl FnMut(&mut Rng) -> String,
) {
    const PAIRS: usize = 150;
    let mut rng = Rng::with_seed(seed);
    let mut drawn = Vec::new();
    while drawn.len() < 2 * PAIRS {
        drawn.extend(
            Some(groups(&mut rng))
                .filter(|groups| policy(&modes(&[("m", groups)])).diagnostics().is_empty()),
        );
    }
    let slugs: Vec<_> = (0..PAIRS).map(|n| format!("m{n}")).collect();
    let files = [&drawn[..PAIRS], &drawn[PAIRS..]].map(|half| {
        modes(
            &slugs.iter().zip(half).map(|(slug, groups)| (&**slug, &**groups)).collect::<Vec<_>>(),
        )
    });
    let found = diff(&policy(&files[0]), &policy(&files[1]));
    let scratches = files.map(|file| Scratch::with_modes(&file));
    let engines = scratches.each_ref().map(Scratch::engine);

    let (mut examples, mut proofs) = (0, 0);
    for (n, slug) in slugs.iter().enumerate() {
        let pair = format!("{} to {}", drawn[n], drawn[PAIRS + n]);
        let verdicts = |tool: &str, arguments: &str| -> [Verdict; 2] {
            engines.each_ref().map(|engine: &Engine| {
                engine.authorize(&Call { arguments, ..Call::new(slug, tool, "") }).verdict()
            })
        };
        let changes =
            found.modes.iter().filter(|mode| mode.slug == *slug).flat_map(|mode| &mode.changes);
        for change in changes.clone() {
            let Some(example) = &change.example else { continue };
            let path =
                example.path.as_ref().map(|path| json!({"path": path.replace("/tmp/", "/usr/")}));
            let judged =
                verdicts(example.tool, &example.arguments.clone().or(path).unwrap().to_string());
            assert_eq!(judged.map(Some), [change.old, change.new], "{pair}: {example}");
            examples += 1;
        }
        if changes.clone().all(|change| change.direction == Direction::Narrower) {
            for (tool, arguments) in calls {
                let [old, new] = verdicts(tool, arguments);
                // Which further spellings an `ask` entry takes out of `deny` is left out for commands.
                let is_exempt = *tool == "execute_command" && new == Verdict::Ask;
                assert!(new >= old || is_exempt, "{pair}: {tool} {arguments}");
            }
            proofs += 1;
        }
    }
    assert!(examples > 50 && proofs > 20, "{examples} examples, {proofs} proofs");
}

#[test]
fn proofs_about_files_agree_with_the_judge() {
    let paths = all_texts(&["a", "b", "A", "/", "é"], "", 4);
    let paths = paths.iter().filter(|path| !path.split('/').any(str::is_empty));
    let calls: Vec<_> =
        paths.map(|path| ("read_file", json!({"path": path}).to_string())).collect();
    check_against_the_judge(3, &calls, |rng| {
        let mut options = lists(rng, &["ask", "deny"], |rng| {
            random::glob(rng, &["a", "a", "b", "É", "*", "?", "[!a]"])
        });
        if rng.u8(..4) > 0 {
            options["fileRegex"] =
                random::regex(rng, &["a", "a", "b", "/", "é", ".", ".*", "[^/]", r"\w", r"\b"], 2)
                    .into();
        }
        json!(["read", options]).to_string()
    });
}

#[test]
fn proofs_about_commands_agree_with_the_judge() {
    let commands = all_texts(&["x", "y", "-f"], " ", 4);
    let calls: Vec<_> = commands
        .iter()
        .map(|command| ("execute_command", json!({"command": command}).to_string()))
        .collect();
    check_against_the_judge(4, &calls, |rng| {
        let entry = |rng: &mut Rng| {
            format!(
                "{}{}",
                random::pick(rng, &["x", "y"]),
                random::text(rng, &["", " x", " y", " -f"], 2)
            )
        };
        let mut options = lists(rng, &["allow", "ask", "deny"], entry);
        if rng.u8(..4) == 0 {
            options["unclear"] = random::pick(rng, &["allow", "ask", "deny"]).into();
        }
        json!(["command", options]).to_string()
    });
}

#[test]
fn proofs_about_exceptions_and_wildcards_agree_with_the_judge() {
    let commands =
        all_texts(&["y", "yz", "w", "-f"], " ", 3).into_iter().map(|rest| format!("x {rest}"));
    let calls: Vec<_> = commands
        .chain(["x".into()])
        .map(|command| ("execute_command", json!({"command": command}).to_string()))
        .collect();
    check_against_the_judge(7, &calls, |rng| {
        let entry = |rng: &mut Rng| {
            let words = random::text(rng, &["", " y", " yz", " w", " -f"], 2);
            format!("x{words}{}", random::pick(rng, &["", "", " y*"]))
        };
        let mut options = lists(rng, &["allow", "ask", "deny"], entry);
        for list in ["ask", "deny"] {
            if let Some(entries) = options.get_mut(list).filter(|_| rng.bool()) {
                let exception = format!(
                    "!{} {}",
                    entries[0].as_str().unwrap(),
                    random::pick(rng, &["y", "w", "-f"])
                );
                entries.as_array_mut().unwrap().push(exception.into());
            }
        }
        json!(["command", options]).to_string()
    });
}

#[test]
fn proofs_about_mcp_tools_agree_with_the_judge() {
    let names = all_texts(&["a", "b"], "", 3);
    let pairs = names.iter().flat_map(|server| names.iter().map(move |tool| (server, tool)));
    let calls: Vec<_> = pairs
        .map(|(server, tool)| {
            ("use_mcp_tool", json!({"server_name": server, "tool_name": tool}).to_string())
        })
        .collect();
    check_against_the_judge(5, &calls, |rng| {
        let name = |rng: &mut Rng| random::text(rng, &["a", "b", "*"], 2);
        let entry = |rng: &mut Rng| {
            if rng.bool() { name(rng) } else { format!("{}/{}", name(rng), name(rng)) }
        };
        json!(["mcp", lists(rng, &["allow", "ask", "deny"], entry)]).to_string()
    });
}

#[test]
fn proofs_about_hosts_agree_with_the_judge() {
    let hosts = all_texts(&["a", "b", "c"], ".", 3);
    let calls: Vec<_> = hosts
        .iter()
        .map(|host| ("browser_action", json!({"url": format!("https://{host}")}).to_string()))
        .collect();
    check_against_the_judge(6, &calls, |rng| {
        let entry = |rng: &mut Rng| {
            random::pick(rng, &["*", "*.a", "*.b", "*.b.a", "a", "b.a", "a.b.a"]).into()
        };
        json!(["browser", lists(rng, &["allow", "ask", "deny"], entry)]).to_string()
    });
}
