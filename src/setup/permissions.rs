//! The `permissions` of `.claude/settings.json`, as limits that every mode shares.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::Deserialize;

use super::layout::Layout;
use super::read_text;
use super::rule::{Rule, checked};
use crate::config::{Group, List};
use crate::repository::{EntryType, Products, Standing};
use crate::text::{Plain, Quoted};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// What a path that was meant as absolute starts with.
const SYSTEM_FOLDERS: [&str; 11] =
    ["Users", "home", "root", "etc", "usr", "var", "tmp", "opt", "bin", "mnt", "System"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    allow: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
    additional_directories: Vec<String>,
    default_mode: Option<String>,
}

impl Written {
    fn has_limits(&self) -> bool {
        !self.deny.is_empty() || !self.ask.is_empty()
    }

    fn read(file: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        let Some(text) = read_text(file)?.filter(|text| !text.trim().is_empty()) else {
            return Ok(Self::default());
        };
        match serde_json::from_str::<serde_json::Value>(&text)?.get("permissions") {
            Some(permissions) if !permissions.is_null() => Ok(Self::deserialize(permissions)?),
            _ => Ok(Self::default()),
        }
    }
}

pub(super) fn has_limits(root: &Path) -> bool {
    Written::read(&root.join(SETTINGS)).is_ok_and(|written| written.has_limits())
}

#[derive(Default)]
pub(super) struct Lists {
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

#[derive(Default)]
pub(super) struct Permissions {
    pub lists: BTreeMap<Group, Lists>,
    /// The groups that no mode gets.
    pub removed: BTreeSet<Group>,
    /// The commands that the team lets run without a prompt.
    unprompted: Vec<String>,
    pub left_out: Vec<String>,
    pub notes: Vec<String>,
}

struct Repository<'a> {
    root: &'a Path,
    products: Option<Products>,
    slugs: &'a [&'a str],
}

impl Permissions {
    pub fn read(root: &Path, home: Option<&Path>, slugs: &[&str]) -> Self {
        let mut permissions = Self::default();
        let written = Written::read(&root.join(SETTINGS)).unwrap_or_else(|cause| {
            permissions.left_out.push(format!("all of {SETTINGS}: {}", Plain(&cause.to_string())));
            Written::default()
        });
        let repository = Repository { root, products: Products::new(root, home).ok(), slugs };
        for (list, rules) in [(List::Deny, &written.deny), (List::Ask, &written.ask)] {
            for text in rules {
                if let Err(cause) = permissions.translate(&Rule::parse(text), list, &repository) {
                    permissions.left_out.push(format!(
                        "{list} {}: {}",
                        Quoted(text),
                        Plain(&cause)
                    ));
                }
            }
        }
        let allowed = written.allow.iter().map(|text| Rule::parse(text));
        let commands = allowed.filter_map(|rule| rule.entry(Group::Command, List::Allow).ok());
        permissions.unprompted = commands.collect();
        permissions.explain_the_rest(&written, root);
        permissions
    }

    fn translate(
        &mut self,
        rule: &Rule,
        list: List,
        repository: &Repository,
    ) -> Result<(), String> {
        let group = rule.group().ok_or("modegate has no limit for this tool")?;
        let entry = match (group, rule.detail) {
            _ if rule.is_whole_group() && list == List::Deny && group != Group::Modes => {
                self.removed.insert(group);
                return Ok(());
            }
            _ if rule.is_whole_group() => "*".into(),
            (_, None) if self.removed.contains(&group) => return Ok(()),
            (Group::Read | Group::Edit, Some(path)) => {
                checked(group, list, repository.pattern(path)?)?
            }
            (Group::Modes, Some(slug)) if repository.slugs.contains(&slug) => slug.into(),
            (Group::Modes, Some(_)) => return Err("no mode has this sub-agent's name".into()),
            _ => rule.entry(group, list)?,
        };
        self.add(group, list, entry);
        Ok(())
    }

    fn add(&mut self, group: Group, list: List, entry: String) {
        let lists = self.lists.entry(group).or_default();
        if lists.deny.contains(&entry) {
            return;
        }
        if list == List::Deny {
            lists.deny.push(entry);
        } else if !lists.ask.contains(&entry) {
            lists.ask.push(entry);
        }
    }

    /// What few teams want an agent to do on its own, unless this one has said so.
    pub fn add_usual_limits(&mut self, layout: &Layout) {
        let denied =
            ["git push --force", "git commit --no-verify"].map(|entry| (List::Deny, entry));
        let asked = ["git push"].into_iter().chain(layout.publishing_commands());
        for (list, entry) in denied.into_iter().chain(asked.map(|entry| (List::Ask, entry))) {
            let asks = self.lists.get(&Group::Command).map(|lists| lists.ask.as_slice());
            let mut chosen = self.unprompted.iter().chain(asks.unwrap_or_default());
            if !chosen.any(|chosen| chosen == entry) {
                self.add(Group::Command, list, entry.into());
            }
        }
    }

