//! The thread whose system call is being served.

use std::{
    cell::OnceCell,
    fs::{self, File},
    io::{self, Read},
    os::unix::fs::FileExt,
    path::PathBuf,
};

use rustix::{
    fs::Mode,
    io::Errno,
    process::{Gid, Pid, Uid, getegid, geteuid, getgroups, umask},
    thread::{set_thread_groups, set_thread_res_gid, set_thread_res_uid},
};

use super::sys::{self, Listener};

/// No page is smaller, so a read that ends at a multiple of this is mapped wholly or not at all.
const PAGE_BYTES: u64 = 4096;

pub struct Caller<'a> {
    pub thread: Pid,
    /// Of the call.
    pub id: u64,
    listener: &'a Listener,
    memory: OnceCell<File>,
    status: OnceCell<String>,
}

pub fn errno(error: io::Error) -> Errno {
    Errno::from_io_error(&error).unwrap_or(Errno::IO)
}

impl<'a> Caller<'a> {
    pub fn new(listener: &'a Listener, id: u64, thread: Pid) -> Self {
        Self { thread, id, listener, memory: OnceCell::new(), status: OnceCell::new() }
    }

    /// The path of one of its entries in `/proc`.
    pub fn entry(&self, name: impl std::fmt::Display) -> PathBuf {
        format!("/proc/{}/{name}", self.thread.as_raw_pid()).into()
    }

    pub fn bytes(&self, address: u64, length: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = vec![0; length];
        if length > 0 && self.read(address, &mut bytes)? < length {
            return Err(Errno::FAULT);
        }
        Ok(bytes)
    }

    /// `N` numbers of 64 bits.
    pub fn numbers<const N: usize>(&self, address: u64) -> Result<[u64; N], Errno> {
        let bytes = self.bytes(address, 8 * N)?;
        let mut numbers = bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes);
        Ok(std::array::from_fn(|_| numbers.next().unwrap_or_default()))
    }

    /// A string, which with its closing zero may take up `limit` bytes.
    pub fn text(&self, mut address: u64, limit: usize) -> Result<Vec<u8>, Errno> {
        let mut text = Vec::new();
        while text.len() < limit {
            let wanted = (PAGE_BYTES - address % PAGE_BYTES).min(256 + text.len() as u64);
            let piece = self.bytes(address, wanted as usize)?;
            let end = memchr::memchr(0, &piece);
            text.extend(piece.iter().take(end.unwrap_or(piece.len())));
            if end.is_some() && text.len() < limit {
                return Ok(text);
            }
            address = address.checked_add(wanted).ok_or(Errno::FAULT)?;
        }
        Err(Errno::NAMETOOLONG)
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> Result<usize, Errno> {
        if let Some(memory) = self.memory.get() {
            return memory.read_at(buffer, address).map_err(|_| Errno::FAULT);
        }
        match sys::read_memory(self.thread, address, buffer) {
            // Some sandboxes forbid that call, and leave this file.
            Err(Errno::PERM | Errno::NOSYS) => {
                let memory = File::open(self.entry("mem")).map_err(errno)?;
                self.memory.get_or_init(|| memory);
                self.read(address, buffer)
            }
            read => read,
        }
    }

    /// The strings of an entry such as `cmdline`.
    pub fn strings(&self, name: &str) -> Result<Vec<String>, Errno> {
        let bytes = fs::read(self.entry(name)).map_err(errno)?;
        Ok(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
    }

    /// A line of its `status`.
    fn field(&self, name: &str) -> Result<&str, Errno> {
        if self.status.get().is_none() {
            let mut status = Vec::with_capacity(4096);
            let file = File::open(self.entry("status")).map_err(errno)?;
            file.take(1 << 20).read_to_end(&mut status).map_err(errno)?;
            self.status.get_or_init(|| String::from_utf8_lossy(&status).into_owned());
        }
        self.status.get().and_then(|status| field_of(status, name)).ok_or(Errno::SRCH)
    }

    fn number(&self, name: &str, radix: u32) -> Result<u64, Errno> {
        u64::from_str_radix(self.field(name)?, radix).map_err(|_| Errno::SRCH)
    }

    pub fn process(&self) -> Result<Pid, Errno> {
        Pid::from_raw(self.number("Tgid", 10)? as i32).ok_or(Errno::SRCH)
    }

    /// Whether a path in `/proc` is about the caller's own process.
    pub fn owns(&self, path: &str) -> bool {
        let id = path.strip_prefix("/proc/").and_then(|rest| rest.split('/').next());
        let id = id.and_then(|id| id.parse().ok()).and_then(Pid::from_raw);
        id.is_some_and(|id| id == self.thread || self.process() == Ok(id))
    }

    /// Whether this thread has a signal to handle as soon as its call returns.
    pub fn has_signal(&self) -> Result<bool, Errno> {
        let mut pending = self.number("SigPnd", 16)?;
        if self.number("Threads", 10)? == 1 {
            pending |= self.number("ShdPnd", 16)?;
        }
        Ok(pending & !self.number("SigBlk", 16)? != 0)
    }

    /// Fails if the thread has gone, since then its id may be another's, and nothing that was read
    /// by that id can be believed.
    pub fn confirm(&self) -> Result<(), Errno> {
        if self.listener.is_waiting(self.id) { Ok(()) } else { Err(Errno::SRCH) }
    }

    /// Changes something in the caller's place, with its umask and as its user.
    pub fn act<T>(&self, change: impl FnOnce() -> Result<T, Errno>) -> Result<T, Errno> {
        let mask = Mode::from_bits_retain(self.number("Umask", 8)? as u32);
        let other_user = self.other_user()?;
        self.confirm()?;
        let own_mask = umask(mask);
        let outcome = match other_user {
            Some(user) => user.act(change),
            None => change(),
        };
        umask(own_mask);
        outcome
    }

    /// Only a program of root's can have become another user.
    fn other_user(&self) -> Result<Option<User>, Errno> {
        let ids = |name| -> Result<Vec<u32>, Errno> {
            Ok(self.field(name)?.split_whitespace().filter_map(|id| id.parse().ok()).collect())
        };
        if !geteuid().is_root() {
            return Ok(None);
        }
        // The last of each line is the id that files are opened with.
        let id = Uid::from_raw(ids("Uid")?.pop().ok_or(Errno::SRCH)?);
        let group = Gid::from_raw(ids("Gid")?.pop().ok_or(Errno::SRCH)?);
        if id.is_root() && group == getegid() {
            return Ok(None);
        }
        Ok(Some(User {
            id,
            group,
            groups: ids("Groups")?.into_iter().map(Gid::from_raw).collect(),
        }))
    }
}

/// The value in a line such as `Umask: 0022`.
pub fn field_of<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).map(str::trim)
}

struct User {
    id: Uid,
    group: Gid,
    groups: Vec<Gid>,
}

impl User {
    fn act<T>(&self, change: impl FnOnce() -> Result<T, Errno>) -> Result<T, Errno> {
        let own_group = getegid();
        let own_groups = getgroups()?;
        let outcome = set_thread_groups(&self.groups)
            .and_then(|()| set_thread_res_gid(None, self.group, None))
            .and_then(|()| set_thread_res_uid(None, self.id, None))
            .and_then(|()| change());
        set_thread_res_uid(None, Uid::ROOT, None)?;
        set_thread_res_gid(None, own_group, None)?;
        set_thread_groups(&own_groups)?;
        outcome
    }
}
