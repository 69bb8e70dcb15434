//! Subcommands that ask a service or a tool about its state, and modegate's own.

use crate::shell::programs::modegate::{changes_policy, modegate};
use crate::shell::programs::{files, network, ordinary, rewrites};

programs! {
    "gh" | "gh pr" | "gh issue" | "gh repo" | "gh run" | "gh release" | "gh gist" | "gh workflow" | "gh search"
    | "gh label" | "gh auth": [Subcommand] "-R= --repo=";
    "gh pr view" | "gh pr list" | "gh pr diff" | "gh pr checks" | "gh pr status" | "gh issue view" | "gh issue list"
    | "gh issue status" | "gh repo view" | "gh repo list" | "gh run view" | "gh run list" | "gh run watch"
    | "gh release view" | "gh release list" | "gh workflow view" | "gh workflow list" | "gh label list" | "gh status"
    | "gh search code" | "gh search commits" | "gh search issues" | "gh search prs" | "gh search repos"
    | "gh gist view" | "gh gist list": Plain []
        "-cv -AaBbHjLlqRSst= --all --assignee= --attempt= --author= --base= --branch= --color= --comments --commit= \
        --draft --event= --exit-status --fail-fast --filename= --head= --interval= --job= --jq= --json= --label= \
        --language= --limit= --log --log-failed --milestone= --name-only --order= --owner= --patch --repo= --required \
        --search= --sort= --state= --status= --template= --user= --verbose --watch? --workflow= --yaml \
        --created= --exclude-drafts --match= --mention= --merged --topic= --updated= --visibility=";
    "gh auth status" | "go version" | "docker version": Plain [];
    "docker ps" | "docker images": Plain [] "-aq -f= --all --filter= --format= --quiet";
    "gh api": Plain [] "-i -FfHqtX= --field= --header= --include --jq= --method= --paginate --raw-field= --silent \
        --slurp --template=" { Read: "--input=" } => network::github_api;
    "gh gist create": Whole [Maybe];
    "gh repo sync": Literal [] => rewrites;
    "gh repo clone": Strict [Text, Fill];
    "gh run download" | "gh release download": [] { Fill: "-D= --dir=" } => files::extracts;
    "gh pr create" | "gh pr edit" | "gh pr comment" | "gh pr review" | "gh issue create" | "gh issue edit"
    | "gh issue comment": Whole [] "-b= -t= --body= --title=" { Read: "-F= --body-file=" };

    "go list" | "go mod graph" | "go mod why": Plain Whole [] "-deps -e -json? -m -f=";
    "go env": Plain Strict Whole [] "-json -changed";
    "go doc": Plain Whole [] "-all -c -short -src -u";
    "npm ls" | "npm list" | "npm view" | "npm info" | "npm show" | "npm explain" | "npm root": Plain Whole []
        "-a -g --all --depth= --global --json --long --omit= --parseable";
    "pip list" | "pip show" | "pip freeze": Plain Whole [] "-f -v --files --format= --verbose";

    "modegate" | "modegate modes" | "modegate hook": Whole [Subcommand] "--brand= --ceiling= --global-dir= --tools= \
        --workspace=" => modegate, ordinary;
    "modegate modes add" | "modegate modes set" | "modegate modes remove" | "modegate modes import"
    | "modegate modes migrate" | "modegate hook install" | "modegate hook uninstall" | "modegate use": Whole []
        "--workspace=" => changes_policy;
    "modegate init": Whole [] { Dry: "--dry-run" } => changes_policy;
    "modegate verify" | "modegate doctor" | "modegate report" | "modegate approvals": Plain Whole [Maybe]
        "--follow --json --mode= --since=";
    "modegate run": Strict Whole [Command] "--agent-type= --allow-read= --allow-write= --approval= --brand= \
        --ceiling= --global-dir= --local-audit-log --mode= --revision= --runtime= --shadow --tools= --trace-id= \
        --within= --workspace=" { Write: "--audit-log=" };
}
