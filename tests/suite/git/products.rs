use std::path::Path;

use modegate::repository::{
    EntryType, Products,
    Standing::{self, *},
};

use super::{repository, shell};
use crate::support::Scratch;

fn products(scratch: &Scratch, root: &str) -> Products {
    Products::new(&scratch.root.join(root), Some(&scratch.home())).unwrap()
}

/// A final slash marks a folder.
#[track_caller]
fn check(products: &Products, expected: &[(&str, Standing)]) {
    for &(path, standing) in expected {
        let kind = if path.ends_with('/') { EntryType::Folder } else { EntryType::File };
        assert_eq!(products.standing(Path::new(path), kind).unwrap(), standing, "{path}");
    }
}

#[test]
fn tells_products_from_what_may_be_an_only_copy() {
    let scratch = repository(
        r"printf '%s\n' build/ dist/ data/ '*.log' /app 'logs/*' > .gitignore
          mkdir -p build/dep dist data out/x; touch dist/keep dist/x.js data/a.db old.log out/x/a
          printf '\177ELF\2\1\1\0' | tee app > tool; git init -q build/dep; git add -f dist/keep",
    );
    check(
        &products(&scratch, "ws"),
        &[
            ("a", Tracked),
            (".git/hooks/node_modules/x", Tracked),
            ("b", Untracked),
            ("src/__pycache__/a.pyc", Output),
            ("node_modules/", Output),
            ("build/", Output),
            ("build", Untracked),
            ("build/dep/.git/config", Output),
            ("dist/", Tracked),
            ("dist/keep", Tracked),
            ("dist/KEEP", Tracked),
            ("dist/x.js", Output),
            ("out/x/a", Untracked),
            ("data/", Ignored),
            ("data/a.db", Ignored),
            ("data/b.db", New),
            ("old.log", Ignored),
            ("new.log", New),
            ("logs/", New),
            ("app", Binary),
            ("tool", Untracked),
        ],
    );
}

#[test]
fn settings_that_are_named_like_output_are_not_output() {
    let scratch =
        repository("echo '*.d' > .gitignore; mkdir conf.d; touch conf.d/a a.d .coverage.yml");
    let expected = [
        ("a.d", Standing::Output),
        ("conf.d/a", Standing::Ignored),
        (".coverage.yml", Standing::Untracked),
        (".coverage.host.1.x", Standing::Output),
    ];
    check(&products(&scratch, "ws"), &expected);
}

#[test]
fn goes_by_the_state_at_the_start() {
    let scratch = repository(
        "echo '*.log' > .gitignore; mkdir x y; echo '*.tmp' > x/.gitignore; touch t.log; git add -f t.log",
    );
    let products = products(&scratch, "ws");
    products.pin_rules(Path::new("y")).unwrap();
    products.pin_rules(Path::new("x")).unwrap();
    shell(
        &scratch,
        "echo '*' | tee .gitignore x/.gitignore y/.gitignore .git/info/exclude
         git rm -q --cached t.log; rm t.log; touch mine.log theirs.log
         sleep 0.05; mkdir z; echo '*' > z/.gitignore",
    );
    products.note_created(Path::new("mine.log"));
    check(
        &products,
        &[
            ("b", Untracked),
            ("x/b", Untracked),
            ("y/b", Untracked),
            ("z/b", Untracked),
            ("x/b.tmp", New),
            ("t.log", Tracked),
            ("mine.log", New),
            ("theirs.log", Ignored),
        ],
    );
}

#[test]
fn a_nested_checkout_has_its_own_rules() {
    let scratch = repository(
        "echo .worktrees/ > .gitignore; git worktree add -q .worktrees/w
         echo '*.log' > .worktrees/w/.gitignore
         mkdir -p x/node_modules; touch x/node_modules/a; git add x; git init -q x
         git init -q .worktrees/project; rm -r .worktrees/project/.git",
    );
    check(
        &products(&scratch, "ws"),
        &[
            (".worktrees/w/", Tracked),
            (".worktrees/w/a", Tracked),
            (".worktrees/w/b", Untracked),
            (".worktrees/w/b.log", New),
            ("x/node_modules/a", Tracked),
        ],
    );
    check(&products(&scratch, "ws/.worktrees/project"), &[("b", Untracked)]);
    check(&products(&scratch, "ws/x/node_modules"), &[("b", Untracked)]);
    check(&products(&scratch, "tmp"), &[("b", Untracked), ("node_modules/a", Output)]);
}

#[test]
fn reads_every_form_of_the_index() {
    let forms = [
        "",
        "git update-index --index-version 4",
        "touch i; git add -N i",
        "git update-index --split-index; touch i; git add i",
        "git sparse-checkout set --sparse-index other",
        "rm -rf .git; git init -q --object-format=sha256; git add .",
    ];
    let long = "n".repeat(200);
    for form in forms {
        let scratch = repository(&format!(
            "mkdir -p d/{long} e; touch d/{long}/f d/z e/{{1,22,333,4444,55555,666666,7777777}}
             git add .; git commit -qm two; {form}"
        ));
        let deep = format!("d/{long}/f");
        let tracked = ["a", "d/", &deep, "d/z", "e/7777777"].map(|path| (path, Tracked));
        let products = products(&scratch, "ws");
        check(&products, &tracked);
        check(&products, &[("b", Untracked)]);
    }
}

#[test]
fn a_damaged_index_is_an_error() {
    let scratch = repository("");
    let whole = std::fs::read(scratch.path(".git/index")).unwrap();
    for length in [0, 11, 40, 90] {
        scratch.write(".git/index", &whole[..length]);
        assert!(
            products(&scratch, "ws").standing(Path::new("a"), EntryType::File).is_err(),
            "{length}"
        );
    }
}

#[test]
fn an_ignore_file_that_is_not_regular_is_not_read() {
    let scratch = repository("ln -s /dev/zero .gitignore; mkdir x; mkfifo x/.gitignore");
    check(&products(&scratch, "ws"), &[("x/b", Untracked)]);
}

#[test]
fn ignores_what_git_ignores() {
    let rules = "p q P *.x !*.x !p p/ /q p/* !p/q **/q p/** q/*.x {p,q} [p ?.x !/q/ * !*/ p/**/r.x";
    let rules: Vec<_> = rules.split(' ').collect();
    let files = [".gitignore", "p/.gitignore", "p/q/.gitignore", ".git/info/exclude", "~/ignored"];
    let paths = ["r.x", "{p,q}", "[p", "p/p", "p/r.x", "p/q/p", "p/q/q", "p/q/r.x", "q/r.x", "q/P"];
    let scratch = repository("git config --global core.excludesFile '~/ignored'");
    for path in paths {
        scratch.write(path, "");
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let texts = files.map(|file| {
            let lines = (0..random.usize(..3)).map(|_| rules[random.usize(..rules.len())]);
            let text = lines.collect::<Vec<_>>().join("\n");
            scratch.write(file, &text);
            text
        });
        let ignored = shell(&scratch, "git ls-files -oi --exclude-standard");
        let products = products(&scratch, "ws");
        for path in paths {
            let standing = products.standing(Path::new(path), EntryType::File).unwrap();
            let expected = ignored.lines().any(|line| line == path);
            assert_eq!(standing == Ignored, expected, "{path} under {texts:?}");
        }
    }
}
