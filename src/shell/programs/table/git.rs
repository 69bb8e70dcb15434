//! Git. What it keeps under `.git` is its own business; the work tree is not.

programs! {
    "git": [Sub] Strict Rewrites {
        "-p -P --paginate --no-pager --no-optional-locks --no-replace-objects --literal-pathspecs";
        "-v -h --version --help": On(Dry);
        "-C": Takes(Folder);
        "-c": Takes(Setting);
    }
    "git status" | "git rev-parse" | "git rev-list" | "git describe" | "git merge-base" | "git ls-tree" | "git show-ref"
    | "git for-each-ref" | "git name-rev" | "git check-ignore" | "git check-attr" | "git count-objects" | "git show-branch"
    | "git cherry" | "git version" | "git var" | "git stash list" | "git worktree list" | "git submodule status": [] Plain {
        "--output": Takes(Write);
    }
    "git add" | "git stage": [Maybe] {}
    "git branch" | "git remote": [Ref] Plain {
        "-l --list --contains --merged --no-merged --points-at": Operands(&[]);
        "-u --set-upstream-to --unset-upstream --edit-description": Off(Plain);
    }
    "git tag": [Ref] Plain { "-l --list --contains --points-at": Operands(&[]); "-m --message": Takes(Text); "-F --file": Takes(Read); }
    "git reflog": [] { "--output": Takes(Write); }
    "git symbolic-ref" | "git update-ref" | "git gc"
    | "git fsck" | "git prune" | "git repack" | "git maintenance" | "git help" | "git init" | "git update-index" | "git write-tree"
    | "git commit-tree" | "git verify-commit" | "git verify-tag" | "git merge-tree" | "git check-ref-format" | "git patch-id"
    | "git stash drop" | "git stash clear" | "git stash create" | "git worktree prune" | "git submodule init" | "git submodule sync"
    | "git bisect log" | "git lfs ls-files" | "git lfs status" | "git lfs env" | "git sparse-checkout list": [] {}
    "git commit" | "git notes": [] Whole { "-m --message": Takes(Text); "-F --file": Takes(Read); }
    "git fetch" | "git push" | "git ls-remote": [] Whole { "--upload-pack --receive-pack --exec": Takes(Snippet); }
    "git ls-files": [Name] Plain SearchesHere SkipsIgnored PrintsNames {
        "-o -i --others --ignored": Off(SkipsIgnored);
        "-s -t -v --stage --full-name --format --eol": Off(PrintsNames);
        "-x --exclude": Takes(Text);
    }
    "git log" | "git show" | "git diff" | "git diff-tree" | "git diff-index" | "git diff-files" | "git whatchanged" | "git shortlog"
    | "git range-diff" | "git stash show" | "git cat-file": [Tracked] Plain ShowsHistory {
        "--": Takes(Shown);
        "--output": Takes(Write);
        "--no-index": Operands(&[Search]), On(Recursive);
        "-n -S -G --grep --author --committer --since --until --after --before --max-count --skip --date": Takes(Text);
        "-L": Takes(Tracked);
        "--ext-diff": Off(Plain);
    }
    "git blame" | "git annotate": [Tracked] Plain { "--": Takes(Shown); "-L": Takes(Text); "--contents": Takes(Read); "--output": Takes(Write); }
    "git grep": [Text, Grepped] Plain Recursive SearchesHere SkipsIgnored {
        "--": Takes(Grepped);
        "-e": Takes(Text), On(Scripted);
        "-f": Takes(Read), On(Scripted);
        "-A -B -C -m --after-context --before-context --context --max-count --max-depth --threads": Takes(Text);
        "-l --files-with-matches --name-only": On(PrintsNames);
        "--no-index --no-exclude-standard": Off(SkipsIgnored);
        "-O --open-files-in-pager": On(Opaque);
    }
    "git hash-object": [Count] {}
    "git archive": [Tracked] { "-o --output": Takes(Write); "--exec": Takes(Snippet); }
    "git bundle": [Sub] {}
    "git bundle create": [Write, Text] {}
    "git format-patch": [] Extracts { "--stdout": On(Dry); "-o --output-directory": Takes(Target); "--output": Takes(Write); }
    "git config": [Key] {
        "-l --list --get --get-all --get-regexp": On(Dry);
        "-e --edit --unset --unset-all --remove-section --rename-section": On(Opaque);
        "-f --file": Takes(Update);
        "--type --default": Takes(Text);
    }
    "git rm": [Remove] Strict { "-r -f -q --force --quiet --ignore-unmatch"; "-n --dry-run --cached": On(Dry); }
    "git mv": [Source] Strict Moves { "-f -k -v --force --verbose"; "-n --dry-run": On(Dry); }
    "git restore": [Rewrite] Strict {
        "-q --quiet --ours --theirs";
        "-s --source": Takes(Text);
        "-S --staged": On(Dry);
        "-W --worktree": On(Wet);
    }
    "git checkout": [Revision] Strict {
        "--": Takes(Rewrite), Operands(&[]);
        "-q --quiet --ours --theirs --no-track --detach";
        "-b -B": Takes(Text);
    }
    "git switch": [Revision] Strict { "-q --quiet --no-track --detach"; "--force": On(Opaque); "-c -C --create --force-create": Takes(Text); }
    "git reset": [] { "--hard --merge --keep": On(Rewrites), On(Wet); }
    "git clean": [] Rewrites { "-n --dry-run": On(Dry); "-e --exclude": Takes(Text); }
    "git apply": [Read] Rewrites { "--check --stat --numstat --summary --cached": On(Dry); "--apply": On(Wet); "--exclude --include --directory": Takes(Text); }
    "git stash": [Sub] Rewrites { "--": Takes(Text); "-m --message": Takes(Text); }
    "git worktree" | "git bisect" | "git lfs" | "git sparse-checkout": [Sub] Rewrites {}
    "git submodule": [Sub] {}
    "git submodule add" | "git submodule update" | "git submodule deinit" | "git submodule foreach": [] Rewrites {}
    "git worktree add": [Fill, Text] { "-b -B --reason": Takes(Text); }
    "git worktree remove": [Remove] {}
    "git clone" | "gh repo clone": [Text, Fill] Strict {
        "-q --quiet --bare --single-branch --no-checkout --no-tags --recursive --recurse-submodules --sparse";
        "-b -o --branch --origin --depth --filter": Takes(Text);
    }
    "gh" | "gh pr" | "gh repo" | "gh run" | "gh release" | "gh gist": [Sub] {}
    "gh gist create": [Maybe] Whole {}
    "gh pr checkout" | "gh repo sync": [] Rewrites {}
    "gh run download" | "gh release download": [] Extracts { "-D --dir": Takes(Target); }
    "gh pr create" | "gh pr edit" | "gh pr comment" | "gh issue": [] Whole { "-b -t --body --title": Takes(Text); "-F --body-file": Takes(Read); }
}
