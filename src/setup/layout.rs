//! Where a repository keeps its tests and its documentation.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use ignore::WalkBuilder;

/// Enough to see a layout, and quick in a repository of any size.
const MAX_FILES_PER_FOLDER: usize = 5_000;
const MAX_DEPTH: usize = 10;

struct Language {
    extensions: &'static [&'static str],
    /// Files that show the language before there is any source.
    manifests: &'static [&'static str],
    /// Where its first test would go.
    test_folders: &'static [&'static str],
    /// A regex for the names of tests that lie beside the source.
    test_files: &'static str,
    /// The commands that release a package.
    publishing: &'static [&'static str],
}

const LANGUAGES: [Language; 11] = [
    Language {
        extensions: &["py"],
        manifests: &["pyproject.toml", "setup.cfg", "requirements.txt"],
        test_folders: &["tests"],
        test_files: r"(test_[^/]*|[^/]*_test|tests|conftest)\.py",
        publishing: &["twine upload", "uv publish"],
    },
    Language {
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue", "svelte"],
        manifests: &["package.json", "deno.json"],
        test_folders: &["test", "tests", "__tests__", "__snapshots__"],
        test_files: r"[^/]*\.(test|spec)\.[cm]?[jt]sx?",
        publishing: &["npm publish"],
    },
    Language {
        extensions: &["rs"],
        manifests: &["Cargo.toml"],
        test_folders: &["tests"],
        test_files: r"tests\.rs",
        publishing: &["cargo publish"],
    },
    Language {
        extensions: &["go"],
        manifests: &["go.mod"],
        test_folders: &["testdata"],
        test_files: r"[^/]*_test\.go",
        publishing: &[],
    },
    Language {
        extensions: &["java", "kt", "scala"],
        manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
        test_folders: &["test"],
        test_files: "",
        publishing: &[],
    },
    Language {
        extensions: &["rb"],
        manifests: &["Gemfile"],
        test_folders: &["spec", "test"],
        test_files: "",
        publishing: &["gem push"],
    },
    Language {
        extensions: &["c", "cc", "cpp", "h", "hpp"],
        manifests: &["CMakeLists.txt"],
        test_folders: &["tests"],
        test_files: r"[^/]*_(unit)?test\.(c|cc|cpp)",
        publishing: &[],
    },
    Language {
        extensions: &["php"],
        manifests: &["composer.json"],
        test_folders: &["tests"],
        test_files: "",
        publishing: &[],
    },
    Language {
        extensions: &["cs", "fs"],
        manifests: &[],
        test_folders: &["tests", ENDS_IN_TESTS],
        test_files: "",
        publishing: &[],
    },
    Language {
        extensions: &["swift"],
        manifests: &[],
        test_folders: &[ENDS_IN_TESTS],
        test_files: "",
        publishing: &[],
    },
    Language {
        extensions: &["ex", "exs", "dart"],
        manifests: &["pubspec.yaml"],
        test_folders: &["test"],
        test_files: "",
        publishing: &[],
    },
];

/// A regex for folders such as `Tests` and `Shop.UnitTests`.
const ENDS_IN_TESTS: &str = "[^/]*Tests";

/// Names that count as test folders if source files lie in them.
const TEST_FOLDERS: [&str; 11] = [
    "test",
    "tests",
    "Tests",
    "spec",
    "specs",
    "e2e",
    "cypress",
    "__mocks__",
    "androidTest",
    "integration_test",
    "integration-tests",
];

const DOCS_FOLDERS: [&str; 6] = ["docs", "doc", "documentation", "manual", "website", "site"];

pub const PROSE_EXTENSIONS: [&str; 4] = ["md", "mdx", "rst", "adoc"];

/// Other people's code, whose layout says nothing about this project.
const FOREIGN_FOLDERS: [&str; 5] = ["node_modules", "vendor", "third_party", "venv", "target"];

#[derive(Default)]
pub(super) struct Layout {
    /// Places in [`LANGUAGES`].
    languages: BTreeSet<usize>,
    test_folders: BTreeSet<&'static str>,
    /// For each of [`DOCS_FOLDERS`] in the root, its prose files less its source files.
    prose_surplus: BTreeMap<&'static str, isize>,
    pub has_workflows: bool,
}

