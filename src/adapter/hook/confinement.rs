//! Has a runtime's command run under `modegate run`.

use std::{
    env,
    error::Error,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use super::session::{Session, Terms, Ticket};
use super::{Payload, Reply};
use crate::adapter::install::{Flags, rival};
use crate::adapter::{Runtime, quote};
use crate::approval::Store;
use crate::decision::Answer;
use crate::workspace::state_folder;
use crate::{confine, shell};

/// Linux passes no argument over 128 KiB, and a rewritten command holds the original twice.
const MAX_QUOTED_BYTES: usize = 56 << 10;

/// The flags of a hook that `modegate run` does not have, or gets afresh.
const NOT_FOR_RUN: [&str; 7] =
    ["deadline", "fallback-mode", "mode", "require", "tls-ca", "token-file", "wait-for-approval"];

/// A sure way to confine the command of one call.
pub struct Confinement {
    flags: Flags,
    mode: String,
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
    /// `None` unless the command is certain to run as [`Self::arrange`] says. The agent was started
    /// in `start`, and `flags` are the hook's.
    pub fn new(payload: &Payload<'_>, start: &Path, flags: &Flags, mode: &str) -> Option<Self> {
        let state_folder = state_folder()?;
        let input: Map<String, Value> = serde_json::from_str(&payload.arguments).ok()?;
        let command = input.get("command")?.as_str()?.to_owned();
        let can_rewrite = || {
            quote::always(&command).len() <= MAX_QUOTED_BYTES
                && rival(payload.runtime, start).is_none()
        };
        let way = match payload.runtime {
            Runtime::ClaudeCode => Way::Shell(Session::wired(&state_folder, &payload.session)?),
            Runtime::Codex if can_rewrite() => Way::Rewrite(input),
            // Gemini puts the command in parentheses, which a stray `)` would close early.
            Runtime::Gemini if can_rewrite() && shell::analyse(&command).is_ok() => {
                Way::Rewrite(input)
            }
            Runtime::Codex | Runtime::Gemini | Runtime::Copilot | Runtime::Cursor => return None,
        };
        confine::check().ok()?;
        Some(Self {
            flags: flags.without(&NOT_FOR_RUN),
            mode: mode.into(),
            state_folder,
            command,
            way,
        })
    }

    /// Sees to it that a command which may yet run does so as it was judged.
    pub(super) fn arrange(
        &self,
        payload: &Payload<'_>,
        answer: &Answer,
        reply: Reply,
    ) -> Result<Reply, Box<dyn Error>> {
        let terms = answer.confine.then(|| self.terms(payload, answer)).transpose()?;
        match (&self.way, terms) {
            (Way::Shell(session), terms) => {
                let agent = payload.agent_id.clone();
                session.leave(&Ticket { agent, command: self.command.clone(), terms })?;
                Ok(reply)
            }
            (Way::Rewrite(input), Some(terms)) => {
                let mut flags = terms.run_flags();
                flags.extend(answer.approval_id.iter().map(|id| format!("--approval={id}")));
                let mut input = input.clone();
                input.insert("command".into(), self.rewritten(payload.runtime, flags)?.into());
                Ok(Reply::Confine(input.into()))
            }
            (Way::Rewrite(_), None) => Ok(reply),
        }
    }

    fn terms(&self, payload: &Payload<'_>, answer: &Answer) -> Result<Terms, Box<dyn Error>> {
        let mut flags = self.flags.words();
        let mut add = |name: &str, value: &str| {
            if !value.is_empty() {
                flags.push(format!("--{name}={value}"));
            }
        };
        add("mode", &self.mode);
        add("runtime", payload.runtime.name());
        add("trace-id", &payload.session);
        add("agent-type", &payload.agent_type);
        if payload.is_typed_main_agent() {
            add("within", &self.mode);
        }
        if payload.runtime == Runtime::ClaudeCode {
            // Its shell writes its new folder there.
            add("allow-write", &env::var("CLAUDE_CODE_TMPDIR").unwrap_or_default());
        }
        let approved = match &answer.approval_id {
            Some(id) if answer.decision.is_allowed() => {
                Store::new(&self.state_folder).used(id)?.findings
            }
            // After "ask", the command runs only if the person agrees to these.
            _ => answer.decision.findings().to_vec(),
        };
        let revision = answer.revision.ok_or("no policy judged it")?.to_string();
        Ok(Terms { flags, revision, approved })
    }

    /// The original follows `exit`, so it never runs. It is there for the runtime's own rules, which
    /// go on to forbid it or to prompt for it as they would have.
    fn rewritten(&self, runtime: Runtime, flags: Vec<String>) -> Result<String, Box<dyn Error>> {
        let program = env::current_exe()?;
        let program = program.to_str().ok_or("modegate's path is not UTF-8")?;
        let words = [program, "run"].into_iter().chain(flags.iter().map(String::as_str));
        let words: Vec<_> =
            words.chain(["--", "bash", "-c", &self.command]).map(quote::word).collect();
        // Codex applies no rule to a line with `unset`. Gemini would offer to always allow `env`.
        let enforcing = if runtime == Runtime::Codex {
            "env -u MODEGATE_SHADOW"
        } else {
            "unset MODEGATE_SHADOW;"
        };
        Ok(format!("{enforcing} {}; exit\n{}", words.join(" "), self.command))
    }
}
