//! Shells, interpreters, and programs that start other programs.

programs! {
    "bash" | "sh" | "dash" | "ash" | "zsh" | "ksh" | "mksh": [Script] Plain Strict NeedsOperand {
        "-e -u -x -v -l -E --login --noprofile --norc";
        "-c": Operands(&[Shell]);
        "-n": On(Dry);
        "-o": Takes(ShellOption);
    }
    "fish" | "csh" | "tcsh" | "nu" | "pwsh" | "powershell": [Script] Strict NeedsOperand Whole { "-c -Command --command": Takes(Code); "-File -NoProfile"; }
    "python" | "pypy" | "ipython": [Script] NeedsOperand {
        "-c": Starts(&[Code, Text]);
        "-m": Starts(&[Launch]);
        "-W -X": Takes(Text);
        "-i": On(Opaque);
        "-V -h": Off(NeedsOperand);
    }
    "timeit" | "pdb" | "asyncio": [] Opaque {}
    "zipfile" | "tarfile": [] Rewrites { "-l -t": On(Dry); }
    "node" | "nodejs" | "tsx" | "ts-node": [Script] NeedsOperand {
        "-e -p --eval --print": Starts(&[Code, Text]);
        "-r --require --import --loader": Takes(Script);
        "-i --interactive": On(Opaque);
        "-c --check": On(Dry);
        "-v --test --run": Off(NeedsOperand);
    }
    "perl" | "ruby": [Script, Maybe] NeedsOperand {
        "-e -E": Takes(Code), On(Scripted), Off(NeedsOperand);
        "-i": Joins(Suffix), Operands(&[Text, Update]), On(Opaque);
        "-M -m": Joins(Module);
        "-I -r": Takes(Module);
        "-F": Joins(Text);
        "-S": Starts(&[Launch]);
        "-c": On(Dry);
        "-v -V": Off(NeedsOperand);
    }
    "php": [Script] NeedsOperand { "-r -B -R -E": Takes(Code); "-f": Takes(Script), Off(NeedsOperand); "-c -d -t": Takes(Text); "-l": On(Dry); "-v -m -i": Off(NeedsOperand); "-S": Takes(Text), Off(NeedsOperand); }
    "lua" | "luajit" | "rscript" | "r" | "julia" | "elixir" | "groovy" | "scala" | "osascript" | "tclsh" | "expect" | "guile" | "racket"
    | "swift": [Script] NeedsOperand { "-e -E -c --eval": Starts(&[Code, Text]); "-v": Off(NeedsOperand); }
    "irb" | "jshell" | "ghci" | "iex" | "erl" | "gdb" | "lldb" | "parallel" | "script" | "at" | "batch" | "su" | "chroot"
    | "nsenter" | "unshare" | "bwrap" | "screen" | "deno eval" | "deno repl" | "bun repl" | "tmux send-keys" | "tmux new" | "tmux new-session": [] Opaque {}
    "sqlite3": [Maybe, Sql] Whole { "-cmd": Takes(Sql); "-init": Takes(Script); "-separator -newline -nullvalue": Takes(Text); }
    "make" | "gmake": [] RunsMakefile { "-f --file --makefile": Takes(Script); "-C --directory": Takes(Folder); "-E --eval": On(Opaque); "-j -l -O": Joins(Text); "-I -o -W": Takes(Text); }

    "env": [Command] Plain Strict { "-i -0 -v --ignore-environment --null"; "-u --unset": Takes(Text); "-C --chdir": Takes(Folder); }
    "sudo" | "doas": [Command] Strict { "-n -E -H -S -k -v -l --non-interactive --preserve-env"; "-u -g -p --user --group": Takes(Text); "-D --chdir": Takes(Folder); }
    "timeout" | "gtimeout": [Text, Command] Plain Strict { "-v --foreground --preserve-status --verbose"; "-k -s --kill-after --signal": Takes(Text); }
    "nice" | "ionice": [Command] Plain Strict { "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9 -t"; "-n -c --adjustment": Takes(Text); }
    "stdbuf": [Command] Plain Strict { "-i -o -e --input --output --error": Takes(Text); }
    "time" | "gtime": [Command] Plain Strict { "-a -l -p -q -v --append --portability --verbose"; "-f --format": Takes(Text); "-o --output": Takes(Write); }
    "exec": [Command] Plain Strict { "-c -l"; "-a": Takes(Text); }
    "nohup" | "setsid" | "busybox" | "toybox" | "unbuffer" | "chronic" | "caffeinate" | "xvfb-run" | "fakeroot" | "noglob": [Command] Strict { "-a -f -i -w"; }
    "taskset" | "chrt": [Text, Command] Strict { "-a -b -c -f -i -o -r"; }
    "flock": [Change, Command] Strict { "-n -s -x -o"; "-w -E": Takes(Text); }
    "strace" | "ltrace": [Command] Strict { "-c -f -q -r -t -T -y"; "-e -p -s": Takes(Text); "-o": Takes(Write); }
    "valgrind": [Command] { "--log-file": Takes(Write); }
    "watch": [Line] Strict { "-b -c -d -e -g -t"; "-n --interval": Takes(Text); "-x --exec": Operands(&[Command]); }
    "hyperfine" | "concurrently": [Snippet] { "-w -r -m -M -n --warmup --runs --names": Takes(Text); "-p -s -c --prepare --setup --cleanup": Takes(Snippet); }
    "xargs" | "gxargs": [Command] Plain Strict TakesInput {
        "-0 -r -t -x --null --no-run-if-empty --verbose";
        "-n -L -P -s -E --max-args --max-procs --max-chars": Takes(Text);
        "-d --delimiter": Takes(Text), On(Unfiltered);
        "-a --arg-file": Takes(Read), On(Unfiltered);
        "-I -J": Takes(Placeholder);
        "-i --replace": Joins(Placeholder);
    }

    "npm" | "pnpm" | "yarn": [Sub] MayFix RunsPackage {
        "-C --prefix --dir --cwd": Takes(Folder);
        "--filter --workspace -F": Takes(Package);
    }
    "uv" | "uv tool" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "conda" | "bundle" | "cargo" | "go"
    | "go mod" | "dotnet" | "mix" | "dart" | "flutter" | "zig" | "rustup" | "mise" | "direnv" | "tmux" | "coverage" | "pre-commit"
    | "golangci-lint" | "ruff" | "biome" | "buf" | "taplo" | "dprint" | "pixi" | "volta" | "nvm" | "op" | "doppler" | "aws-vault"
    | "uv pip" | "npm pkg" | "pnpm pkg" | "sqlfluff" | "rails": [Sub] MayFix {
        "-C --directory": Takes(Folder);
    }
    "gradle" | "gradlew" | "mvn" | "mvnw" | "docker" | "podman" | "docker compose" | "kubectl" | "aws" | "aws s3" | "gsutil": [Sub] MayFix Whole {
        "-f -n -p -H -P -pl --file --namespace --context --kubeconfig --project-name --env-file --profile --region": Takes(Text);
    }
    "rails runner" | "rails console": [] Opaque {}
    "mix run": [Script] { "-e --eval": Takes(Code); }
    "nix-shell": [] Whole { "--run --command": Takes(Snippet); }
    "nodemon": [] Whole { "-x --exec": Takes(Snippet); }
    "corepack" | "shx" | "volta run" | "nvm exec" | "op run" | "doppler run" | "pixi run" | "watchexec" | "entr": [Launch] Whole {}
    "aws-vault exec": [Text, Launch] Whole {}
    "terraform" | "tofu": [Sub] Whole { "-chdir": Joins(Folder); }
    "deno": [Sub] NeedsOperand RunsOperand { "-V": Off(NeedsOperand); }
    "bun": [Sub] MayFix RunsOperand { "-e -p --eval --print": Starts(&[Code, Text]); "--cwd": Takes(Folder); }
    "deno run" | "bun run" | "go run": [Script] MayFix Whole {}
    "pytest" | "py.test" | "unittest" | "jest" | "vitest" | "mocha" | "rspec" | "java" | "bun test" | "deno test": [Test] Whole {
        "-k -t --junitxml --junit-xml --basetemp --outputFile": Takes(Text);
    }
    "coverage run": [Script] { "-m": Starts(&[Launch]); "--source --omit --include": Takes(Text); }
    "rustup run" | "direnv exec": [Text, Launch] {}
    "npx" | "bunx" | "pnpx" | "npm exec" | "npm x" | "pnpm exec" | "pnpm dlx" | "yarn exec" | "yarn dlx" | "bun x" | "bundle exec" | "cross-env"
    | "dotenv": [Launch] Whole {
        "-y -q --yes --no --no-install --quiet --bun";
        "-p -e --package": Takes(Text);
        "-w --workspace": Takes(Package);
        "-c --call": Takes(Snippet);
    }
    "uvx" | "uv run" | "uv tool run" | "poetry run" | "pipenv run" | "pdm run" | "hatch run" | "rye run" | "pipx run" | "conda run"
    | "mise exec": [Launch] Whole {
        "-m -q --module --quiet --frozen --locked --no-sync --no-project --isolated --all-extras --script";
        "-n -p --name --python --with --from --spec --extra --group --package --project --env-file": Takes(Text);
        "--directory --cwd": Takes(Folder);
    }
}
