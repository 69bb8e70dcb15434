//! The system calls that no library offers safely. All of the project's `unsafe` code is here.
#![allow(unsafe_code)]

use std::{
    io, mem,
    os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd},
    ptr,
};

use libc::{c_int, c_long, c_ulong};
use rustix::{io::Errno, process::Pid};

fn checked(result: impl Into<c_long>) -> Result<c_long, Errno> {
    match result.into() {
        -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        result => Ok(result),
    }
}

/// Gives the child's id in the parent, and `None` in the child. No other thread may be running.
pub fn fork() -> Result<Option<Pid>, Errno> {
    // SAFETY: with one thread, no lock is held that the child could wait for.
    checked(unsafe { libc::fork() }).map(|id| Pid::from_raw(id as i32))
}

/// As [`fork`], but both use one table of descriptors until [`unshare_descriptors`].
pub fn fork_sharing_descriptors() -> Result<Option<Pid>, Errno> {
    let flags = c_long::from(libc::CLONE_FILES | libc::SIGCHLD);
    // SAFETY: as for `fork`. Without a stack of its own, the child goes on in a copy of this one.
    let id = unsafe { libc::syscall(libc::SYS_clone, flags, 0_usize, 0_usize, 0_usize, 0_usize) };
    checked(id).map(|id| Pid::from_raw(id as i32))
}

/// Container runtimes forbid `unshare`, but not this way to the same end.
pub fn unshare_descriptors() -> Result<(), Errno> {
    let flags = libc::CLOSE_RANGE_UNSHARE;
    // SAFETY: the range holds no descriptor.
    checked(unsafe { libc::syscall(libc::SYS_close_range, u32::MAX, u32::MAX, flags) }).map(drop)
}

/// Ends a forked process without running what its parent set up to run at exit.
pub fn exit(status: u8) -> ! {
    // SAFETY: it takes no pointer.
    unsafe { libc::_exit(status.into()) }
}

/// Makes the descriptor `number` lead to `file`.
pub fn redirect(number: RawFd, file: BorrowedFd<'_>) {
    // SAFETY: the number stays open, so whatever owns it still holds a descriptor.
    unsafe { libc::dup2(file.as_raw_fd(), number) };
}

/// Reads another process's memory, up to the first page that is not mapped.
pub fn read_memory(process: Pid, address: u64, buffer: &mut [u8]) -> Result<usize, Errno> {
    let here = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
    let there = libc::iovec { iov_base: address as *mut _, iov_len: buffer.len() };
    // SAFETY: the kernel writes at most `buffer.len()` bytes to `buffer`.
    let read = unsafe { libc::process_vm_readv(process.as_raw_pid(), &here, 1, &there, 1, 0) };
    checked(read as c_long).map(|read| read as usize)
}

/// A `prctl` that the kernel does not know, for a supervisor to answer.
pub fn call_supervisor(option: u32, message: &[u8]) -> Result<(), Errno> {
    // SAFETY: the message is only read.
    checked(unsafe { libc::syscall(libc::SYS_prctl, option, message.as_ptr(), message.len()) })
        .map(drop)
}

#[derive(Clone, Copy)]
pub struct Signals(libc::sigset_t);

impl Signals {
    pub fn of(signals: impl IntoIterator<Item = c_int>) -> Self {
        // SAFETY: zeroes are the empty set, and `sigaddset` refuses a number that is out of range.
        unsafe {
            let mut set = mem::zeroed();
            for signal in signals {
                libc::sigaddset(&mut set, signal);
            }
            Self(set)
        }
    }

    pub fn all() -> Self {
        Self::of(1..=libc::SIGRTMAX())
    }

    /// Blocks these and no others, and gives those that were blocked before.
    pub fn block(self) -> Self {
        let mut before = Self::of([]);
        // SAFETY: both point to sets.
        unsafe { libc::sigprocmask(libc::SIG_SETMASK, &self.0, &mut before.0) };
        before
    }

    /// A descriptor from which these can be read while they are blocked.
    pub fn reader(self) -> Result<OwnedFd, Errno> {
        // SAFETY: it points to a set, and nothing else owns the new descriptor.
        unsafe {
            let number = checked(libc::signalfd(-1, &self.0, libc::SFD_CLOEXEC))?;
            Ok(OwnedFd::from_raw_fd(number as RawFd))
        }
    }

