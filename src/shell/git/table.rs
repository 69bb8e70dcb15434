//! Git. What it keeps under `.git` is its own business; the work tree is not.

use super::*;
use crate::shell::programs::{rewrites, table::programs};

programs! {
    "git": Strict [Subcommand] "-pP -c= --paginate --no-pager --no-optional-locks --no-replace-objects --literal-pathspecs"
        { Dry: "-vh --version --help", Folder: "-C=" } => rewrites;
    "git status" | "git rev-parse" | "git rev-list" | "git describe" | "git merge-base" | "git ls-tree" | "git show-ref"
    | "git for-each-ref" | "git name-rev" | "git check-ignore" | "git check-attr" | "git count-objects" | "git show-branch"
    | "git cherry" | "git version" | "git var" | "git stash list" | "git worktree list" | "git submodule status":
        Plain Literal [] => output;
    "git add" | "git stage": [Maybe];
    "git branch" | "git remote" | "git tag": Plain [] "-alrv --all --list --contains --merged --no-merged --points-at \
        --show-current --sort= --format=" { Read: "-F= --file=" } => references;
    "git reflog" | "git symbolic-ref" | "git update-ref" | "git gc"
    | "git fsck" | "git prune" | "git repack" | "git maintenance" | "git help" | "git init" | "git update-index" | "git write-tree"
    | "git commit-tree" | "git verify-commit" | "git verify-tag" | "git merge-tree" | "git check-ref-format" | "git patch-id"
    | "git stash drop" | "git stash clear" | "git stash create" | "git worktree prune" | "git submodule init" | "git submodule sync"
    | "git bisect log" | "git lfs ls-files" | "git lfs status" | "git lfs env" | "git sparse-checkout list": Literal [] => output;
    "git commit" | "git notes": Whole [] "-m= --message=" { Read: "-F= --file=" };
    "git fetch" | "git push" | "git ls-remote": Whole [] { Shell: "--upload-pack= --receive-pack= --exec=" };
    "git ls-files": Plain [Name] "-oistvz -x= --others --ignored --stage --full-name --format= --eol --exclude= --exclude-standard" => list_files;
    "git log" | "git show" | "git diff" | "git diff-tree" | "git diff-index" | "git diff-files" | "git whatchanged" | "git shortlog"
    | "git range-diff" | "git stash show" | "git cat-file" | "git blame" | "git annotate": Plain Literal [] => history;
    "git grep": Plain [] "-nilE -eABCm= --files-with-matches --name-only --no-index --no-exclude-standard"
        { Read: "-f=", Opaque: "-O? --open-files-in-pager?" } => grep;
    "git hash-object": [Count];
    "git archive": [Maybe] { Write: "-o= --output=", Shell: "--exec=" };
    "git bundle" | "git submodule": [Subcommand];
    "git bundle create": [Write, Text];
    "git format-patch": [] { Dry: "--stdout", Write: "--output=" } => rewrites;
    "git config": [] "--type= --default=" { Dry: "-l --list --get --get-all --get-regexp", Change: "-f= --file=",
        Opaque: "-e --edit --unset --unset-all --remove-section --rename-section" } => configure;
    "git rm": Strict [Remove] "-rfq --force --quiet --ignore-unmatch" { Dry: "-n --dry-run --cached" } => patterns;
    "git mv": Strict [] "-fkv --force --verbose" => move_files;
    "git restore": Strict [Rewrite] "-q -s= --quiet --ours --theirs --source=" { Dry: "-S --staged", Wet: "-W --worktree" } => patterns;
    "git checkout" | "git switch": Strict [] "-q -bBcC= --quiet --ours --theirs --no-track --detach --create=" => checkout;
    "git reset": [] "--hard --merge --keep" => reset;
    "git clean": [] "-e= --exclude=" { Dry: "-n --dry-run" } => rewrites;
    "git apply": [Read] "--exclude= --include= --directory=" { Dry: "--check --stat --numstat --summary --cached", Wet: "--apply" } => rewrites;
    "git stash" | "git worktree" | "git bisect" | "git lfs" | "git sparse-checkout": [Subcommand] "-m= --message=" => rewrites;
    "git submodule add" | "git submodule update" | "git submodule deinit" | "git submodule foreach": [] => rewrites;
    "git worktree add": [Fill, Text] "-bB= --reason=";
    "git worktree remove": [Remove];
    "git clone": Strict [Text, Fill] "-q -bo= --quiet --bare --single-branch --no-checkout --no-tags --recursive \
        --recurse-submodules --sparse --branch= --origin= --depth= --filter=" => clone;
}
