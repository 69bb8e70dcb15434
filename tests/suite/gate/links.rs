//! Random trees with links: really perform each allowed edit, and see which file changed.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path, PathBuf},
};

use fastrand::Rng;
use modegate::{call::Call, decision::Verdict};

use crate::support::{Scratch, code_limited_to};

const FOLDERS: [&str; 5] = ["docs", "docs", "src", "vault", "up"];
const FILES: [&str; 4] = ["a.md", "b.md", "c.rs", "AGENTS.md"];

fn random_path(rng: &mut Rng, with_dots: bool, is_file: bool) -> String {
    let part = |rng: &mut Rng| match rng.u8(..8) {
        0 | 1 if with_dots => "..",
        2 if with_dots => ".",
        _ => rng.choice(FOLDERS).unwrap(),
    };
    let mut parts: Vec<_> = (0..rng.usize(usize::from(!is_file)..4)).map(|_| part(rng)).collect();
    parts.extend(rng.choice(FILES).filter(|_| is_file));
    parts.join("/")
}

/// Deep enough that no run of `..` in a path or a link leaves the scratch folder.
fn plant(scratch: &Scratch, rng: &mut Rng) -> PathBuf {
    let workspace = scratch.path(&"d/".repeat(24));
    fs::create_dir_all(workspace.join("docs")).unwrap();
    for _ in 0..16 {
        let is_file = rng.bool();
        let path = workspace.join(random_path(rng, false, is_file));
        let parent = path.parent().unwrap();
        if parent.ancestors().any(Path::is_symlink)
            || path.is_symlink()
            || fs::create_dir_all(parent).is_err()
        {
            continue;
        }
        let target = random_path(rng, true, is_file);
        match rng.u8(..5) {
            0 => std::os::unix::fs::symlink(workspace.join(target), path).ok(),
            1 | 2 => std::os::unix::fs::symlink(target, path).ok(),
            _ if is_file => fs::write(path, "old").ok(),
            _ => fs::create_dir(path).ok(),
        };
    }
    workspace.canonicalize().unwrap()
}

fn contents(folder: &Path, found: &mut BTreeMap<PathBuf, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match fs::read_link(&path) {
            Ok(target) => drop(found.insert(path, target.display().to_string())),
            Err(_) if path.is_dir() => contents(&path, found),
            Err(_) => drop(found.insert(path.clone(), fs::read_to_string(path).unwrap())),
        }
    }
}

/// As Node's `path.resolve` does.
fn collapsed(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut collapsed, part| {
        if part == Component::ParentDir {
            collapsed.pop();
        } else {
            collapsed.push(part);
        }
        collapsed
    })
}

fn perform(tool: &str, path: &Path, content: &str) {
    if tool == "write_to_file" {
        fs::create_dir_all(path.parent().unwrap()).ok();
        fs::write(path, content).ok();
    } else if fs::remove_file(path).is_err() {
        fs::remove_dir_all(path).ok();
    }
}

#[test]
fn an_allowed_edit_changes_only_what_the_mode_may_change() {
    let (mut changes, mut through_links) = (0, 0);
    for seed in 0..80 {
        let (mut rng, scratch) =
            (Rng::with_seed(seed), Scratch::with_modes(&code_limited_to(r"^docs/.*\.md$")));
        scratch.write(".rooignore", "vault/\n");
        let workspace = plant(&scratch, &mut rng);
        let (engine, mut before) = (scratch.engine(), BTreeMap::new());
        contents(&scratch.root, &mut before);
        for round in 0..200 {
            let tool = if rng.u8(..10) == 0 { "delete_file" } else { "write_to_file" };
            let is_file = tool == "write_to_file" || rng.bool();
            let path = random_path(&mut rng, true, is_file);
            let call =
                Call { workspace: workspace.to_str().unwrap(), ..Call::new("code", tool, &path) };
            if engine.authorize(&call).verdict() != Verdict::Allow {
                continue;
            }
            let spelled = workspace.join(&path);
            perform(
                tool,
                &if rng.bool() { collapsed(&spelled) } else { spelled.clone() },
                &round.to_string(),
            );
            let mut after = BTreeMap::new();
            contents(&scratch.root, &mut after);
            for changed in before
                .keys()
                .chain(after.keys())
                .filter(|file| before.get(*file) != after.get(*file))
            {
                let name = changed.strip_prefix(&workspace).unwrap_or(changed).to_str().unwrap();
                let is_open = !name.contains("vault/") && !name.contains("AGENTS");
                assert!(
                    name.starts_with("docs/") && name.ends_with(".md") && is_open,
                    "seed {seed}: {tool} {path} changed {name}"
                );
                changes += 1;
                through_links +=
                    usize::from(tool == "write_to_file" && *changed != collapsed(&spelled));
            }
            before = after;
        }
    }
    assert!(
        changes > 300 && through_links > 20,
        "too few to show anything: {changes}, {through_links}"
    );
}
