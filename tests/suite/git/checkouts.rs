use modegate::repository::{Checkout, Error};

use super::{repository, shell};
use crate::support::Scratch;

/// The roots of the family of the checkout around `folder`, all from the scratch folder.
fn family(scratch: &Scratch, folder: &str) -> Vec<String> {
    let checkout = Checkout::containing(&scratch.root.join(folder)).unwrap().unwrap();
    let name = |it: &Checkout| it.root.strip_prefix(&scratch.root).unwrap().display().to_string();
    checkout.family().unwrap().iter().map(name).collect()
}

#[test]
fn finds_the_folders_that_git_finds() {
    let scratch = repository(
        "git worktree add -q ../side; mkdir -p x/y ../side/z empty/.git
         git init -q --separate-git-dir ../store ../apart
         git -c protocol.file.allow=always submodule -q add ./ sub",
    );
    for folder in ["ws", "ws/x/y", "ws/empty", "ws/sub", "side/z", "apart"] {
        let found = Checkout::containing(&scratch.root.join(folder)).unwrap().unwrap();
        let asked = "rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir";
        let expected = shell(&scratch, &format!("git -C ../{folder} {asked}"));
        let found = [found.root, found.git_dir, found.common_dir];
        assert_eq!(found.map(|path| format!("{}\n", path.display())).concat(), expected);
    }
    assert!(Checkout::at(&scratch.home()).unwrap().is_none());
}

#[test]
fn every_checkout_lists_the_same_family() {
    let scratch = repository(
        "git worktree add -q ../side; git worktree add -q in/w
         git worktree add -q ../gone; rm -r ../gone
         echo ../../../../side/.git > .git/worktrees/side/gitdir",
    );
    for folder in ["ws", "side", "ws/in/w"] {
        assert_eq!(family(&scratch, folder), ["ws", "side", "ws/in/w"]);
    }
}

#[test]
fn a_bare_repository_has_only_linked_checkouts() {
    let scratch = repository(
        "git clone -q --bare . ../bare; cd ../bare; git worktree add -q ../a; git worktree add -q ../b",
    );
    assert_eq!(family(&scratch, "b"), ["a", "b"]);
}

#[test]
fn a_link_in_one_direction_does_not_count() {
    let scratch = repository(
        "git worktree add -q ../side; cp -r ../side ../copy
         mkdir ../claims; echo \"gitdir: $PWD/.git\" > ../claims/.git
         git init -q ../other; cp -r .git/worktrees/side .git/worktrees/other
         echo \"$PWD/../other/.git\" > .git/worktrees/other/gitdir",
    );
    assert_eq!(family(&scratch, "ws"), ["ws", "side"]);
    for folder in ["copy", "claims", "other"] {
        assert_eq!(family(&scratch, folder), [folder]);
    }
}

#[test]
fn what_cannot_be_read_is_an_error() {
    let scratch = repository(
        "mkdir lost pipe; echo 'gitdir: /nowhere' > lost/.git; mkfifo pipe/.git
         mkdir -p .git/worktrees/w; ln -s /dev/zero .git/worktrees/w/gitdir",
    );
    assert!(matches!(Checkout::containing(&scratch.path("lost")), Err(Error::BrokenLink(_))));
    assert!(matches!(Checkout::containing(&scratch.path("pipe")), Err(Error::Unreadable { .. })));
    let error = Checkout::at(&scratch.workspace()).unwrap().unwrap().family().unwrap_err();
    assert!(error.to_string().ends_with("gitdir: it is not a regular file"), "{error}");
}
