//! Policy follows the disk, and a save in progress never widens it.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant, SystemTime},
};

use modegate::{
    call::Call,
    config::Group,
    decision::{Answer, Reason},
    engine::Engine,
    workspace::{Clock, Options, Workspaces, Writers},
};

use crate::support::{Scratch, code_limited_to, eventually};

fn write(engine: &Engine, path: &str) -> Answer {
    engine.authorize(&Call::new("code", "write_to_file", path))
}

#[test]
fn creations_edits_and_deletions_apply_in_every_layer() {
    let scratch = Scratch::new();
    let engine = scratch.engine();
    let first = write(&engine, "a.md").revision;
    let files = [
        ("~/.config/modegate/custom_modes.yaml", code_limited_to("py$"), Reason::FileRestriction),
        (
            ".nexgile/agents/code.md",
            "---\ngroups: [read]\n---\nRole.\n".into(),
            Reason::GroupNotGranted,
        ),
        (".roomodes", code_limited_to("md$"), Reason::Allowed),
        (".roomodes", code_limited_to("rs$"), Reason::FileRestriction),
        (".vjspignore", "*.md".into(), Reason::HiddenFile),
    ];
    for (name, text, reason) in &files {
        scratch.write(name, text);
        eventually(|| write(&engine, "a.md").reason() == *reason);
        assert_ne!(write(&engine, "a.md").revision, first);
    }
    files.iter().for_each(|(name, ..)| drop(fs::remove_file(scratch.path(name))));
    eventually(|| write(&engine, "a.md").revision == first);
    assert_eq!(write(&engine, "a.md").reason(), Reason::Allowed);
}

/// Moves only when it is told to, or slept on.
struct TestClock {
    start: (Instant, SystemTime),
    passed: Mutex<Duration>,
    writers: Mutex<Writers>,
    /// A file to write once that much time has passed.
    planned: Mutex<Option<(Duration, PathBuf, String)>>,
}

impl TestClock {
    fn save(&self, path: &Path, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self.touch(path);
    }

    fn touch(&self, path: &Path) {
        File::open(path).unwrap().set_modified(self.date()).unwrap();
    }
}

impl Clock for TestClock {
    fn now(&self) -> Instant {
        self.start.0 + *self.passed.lock().unwrap()
    }

    fn date(&self) -> SystemTime {
        self.start.1 + *self.passed.lock().unwrap()
    }

    fn sleep(&self, time: Duration) {
        *self.passed.lock().unwrap() += time;
        let passed = *self.passed.lock().unwrap();
        let due = self.planned.lock().unwrap().take_if(|(at, ..)| passed >= *at);
        due.into_iter().for_each(|(_, path, text)| self.save(&path, &text));
    }

    fn writers(&self, _: &File) -> Writers {
        *self.writers.lock().unwrap()
    }
}

/// Workspaces on a test clock.
struct Rig {
    scratch: Scratch,
    clock: Arc<TestClock>,
    workspaces: Workspaces,
}

impl Rig {
    fn new(files: &[(&str, &str)]) -> Self {
        Self::with(files, |_, _| {})
    }

    fn with(files: &[(&str, &str)], adjust: impl FnOnce(&Scratch, &mut Options)) -> Self {
        let scratch = Scratch::new();
        for (name, text) in files {
            scratch.write(name, text);
        }
        let clock = Arc::new(TestClock {
            start: (Instant::now(), SystemTime::now()),
            passed: Mutex::default(),
            writers: Mutex::new(Writers::None),
            planned: Mutex::default(),
        });
        let mut options = scratch.options();
        adjust(&scratch, &mut options);
        let workspaces = Workspaces::with_clock(options, clock.clone()).unwrap();
        Self { scratch, clock, workspaces }
    }

    fn save(&self, name: &str, text: &str) {
        self.clock.save(&self.scratch.path(name), text);
    }

