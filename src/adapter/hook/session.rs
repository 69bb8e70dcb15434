//! Confines the commands of a Claude Code session without rewriting them, so that its permission
//! rules, its prompts and `cd` work as ever.
//!
//! At the session's start a hook adds a line to the script that Claude Code runs before each command.
//! That line knows the command but not the agent or the verdict, so the hook that judges the command
//! leaves a ticket for it in the state folder.

use std::{
    env,
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    process,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

use crate::adapter::quote;
use crate::decision::Finding;
use crate::input::if_present;

/// The events that [`Event`] is read from.
pub(in crate::adapter) const EVENTS: [&str; 3] = ["SessionStart", "Stop", "SubagentStop"];

/// A link to the script that holds the session's line.
const SCRIPT_LINK: &str = "script";
/// The extensions of tickets.
const WAITING: &str = "waiting";
const RETIRED: &str = "retired";
/// A command in the background may not have started yet when its agent's turn ends.
const RETIRED_FOR: Duration = Duration::from_mins(10);
/// A retired ticket soon stops binding other commands than its own, since those may be a person's.
const RETIRED_BINDS_ALL_FOR: Duration = Duration::from_secs(10);
const IDLE_SESSIONS_KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// The start of a session, or the end of an agent's turn.
#[derive(Deserialize)]
pub struct Event {
    session_id: String,
    hook_event_name: String,
    #[serde(default)]
    agent_id: String,
}

/// How to confine a command.
#[derive(Serialize, Deserialize)]
pub(super) struct Terms {
    /// For `modegate run`.
    pub flags: Vec<String>,
    /// Of the policy that judged it. Under any other, its mode might be wider.
    pub revision: String,
    /// What a person has agreed to.
    pub approved: Vec<Finding>,
}

/// A command that the hook has let through, or asked about.
#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    pub agent: String,
    pub command: String,
    /// With none, it runs unconfined.
    pub terms: Option<Terms>,
}

pub struct Session {
    folder: PathBuf,
}

/// A ticket and its file.
type Filed = (PathBuf, Ticket);

/// How one script must run.
#[derive(Default)]
pub struct Claim {
    /// The flags of each `modegate run` to put round it, outermost first. With none, it runs
    /// unconfined.
    pub runs: Vec<Vec<String>>,
    pub approved: Vec<Finding>,
    /// The ticket that is used up, if it is clear which.
    ticket: Option<PathBuf>,
}

impl Terms {
    pub fn run_flags(&self) -> Vec<String> {
        self.flags.iter().cloned().chain([format!("--revision={}", self.revision)]).collect()
    }
}

impl Event {
    pub fn is_start(&self) -> bool {
        self.hook_event_name == "SessionStart"
    }

    pub fn handle(&self, state_folder: &Path) -> io::Result<()> {
        let session = Session::of(state_folder, &self.session_id);
        if !self.is_start() {
            return session.retire(&self.agent_id);
        }
        // Claude Code reads a session's scripts only from the folder of its name.
        let is_read = |script: &PathBuf| {
            script.parent().is_some_and(|folder| folder.ends_with(&self.session_id))
        };
        let script = env::var_os("CLAUDE_ENV_FILE").map(PathBuf::from);
        let Some(script) = script.filter(is_read) else { return Ok(()) };
        remove_older(&state_folder.join("sessions"), IDLE_SESSIONS_KEPT_FOR);
        session.wire(&script)
    }
}

impl Session {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn of(state_folder: &Path, id: &str) -> Self {
        Self::at(state_folder.join("sessions").join(blake3::hash(id.as_bytes()).to_hex().as_str()))
    }

    /// The session with this id, if its shell is sure to ask for tickets.
    pub(super) fn wired(state_folder: &Path, id: &str) -> Option<Self> {
        let session = Self::of(state_folder, id);
        let script = fs::read_to_string(session.folder.join(SCRIPT_LINK)).ok()?;
        script.contains(&session.line().ok()?).then_some(session)
    }

    /// Unless the command may run unconfined, the shell replaces itself with a confined one that runs
    /// the same script. The variable keeps that one from doing so again, and no program inherits it.
    fn line(&self) -> io::Result<String> {
        let quoted =
            |path: &Path| path.to_str().map(quote::always).ok_or(ErrorKind::InvalidFilename);
        let program = quoted(&env::current_exe()?)?;
        let folder = quoted(&self.folder)?;
        let words = r#""$0" "${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}""#;
        Ok(format!(
            "if [ \"${{MODEGATE_SESSION-}}\" != {folder} ]; then MODEGATE_SESSION={folder}; \
             {program} hook shell --check -- {folder} {words} || \
             {{ export MODEGATE_SESSION; unset MODEGATE_SHADOW; \
             exec {program} hook shell -- {folder} {words}; exit 126; }}; fi; \
             typeset +x MODEGATE_SESSION\n"
        ))
    }

