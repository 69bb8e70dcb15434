//! Lets several installed lines answer one tool call with one judgement.
//!
//! No line can know whether another will run: it may be untrusted, or not loaded in this folder. So
//! none leaves a call to another. The first to arrive judges and leaves its reply, and the others
//! repeat it. Whatever goes wrong here, the line judges for itself.

use std::{
    fs::{DirBuilder, File},
    io::{self, Read},
    os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt},
    path::Path,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{Payload, Reply, session::remove_older};

/// The lines of one call run within moments of each other.
const FRESH_FOR: Duration = Duration::from_secs(5);
/// Losing a file while its call waits for approval costs only a second record.
const KEPT_FOR: Duration = Duration::from_hours(1);

#[derive(Serialize, Deserialize)]
struct Shared {
    /// The lines that have given this reply. One that comes again brings a new call.
    lines: Vec<String>,
    reply: Reply,
}

/// One line's part in answering one call.
pub struct Turn<'a> {
    pub payload: &'a Payload<'a>,
    /// Tells the line from the others that may get this call.
    pub line: String,
    /// The flags by which it judges. Lines that differ in them each judge.
    pub settings: &'a [String],
}

impl Turn<'_> {
    pub fn reply(self, state_folder: &Path, judge: impl FnOnce() -> Reply) -> Reply {
        if self.payload.id.is_empty() {
            return judge();
        }
        let Ok(mut file) = self.lock(&state_folder.join("replies")) else { return judge() };
        let earlier = read_fresh(&mut file).filter(|shared| !shared.lines.contains(&self.line));
        let mut shared = earlier.unwrap_or_else(|| Shared { lines: Vec::new(), reply: judge() });
        shared.lines.push(self.line);
        if let Ok(json) = serde_json::to_vec(&shared) {
            file.write_all_at(&json, 0).ok();
        }
        shared.reply
    }

    fn lock(&self, folder: &Path) -> io::Result<File> {
        let Payload { runtime, tool, arguments, cwd, session, id, agent_type, .. } = self.payload;
        let call = [runtime.name(), tool, arguments, cwd, session, id, agent_type];
        let mut hasher = blake3::Hasher::new();
        for part in call.into_iter().chain(self.settings.iter().map(String::as_str)) {
            hasher.update(&part.len().to_le_bytes()).update(part.as_bytes());
        }
        let name = hasher.finalize().to_hex();
        // One call in 256 tidies up.
        if name.starts_with("00") {
            remove_older(folder, KEPT_FOR);
        }
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false).mode(0o600);
        let open = || options.open(folder.join(name.as_str()));
        let file = open().or_else(|_| {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            open()
        })?;
        file.lock()?;
        Ok(file)
    }
}

fn read_fresh(file: &mut File) -> Option<Shared> {
    let metadata = file.metadata().ok()?;
    if metadata.len() == 0 || metadata.modified().ok()?.elapsed().ok()? > FRESH_FOR {
        return None;
    }
    let mut json = Vec::new();
    file.read_to_end(&mut json).ok()?;
    // The end of a longer reply may follow it.
    Shared::deserialize(&mut serde_json::Deserializer::from_slice(&json)).ok()
}
