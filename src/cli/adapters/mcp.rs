//! `modegate mcp`.

use std::{env, process};

use clap::builder::NonEmptyStringValueParser;

use super::{AgentFlags, Outcome};
use crate::adapter::mcp::{self, Proxy};
use crate::call::Call;
use crate::decision::Finding;
use crate::text::Quoted;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  modegate mcp --mode architect --name filesystem -- npx @modelcontextprotocol/server-filesystem .")]
pub(in crate::cli) struct Mcp {
    /// The server's name in modes; `filesystem` has its reads and edits judged too
    #[arg(long, value_name = "SERVER", env = "MODEGATE_NAME", value_parser = NonEmptyStringValueParser::new())]
    name: String,
    /// The command that starts the server
    #[arg(last = true, required = true)]
    command: Vec<String>,
    #[command(flatten)]
    agent: AgentFlags,
}

impl Mcp {
    pub fn run(self) -> Outcome {
        let (program, arguments) = self.command.split_first().ok_or("no command is given")?;
        let cwd = env::current_dir()?.into_os_string().into_string();
        let cwd = cwd.map_err(|_| "the current folder's name is not UTF-8")?;
        let agent = self.agent;
        let wait = agent.wait();
        let gate = agent.gate.gate()?;
        // Without `--mode`, each call gets the mode that is chosen at that moment.
        let authorize = move |call: Call<'_>| match agent.mode(&gate) {
            Ok(Some(mode)) => gate.authorize(&Call { mode: &mode, ..call }),
            Ok(None) => Finding::invalid_call(agent.no_mode()).into(),
            Err(cause) => Finding::invalid_call(cause).into(),
        };
        let proxy = Proxy::new(&self.name, &self.command, &cwd, authorize).with_wait(wait);
        let mut server = process::Command::new(program);
        // The sidecar's token is not the server's to know.
        server.args(arguments).env_remove("MODEGATE_TOKEN");
        let code = mcp::run(proxy, &mut server);
        Ok(code
            .map_err(|cause| format!("the server {} cannot be run: {cause}", Quoted(program)))?
            .into())
    }
}
