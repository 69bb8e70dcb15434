//! Package managers: the manifests that they edit, and the programs that they start.

use super::{Role, Run, table::programs};
use crate::call::Access;
use crate::shell::text::{Text, is_among};

/// Programs, their manifest, the subcommands that edit it, and those that do if given an operand.
const MANIFESTS: [(&str, &str, &str, &str); 13] = [
    ("npm", "package.json", "uninstall unlink remove rm r un", NPM_INSTALLS),
    (
        "pnpm yarn bun",
        "package.json",
        "add a uninstall remove rm un update up upgrade",
        "install i version",
    ),
    ("expo", "package.json", "", "install"),
    ("ng", "package.json", "add", "update"),
    ("cargo", "Cargo.toml", "add remove rm upgrade", ""),
    ("go", "go.mod", "get", ""),
    ("uv poetry pdm rye", "pyproject.toml", "add remove", "version"),
    ("pipenv", "Pipfile", "uninstall", "install"),
    ("pixi", "pixi.toml", "add remove", ""),
    ("bundle", "Gemfile", "add remove", ""),
    ("composer", "composer.json", "require req r remove rm", ""),
    ("deno", "deno.json", "add remove", "install"),
    ("dart flutter", "pubspec.yaml", "add remove", ""),
];
const NPM_INSTALLS: &str =
    "install i in ins inst insta instal isnt isntall add it install-test version";

/// What pnpm, Yarn and Bun do themselves, though a program in the table has the same name.
const OWN_COMMANDS: &str = "install link unlink rm ls patch env test make watch script help";
const MAX_FOLDERS_UP: usize = 16;

// The options that decide which manifest is edited. They may stand on either side of the subcommand.
programs! {
    "npm": Whole [] "--cache= --include= --location= --loglevel= --omit= --registry= --tag=" {
        Dry: "-g --global --no-save --dry-run", Wet: "-S --save", Folder: "-C= --prefix=",
        Package: "-w= --workspace= --workspaces -ws" } => dependencies;
    "pnpm" | "yarn" | "bun": Whole [] "-w --loglevel= --network-timeout= --registry= --reporter= --store-dir=" {
        Dry: "-g --global --no-save --dry-run", Folder: "-C= --prefix= --dir= --cwd=",
        Package: "-r -F= --filter= --recursive" } => dependencies;
    "cargo": Whole [] "--manifest-path=" { Dry: "-n --dry-run", Folder: "-C=", Package: "-p= --package=" }
        => dependencies;
    "go" | "uv" | "poetry" | "pdm" | "rye" | "pipenv" | "pixi" | "bundle" | "composer" | "dart" | "flutter":
        Whole [] "--categories= --manifest-path= --python= --script=" { Dry: "--dry-run",
        Folder: "-C= --directory= --project= --working-dir=", Package: "--package=" } => dependencies;
    "expo" | "ng": Whole [] { Dry: "--check --dry-run" } => dependencies;
    "deno": Whole [] { Dry: "-g --global" } => dependencies;
}

pub fn manifest(run: &mut Run<'_, '_>) {
    if let Some(program) = find(run.name) {
        run.shell.row(run.name, program, run.words, run.state);
    }
}

fn dependencies(run: &mut Run<'_, '_>) {
    let Some((_, file, always, given_more)) =
        MANIFESTS.iter().find(|row| is_among(run.name, row.0))
    else {
        return;
    };
    let operands = run.arguments.operands.clone();
    let is_edit = |words: &&[Text]| {
        let words = match words {
            [first, _, rest @ ..] if first == "workspace" => rest,
            [first, rest @ ..] if first == "pub" => rest,
            all => all,
        };
        let saves = |name| run.has_role(Role::Wet) && is_among(name, "link ln update up");
        let name = words.first().map(Text::outline).filter(|name| !name.is_empty());
        name.is_some_and(|name| {
            is_among(name, always) || saves(name) || (words.len() > 1 && is_among(name, given_more))
        })
    };
    let Some(words) = run.candidates(&operands).into_iter().find(is_edit) else { return };
    let asks_for_help = run.arguments.before_dashes.is_none()
        && run.words.last().is_some_and(|last| last == "--help" || last == "-h")
        && run.words.last() == run.arguments.unknown.last();
    if asks_for_help
        || run.is_dry()
        || run.value("--location").is_some_and(|place| place == *"global")
    {
        return;
    }
    if words.first().is_some_and(|first| first == "workspace") {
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
        [first, _, rest @ ..] if first == "workspace" || first == "workspaces" => {
            run.argument(Role::Package, first);
            rest
        }
        all => all,
    };
    // An unknown option before the command may have a value.
    let is_prefix = |word: &Text| is_among(word.outline(), "run exec dlx");
    let prefixed =
        run.candidates(command).into_iter().find(|words| words.first().is_some_and(is_prefix));
    let command = prefixed.and_then(|words| words.get(1..)).unwrap_or(command);
    let is_own =
        |name| is_among(name, OWN_COMMANDS) && !(prefixed.is_some() && is_among(name, "rm unlink"));
    if command.first().and_then(Text::known).is_some_and(|name| !is_own(name)) {
        run.launch(command);
    }
}
