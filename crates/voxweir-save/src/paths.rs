//! The names of the files that go with a save, and the folder that holds them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::SaveError;
use crate::error::from_writing;

/// SQLite's rollback journal, which is there during a commit and after a crash in one.
pub(crate) const JOURNAL: &str = "-journal";
/// SQLite's write-ahead log, which format 1 used.
pub(crate) const LOG: &str = "-wal";

pub(crate) fn companion(save: &Path, suffix: &str) -> PathBuf {
    let mut path = save.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// SQLite ignores a journal or a log that is empty.
pub(crate) fn has_companion(save: &Path, suffix: &str) -> bool {
    fs::metadata(companion(save, suffix)).is_ok_and(|file| file.len() > 0)
}

/// Puts a journal or a log that is another file's out of SQLite's reach. That file may have been
/// moved and not deleted, so it is kept.
pub(crate) fn orphan(save: &Path, suffix: &str) -> Result<(), SaveError> {
    if has_companion(save, suffix) {
        let path = companion(save, suffix);
        fs::rename(&path, spare_name(&path, "orphaned")).map_err(from_writing)?;
        sync_folder_of(save)?;
    }
    Ok(())
}

/// Checks that nothing is at a path, and returns it free of links.
pub(crate) fn vacant(path: &Path) -> Result<PathBuf, SaveError> {
    let name = path
        .file_name()
        .filter(|_| path.symlink_metadata().is_err());
    let name = name.ok_or(SaveError::Exists)?;
    Ok(folder_of(path).canonicalize()?.join(name))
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

pub(crate) fn folder_of(path: &Path) -> &Path {
    let folder = path.parent().filter(|folder| *folder != "");
    folder.unwrap_or(Path::new("."))
}

/// Makes a change of names durable. Windows cannot open a folder, nor can a user who may not list
/// it, and some file systems have no such call. None of those is a failure of the disk.
pub(crate) fn sync_folder_of(path: &Path) -> Result<(), SaveError> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder_of(path)).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        synced => Ok(synced?),
    }
}
