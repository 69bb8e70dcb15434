//! `modegate init`.

use std::{
    env,
    error::Error,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use super::{
    COULD_NOT, Outcome, flags::unreadable, manage::is_confirmed, refusal, tell_diagnostics,
};
use crate::adapter::Runtime;
use crate::adapter::install::{self, InstallError, Plan, Proof};
use crate::call::Call;
use crate::config::{Group, OWN_MODES_FILE, USUAL_MODE};
use crate::decision::{Reason, Verdict};
use crate::engine::Engine;
use crate::manage::disk::Locked;
use crate::policy::Policy;
use crate::repository::Checkout;
use crate::setup::{self, Proposal};
use crate::text::{Plain, PlainPath};
use crate::workspace::{Options, PolicyFile, Role, Survey, policy_root};

type Done<T = ()> = Result<T, Box<dyn Error>>;

const EXAMPLES: &str = "\
It shows what it will do, and asks. An existing modes file is kept. Running it again changes nothing.

Examples:
  modegate init
  modegate init --dry-run";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Set up a policy for this repository, and the hooks that enforce it
    Init(Init),
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Init(init) = self;
        init.run()
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Init {
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Only show what would be done
    #[arg(long)]
    dry_run: bool,
    /// The repository's root [default: that of the current folder]
    #[arg(long, value_name = "DIR", env = "MODEGATE_WORKSPACE")]
    workspace: Option<PathBuf>,
}

/// Everything that `init` is about to do.
struct Steps {
    root: PathBuf,
    options: Options,
    /// `None` if there is a modes file already.
    proposal: Option<Proposal>,
    /// The policy files that are there, by their names from the root.
    kept: Vec<String>,
    left_out: Vec<String>,
    hooks: Vec<(Runtime, Plan)>,
}

impl Init {
    fn run(self) -> Outcome {
        let out = &mut io::stdout().lock();
        let steps = self.plan()?;
        steps.show(out)?;
        if self.dry_run {
            steps.show_notes(out)?;
            writeln!(out, "\nThis was a dry run, so nothing is changed.")?;
            return Ok(ExitCode::SUCCESS);
        }
        if steps.changes_anything() {
            if !self.yes && !is_confirmed()? {
                return Err("nothing is changed; add --yes to go ahead without a question".into());
            }
            steps.apply()?;
        }
        let hooks_work = steps.try_hooks(out)?;
        steps.show_notes(out)?;
        steps.show_denial(out)?;
        Ok(if hooks_work { ExitCode::SUCCESS } else { ExitCode::from(COULD_NOT) })
    }

    fn root(&self, options: &Options) -> Done<PathBuf> {
        let root = match &self.workspace {
            Some(folder) => folder.canonicalize().map_err(|cause| unreadable(folder, &cause))?,
            None => {
                let here = env::current_dir()?;
                let checkout = || Some(Checkout::containing(&here).ok()??.root);
                policy_root(&here, options).or_else(checkout).unwrap_or(here)
            }
        };
        let home = options.home.as_ref().and_then(|home| home.canonicalize().ok());
        if !root.is_dir() || root.parent().is_none() || home.is_some_and(|home| home == root) {
            let root = PlainPath(&root);
            return Err(
                format!("{root} is not a project; run this in one, or pass --workspace").into()
            );
        }
        Ok(root)
    }

    fn plan(&self) -> Done<Steps> {
        let mut options = Options::from_environment();
        let root = self.root(&options)?;
        options.workspaces = vec![root.clone()];
        // Whatever is faulty already is reported before anything is added to it.
        let policy = loaded(&Engine::new(options.clone())?)?;
        tell_diagnostics(policy.diagnostics());

        let survey = Survey::take(std::slice::from_ref(&root), &options);
        let is_projects = |file: &&PolicyFile| file.is_project_modes() || file.role == Role::Ignore;
        let files: Vec<_> = survey.files.iter().filter(is_projects).collect();
        let is_filled = |file: &&&PolicyFile| file.path.metadata().is_ok_and(|file| file.len() > 0);
        let mut kept: Vec<_> =
            files.iter().filter(is_filled).map(|file| file.name.to_string()).collect();
        kept.sort();
        kept.dedup();

        let mut required: Vec<&str> = kept.iter().map(String::as_str).collect();
        let mut proposal = None;
        let left_out = if files.iter().filter(is_filled).any(|file| file.is_project_modes()) {
            setup::not_in_existing_modes(&root, |slug| policy.mode(slug).is_some())
        } else {
            required.push(OWN_MODES_FILE);
            required.sort_unstable();
            proposal.insert(setup::propose(&root, options.home.as_deref())?).left_out.clone()
        };
        let mut runtimes = install::detect(&root);
        if runtimes.is_empty() {
            runtimes = vec![Runtime::ClaudeCode, Runtime::Codex];
        }
        let has_default = proposal.is_some() || policy.default_mode().is_some();
        let fallback = if has_default { None } else { Some(USUAL_MODE) };
        let mut hooks = Vec::new();
        for runtime in runtimes {
            hooks.push((runtime, install::plan_both(runtime, &root, &required, fallback)?));
        }
        Ok(Steps { root, options, proposal, kept, left_out, hooks })
    }
}

impl Steps {
    fn changes(&self) -> Vec<&install::Change> {
        let mut changes: Vec<&install::Change> = Vec::new();
        for change in self.hooks.iter().flat_map(|(_, plan)| &plan.changes) {
            if !changes.iter().any(|known| known.path == change.path && known.what == change.what) {
                changes.push(change);
            }
        }
        changes
    }

    fn changes_anything(&self) -> bool {
        self.proposal.is_some() || !self.changes().is_empty()
    }

    fn shown(&self, path: &Path) -> String {
        let in_home = self.options.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        match (path.strip_prefix(&self.root), in_home) {
            (Ok(inside), _) => PlainPath(inside).to_string(),
            (_, Some(inside)) => format!("~/{}", PlainPath(inside)),
            _ => PlainPath(path).to_string(),
        }
    }

    fn show(&self, out: &mut impl Write) -> io::Result<()> {
        if let Some(proposal) = &self.proposal {
            writeln!(out, "A policy for {}:\n", PlainPath(&self.root))?;
            proposal.text.lines().try_for_each(|line| {
                writeln!(out, "{}", format!("    {}", Plain(line)).trim_end())
            })?;
            writeln!(out)?;
        }
        if !self.kept.is_empty() {
            writeln!(out, "Keeping {}.", Plain(&self.kept.join(", ")))?;
        }
        if !self.left_out.is_empty() {
            writeln!(out, "Not carried over from Claude Code, which still applies its own rules:")?;
            self.left_out.iter().try_for_each(|line| writeln!(out, "  - {line}"))?;
            writeln!(out)?;
        }
        if !self.changes_anything() {
            return writeln!(out, "The policy and the hooks are in place, so nothing is changed.");
        }
        writeln!(out, "This will:")?;
        if self.proposal.is_some() {
            writeln!(out, "  - write the policy above ({OWN_MODES_FILE})")?;
        }
        for change in self.changes() {
            writeln!(out, "  - {} ({})", change.what, self.shown(&change.path))?;
        }
        if let Some(state) = &self.options.state_folder {
            writeln!(
                out,
                "  - record each decision in a log of bounded size ({})",
                self.shown(state)
            )?;
        }
        out.flush()
    }

    /// The policy comes first, since a hook without it blocks every call.
    fn apply(&self) -> Done {
        if let Some(proposal) = &self.proposal {
            let write = || {
                let file = Locked::new(&self.root.join(OWN_MODES_FILE))?;
                if file.read()?.is_some_and(|bytes| !bytes.is_empty()) {
                    return Err(io::Error::other("it has appeared meanwhile; run this again"));
                }
                file.write(proposal.text.as_bytes())
            };
            write().map_err(|cause| format!("{OWN_MODES_FILE} is not written: {cause}"))?;
        }
        Ok(self.hooks.iter().try_for_each(|(_, plan)| plan.apply())?)
    }

    /// Runs each installed line as its runtime would.
    fn try_hooks(&self, out: &mut impl Write) -> Done<bool> {
        let mut all_work = true;
        writeln!(out)?;
        for (runtime, _) in &self.hooks {
            let proof = match install::prove(*runtime, &self.root) {
                Err(cause @ InstallError::RemoteSidecar) => {
                    writeln!(out, "The {} hook is not tried: {cause}", runtime.title())?;
                    continue;
                }
                proof => proof?,
            };
            all_work &= matches!(proof, Proof::Denies(_));
            let outcome = match proof {
                Proof::Denies(_) => "passed a harmless trial call, and stopped another".into(),
                Proof::BlocksAll(reason) => format!("BLOCKS EVERY CALL: {}", Plain(&reason)),
                Proof::AllowsAll => "STOPS NOTHING; run `modegate doctor`".into(),
            };
            writeln!(out, "The {} hook {outcome}.", runtime.title())?;
        }
        Ok(all_work)
    }

    fn show_notes(&self, out: &mut impl Write) -> io::Result<()> {
        let mut notes: Vec<&str> = Vec::new();
        let of_hooks = self.hooks.iter().flat_map(|(_, plan)| &plan.notes);
        for note in self.proposal.iter().flat_map(|proposal| &proposal.notes).chain(of_hooks) {
            if !notes.contains(&note.as_str()) {
                notes.push(note);
            }
        }
        if self.changes_anything() {
            notes.push("Commit the new files to share them, and restart agents that are running.");
        }
        if !notes.is_empty() {
            writeln!(out, "\nNotes:")?;
        }
        notes.iter().try_for_each(|note| writeln!(out, "  - {note}"))
    }

    /// Asks the policy that is now on disk, the default mode first, until it denies something.
    fn show_denial(&self, out: &mut impl Write) -> Done {
        const SOURCE_FILE: &str = "src/example.txt";
        const COMMAND: &str = "git push --force";
        let engine = Engine::new(self.options.clone())?;
        let policy = loaded(&engine)?;
        let default = policy.default_mode().unwrap_or(USUAL_MODE);
        let others = policy.modes().iter().filter(|rights| rights.grants(Group::Read));
        let arguments = serde_json::json!({ "command": COMMAND }).to_string();
        for mode in [default].into_iter().chain(others.map(|rights| rights.mode.slug.as_str())) {
            let write = Call::new(mode, "write_to_file", SOURCE_FILE);
            let run = Call { arguments: &arguments, ..Call::new(mode, "execute_command", "") };
            for (call, deed) in
                [(write, format!("writes {SOURCE_FILE}")), (run, format!("runs `{COMMAND}`"))]
            {
                let answer = engine.authorize(&call);
                let is_fault =
                    matches!(answer.reason(), Reason::InvalidPolicy | Reason::UnknownMode);
                if answer.verdict() == Verdict::Deny && !is_fault {
                    writeln!(
                        out,
                        "\nAgents start in the mode `{}`. If one in `{}` {deed}, it is told:",
                        Plain(default),
                        Plain(mode)
                    )?;
                    writeln!(out, "  deny ({})", answer.reason())?;
                    return Ok(answer
                        .message()
                        .lines()
                        .try_for_each(|line| writeln!(out, "  {}", Plain(line)))?);
                }
            }
        }
        Ok(writeln!(
            out,
            "\nNo mode was denied a trial call. Add limits with `modegate modes set`."
        )?)
    }
}

fn loaded(engine: &Engine) -> Done<Arc<Policy>> {
    engine.workspace("")?.snapshot().policy.clone().map_err(|fault| refusal(&fault))
}
