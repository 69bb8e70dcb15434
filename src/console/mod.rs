//! `modegate console`: a local web page for modes, activity and approvals.
//!
//! Pages are plain HTML forms, rendered here from the same calls that the command line makes. One
//! small script refreshes their live parts.

mod activity;
mod approvals;
mod assets;
mod guard;
mod modes;
mod parts;
mod review;
mod routes;
mod trial;
mod web;

use std::{
    error::Error,
    io,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::Arc,
    thread,
};

use self::{activity::History, guard::Guard, modes::FileList};
use crate::engine::Engine;
use crate::policy::Policy;
use crate::report::Logs;
use crate::workspace::{Options, Workspace};

/// Why a page cannot be shown or a change cannot be made, in words for a person.
type Problem = Box<dyn Error>;

pub struct Console {
    options: Options,
    root: PathBuf,
    guard: Guard,
    history: History,
    files: FileList,
}

impl Console {
    /// Takes the port, which must be on loopback.
    pub fn bind(
        address: SocketAddr,
        options: Options,
        logs: Logs,
    ) -> Result<(Self, TcpListener), Problem> {
        if !address.ip().is_loopback() {
            let advice = "to use it from another machine, forward its port over SSH";
            return Err(format!("{} is not a loopback address; {advice}", address.ip()).into());
        }
        let root = Place::open(options.clone())?.workspace.root().path().into();
        let listener = TcpListener::bind(address)
            .map_err(|cause| format!("cannot listen on {address}: {cause}"))?;
        let guard = Guard::new(listener.local_addr()?)?;
        let history = History::new(logs);
        Ok((Self { options, root, guard, history, files: FileList::default() }, listener))
    }

    /// What to open in a browser. It holds the token.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// Serves until the process is ended.
    pub fn serve(self, listener: TcpListener) -> io::Result<()> {
        let console = Arc::new(self);
        // A long log is then read by the time that someone looks. They are shown any fault.
        let early = Arc::clone(&console);
        thread::spawn(move || early.history.caught_up().is_ok());
        listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes::all(console)).await
        })
    }

    fn place(&self) -> Result<Place, Problem> {
        Place::open(self.options.clone())
    }
}

/// A workspace as it is on disk now. Each request opens its own, as each command does, so that a
/// page never shows the policy from before a save.
struct Place {
    engine: Engine,
    workspace: Arc<Workspace>,
}

impl Place {
    fn open(options: Options) -> Result<Self, Problem> {
        let engine = Engine::new(options)?;
        Ok(Self { workspace: engine.workspace("")?, engine })
    }

    fn policy(&self) -> Result<Arc<Policy>, Problem> {
        Ok(self.workspace.snapshot().policy.clone()?)
    }
}
