//! Writing to a pipe, socket or terminal whose reader may have stopped.

use std::{
    fs::File,
    io::{self, ErrorKind, Write},
    os::fd::AsFd,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    pipe::PIPE_BUF,
};

const PATIENCE: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

/// Fails a write, where a plain file would wait for ever. The descriptor is not made non-blocking,
/// because other processes share that setting.
pub struct Stream {
    file: File,
    /// The reader has been waited for once, and has taken nothing since.
    is_stalled: bool,
}

impl Stream {
    pub fn new(stream: impl AsFd) -> io::Result<Self> {
        Ok(Self { file: stream.as_fd().try_clone_to_owned()?.into(), is_stalled: false })
    }

    /// Whether the stream takes bytes now, or within a second if it has not stalled before.
    fn await_room(&mut self) -> io::Result<()> {
        let patience = if self.is_stalled { Timespec::default() } else { PATIENCE };
        let mut watched = [PollFd::new(&self.file, PollFlags::OUT)];
        self.is_stalled = poll(&mut watched, Some(&patience))? == 0;
        if self.is_stalled {
            return Err(io::Error::new(ErrorKind::TimedOut, "its reader has stopped reading"));
        }
        if watched.iter().any(|found| found.revents().intersects(PollFlags::ERR | PollFlags::HUP)) {
            return Err(ErrorKind::BrokenPipe.into());
        }
        Ok(())
    }
}

impl Write for Stream {
    /// Writes as much as a pipe with room takes at once. That is whole lines if any fit, so that
    /// another writer's output falls between them.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.await_room()?;
        let most = bytes.get(..PIPE_BUF).unwrap_or(bytes);
        let lines = memchr::memrchr(b'\n', most).and_then(|end| most.get(..=end));
        self.file.write(lines.unwrap_or(most))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
