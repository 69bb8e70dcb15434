//! Programs that rewrite source files: unless they are told only to check, or if told to fix.

use crate::shell::programs::formatters::{
    fixes, formats, rewrites_if_told, rewrites_unless_checking,
};

programs! {
    "black" | "isort" | "ruff format" | "stylua" | "rustfmt" | "deno fmt" | "mix format" | "zig fmt" | "taplo fmt"
    | "taplo format" | "mdformat" | "pyupgrade" | "swiftformat" | "dprint fmt" | "nixfmt" | "csharpier" | "dart format"
    | "golangci-lint fmt": Whole [] "-l= --config= --config-path= --edition= --exclude= --extend-exclude= \
        --line-length= --profile= --target-version="
        { Dry: "-c --check --check-only --check-formatted --diff --lint" } => formats;
    "go fmt" | "terraform fmt" | "tofu fmt": Whole [] { Dry: "-n -check --check" } => formats;
    "cargo fmt" | "cargo-fmt" | "cargo fix" | "dotnet format" | "go fix" | "dart fix" | "flutter format"
    | "pre-commit run" | "lint-staged" | "jscodeshift" | "codemod" | "php-cs-fixer" | "phpcbf" | "pint" | "scalafmt"
    | "sqlfluff fix" | "sqlfluff format" | "rector" | "gradle spotlessApply" | "gradlew spotlessApply"
    | "mvn spotless:apply" | "mvnw spotless:apply": Literal [] => rewrites_unless_checking;
    "prettier": [] "--config= --ignore-path= --log-level= --parser= --plugin= --print-width= --prose-wrap= \
        --tab-width= --trailing-comma=" { Wet: "-w --write" } => fixes;
    "goimports" | "gofumpt" | "shfmt" | "buf format": Whole [] "-i= -r= -local=" { Wet: "-w --write" } => fixes;
    "clang-format" | "autopep8" | "yapf" | "autoflake" | "docformatter" | "google-java-format" | "2to3": Whole []
        "-style= --style=" { Wet: "-i -w -ir -ri --in-place --replace" } => fixes;
    "eslint" | "stylelint" | "oxlint" | "markdownlint" | "markdownlint-cli" | "markdownlint-cli2" | "ruff check"
    | "biome check" | "biome format" | "biome lint" | "clang-tidy" | "standard" | "golangci-lint run": Whole []
        "-c= --config= --ext= --format= --ignore= --max-warnings= --rule= --select= --timeout=" { Dry: "--diff",
        Wet: "-fix --add-noqa --apply --apply-unsafe --fix --fix-errors --fix-only --write",
        Write: "-o= --output-file=" } => fixes;
    "rubocop" | "standardrb": Whole [] "-c= --only="
        { Wet: "-a -A -x --auto-correct --auto-correct-all --autocorrect --autocorrect-all --fix" } => fixes;
    "codespell" | "typos": Whole [] { Wet: "-w --write-changes" } => fixes;
    "ktlint": Whole [] { Wet: "-F --format" } => fixes;
    "ast-grep" | "sg": Whole [] { Wet: "-i -U --interactive --update-all" } => rewrites_if_told;
}
