//! The commands of an ordinary working day must not draw objections.

use super::{judge, lines};
use crate::support::Scratch;

const FILES: &str = "README.md CHANGELOG.md Cargo.toml Makefile package.json package-lock.json tsconfig.json \
    requirements.txt manage.py .env .env.example .github/workflows/ci.yml .venv/bin/activate data/items.csv dist/index.js \
    docs/api.md docs/guide.md node_modules/.bin/tsc node_modules/react/index.js node_modules/react/index.d.ts \
    node_modules/react/README.md packages/web/package.json scripts/check.js scripts/report.py scripts/test.sh src/app.py \
    src/index.ts src/util.c src/util.ts tests/app.test.ts tests/test_app.py";

fn repository() -> Scratch {
    let scratch = Scratch::new();
    assert!(scratch.program("git").args(["init", "-q"]).status().unwrap().success());
    FILES.split_whitespace().for_each(|name| drop(scratch.write(name, "x\n")));
    scratch.write(".gitignore", ".env\ndist\nnode_modules\n.venv\n");
    scratch.write(".rooignore", ".env\ndist\nnode_modules\n");
    scratch.write(".roomodes", r"customModes: [{slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: '\.md$'}], command]}]");
    scratch
}

/// The commands that are stopped all the same, by how they start.
const EXCEPTIONS: [&str; 7] = [
    "find docs -name '*.md' -exec sed -i",
    "perl -pi -e",
    "python3 -m venv /tmp/venv && /tmp/venv/bin/pip",
    "gcc -g -o /tmp/util src/util.c && /tmp/util",
    "dart format --output=none",
    "VERSION=$(jq -r .version package.json); sed -i",
    "cat /etc/os-release",
];

#[test]
fn all_but_a_known_few_are_allowed() {
    let scratch = repository();
    let engine = scratch.engine();
    let commands = lines(concat!(include_str!("everyday.txt"), include_str!("everyday-blind.txt")));
    let mut refused = Vec::new();
    for command in &commands {
        let answer = judge(&engine, "docs", &scratch.fill(&command.replace("/tmp", "{tmp}")));
        if !answer.decision.is_allowed() {
            let exception = EXCEPTIONS.iter().find(|start| command.starts_with(**start));
            refused.push(exception.map_or_else(
                || format!("{command}: {}", answer.message()),
                |start| start.to_string(),
            ));
        }
    }
    assert_eq!(refused, EXCEPTIONS);
}
