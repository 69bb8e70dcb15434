use modegate::call::Call;
use modegate::decision::{Answer, Verdict};
use modegate::engine::Engine;
use modegate::workspace::Options;

use super::modes;
use crate::support::{Scratch, cases};

fn switch(engine: &Engine, from: &str, to: &str) -> Answer {
    let arguments = format!(r#"{{"mode_slug": "{to}"}}"#);
    engine.authorize(&Call { arguments: &arguments, ..Call::new(from, "switch_mode", "") })
}

#[test]
fn the_cases_pass() {
    cases::run("handoffs.toml");
}

#[test]
fn a_narrower_mode_is_open_and_the_way_back_is_not() {
    for (wide, narrow) in [
        (r"[edit, {fileRegex: '^docs/.*\.md$'}]", r"[edit, {fileRegex: '^docs/[^/]+\.md$'}]"),
        (r"[edit, {fileRegex: '^docs/'}]", r"[edit, {fileRegex: '^docs/(?!old/)'}]"),
        (r"[edit, {fileRegex: '\.md$'}]", r"[edit, {fileRegex: '^(\w+)/\1\.md$'}]"),
        ("edit", "[edit, {fileRegex: '.*'}]"),
        ("[edit, {deny: [/src/]}]", "[edit, {fileRegex: '^docs/'}]"),
        ("[edit, {ask: [src/]}]", "[edit, {deny: [src/]}]"),
        ("[read, {deny: [.env]}]", "[read, {deny: ['.env*']}]"),
        ("[read, {deny: ['.env*', '!.env.example']}]", "[read, {deny: ['.env*']}]"),
        ("[command, {allow: [git]}]", "[command, {allow: [git status]}]"),
        (
            "[command, {allow: [git], deny: [git push -f]}]",
            "[command, {allow: [git], deny: [git push]}]",
        ),
        ("[command, {deny: [rm]}]", "[command, {allow: [cargo test]}]"),
        ("[command, {allow: [npx]}]", "[command, {allow: [npx], deny: [rimraf]}]"),
        ("[command, {allow: ['npm run test*']}]", "[command, {allow: ['npm run test:*']}]"),
        ("[command, {allow: ['git pu*']}]", "[command, {allow: ['git pu*'], deny: [git push]}]"),
        ("[command, {deny: [git stash, '!git stash pop']}]", "[command, {deny: [git stash]}]"),
        ("[command, {deny: [git branch -D]}]", "[command, {deny: [git branch -d]}]"),
        ("[command, {ask: [x -f, '!x -f w']}]", "[command, {ask: [x -f y, x -f, '!x -f w']}]"),
        ("[command, {allow: [sed]}]", "[command, {allow: []}]"),
        ("edit, [command, {allow: [echo]}]", "edit, [command, {allow: []}]"),
        ("[command, {trust: [make]}]", "[command, {trust: [make codegen]}]"),
        ("read, edit, [command, {trust: [git clean]}]", "read, edit, command"),
        ("read, edit, [command, {trust: [bash]}]", "read, edit, command"),
        ("read, edit, [command, {trust: [python3]}]", "read, edit, command"),
        ("command, [edit, {fileRegex: '^$'}]", "command"),
        ("[command, {products: [site/]}]", "[command, {products: ['site/*.html']}]"),
        (
            "read, [command, {products: ['*.gen']}]",
            "[read, {deny: [a/]}], [command, {products: ['*.gen']}]",
        ),
        ("[command, {unclear: allow}]", "command"),
        ("command", "[command, {unclear: deny}]"),
        ("[mcp, {allow: [github]}]", "[mcp, {allow: ['github/get_*']}]"),
        ("[mcp, {allow: ['db/get_*']}]", "[mcp, {allow: ['db/get_*'], deny: ['*/*_secret']}]"),
        ("mcp", "[mcp, {allow: ['o*']}]"),
        ("[browser, {allow: ['*.example.org']}]", "[browser, {allow: [docs.example.org]}]"),
        ("read, [browser, {allow: []}]", "read"),
    ] {
        let scratch = Scratch::with_modes(&modes(&[("wide", wide), ("narrow", narrow)]));
        let engine = scratch.engine();
        let (down, up) = (switch(&engine, "wide", "narrow"), switch(&engine, "narrow", "wide"));
        assert_eq!(down.verdict(), Verdict::Allow, "{wide} to {narrow}: {}", down.message());
        assert!(up.message().contains("can do more"), "{narrow} to {wide}: {}", up.message());
    }
}

#[test]
fn a_mode_without_read_could_rename_what_the_caller_may_not_read() {
    let limited = ("limited", "edit, [read, {deny: [.env]}]");
    let scratch = Scratch::with_modes(&modes(&[
        limited,
        ("any", "edit"),
        ("md", "[edit, {fileRegex: '^a.md$'}]"),
    ]));
    let engine = scratch.engine();
    assert!(switch(&engine, "limited", "any").message().contains("Move to: .env"));
    assert_eq!(switch(&engine, "limited", "md").verdict(), Verdict::Allow);
}

#[test]
fn trust_and_products_give_nothing_to_a_caller_that_has_no_limit_for_them_to_lift() {
    let child = "read, [command, {trust: [make codegen], products: [site/]}]";
    let scratch = Scratch::with_modes(&modes(&[("child", child), ("look", "read, command")]));
    assert_eq!(switch(&scratch.engine(), "code", "child").verdict(), Verdict::Allow);
    let refused = switch(&scratch.engine(), "look", "child");
    assert!(
        refused.message().contains("as it trusts")
            && refused.message().contains("[modes, {allow: [child]}]")
    );
    scratch.write(".modegateignore", ".env");
    assert_eq!(switch(&scratch.engine(), "code", "child").verdict(), Verdict::Ask);
}

#[test]
fn products_that_a_runtime_may_not_see_are_a_right() {
    let scratch = Scratch::with_modes(&modes(&[("child", "read, [command, {products: [site/]}]")]));
    scratch.write(".geminiignore", "/other/");
    assert_eq!(switch(&scratch.engine(), "code", "child").verdict(), Verdict::Ask);
    scratch.write(".geminiignore", "");
    assert_eq!(switch(&scratch.engine(), "code", "child").verdict(), Verdict::Allow);
}

#[test]
fn what_the_target_can_reach_counts() {
    let scratch = Scratch::with_modes(&modes(&[
        ("look", "read"),
        ("first", "[modes, {allow: [second]}]"),
        ("second", "[modes, {allow: [first, 'co*']}]"),
        ("asks", "[modes, {allow: [look, code], ask: [code]}]"),
        ("wary", "read, [modes, {deny: [look]}]"),
    ]));
    let engine = scratch.engine();
    assert!(switch(&engine, "look", "first").message().contains("pass work on to \"code\""));
    for (from, to, verdict) in [
        ("look", "asks", Verdict::Allow),
        ("code", "orchestrator", Verdict::Allow),
        ("orchestrator", "orchestrator", Verdict::Allow),
        ("orchestrator", "code", Verdict::Ask),
        ("wary", "look", Verdict::Deny),
        ("wary", "code", Verdict::Ask),
    ] {
        assert_eq!(switch(&engine, from, to).verdict(), verdict, "{from} to {to}");
    }
}

#[test]
fn a_repository_cannot_hand_its_way_past_the_ceiling() {
    let scratch = Scratch::with_modes(&modes(&[
        ("docs", "read, edit, [modes, {allow: [code, ask]}]"),
        ("look", "read"),
    ]));
    let ceiling = modes(&[("default", "read"), ("code", "read, edit")]);
    let ceiling = Some(scratch.write("~/ceiling.yaml", ceiling));
    let engine = Engine::new(Options { ceiling, ..scratch.options() }).unwrap();
    assert_eq!(switch(&engine, "docs", "code").verdict(), Verdict::Ask);
    assert_eq!(switch(&engine, "docs", "ask").verdict(), Verdict::Allow);
    // Under the ceiling `debug` can only read.
    assert_eq!(switch(&engine, "look", "debug").verdict(), Verdict::Allow);
}

#[test]
fn unproved_is_wider() {
    let (one, other) = (r"[edit, {fileRegex: '^(a+)\1$'}]", r"[edit, {fileRegex: '^(aa)+$'}]");
    let scratch = Scratch::with_modes(&modes(&[("one", one), ("same", one), ("other", other)]));
    assert!(switch(&scratch.engine(), "one", "other").message().contains("could not be proved"));
    assert_eq!(switch(&scratch.engine(), "one", "same").verdict(), Verdict::Allow);
}

#[test]
fn a_chain_through_thousands_of_modes_is_followed() {
    let links: Vec<_> = (0..3000)
        .map(|n| (format!("m{n}"), format!("read, [modes, {{allow: [m{}]}}]", n + 1)))
        .collect();
    let mut chain: Vec<_> =
        links.iter().map(|(slug, groups)| (slug.as_str(), groups.as_str())).collect();
    chain.extend([("m3000", "mcp"), ("look", "read")]);
    let scratch = Scratch::with_modes(&modes(&chain));
    let engine = scratch.engine();
    assert_eq!(switch(&engine, "ask", "m0").verdict(), Verdict::Allow);
    assert!(switch(&engine, "look", "m0").message().contains("\"m3000\""));
}
