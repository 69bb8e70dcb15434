//! Flags that several commands share.

use std::{
    env,
    error::Error,
    fs::File,
    io,
    path::{self, Path, PathBuf},
};

use clap::builder::{BoolishValueParser, PossibleValuesParser};

use crate::client::{Client, Gate};
use crate::config::{BRANDS, MAX_FILE_BYTES};
use crate::engine::{Engine, audit::AuditLog};
use crate::input::read_within;
use crate::text::PlainPath;
use crate::wire::Address;
use crate::workspace::{Options, policy_root};

#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub(super) struct PolicyFlags {
    /// The workspace's root; repeat it to serve several [default: the current folder, or the sidecar's first]
    #[arg(long, value_name = "DIR", env = "MODEGATE_WORKSPACE")]
    pub workspace: Vec<PathBuf>,
    /// The folder that holds custom_modes.yaml or custom_modes.json
    #[arg(long, value_name = "DIR", env = "MODEGATE_GLOBAL_DIR")]
    pub global_dir: Option<PathBuf>,
    /// Read only this brand's files [default: all]
    #[arg(long, env = "MODEGATE_BRAND", value_parser = PossibleValuesParser::new(BRANDS))]
    pub brand: Option<String>,
    /// The operator's modes file, which every call must also pass
    #[arg(long, value_name = "FILE", env = "MODEGATE_CEILING")]
    pub ceiling: Option<PathBuf>,
    /// Further tools for the catalogue
    #[arg(long, value_name = "FILE", env = "MODEGATE_TOOLS")]
    pub tools: Option<PathBuf>,
    /// A folder outside the workspace that may be read without asking; repeatable
    #[arg(long, value_name = "DIR", env = "MODEGATE_ALLOW_READ")]
    pub allow_read: Vec<PathBuf>,
    /// A folder outside the workspace that may be changed without asking; repeatable
    #[arg(long, value_name = "DIR", env = "MODEGATE_ALLOW_WRITE")]
    pub allow_write: Vec<PathBuf>,
    /// What a hook's `--require` names.
    #[arg(skip)]
    pub required: Vec<PathBuf>,
}

impl PolicyFlags {
    /// Refuses the slips that would quietly leave the built-in modes in force.
    pub fn options(&self) -> Result<Options, Box<dyn Error>> {
        if let Some(folder) = &self.global_dir {
            folder
                .read_dir()
                .map_err(|cause| format!("--global-dir {}", unreadable(folder, &cause)))?;
        }
        self.options_for_writing()
    }