    /// Takes one of these that is pending, without waiting.
    pub fn take(self) -> Option<Received> {
        // SAFETY: zeroes are valid for both structures, and any bytes are valid for `si_pid`.
        unsafe {
            let mut details: libc::siginfo_t = mem::zeroed();
            let signal = libc::sigtimedwait(&self.0, &mut details, &mem::zeroed());
            let is_from_kernel = details.si_code == libc::SI_KERNEL;
            (signal > 0).then(|| Received { signal, sender: details.si_pid(), is_from_kernel })
        }
    }
}

pub struct Received {
    pub signal: c_int,
    pub sender: i32,
    pub is_from_kernel: bool,
}

/// Unlike rustix's, it takes real-time signals too.
pub fn kill(process: Pid, signal: c_int) {
    // SAFETY: it takes no pointer.
    unsafe { libc::kill(process.as_raw_pid(), signal) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Disposition {
    Default,
    Ignored,
}

/// Gives the disposition that the signal had.
pub fn set_disposition(signal: c_int, disposition: Disposition) -> Disposition {
    let handler = match disposition {
        Disposition::Default => libc::SIG_DFL,
        Disposition::Ignored => libc::SIG_IGN,
    };
    // SAFETY: neither handler is code.
    let before = unsafe { libc::signal(signal, handler) };
    if before == libc::SIG_IGN { Disposition::Ignored } else { Disposition::Default }
}

/// Where the calls arrive that a seccomp filter hands over.
pub struct Listener(OwnedFd);

impl Listener {
    /// Puts the calling thread under the filter.
    pub fn install(filter: &[libc::sock_filter]) -> Result<Self, Errno> {
        let program =
            libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
        // Once a call has been received, no signal may make the program repeat it.
        let flags =
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the kernel copies the filter, and nothing else owns the new descriptor.
        unsafe {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            let number =
                checked(libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program))?;
            Ok(Self(OwnedFd::from_raw_fd(number as RawFd)))
        }
    }

    /// Takes over the listener that a child installed while it shared this process's descriptors.
    pub fn left_by_child(number: RawFd) -> Self {
        // SAFETY: the child has a table of its own by now, so nothing owns the number in this one.
        let listener = Self(unsafe { OwnedFd::from_raw_fd(number) });
        const WAKE_ON_SAME_PROCESSOR: c_ulong = 1;
        // SAFETY: it takes no pointer. Before Linux 6.6 it fails, and calls are only slower.
        unsafe { libc::ioctl(number, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, WAKE_ON_SAME_PROCESSOR) };
        listener
    }

    pub fn receive(&self) -> Result<libc::seccomp_notif, Errno> {
        // SAFETY: the request is for this structure, which must start as zeroes.
        unsafe {
            let mut call = mem::zeroed();
            self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call)?;
            Ok(call)
        }
    }

    /// Whether the thread that made the call still waits for its answer.
    pub fn is_waiting(&self, mut id: u64) -> bool {
        // SAFETY: the request is for a call's id.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }.is_ok()
    }

    /// A caller that has been killed meanwhile needs no answer.
    pub fn answer(&self, mut answer: libc::seccomp_notif_resp) {
        // SAFETY: the request is for this structure.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut answer) }.ok();
    }

    /// Answers a call with a new descriptor in its process.
    pub fn answer_with(&self, mut file: libc::seccomp_notif_addfd) -> Result<(), Errno> {
        // SAFETY: the request is for this structure.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut file) }
    }

    /// `T` must be the type that `request` reads or writes.
    unsafe fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> Result<(), Errno> {
        // SAFETY: the caller vouches for the type.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), request, ptr::from_mut(argument)) })
            .map(drop)
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Absent if its leader is in another namespace, which rustix does not expect.
pub fn process_group(process: Pid) -> Option<Pid> {
    // SAFETY: it takes no pointer.
    Pid::from_raw(unsafe { libc::getpgid(process.as_raw_pid()) }.max(0))
}

/// Reads another process's limit. rustix can only swap it.
pub fn hard_limit(process: Pid, resource: u32) -> Result<u64, Errno> {
    let mut limits = [0_u64; 2];
    let id = process.as_raw_pid();
    // SAFETY: the kernel writes two numbers of 64 bits.
    checked(unsafe { libc::syscall(libc::SYS_prlimit64, id, resource, 0_usize, &raw mut limits) })?;
    let [_, hard] = limits;
    Ok(hard)
}