impl Layout {
    pub fn of(root: &Path) -> Self {
        let has_workflows = root.join(".github/workflows").is_dir();
        let mut layout = Self { has_workflows, ..Self::default() };
        // Each folder has its own limit, so that a huge one does not use up the others' share.
        for top in walk(root, 1).filter(|entry| entry.depth() == 1) {
            let is_file =
                |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_file());
            for file in walk(top.path(), MAX_DEPTH).filter(is_file).take(MAX_FILES_PER_FOLDER) {
                layout
                    .note(&file.path().strip_prefix(root).unwrap_or(file.path()).to_string_lossy());
            }
        }
        layout
    }

    fn note(&mut self, path: &str) {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let source_in = LANGUAGES.iter().position(|known| known.extensions.contains(&extension));
        let top = folders.split('/').next().unwrap_or_default();
        if let Some(docs) = DOCS_FOLDERS.into_iter().find(|docs| *docs == top) {
            let surplus = self.prose_surplus.entry(docs).or_default();
            *surplus += isize::from(PROSE_EXTENSIONS.contains(&extension));
            *surplus -= isize::from(source_in.is_some());
            return;
        }
        self.languages.extend(LANGUAGES.iter().position(|known| known.manifests.contains(&name)));
        self.languages.extend(source_in);
        if source_in.is_some() || extension == "sh" {
            let is_above = |known: &&str| folders.split('/').any(|folder| folder == *known);
            self.test_folders.extend(TEST_FOLDERS.into_iter().filter(is_above));
        }
    }

    fn languages(&self) -> impl Iterator<Item = &'static Language> {
        self.languages.iter().filter_map(|place| LANGUAGES.get(*place))
    }

    /// A regex that matches the paths of tests from their start.
    pub fn tests(&self) -> String {
        let mut folders = self.test_folders.clone();
        folders.extend(self.languages().flat_map(|language| language.test_folders));
        if folders.is_empty() {
            folders.insert("tests");
        }
        let mut choices = vec![format!("{}/", any_of(folders))];
        let files = self.languages().map(|language| language.test_files);
        choices.extend(files.filter(|names| !names.is_empty()).map(|names| format!("{names}$")));
        format!("(.*/)?{}", any_of(choices.iter().map(String::as_str)))
    }

    /// A regex for the documentation's folders. A `doc` that holds a package is not one.
    pub fn docs_folders(&self) -> Option<String> {
        let is_prose = |(name, surplus): (&&'static str, &isize)| {
            (*surplus > 0 || *surplus == 0 && name.starts_with("doc")).then_some(*name)
        };
        let mut folders: Vec<_> = self.prose_surplus.iter().filter_map(is_prose).collect();
        if folders.is_empty() && !self.prose_surplus.contains_key("docs") {
            folders.push("docs");
        }
        (!folders.is_empty()).then(|| format!("{}/", any_of(folders)))
    }

    /// The folders inside a project that its libraries are installed to.
    pub fn library_folders(&self) -> impl Iterator<Item = &'static str> {
        let has =
            |extension| self.languages().any(|language| language.extensions.contains(&extension));
        let folders = [("js", "node_modules"), ("py", "site-packages")];
        folders.into_iter().filter(move |(extension, _)| has(*extension)).map(|(_, folder)| folder)
    }

    pub fn publishing_commands(&self) -> impl Iterator<Item = &'static str> {
        self.languages().flat_map(|language| language.publishing).copied()
    }
}

/// What git does not ignore, apart from dot files.
fn walk(start: &Path, depth: usize) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    let is_own =
        |entry: &ignore::DirEntry| !FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name);
    let mut walk = WalkBuilder::new(start);
    walk.max_depth(Some(depth)).require_git(false).parents(true).filter_entry(is_own);
    walk.sort_by_file_name(Ord::cmp).build().flatten()
}

fn any_of<'a>(choices: impl IntoIterator<Item = &'a str>) -> String {
    match Vec::from_iter(choices).as_slice() {
        [only] => (*only).to_owned(),
        several => format!("({})", several.join("|")),
    }
}
