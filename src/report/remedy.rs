//! Finds, by trial, a small change to a mode that would permit a call.

use std::{env, path::Path};

use super::Recorded;
use crate::call::{Action, Call};
use crate::config::{Grant, Group, Layer, Located, Mode, Source};
use crate::decision::{Decision, Finding, Reason, Verdict};
use crate::engine::{Engine, audit::Record};
use crate::manage::{Fields, Limit};
use crate::pattern::Pattern;
use crate::policy::Policy;
use crate::workspace::{Options, Role};

/// A call that needs more changes than this has no small remedy.
const MAX_CHANGES: usize = 8;

/// The arguments of a `modegate modes set`.
pub struct Remedy {
    pub mode: String,
    /// The mode is one of the user's, not the project's.
    pub is_global: bool,
    pub fields: Fields,
}

type Case<'a> = (Call<'a>, &'a [Action<'a>]);

/// `None` if the call is allowed already, or if something besides its modes objects.
pub fn remedy(engine: &Engine, call: &Call<'_>, actions: &[Action<'_>]) -> Option<Remedy> {
    remedy_for_all(engine, &[(*call, actions)])
}

/// The command that permits as many of the recorded calls as one command can.
pub(super) fn command_for(engine: &Engine, records: &[&Record<'_>]) -> Option<String> {
    let workspace = Path::new(records.first()?.workspace.as_ref());
    // The local log holds the calls of every project. One that is gone is taken to be this one.
    let theirs;
    let is_here = engine.workspace("").is_ok_and(|here| here.root().path() == workspace);
    let engine = if !is_here && workspace.is_dir() {
        let options = Options { workspaces: vec![workspace.into()], ..engine.options().clone() };
        theirs = Engine::new(options).ok()?;
        &theirs
    } else {
        engine
    };
    let calls: Vec<_> = records.iter().filter_map(|record| Recorded::new(engine, record)).collect();
    let cases: Vec<Case> = calls.iter().map(|call| (call.call(), &*call.actions)).collect();
    let command = remedy_for_all(engine, &cases)?.command();

    // A worktree's own file cannot widen a mode, so the change belongs in its main checkout.
    let workspace = engine.workspace("").ok()?;
    let files = workspace.survey().files;
    let file = files
        .iter()
        .find(|file| file.role == Role::Modes(Layer::Project) && file.worktree.is_none());
    let root = file.and_then(|file| file.path.parent()).unwrap_or(workspace.root().path());
    if env::current_dir().is_ok_and(|here| here == root) {
        return Some(command);
    }
    Some(format!("{command} --workspace {}", quoted(root.to_str()?)))
}

fn remedy_for_all(engine: &Engine, cases: &[Case<'_>]) -> Option<Remedy> {
    let (call, _) = cases.first()?;
    let workspace = engine.workspace(call.workspace).ok()?;
    let snapshot = workspace.snapshot();
    let policy = snapshot.policy.as_ref().ok()?;
    let within = call.within.iter().map(String::as_str);
    [call.agent_type, call.mode].into_iter().chain(within).find_map(|slug| {
        let original = &policy.mode(slug)?.mode;
        let mut mended = None;
        for case in cases {
            let trial = Trial { engine, policy, case: *case };
            mended = trial.mend(original, mended.as_ref().unwrap_or(original)).or(mended);
        }
        let fields = difference(original, &mended?);
        Some(Remedy { mode: slug.into(), is_global: original.source == Source::Global, fields })
    })
}

/// One call, judged by changed copies of a mode.
struct Trial<'a> {
    engine: &'a Engine,
    policy: &'a Policy,
    case: Case<'a>,
}

impl Trial<'_> {
    /// `start`, changed until the call is allowed.
    fn mend(&self, original: &Mode, start: &Mode) -> Option<Mode> {
        let (call, actions) = self.case;
        // A trial has no ceiling and no ignore file, so it must find all that the real policy does.
        let today = self.engine.rejudge(&call, actions).decision;
        let by_modes = self.judge(original);
        if today.is_allowed() || !today.findings().iter().all(|found| has(&by_modes, found)) {
            return None;
        }
        let mut mode = start.clone();
        let mut decision = self.judge(&mode);
        for _ in 0..MAX_CHANGES {
            let Some(finding) = decision.strictest() else { return Some(mode) };
            (mode, decision) =
                changes(&mode, finding, actions).into_iter().find_map(|changed| {
                    let after = self.judge(&changed);
                    let helps = count(&after, finding) < count(&decision, finding);
                    helps.then_some((changed, after))
                })?;
        }
        None
    }

    fn judge(&self, changed: &Mode) -> Decision {
        let modes = self.policy.modes().iter().map(|rights| &rights.mode);
        let modes = modes.map(|mode| if mode.slug == changed.slug { changed } else { mode });
        let (call, actions) = self.case;
        self.engine.rejudge_by(&Policy::of_modes(modes.cloned().collect()), &call, actions).decision
    }
}

