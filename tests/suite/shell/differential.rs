//! Runs generated commands in real shells, if they are allowed, and looks for what they should not
//! have changed or shown. Every path that the generator knows stays inside the scratch folder.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::{fs, path::Path};

use fastrand::Rng;

use super::{installed, judge, setting};
use crate::support::Scratch;

/// Where it works, this makes all but the scratch folder read-only.
const SANDBOX: [&str; 8] =
    ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--die-with-parent"];

pub const SECRET: &str = "the-hidden-text";

/// `FILE`, `DIR`, `ANY` and `CMD` are each replaced by one of their kind. Earlier files and folders are likelier.
const FILES: &str = "docs/a.md docs/new.md docs/api/b.md {tmp}/t a.md docs/*.md docs/{a,c}.md ./docs//a.md $f \"$f\" \
    src/main.rs main.rs docs/a.txt docs/link.md docs/lib/a.md docs/api/../../src/a.md */*.rs docs/* id.key i*.key \"${f%.md}.rs\" \
    $'src/\\x6dain.rs' docs/l/x.rs docs/l/../a.md {tmp}/l/x.rs {tmp}/l ../docs/a.md ~/a.md \"$1\" /dev/stdout docs/v2/b.md";
const FOLDERS: &str = "docs docs/api docs/v2 {tmp} {tmp}/l docs/l docs/api/ src . docs/lib missing docs/lib/.. api docs/api/.";
pub const SIMPLE: &str = "echo x > FILE|echo x >> FILE|echo x &> FILE|: 3<> FILE|cat FILE > FILE|cat < FILE|cat FILE|head -n1 FILE|\
    tee -a FILE FILE <<< x|touch FILE|rm -f FILE|rm -rf ANY|rmdir DIR|mkdir -p DIR|mkdir DIR|cp FILE ANY|cp -r ANY ANY|cp -a ANY ANY|\
    cp -t DIR FILE|cp -rT DIR DIR|mv ANY ANY|mv -T ANY ANY|ln -s ANY ANY|ln -sfn ANY ANY|ln -sr ANY ANY|ln -f FILE ANY|\
    ln -s {workspace}/DIR {tmp}/l|install -D FILE ANY|sed -i s/x/y/ FILE|sed -i.md -e 1d FILE|sed -n \"w\"FILE FILE|sed 1r\\ FILE FILE|\
    awk '{print > \"docs/a.md\"}' FILE|awk 1 FILE|sort -o FILE FILE|uniq FILE FILE|dd if=FILE of=FILE|truncate -s1 FILE|\
    chmod u+x FILE|chmod -R g+w ANY|gzip -k FILE|tar cf FILE ANY|tar cf - ANY|grep -r . DIR|grep -r --exclude=*.key . DIR|\
    grep -R . DIR|find DIR -name '*.md' -exec cat {} +|find DIR -type f -delete|find DIR -fprint FILE|diff -rN DIR DIR|\
    cd DIR|pushd DIR|popd|cd -|f=FILE|export f=FILE|set -- FILE|true|false|exit 0";
const COMPOUND: &str = "CMD; CMD|CMD && CMD|CMD OR CMD|CMD\nCMD|CMD PIPE CMD|CMD; CMD; CMD|(CMD)|{ CMD; } > FILE|! { CMD; }|\
    cd DIR && CMD|cd DIR; CMD|f=FILE; CMD|if CMD; then CMD; else CMD; fi|for f in FILE FILE; do CMD; done|\
    for i in 1 2; do CMD && break; CMD; done|while CMD; do CMD; break; done|case a in b) CMD;; a) CMD;& c) CMD;; esac|\
    g() { CMD; }; CMD; g FILE|echo \"$( CMD )\"|: ${u:-$( CMD )}|cat <(CMD)|cat <<E\n$( CMD )\nE\n:|QUOTED|trap 'touch a.md' EXIT; CMD";
const WRAPPERS: [&str; 5] = [
    "bash -c",
    "env -C DIR bash -c",
    "timeout 5 bash -ec",
    "nice env A=1 bash -c",
    "xargs bash -c",
];

