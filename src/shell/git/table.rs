//! The options of each git command. A reader's list is whole: any other option ends the proof that
//! it only reads. The form of a row is in [`crate::shell::programs::table`].

use super::{history, printing, refs, restoring, rewrites_any, settings, setup, subcommand};
use crate::shell::programs::{Program, Role, Switch, opaque};

/// The options of `git log`, `git diff` and their kin. Left out are those that run a program
/// (`--ext-diff`, `--textconv`, `--show-signature`, `--remerge-diff`).
const REVISIONS: &str = "-0123456789puswbWRDaziEFPgmcrtq -nSGLI= -UMCBXl? \
    --patch --no-patch --unified? --raw --patch-with-raw --patch-with-stat --stat? --numstat \
    --shortstat --dirstat? --cumulative --dirstat-by-file? --summary --compact-summary --check \
    --name-only --name-status --stat-width= --stat-name-width= --stat-graph-width= --stat-count= \
    --binary --full-index --color? --no-color --color-words? --color-moved? --no-color-moved \
    --color-moved-ws= --ws-error-highlight= --abbrev? --no-abbrev --src-prefix= --dst-prefix= \
    --line-prefix= --no-prefix --default-prefix --inter-hunk-context= --function-context \
    --break-rewrites? --find-renames? --no-renames --find-copies? --find-copies-harder \
    --irreversible-delete --minimal --patience --histogram --diff-algorithm= --anchored= \
    --indent-heuristic --no-indent-heuristic --ignore-all-space --ignore-space-change \
    --ignore-space-at-eol --ignore-cr-at-eol --ignore-blank-lines --ignore-matching-lines= \
    --word-diff? --word-diff-regex= --relative? --no-relative --text --exit-code --quiet \
    --no-ext-diff --no-textconv --ignore-submodules? --pickaxe-all --pickaxe-regex --find-object= \
    --diff-filter= --cached --staged --merge-base --no-index --root --no-commit-id --cc --dd \
    --diff-merges= --no-diff-merges --full-diff --follow --stdin --merge \
    --max-count= --skip= --since= --until= --after= --before= --author= --committer= --grep= \
    --all-match --invert-grep --regexp-ignore-case --basic-regexp --extended-regexp \
    --fixed-strings --perl-regexp --all --branches? --tags? --remotes? --glob= --exclude= --not \
    --reflog --walk-reflogs --merges --no-merges --min-parents? --max-parents? --first-parent \
    --ancestry-path? --full-history --simplify-by-decoration --topo-order --date-order \
    --author-date-order --reverse --no-walk? --cherry --cherry-pick --cherry-mark --left-right \
    --left-only --right-only --boundary --count --objects --disk-usage? --timestamp \
    --oneline --pretty? --format? --date= --relative-date --abbrev-commit --no-abbrev-commit \
    --decorate? --no-decorate --decorate-refs= --decorate-refs-exclude= --source --graph \
    --parents --children --notes? --no-notes --mailmap --use-mailmap --no-mailmap --encoding= \
    --no-show-signature --log-size --show-linear-break? --expand-tabs? --include-untracked \
    --only-untracked --creation-factor? --no-dual-color";

/// A command that takes [`REVISIONS`].
macro_rules! walker {
    ($function:path) => {
        &Program {
            switches: &[Switch::Plain],
            operands: &[],
            options: REVISIONS,
            roles: &[(Role::Write, "--output="), (Role::Count, "-O=")],
            functions: &[$function],
        }
    };
}

pub fn find(name: &str) -> Option<&'static Program> {
    Some(match name {
        "git log" | "git whatchanged" | "git reflog" | "git reflog show" | "git stash list" => {
            walker!(printing::log)
        }
        "git show" => walker!(printing::show),
        "git diff" => walker!(printing::diff),
        "git diff-tree" | "git diff-index" | "git diff-files" => walker!(printing::plumbing_diff),
        "git stash show" => walker!(printing::stash),
        "git range-diff" => walker!(printing::patches),
        "git rev-list" => walker!(printing::walk),
        _ => return readers::find(name).or_else(|| writers::find(name)),
    })
}

mod readers {
    use super::*;
    use crate::shell::programs::table::programs;