    fn remove(&self, name: &str) {
        let path = self.scratch.path(name);
        fs::remove_file(&path).unwrap();
        self.clock.touch(path.parent().unwrap());
    }

    /// What `code` may edit, what its bounds let it edit, and what is hidden.
    fn state_of(&self, workspace: &str) -> String {
        let snapshot = self.workspaces.find(workspace).unwrap().snapshot();
        let Ok(policy) = &snapshot.policy else { return "refused".into() };
        let rows = [policy.mode("code").unwrap()].into_iter().chain(policy.bounds("code").unwrap());
        let regexes = rows.map(|row| match &row.mode.grant(Group::Edit).unwrap().file_regex {
            Some(regex) => regex.value.as_str(),
            None => "anything",
        });
        let hidden = ["one", "two"].into_iter().filter(|name| policy.hidden("").hides(name, false));
        let stale = snapshot.stale.then_some("stale");
        regexes.chain(hidden).chain(stale).collect::<Vec<_>>().join(" ")
    }

    fn state(&self) -> String {
        self.state_of("")
    }

    /// The distinct states that calls meet during the next `milliseconds`.
    fn states_for(&self, milliseconds: u64) -> Vec<String> {
        let mut states = Vec::new();
        for _ in 0..milliseconds / 10 {
            self.clock.sleep(Duration::from_millis(10));
            states.push(self.state());
        }
        states.dedup();
        states
    }

    fn state_after(&self, milliseconds: u64) -> String {
        self.states_for(milliseconds).pop().unwrap()
    }
}

const BROKEN: &str = "customModes: [";

fn with_ceiling(modes: &str) -> Rig {
    let files = [(".roomodes", modes), ("~/ceiling", &code_limited_to("a")), (".rooignore", "one")];
    Rig::with(&files, |scratch, options| options.ceiling = Some(scratch.path("~/ceiling")))
}

#[test]
fn a_broken_file_keeps_its_last_good_version_and_holds_up_no_other() {
    let rig = with_ceiling(&code_limited_to("md"));
    assert_eq!(rig.state(), "md a one");
    rig.save(".roomodes", BROKEN);
    assert_eq!(rig.states_for(400), ["md a one", "md a one stale"]);
    rig.save("~/ceiling", &code_limited_to("b"));
    rig.save(".rooignore", "two");
    assert_eq!(rig.state_after(400), "md b two stale");
    rig.save(".roomodes", &code_limited_to("rs"));
    assert_eq!(rig.state_after(400), "rs b two");
}

#[test]
fn a_restless_file_holds_up_no_other() {
    let rig = with_ceiling(&code_limited_to("md"));
    assert_eq!(rig.state(), "md a one");
    rig.save("~/ceiling", &code_limited_to("b"));
    rig.save(".rooignore", "two");
    for _ in 0..40 {
        rig.clock.touch(&rig.scratch.path(".roomodes"));
        rig.state_after(10);
    }
    assert_eq!(rig.state(), "md b two");
}

#[test]
fn a_deleted_ceiling_denies_until_it_is_back() {
    let rig = with_ceiling(&code_limited_to("md"));
    assert_eq!(rig.state(), "md a one");
    rig.remove("~/ceiling");
    assert_eq!(rig.states_for(5000), ["md a one", "refused"]);
    rig.save("~/ceiling", &code_limited_to("b"));
    assert_eq!(rig.state_after(400), "md b one");
}

