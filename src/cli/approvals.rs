//! `modegate approvals`, `approve` and `reject`.

use std::{
    collections::HashSet,
    io::{self, Write},
    process::ExitCode,
    thread,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use super::{Outcome, tell};
use crate::approval::{Request, Response, Status, Store, describe};
use crate::engine::{audit::Via, respond};
use crate::text::{Plain, PlainPath};
use crate::workspace::Options;

const LOOK_EVERY: Duration = Duration::from_millis(250);

const EXAMPLES: &str = r#"Examples:
  modegate approvals --follow
  modegate approve k7m2x9qa --for 1h
  modegate reject k7m2x9qa --reason "Open a pull request instead.""#;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// List the calls that wait for a person's approval
    #[command(after_help = EXAMPLES)]
    Approvals(List),
    /// Let a waiting call through
    #[command(after_help = EXAMPLES)]
    Approve {
        /// The request's id
        id: String,
        /// Allow the same call for this long, such as 1h, and not just once
        #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
        time: Option<Duration>,
    },
    /// Refuse a waiting call, or take back an approval
    #[command(after_help = EXAMPLES)]
    Reject {
        /// The request's id
        id: String,
        /// What to tell the agent
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
    },
}

#[derive(clap::Args)]
pub(super) struct List {
    /// Print a JSON array; with --follow, one object a line
    #[arg(long)]
    json: bool,
    /// Keep running, and print each new request
    #[arg(long)]
    follow: bool,
    /// Include those that are answered and have not expired
    #[arg(long)]
    all: bool,
}

impl Command {
    pub fn run(self) -> Outcome {
        let options = Options::from_environment();
        let (id, response) = match &self {
            Self::Approvals(list) => return list.run(&Store::of(&options)?),
            Self::Approve { id, time: None } => (id, Response::ApproveOnce),
            Self::Approve { id, time: Some(time) } => (id, Response::ApproveFor(*time)),
            Self::Reject { id, reason } => {
                (id, Response::Reject { reason: reason.as_deref().unwrap_or_default() })
            }
        };
        let request = respond(&options, &id.trim().to_lowercase(), response, Via::Terminal)?;
        write_request(&request, &mut io::stdout())?;
        Ok(ExitCode::SUCCESS)
    }
}

impl List {
    fn run(&self, store: &Store) -> Outcome {
        let listing = store.list()?;
        for file in &listing.damaged {
            tell(format_args!("modegate: {} is damaged, and grants nothing", PlainPath(file)));
        }
        let requests = self.wanted(listing.requests);
        let out = &mut io::stdout();
        if self.follow {
            return self.follow(store, out);
        } else if self.json {
            writeln!(out, "{:#}", requests.iter().map(as_json).collect::<Value>())?;
        } else if requests.is_empty() {
            writeln!(out, "Nothing is waiting for approval.")?;
        } else {
            requests.iter().try_for_each(|request| self.write(request, out))?;
            writeln!(out, "Answer with `modegate approve ID` or `modegate reject ID`.")?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn follow(&self, store: &Store, out: &mut impl Write) -> Outcome {
        tell("modegate: waiting for requests; press Ctrl-C to stop");
        let mut shown = HashSet::new();
        loop {
            let requests = self.wanted(store.list()?.requests);
            let name = |request: &Request| (request.id.clone(), request.status);
            for request in requests.iter().filter(|request| !shown.contains(&name(request))) {
                self.write(request, out)?;
            }
            shown = requests.iter().map(name).collect();
            thread::sleep(LOOK_EVERY);
        }
    }

    fn wanted(&self, mut requests: Vec<Request>) -> Vec<Request> {
        requests.retain(|request| self.all || request.status == Status::Pending);
        requests
    }

    fn write(&self, request: &Request, out: &mut impl Write) -> io::Result<()> {
        if self.json {
            return writeln!(out, "{}", as_json(request));
        }
        write_request(request, out)?;
        writeln!(out)
    }
}

fn as_json(request: &Request) -> Value {
    json!({
        "id": request.id,
        "status": request.status,
        "requested": humantime::format_rfc3339_seconds(request.requested).to_string(),
        "expires": humantime::format_rfc3339_seconds(request.expires).to_string(),
        "mode": request.mode,
        "within": request.within,
        "workspace": request.workspace,
        "cwd": request.cwd,
        "runtime": request.runtime,
        "tool": request.tool,
        "actions": request.actions,
        "abridged": request.abridged,
        "findings": request.findings,
        "answered_by": request.answered_by,
        "reason": request.reason,
    })
}

fn write_request(request: &Request, out: &mut impl Write) -> io::Result<()> {
    let now = SystemTime::now();
    let when = match request.status {
        Status::Pending => format!(" for {}", roughly(now.duration_since(request.requested).ok())),
        Status::ApprovedForATime => {
            format!(", {} left", roughly(request.expires.duration_since(now).ok()))
        }
        Status::ApprovedOnce | Status::Used | Status::Rejected => String::new(),
    };
    writeln!(out, "{}  {}{when}", Plain(&request.id), request.status)?;
    let mut rows = vec![
        ("mode", request.mode.clone()),
        ("within", request.within.join(", ")),
        ("workspace", request.workspace.clone()),
        ("folder", request.folder().unwrap_or_default()),
        ("tool", request.tool.clone()),
    ];
    rows.extend(request.actions.iter().map(describe));
    rows.extend(request.caveat().map(|caveat| ("note", caveat.into())));
    rows.extend(request.findings.iter().map(|finding| {
        let rule = finding.rule.as_ref().map(|rule| format!(" ({}:{})", rule.file, rule.line));
        ("finding", finding.message.clone() + &rule.unwrap_or_default())
    }));
    rows.push(("reason", request.reason.clone()));
    for (mut label, text) in rows {
        // Further lines are indented, so that a command cannot pass for another row or request.
        for line in text.split_terminator('\n') {
            writeln!(out, "  {:11}{}", std::mem::take(&mut label), Plain(line))?;
        }
    }
    Ok(())
}

/// In whole seconds, or from a minute on in whole minutes.
fn roughly(time: Option<Duration>) -> humantime::FormattedDuration {
    let seconds = time.unwrap_or_default().as_secs_f64().round();
    let unit = if seconds < 60.0 { 1.0 } else { 60.0 };
    humantime::format_duration(Duration::from_secs_f64((seconds / unit).round() * unit))
}
