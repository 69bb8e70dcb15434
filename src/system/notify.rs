//! Asks the kernel what has changed in some folders and files, or among the mounts.

/// Tells one watched folder or file from the others.
pub type WatchId = i32;

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub enum Change<'a> {
    /// An entry of a watched folder was made, removed, renamed or given other permissions.
    Entry { folder: WatchId, name: &'a str },
    /// A watched file was written, or the watched thing itself was changed or is gone.
    Itself(WatchId),
    /// The mounts changed, or events were lost.
    Anything,
}

#[cfg(target_os = "linux")]
pub use linux::Notifier;

#[cfg(target_os = "linux")]
mod linux {
    use std::{fs::File, mem::MaybeUninit, os::fd::OwnedFd};

    use rustix::event::{Timespec, epoll};
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};
    use rustix::io::Errno;

    use super::{Change, WatchId};

    /// Those that only this kernel changes, so that it can report every change: ext, XFS, Btrfs,
    /// F2FS, bcachefs, ZFS, tmpfs and overlayfs.
    const LOCAL_FILE_SYSTEMS: [u32; 8] = [
        0xef53,
        0x5846_5342,
        0x9123_683e,
        0xf2f5_2010,
        0xca45_1a4e,
        0x2fc1_2fc1,
        0x0102_1994,
        0x794c_7630,
    ];
    const INOTIFY: u64 = 0;
    const MOUNTS: u64 = 1;

    pub struct Notifier {
        inotify: OwnedFd,
        epoll: OwnedFd,
        _mounts: File,
    }

    impl Notifier {
        pub fn new() -> Option<Self> {
            let inotify = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?;
            let mounts = File::open("/proc/self/mountinfo").ok()?;
            let epoll = epoll::create(epoll::CreateFlags::CLOEXEC).ok()?;
            epoll::add(&epoll, &inotify, epoll::EventData::new_u64(INOTIFY), epoll::EventFlags::IN)
                .ok()?;
            epoll::add(&epoll, &mounts, epoll::EventData::new_u64(MOUNTS), epoll::EventFlags::PRI)
                .ok()?;
            Some(Self { inotify, epoll, _mounts: mounts })
        }

        pub fn watch_folder(&self, path: &str) -> Option<WatchId> {
            self.watch(
                path,
                WatchFlags::ONLYDIR | WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE,
            )
        }

        pub fn watch_file(&self, path: &str) -> Option<WatchId> {
            self.watch(path, WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::MASK_ADD)
        }

        fn watch(&self, path: &str, events: WatchFlags) -> Option<WatchId> {
            let file_system = rustix::fs::statfs(path).ok()?.f_type as u32;
            if !LOCAL_FILE_SYSTEMS.contains(&file_system) {
                return None;
            }
            inotify::add_watch(
                &self.inotify,
                path,
                events | WatchFlags::ATTRIB | WatchFlags::DONT_FOLLOW,
            )
            .ok()
        }

        pub fn unwatch(&self, id: WatchId) {
            inotify::remove_watch(&self.inotify, id).ok();
        }

        /// Reports every change that was complete before this call. With none, it is one system call.
        pub fn drain(&self, mut report: impl FnMut(Change<'_>)) {
            let mut ready = [MaybeUninit::uninit(); 2];
            let Ok((ready, _)) = epoll::wait(&self.epoll, &mut ready, Some(&Timespec::default()))
            else {
                return report(Change::Anything);
            };
            for source in ready {
                if source.data.u64() == INOTIFY {
                    self.read_events(&mut report);
                } else {
                    report(Change::Anything);
                }
            }
        }

        /// Ends even if events keep coming, since those that were queued at the start are enough.
        fn read_events(&self, report: &mut impl FnMut(Change<'_>)) {
            const MAX_EVENTS: usize = 20_000;
            let mut buffer = [MaybeUninit::uninit(); 8 << 10];
            let mut reader = Reader::new(&self.inotify, &mut buffer);
            for _ in 0..MAX_EVENTS {
                let event = match reader.next() {
                    Ok(event) if !event.events().contains(ReadFlags::QUEUE_OVERFLOW) => event,
                    Err(Errno::AGAIN) => return,
                    Ok(_) | Err(_) => break,
                };
                report(match event.file_name() {
                    Some(name) => Change::Entry {
                        folder: event.wd(),
                        name: name.to_str().unwrap_or("\u{fffd}"),
                    },
                    None => Change::Itself(event.wd()),
                });
            }
            report(Change::Anything);
        }
    }
}

/// Other systems report changes late, so nothing is watched there.
#[cfg(not(target_os = "linux"))]
pub enum Notifier {}

#[cfg(not(target_os = "linux"))]
impl Notifier {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn watch_folder(&self, _: &str) -> Option<WatchId> {
        None
    }

    pub fn watch_file(&self, _: &str) -> Option<WatchId> {
        None
    }

    pub fn unwatch(&self, _: WatchId) {}

    pub fn drain(&self, _: impl FnMut(Change<'_>)) {}
}
