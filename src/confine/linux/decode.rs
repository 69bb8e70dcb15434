//! Reads a system call's arguments out of the caller, once, so that they cannot change afterwards.

use libc::c_long;
use rustix::{
    fs::{FileType, Mode, OFlags, RenameFlags, ResolveFlags, Timespec, Timestamps, XattrFlags},
    io::Errno,
    process::{Gid, Uid},
};

use super::{
    caller::Caller,
    resolve::{LastLink, Target},
};

const MAX_PATH_BYTES: usize = libc::PATH_MAX as usize;
const MAX_ATTRIBUTE_BYTES: usize = 1 << 16;
const HERE: u64 = libc::AT_FDCWD as u64;
const NO_FOLLOW: u64 = libc::AT_SYMLINK_NOFOLLOW as u64;
const EMPTY_PATH: u64 = libc::AT_EMPTY_PATH as u64;

/// The libc crate does not name it on every target.
const SYS_RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// Every call that [`decode`] reads, but for those that the filter hands over only at times.
pub const HANDED_OVER: &[c_long] = &[
    libc::SYS_bind,
    libc::SYS_execve,
    libc::SYS_execveat,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchmodat2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_fremovexattr,
    libc::SYS_fsetxattr,
    libc::SYS_linkat,
    libc::SYS_lremovexattr,
    libc::SYS_lsetxattr,
    libc::SYS_mkdirat,
    libc::SYS_mknodat,
    libc::SYS_openat2,
    libc::SYS_pidfd_getfd,
    libc::SYS_process_vm_writev,
    libc::SYS_ptrace,
    libc::SYS_removexattr,
    SYS_RENAMEAT,
    libc::SYS_renameat2,
    libc::SYS_setxattr,
    libc::SYS_symlinkat,
    libc::SYS_truncate,
    libc::SYS_unlinkat,
    libc::SYS_utimensat,
];

/// The older forms, which ARM64 never had.
#[cfg(target_arch = "x86_64")]
pub const OLDER: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_creat,
    libc::SYS_futimesat,
    libc::SYS_lchown,
    libc::SYS_link,
    libc::SYS_mkdir,
    libc::SYS_mknod,
    libc::SYS_rename,
    libc::SYS_rmdir,
    libc::SYS_symlink,
    libc::SYS_unlink,
    libc::SYS_utime,
    libc::SYS_utimes,
];
#[cfg(not(target_arch = "x86_64"))]
pub const OLDER: &[c_long] = &[];

pub enum SystemCall {
    Open(Open),
    Make(Target, NewEntry),
    Link {
        from: Target,
        to: Target,
    },
    Rename {
        from: Target,
        to: Target,
        flags: RenameFlags,
    },
    Unlink(Target),
    RemoveFolder(Target),
    Change(Target, Change),
    /// `arguments` is their address.
    Execute {
        program: Target,
        arguments: u64,
    },
    Bind {
        socket: i32,
        address: Vec<u8>,
    },
    /// Takes control of another process.
    Trace,
    /// From a nested `modegate run`.
    Narrow(Vec<u8>),
}

pub struct Open {
    pub target: Target,
    pub flags: OFlags,
    pub mode: Mode,
}

pub enum NewEntry {
    Folder(Mode),
    Node(FileType, Mode),
    Symlink(Vec<u8>),
}

pub enum Change {
    Length(u64),
    Mode(Mode),
    Owner(Option<Uid>, Option<Gid>),
    Times(Timestamps),
    SetAttribute { name: Vec<u8>, value: Vec<u8>, flags: XattrFlags },
    RemoveAttribute(Vec<u8>),
}

