//! An open save's connection, and when it is in a transaction.
//!
//! A reader is in one only for a statement, so that it never holds up a commit for long. The writer
//! is always in one: nobody else changes the file, and a read then costs no lock.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ffi};

use crate::connection::{self, PATIENCE};
use crate::error::{OrSaveError, from_sqlite, from_writing};
use crate::file::{Access, SaveFile};
use crate::metadata::Totals;
use crate::paths::{JOURNAL, LOG, folder_of, has_companion, sync_folder_of};
use crate::private_copy::{OldWriterLock, PrivateCopy};
use crate::records::Records;
use crate::schema::Format;
use crate::seal::Seal;
use crate::{SaveError, journal};

pub(crate) struct Database {
    source: Source,
    /// Dropped after the connection.
    pub(crate) file: SaveFile,
    pub(crate) access: Access,
    /// Held from before a copy that is to take the file's place.
    old_writers: Option<OldWriterLock>,
}

enum Source {
    /// The file itself, which has format 2.
    File {
        connection: Connection,
        /// What the file had when it was opened or last written, unless that was damaged.
        seal: Option<Seal>,
        has_written: bool,
    },
    Copy(PrivateCopy),
}

/// A transaction that is in the file, and whether it can be relied on there.
pub(crate) struct Committed<T> {
    pub(crate) value: T,
    pub(crate) is_safe: Result<(), SaveError>,
}

impl Database {
    /// Opens a save in a transaction, which lasts until [`share`](Self::share). So does a writer's turn.
    pub(crate) fn open(path: &Path, access: Access) -> Result<Self, SaveError> {
        let mut file = match journal::open_recovered(path, access) {
            // A file that is no save is refused as such, whoever may write it.
            Err(SaveError::ReadOnly) => {
                Self::open(path, Access::Read)?;
                return Err(SaveError::ReadOnly);
            }
            file => file?,
        };
        let is_in_place = !journal::needs_recovery(&file) && {
            let header = file.header()?;
            if header.is_short && !header.is_logged {
                return Err(SaveError::Truncated);
            }
            !header.is_logged && header.format == Format::Two
        };
        let mut old_writers = None;
        if access == Access::Write {
            file.become_the_writer()?;
            // Each commit needs a journal there.
            tempfile::tempfile_in(folder_of(&file.path)).map_err(from_writing)?;
            if !is_in_place {
                old_writers = Some(OldWriterLock::take(&file.path)?);
            }
        }
        let source = if is_in_place {
            Source::File {
                connection: connection::open(&file.path, access)?.0,
                seal: Seal::of(&file)?,
                has_written: false,
            }
        } else {
            Source::Copy(PrivateCopy::of(&file)?)
        };
        if access == Access::Read {
            // Damaged totals are reported by whatever reads them next.
            if let Source::File { connection, .. } = &source
                && let Ok(totals) = Totals::read(connection, Format::Two)
            {
                file.pin(totals.last_commit)?;
            }
            // A writer waits for a turn for ever, but for SQLite's lock only so long.
            file.end_turn();
        }
        let database = Self {
            source,
            file,
            access,
            old_writers,
        };
        database.check_place().map(|()| database)
    }

