//! Reading within a limit, so that endless input cannot use up memory.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind, Read},
    path::Path,
};

use rustix::fs::{Mode, OFlags};

/// All of `input`, or one byte more than `max_bytes`, which shows that it is too long.
pub fn read_up_to(input: impl Read, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    input.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All of `input`, or an error that names the limit.
pub fn read_within(input: impl Read, max_bytes: usize) -> io::Result<Vec<u8>> {
    let bytes = read_up_to(input, max_bytes)?;
    check_size(bytes.len() as u64, max_bytes).map(|()| bytes)
}

pub fn check_size(bytes: u64, max_bytes: usize) -> io::Result<()> {
    if bytes <= max_bytes as u64 {
        return Ok(());
    }
    let limit = if max_bytes < 1 << 20 {
        format!("{} KiB", max_bytes >> 10)
    } else {
        format!("{} MiB", max_bytes >> 20)
    };
    Err(io::Error::other(format!("it is larger than the limit of {limit}")))
}

/// Opens nothing but a regular file. A FIFO does not make it wait.
pub fn open_regular_file(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(file)
}

pub fn read_regular_file(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    read_within(open_regular_file(path)?, max_bytes)
}

/// `None` in place of the error for something that is not there.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    max_bytes: usize,
}

/// A line past the limit, which was skipped without being kept.
pub struct TooLong;

impl<R: Read> Lines<R> {
    pub fn new(input: R, max_bytes: usize) -> Self {
        Self { input: BufReader::with_capacity(64 << 10, input), line: Vec::new(), max_bytes }
    }

    pub fn next(&mut self) -> io::Result<Option<Result<&[u8], TooLong>>> {
        self.line.clear();
        if self.input.by_ref().take(self.max_bytes as u64 + 1).read_until(b'\n', &mut self.line)?
            == 0
        {
            return Ok(None);
        }
        if self.line.len() > self.max_bytes && !self.line.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            return Ok(Some(Err(TooLong)));
        }
        Ok(Some(Ok(self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line))))
    }

    /// Whether the next line can be had without waiting.
    pub fn has_more(&self) -> bool {
        self.input.buffer().contains(&b'\n')
    }
}
