//! A save's file apart from SQLite: its header, and the locks that programs share it by.
//!
//! The locks are on the file and not on its name, so they hold through any link. SQLite's own would
//! not do: they last only for a transaction, and on Unix a process loses them when it closes any
//! handle of the file, as by copying it.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::SaveError;
use crate::error::from_writing;
use crate::range_lock::{self, Mode};
use crate::schema::{APPLICATION_ID, Format, PAGE_BYTES};

/// SQLite locks the 512 bytes from 2^30. These come after them, and fit in a 32-bit offset.
const WRITER: Range<i64> = (1 << 30) + 1024..(1 << 30) + 1025;
const TURN: Range<i64> = WRITER.end..WRITER.end + 1;
/// A reader locks the byte of its commit. They wrap round, which can only keep a row for longer.
const PINS: Range<i64> = 3 << 29..(3 << 29) + PIN_COUNT;
const PIN_COUNT: i64 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

pub(crate) struct SaveFile {
    file: File,
    /// Absolute, and free of symbolic links.
    pub(crate) path: PathBuf,
    /// The writer's lock or a reader's pin.
    held: Option<Range<i64>>,
    has_turn: bool,
}

/// What the first page says of a file.
pub(crate) struct Header {
    pub(crate) format: Format,
    /// Whether SQLite keeps its newest pages in a write-ahead log.
    pub(crate) is_logged: bool,
    /// Whether the file lacks some of its pages.
    pub(crate) is_short: bool,
}

impl SaveFile {
    pub(crate) fn open(path: &Path, access: Access) -> Result<Self, SaveError> {
        let path = path.canonicalize()?;
        let metadata = fs::metadata(&path)?;
        let file = match access {
            _ if !metadata.is_file() => return Err(SaveError::NotADatabase),
            Access::Read => File::open(&path)?,
            // The superuser could write it all the same.
            Access::Write if metadata.permissions().readonly() => return Err(SaveError::ReadOnly),
            Access::Write => {
                let file = File::options().read(true).write(true).open(&path);
                file.map_err(from_writing)?
            }
        };
        Ok(Self {
            file,
            path,
            held: None,
            has_turn: false,
        })
    }

    /// Opens the file that is at a path once its turn has come: a repair may replace it meanwhile.
    pub(crate) fn open_in_turn(path: &Path, access: Access) -> Result<Self, SaveError> {
        loop {
            let mut file = Self::open(path, access)?;
            file.take_turn(access)?;
            if file.is_at_its_path() {
                return Ok(file);
            }
        }
    }

    /// Waits until nobody is changing the file and, for a change, until nobody is opening it.
    pub(crate) fn take_turn(&mut self, access: Access) -> Result<(), SaveError> {
        let mode = match access {
            Access::Read => Mode::Shared,
            Access::Write => Mode::Exclusive,
        };
        range_lock::lock(&self.file, TURN, mode)?;
        self.has_turn = true;
        Ok(())
    }

    pub(crate) fn end_turn(&mut self) {
        if std::mem::take(&mut self.has_turn) {
            range_lock::unlock(&self.file, TURN);
        }
    }

    pub(crate) fn become_the_writer(&mut self) -> Result<(), SaveError> {
        if !range_lock::try_lock(&self.file, WRITER, Mode::Exclusive)? {
            return Err(SaveError::InUse);
        }
        self.held = Some(WRITER);
        Ok(())
    }

    /// Has writers keep the rows of a commit while this file is open. It must be this reader's turn.
    pub(crate) fn pin(&mut self, commit: i64) -> Result<(), SaveError> {
        let byte = PINS.start + commit.rem_euclid(PIN_COUNT);
        range_lock::lock(&self.file, byte..byte + 1, Mode::Shared)?;
        self.held = Some(byte..byte + 1);
        Ok(())
    }

    /// Whether a reader may have pinned one of these commits. It must be this writer's turn.
    pub(crate) fn is_pinned(&self, commits: &Range<i64>) -> Result<bool, SaveError> {
        if commits.is_empty() {
            return Ok(false);
        }
        let first = PINS.start + commits.start.rem_euclid(PIN_COUNT);
        let end = first.saturating_add(commits.end.saturating_sub(commits.start));
        let bytes = if end <= PINS.end { first..end } else { PINS };
        let is_free = range_lock::try_lock(&self.file, bytes.clone(), Mode::Exclusive)?;
        if is_free {
            range_lock::unlock(&self.file, bytes);
        }
        Ok(!is_free)
    }

    #[cfg(unix)]
    pub(crate) fn is_at_its_path(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let named = fs::metadata(&self.path).map(identity);
        let open = self.file.metadata().map(identity);
        matches!((named, open), (Ok(named), Ok(open)) if named == open)
    }

    /// Windows lets nobody rename or delete a file that SQLite has open.
    #[cfg(not(unix))]
    pub(crate) fn is_at_its_path(&self) -> bool {
        self.path.exists()
    }

    /// As much of a page as the file has. SQLite counts them from 1.
    pub(crate) fn page(&self, number: u32) -> Result<Vec<u8>, SaveError> {
        let (mut file, mut page) = (&self.file, Vec::with_capacity(PAGE_BYTES));
        file.seek(SeekFrom::Start(u64::from(number - 1) * PAGE_BYTES as u64))?;
        file.take(PAGE_BYTES as u64).read_to_end(&mut page)?;
        Ok(page)
    }

    pub(crate) fn length(&self) -> Result<u64, SaveError> {
        Ok(self.file.metadata()?.len())
    }

    /// Refuses a file that is not a save in a known format, without letting SQLite near it.
    pub(crate) fn header(&self) -> Result<Header, SaveError> {
        let page = self.page(1)?;
        if page.iter().zip(b"SQLite format 3\0").any(|(a, b)| a != b) {
            return Err(SaveError::NotADatabase);
        }
        let header = page.first_chunk::<100>().ok_or(SaveError::Truncated)?;
        let field = |offset: usize| u32::from_be_bytes(header.as_chunks().0[offset / 4]);
        if field(68) != APPLICATION_ID {
            return Err(SaveError::OtherDatabase);
        }
        let (length, page_bytes) = (self.length()?, PAGE_BYTES as u64);
        Ok(Header {
            format: Format::numbered(field(60))?,
            is_logged: header[19] == 2,
            is_short: length % page_bytes != 0 || length / page_bytes < field(28).into(),
        })
    }
}

impl Drop for SaveFile {
    /// Closing is not enough, as a child process shares the handle between its fork and its exec.
    fn drop(&mut self) {
        if let Some(held) = self.held.take() {
            range_lock::unlock(&self.file, held);
        }
        self.end_turn();
    }
}
