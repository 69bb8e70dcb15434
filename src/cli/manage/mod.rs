//! Commands that show and change modes.

mod change;
mod fields;
mod import;
mod show;

use std::{
    error::Error,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use super::{Outcome, flags::PolicyFlags, refusal};
use crate::config;
use crate::engine::Engine;
use crate::manage::{Change, Level, ManageError, Store};
use crate::policy::Policy;
use crate::text::PlainPath;
use crate::workspace::Workspace;
use fields::FieldFlags;
pub(super) use import::is_confirmed;

type Done<T = ()> = Result<T, Box<dyn Error>>;

const EXAMPLES: &str = r#"Examples:
  modegate modes list
  modegate modes add docs --role "You write the manual." --groups read,edit --file-regex '\.md$'
  modegate modes set code --deny "command:git push"
  modegate modes export docs > docs.yaml
  modegate modes import docs.yaml --global"#;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// List, show, change, export and import modes
    #[command(subcommand, after_help = EXAMPLES)]
    Modes(Box<Modes>),
    /// Print the JSON Schema of a modes file
    #[command(after_help = "Example:\n  modegate schema > modes.schema.json")]
    Schema,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Modes {
    /// List every mode with its source and rights
    List(With<show::Format>),
    /// Show one mode, its tools and what it overrides
    Show(Of<show::Format>),
    /// Print a mode's role, custom instructions and rules
    Prompt(Of<Nothing>),
    /// Add a mode
    #[command(after_help = fields::EXAMPLES)]
    Add(Of<FieldFlags>),
    /// Change some fields of a mode; a built-in one is copied first
    #[command(after_help = fields::EXAMPLES)]
    Set(Of<FieldFlags>),
    /// Remove a mode, but not its rules files
    Remove(Of<LevelFlag>),
    /// Print a mode and its rules as one YAML file
    Export(Of<Nothing>),
    /// Add or replace the modes in a file, with their rules
    Import(With<ImportFlags>),
    /// Turn JSON modes files into YAML, and keep the originals
    Migrate(With<MigrateFlags>),
    /// Print or set the model last used in a mode
    Model(Of<ModelFlags>),
}

#[derive(clap::Args)]
pub(super) struct With<T: clap::Args> {
    #[command(flatten)]
    flags: T,
    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(clap::Args)]
pub(super) struct Of<T: clap::Args> {
    /// The mode's slug
    slug: String,
    #[command(flatten)]
    flags: T,
    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(clap::Args)]
pub(super) struct Nothing {}

#[derive(clap::Args)]
pub(super) struct LevelFlag {
    /// Change the global modes, not the project's
    #[arg(long)]
    global: bool,
}

impl LevelFlag {
    fn level(&self) -> Level {
        if self.global { Level::Global } else { Level::Project }
    }
}

#[derive(clap::Args)]
pub(super) struct ImportFlags {
    /// An export or any modes file; - is stdin
    file: PathBuf,
    #[command(flatten)]
    level: LevelFlag,
    /// Replace existing modes and rules without asking
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
pub(super) struct MigrateFlags {
    /// Only the global file
    #[arg(long, conflicts_with = "project")]
    global: bool,
    /// Only the project's files
    #[arg(long)]
    project: bool,
}

#[derive(clap::Args)]
pub(super) struct ModelFlags {
    /// The model to remember; '' forgets it
    model: Option<String>,
}

impl Command {
    pub fn run(self) -> Outcome {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        match self {
            Self::Schema => writeln!(out, "{:#}", config::schema())?,
            Self::Modes(command) => {
                command.run(&mut out).map_err(|error| match error.downcast_ref() {
                    Some(ManageError::Policy(fault)) => refusal(fault),
                    _ => error,
                })?
            }
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Modes {
    fn run(self, out: &mut impl Write) -> Done {
        match self {
            Self::List(With { flags, policy }) => Place::open(&policy)?.list(&flags, out),
            Self::Show(Of { slug, flags, policy }) => {
                Place::open(&policy)?.show(&slug, &flags, out)
            }
            Self::Prompt(Of { slug, policy, .. }) => Place::open(&policy)?.prompt(&slug, out),
            Self::Add(Of { slug, flags, policy }) => Place::open(&policy)?.add(&slug, flags, out),
            Self::Set(Of { slug, flags, policy }) => Place::open(&policy)?.set(&slug, flags, out),
            Self::Remove(Of { slug, flags, policy }) => {
                Place::open(&policy)?.remove(&slug, flags.level(), out)
            }
            Self::Export(Of { slug, policy, .. }) => Place::open(&policy)?.export(&slug, out),
            Self::Import(With { flags, policy }) => Place::open(&policy)?.import(&flags, out),
            Self::Migrate(With { flags, policy }) => Place::open(&policy)?.migrate(&flags, out),
            Self::Model(Of { slug, flags, policy }) => {
                Place::open(&policy)?.model(&slug, flags.model, out)
            }
        }
    }
}

/// The workspace that a command is about.
struct Place {
    engine: Engine,
    workspace: Arc<Workspace>,
}

impl Place {
    fn open(flags: &PolicyFlags) -> Done<Self> {
        let engine = Engine::new(flags.options_for_writing()?)?;
        Ok(Self { workspace: engine.workspace("")?, engine })
    }

    fn policy(&self) -> Done<Arc<Policy>> {
        self.workspace.snapshot().policy.clone().map_err(|fault| refusal(&fault))
    }

    fn store(&self) -> Result<Store<'_>, ManageError> {
        Store::read(&self.workspace, self.engine.options())
    }

    fn change(&self, plan: impl FnMut(&Store) -> Done<Change>) -> Done<Change> {
        Store::change(&self.workspace, self.engine.options(), plan)
    }

    fn shown<'a>(&self, path: &'a Path) -> PlainPath<'a> {
        PlainPath(path.strip_prefix(self.workspace.root().path()).unwrap_or(path))
    }
}
