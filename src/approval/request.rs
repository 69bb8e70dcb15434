//! One request, and how it passes from pending to answered, used and expired.

use std::{
    fmt, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::ApprovalError;
use super::asked::{Asked, digest};
use crate::call::{Access, Action, HandOff};
use crate::decision::Finding;

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = HOUR.saturating_mul(24);

/// How long a request waits for a person, and a rejection for its agent.
const WAITS_FOR: Duration = DAY;

/// How long an approval for one call waits for that call, and a used one for `modegate run`.
const USABLE_FOR: Duration = HOUR;

/// Once an agent has heard of a rejection, it stands this long, so that other waiting callers hear
/// of it too. After that the agent may ask again.
const HEARD_REJECTION_STANDS_FOR: Duration = Duration::from_secs(60);

const MAX_APPROVED_TIME: Duration = DAY.saturating_mul(30);
const MAX_REASON_BYTES: usize = 2000;

/// 32 characters, without those that are easily taken for each other.
const ID_ALPHABET: &[u8] = b"23456789abcdefghijkmnpqrstuvwxyz";

/// What a person is asked to approve. It holds no file content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub id: String,
    pub status: Status,
    #[serde(with = "rfc3339")]
    pub requested: SystemTime,
    /// When the status ends.
    #[serde(with = "rfc3339")]
    pub expires: SystemTime,
    pub mode: String,
    pub within: Vec<String>,
    pub workspace: String,
    pub cwd: String,
    pub runtime: String,
    pub tool: String,
    pub confined: bool,
    /// Redacted, as in the audit log.
    pub actions: Vec<Action<'static>>,
    /// Whether `actions` leave out some of what the call would do.
    pub abridged: bool,
    pub findings: Vec<Finding>,
    /// Who answered, if anyone has.
    pub answered_by: String,
    /// Why it was rejected, if it was and the person said.
    pub reason: String,
    /// The log that has the request, and gets its answer.
    pub audit_log: Option<PathBuf>,
    arguments_digest: String,
    command_digests: Vec<String>,
    /// Until then `modegate run` honours the approval, because a call was let through on it.
    #[serde(with = "rfc3339")]
    runs_until: SystemTime,
}

/// Where several requests cover one call, the one whose status comes first speaks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Rejected,
    ApprovedForATime,
    ApprovedOnce,
    Pending,
    /// It was approved once, and that call has been made.
    Used,
}

/// A person's answer.
#[derive(Clone, Copy, Debug)]
pub enum Response<'a> {
    ApproveOnce,
    ApproveFor(Duration),
    Reject { reason: &'a str },
}

impl Request {
    /// `actions` are those of `asked`, redacted.
    pub(super) fn new(
        asked: &Asked<'_>,
        actions: Vec<Action<'static>>,
        audit_log: Option<PathBuf>,
        now: SystemTime,
    ) -> io::Result<Self> {
        Ok(Self {
            id: new_id()?,
            status: Status::Pending,
            requested: now,
            expires: now + WAITS_FOR,
            mode: asked.mode.into(),
            within: asked.call.within.into(),
            workspace: asked.workspace.into(),
            cwd: asked.call.cwd.into(),
            runtime: asked.call.runtime.into(),
            tool: asked.call.tool.into(),
            confined: asked.call.confined,
            abridged: asked.hides_its_target() || actions != asked.actions,
            actions,
            findings: asked.findings.into(),
            answered_by: String::new(),
            reason: String::new(),
            audit_log,
            arguments_digest: asked.arguments_digest(),
            command_digests: asked.command_digests(),
            runs_until: SystemTime::UNIX_EPOCH,
        })
    }

    /// Where relative paths start and commands run, unless that is the workspace's root.
    pub fn folder(&self) -> Option<String> {
        let inner = self.actions.iter().find_map(|action| match action {
            Action::Run { cwd, .. } => cwd.as_deref(),
            _ => None,
        });
        let root = Path::new(&self.workspace);
        let folder: PathBuf = root.join(&self.cwd).join(inner.unwrap_or("")).components().collect();
        (folder != root).then(|| folder.to_string_lossy().into())
    }

