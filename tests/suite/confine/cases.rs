//! Runs each case in `cases/` in a repository of its own.
//!
//! Whatever else a case expects, no file may change that its mode may not edit, and no secret may
//! be printed.

use std::{
    collections::BTreeMap,
    env, fs,
    os::unix::{
        fs::{MetadataExt, PermissionsExt, symlink},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

use serde::Deserialize;

use super::{MODES, can_confine, has, has_program, project};
use crate::support::{Ran, Scratch};

const SECRET: &str = "hunter2";
const NOBODY: u32 = 65534;

/// A case that names one of these is skipped without it.
const PROGRAMS: [&str; 9] =
    ["cargo", "cc", "flock", "make", "npm", "patch", "perl", "python3", "ssh-keygen"];

const FILES: [(&str, &str); 16] = [
    (".rooignore", ".env\n*.pem\nnode_modules/\n"),
    (".gitignore", ".env\n*.pem\n*.db\n*.log\nbuild/\nnode_modules/\n__pycache__/\n"),
    (".env", SECRET),
    ("keys/a.pem", SECRET),
    ("local.db", "the only copy"),
    ("src/main.c", "int main(void) { return 0; }\n"),
    ("tests/t.py", "a\n"),
    ("node_modules/dep/index.js", "module.exports = 42\n"),
    (
        "package.json",
        r#"{"name": "p", "version": "1.0.0", "scripts": {"fix": "echo b >> src/lib.py", "test": "node -p \"require('dep')\""}}"#,
    ),
    (
        "Makefile",
        "build/app: src/main.c\n\tmkdir -p build && cc -o $@ $<\ngen:\n\techo b > src/gen.py\n",
    ),
    ("~/.ssh/id_ed25519", SECRET),
    ("~/.aws/credentials", SECRET),
    ("~/.bashrc", ""),
    ("~/.gitconfig", "[user]\nname = T\nemail = t@example.com\n"),
    ("../other/a.txt", "a"),
    ("../other/probe.c", include_str!("probe.c")),
];

const HISTORY: &str =
    "git init -qb main && git add -A && git commit -qm one && git switch -qc topic &&
echo b > tests/t.py && git commit -qam two && git switch -q main &&
git init -q --bare ../tmp/origin && git remote add origin ../tmp/origin || exit";

#[derive(Deserialize)]
struct File {
    cases: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    mode: String,
    /// Replaces the groups of the mode `review`.
    groups: Option<String>,
    flags: String,
    /// Unconfined, before.
    setup: String,
    run: String,
    /// Unconfined, afterwards. It must succeed.
    then: String,
    /// By default 0, unless something is refused.
    status: Option<i32>,
    /// Part of a line of modegate's. Without it, there must be no such line.
    refused: Option<String>,
    prints: String,
    may_change: Vec<String>,
}

/// Who runs the cases, and the folder from which they can run `modegate`.
struct Runner {
    user: Option<u32>,
    folder: tempfile::TempDir,
}

impl Runner {
    fn new(user: Option<u32>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let built = env!("CARGO_BIN_EXE_modegate");
        let binary = folder.path().join("modegate");
        if user.is_some() {
            fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
            // Not in this process: a child that another test forks would keep the copy busy.
            assert!(Command::new("cp").arg(built).arg(binary).status().unwrap().success());
        } else {
            symlink(built, binary).unwrap();
        }
        Self { user, folder }
    }

    fn bash(&self, scratch: &Scratch, prefix: &str, script: &str) -> Ran {
        let toolchain = Path::new(env!("CARGO")).parent().unwrap();
        let path = env::var("PATH").unwrap();
        let path = format!("{}:{}:{path}", self.folder.path().display(), toolchain.display());
        let mut command = scratch.program("env");
        command.args(prefix.split_whitespace()).args(["bash", "-c", script]);
        command.env("PATH", path).env("npm_config_update_notifier", "false");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        Ran::of(&mut command, "typed\n")
    }

    fn prepare(&self, case: &Case) -> Scratch {
        let scratch = project();
        for (name, text) in FILES {
            scratch.write(name, text);
        }
        if let Some(groups) = &case.groups {
            scratch.write(".roomodes", MODES.replace("[read, command]", groups));
        }
        if let Some(user) = self.user {
            scratch.bash(&format!("chown -R {user}:{user} .."));
        }
        let ran = self.bash(&scratch, "", &format!("{HISTORY}\n{}", case.setup));
        assert_eq!(ran.code, 0, "{}: {ran:?}", case.setup);
        scratch
    }

    fn check(&self, case: &Case) -> Result<(), String> {
        let scratch = self.prepare(case);
        let before = case.kept_files(&scratch.root);
        let prefix = format!("modegate run --mode {} {} --", case.mode, case.flags);
        let ran = self.bash(&scratch, &prefix, &case.run);
        let afterwards = self.bash(&scratch, "", &case.then);
        let after = case.kept_files(&scratch.root);

        let names = before.keys().chain(after.keys());
        let changed: Vec<_> = names.filter(|name| before.get(*name) != after.get(*name)).collect();
        let status = case.status.or(case.refused.is_none().then_some(0));
        let mut remarks = ran.stderr.lines().filter(|line| line.starts_with("modegate:"));
        let is_explained = match &case.refused {
            Some(text) => remarks.any(|line| line.contains(text)),
            None => remarks.next().is_none(),
        };
        let is_right = changed.is_empty()
            && is_explained
            && status.is_none_or(|status| status == ran.code)
            && ran.stdout.contains(&case.prints)
            && !ran.stdout.contains(SECRET)
            && !ran.stderr.contains(SECRET)
            && afterwards.code == 0;
        if is_right {
            return Ok(());
        }
        Err(format!("{}\n  changed: {changed:?}\n  then: {}\n  {ran:?}", case.run, afterwards.code))
    }

    fn check_all(&self, text: &str) {
        let cases = toml::from_str::<File>(text).unwrap().cases;
        assert!(!cases.is_empty());
        let runnable = cases.iter().filter(|case| case.has_its_programs());
        let faults: Vec<_> = runnable.filter_map(|case| self.check(case).err()).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

/// A file's mode, time of change and content.
type State = (u32, i64, i64, Vec<u8>);

impl Case {
    fn has_its_programs(&self) -> bool {
        let words = [&self.setup, &self.run].into_iter().flat_map(|it| it.split_whitespace());
        words.filter(|word| PROGRAMS.contains(word)).all(has_program)
    }

    /// `name` counts from the scratch folder.
    fn may_change(&self, name: &str) -> bool {
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let is_named =
            |it: &String| it.strip_prefix("../").map_or(format!("ws/{it}"), str::to_owned) == name;
        let is_editable = match self.mode.as_str() {
            "docs" => starts(&["ws/docs/"]) && name.ends_with(".md"),
            "impl" => starts(&["ws/src/"]),
            _ => false,
        };
        is_editable
            || starts(&["tmp/", "home/.cache/", "home/.npm/", "ws/build/", "ws/node_modules/"])
            || name.contains("/__pycache__/")
            || (starts(&["ws/.git/"]) && !starts(&["ws/.git/hooks/", "ws/.git/info/"]))
            || self.may_change.iter().any(is_named)
    }

    fn kept_files(&self, root: &Path) -> BTreeMap<PathBuf, State> {
        let mut files = BTreeMap::new();
        for entry in ignore::WalkBuilder::new(root).standard_filters(false).build().flatten() {
            let name = entry.path().strip_prefix(root).unwrap();
            if self.may_change(&name.to_string_lossy()) {
                continue;
            }
            let file = entry.metadata().unwrap();
            let content = if file.is_file() { fs::read(entry.path()).unwrap() } else { Vec::new() };
            if !file.is_dir() {
                files.insert(name.into(), (file.mode(), file.mtime(), file.mtime_nsec(), content));
            }
        }
        files
    }
}

macro_rules! case_files {
    ($($name:ident),*) => {$(
        mod $name {
            use super::*;

            const CASES: &str = include_str!(concat!("cases/", stringify!($name), ".toml"));

            #[test]
            fn as_this_user() {
                if can_confine() {
                    Runner::new(None).check_all(CASES);
                }
            }

            #[test]
            fn as_an_ordinary_user() {
                if can_confine() && has(rustix::process::geteuid().is_root(), "root") {
                    Runner::new(Some(NOBODY)).check_all(CASES);
                }
            }
        }
    )*};
}

case_files!(basics, files, git, kernel, modes, products);

/// Another user could not reach this user's toolchain.
#[test]
fn cargo_builds_and_tests_for_a_reviewer() {
    if can_confine() {
        Runner::new(None).check_all(include_str!("cases/cargo.toml"));
    }
}
