//! A pack that is a folder.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::read_within;
use crate::Problem;
use crate::error::excerpt;

pub(super) struct Folder(PathBuf);

impl Folder {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        path.canonicalize().map(Self)
    }

    /// The paths that tell where a pack starts, at the top and one folder deep.
    pub(super) fn landmarks(&self) -> io::Result<Vec<String>> {
        let mut folders = vec![String::new()];
        for entry in self.0.read_dir()? {
            folders.extend(entry?.file_name().to_str().map(|name| format!("{name}/")));
        }
        let within =
            |folder| ["assets/", "pack.mcmeta", "manifest.json"].map(|it| format!("{folder}{it}"));
        let paths = folders.into_iter().flat_map(within);
        Ok(paths.filter(|path| self.0.join(path).exists()).collect())
    }

    pub(super) fn read(&self, file: &str, limit: usize) -> Result<Option<Vec<u8>>, Problem> {
        use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
        let path = self.0.join(file);
        let kind = match path.metadata() {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => {
                return Ok(None);
            }
            kind => kind?,
        };
        let path = path.canonicalize()?;
        if !path.starts_with(&self.0) {
            return Err(Problem::Escapes(excerpt(file)));
        }
        check_is_file(&kind)?;
        read_within(File::open(path)?, kind.len(), limit).map(Some)
    }
}

/// Opening a pipe would wait for ever.
pub(super) fn check_is_file(kind: &Metadata) -> io::Result<()> {
    match kind.is_file() {
        true => Ok(()),
        false => Err(io::Error::other("it is not a file")),
    }
}