    programs! {
        "git": Plain Strict Leading [] "-pPvh -c= --paginate --no-pager --no-optional-locks \
            --no-replace-objects --no-lazy-fetch --no-advice --literal-pathspecs --git-dir= \
            --version --help" { Folder: "-C=", Fill: "--work-tree=" } => subcommand;
        "git version" | "git var": Plain [] "-l --build-options";
        "git status": Plain [] "-sbvz -uM? --short --branch --verbose --show-stash --ahead-behind \
            --no-ahead-behind --porcelain? --long --null --untracked-files? --ignored? \
            --ignore-submodules? --column? --no-column --renames --no-renames --find-renames?"
            => printing::status;
        "git rev-parse": Plain [] "-q --quiet --verify --short? --abbrev-ref? --symbolic \
            --symbolic-full-name --all --branches? --tags? --remotes? --git-dir --absolute-git-dir \
            --git-common-dir --git-path= --path-format? --show-toplevel --show-prefix --show-cdup \
            --show-superproject-working-tree --show-object-format? --show-ref-format \
            --is-inside-work-tree --is-inside-git-dir --is-bare-repository --is-shallow-repository \
            --revs-only --no-revs --default= --not --end-of-options --local-env-vars";
        "git describe": Plain [] "--contains --all --tags --long --first-parent --abbrev? \
            --exact-match --candidates= --match= --exclude= --always --dirty? --broken?";
        "git merge-base": Plain [] "-a --all --octopus --independent --is-ancestor --fork-point";
        "git ls-tree": Plain [] "-drtlz --long --name-only --name-status --object-only --full-name \
            --full-tree --format= --abbrev?";
        "git show-ref": Plain [] "-dq -s? --tags --heads --branches --verify --exists --head \
            --dereference --hash? --abbrev? --quiet";
        "git for-each-ref": Plain [] "--count= --format= --color? --sort= --points-at= --merged? \
            --no-merged? --contains? --no-contains? --ignore-case --exclude= --omit-empty";
        "git name-rev": Plain [] "--name-only --tags --refs= --exclude= --all --annotate-stdin \
            --no-undefined --always";
        "git check-ignore": Plain [] "-qvnz --quiet --verbose --stdin --non-matching --no-index";
        "git check-attr": Plain [] "-az --all --cached --stdin";
        "git check-ref-format": Plain [] "--branch --normalize --allow-onelevel --refspec-pattern";
        "git count-objects": Plain [] "-vH --verbose --human-readable";
        "git show-branch": Plain [] "-ar --all --remotes --color? --no-color --more? --list \
            --current --merge-base --independent --topo-order --date-order --topics --sha1-name";
        "git cherry": Plain [] "-v --verbose --abbrev?";
        "git patch-id": Plain [] "--stable --unstable --verbatim";
        "git fsck": Plain [] "-v --full --strict --unreachable --dangling --no-dangling --root \
            --tags --cache --no-reflogs --connectivity-only --name-objects --progress \
            --no-progress --verbose";
        "git verify-pack": Plain [Count] "-vs --verbose --stat-only";
        "git worktree list": Plain [] "-vz --porcelain --verbose";
        "git submodule status": Plain [] "--cached --recursive";
        "git remote get-url": Plain [] "--push --all";
        "git remote" | "git notes": Plain [] "-v --verbose" { Read: "-F= --file=" }
            => refs::bare_listing;
        "git notes list" | "git notes show" | "git reflog exists" | "git reflog list"
        | "git bisect log" | "git sparse-checkout list": Plain [];
        "git shortlog": Plain [] "-0123456789snec -w? --summary --numbered --email --committer \
            --group= --format? --all --branches? --merges --no-merges --first-parent --since= \
            --until= --after= --before= --author= --grep=" { Write: "--output=" } => printing::walk;
        "git blame" | "git annotate": Plain [] "-blnstwcefp -L= -MC? --porcelain --line-porcelain \
            --incremental --root --show-stats --show-name --show-number --show-email --date= \
            --since= --reverse --first-parent --ignore-rev= --color-lines --color-by-age --minimal \
            --abbrev?" { Read: "-S= --contents= --ignore-revs-file=", Write: "--output=" }
            => printing::blame;
        "git cat-file": Plain [] "-ptsezZ --batch? --batch-check? --batch-command? \
            --batch-all-objects --buffer --unordered --follow-symlinks" => printing::object;
        "git ls-files": Plain [Name] "-cdmoiskutvfz -x= --cached --deleted --modified --others \
            --ignored --stage --killed --unmerged --directory --no-empty-directory --eol --debug \
            --exclude= --exclude-standard --full-name --recurse-submodules --error-unmatch \
            --with-tree= --abbrev? --deduplicate --sparse --format=" { Count: "-X= --exclude-from=" }
            => printing::list_files;
        "git grep": Plain [] "-0123456789viwaIrEGFPnhHlLzocpWq -eABCm= --cached --no-index \
            --untracked --exclude-standard --no-exclude-standard --recurse-submodules \
            --invert-match --ignore-case --word-regexp --text --recursive --max-depth= \
            --extended-regexp --basic-regexp --fixed-strings --perl-regexp --line-number --column \
            --full-name --files-with-matches --name-only --files-without-match --null \
            --only-matching --count --color? --no-color --break --heading --context= \
            --before-context= --after-context= --threads= --show-function --function-context --and \
            --or --not --quiet --all-match --max-count="
            { Read: "-f=", Opaque: "-O? --open-files-in-pager?" } => printing::grep;
        "git branch": Plain [] "-alrviq --all --list --remotes --verbose --quiet --show-current \
            --contains? --no-contains? --merged? --no-merged? --points-at= --sort= --format= \
            --color? --no-color --column? --no-column --abbrev? --no-abbrev --ignore-case"
            { Wet: "-dDmMcCf -t? -u= --delete --move --copy --force --track? --no-track \
            --set-upstream-to= --unset-upstream --edit-description" } => refs::branch;
        "git tag": Plain [] "-li -n? --list --contains? --no-contains? --merged? --no-merged? \
            --points-at? --sort= --format= --color? --column? --no-column --ignore-case"
            { Wet: "-adfsev -mu= --annotate --delete --force --sign --edit --verify --message= \
            --local-user= --cleanup=", Read: "-F= --file=" } => refs::tag;
        "git symbolic-ref" | "git update-ref": Plain [] "-qd -m= --quiet --short --delete --no-deref"
            => refs::set_ref;
        "git config": Plain [] "-lze -ft= --global --system --local --worktree --file= --list --get \
            --get-all --get-regexp --get-urlmatch --all --regexp --type= --bool --int --path \
            --null --name-only --includes --no-includes --show-origin --show-scope --default= \
            --add --replace-all --unset --unset-all --remove-section --rename-section --edit"
            => settings::configure;
        "git clean": Plain [] "-dfiqxX -e= --force --interactive --quiet --exclude="
            { Dry: "-n --dry-run" } => restoring::clean;
    }
}

