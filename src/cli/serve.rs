//! `modegate serve`.

use std::path::{self, Path, PathBuf};
use std::{error::Error, io, num::NonZero, process::ExitCode, sync::Mutex, thread};

use clap::builder::{BoolishValueParser, RangedU64ValueParser};

use super::flags::{AuditFlags, PolicyFlags, TokenFlag};
use super::{Outcome, refusal, tell_diagnostics};
use crate::engine::{Engine, audit::Stream};
use crate::server::{self, Access, Settings};
use crate::text::Plain;
use crate::wire::Address;

const EXAMPLES: &str = "\
Examples:
  modegate serve
  modegate serve --listen 127.0.0.1:50051 --workspace ~/repo --workspace ~/worktrees
  modegate serve --ceiling ceiling.yaml --audit-log audit.jsonl --http 127.0.0.1:9090";

/// One thread answers over 100,000 calls a second, and each further one costs memory.
const MAX_DEFAULT_THREADS: usize = 4;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Serve {
    /// HOST:PORT or unix:PATH; repeatable [default: a Unix socket for this user]
    #[arg(long, value_name = "ADDR", env = "MODEGATE_LISTEN")]
    listen: Vec<Address>,
    /// The permission bits of Unix sockets; 660 opens them to the group
    #[arg(long, value_name = "OCTAL", env = "MODEGATE_SOCKET_MODE", default_value = "600", value_parser = permission_bits)]
    socket_mode: u32,
    /// Serve /metrics, /livez and /readyz at HOST:PORT
    #[arg(long, value_name = "ADDR", env = "MODEGATE_HTTP")]
    http: Option<String>,
    /// Stop when stdin closes, so that the sidecar ends with the program that started it
    #[arg(long, env = "MODEGATE_UNTIL_STDIN_CLOSES", value_parser = BoolishValueParser::new())]
    until_stdin_closes: bool,
    /// How the log on stderr is written
    #[arg(long, env = "MODEGATE_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// error, warn, info or debug
    #[arg(long, value_name = "LEVEL", env = "MODEGATE_LOG_LEVEL", default_value = "info")]
    log_level: tracing::Level,
    /// The PEM certificate chain for TCP listeners
    #[arg(
        long,
        value_name = "FILE",
        env = "MODEGATE_TLS_CERT",
        requires = "tls_key",
        help_heading = "Access"
    )]
    tls_cert: Option<PathBuf>,
    /// Its PEM private key
    #[arg(
        long,
        value_name = "FILE",
        env = "MODEGATE_TLS_KEY",
        requires = "tls_cert",
        help_heading = "Access"
    )]
    tls_key: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Access")]
    token: TokenFlag,
    /// Threads that answer calls [default: one a core, up to 4]
    #[arg(long, value_name = "N", env = "MODEGATE_THREADS", value_parser = range(1, 256), help_heading = "Limits")]
    threads: Option<usize>,
    /// Past this many, the idlest connection is closed
    #[arg(long, value_name = "N", env = "MODEGATE_MAX_CONNECTIONS", default_value = "1024")]
    #[arg(value_parser = range(1, 1 << 20), help_heading = "Limits")]
    max_connections: usize,
    /// Past this much memory in calls, the greediest connection is refused or closed
    #[arg(long, value_name = "N", env = "MODEGATE_MAX_BUFFERED_MIB", default_value = "128")]
    #[arg(value_parser = range(17, 1 << 20), help_heading = "Limits")]
    max_buffered_mib: usize,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    audit: AuditFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Serve {
    pub fn run(self) -> Outcome {
        // Lines are dropped while nobody reads them, since waiting would stop the server.
        let stderr = Mutex::new(Stream::new(io::stderr())?);
        let log = tracing_subscriber::fmt().with_writer(stderr).with_max_level(self.log_level);
        let log = log.with_target(false).log_internal_errors(false);
        match self.log_format {
            LogFormat::Text => log.init(),
            LogFormat::Json => log.json().flatten_event(true).init(),
        }
        let settings = self.settings()?;
        let mut options = self.policy.options()?;
        options.guarded.extend(self.guarded(&settings.listen));
        let engine = self.audit.engine(options, io::stdout())?;
        self.load_policies(&engine)?;
        if self.audit.shadow {
            tracing::warn!("in shadow: every call is allowed");
        }
        server::serve(engine, settings)?;
        Ok(ExitCode::SUCCESS)
    }

    fn settings(&self) -> Result<Settings, Box<dyn Error>> {
        let listen = match self.listen.as_slice() {
            [] => vec![
                Address::per_user()
                    .ok_or("there is no home folder for the default socket; pass --listen")?,
            ],
            given => given.to_vec(),
        };
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Settings {
            run_flags: self.run_flags(&listen),
            listen,
            socket_mode: self.socket_mode,
            http: self.http.clone(),
            access: Access::new(
                self.tls_cert.as_deref().zip(self.tls_key.as_deref()),
                self.token.token()?,
            )?,
            threads: self.threads.unwrap_or_else(|| cores().min(MAX_DEFAULT_THREADS)),
            max_connections: self.max_connections,
            max_buffered_bytes: self.max_buffered_mib.saturating_mul(1 << 20),
            until_stdin_closes: self.until_stdin_closes,
        })
    }

    /// Whoever replaces a socket or the credentials can answer in the server's place.
    fn guarded(&self, listen: &[Address]) -> Vec<PathBuf> {
        let credentials = [&self.tls_cert, &self.tls_key, &self.token.token_file];
        let sockets = listen.iter().filter_map(Address::socket).map(PathBuf::from);
        sockets.chain(credentials.into_iter().flatten().cloned()).collect()
    }

    /// All but `--workspace`, which depends on the call. `None` if a path is not UTF-8.
    fn run_flags(&self, listen: &[Address]) -> Option<Vec<String>> {
        let Self { policy, audit, .. } = self;
        let log = audit.audit_log.clone().filter(|log| log != Path::new("-"));
        let paths = [
            ("global-dir", policy.global_dir.as_slice()),
            ("ceiling", policy.ceiling.as_slice()),
            ("tools", policy.tools.as_slice()),
            ("allow-read", &policy.allow_read),
            ("allow-write", &policy.allow_write),
            ("audit-log", log.as_slice()),
            ("guard", &self.guarded(listen)),
        ];
        let mut flags = Vec::new();
        for (name, values) in paths {
            for value in values {
                flags.push(format!("--{name}={}", path::absolute(value).ok()?.to_str()?));
            }
        }
        flags.extend(policy.brand.iter().map(|brand| format!("--brand={brand}")));
        if audit.local_audit_log {
            flags.push("--local-audit-log".into());
        }
        if audit.shadow {
            flags.push("--shadow".into());
        }
        Some(flags)
    }

    /// A server with no good policy to fall back on does not start.
    fn load_policies(&self, engine: &Engine) -> Result<(), Box<dyn Error>> {
        for workspace in engine.served() {
            let root = Plain(workspace.root().as_str());
            let snapshot = workspace.snapshot();
            let policy =
                snapshot.policy.as_ref().map_err(|fault| format!("{root}: {}", refusal(fault)))?;
            match self.log_format {
                LogFormat::Text => tell_diagnostics(policy.diagnostics()),
                LogFormat::Json => {
                    policy.diagnostics().iter().for_each(|found| tracing::warn!("{found}"))
                }
            }
            let modes = policy.modes().len();
            let revision = policy.revision();
            tracing::info!(workspace = %root, modes, %revision, "policy loaded");
        }
        Ok(())
    }
}

fn range(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

fn permission_bits(text: &str) -> Result<u32, &'static str> {
    u32::from_str_radix(text, 8)
        .ok()
        .filter(|bits| *bits <= 0o777)
        .ok_or("expected octal permission bits, such as 660")
}
