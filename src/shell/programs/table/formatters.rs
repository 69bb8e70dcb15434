//! Programs that rewrite source files: unless they are told only to check, or if told to fix.

use crate::shell::programs::formatters::{
    fixes, formats, rewrites_if_told, rewrites_unless_checking,
};

programs! {
    "black" | "isort" | "ruff format" | "stylua" | "rustfmt" | "mix format" | "zig fmt" | "mdformat" | "pyupgrade"
    | "swiftformat" | "nixfmt" | "csharpier" | "dart format": Whole [] "-l= --config= --config-path= --edition= \
        --exclude= --extend-exclude= --line-length= --profile= --target-version="
        { Dry: "-c --check --check-only --check-formatted --diff --lint" } => formats;
    "deno fmt" | "taplo fmt" | "taplo format" | "dprint fmt" | "golangci-lint fmt": Whole [] "-c= --config="
        { Dry: "--check --diff" } => formats;
    "go fmt" | "terraform fmt" | "tofu fmt": Whole [] { Dry: "-n -check --check" } => formats;
    "cargo fmt" | "cargo-fmt" | "cargo fix" | "dotnet format" | "go fix" | "dart fix" | "flutter format"
    | "pre-commit run" | "lint-staged" | "jscodeshift" | "codemod" | "php-cs-fixer" | "phpcbf" | "pint" | "scalafmt"
    | "sqlfluff fix" | "sqlfluff format" | "rector" | "gradle spotlessApply" | "gradlew spotlessApply"
    | "mvn spotless:apply" | "mvnw spotless:apply": Literal [] => rewrites_unless_checking;
    "prettier": [] "--config= --ignore-path= --log-level= --parser= --plugin= --print-width= --prose-wrap= \
        --tab-width= --trailing-comma=" { Wet: "-w --write" } => fixes;
    "goimports" | "gofumpt" | "shfmt" | "buf format": Whole [] "-i= -r= -local=" { Wet: "-w --write" } => fixes;
    "clang-format" | "google-java-format": Whole [] "-style= --style=" { Wet: "-i -r --replace" } => fixes;
    "autopep8" | "yapf" | "autoflake" | "docformatter" | "2to3": [] "--style=" { Wet: "-iw --in-place --write" } => fixes;
    "markdownlint" | "markdownlint-cli": [] "-ci= --config= --ignore=" { Wet: "-f --fix", Write: "-o= --output=" } => fixes;
    "eslint" | "stylelint" | "oxlint" | "markdownlint-cli2" | "ruff check" | "biome check" | "biome format"
    | "biome lint" | "clang-tidy" | "standard" | "golangci-lint run": Whole []
        "-c= --config= --ext= --format= --ignore= --max-warnings= --rule= --select= --timeout=" { Dry: "--diff",
        Wet: "-fix --add-noqa --apply --apply-unsafe --fix --fix-dangerously --fix-errors --fix-only \
            --fix-suggestions --write",
        Write: "-o= --output-file=" } => fixes;
    "rubocop" | "standardrb": [] "-cf= --format= --only="
        { Wet: "-aAx --auto-correct --auto-correct-all --autocorrect --autocorrect-all --fix" } => fixes;
    "codespell" | "typos": [] "-ILqS= --ignore-words= --ignore-words-list= --skip=" { Wet: "-w --write-changes" } => fixes;
    "ktlint": Whole [] { Wet: "-F --format" } => fixes;
    "ast-grep" | "sg": Whole [] { Wet: "-i -U --interactive --update-all" } => rewrites_if_told;
}
