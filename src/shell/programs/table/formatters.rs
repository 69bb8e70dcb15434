//! Programs that rewrite source files, unless they are told only to check.

programs! {
    "black" | "isort" | "ruff format" | "stylua" | "rustfmt" | "deno fmt" | "mix format" | "zig fmt" | "taplo fmt" | "taplo format"
    | "mdformat" | "pyupgrade" | "swiftformat" | "dprint fmt" | "nixfmt" | "csharpier": [Rewrite] Whole {
        "-c --check --check-only --check-formatted --diff --lint": On(Dry);
        "-l --line-length --config --config-path --profile --edition --target-version --exclude --extend-exclude": Takes(Text);
    }
    "cargo fmt" | "cargo-fmt" | "cargo fix" | "dotnet format" | "go fmt" | "go fix" | "dart format" | "dart fix" | "flutter format"
    | "golangci-lint fmt" | "pre-commit run" | "lint-staged" | "jscodeshift" | "codemod" | "php-cs-fixer" | "phpcbf" | "pint"
    | "scalafmt" | "sqlfluff fix" | "sqlfluff format" | "rector" | "gradle spotlessApply" | "gradlew spotlessApply"
    | "mvn spotless:apply" | "mvnw spotless:apply": [] Rewrites Whole {
        "--";
        "--check --verify-no-changes --dry-run --test -n": On(Dry);
    }
    "terraform fmt" | "tofu fmt": [] Rewrites Whole { "-check --check": On(Dry); }
    "prettier" | "yarn prettier" | "pnpm prettier" | "bun prettier": [Maybe] {
        "-w --write": Operands(&[Rewrite]);
        "--config --ignore-path --log-level --parser --plugin --print-width --prose-wrap --tab-width --trailing-comma": Takes(Text);
    }
    "gofmt" | "goimports" | "gofumpt" | "shfmt" | "buf format": [] Whole { "-w --write": Operands(&[Rewrite]); "-r -i -local": Takes(Text); }
    "clang-format" | "autopep8" | "yapf" | "autoflake" | "docformatter" | "google-java-format" | "2to3": [] Whole {
        "-i -w -ir -ri --in-place --replace": Operands(&[Rewrite]);
        "--style -style": Takes(Text);
    }
    "eslint" | "stylelint" | "oxlint" | "markdownlint" | "markdownlint-cli" | "markdownlint-cli2" | "ruff check" | "biome check"
    | "biome format" | "biome lint" | "clang-tidy" | "standard": [] Whole {
        "--fix -fix --fix-only --fix-errors --write --apply --apply-unsafe --add-noqa": Operands(&[Rewrite]);
        "--diff": On(Dry);
        "-c --config --ext --select --ignore --max-warnings --rule --format": Takes(Text);
        "-o --output-file": Takes(Write);
    }
    "rubocop" | "standardrb": [] Whole { "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all --fix": Operands(&[Rewrite]); "-c --only": Takes(Text); }
    "codespell" | "typos": [] Whole { "-w --write-changes": Operands(&[Rewrite]); }
    "ktlint": [] Whole { "-F --format": Operands(&[Rewrite]); }
    "ast-grep" | "sg": [] Whole { "-U -i --update-all --interactive": On(Rewrites); }
}
