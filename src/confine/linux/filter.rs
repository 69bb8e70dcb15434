//! The seccomp filter: which system calls go to the supervisor, and which are closed.

use std::mem::offset_of;

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W, c_int, c_long,
    seccomp_data, sock_filter,
};
use rustix::io::Errno;

use super::{decode, nested, sys::Listener};
use crate::confine::Unavailable;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

/// Calls that the libc crate does not name yet. New calls have one number on every architecture.
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;
const SYS_OPEN_TREE_ATTR: c_long = 467;
const SYS_FILE_GETATTR: c_long = 468;

/// Nor does it name these on every target.
const SYS_KEXEC_FILE_LOAD: c_long = if cfg!(target_arch = "x86_64") { 320 } else { 294 };
const SYS_SETRLIMIT: c_long = if cfg!(target_arch = "x86_64") { 160 } else { 164 };

/// Nothing is known of later calls, so they fail as on an older kernel. So do those of x32.
const LAST_KNOWN: c_long = SYS_FILE_GETATTR;

/// Programs fall back to the usual calls. An io_uring would open files unseen.
const ABSENT: [c_long; 6] = [
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    SYS_SETXATTRAT,
    SYS_REMOVEXATTRAT,
    SYS_OPEN_TREE_ATTR,
];

/// These reach files without a path, change what a path means, or change the kernel.
const FORBIDDEN: &[c_long] = &[
    libc::SYS_acct,
    libc::SYS_bpf,
    libc::SYS_chroot,
    libc::SYS_fanotify_init,
    libc::SYS_finit_module,
    libc::SYS_fsconfig,
    libc::SYS_fsmount,
    libc::SYS_fsopen,
    libc::SYS_fspick,
    libc::SYS_init_module,
    SYS_KEXEC_FILE_LOAD,
    libc::SYS_kexec_load,
    libc::SYS_mount,
    libc::SYS_mount_setattr,
    libc::SYS_move_mount,
    libc::SYS_open_by_handle_at,
    libc::SYS_open_tree,
    libc::SYS_pivot_root,
    libc::SYS_quotactl,
    libc::SYS_quotactl_fd,
    libc::SYS_setns,
    libc::SYS_swapon,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_ioperm,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_iopl,
];

/// These change a file through a descriptor that is open only for reading, or type into the
/// terminal, where an unconfined shell would read it.
const FORBIDDEN_IOCTLS: [u32; 16] = [
    0x0000_5412, // TIOCSTI
    0x0000_541c, // TIOCLINUX
    0x4008_6602, // FS_IOC_SETFLAGS
    0x4008_6604, // EXT4_IOC_SETVERSION
    0x4008_7602, // FS_IOC_SETVERSION
    0x401c_5820, // FS_IOC_FSSETXATTR
    0x4080_6685, // FS_IOC_ENABLE_VERITY
    0x800c_6613, // FS_IOC_SET_ENCRYPTION_POLICY
    0x8004_587d, // FS_IOC_SHUTDOWN
    0x4008_941a, // BTRFS_IOC_SUBVOL_SETFLAGS
    0x5000_9401, // BTRFS_IOC_SNAP_CREATE
    0x5000_940e, // BTRFS_IOC_SUBVOL_CREATE
    0x5000_940f, // BTRFS_IOC_SNAP_DESTROY
    0x5000_9417, // BTRFS_IOC_SNAP_CREATE_V2
    0x5000_9418, // BTRFS_IOC_SUBVOL_CREATE_V2
    0x5000_943f, // BTRFS_IOC_SNAP_DESTROY_V2
];

const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const HAND_OVER: u32 = libc::SECCOMP_RET_USER_NOTIF;

const fn fail(error: c_int) -> u32 {
    libc::SECCOMP_RET_ERRNO | error as u32
}

/// Puts the calling thread, and all that it starts, under a filter.
pub fn install(filter: &[sock_filter]) -> Result<Listener, Unavailable> {
    let installed = rustix::thread::set_no_new_privs(true).and_then(|()| Listener::install(filter));
    installed.map_err(|cause| match cause {
        Errno::BUSY => Unavailable("another supervisor already receives its system calls".into()),
        _ => Unavailable(format!("seccomp cannot hand calls to a supervisor: {cause}")),
    })
}

pub fn allow_all() -> [sock_filter; 1] {
    [give(ALLOW)]
}

