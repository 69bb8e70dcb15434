//! Shells, interpreters, and programs that start other programs.

use crate::shell::programs::commands::{rtk, shell_line, xargs};
use crate::shell::programs::interpreters::{deno, interpreter, make, perl, shell, sqlite, tests};
use crate::shell::programs::packages::{manifest, node_scripts, tidies};
use crate::shell::programs::{modegate::cargo_run, opaque, ordinary, rewrites};

programs! {
    "bash" | "sh" | "dash" | "ash" | "zsh" | "ksh" | "mksh": Plain Strict Leading []
        "-cEelsuvx -o= --login --noprofile --norc" { Dry: "-n" } => shell;
    "fish" | "csh" | "tcsh" | "nu" | "pwsh" | "powershell": Strict Whole Leading []
        { Opaque: "-c= -Command= --command=" } => interpreter;
    "python" | "pypy" | "ipython": Leading [] "-Vh -WX=" { Code: "-c=", Rest: "-m=", Opaque: "-i" } => interpreter;
    "node" | "nodejs" | "tsx" | "ts-node": Leading [] "-v --test --run --env-file=" { Code: "-ep= --eval= --print=",
        Script: "-r= --require= --import= --loader=", Opaque: "-i --interactive", Dry: "-c --check" } => interpreter;
    "perl" | "ruby": Leading [] "-vV -Ir= -FiMm?" { Code: "-eE=", Rest: "-S=", Dry: "-c" } => perl;
    "php": Leading [] "-imv -cdSt=" { Code: "-rBRE=", Script: "-f=", Dry: "-l" } => interpreter;
    "lua" | "luajit" | "rscript" | "r" | "julia" | "elixir" | "groovy" | "scala" | "osascript" | "tclsh" | "expect"
    | "guile" | "racket" | "swift": Leading [] "-v" { Code: "-eEc= --eval=" } => interpreter;
    "timeit" | "pdb" | "asyncio" | "irb" | "jshell" | "ghci" | "iex" | "erl" | "gdb" | "lldb" | "parallel" | "script"
    | "at" | "batch" | "su" | "chroot" | "nsenter" | "unshare" | "bwrap" | "screen" | "deno repl" | "bun repl"
    | "tmux send-keys" | "tmux new" | "tmux new-session" | "rails console": Literal [] => opaque;
    "deno eval" | "rails runner": [Code];
    "zipfile" | "tarfile": [] { Dry: "-lt" } => rewrites;
    "sqlite3": Whole [Maybe, Text] "-cmd= -separator= -newline= -nullvalue=" { Script: "-init=" } => sqlite;
    "make" | "gmake": [] "-jlO? -IoW=" { Script: "-f= --file= --makefile=", Folder: "-C= --directory=",
        Code: "-E= --eval=" } => make;

    "env": Plain Strict [Command] "-0iv -u= --ignore-environment --null --unset=" { Folder: "-C= --chdir=" };
    "sudo" | "doas": Strict [Command] "-EHklnSv -gpu= --group= --non-interactive --preserve-env? --user="
        { Folder: "-D= --chdir=" };
    "timeout" | "gtimeout": Plain Strict [Text, Command] "-v -ks= --foreground --kill-after= --preserve-status \
        --signal= --verbose";
    "nice" | "ionice": Plain Strict [Command] "-0123456789t -cn= --adjustment=";
    "stdbuf": Plain Strict [Command] "-eio= --error= --input= --output=";
    "time" | "gtime": Plain Strict [Command] "-alpqv -f= --append --format= --portability --verbose"
        { Write: "-o= --output=" };
    "exec": Plain Strict [Command] "-cl -a=";
    "nohup" | "setsid" | "busybox" | "toybox" | "unbuffer" | "chronic" | "caffeinate" | "xvfb-run" | "fakeroot"
    | "noglob":
        Strict [Command] "-afiw";
    "taskset" | "chrt": Strict [Text, Command] "-abcfior";
    "flock": Strict [Change, Command] "-nosx -Ew=";
    "strace" | "ltrace": Strict [Command] "-cfqrtTy -eps=" { Write: "-o=" };
    "valgrind": [Command] { Write: "--log-file=" };
    "watch": Strict Leading [] "-bcdegtx -n= --exec --interval=" => shell_line;
    "hyperfine" | "concurrently": [Shell] "-mMnrw= --names= --runs= --warmup="
        { Shell: "-cps= --cleanup= --prepare= --setup=" };
    "xargs" | "gxargs": Plain Strict Leading [] "-0rtx -dEIJLnPs= -i? --delimiter= --max-args= --max-chars= \
        --max-procs= --no-run-if-empty --null --replace? --verbose" { Read: "-a= --arg-file=" } => xargs;
    "rtk": Strict Leading [] "-uv --skip-env --ultra-compact --verbose" => rtk;

    "npm" | "pnpm" | "yarn" | "bun": Whole [Subcommand] "-r -s --recursive --silent" { Package: "-F= --filter= --workspace=",
        Folder: "-C= --prefix= --dir= --cwd=", Code: "-e= -p= --eval= --print=" } => node_scripts, manifest, ordinary;
    "uv" | "uv tool" | "uv pip" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "conda" | "bundle" | "cargo"
    | "go" | "go mod" | "dotnet" | "mix" | "dart" | "flutter" | "zig" | "rustup" | "mise" | "direnv" | "tmux"
    | "coverage" | "pre-commit" | "golangci-lint" | "ruff" | "biome" | "buf" | "taplo" | "dprint" | "pixi" | "volta"
    | "nvm" | "op" | "doppler" | "aws-vault" | "npm pkg" | "pnpm pkg" | "sqlfluff" | "rails" | "composer" | "pip":
        [Subcommand] { Folder: "-C= --directory=" } => manifest, ordinary;
    "gradle" | "gradlew" | "mvn" | "mvnw" | "docker" | "podman" | "docker compose" | "kubectl" | "aws" | "aws s3"
    | "gsutil": Whole [Subcommand] "-f= -n= -p= -H= -P= -pl= --context= --env-file= --file= --kubeconfig= --namespace= \
        --profile= --project-name= --region=" => ordinary;
    "expo" | "ng": Literal [] => manifest, ordinary;
    "go mod tidy": Whole [] { Dry: "-diff" } => tidies;
    "terraform" | "tofu": Whole [Subcommand] { Folder: "-chdir=" };
    "deno": [Subcommand] "-V" => deno, manifest;
    "cargo run" | "cargo r": Whole [] "-p= -F= --package= --bin= --example= --features= --manifest-path= --profile= \
        --target=" => cargo_run, ordinary;
    "mix run": Leading [Script, Text] { Code: "-e= --eval=" };
    "deno run" | "go run": Whole Leading [Script, Text] => ordinary;
    "coverage run": Leading [] "--include= --omit= --source=" { Rest: "-m=" } => interpreter;
    "pytest" | "py.test" | "unittest" | "jest" | "vitest" | "mocha" | "rspec" | "java" | "bun test" | "deno test":
        Whole [] "-k= -t= --basetemp= --junit-xml= --junitxml= --outputFile=" => tests;
    "nix-shell" | "nodemon": Whole [] { Shell: "-x= --exec= --run= --command=" };
    "corepack" | "shx" | "volta run" | "nvm exec" | "op run" | "doppler run" | "pixi run" | "watchexec" | "entr":
        Whole [Launch];
    "aws-vault exec" | "rustup run" | "direnv exec": Whole [Text, Launch];
    "npx" | "bunx" | "pnpx" | "npm exec" | "npm x" | "pnpm exec" | "pnpm dlx" | "yarn exec" | "yarn dlx" | "bun x"
    | "bundle exec" | "cross-env" | "dotenv": Whole [Launch] "-q -y -e= -p= --bun --no --no-install --package= --quiet \
        --yes" { Package: "-w= --workspace=", Shell: "-c= --call=" };
    "uvx" | "uv run" | "uv tool run" | "poetry run" | "pipenv run" | "pdm run" | "hatch run" | "rye run" | "pipx run"
    | "conda run" | "mise exec": Whole [Launch] "-m -q -n= -p= --all-extras --env-file= --extra= --from= --frozen \
        --group= --isolated --locked --module --name= --no-project --no-sync --package= --project= --python= --quiet \
        --script --spec= --with=" { Folder: "--directory= --cwd=" };
    // Known to do no more than print their version when they are asked for it.
    "tsc" | "mypy" | "pyright" | "cmake" | "gem" | "brew" | "helm" | "javac" | "shellcheck" | "claude" | "codex"
    | "flake8" | "goreleaser" | "ninja" | "protoc" | "pylint" | "sphinx-build" | "tox": Literal [] => ordinary;
}
