//! Starting a program.

use rustix::io::Errno;

use super::super::{
    caller::Caller,
    permissions::Start,
    resolve::{LastLink, Target},
};
use super::{Reply, Served, Server};

/// The kernel's own limits are no higher.
const MAX_WORD_BYTES: usize = 2 << 20;
const MAX_COMMAND_BYTES: usize = 6 << 20;

impl Server<'_> {
    /// `arguments` is their address in the caller.
    pub(super) fn execute(
        &mut self,
        caller: &Caller<'_>,
        program: &Target,
        arguments: u64,
    ) -> Served {
        let resolved = program.resolve(caller)?;
        if resolved.is_missing {
            return Err(Errno::NOENT);
        }
        self.check_read(caller, &resolved)?;
        let named = Target { last_link: LastLink::Keep, ..program.clone() }.resolve(caller)?;
        let words = read_words(caller, arguments)?;
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let start = Start {
            named: &named.path.to_string_lossy(),
            real: &resolved.path.to_string_lossy(),
            words: &words,
        };
        self.permissions.check_start(caller, &start).map(|()| Reply::Continue)
    }
}

fn read_words(caller: &Caller<'_>, list: u64) -> Result<Vec<String>, Errno> {
    let mut words = Vec::new();
    let mut total = 0;
    for place in (list..u64::MAX).step_by(size_of::<u64>()).take_while(|_| list != 0) {
        let [address] = caller.numbers(place)?;
        if address == 0 {
            break;
        }
        let word = caller.text(address, MAX_WORD_BYTES)?;
        total += word.len() + size_of::<u64>();
        if total > MAX_COMMAND_BYTES {
            return Err(Errno::TOOBIG);
        }
        words.push(String::from_utf8_lossy(&word).into_owned());
    }
    Ok(words)
}
