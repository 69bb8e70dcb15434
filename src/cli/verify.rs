//! `modegate verify`.

use std::{
    collections::BTreeMap,
    env,
    error::Error,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::{Duration, Instant, SystemTime},
};

use serde::{Serialize, Serializer};

use super::{Outcome, flags::PolicyFlags, tell};
use crate::call::{Access, Call};
use crate::config::{BRANDS, modes_file_name};
use crate::decision::{Decision, Finding};
use crate::engine::{Engine, Session};
use crate::path::Kind;
use crate::repository::{Checkout, EntryType, Git, Products};
use crate::text::{Plain, PlainPath, Quoted};
use crate::workspace::Options;

const EXAMPLES: &str = "\
Prints each file that the mode may not change, and says why on stderr.
Exit status: 0 there is none, 1 there is one, 2 could not decide.

Examples:
  modegate verify --mode architect
  modegate verify --mode docs --since origin/main --json";

const AGENTS_FOLDER: &str = ".nexgile/agents";
const TIME_LIMIT: Duration = Duration::from_secs(300);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Check that the changes that git shows are all within a mode
    Verify(Box<Verify>),
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Verify(verify) = self;
        verify.run()
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Verify {
    /// The mode's slug
    #[arg(long, env = "MODEGATE_MODE")]
    mode: String,
    /// Judge what has changed since this commit, by the policy that it holds
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    since: String,
    /// A further mode that must allow the changes; repeatable
    #[arg(long, value_name = "MODE")]
    within: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    mode: &'a str,
    /// The commit whose policy decided.
    since: &'a str,
    changed: usize,
    offending: Vec<Offence>,
}

struct Offence {
    /// From the checkout's root, as git shows it.
    path: String,
    finding: Finding,
}

impl Serialize for Offence {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        Box::new(self.finding.clone()).on(&self.path).serialize(serializer)
    }
}

/// Whether git knows of a changed file. Only one that it does not can be a build product.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Yes,
    No,
}

impl Verify {
    fn run(mut self) -> Outcome {
        let folder = self.policy.workspace.first().cloned().map_or_else(env::current_dir, Ok)?;
        let folder =
            folder.canonicalize().map_err(|cause| super::flags::unreadable(&folder, &cause))?;
        let checkout = Checkout::containing(&folder)?
            .ok_or_else(|| format!("{} is not in a git repository", PlainPath(&folder)))?;
        let git = Git::new(&checkout, env::home_dir().as_deref(), Instant::now() + TIME_LIMIT)?;
        let since = git.commit(&self.since)?.ok_or_else(|| {
            format!("{} names no commit; commit or fetch it first", Quoted(&self.since))
        })?;

        let past = Past { git: &git, commit: &since, copy: tempfile::tempdir()? };
        let root =
            if self.policy.workspace.is_empty() { past.root_above(&folder)? } else { folder };
        self.policy.workspace = vec![root.clone()];
        let engine = Engine::new(past.options(&root, self.policy.options()?)?)?;
        let call = Call { within: &self.within, ..Call::new(&self.mode, "verify", "") };
        let session = engine.session(&call).map_err(|refusal| {
            format!("by the policy at {}: {}", Plain(&self.since), refusal.message())
        })?;

        let changed = changed_since(&git, &since)?;
        let judge = Changes::new(&checkout, &root, &session)?;
        let mut report =
            Report { mode: &self.mode, since: &since, changed: changed.len(), offending: vec![] };
        for (path, known) in changed {
            if let Some(finding) = judge.objection(&path, known)? {
                report.offending.push(Offence { path, finding });
            }
        }
        self.print(&report)?;
        Ok(ExitCode::from(u8::from(!report.offending.is_empty())))
    }

    fn print(&self, report: &Report<'_>) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer(&mut out, report)?;
            writeln!(out)?;
            return Ok(out.flush()?);
        }
        let mut reasons = Decision::default();
        for Offence { path, finding } in &report.offending {
            writeln!(out, "{}", Plain(path))?;
            if !reasons.is_cut() {
                reasons.add(finding.clone());
            }
        }
        out.flush()?;
        if !reasons.is_allowed() {
            tell(reasons.message());
        }
        Ok(())
    }
}

/// Every path that differs in a commit, in the index or in the work tree.
fn changed_since(git: &Git, since: &str) -> Result<BTreeMap<String, Known>> {
    let mut changed = BTreeMap::new();
    for entry in git.status_with_submodules()? {
        let known = changed.entry(entry.path.clone()).or_insert(Known::No);
        if !entry.is_untracked() {
            *known = Known::Yes;
        }
    }
    if let Some(head) = git.commit("HEAD")?.filter(|head| head != since) {
        // What was committed only on the other side is not this checkout's doing.
        let start = git.merge_base(since, &head)?;
        let committed = git.changed_between(start.as_deref().unwrap_or(since), &head)?;
        changed.extend(committed.into_iter().map(|path| (path, Known::Yes)));
    }
    Ok(changed)
}

