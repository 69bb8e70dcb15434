//! Has a runtime's command run under `modegate run`.

use std::{env, error::Error, path::PathBuf};

use serde_json::{Map, Value};

use super::session::{Session, Terms, Ticket};
use super::{Payload, Reply};
use crate::adapter::{Runtime, quote};
use crate::approval::Store;
use crate::decision::Answer;
use crate::{confine, shell};

/// Linux passes no argument over 128 KiB, and a rewritten command holds the original twice.
const MAX_QUOTED_BYTES: usize = 56 << 10;

/// A sure way to confine the command of one call.
pub struct Confinement {
    /// For `modegate run`, with the mode among them.
    flags: Vec<String>,
    state_folder: PathBuf,
    command: String,
    way: Way,
}

enum Way {
    /// Claude Code's shell asks modegate how to run each command, which stays as it is.
    Shell(Session),
    /// The hook replaces the command in this input.
    Rewrite(Map<String, Value>),
}

impl Confinement {
    /// `None` unless the command is certain to run as [`Self::arrange`] says.
    pub fn new(payload: &Payload<'_>, flags: Vec<String>, state_folder: PathBuf) -> Option<Self> {
        let input: Map<String, Value> = serde_json::from_str(&payload.arguments).ok()?;
        let command = input.get("command")?.as_str()?.to_owned();
        confine::check().ok()?;
        let fits = || quote::always(&command).len() <= MAX_QUOTED_BYTES;
        let way = match payload.runtime {
            Runtime::ClaudeCode => Way::Shell(Session::wired(&state_folder, &payload.session)?),
            Runtime::Codex if fits() => Way::Rewrite(input),
            // Gemini puts the command in parentheses, which a stray `)` would close early.
            Runtime::Gemini if fits() && shell::analyse(&command).is_ok() => Way::Rewrite(input),
            Runtime::Codex | Runtime::Gemini | Runtime::Copilot | Runtime::Cursor => return None,
        };
        Some(Self { flags, state_folder, command, way })
    }

    /// Sees to it that a command which may yet run does so as it was judged.
    pub(super) fn arrange(
        &self,
        payload: &Payload<'_>,
        answer: &Answer,
        reply: Reply,
    ) -> Result<Reply, Box<dyn Error>> {
        match &self.way {
            Way::Shell(session) => {
                let terms = answer.confine.then(|| self.terms(payload, answer)).transpose()?;
                let agent = payload.agent_id.clone();
                session.leave(&Ticket { agent, command: self.command.clone(), terms })?;
                Ok(reply)
            }
            Way::Rewrite(input) if answer.confine => {
                let mut input = input.clone();
                input.insert("command".into(), self.rewritten(payload, answer)?.into());
                Ok(Reply::Confine(input.into()))
            }
            Way::Rewrite(_) => Ok(reply),
        }
    }

    fn run_flags(&self, payload: &Payload<'_>) -> Vec<String> {
        let mut flags = self.flags.clone();
        let mut add = |name: &str, value: &str| {
            if !value.is_empty() {
                flags.push(format!("--{name}={value}"));
            }
        };
        add("runtime", payload.runtime.name());
        add("trace-id", &payload.session);
        add("agent-type", &payload.agent_type);
        if payload.is_typed_main_agent() {
            let mode = self.flags.iter().skip_while(|flag| *flag != "--mode").nth(1);
            add("within", mode.map_or("", String::as_str));
        }
        if payload.runtime == Runtime::ClaudeCode {
            // Its shell writes its new folder there.
            add("allow-write", &env::var("CLAUDE_CODE_TMPDIR").unwrap_or_default());
        }
        flags
    }

    fn terms(&self, payload: &Payload<'_>, answer: &Answer) -> Result<Terms, Box<dyn Error>> {
        // After "ask", the command runs only if the person agrees to these findings.
        let approved = match &answer.approval_id {
            Some(id) if answer.decision.is_allowed() => {
                Store::new(&self.state_folder).used(id)?.findings
            }
            _ => answer.decision.findings().to_vec(),
        };
        Ok(Terms { flags: self.run_flags(payload), approved })
    }

    /// The original follows `exit`, so it never runs. It is there for the runtime's own rules, which
    /// go on to forbid it or to prompt for it as they would have.
    fn rewritten(&self, payload: &Payload<'_>, answer: &Answer) -> Result<String, Box<dyn Error>> {
        let program = env::current_exe()?;
        let mut words = vec![program.to_str().ok_or("modegate's path is not UTF-8")?.to_owned()];
        words.push("run".into());
        words.extend(self.run_flags(payload));
        words.extend(answer.approval_id.iter().map(|id| format!("--approval={id}")));
        words.extend(["--", "bash", "-c", &self.command].map(String::from));
        let words: Vec<_> = words.iter().map(|word| quote::word(word)).collect();
        // Codex applies no rule to a line with `unset`. Gemini would offer to always allow `env`.
        let enforcing = if payload.runtime == Runtime::Codex {
            "env -u MODEGATE_SHADOW"
        } else {
            "unset MODEGATE_SHADOW;"
        };
        Ok(format!("{enforcing} {}; exit\n{}", words.join(" "), self.command))
    }
}
