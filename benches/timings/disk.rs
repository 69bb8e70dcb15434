//! Whole decisions on a real tree, against the one system call that would show a path to have no links.

use std::{
    fs::{self, File},
    thread::sleep,
    time::{Duration, Instant},
};

use modegate::{call::Call, decision::Verdict, engine::Engine};
use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};

use crate::paths::{PLAIN, ignore_file, modes, paths};
use crate::report::{Bench, Target};
use crate::scratch::Scratch;

fn allow(engine: &Engine, call: &Call<'_>) {
    assert_eq!(engine.authorize(call).verdict(), Verdict::Allow);
}

fn write(path: &str) -> Call<'_> {
    Call::new("m1", "write_to_file", path)
}

fn repository(mode_count: usize) -> Scratch {
    let scratch = Scratch::with_modes(&modes(mode_count, |number| format!("{PLAIN}|^x{number}$")));
    scratch.write(".rooignore", ignore_file());
    scratch
}

pub fn run(bench: &mut Bench) {
    let parts: [(_, fn(&mut Bench)); 4] =
        [("disk", decisions), ("walk", walks), ("reload", reload), ("memory", memory)];
    for (name, part) in parts {
        if bench.wants(name) {
            part(bench);
        }
    }
}

fn decisions(bench: &mut Bench) {
    let (scratch, existing) = (repository(10), paths(4_096, &["md", "mdx"]));
    existing.iter().for_each(|path| drop(scratch.write(path, "")));
    scratch.link("linked", ".");
    let (engine, root) = (scratch.engine(), File::open(scratch.workspace()).unwrap());
    let open = |path: &String| {
        openat2(
            &root,
            path.as_str(),
            OFlags::PATH | OFlags::CLOEXEC,
            Mode::empty(),
            ResolveFlags::NO_SYMLINKS,
        )
        .unwrap()
    };
    bench.time_each("disk/openat2", &existing, open);
    let respelled = |spell: fn(&String) -> String| existing.iter().map(spell).collect::<Vec<_>>();
    for (name, paths, target) in [
        ("disk/existing file", existing.clone(), Target::AtMost(0.5)),
        ("disk/new file", respelled(|path| format!("{path}.md")), Target::AtMost(0.5)),
        ("disk/with ..", respelled(|path| format!("src/../{path}")), Target::None),
        ("disk/through a link", respelled(|path| format!("linked/{path}")), Target::None),
    ] {
        bench.time_each(name, &paths, |path| allow(&engine, &write(path)));
        bench.ratio(name, "disk/openat2", target);
    }
    let mut number = 0;
    bench.time_each("disk/name never seen", &existing, |path| {
        number += 1;
        allow(&engine, &write(&format!("{path}{number}.md")));
    });
    bench.ratio("disk/name never seen", "disk/openat2", Target::AtMost(3.0));
    bench.time_each("disk/from a cwd", &existing, |path| {
        let (cwd, name) = path.split_once('/').unwrap();
        allow(&engine, &Call { cwd, ..write(name) });
    });
    bench.ratio("disk/from a cwd", "disk/openat2", Target::None);

    for (name, lines) in [("disk/100 KB of content", 2_500), ("disk/1 MB of content", 25_000)] {
        let content = "    let answer = engine.ask(\"a call\");\n".repeat(lines);
        let arguments = serde_json::json!({"content": content, "path": "a.md"}).to_string();
        bench.time(name, || allow(&engine, &Call { arguments: &arguments, ..write("") }));
    }
    bench.ratio("disk/1 MB of content", "disk/100 KB of content", Target::AtMost(13.0));
}

/// Calls that concern a whole folder, against `find` listing it.
fn walks(bench: &mut Bench) {
    let scratch = repository(10);
    scratch.write(".roomodes", "customModes: [{slug: m1, name: M, roleDefinition: r, groups: [read, [edit, {fileRegex: '^tree/'}], command]}]");
    for folder in 0..15_000 {
        let folder = scratch.path(&format!("tree/package{}/part{folder}", folder % 500));
        fs::create_dir_all(&folder).unwrap();
        (0..20)
            .for_each(|file| drop(File::create(folder.join(format!("module{file}.js"))).unwrap()));
    }
    let engine = scratch.engine();
    let median = |work: &dyn Fn()| {
        let mut seconds = [(); 5].map(|()| {
            let started = Instant::now();
            work();
            started.elapsed().as_secs_f64()
        });
        seconds.sort_by(f64::total_cmp);
        seconds[2]
    };
    let find = median(&|| {
        assert!(scratch.program("find").args(["tree", "-name", "none"]).status().unwrap().success())
    });
    bench.figure("walk: find among 300,000 files, in seconds", find, Target::None);
    for command in
        ["rg x tree", "grep -r x tree", "find tree -type f | xargs grep x", "rm -rf tree"]
    {
        let arguments = serde_json::json!({ "command": command }).to_string();
        let call = Call { arguments: &arguments, ..Call::new("m1", "execute_command", "") };
        let seconds = median(&|| allow(&engine, &call));
        bench.figure(
            &format!("walk: `{command}`, in seconds"),
            seconds,
            Target::AtMost(find.max(0.3)),
        );
    }
}

fn reload(bench: &mut Bench) {
    let scratch = repository(100);
    let engine = scratch.engine();
    let slowest = (0..20_u64).map(|round| {
        let path = format!("round{round}");
        assert_eq!(engine.authorize(&write(&path)).verdict(), Verdict::Deny);
        // Saves land at every phase of the interval between looks.
        sleep(Duration::from_millis(round * 5));
        fs::write(scratch.path(".roomodes"), modes(100, |_| format!("^{path}$"))).unwrap();
        let saved = Instant::now();
        while engine.authorize(&write(&path)).verdict() != Verdict::Allow {
            sleep(Duration::from_micros(200));
        }
        saved.elapsed()
    });
    bench.figure(
        "reload: slowest of 20 saves, in ms",
        slowest.max().unwrap().as_secs_f64() * 1e3,
        Target::AtMost(200.0),
    );
}

fn memory(bench: &mut Bench) {
    let scratch = repository(100);
    let mut calls = String::new();
    for number in 0..1_000 {
        for name in [".roomodes", ".rooignore"] {
            scratch.write(&format!("trees/{number}/{name}"), scratch.read(name));
        }
        let (mode, workspace) =
            (format!("m{}", number % 100), scratch.path(&format!("trees/{number}")));
        calls += &format!(
            "{}\n",
            serde_json::json!({"mode": mode, "tool": "edit", "path": "a.md", "workspace": workspace})
        );
    }
    let sidecar = scratch.serve(&[]);
    sleep(Duration::from_secs(1));
    bench.figure(
        "memory: idle server with 100 modes, in MB",
        sidecar.megabytes("VmRSS"),
        Target::AtMost(20.0),
    );
    assert_eq!(
        scratch.run_with_input(&["check", "--jsonl", "--server", &sidecar.address], calls).code,
        0
    );
    bench.figure(
        "memory: peak with 1,000 worktrees, in MB",
        sidecar.megabytes("VmHWM"),
        Target::AtMost(100.0),
    );
}