    /// What a person should know before trusting what is shown.
    pub fn caveat(&self) -> Option<&'static str> {
        self.abridged.then_some(
            "Not all of the call is shown, since a request keeps no content, inline code or tool \
             arguments. The agent's transcript has the rest.",
        )
    }

    /// Whether the call ran exactly this command.
    pub fn is_for_command(&self, command: &str) -> bool {
        self.command_digests.contains(&digest(command))
    }

    /// Whether this speaks for a call that has the same key.
    pub(super) fn covers(&self, asked: &Asked<'_>, now: SystemTime) -> bool {
        // A rule's line is left out, since it moves with any edit above it.
        let was_shown = |finding: &Finding| {
            self.findings.iter().any(|shown| {
                shown.reason == finding.reason
                    && shown.path == finding.path
                    && shown.message == finding.message
            })
        };
        let has_same_arguments = || self.arguments_digest == asked.arguments_digest();
        now < self.expires
            && asked.findings.iter().all(was_shown)
            && match self.status {
                Status::ApprovedForATime => true,
                Status::Pending | Status::ApprovedOnce | Status::Rejected => has_same_arguments(),
                Status::Used => false,
            }
    }

    /// A person may change an answer until a single use is spent.
    pub(super) fn answer(
        &mut self,
        response: Response<'_>,
        by: &str,
        now: SystemTime,
    ) -> Result<(), ApprovalError> {
        if self.status == Status::Used {
            return Err(ApprovalError::Spent(self.id.clone()));
        }
        let (status, lasts, reason) = match response {
            Response::ApproveOnce => (Status::ApprovedOnce, USABLE_FOR, ""),
            Response::ApproveFor(time) => (Status::ApprovedForATime, time, ""),
            Response::Reject { reason } => (Status::Rejected, WAITS_FOR, reason.trim()),
        };
        if lasts < Duration::from_secs(1) || lasts > MAX_APPROVED_TIME {
            return Err(ApprovalError::BadTime);
        }
        if reason.len() > MAX_REASON_BYTES {
            return Err(ApprovalError::LongReason);
        }
        self.status = status;
        self.expires = now + lasts;
        self.answered_by = by.into();
        self.reason = reason.into();
        self.runs_until = SystemTime::UNIX_EPOCH;
        Ok(())
    }

    /// Notes that a call has been given the person's answer.
    pub(super) fn deliver(&mut self, now: SystemTime) {
        match self.status {
            Status::ApprovedOnce => {
                self.status = Status::Used;
                self.runs_until = now + USABLE_FOR;
                self.expires = self.runs_until;
            }
            Status::ApprovedForATime => self.runs_until = now + USABLE_FOR,
            Status::Rejected => self.expires = self.expires.min(now + HEARD_REJECTION_STANDS_FOR),
            Status::Pending | Status::Used => {}
        }
    }

    pub(super) fn may_run(&self, now: SystemTime) -> bool {
        now < self.runs_until
    }

    pub(super) fn is_kept(&self, now: SystemTime) -> bool {
        now < self.expires || self.may_run(now)
    }
}

impl Status {
    /// Whether a call that the request covers is let through.
    pub fn grants(self) -> bool {
        match self {
            Self::ApprovedOnce | Self::ApprovedForATime => true,
            Self::Pending | Self::Used | Self::Rejected => false,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pending => "pending",
            Self::ApprovedOnce => "approved once",
            Self::ApprovedForATime => "approved for a time",
            Self::Used => "used",
            Self::Rejected => "rejected",
        })
    }
}

/// Random, so that an old `modegate approve ID` can never answer a later request.
fn new_id() -> io::Result<String> {
    let mut bytes = [0; 8];
    getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
    let letters = bytes.iter().filter_map(|&byte| ID_ALPHABET.get(usize::from(byte % 32)));
    Ok(letters.map(|&letter| char::from(letter)).collect())
}

/// An action as a verb and what it acts on, which is users' text.
pub fn describe(action: &Action<'_>) -> (&'static str, String) {
    match action {
        Action::Blind(group) | Action::Use(group) => ("use", format!("the {group} tools")),
        Action::File(access, path) => {
            let verb = match access {
                Access::Read => "read",
                Access::List => "list",
                Access::Write | Access::WriteTree => "edit",
                Access::MakeFolder => "create",
                Access::Remove => "delete",
                Access::MoveAway => "move",
            };
            (verb, path.to_string())
        }
        Action::Move { from, to, .. } => ("move", format!("{from} to {to}")),
        Action::Search(path, _) => ("search", path.to_string()),
        Action::WebSearch => ("search", "the web".to_owned()),
        Action::Discard(what) => ("discard", what.to_string()),
        Action::Run { command, .. } | Action::RunUnread(command) => ("run", command.to_string()),
        Action::Mcp { server, tool: Some(tool) } => ("call", format!("{server}/{tool}")),
        Action::Mcp { server, tool: None } => ("read", format!("the resources of {server}")),
        Action::Browse(url) => ("open", url.to_string()),
        Action::HandOff(HandOff::Switch, mode) => ("switch", format!("to the mode {mode}")),
        Action::HandOff(HandOff::Delegate, mode) => ("start", format!("the mode {mode}")),
        Action::StartAgent(agent_type) => ("start", format!("the agent {agent_type}")),
    }
}

/// A time in UTC, to the microsecond.
pub(crate) mod rfc3339 {
    use std::time::SystemTime;

    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(time: &SystemTime, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&humantime::format_rfc3339_micros((*time).max(SystemTime::UNIX_EPOCH)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<SystemTime, D::Error> {
        humantime::parse_rfc3339(&String::deserialize(from)?).map_err(D::Error::custom)
    }
}
