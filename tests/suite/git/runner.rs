use std::time::{Duration, Instant};

use modegate::repository::{Checkout, Error, Git};

use super::{repository, shell};
use crate::support::Scratch;

fn git(scratch: &Scratch, time: Duration) -> Result<Git, Error> {
    let checkout = Checkout::at(&scratch.workspace()).unwrap().unwrap();
    Git::new(&checkout, Some(&scratch.home()), Instant::now() + time)
}

/// Each setting runs a program that leaves its name in the home folder.
const CONFIGURED: &str = r#"
    printf '#!/bin/sh\ntouch ~/ran/$(basename $0)\nexit 1\n' > ~/mark; chmod +x ~/mark
    mkdir ~/ran ~/bin
    for name in monitor clean process textconv external gpg fetch inner post-index-change; do
        ln -s ~/mark ~/bin/$name
    done
    git -c protocol.file.allow=always submodule -q add ./ sub
    echo b > b; echo c > c; git add .; git commit -qm two
    signed=$(git cat-file commit HEAD |
        sed '/^committer/a\
gpgsig -----BEGIN PGP SIGNATURE-----\
\ -----END PGP SIGNATURE-----' | git hash-object -wt commit --stdin)
    git update-ref HEAD $signed
    printf 'a filter=x=y diff=t\nb filter=p\n' > .gitattributes
    echo '* filter=inner' > sub/.gitattributes; git -C sub config filter.inner.clean ~/bin/inner
    echo z | tee a b sub/a; touch -t 200001010000 c
    git config core.fsmonitor ~/bin/monitor; git config core.hooksPath ~/bin
    git config filter.x=y.clean ~/bin/clean
    git config -f .git/more filter.p.process ~/bin/process; git config include.path more
    git config diff.t.textconv ~/bin/textconv; git config diff.external ~/bin/external
    git config log.showSignature true; git config gpg.program ~/bin/gpg
    git config submodule.sub.ignore none
    git config core.repositoryFormatVersion 1; git config extensions.partialClone origin
    git config remote.origin.url .; git config remote.origin.uploadPack ~/bin/fetch
"#;

#[test]
fn no_configured_program_runs() {
    let scratch = repository(CONFIGURED);
    let commands = [
        "status --porcelain",
        "diff HEAD -- c",
        "diff HEAD -- a",
        "diff HEAD -- b",
        "diff HEAD -- sub",
        "diff-files -p",
        "diff-index -p HEAD",
        "log -p",
        "show HEAD",
        "ls-files -m",
        "clean -n",
        "cat-file -t 1111111111111111111111111111111111111111",
    ];
    let index = std::fs::read(scratch.path(".git/index")).unwrap();
    let git = git(&scratch, Duration::from_secs(120)).unwrap();
    for command in commands {
        let (name, arguments) = command.split_once(' ').unwrap();
        let ran = git.run(name, arguments.split(' '));
        assert_eq!(ran.is_ok(), name != "cat-file", "{command}: {ran:?}");
    }
    assert_eq!(shell(&scratch, "ls ~/ran"), "");
    assert_eq!(std::fs::read(scratch.path(".git/index")).unwrap(), index);

    // The same commands do run them all when nothing is turned off.
    shell(&scratch, &commands.map(|command| format!("git {command} || true\n")).concat());
    let ran = shell(&scratch, "echo $(ls ~/ran)");
    for name in "clean external fetch gpg inner monitor process textconv".split(' ') {
        assert!(ran.contains(name), "{name} is not in {ran}");
    }
}

#[test]
fn only_commands_that_look_are_run() {
    let scratch = repository("touch b");
    let git = git(&scratch, Duration::from_secs(120)).unwrap();
    assert!(git.run("reset", ["--hard"]).is_err());
    assert_eq!(git.run("clean", ["-f"]).unwrap(), b"Would remove b\n");
    assert!(scratch.path("b").exists());
}

#[test]
fn time_and_output_are_bounded() {
    let scratch = repository("head -c 34000000 /dev/zero > big; git add big");
    let ran = git(&scratch, Duration::from_secs(120)).unwrap().run("cat-file", ["blob", ":big"]);
    assert!(matches!(ran, Err(Error::TooLong)));

    shell(&scratch, "mkfifo .git/pipe; git config include.path pipe");
    assert!(matches!(git(&scratch, Duration::from_millis(50)), Err(Error::TooSlow)));
}
