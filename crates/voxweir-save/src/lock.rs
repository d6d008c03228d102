//! Keeps a save to one writer.
//!
//! SQLite's own locks last for a transaction, or else keep readers out too. This one is on a file
//! of its own, because on Unix closing any handle of the database would drop SQLite's locks on it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::SaveError;

/// The path of a file that goes with a save.
pub(crate) fn companion(save: &Path, suffix: &str) -> PathBuf {
    let mut path = save.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// The system releases it when the process ends, however it ends.
#[derive(Debug)]
pub(crate) struct WriterLock {
    path: PathBuf,
    _file: File,
}

impl WriterLock {
    /// `save` must be free of links, so that all writers agree on the name.
    pub(crate) fn take(save: &Path) -> Result<Self, SaveError> {
        let path = companion(save, "-lock");
        loop {
            // Windows cannot lock a file that is open only for appending.
            let file = File::options()
                .create(true)
                .read(true)
                .append(true)
                .open(&path);
            let file = file.map_err(|error| match error.kind() {
                io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                    SaveError::ReadOnly
                }
                _ => error.into(),
            })?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => SaveError::InUse,
                TryLockError::Error(error) => error.into(),
            })?;
            // The last writer may have removed the file between the two calls above.
            if is_at(&file, &path)? {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        named => Ok(named?.ino() == file.metadata()?.ino()),
    }
}

#[cfg(not(unix))]
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let created = file.metadata()?.created().ok();
    Ok(fs::metadata(path).is_ok_and(|named| named.created().ok() == created))
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        // One that is left behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}