    pub(crate) fn records(&self) -> Records<'_> {
        let (connection, format) = match &self.source {
            Source::File { connection, .. } => (connection, Format::Two),
            Source::Copy(copy) => (&copy.connection, copy.format),
        };
        Records { connection, format }
    }

    /// Whether a writer can use the file as it is. Otherwise the file must be made again.
    pub(crate) fn is_current(&self) -> bool {
        matches!(self.source, Source::File { seal: Some(_), .. })
    }

    /// Whether what is read includes a write-ahead log that is beside the file.
    pub(crate) fn has_log(&self) -> bool {
        matches!(&self.source, Source::Copy(copy) if copy.has_log)
    }

    /// Lets others at the file. A reader can still read the rows of the commit that it opened.
    pub(crate) fn share(&mut self) -> Result<(), SaveError> {
        if let Source::File { connection, .. } = &self.source {
            // Nothing has been written, and SQLite will not commit a transaction that has met a damaged page.
            connection.execute_batch("ROLLBACK").or_save_error()?;
            match self.access {
                Access::Read => connection.busy_timeout(Duration::ZERO).or_save_error()?,
                Access::Write => resume(connection, &self.file)?,
            }
        }
        self.file.end_turn();
        Ok(())
    }

    /// Puts a log that a crash left into the file, if this user may. It loses nothing by failing.
    pub(crate) fn fold_log(&self) {
        if self.has_log()
            && let Ok(file) = journal::open_recovered(&self.file.path, Access::Write)
            && file.header().is_ok_and(|header| header.is_logged)
        {
            let _ = connection::recover(&file.path);
        }
    }

    /// Runs a query, after any commit that is under way or was cut short.
    pub(crate) fn read<T>(
        &self,
        query: impl Fn(Records<'_>) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let records = self.records();
        if self.access == Access::Write && records.connection.is_autocommit() {
            resume(records.connection, &self.file)?;
        }
        match query(records) {
            Err(SaveError::InUse | SaveError::ReadOnly) if self.access == Access::Read => {
                // If no file has the name by now, there is only SQLite's lock to wait for.
                let _turn = journal::open_recovered(&self.file.path, Access::Read);
                let wait = |time| records.connection.busy_timeout(time).or_save_error();
                wait(PATIENCE)?;
                let result = query(records);
                wait(Duration::ZERO).and(result)
            }
            result => result,
        }
    }

    pub(crate) fn check_place(&self) -> Result<(), SaveError> {
        let is_there = self.file.is_at_its_path();
        is_there.then_some(()).ok_or(SaveError::Moved)
    }

    /// Makes one transaction. An error means that the file is as it was.
    pub(crate) fn write<T>(
        &mut self,
        change: impl FnOnce(&Connection, &SaveFile) -> Result<T, SaveError>,
    ) -> Result<Committed<T>, SaveError> {
        if self.access == Access::Read {
            return Err(SaveError::ReadOnly);
        }
        self.file.take_turn(Access::Write)?;
        let written = self.begin_writing().and_then(|()| self.transact(change));
        self.file.end_turn();
        written
    }

    /// A writer's first transaction changes only the seal. So a copy of the file that another writer
    /// has changed is at least two seals on, and never passes for the owner of this one's journal.
    fn begin_writing(&mut self) -> Result<(), SaveError> {
        if let Source::File {
            has_written: false, ..
        } = self.source
        {
            self.transact(|_, _| Ok(()))?.is_safe?;
        }
        Ok(())
    }

    fn transact<T>(
        &mut self,
        change: impl FnOnce(&Connection, &SaveFile) -> Result<T, SaveError>,
    ) -> Result<Committed<T>, SaveError> {
        self.check_place()?;
        let file = &self.file;
        let Source::File {
            connection,
            seal: Some(seal),
            has_written,
        } = &mut self.source
        else {
            return Err(SaveError::ReadOnly);
        };
        resume(connection, file)?;
        if Seal::of(file)? != Some(*seal) {
            return Err(SaveError::Overwritten);
        }

        let next = seal.next();
        let changed = next
            .write(connection)
            .and_then(|()| change(connection, file));
        let ended = match &changed {
            Ok(_) => connection.execute_batch("COMMIT"),
            Err(_) => Ok(()),
        };
        if !connection.is_autocommit() {
            let _ = connection.execute_batch("ROLLBACK");
        }
        let resumed = resume(connection, file);
        let value = changed?;
        let is_safe = match ended {
            Ok(()) => resumed,
            // A commit can fail after the point of no return.
            Err(error) if resumed.is_ok() && Seal::of(file)? == Some(next) => {
                match error.sqlite_extended_error_code() {
                    Some(ffi::SQLITE_IOERR_DIR_FSYNC) => sync_folder_of(&file.path),
                    _ => Err(from_sqlite(error)),
                }
            }
            Err(error) => return Err(from_sqlite(error)),
        };
        (*seal, *has_written) = (next, true);
        let is_safe = is_safe.and(self.check_place());
        Ok(Committed { value, is_safe })
    }

    /// Closes the connection, and returns the locks, which last until they are dropped.
    pub(crate) fn close(self) -> Result<impl Sized, SaveError> {
        if let Source::File { connection, .. } = self.source {
            connection::close(connection)?;
        }
        Ok((self.old_writers, self.file))
    }
}

/// Puts the writer back in a transaction. SQLite first finishes a rollback that failed.
fn resume(connection: &Connection, file: &SaveFile) -> Result<(), SaveError> {
    if connection.is_autocommit() {
        // It looks for the journal by name, and that of a file which has moved would be another's.
        let is_there = |suffix| has_companion(&file.path, suffix);
        if !file.is_at_its_path() && (is_there(JOURNAL) || is_there(LOG)) {
            return Err(SaveError::Moved);
        }
        connection::start_reading(connection)?;
        connection.execute_batch("BEGIN").or_save_error()?;
        connection::start_reading(connection)?;
    }
    Ok(())
}
