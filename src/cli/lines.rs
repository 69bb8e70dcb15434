//! Reads lines of bounded length.

use std::io::{self, BufRead, BufReader, Read};

pub(super) struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    max_bytes: usize,
}

/// A line past the limit, which was skipped without being kept.
pub(super) struct TooLong;

impl<R: Read> Lines<R> {
    pub fn new(input: R, max_bytes: usize) -> Self {
        Self { input: BufReader::with_capacity(64 << 10, input), line: Vec::new(), max_bytes }
    }

    pub fn next(&mut self) -> io::Result<Option<Result<&[u8], TooLong>>> {
        self.line.clear();
        if self.input.by_ref().take(self.max_bytes as u64 + 1).read_until(b'\n', &mut self.line)? == 0 {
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