#[test]
fn an_idle_workspace_never_falls_back_to_a_replaced_version() {
    let rig = Rig::new(&[(".roomodes", &code_limited_to("old")), ("heir/a", "")]);
    rig.scratch.write("own/.roomodes", code_limited_to("old"));
    assert_eq!([rig.state(), rig.state_of("heir"), rig.state_of("own")], ["old"; 3]);
    for text in [&code_limited_to("new"), BROKEN] {
        rig.save(".roomodes", text);
        rig.state_after(400);
    }
    assert_eq!(rig.state_of("heir"), "new stale");

    for text in [&code_limited_to("new"), BROKEN] {
        rig.save("own/.roomodes", text);
        rig.clock.sleep(Duration::from_secs(1));
        rig.workspaces.tidy();
    }
    assert_eq!(rig.state_of("own"), "new stale");

    // Nothing looks while these versions come and go, so none is known to be the last good one.
    for text in [&code_limited_to("newer"), BROKEN] {
        rig.save("own/.roomodes", text);
        rig.clock.sleep(Duration::from_secs(60));
    }
    assert_eq!(rig.state_of("own"), "refused");
}

#[test]
fn nothing_widens_while_a_writer_has_the_file_open() {
    let rig = Rig::new(&[(".roomodes", &code_limited_to("md")), (".rooignore", "one\ntwo")]);
    assert_eq!(rig.state(), "md one two");
    *rig.clock.writers.lock().unwrap() = Writers::Some;
    rig.save(".roomodes", "customModes:\n");
    rig.save(".rooignore", "one\n");
    assert_eq!(rig.states_for(8000), ["md one two"]);
    rig.save(".roomodes", &code_limited_to("md$"));
    assert_eq!(rig.state_after(2200), "md$ one two");
    *rig.clock.writers.lock().unwrap() = Writers::None;
    assert_eq!(rig.state_after(400), "md$ one");
}

#[test]
fn where_writers_cannot_be_seen_only_a_change_that_widens_waits() {
    let rig = with_ceiling(&code_limited_to("md"));
    *rig.clock.writers.lock().unwrap() = Writers::Unknown;
    assert_eq!(rig.state(), "md a one");
    let save_all = |modes, ceiling, ignore| {
        rig.save(".roomodes", &code_limited_to(modes));
        rig.save("~/ceiling", &code_limited_to(ceiling));
        rig.save(".rooignore", ignore);
    };
    save_all("md$", "a$", "two\none");
    assert_eq!(rig.state_after(400), "md$ a$ one two");
    save_all("md", "a", "two\none\n!two");
    assert_eq!(rig.states_for(1990), ["md$ a$ one two"]);
    assert_eq!(rig.state_after(200), "md a one");
}

#[test]
fn a_file_that_is_renamed_or_overridden_leaves_no_gap() {
    let rig = Rig::new(&[(".roomodes", &code_limited_to("md"))]);
    assert_eq!(rig.state(), "md");
    rig.remove(".roomodes");
    rig.save("modegate.yaml", BROKEN);
    assert_eq!(rig.states_for(5000), ["md", "md stale"]);
    rig.save("modegate.yaml", &code_limited_to("rs"));
    assert_eq!(rig.state_after(400), "rs");

    let rig = Rig::new(&[(".roomodes", &code_limited_to("md")), ("heir/a", "")]);
    assert_eq!(rig.state_of("heir"), "md");
    rig.clock.sleep(Duration::from_millis(200));
    rig.save("heir/.roomodes", "");
    assert_eq!(rig.state_of("heir"), "md");
}

#[test]
fn a_first_decision_waits_for_a_save_in_progress() {
    let rig = Rig::new(&[]);
    rig.save(".roomodes", "");
    let rest = (Duration::from_millis(900), rig.scratch.path(".roomodes"), code_limited_to("md"));
    *rig.clock.planned.lock().unwrap() = Some(rest);
    let workspace = rig.workspaces.find("").unwrap();
    assert!(workspace.try_snapshot().is_none());
    assert_eq!(rig.state(), "md");
    rig.clock.sleep(Duration::from_secs(1));
    assert!(workspace.try_snapshot().is_some());

    let rig = Rig::new(&[(".roomodes", "customModes:\n")]);
    *rig.clock.writers.lock().unwrap() = Writers::Some;
    assert_eq!(rig.state(), "refused");
    let waited = rig.clock.now();
    assert_eq!(rig.states_for(100), ["refused"]);
    assert_eq!(rig.clock.now() - waited, Duration::from_millis(100));
}

