//! `modegate console`.

use std::{
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    process::ExitCode,
};

use super::{Outcome, flags::PolicyFlags, tell};
use crate::console::Console;
use crate::manage::ManageError;
use crate::report::Logs;

const EXAMPLES: &str = "\
Examples:
  modegate console
  modegate console --listen 127.0.0.1:7070 --audit-log /var/log/modegate.jsonl";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Edit modes, watch decisions and answer approvals in a browser
    #[command(after_help = EXAMPLES)]
    Console(Box<Flags>),
}

#[derive(clap::Args)]
pub(super) struct Flags {
    /// A loopback address and port [default: 127.0.0.1, on a free port]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// The log that Activity shows; repeatable, oldest first [default: the local audit log]
    #[arg(long, value_name = "FILE", env = "MODEGATE_AUDIT_LOG")]
    audit_log: Vec<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
}

/// A name could lead anywhere, so only `localhost` is taken, and it is not looked up.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.replacen("localhost:", "127.0.0.1:", 1);
    text.parse().map_err(|_| "write an address and a port, such as 127.0.0.1:7070")
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Console(flags) = self;
        let options = flags.policy.options_for_writing()?;
        if options.workspaces.len() > 1 {
            return Err("name one workspace".into());
        }
        let logs = if flags.audit_log.is_empty() {
            Logs::local(options.state_folder.as_ref().ok_or(ManageError::NoHome)?)
        } else {
            Logs::new(flags.audit_log)
        };
        #[cfg(target_os = "linux")]
        crate::system::memory::hide()?;
        let address = flags.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
        let (console, listener) = Console::bind(address, options, logs)?;
        writeln!(io::stdout(), "{}", console.url())?;
        tell("Open this address in a browser, and keep it from agents. Press Ctrl-C to stop.");
        console.serve(listener)?;
        Ok(ExitCode::SUCCESS)
    }
}