    fn wire(&self, script: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let line = self.line()?;
        if !if_present(fs::read_to_string(script))?.is_some_and(|text| text.contains(&line)) {
            let mut file = File::options().append(true).create(true).open(script)?;
            file.write_all(format!("\n{line}").as_bytes())?;
        }
        let link = self.folder.join(SCRIPT_LINK);
        if_present(fs::remove_file(&link))?;
        std::os::unix::fs::symlink(script, link)
    }

    pub(super) fn leave(&self, ticket: &Ticket) -> io::Result<()> {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let draft = self.folder.join(format!("{now}-{}", process::id()));
        File::create_new(&draft)?.write_all(&serde_json::to_vec(ticket)?)?;
        fs::rename(&draft, draft.with_extension(WAITING))
    }

    /// Newest first.
    fn tickets(&self, extension: &str) -> io::Result<Vec<Filed>> {
        let mut tickets: Vec<Filed> = Vec::new();
        for entry in if_present(fs::read_dir(&self.folder))?.into_iter().flatten() {
            let path = entry?.path();
            if path.extension().is_none_or(|own| own != extension) {
                continue;
            }
            if extension == RETIRED && is_older(&path, RETIRED_FOR) {
                fs::remove_file(path).ok();
            } else if let Some(json) = if_present(fs::read(&path))? {
                tickets.push((path, serde_json::from_slice(&json)?));
            }
        }
        tickets.sort_by(|(one, _), (other, _)| other.cmp(one));
        Ok(tickets)
    }

    /// Sets aside the tickets that an agent has not used, such as those that a person refused.
    fn retire(&self, agent: &str) -> io::Result<()> {
        for (path, _) in self.tickets(WAITING)?.iter().filter(|(_, ticket)| ticket.agent == agent) {
            // Another line's hook may be doing the same.
            let touched = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
            if_present(touched.and_then(|()| fs::rename(path, path.with_extension(RETIRED))))?;
        }
        Ok(())
    }

    /// How the script that Claude Code built round a command must run.
    ///
    /// If agents in different modes await the same command, it is held to them all. If no ticket is
    /// for it, another hook may have rewritten it, so it is held to every ticket there is. With no
    /// ticket at all, it is a person's own command.
    pub fn claim(&self, script: &str) -> io::Result<Claim> {
        let mut others = Vec::new();
        for extension in [WAITING, RETIRED] {
            let (own, mut rest): (Vec<_>, Vec<_>) =
                self.tickets(extension)?.into_iter().partition(|(_, ticket)| ticket.is_for(script));
            if !own.is_empty() {
                return Ok(Claim::by(&own));
            }
            rest.retain(|(path, _)| extension == WAITING || !is_older(path, RETIRED_BINDS_ALL_FOR));
            others.extend(rest);
        }
        Ok(Claim { runs: Claim::by(&others).runs, ..Claim::default() })
    }
}

impl Claim {
    /// For a script that may be any of these: it gets every mode, and what all have approved.
    fn by(tickets: &[Filed]) -> Self {
        let mut claim = Self::default();
        let mut all_terms = tickets.iter().filter_map(|(_, ticket)| ticket.terms.as_ref());
        if let Some(newest) = all_terms.next() {
            claim.runs.push(newest.run_flags());
            claim.approved.clone_from(&newest.approved);
            for terms in all_terms {
                if terms.flags != newest.flags && !claim.runs.contains(&terms.flags) {
                    claim.runs.push(terms.flags.clone());
                }
                claim.approved.retain(|finding| terms.approved.contains(finding));
            }
        }
        if let Some((path, newest)) = tickets.first()
            && tickets.iter().all(|(_, ticket)| ticket.can_replace(newest))
        {
            claim.ticket = Some(path.clone());
        }
        claim
    }

    /// In Claude Code's own sandbox this fails, and the ticket lasts until the agent's turn ends.
    pub fn use_up(&self) {
        if let Some(ticket) = &self.ticket {
            fs::remove_file(ticket).ok();
        }
    }
}

impl Ticket {
    /// Another agent's ticket cannot, since it is retired when that agent's turn ends.
    fn can_replace(&self, other: &Self) -> bool {
        let [own, others] = [self, other]
            .map(|ticket| ticket.terms.as_ref().map(|terms| (&terms.flags, &terms.approved)));
        self.agent == other.agent && own == others
    }

    /// The script ends in `eval COMMAND [< /dev/null] && pwd -P >| FILE`.
    fn is_for(&self, script: &str) -> bool {
        let Some((head, _)) = script.rsplit_once(" && pwd -P >| ") else { return false };
        let head = head.strip_suffix(" < /dev/null").unwrap_or(head);
        [quote::always(&self.command), self.command.clone()]
            .iter()
            .filter_map(|word| head.strip_suffix(word))
            .any(|rest| rest.ends_with("eval "))
    }
}

/// Removes what has not changed for `age` from a folder, as far as it can.
pub(super) fn remove_older(folder: &Path, age: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if is_older(&path, age) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).ok();
        }
    }
}

fn is_older(path: &Path, age: Duration) -> bool {
    let changed = path.symlink_metadata().and_then(|metadata| metadata.modified());
    changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|elapsed| elapsed > age))
}