pub fn decode(caller: &Caller<'_>, call: &libc::seccomp_data) -> Result<SystemCall, Errno> {
    let read = Reader(caller);
    let [a, b, c, d, e, _] = call.args;
    let change = SystemCall::Change;
    Ok(match c_long::from(call.nr) {
        libc::SYS_openat => SystemCall::Open(read.open(a, b, c, d)?),
        libc::SYS_openat2 => SystemCall::Open(read.open_with_limits(a, b, c, d)?),
        libc::SYS_mkdirat => SystemCall::Make(read.entry(a, b)?, NewEntry::Folder(mode(c))),
        libc::SYS_mknodat => SystemCall::Make(read.entry(a, b)?, node(c)),
        libc::SYS_symlinkat => {
            SystemCall::Make(read.entry(b, c)?, NewEntry::Symlink(read.path(a)?))
        }
        libc::SYS_linkat => {
            let follows = libc::AT_SYMLINK_FOLLOW as u64;
            let flags = known(e, follows | EMPTY_PATH)?;
            let link = if flags & follows == 0 { NO_FOLLOW } else { 0 };
            let from = read.file(a, b, link | (flags & EMPTY_PATH))?;
            SystemCall::Link { from, to: read.entry(c, d)? }
        }
        SYS_RENAMEAT => read.rename([a, b, c, d], 0)?,
        libc::SYS_renameat2 => read.rename([a, b, c, d], e)?,
        libc::SYS_unlinkat => match known(c, libc::AT_REMOVEDIR as u64)? {
            0 => SystemCall::Unlink(read.entry(a, b)?),
            _ => SystemCall::RemoveFolder(read.entry(a, b)?),
        },
        libc::SYS_truncate => change(read.file(HERE, a, 0)?, Change::Length(b)),
        libc::SYS_fchmod => change(Target::descriptor(a as i32)?, Change::Mode(mode(b))),
        libc::SYS_fchmodat => change(read.file(a, b, 0)?, Change::Mode(mode(c))),
        libc::SYS_fchmodat2 => change(read.file(a, b, d)?, Change::Mode(mode(c))),
        libc::SYS_fchown => change(Target::descriptor(a as i32)?, owner(b, c)),
        libc::SYS_fchownat => change(read.file(a, b, e)?, owner(c, d)),
        libc::SYS_utimensat => change(read.file_or_descriptor(a, b, d)?, read.times(c, 1)?),
        libc::SYS_setxattr => change(read.file(HERE, a, 0)?, read.attribute([b, c, d, e])?),
        libc::SYS_lsetxattr => change(read.entry(HERE, a)?, read.attribute([b, c, d, e])?),
        libc::SYS_fsetxattr => change(Target::descriptor(a as i32)?, read.attribute([b, c, d, e])?),
        libc::SYS_removexattr => change(read.file(HERE, a, 0)?, read.removal(b)?),
        libc::SYS_lremovexattr => change(read.entry(HERE, a)?, read.removal(b)?),
        libc::SYS_fremovexattr => change(Target::descriptor(a as i32)?, read.removal(b)?),
        libc::SYS_execve => SystemCall::Execute { program: read.file(HERE, a, 0)?, arguments: b },
        libc::SYS_execveat => {
            let program = read.file(a, b, e & (NO_FOLLOW | EMPTY_PATH))?;
            SystemCall::Execute { program, arguments: c }
        }
        libc::SYS_bind => {
            let length = (c as u32 as usize).min(size_of::<libc::sockaddr_un>());
            SystemCall::Bind { socket: a as i32, address: caller.bytes(b, length)? }
        }
        libc::SYS_pidfd_getfd | libc::SYS_process_vm_writev | libc::SYS_ptrace => SystemCall::Trace,
        libc::SYS_prctl => SystemCall::Narrow(caller.bytes(b, (c as usize).min(1 << 16))?),
        _ => return decode_older(&read, call),
    })
}

#[cfg(target_arch = "x86_64")]
fn decode_older(read: &Reader<'_>, call: &libc::seccomp_data) -> Result<SystemCall, Errno> {
    const MICROSECONDS: i64 = 1_000;
    let [a, b, c, ..] = call.args;
    let change = SystemCall::Change;
    Ok(match c_long::from(call.nr) {
        libc::SYS_open => SystemCall::Open(read.open(HERE, a, b, c)?),
        libc::SYS_creat => {
            let flags = libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC;
            SystemCall::Open(read.open(HERE, a, flags as u64, b)?)
        }
        libc::SYS_mkdir => SystemCall::Make(read.entry(HERE, a)?, NewEntry::Folder(mode(b))),
        libc::SYS_mknod => SystemCall::Make(read.entry(HERE, a)?, node(b)),
        libc::SYS_symlink => {
            SystemCall::Make(read.entry(HERE, b)?, NewEntry::Symlink(read.path(a)?))
        }
        libc::SYS_link => SystemCall::Link { from: read.entry(HERE, a)?, to: read.entry(HERE, b)? },
        libc::SYS_rename => read.rename([HERE, a, HERE, b], 0)?,
        libc::SYS_unlink => SystemCall::Unlink(read.entry(HERE, a)?),
        libc::SYS_rmdir => SystemCall::RemoveFolder(read.entry(HERE, a)?),
        libc::SYS_chmod => change(read.file(HERE, a, 0)?, Change::Mode(mode(b))),
        libc::SYS_chown => change(read.file(HERE, a, 0)?, owner(b, c)),
        libc::SYS_lchown => change(read.entry(HERE, a)?, owner(b, c)),
        libc::SYS_utimes => change(read.file(HERE, a, 0)?, read.times(b, MICROSECONDS)?),
        libc::SYS_futimesat => {
            change(read.file_or_descriptor(a, b, 0)?, read.times(c, MICROSECONDS)?)
        }
        libc::SYS_utime if b == 0 => change(read.file(HERE, a, 0)?, read.times(0, 1)?),
        libc::SYS_utime => {
            let [accessed, modified] = read.0.numbers(b)?;
            change(read.file(HERE, a, 0)?, times([accessed, 0, modified, 0], 1))
        }
        _ => return Err(Errno::NOSYS),
    })
}

#[cfg(not(target_arch = "x86_64"))]
fn decode_older(_: &Reader<'_>, _: &libc::seccomp_data) -> Result<SystemCall, Errno> {
    Err(Errno::NOSYS)
}

/// Its methods take a call's arguments as they are: numbers, and addresses in the caller.
struct Reader<'a>(&'a Caller<'a>);