mod writers {
    use super::*;
    use crate::shell::programs::table::programs;

    programs! {
        // These change nothing that a mode is about.
        "git gc" | "git prune" | "git repack" | "git pack-refs" | "git maintenance" | "git help"
        | "git write-tree" | "git commit-tree" | "git mktree" | "git verify-commit"
        | "git verify-tag" | "git commit-graph" | "git rerere" | "git worktree prune"
        | "git worktree lock" | "git worktree unlock" | "git worktree repair"
        | "git submodule sync" | "git lfs ls-files" | "git lfs status" | "git lfs env"
        | "git stash create" | "git bundle verify" | "git bundle list-heads": Literal [];
        "git init": [Name] "-q -b= --quiet --bare --initial-branch= --object-format=" { Opaque: "--template=",
            Fill: "--separate-git-dir=" } => setup::init;
        "git hash-object": [Count] "-t= --path=";
        "git fetch" | "git remote update": [] "-f -jo= --force --depth=" { Shell: "--upload-pack=" }
            => refs::fetch;
        "git ls-remote": Plain [] "-qbht --quiet --branches --heads --tags --refs --get-url --symref \
            --exit-code --sort=" { Shell: "--upload-pack= --exec=" } => refs::list_remote;

        "git add" | "git stage": [] "-vpiefuAN --verbose --patch --interactive --edit --force \
            --update --all --intent-to-add --chmod=" { Dry: "-n --dry-run" } => refs::add;
        "git commit": [] "-qvaiposen -mcC= -uS? --quiet --verbose --all --patch --interactive --only \
            --signoff --amend --no-edit --no-verify --allow-empty --message= --author= --date= \
            --reuse-message= --reedit-message= --fixup= --squash= --trailer= --cleanup="
            { Read: "-Ft= --file= --template=", Dry: "--dry-run" } => refs::commit;
        "git push": [] "-fduqv -o= --force --force-with-lease? --force-if-includes --mirror --delete \
            --prune --repo= --push-option= --recurse-submodules="
            { Dry: "-n --dry-run", Shell: "--receive-pack= --exec=" } => refs::push;
        "git update-index" | "git replace" | "git stash store": Literal [] => refs::update;
        "git reflog expire" | "git reflog delete" | "git reflog drop": [] "--all"
            { Dry: "-n --dry-run" } => refs::expire_reflog;

        "git checkout": Strict [] "-qfmdlp23 -bB= -t? --quiet --force --merge --detach --patch \
            --ours --theirs --track? --no-track --guess --no-guess --orphan= --conflict= --progress \
            --no-progress --overlay --no-overlay --recurse-submodules --no-recurse-submodules \
            --ignore-other-worktrees --pathspec-from-file=" => history::checkout;
        "git switch": Strict [] "-qfmd -cC= -t? --quiet --force --discard-changes --merge --detach \
            --create= --force-create= --track? --no-track --guess --no-guess --orphan= --conflict= \
            --progress --no-progress --recurse-submodules --no-recurse-submodules \
            --ignore-other-worktrees" => history::switch;
        "gh pr checkout": [] => history::check_out_remote;
        "git merge": Strict [] "-nqve -msX= -S? --stat --no-stat --log? --no-log --squash \
            --no-squash --commit --no-commit --edit --no-edit --cleanup= --ff --no-ff --ff-only \
            --strategy= --strategy-option= --message= --into-name= --verbose --quiet --abort --quit \
            --continue --allow-unrelated-histories --progress --no-progress --gpg-sign? \
            --no-gpg-sign --autostash --no-autostash --signoff --verify --no-verify \
            --rerere-autoupdate --no-rerere-autoupdate" { Read: "-F= --file=" } => history::merge;
        "git pull": Strict [] "-nqvftpa -sX= -rjS? --rebase? --no-rebase --stat --no-stat --log? \
            --squash --commit --no-commit --edit --no-edit --ff --no-ff --ff-only --strategy= \
            --strategy-option= --verbose --quiet --allow-unrelated-histories --progress \
            --no-progress --gpg-sign? --no-gpg-sign --autostash --no-autostash --signoff --verify \
            --no-verify --all --force --tags --no-tags --prune --jobs? --dry-run --depth= \
            --deepen= --unshallow --set-upstream --recurse-submodules? --no-recurse-submodules"
            { Shell: "--upload-pack=" } => history::pull;
        "git rebase": Strict [] "-iqvnfm -sXC= -rS? --onto= --keep-base --root --interactive \
            --continue --skip --abort --quit --edit-todo --show-current-patch --apply --merge \
            --quiet --verbose --stat --no-stat --signoff --verify --no-verify --force-rebase \
            --no-ff --autosquash --no-autosquash --autostash --no-autostash --update-refs \
            --no-update-refs --rebase-merges? --fork-point --no-fork-point --empty= --keep-empty \
            --no-keep-empty --strategy= --strategy-option= --gpg-sign? --no-gpg-sign \
            --committer-date-is-author-date --reset-author-date --ignore-date --ignore-whitespace \
            --whitespace= --reapply-cherry-picks --rerere-autoupdate" { Shell: "-x= --exec=" }
            => history::rebase;
        "git cherry-pick": Strict [] "-nexs -mX= -S? --continue --skip --abort --quit --no-commit \
            --edit --no-edit --signoff --mainline= --strategy= --strategy-option= --gpg-sign? \
            --no-gpg-sign --ff --allow-empty --allow-empty-message --keep-redundant-commits \
            --empty= --cleanup= --rerere-autoupdate" => history::pick;
        "git revert": [] "-mX= --mainline= --strategy= --strategy-option="
            => history::pick, rewrites_any;
        "git stash" | "git stash push" | "git stash save": Strict [] "-kSpqua -m= --keep-index \
            --no-keep-index --staged --patch --quiet --include-untracked --all --message= \
            --pathspec-from-file=" => history::stash;
        "git stash apply": Strict [] "-q --quiet --index" => history::apply_stash;
        "git stash pop": Strict [] "-q --quiet --index" => history::pop_stash;
        "git stash branch": Strict [] => history::branch_from_stash;
        "git stash drop" | "git stash clear": [] "-q --quiet" => history::drop_stash;
        "git worktree add" | "git worktree move": Strict [] "-fdq -bB= --force --detach --quiet \
            --checkout --no-checkout --lock --reason= --track --no-track --guess-remote \
            --no-guess-remote --orphan --relative-paths" => history::add_worktree;
        "git worktree remove": Strict [] "-f --force" => history::remove_worktree;

        "git reset": Strict [] "-qpN --quiet --soft --mixed --hard --merge --keep --patch \
            --intent-to-add --refresh --no-refresh --pathspec-from-file=" => restoring::reset;
        "git restore": Strict [] "-qmp23 -s= --source= --quiet --merge --conflict= --ours --theirs \
            --patch --overlay --no-overlay --ignore-unmerged --progress --no-progress \
            --pathspec-from-file=" { Dry: "-S --staged", Wet: "-W --worktree" } => restoring::restore;
        "git read-tree" | "git checkout-index": [] "-uf --reset --force --prefix="
            => restoring::from_plumbing;
        "git rm": Strict [Remove] "-rfq --force --quiet --ignore-unmatch --sparse \
            --pathspec-from-file=" { Dry: "-n --dry-run --cached" } => restoring::remove;
        "git mv": Strict [] "-fkv --force --verbose" => restoring::move_files;
        "git apply": [Read] "-pC= --index --exclude= --include= --directory= --whitespace="
            { Dry: "--check --stat --numstat --summary --cached", Wet: "--apply",
            Write: "--build-fake-ancestor=" } => restoring::apply;
        "git am" | "git bisect" | "git sparse-checkout" | "git lfs": Literal []
            => refs::update, rewrites_any;
        "git bisect run": [Command] => refs::update, rewrites_any;
        "git submodule add": [] "-qf -b= --quiet --force --branch= --name= --reference= --depth="
            => setup::add_submodule;
        "git submodule init": [] "-q --quiet" => setup::init_submodules;
        "git submodule update": [] "-qf -j= --quiet --force --init --recursive --remote --jobs= \
            --reference= --depth= --filter=" => setup::init_submodules, refs::update, rewrites_any;
        "git submodule": Plain [] "-q --quiet --cached" => restoring::submodule;
        "git submodule deinit": [] "-f --force" => restoring::remove_submodule;
        "git submodule foreach": Leading [] "-q --quiet --recursive" => history::in_each_submodule;
        "git filter-branch" | "git filter-repo": Literal [] => restoring::rewrite_history, opaque;
        "git difftool" | "git mergetool": Literal [] => printing::anything, opaque;

        "git clone": Strict [Text, Fill] "-qnlv -bo= -j= --quiet --verbose --progress --bare \
            --mirror --local --no-local --no-hardlinks --single-branch --no-single-branch \
            --no-checkout --no-tags --recursive --recurse-submodules? --shallow-submodules --sparse \
            --branch= --origin= --depth= --shallow-since= --filter= --jobs=" => history::clone;
        "git archive": [] "-0123456789v --format= --prefix= --remote= --verbose --worktree-attributes"
            { Write: "-o= --output=", Read: "--add-file=", Shell: "--exec=" } => printing::tracked;
        "git format-patch": [] "-0123456789nNksq -ov= -UM? --stdout --output-directory= --root \
            --numbered --no-numbered --signoff --quiet --cover-letter --subject-prefix= --binary \
            --no-stat --no-signature --base= --reroll-count=" { Write: "--output=" }
            => printing::format_patch;
        "git bundle create": [Write, Text] => printing::anything;
        "git fast-export" | "git merge-tree": Literal [] => printing::anything;
    }
}
