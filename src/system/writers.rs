//! Whether a program has a file open for writing.

use std::fs::File;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writers {
    None,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Some,
    /// The system cannot tell, or will not tell this user.
    Unknown,
}

/// Asks for a read lease, which Linux grants only while the file has no writer. A writer that
/// comes later waits until `file` is closed, so what is read meanwhile is one version.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn of(file: &File) -> Writers {
    use std::{io, os::fd::AsRawFd};

    const F_SETSIG: libc::c_int = 10;
    /// ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. Others may be written from
    /// another machine, which a lease does not show.
    const LOCAL_FILE_SYSTEMS: [u32; 8] = [
        0xef53,
        0x5846_5342,
        0x9123_683e,
        0x0102_1994,
        0x794c_7630,
        0x2fc1_2fc1,
        0xf2f5_2010,
        0xca45_1a4e,
    ];

    let kind = rustix::fs::fstatfs(file).map(|system| system.f_type as u32);
    if !kind.is_ok_and(|kind| LOCAL_FILE_SYSTEMS.contains(&kind)) {
        return Writers::Unknown;
    }
    let fcntl = |command, argument: libc::c_int| {
        // SAFETY: the descriptor is open, and both commands take a plain integer.
        let result = unsafe { libc::fcntl(file.as_raw_fd(), command, argument) };
        if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    // A later writer is announced by SIGIO, which would end the process. SIGURG is ignored.
    match fcntl(F_SETSIG, libc::SIGURG).and_then(|()| fcntl(libc::F_SETLEASE, libc::F_RDLCK)) {
        Ok(()) => Writers::None,
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Writers::Some,
        Err(_) => Writers::Unknown,
    }
}

#[cfg(not(target_os = "linux"))]
pub fn of(_: &File) -> Writers {
    Writers::Unknown
}
