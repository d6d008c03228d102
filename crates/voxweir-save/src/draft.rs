//! A save that is being made. It gets its name only once it is whole and durable.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tempfile::NamedTempFile;
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey};

use crate::error::{OrSaveError, from_sqlite};
use crate::lock::{WriterLock, companion};
use crate::schema::PAGE_BYTES;
use crate::{SaveError, record, records, schema};

pub(crate) struct Draft {
    pub(crate) connection: Connection,
    file: NamedTempFile,
    /// Where it is to go.
    path: PathBuf,
    record: Vec<u8>,
}

/// Checks that nothing is at a path, and returns it free of links.
pub(crate) fn vacant(path: &Path) -> Result<PathBuf, SaveError> {
    let name = path
        .file_name()
        .filter(|_| path.symlink_metadata().is_err());
    let name = name.ok_or(SaveError::Exists)?;
    let folder = path
        .parent()
        .filter(|folder| *folder != "")
        .unwrap_or(Path::new("."));
    Ok(folder.canonicalize()?.join(name))
}

/// The first of `PATH.SUFFIX`, `PATH.SUFFIX-2` and so on that is not taken.
pub(crate) fn spare_name(path: &Path, suffix: &str) -> PathBuf {
    let mut name = companion(path, &format!(".{suffix}"));
    let mut number = 1;
    while name.symlink_metadata().is_ok() {
        number += 1;
        name = companion(path, &format!(".{suffix}-{number}"));
    }
    name
}

impl Draft {
    /// `path` must be absolute.
    pub(crate) fn new(
        path: &Path,
        base_world: &[u8],
        blocks: &BlockRegistry,
    ) -> Result<Self, SaveError> {
        let file = tempfile::Builder::new()
            .prefix(".voxweir-")
            .make_in(path.parent().unwrap_or(path), |draft| {
                File::create_new(draft)
            })?;
        let connection = Connection::open(file.path()).or_save_error()?;
        let settings = format!(
            "PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
        );
        connection.execute_batch(&settings).or_save_error()?;
        schema::create(&connection, base_world, blocks)?;
        Ok(Self {
            connection,
            file,
            path: path.to_owned(),
            record: Vec::new(),
        })
    }

    pub(crate) fn add(&mut self, key: ChunkKey, chunk: &Chunk) -> Result<(), SaveError> {
        record::encode(key, chunk, &mut self.record);
        records::insert(&self.connection, key, &self.record)?;
        records::add_to_total(&self.connection, 1)
    }

    /// Gives the save its name, unless that is taken.
    pub(crate) fn publish(self, _: &WriterLock) -> Result<(), SaveError> {
        let (file, path) = self.finish()?;
        vacant(&path)?;
        // SQLite would apply the log of a save that once had this name. That save may have been
        // moved and not deleted, so its log is kept.
        let log = companion(&path, "-wal");
        if fs::metadata(&log).is_ok_and(|log| log.len() > 0) {
            fs::rename(&log, spare_name(&log, "orphaned"))?;
        }
        file.persist_noclobber(&path)
            .map_err(|failure| match failure.error.kind() {
                io::ErrorKind::AlreadyExists => SaveError::Exists,
                _ => failure.error.into(),
            })?;
        sync_folder_of(&path)
    }

    /// Takes the place of a closed save that has no log, and returns the name that it is kept under.
    pub(crate) fn supersede(self, _: &WriterLock) -> Result<PathBuf, SaveError> {
        let (file, path) = self.finish()?;
        let kept = spare_name(&path, "damaged");
        if fs::hard_link(&path, &kept).is_err() {
            fs::copy(&path, &kept)?;
            File::options().append(true).open(&kept)?.sync_all()?;
        }
        sync_folder_of(&path)?;
        file.persist(&path).map_err(|failure| failure.error)?;
        sync_folder_of(&path).map(|()| kept)
    }

    fn finish(self) -> Result<(NamedTempFile, PathBuf), SaveError> {
        self.connection
            .execute_batch("COMMIT; PRAGMA journal_mode = WAL;")
            .or_save_error()?;
        self.connection
            .close()
            .map_err(|(_, error)| from_sqlite(error))?;
        self.file.as_file().sync_all()?;
        Ok((self.file, self.path))
    }
}

fn sync_folder_of(path: &Path) -> Result<(), SaveError> {
    // Elsewhere a folder cannot be opened.
    if cfg!(unix)
        && let Some(folder) = path.parent()
    {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