impl Reader<'_> {
    fn path(&self, address: u64) -> Result<Vec<u8>, Errno> {
        self.0.text(address, MAX_PATH_BYTES)
    }

    /// An entry itself, even if it is a link.
    fn entry(&self, folder: u64, path: u64) -> Result<Target, Errno> {
        self.file(folder, path, NO_FOLLOW)
    }

    fn file(&self, folder: u64, path: u64, flags: u64) -> Result<Target, Errno> {
        let flags = known(flags, NO_FOLLOW | EMPTY_PATH)?;
        let path = self.path(path)?;
        if path.is_empty() && flags & EMPTY_PATH == 0 {
            return Err(Errno::NOENT);
        }
        let last_link = if flags & NO_FOLLOW == 0 { LastLink::Follow } else { LastLink::Keep };
        Ok(Target { folder: folder as i32, path, last_link, limits: ResolveFlags::empty() })
    }

    fn file_or_descriptor(&self, folder: u64, path: u64, flags: u64) -> Result<Target, Errno> {
        if path == 0 { Target::descriptor(folder as i32) } else { self.file(folder, path, flags) }
    }

    fn open(&self, folder: u64, path: u64, flags: u64, bits: u64) -> Result<Open, Errno> {
        let flags = OFlags::from_bits_retain(flags as u32);
        let keeps_link =
            flags.contains(OFlags::NOFOLLOW) || flags.contains(OFlags::CREATE | OFlags::EXCL);
        let target = self.file(folder, path, if keeps_link { NO_FOLLOW } else { 0 })?;
        Ok(Open { target, flags, mode: mode(bits) })
    }

    fn open_with_limits(&self, folder: u64, path: u64, how: u64, size: u64) -> Result<Open, Errno> {
        const KNOWN_BYTES: u64 = 24;
        let further = size.checked_sub(KNOWN_BYTES).ok_or(Errno::INVAL)?;
        let further = self.0.bytes(how.wrapping_add(KNOWN_BYTES), further.min(4096) as usize)?;
        if further.iter().any(|byte| *byte != 0) {
            return Err(Errno::TOOBIG);
        }
        let [flags, bits, limits] = self.0.numbers(how)?;
        if flags > u64::from(u32::MAX) || limits > 0x3f {
            return Err(Errno::INVAL);
        }
        let mut open = self.open(folder, path, flags, bits)?;
        open.target.limits = ResolveFlags::from_bits_retain(limits);
        Ok(open)
    }

    fn rename(&self, [a, b, c, d]: [u64; 4], flags: u64) -> Result<SystemCall, Errno> {
        let flags = known(flags, (libc::RENAME_NOREPLACE | libc::RENAME_EXCHANGE).into())?;
        let flags = RenameFlags::from_bits_retain(flags as u32);
        Ok(SystemCall::Rename { from: self.entry(a, b)?, to: self.entry(c, d)?, flags })
    }

    /// `unit` is how many nanoseconds the fractions count.
    fn times(&self, address: u64, unit: i64) -> Result<Change, Errno> {
        let now = libc::UTIME_NOW as u64;
        match address {
            0 => Ok(times([0, now, 0, now], 1)),
            _ => Ok(times(self.0.numbers(address)?, unit)),
        }
    }

    fn attribute(&self, [name, value, size, flags]: [u64; 4]) -> Result<Change, Errno> {
        if size > MAX_ATTRIBUTE_BYTES as u64 {
            return Err(Errno::TOOBIG);
        }
        Ok(Change::SetAttribute {
            name: self.path(name)?,
            value: self.0.bytes(value, size as usize)?,
            flags: XattrFlags::from_bits_retain(flags as u32),
        })
    }

    fn removal(&self, name: u64) -> Result<Change, Errno> {
        self.path(name).map(Change::RemoveAttribute)
    }
}

/// Flags are an `int`, so the upper half of their register means nothing.
fn known(flags: u64, all: u64) -> Result<u64, Errno> {
    let flags = u64::from(flags as u32);
    if flags & !all == 0 { Ok(flags) } else { Err(Errno::INVAL) }
}

fn mode(bits: u64) -> Mode {
    Mode::from_bits_retain(bits as u32 & 0o7777)
}

fn node(bits: u64) -> NewEntry {
    let kind = match bits as u32 & libc::S_IFMT {
        0 => FileType::RegularFile,
        kind => FileType::from_raw_mode(kind),
    };
    NewEntry::Node(kind, mode(bits))
}

fn owner(user: u64, group: u64) -> Change {
    let given = |id: u64| Some(id as u32).filter(|id| *id != u32::MAX);
    Change::Owner(given(user).map(Uid::from_raw), given(group).map(Gid::from_raw))
}

fn times([accessed, accessed_part, modified, modified_part]: [u64; 4], unit: i64) -> Change {
    let time = |seconds: u64, part: u64| Timespec {
        tv_sec: seconds.cast_signed(),
        tv_nsec: part.cast_signed().saturating_mul(unit),
    };
    Change::Times(Timestamps {
        last_access: time(accessed, accessed_part),
        last_modification: time(modified, modified_part),
    })
}
