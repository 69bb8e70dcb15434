//! Inputs that look like a real repository's.

use fastrand::Rng;

pub const PLAIN: &str = r"\.(md|mdx)$";

/// Thousands of distinct paths, of about 44 bytes, that end in one of `extensions`.
pub fn paths(count: usize, extensions: &[&str]) -> Vec<String> {
    const TOP: [&str; 6] = ["src", "docs", "packages", "apps", "lib", "services"];
    const WORDS: [&str; 16] = [
        "api",
        "client",
        "components",
        "config",
        "core",
        "editor",
        "hooks",
        "layout",
        "model",
        "parser",
        "providers",
        "settings",
        "shared",
        "tools",
        "utils",
        "webview",
    ];
    let mut rng = Rng::with_seed(7);
    let path = |number| {
        let folders: Vec<_> = (0..rng.usize(1..5)).map(|_| WORDS[rng.usize(..6) * 3]).collect();
        let [first, second] = [(); 2].map(|()| WORDS[rng.usize(..WORDS.len())]);
        let (top, extension) =
            (TOP[rng.usize(..TOP.len())], extensions[rng.usize(..extensions.len())]);
        format!("{top}/{}/{first}-{second}{number}.{extension}", folders.join("/"))
    };
    (0..count).map(path).collect()
}

/// Modes `m0`, `m1` and so on, which may read, and edit what matches `pattern`.
pub fn modes(count: usize, pattern: impl Fn(usize) -> String) -> String {
    let mode = |number| {
        format!(
            "  - slug: m{number}\n    name: Mode {number}\n    roleDefinition: {}\n    groups:\n      - read\n      \
             - - edit\n        - fileRegex: '{}'\n          description: Some files\n",
            "You write and review documentation. ".repeat(12),
            pattern(number)
        )
    };
    ["customModes:\n".to_owned()].into_iter().chain((0..count).map(mode)).collect()
}

/// Fifty lines, in the proportions of a typical project's ignore file.
pub fn ignore_file() -> String {
    let lines = "node_modules/ dist/ build/ out/ coverage/ target/ vendor/ .next/ .cache/ .venv/ __pycache__/ \
        .terraform/ secrets/ logs/ /tmp /public/assets /config/master.key .env .env.* !.env.example .DS_Store \
        Thumbs.db package-lock.json yarn.lock id_rsa* credentials*.json *.log *.pem *.key *.p12 *.pyc *.class *.o \
        *.so *.zip *.tar.gz *.min.js *.map *.sqlite *.tfstate *.sw[op] *~ npm-debug.log* **/fixtures/large \
        **/generated/** docs/**/*.pdf apps/*/storage data/*.csv !data/sample.csv *secret*";
    lines.split_whitespace().map(|line| format!("{line}\n")).collect()
}