#[test]
fn required_files_must_be_among_those_that_decide() {
    let files = [(".roomodes", &*code_limited_to("md")), (".rooignore", "one"), ("other", "x")];
    let rig = Rig::with(&files, |scratch, options| {
        options.required = vec![scratch.path(".roomodes"), "./.rooignore".into(), "other".into()];
    });
    for (name, text) in files {
        assert_eq!(rig.state_after(400), "md one");
        rig.remove(name);
        assert_eq!(rig.states_for(3000).last().unwrap(), "refused", "{name}");
        rig.save(name, "");
        assert_eq!(rig.states_for(3000), ["refused"], "{name}");
        rig.save(name, text);
    }
    let rig = Rig::with(&files, |_, options| {
        options.required = vec![".roomodes".into()];
        options.brand = Some("kilocode");
    });
    assert_eq!(rig.state(), "refused");
}

#[test]
fn a_real_writer_that_pauses_never_shows_its_first_half() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    let engine = scratch.engine();
    let before = write(&engine, "a.rs");
    let text = code_limited_to("py$");
    let mut file = File::create(scratch.path(".roomodes")).unwrap();
    file.write_all(b"# The modes follow.\n").unwrap();
    let paused = Instant::now();
    // Where no lease shows the writer, the promise ends after two seconds.
    while paused.elapsed() < Duration::from_millis(400) {
        let answer = write(&engine, "a.rs");
        assert!(answer == before || paused.elapsed() > Duration::from_secs(1));
        thread::sleep(Duration::from_millis(5));
    }
    file.write_all(text.as_bytes()).unwrap();
    drop(file);
    eventually(|| write(&engine, "a.py").reason() == Reason::Allowed);
}

#[test]
fn only_regular_files_within_the_limit_are_read() {
    for name in ["modegate.yaml", ".modegateignore", ".geminiignore", ".nexgile/agents/a.md"] {
        let scratch = Scratch::new();
        scratch.link(name, "/dev/zero");
        assert_eq!(write(&scratch.engine(), "a").reason(), Reason::InvalidPolicy, "{name}");
        fs::remove_file(scratch.path(name)).unwrap();
        assert!(scratch.program("mkfifo").arg(scratch.path(name)).status().unwrap().success());
        assert_eq!(write(&scratch.engine(), "a").reason(), Reason::InvalidPolicy, "{name}");
        fs::remove_file(scratch.path(name)).unwrap();
        File::create(scratch.path(name)).unwrap().set_len(1 << 30).unwrap();
        assert!(write(&scratch.engine(), "a").message().contains("16 MiB"), "{name}");
    }
}

#[test]
fn a_link_is_never_remembered() {
    let scratch = Scratch::with_modes(&code_limited_to(r"^(\w)\1\.md$"));
    let engine = scratch.engine();
    assert_eq!(write(&engine, "aa.md").reason(), Reason::Allowed);
    scratch.link("aa.md", "main.rs");
    assert_eq!(write(&engine, "aa.md").reason(), Reason::FileRestriction);
}

#[test]
fn a_first_decision_does_not_wait_for_files_at_rest_even_if_dated_ahead() {
    for ahead in [Duration::ZERO, Duration::from_secs(3600)] {
        let rig = Rig::new(&[("modegate.yaml", &code_limited_to("md"))]);
        for path in [rig.scratch.path("modegate.yaml"), rig.scratch.workspace()] {
            File::open(path).unwrap().set_modified(rig.clock.date() + ahead).unwrap();
        }
        *rig.clock.writers.lock().unwrap() = Writers::Unknown;
        rig.clock.sleep(Duration::from_secs(600));
        let started = rig.clock.now();
        assert_eq!(rig.state(), "md");
        assert_eq!(rig.clock.now(), started);
    }
}
