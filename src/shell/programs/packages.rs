//! Package managers: the manifests that they edit, and the programs that they start.

use super::{Role, Run, table};
use crate::call::Access;
use crate::shell::text::{Text, is_among};

/// Programs, their manifest, the subcommands that edit it if they are given a package, and those
/// that always do.
const MANIFESTS: [(&str, &str, &str, &str); 11] = [
    (
        "npm",
        "package.json",
        "install i in add it install-test uninstall remove rm r un unlink version",
        "",
    ),
    (
        "pnpm yarn bun",
        "package.json",
        "install i add a uninstall remove rm un",
        "update up upgrade",
    ),
    ("cargo", "Cargo.toml", "add remove rm", "upgrade"),
    ("go", "go.mod", "get", ""),
    ("uv poetry pdm rye", "pyproject.toml", "add remove", ""),
    ("pipenv", "Pipfile", "install uninstall", ""),
    ("pixi", "pixi.toml", "add remove", ""),
    ("bundle", "Gemfile", "add remove", ""),
    ("composer", "composer.json", "require req remove rm", ""),
    ("deno", "deno.json", "add remove install", ""),
    ("dart flutter", "pubspec.yaml", "add remove", ""),
];

/// What pnpm, Yarn and Bun do themselves, though a program in the table has the same name.
const OWN_COMMANDS: &str = "install link unlink rm ls patch env test make watch script help";
const MAX_FOLDERS_UP: usize = 16;

/// Reads the arguments anew, since options may stand on either side of the subcommand.
pub fn manifest(run: &mut Run<'_, '_>) {
    if let Some(program) = table::find("dependencies -") {
        run.shell.row(run.name, program, run.words, run.state);
    }
}

pub fn dependencies(run: &mut Run<'_, '_>) {
    let Some((_, file, given_a_package, always)) =
        MANIFESTS.iter().find(|row| is_among(run.name, row.0))
    else {
        return;
    };
    let operands = run.arguments.operands.clone();
    let is_edit = |words: &&[Text]| match words {
        [first, _, rest @ ..] if first == "workspace" => edits(rest, given_a_package, always),
        [first, rest @ ..] if first == "pub" => edits(rest, given_a_package, always),
        _ => edits(words, given_a_package, always),
    };
    let Some(words) = run.candidates(&operands).into_iter().find(is_edit) else { return };
    if run.has_role(Role::Dry) || run.value("--location").is_some_and(|place| place == *"global") {
        return;
    }
    if words.first().is_some_and(|first| first == "workspace")
        || (run.name == "npm" && run.has("-w"))
    {
        run.argument(Role::Package, &Text::default());
    }
    let manifest = run.value("--manifest-path --script").unwrap_or_else(|| nearest(run, file));
    run.file(Access::Write, &manifest);
}

/// `go mod tidy` adds what the code needs and removes the rest.
pub fn tidies(run: &mut Run<'_, '_>) {
    let manifest = nearest(run, "go.mod");
    run.argument(Role::Change, &manifest);
}

fn edits(words: &[Text], given_a_package: &str, always: &str) -> bool {
    let subcommand = words.first().map(Text::outline).unwrap_or_default();
    !subcommand.is_empty()
        && (is_among(subcommand, always)
            || (words.len() > 1 && is_among(subcommand, given_a_package)))
}

/// The file of this name in the program's folder or one above it, within the repository.
fn nearest(run: &mut Run<'_, '_>, file: &str) -> Text {
    for up in (0..MAX_FOLDERS_UP).map(|count| Text::from("../".repeat(count))) {
        let path = up.clone().plus(file);
        if run.exists(&path) {
            return path;
        }
        if run.exists(&up.plus(".git")) {
            break;
        }
    }
    file.into()
}

/// npm runs a script of `package.json`. pnpm, Yarn and Bun also take the name of a program.
pub fn node_scripts(run: &mut Run<'_, '_>) {
    run.load("package.json");
    let operands = run.arguments.operands.clone();
    let command = match &*operands {
        _ if run.name == "npm" || run.has_role(Role::Code) => return,
        [first, _, rest @ ..] if first == "workspace" => {
            run.argument(Role::Package, first);
            rest
        }
        all => all,
    };
    let is_prefix = |word: &&Text| is_among(word.outline(), "run exec dlx");
    let command = command.get(command.iter().take_while(is_prefix).count()..).unwrap_or_default();
    if command
        .first()
        .is_some_and(|first| first.is_known() && !is_among(first.outline(), OWN_COMMANDS))
    {
        run.launch(command);
    }
}