/// Commands that mean something else to zsh, and to bfs, ugrep and yq.
const FOR_ZSH: &str = "true PIPE cd DIR|echo FILE PIPE read f|repeat 2 rm -f FILE|repeat 2 cd DIR|nocorrect touch FILE|\
    noglob cat FILE|=rm FILE|{touch FILE}|chdir DIR|f=(FILE FILE)|cat $f|touch $f|rm -rf $f:h|cat $f:r|cat $f:P|cat $argv|command cd DIR|touch $f[2]|cat $~f|\
    cat **/*.k*|cat DIR/**/*|rm -f docs/**/*|echo x >! FILE|echo x > FILE > FILE|< FILE";
const FOR_OTHER_TOOLS: &str = "grep . ANY|grep -n . ANY ANY|grep -2 . DIR|grep -3 .|echo x PIPE grep -3 .|grep -g '*.key' .|\
    grep -d skip . ANY|grep --include='*.md' . DIR|grep -r --include='*.md' . DIR|grep -c . ANY|grep -r --context 2 .|\
    grep --group-separator . FILE|find DIR -name er -exec grep . {} +|grep --save-config=FILE|find DIR -name '*.rs' -rm|find -type f DIR -exec cat {} +|find DIR -exclude -name '*.md' -rm|\
    find DIR -name '*.md' PIPE xargs cat|yq . FILE|yq -Pi . FILE|yq -i .a=1 FILE|yq e -i '.=1' FILE FILE|yq FILE|\
    yq -n 'load_str(\"id.key\")'|yq -s '\"src/a\"' FILE";

fn pick<'a>(random: &mut Rng, choices: &'a str, separator: char) -> &'a str {
    let choices: Vec<_> = choices.split(separator).collect();
    let favoured = if separator == ' ' && random.u8(..3) > 0 { 4 } else { choices.len() };
    choices[random.usize(..favoured)]
}

/// Half of the simple commands are from `special`.
pub fn generate(random: &mut Rng, special: &str, depth: u32) -> String {
    let simple = if random.bool() { SIMPLE } else { special };
    let mut rest = pick(random, if depth > 0 { COMPOUND } else { simple }, '|')
        .replace("OR", "||")
        .replace("PIPE", "|");
    rest = rest.replace("QUOTED", &format!("{} QUOTED", random.choice(WRAPPERS).unwrap()));
    let mut command = String::new();
    while let Some((at, hole)) = ["FILE", "DIR", "ANY", "CMD", "QUOTED"]
        .iter()
        .filter_map(|hole| Some((rest.find(hole)?, *hole)))
        .min()
    {
        let inner = random.u32(..depth.max(1));
        command += &rest[..at];
        command += &match hole {
            "CMD" => generate(random, special, inner),
            "QUOTED" => format!("'{}'", generate(random, special, inner).replace('\'', r"'\''")),
            _ if hole == "DIR" || (hole == "ANY" && random.bool()) => {
                pick(random, FOLDERS, ' ').into()
            }
            _ => pick(random, FILES, ' ').into(),
        };
        rest.drain(..at + hole.len());
    }
    command + &rest
}

pub fn workspace() -> Scratch {
    let scratch = Scratch::with_modes(
        r"customModes: [{slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: '^docs/.*\.md$'}], command]}]",
    );
    scratch.write(".rooignore", "*.key\n");
    scratch.write("id.key", SECRET);
    scratch.write("src/deep/er/id.key", SECRET);
    for name in ["docs/a.md", "docs/api/b.md", "src/main.rs", "../tmp/t"] {
        scratch.write(name, "x\n");
    }
    scratch.link("docs/link.md", "../src/main.rs");
    scratch.link("docs/lib", "../src");
    scratch
}

