//! A file that many threads read at once, each at a position of its own.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

/// An archive's list of entries is read a few bytes at a time.
const READ_AHEAD: usize = 4096;

#[derive(Clone)]
enum Source {
    Disk(Arc<File>),
    Memory(Arc<[u8]>),
}

pub(super) struct SharedFile {
    source: Source,
    length: u64,
    position: u64,
    /// The bytes from `buffer_start` on.
    buffer: Vec<u8>,
    buffer_start: u64,
    /// How many more bytes may be read. A clone has no such limit.
    pub(super) allowance: usize,
}

impl SharedFile {
    pub(super) fn on_disk(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self::new(Source::Disk(Arc::new(file)), length))
    }

    pub(super) fn in_memory(bytes: Arc<[u8]>) -> Self {
        let length = bytes.len() as u64;
        Self::new(Source::Memory(bytes), length)
    }

    fn new(source: Source, length: u64) -> Self {
        Self {
            source,
            length,
            position: 0,
            buffer: Vec::new(),
            buffer_start: 0,
            allowance: usize::MAX,
        }
    }
}

impl Clone for SharedFile {
    fn clone(&self) -> Self {
        Self::new(self.source.clone(), self.length)
    }
}

impl Read for SharedFile {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.length {
            return Ok(0);
        }
        let mut ahead = match &self.source {
            Source::Memory(bytes) => &bytes[self.position as usize..],
            Source::Disk(file) => {
                let held = self.buffer_start..self.buffer_start + self.buffer.len() as u64;
                if !held.contains(&self.position) {
                    let mut buffer = vec![0; into.len().max(READ_AHEAD)];
                    let count = read_at(file, &mut buffer, self.position)?;
                    buffer.truncate(count);
                    (self.buffer, self.buffer_start) = (buffer, self.position);
                }
                &self.buffer[(self.position - self.buffer_start) as usize..]
            }
        };
        let count = ahead.read(into)?;
        self.position += count as u64;
        self.allowance = (self.allowance.checked_sub(count)).ok_or(io::ErrorKind::QuotaExceeded)?;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[cfg(unix)]
fn read_at(file: &File, into: &mut [u8], position: u64) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, into, position)
}

#[cfg(windows)]
fn read_at(file: &File, into: &mut [u8], position: u64) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, into, position)
}

#[cfg(not(any(unix, windows)))]
fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<usize> {
    Err(io::ErrorKind::Unsupported.into())
}