/// The policy files of a commit, copied to a folder that then serves as the workspace.
struct Past<'a> {
    git: &'a Git,
    commit: &'a str,
    copy: tempfile::TempDir,
}

impl Past<'_> {
    /// The nearest folder that had policy files, or else the checkout's root.
    fn root_above(&self, folder: &Path) -> Result<PathBuf> {
        let top = &self.git.checkout().root;
        for folder in folder.ancestors().take_while(|folder| folder != top) {
            if !self.policy_files(folder)?.is_empty() {
                return Ok(folder.to_owned());
            }
        }
        Ok(top.clone())
    }

    fn policy_files(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let mut files = self.entries(root)?;
        files.retain(|file| {
            BRANDS.iter().any(|brand| {
                file.ends_with(modes_file_name(brand)) || file.ends_with(format!(".{brand}ignore"))
            })
        });
        files.extend(self.entries(&root.join(AGENTS_FOLDER))?);
        Ok(files)
    }

    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let top = &self.git.checkout().root;
        let Ok(folder) = folder.strip_prefix(top) else { return Ok(Vec::new()) };
        let entries = self.git.entries_at(self.commit, &folder.to_string_lossy())?;
        Ok(entries.iter().map(|entry| top.join(entry)).collect())
    }

    fn options(&self, root: &Path, mut options: Options) -> Result<Options> {
        for file in self.policy_files(root)? {
            self.copy(root, &file)?;
        }
        // These too could have been changed, if the repository holds them.
        for file in [&mut options.ceiling, &mut options.tools].into_iter().flatten() {
            let real = file.canonicalize().or_else(|_| std::path::absolute(&*file))?;
            let folder = real.parent().filter(|folder| folder.starts_with(root));
            if folder.map(|it| self.entries(it)).transpose()?.is_some_and(|it| it.contains(&real)) {
                *file = self.copy(root, &real)?;
            }
        }
        backdate(self.copy.path())?;
        // A checkout in the temporary folder is not scratch space.
        options.temporary_folders.clear();
        Ok(Options { workspaces: vec![self.copy.path().to_owned()], ..options })
    }

    fn copy(&self, root: &Path, file: &Path) -> Result<PathBuf> {
        let path = file.strip_prefix(&self.git.checkout().root)?.to_string_lossy();
        let name = file.strip_prefix(root)?;
        // Git refuses to check out such a name, but a commit can hold one.
        if name.components().any(|part| part == std::path::Component::ParentDir) {
            return Err(format!("{} is not a valid path", Quoted(&path)).into());
        }
        let copy = self.copy.path().join(name);
        if let Some(content) = self.git.file_at(self.commit, &path)? {
            copy.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&copy, content)?;
            backdate(&copy)?;
        }
        Ok(copy)
    }
}

/// Spares the wait for a fresh file, which could be half saved.
fn backdate(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now() - Duration::from_secs(60))
}

/// Judges changed paths by name alone, so what is on the disk now cannot sway it.
struct Changes<'a> {
    top: &'a Path,
    root: &'a Path,
    session: &'a Session<'a>,
    products: Products,
    worktrees: Vec<Checkout>,
}

impl<'a> Changes<'a> {
    fn new(checkout: &'a Checkout, root: &'a Path, session: &'a Session<'a>) -> Result<Self> {
        let products = Products::new(root, env::home_dir().as_deref())?;
        Ok(Self { top: &checkout.root, root, session, products, worktrees: checkout.family()? })
    }

    fn objection(&self, path: &str, known: Known) -> Result<Option<Finding>> {
        let place = self.top.join(path.trim_end_matches('/'));
        let inside = place.strip_prefix(self.root).ok();
        let copy = Path::new(self.session.workspace().root().as_str());
        let judged = inside.map_or_else(|| place.clone(), |inside| copy.join(inside));
        let judged = judged.to_string_lossy();
        let decision = self.session.file(Access::Write, &judged, Kind::File);
        let Some(finding) = decision.strictest() else { return Ok(None) };

        if known == Known::No
            && let Some(inside) = inside
        {
            let is_product = self.session.may_be_product(&judged, Kind::File)
                && (self.session.names_as_product(&judged, Kind::File)
                    || self.products.standing(inside, EntryType::File)?.is_product());
            if is_product || self.worktrees.iter().any(|worktree| worktree.root == place) {
                return Ok(None);
            }
        }
        Ok(Some(finding.clone()))
    }
}