pub fn for_program() -> Vec<sock_filter> {
    // A 32-bit program numbers its calls differently, and could not even exit if they all failed.
    let mut filter = vec![
        load(offset_of!(seccomp_data, arch)),
        jump(BPF_JEQ, ARCHITECTURE, 1, 0),
        give(libc::SECCOMP_RET_KILL_PROCESS),
        load(offset_of!(seccomp_data, nr)),
    ];
    filter.extend(give_if(BPF_JGT, LAST_KNOWN as u32, fail(libc::ENOSYS)));
    let mut rule = |number: c_long, body: &[sock_filter]| {
        filter.push(jump(BPF_JEQ, number as u32, 0, body.len() as u8));
        filter.extend(body);
    };
    rule(libc::SYS_openat, &open(2));
    #[cfg(target_arch = "x86_64")]
    rule(libc::SYS_open, &open(1));
    rule(libc::SYS_ioctl, &by_argument(1, FORBIDDEN_IOCTLS.map(|it| (it, fail(libc::EACCES)))));
    rule(libc::SYS_prctl, &prctl());
    rule(libc::SYS_seccomp, &seccomp());
    rule(SYS_SETRLIMIT, &by_argument(0, [(nested::MARK, fail(libc::EPERM))]));
    rule(libc::SYS_prlimit64, &prlimit());
    let handed_over = decode::HANDED_OVER.iter().chain(decode::OLDER);
    handed_over.for_each(|number| rule(*number, &[give(HAND_OVER)]));
    ABSENT.iter().for_each(|number| rule(*number, &[give(fail(libc::ENOSYS))]));
    FORBIDDEN.iter().for_each(|number| rule(*number, &[give(fail(libc::EPERM))]));
    filter.push(give(ALLOW));
    filter
}

/// Holding a place or listing a folder shows only names, and is not worth a call's delay.
fn open(flags: usize) -> Vec<sock_filter> {
    let changes = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
    let mut body = vec![load(argument(flags))];
    body.extend(give_if(BPF_JSET, libc::O_PATH as u32, ALLOW));
    body.extend(give_if(BPF_JSET, changes as u32, HAND_OVER));
    body.extend(give_if(BPF_JSET, libc::O_DIRECTORY as u32, ALLOW));
    body.push(give(HAND_OVER));
    body
}

fn prctl() -> Vec<sock_filter> {
    let cases = [
        (nested::OPTION, HAND_OVER),
        // It could make a process look like the installed git.
        (libc::PR_SET_MM as u32, fail(libc::EPERM)),
        // It would hide the process's memory from the supervisor, so it succeeds and does nothing.
        (libc::PR_SET_DUMPABLE as u32, fail(0)),
    ];
    by_argument(0, cases)
}

/// Once the supervisor is gone, a listener of the program's own could answer in its place.
fn seccomp() -> Vec<sock_filter> {
    let listens = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as u32;
    let mut body = vec![load(argument(1))];
    body.extend(give_if(BPF_JSET, listens, fail(libc::EBUSY)));
    body.push(give(ALLOW));
    body
}

/// The limit that marks a nested run may be read, but not set.
fn prlimit() -> Vec<sock_filter> {
    let mut body = vec![load(argument(1)), jump(BPF_JEQ, nested::MARK, 1, 0), give(ALLOW)];
    for half_of_new_limit in [argument(2), argument(2) + 4] {
        body.push(load(half_of_new_limit));
        body.extend(give_if(BPF_JGT, 0, fail(libc::EPERM)));
    }
    body.push(give(ALLOW));
    body
}

fn by_argument(index: usize, cases: impl IntoIterator<Item = (u32, u32)>) -> Vec<sock_filter> {
    let cases = cases.into_iter().flat_map(|(value, action)| give_if(BPF_JEQ, value, action));
    [load(argument(index))].into_iter().chain(cases).chain([give(ALLOW)]).collect()
}

/// Where an argument's low half is. The kernel ignores the other half of an `int`.
const fn argument(index: usize) -> usize {
    offset_of!(seccomp_data, args) + 8 * index
}

fn load(offset: usize) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset as u32 }
}

fn jump(test: u32, value: u32, if_so: u8, if_not: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test | BPF_K) as u16, jt: if_so, jf: if_not, k: value }
}

fn give(action: u32) -> sock_filter {
    sock_filter { code: (BPF_RET | BPF_K) as u16, jt: 0, jf: 0, k: action }
}

fn give_if(test: u32, value: u32, action: u32) -> [sock_filter; 2] {
    [jump(test, value, 0, 1), give(action)]
}