    /// The global folder need not exist yet.
    pub fn options_for_writing(&self) -> Result<Options, Box<dyn Error>> {
        let mut options = Options::from_environment();
        if !self.workspace.is_empty() {
            options.workspaces.clone_from(&self.workspace);
        }
        if let Some(folder) = &self.global_dir {
            options.global_folders = vec![folder.clone()];
        }
        options.brand = BRANDS.into_iter().find(|brand| Some(*brand) == self.brand.as_deref());
        options.ceiling.clone_from(&self.ceiling);
        options.tools.clone_from(&self.tools);
        options.allow_read.extend_from_slice(&self.allow_read);
        options.required.clone_from(&self.required);
        options.allow_write.extend_from_slice(&self.allow_write);
        if self.workspace.is_empty()
            && let here = env::current_dir()?
            && let Some(root) = policy_root(&here, &options).filter(|root| *root != here)
        {
            let root = PlainPath(&root);
            let advice = "run this there, or pass --workspace";
            return Err(format!(
                "the current folder has no modes, but {root} has policy files; {advice}"
            )
            .into());
        }
        Ok(options)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Audit")]
pub(super) struct AuditFlags {
    /// Append a JSON line for each decision; - is stdout for `serve` and stderr otherwise
    #[arg(long, value_name = "FILE", env = "MODEGATE_AUDIT_LOG")]
    pub audit_log: Option<PathBuf>,
    /// Without --audit-log, record in this user's own log, which is rotated and `report` reads
    #[arg(long, env = "MODEGATE_LOCAL_AUDIT_LOG", value_parser = BoolishValueParser::new())]
    pub local_audit_log: bool,
    /// Allow every call, and only record the real verdict
    #[arg(long, env = "MODEGATE_SHADOW", value_parser = BoolishValueParser::new())]
    pub shadow: bool,
}

impl AuditFlags {
    /// `stream` is where `--audit-log -` goes.
    pub fn engine(
        &self,
        mut options: Options,
        stream: impl std::os::fd::AsFd,
    ) -> Result<Engine, Box<dyn Error>> {
        let audit = match &self.audit_log {
            None if self.local_audit_log => {
                let state = options.state_folder.as_ref();
                let log = AuditLog::local(state.ok_or("there is no home folder for the log")?)?;
                options.guarded.extend(log.path().and_then(Path::parent).map(PathBuf::from));
                Some(log)
            }
            None => None,
            Some(path) if path == Path::new("-") => Some(AuditLog::to_stream(stream)?),
            Some(path) => {
                options.guarded.push(path.clone());
                Some(AuditLog::open(path)?)
            }
        };
        Ok(Engine::new(options)?.with_audit(audit).with_shadow(self.shadow))
    }
}

#[derive(clap::Args)]
pub(super) struct TokenFlag {
    /// A file that holds the bearer token; or set MODEGATE_TOKEN
    #[arg(long, value_name = "FILE", env = "MODEGATE_TOKEN_FILE")]
    pub token_file: Option<PathBuf>,
}

impl TokenFlag {
    /// There is no flag for the token itself, because any user can see a command line.
    pub fn token(&self) -> Result<Option<String>, Box<dyn Error>> {
        let bytes = match &self.token_file {
            Some(file) => Some(read(file)?),
            None => env::var_os("MODEGATE_TOKEN").map(|token| token.into_encoded_bytes()),
        };
        let Some(bytes) = bytes else { return Ok(None) };
        let token = crate::config::decode(&bytes).unwrap_or_default().trim().to_owned();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("the token must be one word of printable ASCII".into());
        }
        Ok(Some(token))
    }
}

// Where a decision comes from: this process, or a sidecar. clap would show a doc comment as help.
#[derive(clap::Args)]
pub(super) struct GateFlags {
    #[command(flatten)]
    pub policy: PolicyFlags,
    #[command(flatten)]
    pub audit: AuditFlags,
    /// Ask the sidecar at HOST:PORT or unix:PATH, which applies its own policy flags
    #[arg(long, value_name = "ADDR", env = "MODEGATE_SERVER", help_heading = "Sidecar")]
    // Silently dropping one of these would widen the policy or lose its record.
    #[arg(conflicts_with_all = ["ceiling", "tools", "audit_log", "shadow"])]
    pub server: Option<Address>,
    /// Use TLS, and trust this PEM certificate
    #[arg(long, value_name = "FILE", env = "MODEGATE_TLS_CA", help_heading = "Sidecar")]
    pub tls_ca: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Sidecar")]
    pub token: TokenFlag,
}

impl GateFlags {
    pub fn gate(&self) -> Result<Gate, Box<dyn Error>> {
        let Some(address) = self.server.clone() else {
            if self.audit.shadow && self.audit.audit_log.is_none() && !self.audit.local_audit_log {
                // With no log, the engine's warnings are the only record of the real verdicts.
                tracing_subscriber::fmt()
                    .with_writer(io::stderr)
                    .with_target(false)
                    .log_internal_errors(false)
                    .init();
            }
            return Ok(Gate::Local(Box::new(
                self.audit.engine(self.policy.options()?, io::stderr())?,
            )));
        };
        let workspace =
            self.policy.workspace.first().map(path::absolute).transpose()?.unwrap_or_default();
        let workspace = workspace
            .into_os_string()
            .into_string()
            .map_err(|_| "the workspace's name is not UTF-8")?;
        let authority = self.tls_ca.as_deref().map(read).transpose()?;
        let client =
            Client::new(address, workspace, self.token.token()?.as_deref(), authority.as_deref())?;
        Ok(Gate::Remote(Box::new(client)))
    }
}

/// Reads a pipe too, as in `<(git show main:.roomodes)`.
pub(super) fn read(file: &Path) -> Result<Vec<u8>, String> {
    let bytes = File::open(file).and_then(|input| read_within(input, MAX_FILE_BYTES));
    bytes.map_err(|cause| unreadable(file, &cause))
}

pub(super) fn unreadable(file: &Path, cause: &io::Error) -> String {
    format!("{} cannot be read: {cause}", PlainPath(file))
}
