//! Which paths git tracks, read from its index file (`gitformat-index(5)`).

use std::{
    fmt::Write,
    fs::File,
    hash::BuildHasher,
    io::{self, BufRead, BufReader, Read, Seek},
    path::PathBuf,
};

use foldhash::{HashSet, quality::RandomState};

use super::{Checkout, Result, config::ConfigFile, open_regular, unreadable};
use crate::input::check_size;

/// About five million files.
const MAX_INDEX_BYTES: usize = 512 << 20;
const MAX_PATH_BYTES: u64 = 64 << 10;

/// Git replaces its index by a rename, so the open file stays as it was when this was made.
pub(super) struct Index {
    path: PathBuf,
    file: Option<File>,
    id_bytes: usize,
    paths: Option<Paths>,
}

/// Holds hashes, to stay small. Case is folded, as some disks fold it. Both can only make an
/// untracked path look tracked, which is the safe mistake.
#[derive(Default)]
pub(super) struct Paths {
    hasher: RandomState,
    entries: HashSet<u64>,
    folders: HashSet<u64>,
}

impl Index {
    pub fn open(checkout: &Checkout, config: &ConfigFile) -> Result<Self> {
        let path = checkout.git_dir.join("index");
        let is_sha256 = config.get("extensions", "objectformat").is_some_and(|it| it == "sha256");
        let id_bytes = if is_sha256 { 32 } else { 20 };
        Ok(Self { file: open_regular(&path)?, path, id_bytes, paths: None })
    }

    /// Reads the file the first time.
    pub fn paths(&mut self) -> Result<&Paths> {
        let paths = match self.paths.take() {
            Some(paths) => paths,
            None => self.read()?,
        };
        Ok(self.paths.insert(paths))
    }

    fn read(&self) -> Result<Paths> {
        let mut paths = Paths::default();
        let Some(file) = &self.file else { return Ok(paths) };
        let shared = paths.add_file(file, self.id_bytes).map_err(unreadable(&self.path))?;
        // A split index lists only what has changed since the shared one.
        if let Some(name) = shared {
            let path = self.path.with_file_name(name);
            let file = open_regular(&path)?.ok_or_else(damaged).map_err(unreadable(&path))?;
            paths.add_file(&file, self.id_bytes).map_err(unreadable(&path))?;
        }
        Ok(paths)
    }
}

impl Paths {
    /// Whether `path` is a tracked file or a submodule, or lies in a folder that a sparse index
    /// lists as a whole.
    pub fn has_entry(&self, path: &[u8]) -> bool {
        let path = path.to_ascii_lowercase();
        let sparse = memchr::memchr_iter(b'/', &path).filter_map(|slash| path.get(..=slash));
        sparse.chain([&path[..]]).any(|entry| self.entries.contains(&self.hasher.hash_one(entry)))
    }

    pub fn has_entries_under(&self, folder: &[u8]) -> bool {
        self.folders.contains(&self.hasher.hash_one(&folder.to_ascii_lowercase()[..]))
    }

    fn add(&mut self, path: &[u8]) {
        self.entries.insert(self.hasher.hash_one(path));
        for folder in memchr::memrchr_iter(b'/', path).filter_map(|slash| path.get(..slash)) {
            if !self.folders.insert(self.hasher.hash_one(folder)) {
                break;
            }
        }
    }

    /// Returns the name of the shared index, if this one is split.
    fn add_file(&mut self, mut file: &File, id_bytes: usize) -> io::Result<Option<String>> {
        let size = file.metadata()?.len();
        check_size(size, MAX_INDEX_BYTES)?;
        file.rewind()?;
        // The file ends with a checksum.
        let body = file.take(size.saturating_sub(id_bytes as u64));
        let mut reader = Reader { input: BufReader::with_capacity(64 << 10, body), id_bytes };
        let signature = reader.bytes()?;
        let version = u32::from_be_bytes(reader.bytes()?);
        if signature != *b"DIRC" || !(2..=4).contains(&version) {
            return Err(damaged());
        }
        let mut path = Vec::new();
        for _ in 0..u32::from_be_bytes(reader.bytes()?) {
            reader.entry(version, &mut path)?;
            path.make_ascii_lowercase();
            self.add(&path);
        }
        reader.shared_index()
    }
}

struct Reader<R> {
    input: R,
    id_bytes: usize,
}

impl<R: BufRead> Reader<R> {
    /// Replaces the previous entry's `path` with the next one's.
    fn entry(&mut self, version: u32, path: &mut Vec<u8>) -> io::Result<()> {
        const STAT_BYTES: usize = 40;
        const HAS_MORE_FLAGS: u16 = 0x4000;
        self.skip(STAT_BYTES + self.id_bytes)?;
        let flags = u16::from_be_bytes(self.bytes()?);
        let more_flags = if flags & HAS_MORE_FLAGS == 0 { 0 } else { 2 };
        self.skip(more_flags)?;

        // Version 4 says how much of the previous path to drop. The others pad to eight bytes.
        let dropped = if version == 4 { self.number()? } else { path.len() };
        path.truncate(path.len().checked_sub(dropped).ok_or_else(damaged)?);
        let room = MAX_PATH_BYTES.saturating_sub(path.len() as u64);
        self.input.by_ref().take(room).read_until(0, path)?;
        if path.pop() != Some(0) {
            return Err(damaged());
        }
        if version < 4 {
            let length = STAT_BYTES + self.id_bytes + 2 + more_flags + path.len() + 1;
            self.skip(length.next_multiple_of(8) - length)?;
        }
        Ok(())
    }

    /// Looks through the extensions that follow the entries.
    fn shared_index(&mut self) -> io::Result<Option<String>> {
        while !self.input.fill_buf()?.is_empty() {
            let signature = self.bytes()?;
            let size = u32::from_be_bytes(self.bytes()?);
            if signature == *b"link" {
                let mut id = String::new();
                for _ in 0..self.id_bytes {
                    let [byte] = self.bytes()?;
                    write!(id, "{byte:02x}").map_err(io::Error::other)?;
                }
                let is_set = id.bytes().any(|digit| digit != b'0');
                return Ok(is_set.then(|| format!("sharedindex.{id}")));
            }
            self.skip(size as usize)?;
        }
        Ok(None)
    }

    /// Git's variable-width integer.
    fn number(&mut self) -> io::Result<usize> {
        let mut number = 0;
        for _ in 0..3 {
            let [byte] = self.bytes()?;
            number |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Ok(number);
            }
            number = (number + 1) << 7;
        }
        Err(damaged())
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn skip(&mut self, mut count: usize) -> io::Result<()> {
        while count > 0 {
            let step = self.input.fill_buf()?.len().min(count);
            if step == 0 {
                return Err(damaged());
            }
            self.input.consume(step);
            count -= step;
        }
        Ok(())
    }
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged, or in an unknown format")
}
