//! A world's files, on a disk or in a zip. Nothing here opens a file to write it, or takes a lock on one.

mod archive;
pub(crate) mod layout;
pub(crate) mod names;

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(crate) use self::archive::Archive;
use crate::limits::MAX_NBT_BYTES;
use crate::region_file::{Listed, read_header};
use crate::{Fault, ReadError};

/// How long after a file's last change a fault in it is put down to the writer.
const SETTLING: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) enum Files {
    Disk { opened_at: SystemTime },
    Zip(Archive),
}

pub(crate) trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// Opening a pipe would wait for a writer, so only plain files pass.
pub(crate) fn open_plain(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    File::open(path)
}

impl Files {
    pub(crate) fn on_disk() -> Self {
        let opened_at = SystemTime::now();
        Self::Disk { opened_at }
    }

    /// Visits the names in a folder until told to stop. A folder that is not there has none.
    pub(crate) fn list(
        &self,
        folder: &Path,
        mut visit: impl FnMut(&str) -> ControlFlow<()>,
    ) -> io::Result<()> {
        use io::ErrorKind::{NotADirectory, NotFound};

        if let Self::Zip(archive) = self {
            _ = archive.names_in(folder).try_for_each(visit);
            return Ok(());
        }
        let entries = match fs::read_dir(folder) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(()),
            entries => entries?,
        };
        for entry in entries {
            let name = entry?.file_name();
            if name.to_str().is_some_and(|name| visit(name).is_break()) {
                break;
            }
        }
        Ok(())
    }

    /// A region, to be read in any order.
    pub(crate) fn open(&self, path: &Path) -> Result<Box<dyn Source>, ReadError> {
        Ok(match self {
            Self::Disk { .. } => Box::new(open_plain(path)?),
            Self::Zip(archive) => Box::new(Cursor::new(archive.cached(path)?)),
        })
    }

    /// A region's header. In a zip this inflates no more of it.
    pub(crate) fn header(&self, path: &Path) -> Result<Vec<Listed>, ReadError> {
        match self {
            Self::Disk { .. } => read_header(&mut open_plain(path)?),
            Self::Zip(archive) => archive.stream(path, |mut entry| read_header(&mut entry)),
        }
    }

    /// The whole of `level.dat` or of an external chunk, if it is there.
    pub(crate) fn read_nbt(&self, path: &Path) -> Result<Option<Vec<u8>>, ReadError> {
        let read = |source: &mut dyn Read| {
            let mut bytes = Vec::new();
            (source.take(MAX_NBT_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
            if bytes.len() > MAX_NBT_BYTES {
                return Err(Fault::TooLarge.into());
            }
            Ok(bytes)
        };
        let bytes = match self {
            Self::Disk { .. } => {
                (open_plain(path).map_err(ReadError::Io)).and_then(|mut it| read(&mut it))
            }
            Self::Zip(archive) => archive.stream(path, read),
        };
        match bytes {
            Err(ReadError::Io(error)) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some),
        }
    }

    /// Numbers that change when a file does: its length, and its date or its checksum. They are zero if it cannot be read.
    pub(crate) fn version(&self, path: &Path) -> [u64; 2] {
        let version = match self {
            Self::Disk { .. } => open_plain(path)
                .and_then(|it| it.metadata())
                .ok()
                .map(|file| {
                    let date = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
                    let age = date.duration_since(SystemTime::UNIX_EPOCH);
                    let age = age.unwrap_or_else(|before| before.duration());
                    [file.len(), age.as_nanos() as u64]
                }),
            Self::Zip(archive) => archive.version(path),
        };
        version.unwrap_or_default()
    }

    /// Whether the file has changed since the world was opened, and only just now.
    pub(crate) fn is_being_written(&self, path: &Path) -> bool {
        let Self::Disk { opened_at } = self else {
            return false;
        };
        let date = fs::metadata(path).and_then(|file| file.modified());
        date.is_ok_and(|date| date > *opened_at && date.elapsed().is_ok_and(|age| age < SETTLING))
    }

    /// The path by which a message names a file.
    pub(crate) fn shown(&self, path: &Path) -> PathBuf {
        match self {
            Self::Disk { .. } => path.into(),
            Self::Zip(archive) => archive.path().join(path),
        }
    }
}
