//! Reads a log from its start, one line in memory at a time.

use std::io::{self, Read};

use crate::call::MAX_REQUEST_BYTES;
use crate::engine::audit::{Entry, RecordError};
use crate::input::Lines;

/// Escaping can make a record larger than its call. A longer line counts as damaged.
pub(super) const MAX_LINE_BYTES: usize = 2 * MAX_REQUEST_BYTES;

pub struct Entries<R> {
    lines: Lines<R>,
    number: u64,
}

pub struct Line {
    /// From 1.
    pub number: u64,
    pub bytes: usize,
    /// Absent if the line is damaged.
    pub entry: Option<Entry>,
}

impl<R: Read> Entries<R> {
    pub fn new(input: R) -> Self {
        Self { lines: Lines::new(input, MAX_LINE_BYTES), number: 0 }
    }

    /// The next line that is not blank. A record of a later version is an error.
    pub fn next_line(&mut self) -> io::Result<Option<Line>> {
        while let Some(line) = self.lines.next()? {
            self.number += 1;
            let number = self.number;
            let Ok(line) = line else {
                return Ok(Some(Line { number, bytes: MAX_LINE_BYTES, entry: None }));
            };
            if line.trim_ascii().is_empty() {
                continue;
            }
            let entry = match Entry::parse(line) {
                Ok(entry) => Some(entry),
                Err(RecordError::Damaged) => None,
                Err(newer) => return Err(io::Error::other(format!("line {number}: {newer}"))),
            };
            return Ok(Some(Line { number, bytes: line.len(), entry }));
        }
        Ok(None)
    }
}