    /// A pattern such as `*.pem` or `**/*token*` also matches files of libraries, which programs load.
    pub fn spare_libraries(&mut self, layout: &Layout) {
        let is_broad = |entry: &String| {
            entry != "*"
                && entry.contains('*')
                && (entry.starts_with("**/") || !entry.contains('/'))
        };
        let on_files = self.lists.iter_mut().filter(|(group, _)| group.acts_on_files());
        for list in on_files.flat_map(|(_, lists)| [&mut lists.ask, &mut lists.deny]) {
            if list.iter().any(is_broad) {
                // An exception lifts only what stands before it.
                let exact: Vec<_> = list.extract_if(.., |entry| !is_broad(entry)).collect();
                list.extend(layout.library_folders().map(|folder| format!("!**/{folder}/**")));
                list.extend(exact);
            }
        }
    }

    fn explain_the_rest(&mut self, written: &Written, root: &Path) {
        if !written.allow.is_empty() {
            self.left_out.push(format!(
                "the allow rules ({}): they only skip Claude Code's own prompts, as they still will",
                written.allow.len()
            ));
        }
        for folder in &written.additional_directories {
            let advice = "give the hook --allow-read or --allow-write for a folder outside";
            self.left_out.push(format!("additionalDirectories {}: {advice}", Quoted(folder)));
        }
        if let Some(mode) = written.default_mode.as_ref().filter(|mode| *mode != "default") {
            self.left_out
                .push(format!("defaultMode {}: it is about Claude Code's prompts", Quoted(mode)));
        }
        if Written::read(&root.join(LOCAL_SETTINGS)).is_ok_and(|local| local.has_limits()) {
            self.left_out
                .push(format!("the rules in {LOCAL_SETTINGS}: they are yours, not the team's"));
        }
        if self.lists.contains_key(&Group::Browser) {
            let note = "Web searches name no host, so the WebFetch rules refuse them too.";
            self.notes.push(note.into());
        }
        if [Group::Read, Group::Edit, Group::Command]
            .iter()
            .any(|group| self.lists.contains_key(group))
        {
            self.notes.push(
                "Claude Code's rules now hold for the programs that a command starts too. List a \
                 command that must get past them under `trust`, as in `trust: [npm run dev]`."
                    .into(),
            );
        }
    }
}

impl Repository<'_> {
    /// The gitignore pattern for the path in a `Read` or `Edit` rule.
    fn pattern(&self, path: &str) -> Result<String, String> {
        const OUTSIDE: &str = "it is outside the workspace, where modegate asks first anyway";
        let root = self.root.to_string_lossy();
        let absolute = path.strip_prefix('/').filter(|rest| rest.starts_with('/'));
        let under_root =
            absolute.unwrap_or(path).strip_prefix(&*root).filter(|rest| rest.starts_with('/'));
        let top = path.strip_prefix('/').and_then(|rest| rest.split('/').next());
        let is_system = |top: &str| SYSTEM_FOLDERS.contains(&top) && !self.root.join(top).exists();
        let pattern = match (under_root, absolute) {
            (Some(inside), _) => inside,
            (None, Some(absolute)) if absolute.starts_with("/**/") => {
                absolute.trim_start_matches('/')
            }
            (None, Some(_)) => return Err(OUTSIDE.into()),
            _ if path.starts_with('~') || path.starts_with("../") || top.is_some_and(is_system) => {
                return Err(OUTSIDE.into());
            }
            _ => path.trim_start_matches("./"),
        };
        if self.is_written_by_tools(pattern) {
            return Err(
                "it would hold for programs too, and git or the build needs these files".into()
            );
        }
        Ok(pattern.to_owned())
    }

    /// Claude Code's rules bind only its own file tools, so teams also use them to save tokens.
    fn is_written_by_tools(&self, pattern: &str) -> bool {
        let path = pattern.trim_start_matches("**/").trim_start_matches('/');
        let path = path.trim_end_matches(['*', '/']);
        let is_output = |products: &Products| {
            let standing = products.standing(Path::new(path), EntryType::Folder);
            standing.is_ok_and(|standing| standing == Standing::Output)
        };
        matches!(path, ".git" | "go.sum")
            || [".lock", ".lockb", "-lock.json", "-lock.yaml"].iter().any(|end| path.ends_with(end))
            || !path.is_empty() && self.products.as_ref().is_some_and(is_output)
    }
}
