//! Leaving, answering and spending requests.

use std::{
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::files::{Folder, Locked};
use super::{ApprovalError, Asked, Request, Response, Status};
use crate::call::Action;
use crate::workspace::Options;

const MAX_REQUESTS: usize = 256;

/// No person reads more than this before approving.
const MAX_REQUEST_BYTES: usize = 128 << 10;

/// The requests of one user, for all workspaces.
pub struct Store {
    folder: Folder,
    now: fn() -> SystemTime,
}

#[derive(Default)]
pub struct Listing {
    /// Oldest first.
    pub requests: Vec<Request>,
    /// Files that cannot be understood, and so grant nothing.
    pub damaged: Vec<PathBuf>,
}

impl Store {
    pub fn new(state_folder: &Path) -> Self {
        Self { folder: Folder(state_folder.join("approvals")), now: SystemTime::now }
    }

    /// The store in the state folder that `options` name.
    pub fn of(options: &Options) -> Result<Self, ApprovalError> {
        options.state_folder.as_deref().map(Self::new).ok_or(ApprovalError::NoHome)
    }

    /// Reads the time from `now`.
    #[must_use]
    pub fn with_clock(self, now: fn() -> SystemTime) -> Self {
        Self { now, ..self }
    }

    /// Spends an approval that covers the call, if there is one, and gives its request.
    pub fn spend(&self, asked: &Asked<'_>) -> Result<Option<Request>, ApprovalError> {
        let key = asked.key();
        if !self.folder.has(&key) {
            return Ok(None);
        }
        let locked = self.lock()?;
        self.deliver(&locked, &key, asked, Status::grants)
    }

    /// The request that speaks for the call: a rejection; else an approval, which is spent; else a
    /// pending one, which is made if need be. `redacted` are the call's actions without content.
    pub fn request(
        &self,
        asked: &Asked<'_>,
        redacted: Vec<Action<'static>>,
        audit_log: Option<&Path>,
    ) -> Result<Request, ApprovalError> {
        let key = asked.key();
        let locked = self.lock()?;
        if let Some(request) = self.deliver(&locked, &key, asked, |_| true)? {
            return Ok(request);
        }
        let request = Request::new(asked, redacted, audit_log.map(Into::into), (self.now)())
            .map_err(self.fault())?;
        let bytes = serde_json::to_vec(&request).map_err(io::Error::from).map_err(self.fault())?;
        if bytes.len() > MAX_REQUEST_BYTES {
            return Err(ApprovalError::TooLarge);
        }
        self.make_room(&locked)?;
        let mut requests = self.read(&key);
        requests.push(request.clone());
        locked.write(&key, requests).map_err(self.fault())?;
        Ok(request)
    }

    /// Gives a person's answer. It counts only if `record` succeeds on the answered request.
    pub fn answer(
        &self,
        id: &str,
        response: Response<'_>,
        by: &str,
        record: impl FnOnce(&Request) -> Result<(), ApprovalError>,
    ) -> Result<Request, ApprovalError> {
        let locked = self.lock()?;
        let now = (self.now)();
        for key in self.keys()? {
            let mut requests = self.read(&key);
            let is_wanted = |request: &&mut Request| request.id == id && now < request.expires;
            if let Some(request) = requests.iter_mut().find(is_wanted) {
                request.answer(response, by, now)?;
                record(request)?;
                let answered = request.clone();
                locked.write(&key, requests).map_err(self.fault())?;
                return Ok(answered);
            }
        }
        Err(ApprovalError::Unknown(id.into()))
    }

    /// Every request that has not expired, answered ones too.
    pub fn list(&self) -> Result<Listing, ApprovalError> {
        let now = (self.now)();
        let mut listing = self.everything()?;
        listing.requests.retain(|request| now < request.expires);
        Ok(listing)
    }

    pub fn find(&self, id: &str) -> Result<Request, ApprovalError> {
        let found = self.list()?.requests.into_iter().find(|request| request.id == id);
        found.ok_or_else(|| ApprovalError::Unknown(id.into()))
    }

    /// An approval on which a call was let through in the last hour. This writes nothing, so it
    /// works inside a runtime's own sandbox.
    pub fn used(&self, id: &str) -> Result<Request, ApprovalError> {
        let now = (self.now)();
        let mut requests = self.everything()?.requests.into_iter();
        let found = requests.find(|request| request.id == id && request.may_run(now));
        found.ok_or_else(|| ApprovalError::Unused(id.into()))
    }

    fn deliver(
        &self,
        locked: &Locked<'_>,
        key: &str,
        asked: &Asked<'_>,
        is_wanted: fn(Status) -> bool,
    ) -> Result<Option<Request>, ApprovalError> {
        let now = (self.now)();
        let mut requests = self.read(key);
        let covering = requests.iter_mut().filter(|request| request.covers(asked, now));
        let first = covering.min_by_key(|request| request.status);
        let Some(request) = first.filter(|request| is_wanted(request.status)) else {
            return Ok(None);
        };
        let found = request.clone();
        if found.status != Status::Pending {
            request.deliver(now);
            locked.write(key, requests).map_err(self.fault())?;
        }
        Ok(Some(found))
    }

    /// Deletes what is expired or damaged. If the store is still full, the oldest request that
    /// grants nothing goes too, so an agent that floods it cannot push out an approval.
    fn make_room(&self, locked: &Locked<'_>) -> Result<(), ApprovalError> {
        let now = (self.now)();
        let mut kept = Vec::new();
        for key in self.keys()? {
            let requests = self.read(&key);
            if requests.is_empty() {
                // One that cannot be deleted must not stop other requests.
                locked.write(&key, Vec::new()).ok();
            }
            kept.extend(requests.into_iter().map(|request| (key.clone(), request)));
        }
        if kept.len() < MAX_REQUESTS {
            return Ok(());
        }
        let spare = kept.iter().filter(|(_, request)| !request.status.grants());
        let (key, oldest) = spare
            .min_by_key(|(_, request)| (now < request.expires, request.requested))
            .ok_or(ApprovalError::Full)?;
        let mut requests = self.read(key);
        requests.retain(|request| request.id != oldest.id);
        locked.write(key, requests).map_err(self.fault())
    }

    fn everything(&self) -> Result<Listing, ApprovalError> {
        let mut listing = Listing::default();
        for key in self.keys()? {
            match self.folder.read(&key) {
                Some(requests) => listing.requests.extend(requests),
                None if self.folder.has(&key) => listing.damaged.push(self.folder.file(&key)),
                None => {}
            }
        }
        listing.requests.sort_by_key(|request| request.requested);
        Ok(listing)
    }

    /// The requests of one call that still matter.
    fn read(&self, key: &str) -> Vec<Request> {
        let now = (self.now)();
        let mut requests = self.folder.read(key).unwrap_or_default();
        requests.retain(|request| request.is_kept(now));
        requests
    }

    fn keys(&self) -> Result<Vec<String>, ApprovalError> {
        self.folder.keys().map_err(self.fault())
    }

    fn lock(&self) -> Result<Locked<'_>, ApprovalError> {
        self.folder.lock().map_err(self.fault())
    }

    fn fault(&self) -> impl Fn(io::Error) -> ApprovalError {
        |cause| ApprovalError::Io { folder: self.folder.0.clone(), cause }
    }
}