/// How many findings are like `wanted`. Messages describe the mode, so they change with it.
fn count(decision: &Decision, wanted: &Finding) -> usize {
    let is_alike = |found: &&Finding| {
        found.verdict == wanted.verdict
            && found.reason == wanted.reason
            && found.path == wanted.path
            && found.rule == wanted.rule
    };
    decision.findings().iter().filter(is_alike).count()
}

fn has(decision: &Decision, wanted: &Finding) -> bool {
    count(decision, wanted) > 0
}

/// Copies of `mode` that might not draw `finding`, the narrowest first.
fn changes(mode: &Mode, finding: &Finding, actions: &[Action<'_>]) -> Vec<Mode> {
    let path = finding.path.as_deref();
    let names = |group| actions.iter().filter(move |it| it.group() == group).flat_map(list_entries);
    let mut grants = Vec::new();
    for group in Group::ALL {
        let granted = mode.grant(group);
        let grant = granted.cloned().unwrap_or_else(|| Grant::unlimited(group, mode.at.clone()));
        let with = |list: fn(&mut Grant) -> &mut Vec<Located<String>>, value: String| {
            let mut grant = grant.clone();
            let at = grant.at.clone();
            list(&mut grant).push(Located { value, at });
            grant
        };
        let allowing = |name| with(|grant| grant.allow.get_or_insert_default(), name);
        let trusting = |name| with(|grant| &mut grant.trust, name);
        match (finding.reason, granted) {
            (Reason::GroupNotGranted, None) if group != Group::Modes => {
                grants.extend(admitting(&grant, path).filter(|_| group == Group::Edit));
                grants.push(grant);
            }
            (Reason::FileRestriction, Some(Grant { file_regex: Some(_), .. })) => {
                grants.extend(admitting(&grant, path));
            }
            (Reason::GroupRule, Some(_)) => {
                grants.extend(names(group).filter(|_| grant.allow.is_some()).map(allowing));
                let literal = path.filter(|path| !path.contains(['*', '?', '[', '{', '\\']));
                let file = literal.filter(|_| group.acts_on_files()).map(|path| format!("/{path}"));
                let exceptions = names(group).chain(file);
                grants.extend(exceptions.filter_map(|name| excepting(&grant, finding, &name)));
                grants.extend(without_entry(&grant, finding));
            }
            (Reason::WiderMode, _) if group == Group::Modes => {
                grants.extend(names(group).map(allowing));
            }
            (Reason::LosesWork, Some(_)) if group == Group::Command => {
                grants.extend(names(group).map(trusting));
            }
            (Reason::UnclearCommand, Some(_)) if group == Group::Command => {
                // Trusting a bare interpreter would free every script from confinement.
                grants.extend(names(group).filter(|name| name.contains(' ')).map(trusting));
                grants.push(Grant { unclear: Some(Verdict::Allow), ..grant.clone() });
            }
            _ => {}
        }
    }
    let with_grant = |grant: Grant| {
        let mut mode = mode.clone();
        match mode.grants.iter_mut().find(|old| old.group == grant.group) {
            Some(old) => *old = grant,
            None => mode.grants.push(grant),
        }
        mode
    };
    grants.into_iter().map(with_grant).collect()
}

/// The grant, with a `fileRegex` that matches `path` too.
fn admitting(grant: &Grant, path: Option<&str>) -> Option<Grant> {
    let mut exact = String::from("^");
    for c in path?.chars() {
        if "\\^$.|?*+()[]{}".contains(c) {
            exact.push('\\');
        }
        exact.push(c);
    }
    exact.push('$');
    let (source, at) = match &grant.file_regex {
        Some(old) => (format!("{}|{exact}", old.value.as_str()), old.at.clone()),
        None => (exact, grant.at.clone()),
    };
    let value = Pattern::new(&source).ok().filter(|_| !source.contains(char::is_control))?;
    Some(Grant { file_regex: Some(Located { value, at }), ..grant.clone() })
}

/// The list that drew a finding.
fn list_of<'a>(grant: &'a mut Grant, finding: &Finding) -> &'a mut Vec<Located<String>> {
    if finding.verdict == Verdict::Ask { &mut grant.ask } else { &mut grant.deny }
}

/// The grant with an exception for `name`, unless that would just undo a whole entry.
fn excepting(grant: &Grant, finding: &Finding, name: &str) -> Option<Grant> {
    let mut grant = grant.clone();
    let exception = Located { value: format!("!{name}"), at: grant.at.clone() };
    let list = list_of(&mut grant, finding);
    if list.iter().any(|entry| entry.value.trim_matches('/') == name.trim_matches('/')) {
        return None;
    }
    list.push(exception);
    Some(grant)
}

