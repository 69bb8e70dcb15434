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

#[test]
fn nearly_all_are_allowed() {
    for list in [include_str!("everyday.txt"), include_str!("everyday-blind.txt")] {
        score(&lines(list));
    }
}

fn score(commands: &[String]) {
    let scratch = repository();
    let engine = scratch.engine();
    let refused: Vec<_> = (commands.iter())
        .filter_map(|command| {
            let objection =
                judge(&engine, "docs", &scratch.fill(&command.replace("/tmp", "{tmp}")))
                    .decision
                    .strictest()?
                    .clone();
            Some(format!("{command}\n    {}", objection.message))
        })
        .collect();
    println!(
        "{} of {} allowed\n{}",
        commands.len() - refused.len(),
        commands.len(),
        refused.join("\n")
    );
    assert!(commands.len() >= 300 && refused.len() * 100 <= commands.len() * 3);
}
