//! What can go wrong with a save.

use std::{fmt, io};

use rusqlite::{ErrorCode, ffi};
use voxweir_voxel::{BlockId, GameDataError, RegistryError, StorageError};

use crate::{Damage, FORMAT_VERSION, WorldDataDamage};

/// Why a save could not be made, opened, read or written. Each message is whole, but for the path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// Something is at the path of a new save.
    #[error("it exists already, and a save never overwrites a file; choose another name")]
    Exists,
    /// The path leads to something other than an SQLite database.
    #[error("it is not a Voxweir save, or its first bytes are damaged")]
    NotADatabase,
    /// The database belongs to another program.
    #[error("it is an SQLite database, but not a Voxweir save")]
    OtherDatabase,
    /// The format's version is above [`FORMAT_VERSION`].
    #[error(
        "it has save format {0}, and this version reads up to {FORMAT_VERSION}; use a newer Voxweir"
    )]
    NewerFormat(u32),
    /// The file is shorter than its header says.
    #[error("it is cut short, as by an unfinished copy; copy it again, or use a backup")]
    Truncated,
    /// The database has a table, an index, a view or a trigger, of this name, that is not the format's.
    #[error("its {0:?} is not part of the save format, so it is not safe to read")]
    ForeignSchema(String),
    /// The open file is no longer at its path, so what is written to it might never be found.
    #[error("it was renamed, replaced or deleted while it was open")]
    Moved,
    /// The open file no longer holds what this writer last wrote.
    #[error("another program wrote over it while it was open")]
    Overwritten,
    /// There is a writer already, in this process or another.
    #[error("another program has it open; close that one first")]
    InUse,
    /// The file or its folder cannot be written, or the save was opened for reading.
    #[error("it is read-only; make it and its folder writable, or work on a copy")]
    ReadOnly,
    /// The disk has no room.
    #[error("the disk is full; make room and try again")]
    DiskFull,
    /// One record is damaged. The others can be used.
    #[error("{0}")]
    DamagedRecord(Damage),
    /// Some of the game's data for the whole world is damaged. The chunks can be used.
    #[error("{0}; a repair sets it aside and keeps the rest")]
    DamagedWorldData(WorldDataDamage),
    /// Some data that was to be written is past a limit.
    #[error("{0}")]
    GameData(#[from] GameDataError),
    /// The tables that hold the records are damaged.
    #[error("its structure is damaged ({0})")]
    DamagedStructure(String),
    /// The base world or the block names are damaged, without which no record has a meaning.
    #[error("the record of its {0} is damaged, which cannot be repaired; use a backup")]
    DamagedMetadata(&'static str),
    /// A registry that was passed to [`Storage`](voxweir_voxel::Storage)'s methods gives this number to
    /// another name than the save does.
    #[error("block number {} has another meaning in the save; a storage that wraps a save must pass on its blocks", .0.get())]
    BlockMismatch(BlockId),
    /// The save has no number left for a new kind of block.
    #[error("{0}")]
    Registry(#[from] RegistryError),
    /// A chunk holds a block that is not in the registry.
    #[error("block number {} is not registered", .0.get())]
    UnknownBlock(BlockId),
    /// The file system failed.
    #[error("{0}")]
    Io(io::Error),
    /// SQLite failed in another way.
    #[error("{0}")]
    Database(DatabaseError),
}

/// A failure of SQLite, whose types are kept out of this crate's interface.
#[derive(Debug, thiserror::Error)]
pub struct DatabaseError(rusqlite::Error);

impl fmt::Display for DatabaseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.sqlite_error_code() {
            Some(ErrorCode::SystemIoFailure) => write!(
                formatter,
                "{}; check the disk, its free space and any limit on the size of files",
                self.0
            ),
            _ => self.0.fmt(formatter),
        }
    }
}

/// Not a `From`, which would be public.
pub(crate) fn from_sqlite(error: rusqlite::Error) -> SaveError {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => SaveError::NotADatabase,
        Some(ErrorCode::DiskFull) => SaveError::DiskFull,
        Some(ErrorCode::ReadOnly)
            if error.sqlite_extended_error_code() == Some(ffi::SQLITE_READONLY_DBMOVED) =>
        {
            SaveError::Moved
        }
        Some(ErrorCode::ReadOnly) => SaveError::ReadOnly,
        Some(ErrorCode::DatabaseBusy) => SaveError::InUse,
        // The statements are fixed, so one that SQLite cannot make sense of has lost its table.
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) => {
            SaveError::DamagedStructure(error.to_string())
        }
        _ => SaveError::Database(DatabaseError(error)),
    }
}

/// Gives SQLite's results this crate's error.
pub(crate) trait OrSaveError<T> {
    fn or_save_error(self) -> Result<T, SaveError>;
}

impl<T> OrSaveError<T> for rusqlite::Result<T> {
    fn or_save_error(self) -> Result<T, SaveError> {
        self.map_err(from_sqlite)
    }
}

/// The error of a call that needed leave to write.
pub(crate) fn from_writing(error: io::Error) -> SaveError {
    match error.kind() {
        io::ErrorKind::PermissionDenied => SaveError::ReadOnly,
        _ => error.into(),
    }
}

impl From<io::Error> for SaveError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            io::ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::Io(error),
        }
    }
}

impl From<SaveError> for StorageError {
    fn from(error: SaveError) -> Self {
        Self::new(error)
    }
}
