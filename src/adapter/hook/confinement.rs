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
    ///
    /// An agent must gain nothing by making this `None`, so odd input is an error instead.
    pub fn new(
        payload: &Payload<'_>,
        start: &Path,
        flags: &Flags,
        mode: &str,
    ) -> serde_json::Result<Option<Self>> {
        let input: Map<String, Value> = serde_json::from_str(&payload.arguments)?;
        let command = input.get("command").and_then(Value::as_str).map(String::from);
        let Some((command, state_folder)) = command.zip(state_folder()) else { return Ok(None) };
        let is_alone = || rival(payload.runtime, start).is_none();
        let way = match payload.runtime {
            Runtime::ClaudeCode => Session::wired(&state_folder, &payload.session).map(Way::Shell),
            Runtime::Codex if !is_only_a_patch(&command) && is_alone() => Some(Way::Rewrite(input)),
            // Gemini puts the command in parentheses, which a stray `)` would close early. As text,
            // a command that does not parse is unclear.
            Runtime::Gemini if shell::analyse(&command).is_ok() && is_alone() => {
                Some(Way::Rewrite(input))
            }
            Runtime::Codex | Runtime::Gemini | Runtime::Copilot | Runtime::Cursor => None,
        };
        let Some(way) = way.filter(|_| confine::check().is_ok()) else { return Ok(None) };
        let flags = flags.without(&NOT_FOR_RUN);
        Ok(Some(Self { flags, mode: mode.into(), state_folder, command, way }))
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
        if quote::always(&self.command).len() > MAX_QUOTED_BYTES {
            let limit = MAX_QUOTED_BYTES >> 10;
            let advice = "Split it, or write long text with a file tool.";
            return Err(format!("it is over the limit of {limit} KiB. {advice}").into());
        }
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

/// Codex carries out such a command itself, with no shell, and its text shows all that it does.
fn is_only_a_patch(command: &str) -> bool {
    let mut lines = command.trim_end().lines();
    let start = lines.next().and_then(|line| line.strip_prefix("apply_patch <<'"));
    let is_word = |tag: &&str| tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let Some(tag) = start.and_then(|rest| rest.strip_suffix('\'')).filter(is_word) else {
        return false;
    };
    lines.any(|line| line == tag) && lines.next().is_none()
}