/// The grant without each entry in turn that is on the finding's line.
fn without_entry(grant: &Grant, finding: &Finding) -> Vec<Grant> {
    let without = |index| {
        let mut grant = grant.clone();
        let added_at = grant.at.clone();
        let list = list_of(&mut grant, finding);
        let entry = list.remove(index);
        // Exceptions that were added to it for other calls are no longer needed.
        let exception = format!("!{} ", entry.value);
        list.retain(|other| other.at != added_at || !other.value.starts_with(&exception));
        (finding.rule == Some(entry.at.rule())).then_some(grant)
    };
    (0..list_of(&mut grant.clone(), finding).len()).filter_map(without).collect()
}

/// What a list might call the things that an action uses.
fn list_entries(action: &Action<'_>) -> Vec<String> {
    match action {
        Action::Run { command, .. } => {
            let parts = command.split([';', '&', '|', '\n', '(', ')']).take(4 * MAX_CHANGES);
            parts.map(program_and_subcommands).filter(|name| !name.is_empty()).collect()
        }
        Action::Mcp { server, tool: Some(tool) } => vec![format!("{server}/{tool}")],
        Action::Browse(url) => {
            let url = url::Url::parse(url).ok();
            url.and_then(|url| url.host_str().map(String::from)).into_iter().collect()
        }
        Action::Mcp { server: name, .. } | Action::HandOff(_, name) | Action::StartAgent(name) => {
            vec![name.to_string()]
        }
        _ => Vec::new(),
    }
}

fn program_and_subcommands(command: &str) -> String {
    let mut words = command.split_whitespace().skip_while(|word| word.contains('='));
    let program = words.next();
    let is_subcommand = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-:_".contains(c))
    };
    let words: Vec<_> =
        program.into_iter().chain(words.take_while(is_subcommand).take(2)).collect();
    words.join(" ")
}

/// What turns `old` into `new`.
fn difference(old: &Mode, new: &Mode) -> Fields {
    let mut fields = Fields::default();
    let groups = |mode: &Mode| -> Vec<_> {
        let groups = mode.grants.iter().map(|grant| grant.group);
        groups.filter(|group| *group != Group::Modes).collect()
    };
    if groups(old) != groups(new) {
        fields.groups = Some(groups(new));
    }
    for grant in &new.grants {
        let group = grant.group;
        let bare = Grant::unlimited(group, grant.at.clone());
        let before = old.grant(group).unwrap_or(&bare);
        let mut set = |key, text: &str| fields.limits.push(Limit { group, key, text: text.into() });
        let regex =
            |grant: &Grant| grant.file_regex.as_ref().map(|it| it.value.as_str().to_owned());
        if let Some(source) = regex(grant).filter(|_| regex(grant) != regex(before)) {
            set("fileRegex", &source);
        }
        if grant.unclear != before.unclear {
            set("unclear", "allow");
        }
        for ((key, now), (_, was)) in lists(grant).into_iter().zip(lists(before)) {
            now.iter().filter(|entry| !was.contains(entry)).for_each(|entry| set(key, entry));
            let removed = was.into_iter().filter(|entry| !now.contains(entry));
            fields.unlisted.extend(removed.map(|text| Limit { group, key, text: text.into() }));
        }
    }
    fields
}

fn lists(grant: &Grant) -> [(&'static str, Vec<&str>); 4] {
    let allow = grant.allow.as_deref().unwrap_or_default();
    [("allow", allow), ("ask", &grant.ask), ("deny", &grant.deny), ("trust", &grant.trust)]
        .map(|(key, list)| (key, list.iter().map(|entry| entry.value.as_str()).collect()))
}

impl Remedy {
    /// A line for a shell.
    pub fn command(&self) -> String {
        let mut words: Vec<String> =
            ["modegate", "modes", "set", &self.mode].map(Into::into).into();
        if let Some(groups) = &self.fields.groups {
            let names: Vec<_> = groups.iter().map(|group| group.name()).collect();
            words.extend(["--groups".into(), names.join(",")]);
        }
        for Limit { group, key, text } in &self.fields.unlisted {
            words.extend(["--unlist".into(), format!("{group}:{key}:{text}")]);
        }
        for Limit { group, key, text } in &self.fields.limits {
            let (flag, value) = match (*key, group) {
                ("fileRegex", Group::Read) => ("read-regex", text.clone()),
                ("fileRegex", _) => ("file-regex", text.clone()),
                ("unclear" | "trust", _) => (*key, text.clone()),
                _ => (*key, format!("{group}:{text}")),
            };
            if value.starts_with('-') {
                words.push(format!("--{flag}={value}"));
            } else {
                words.extend([format!("--{flag}"), value]);
            }
        }
        if self.is_global {
            words.push("--global".into());
        }
        let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
        words.join(" ")
    }
}

/// In single quotes if need be, which keep a pattern readable.
fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_,:/.".contains(c)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
