//! Opens a file only if it is a whole save, and changes nothing in one that is not.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::error::OrSaveError;
use crate::lock::{WriterLock, companion};
use crate::schema::{APPLICATION_ID, PAGE_BYTES};
use crate::{FORMAT_VERSION, SaveError};

const MAX_IDLE_LOG_BYTES: u32 = 16 << 20;

/// A file whose header says that it is a save, in a format that can be read.
pub(crate) struct Candidate {
    /// Absolute, and free of links.
    pub(crate) path: PathBuf,
    is_read_only: bool,
    has_log: bool,
    /// A crash while the log was being folded in leaves a file so, and the log has the rest.
    is_short: bool,
}

impl Candidate {
    pub(crate) fn inspect(path: &Path) -> Result<Self, SaveError> {
        let path = path.canonicalize()?;
        let has_log = || fs::metadata(companion(&path, "-wal")).is_ok_and(|log| log.len() > 0);
        let had_log = has_log();
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(SaveError::NotADatabase);
        }
        let is_ragged = metadata.len() == 0 || metadata.len() % PAGE_BYTES != 0;

        let connection = open_immutable(&path)?;
        let header = check_header(&connection);
        let lacks_pages = matches!(header, Err(SaveError::DamagedStructure(_)));
        if metadata.len() < 100 {
            // It is too short to be open anywhere, so closing it drops no lock.
            let start = fs::read(&path)?;
            let is_sqlite = start.iter().zip(b"SQLite format 3\0").all(|(a, b)| a == b);
            return Err(if is_sqlite {
                SaveError::Truncated
            } else {
                SaveError::NotADatabase
            });
        } else if lacks_pages {
            // This has SQLite overlook the missing pages.
            connection
                .set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)
                .or_save_error()?;
            check_header(&connection)?;
        } else {
            header?;
        }
        let (has_log, is_short) = (had_log || has_log(), is_ragged || lacks_pages);
        if is_short && !has_log {
            return Err(SaveError::Truncated);
        }
        // SQLite falls back to reading where this user may not write. Opening alone makes no file.
        let probe = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE);
        let is_denied = probe
            .and_then(|probe| probe.is_readonly("main"))
            .or_save_error()?;
        Ok(Self {
            path,
            is_read_only: is_denied || metadata.permissions().readonly(),
            has_log,
            is_short,
        })
    }

    pub(crate) fn lock(&self) -> Result<WriterLock, SaveError> {
        if self.is_read_only {
            return Err(SaveError::ReadOnly);
        }
        WriterLock::take(&self.path)
    }

    pub(crate) fn open_writer(&self, _: &WriterLock) -> Result<Connection, SaveError> {
        let connection = self.open(OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let settings = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA journal_size_limit = {MAX_IDLE_LOG_BYTES};"
        );
        connection.execute_batch(&settings).or_save_error()?;
        Ok(connection)
    }

    /// The connection is in a transaction, so that what it sees does not change.
    pub(crate) fn open_reader(&self) -> Result<Connection, SaveError> {
        // Reading makes SQLite's two working files, which only a writable handle can clear away.
        let connection = match (self.is_read_only, self.has_log) {
            (true, false) => open_immutable(&self.path)?,
            (true, true) => self.open(OpenFlags::SQLITE_OPEN_READ_ONLY)?,
            (false, _) => match self.open(OpenFlags::SQLITE_OPEN_READ_WRITE) {
                Err(SaveError::ReadOnly | SaveError::DiskFull | SaveError::Database(_))
                    if !self.has_log =>
                {
                    open_immutable(&self.path)?
                }
                connection => connection?,
            },
        };
        connection
            .execute_batch("PRAGMA query_only = ON; BEGIN;")
            .or_save_error()?;
        Ok(connection)
    }

    fn open(&self, access: OpenFlags) -> Result<Connection, SaveError> {
        let connection =
            Connection::open_with_flags(&self.path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)
                .or_save_error()?;
        let set = |option, value| connection.set_db_config(option, value).or_save_error();
        set(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, self.has_log)?;
        set(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        set(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        // The log may hold a newer header.
        let checked = check_header(&connection).and_then(|()| {
            if self.is_short {
                check_structure(&connection)
            } else {
                Ok(())
            }
        });
        match checked {
            Err(SaveError::DamagedStructure(_)) if self.is_short => Err(SaveError::Truncated),
            checked => checked.map(|()| connection),
        }
    }
}

/// Lets the connection fold the log into the file, if it is the last to close. Until the save has
/// been accepted, it does not.
pub(crate) fn accept(connection: &Connection) -> Result<(), SaveError> {
    connection
        .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)
        .or_save_error()
        .map(drop)
}

/// Reads the file alone: no lock, no log, and no recovery of another program's journal.
fn open_immutable(path: &Path) -> Result<Connection, SaveError> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let escaped: String = bytes.map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags).map_err(|error| {
        // The system's reason is clearer than SQLite's.
        fs::File::open(path)
            .err()
            .map_or_else(|| crate::error::from_sqlite(error), SaveError::from)
    })
}

fn check_header(connection: &Connection) -> Result<(), SaveError> {
    let field = |name| {
        connection
            .pragma_query_value(None, name, |row| row.get::<_, i32>(0))
            .or_save_error()
    };
    let id = field("application_id")?;
    match (id, field("user_version")?.try_into().unwrap_or(0)) {
        (APPLICATION_ID, 1..=FORMAT_VERSION) => Ok(()),
        (APPLICATION_ID, version @ 1..) => Err(SaveError::NewerFormat(version)),
        (APPLICATION_ID, _) => Err(SaveError::DamagedMetadata("format version")),
        _ => Err(SaveError::OtherDatabase),
    }
}

/// Has SQLite check every page, and that the index agrees with the table.
pub(crate) fn check_structure(connection: &Connection) -> Result<(), SaveError> {
    let verdict: String = connection
        .query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))
        .or_save_error()?;
    match verdict.lines().last() {
        Some("ok") => Ok(()),
        problem => Err(SaveError::DamagedStructure(
            problem.unwrap_or_default().to_owned(),
        )),
    }
}
