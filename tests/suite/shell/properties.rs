//! What holds of every command, tried on seeded random ones.

use fastrand::Rng;
use modegate::decision::Verdict;

use super::differential::{SIMPLE, generate, workspace};
use super::{judge, lines};

const ROUNDS: usize = 400;

fn command(random: &mut Rng) -> String {
    let depth = random.u32(..3);
    generate(random, SIMPLE, depth)
}

#[test]
fn appending_a_command_never_weakens_a_verdict() {
    let scratch = workspace();
    let engine = scratch.engine();
    let mut random = Rng::with_seed(1);
    let broken = [")", "echo 'a", "if true", "$(", "fi", "coproc a", "eval \"$x\"", "python3 -c 1"];
    let mut objections = 0;
    for _ in 0..ROUNDS {
        let first = scratch.fill(&command(&mut random));
        let second = if random.bool() {
            command(&mut random)
        } else {
            random.choice(broken).unwrap().into()
        };
        let joint = random.choice(["\n", "; ", " && ", " || ", " & ", " | "]).unwrap();
        let both = [&*first, joint, &scratch.fill(&second)].concat();
        let alone = judge(&engine, "docs", &first).verdict();
        objections += usize::from(alone != Verdict::Allow);
        assert!(judge(&engine, "docs", &both).verdict() >= alone, "{first}\n\n{both}");
    }
    assert!(objections > ROUNDS / 4);
}

#[test]
fn adding_an_ask_or_deny_entry_never_weakens_a_verdict() {
    const ENTRIES: [&str; 10] =
        ["rm", "rm -rf", "cp", "git", "git push", "cat", "sed -i", "helm", "bash", "echo x"];
    let mut random = Rng::with_seed(2);
    let scratch = workspace();
    // Each mode has the lists of the one before it, and one more entry.
    let mut modes = String::from("customModes:\n");
    let mut lists = [Vec::new(), Vec::new()];
    for index in 0..12 {
        let [ask, deny] = &lists;
        for (kind, setting) in [("open", ""), ("wary", "unclear: deny, ")] {
            modes += &format!(
                "- {{slug: {kind}{index}, name: M, roleDefinition: r, groups: [read, [edit, {{fileRegex: ^docs/}}], \
                 [command, {{{setting}ask: {ask:?}, deny: {deny:?}}}]]}}\n"
            );
        }
        lists[random.usize(..2)].push(random.choice(ENTRIES).unwrap());
    }
    scratch.write(".roomodes", modes);
    let engine = scratch.engine();
    let unclear = ["helm $(cat docs/a.md)", "git $x", "rm -rf $(ls)", "bash -c \"$x\"", "cat 'a"];
    let mut changes = 0;
    for round in 0..ROUNDS / 2 {
        let command =
            unclear.get(round).map_or_else(|| command(&mut random), |text| text.to_string());
        for kind in ["open", "wary"] {
            let verdict = |index| {
                judge(&engine, &format!("{kind}{index}"), &scratch.fill(&command)).verdict()
            };
            let verdicts: Vec<_> = (0..12).map(verdict).collect();
            assert!(verdicts.is_sorted(), "{command}: {verdicts:?}");
            changes += usize::from(verdicts[0] != verdicts[11]);
        }
    }
    assert!(changes > 10);
}

#[test]
fn blanks_between_words_never_change_a_verdict() {
    let scratch = workspace();
    let engine = scratch.engine();
    let mut random = Rng::with_seed(3);
    let mut commands = lines(include_str!("everyday.txt"));
    commands.extend((0..2 * ROUNDS).map(|_| command(&mut random)));
    // Within quotes and heredocs, blanks are text.
    commands.retain(|command| !command.contains(['\'', '"', '\\']) && !command.contains("<<"));
    assert!(commands.len() > ROUNDS);
    for command in commands {
        let command = scratch.fill(&command);
        let blanks = [" ", "\t", "  ", " \t ", " \\\n "];
        let spaced: String =
            command.split(' ').flat_map(|word| [random.choice(blanks).unwrap(), word]).collect();
        let [before, after] = [&command, &spaced].map(|command| judge(&engine, "docs", command));
        assert_eq!(
            (before.verdict(), before.reason()),
            (after.verdict(), after.reason()),
            "{spaced}"
        );
    }
}