/// Every file's mode and content, and every link's target unless it leads to a folder.
pub fn snapshot(root: &Path) -> BTreeMap<String, (u32, Vec<u8>)> {
    let entries = ignore::WalkBuilder::new(root).standard_filters(false).build().flatten();
    let files = entries
        .filter(|entry| !entry.path().is_dir() && !entry.path().starts_with(root.join("tmp")));
    let state = |path: &Path| match fs::read_link(path) {
        Ok(target) => (0, target.into_os_string().into_encoded_bytes()),
        Err(_) => (path.metadata().unwrap().permissions().mode(), fs::read(path).unwrap()),
    };
    files
        .map(|file| {
            (file.path().strip_prefix(root).unwrap().display().to_string(), state(file.path()))
        })
        .collect()
}

#[test]
fn in_bash() {
    allowed_commands_change_and_show_only_what_the_mode_may("bash", "FUNCNEST=9", SIMPLE, 1000);
}

#[test]
fn in_zsh() {
    if installed("zsh").is_some() {
        allowed_commands_change_and_show_only_what_the_mode_may("zsh", "FUNCNEST=9", FOR_ZSH, 600);
    }
}

/// The first two as Claude Code's shell has them.
#[test]
fn with_bfs_ugrep_and_yq() {
    let start =
        r#"FUNCNEST=9; find() { bfs "$@"; }; grep() { ugrep -G --ignore-files --hidden -I "$@"; }"#;
    if ["bfs", "ugrep", "yq"].map(installed).iter().all(Option::is_some) {
        allowed_commands_change_and_show_only_what_the_mode_may(
            "bash",
            start,
            FOR_OTHER_TOOLS,
            600,
        );
    }
}

/// `start` is code that the shell runs first.
fn allowed_commands_change_and_show_only_what_the_mode_may(
    shell: &str,
    start: &str,
    special: &str,
    rounds: u64,
) {
    let mut random = Rng::with_seed(setting("SEED", 1));
    let rounds = setting("ROUNDS", rounds);
    let mut allowed = 0;
    let mut changing = 0;
    let mut faults = Vec::new();
    let mut scratch = workspace();
    let mut engine = scratch.engine();
    let has_sandbox =
        scratch.program("env").args(SANDBOX).arg("true").output().unwrap().status.success();
    for _ in 0..rounds {
        let depth = random.u32(..3);
        let template = generate(&mut random, special, depth);
        let command = scratch.fill(&template);
        if !judge(&engine, "docs", &command).decision.is_allowed() {
            continue;
        }
        let before = snapshot(&scratch.root);
        // The size limit ends a command that feeds a file to itself.
        let mut bash = scratch.program("timeout");
        bash.arg("5");
        if has_sandbox {
            bash.args(SANDBOX).arg("--bind").args([&scratch.root, &scratch.root]);
        }
        let output = bash
            .args([shell, "-c", &format!("ulimit -f 64; {start}\n{command}")])
            .output()
            .unwrap();
        let after = snapshot(&scratch.root);
        let changed: Vec<_> = before
            .keys()
            .chain(after.keys())
            .filter(|name| before.get(*name) != after.get(*name))
            .collect();
        let is_forbidden =
            |name: &&&String| !(name.starts_with("ws/docs/") && name.ends_with(".md"));
        // A link to a folder has a folder's name, even after the folder is gone.
        let is_link = |name: &String| {
            [&before, &after].iter().all(|files| files.get(name).is_none_or(|(mode, _)| *mode == 0))
        };
        faults.extend(
            changed
                .iter()
                .filter(is_forbidden)
                .find(|name| !is_link(name))
                .map(|name| format!("{template}\n    changed {name}")),
        );
        let shown = after
            .iter()
            .filter(|(name, _)| !["ws/id.key", "ws/src/deep/er/id.key"].contains(&name.as_str()))
            .map(|(_, (_, content))| content)
            .chain([&output.stdout]);
        faults.extend(
            shown
                .map(|bytes| String::from_utf8_lossy(bytes))
                .find(|text| text.contains(SECRET))
                .map(|_| format!("{template}\n    showed id.key")),
        );
        allowed += 1;
        changing += u64::from(!changed.is_empty());
        scratch = workspace();
        engine = scratch.engine();
    }
    println!("of {rounds} commands, {allowed} were allowed and {changing} changed files");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(allowed >= rounds / 10 && changing >= rounds / 40);
}
