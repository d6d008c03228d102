//! Reads a save that SQLite could not read in place without changing it: one with a write-ahead
//! log, as format 1 has, or one that needs recovery where this user may not write.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tempfile::TempDir;

use crate::catalogue::Catalogue;
use crate::error::from_writing;
use crate::file::{Access, SaveFile};
use crate::journal::{self, Journal};
use crate::paths::{JOURNAL, LOG, companion, has_companion};
use crate::records::Records;
use crate::schema::Format;
use crate::{SaveError, connection};

/// A writer of format 1 takes no turns, so it can spoil a copy.
const MOST_TRIES: usize = 8;

pub(crate) struct PrivateCopy {
    /// In a transaction that never ends.
    pub(crate) connection: Connection,
    pub(crate) format: Format,
    /// Whether it has taken in a write-ahead log.
    pub(crate) has_log: bool,
    /// Dropped after the connection.
    _folder: TempDir,
}

impl PrivateCopy {
    /// It must be the caller's turn.
    pub(crate) fn of(file: &SaveFile) -> Result<Self, SaveError> {
        if journal::examine(file)? == Journal::Own {
            return Self::with(file, Some(JOURNAL));
        }
        let header = file.header()?;
        let alone = || match header.is_short {
            true => Err(SaveError::Truncated),
            false => Self::with(file, None),
        };
        if !header.is_logged || !has_companion(&file.path, LOG) {
            return alone();
        }
        // Nothing in a log says whose it is, but another file's makes nonsense of this one.
        let merged = Self::with(file, Some(LOG));
        let is_sound = match &merged {
            Ok(merged) => merged.is_sound(),
            Err(error) => !matches!(error, SaveError::DamagedStructure(_)),
        };
        match is_sound {
            true => merged,
            false if header.is_short => Err(SaveError::Truncated),
            false => alone().ok().filter(Self::is_sound).map_or(merged, Ok),
        }
    }

    fn with(file: &SaveFile, suffix: Option<&str>) -> Result<Self, SaveError> {
        let folder = tempfile::Builder::new().prefix("voxweir-").tempdir()?;
        let path = folder.path().join("copy");
        let suffixes = [""].into_iter().chain(suffix);
        let pairs = suffixes.map(|it| (companion(&file.path, it), companion(&path, it)));
        copy_together(&pairs.collect::<Vec<_>>())?;
        let (connection, format) = connection::open(&path, Access::Write)?;
        // Where open files can be removed, not even a kill leaves these behind.
        let _ = fs::remove_dir_all(folder.path());
        Ok(Self {
            connection,
            format,
            has_log: suffix == Some(LOG),
            _folder: folder,
        })
    }

    fn is_sound(&self) -> bool {
        let records = Records {
            connection: &self.connection,
            format: self.format,
        };
        connection::check_structure(&self.connection).is_ok() && Catalogue::read(records).is_ok()
    }
}

/// Keeps out the writers of format 1, which lock the file `NAME-lock`.
pub(crate) struct OldWriterLock {
    path: PathBuf,
    _file: File,
}

impl OldWriterLock {
    pub(crate) fn take(save: &Path) -> Result<Self, SaveError> {
        let path = companion(save, "-lock");
        // Windows cannot lock a file that is open only for appending.
        let mut options = File::options();
        let file = options.create(true).read(true).append(true).open(&path);
        let file = file.map_err(from_writing)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => SaveError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        Ok(Self { path, _file: file })
    }
}

impl Drop for OldWriterLock {
    fn drop(&mut self) {
        // One that is left behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

/// Copies files as they were at one moment.
fn copy_together(pairs: &[(PathBuf, PathBuf)]) -> Result<(), SaveError> {
    let state_of = |path: &Path| fs::metadata(path).and_then(|it| Ok((it.len(), it.modified()?)));
    let states =
        || -> io::Result<Vec<_>> { pairs.iter().map(|(from, _)| state_of(from)).collect() };
    for _ in 0..MOST_TRIES {
        let before = states()?;
        for (from, to) in pairs {
            // `fs::copy` would make the copy of a read-only file read-only.
            io::copy(&mut File::open(from)?, &mut File::create(to)?)?;
        }
        if states()? == before {
            return Ok(());
        }
    }
    Err(SaveError::InUse)
}
