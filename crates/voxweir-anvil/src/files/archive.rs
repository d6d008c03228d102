//! A zip of a world, read in place.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::read::OwnedZipFileEntry;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive, ZipReadOptions};

use super::{names, open_plain};
use crate::limits::MAX_ZIPPED_REGION_BYTES;
use crate::shared::Cache;
use crate::sync::Arc;
use crate::{Fault, OpenError, ReadError};

#[derive(Debug)]
pub(crate) struct Archive {
    path: PathBuf,
    /// Only the files that a reader of blocks needs.
    entries: BTreeMap<PathBuf, OwnedZipFileEntry>,
    /// Deflate cannot start in the middle, so regions are inflated whole.
    regions: Cache<Result<Inflated, Fault>>,
}

#[derive(Clone)]
pub(super) struct Inflated(Arc<Vec<u8>>);

impl AsRef<[u8]> for Inflated {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl std::fmt::Debug for Inflated {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Inflated({} bytes)", self.0.len())
    }
}

/// An entry's path, with either kind of slash. `None` if it leads outside the archive.
fn enclosed(name: &str) -> Option<PathBuf> {
    let has_drive = name.as_bytes().get(1) == Some(&b':');
    let parts = || name.split(['/', '\\']);
    let leaves = has_drive || name.starts_with(['/', '\\']) || parts().any(|part| part == "..");
    (!leaves).then(|| parts().filter(|part| !matches!(*part, "" | ".")).collect())
}

fn is_needed(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    let is_litter = path.iter().any(|part| part == "__MACOSX");
    !is_litter
        && name.is_some_and(|name| {
            matches!(name, names::LEVEL | names::OLD_LEVEL)
                || path.ends_with("db/CURRENT")
                || names::is_mcregion(name)
                || (names::region_at(name).or_else(|| names::external_chunk_at(name))).is_some()
                    && path
                        .parent()
                        .is_some_and(|folder| folder.ends_with("region"))
        })
}

impl Archive {
    pub(crate) fn open(path: &Path, cache_bytes: u64) -> Result<Self, OpenError> {
        let unreadable = |error: ZipError| OpenError::Zip(error.to_string());
        let file = open_plain(path).map_err(OpenError::io(path))?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
        let mut entries = BTreeMap::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(unreadable)?;
            let name = match entry.name() {
                Ok(name) => name.into_owned(),
                Err(_) => String::from_utf8_lossy(entry.name_raw()).into_owned(),
            };
            let Some(path) = enclosed(&name) else {
                // Some programs list the root itself.
                if name == "/" {
                    continue;
                }
                return Err(OpenError::LeavesArchive(name));
            };
            if entry.is_dir() || !is_needed(&path) {
                continue;
            }
            let method = entry.compression();
            if entry.is_symlink() {
                return Err(OpenError::LeavesArchive(name));
            } else if entry.size() > MAX_ZIPPED_REGION_BYTES {
                return Err(OpenError::EntryTooLarge(name));
            } else if entry.encrypted() {
                return Err(OpenError::Zip(format!("{name:?} is encrypted")));
            } else if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method) {
                let cause = format!("{name:?} is compressed otherwise than by deflate");
                return Err(OpenError::Zip(cause));
            }
            entries.insert(path, entry.into());
        }
        Ok(Self {
            path: path.into(),
            entries,
            regions: Cache::new(cache_bytes),
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The world's folder: the shallowest with a `level.dat`. A server keeps two more beside it for its other dimensions.
    pub(crate) fn root(&self) -> Result<PathBuf, OpenError> {
        let is_level =
            |path: &&PathBuf| path.ends_with(names::LEVEL) || path.ends_with(names::OLD_LEVEL);
        let roots = || {
            self.entries
                .keys()
                .filter(is_level)
                .filter_map(|path| path.parent())
        };
        let depth = |root: &Path| root.iter().count();
        let root = roots().min_by_key(|root| (depth(root), root.as_os_str().len()));
        let root = root.ok_or(OpenError::NotAWorld)?;
        let own = ["_nether", "_the_end"].map(|suffix| super::layout::sibling(root, suffix));
        let is_rival = |other: &&Path| {
            depth(other) == depth(root)
                && *other != root
                && !own.iter().flatten().any(|it| it == other)
        };
        match roots().find(is_rival) {
            Some(rival) => Err(OpenError::SeveralWorlds(root.into(), rival.into())),
            None => Ok(root.into()),
        }
    }

    pub(super) fn names_in(&self, folder: &Path) -> impl Iterator<Item = &str> {
        let paths = self.entries.range(folder.to_owned()..);
        let within = paths.map_while(move |(path, _)| path.strip_prefix(folder).ok());
        let mut last = None;
        within
            .filter_map(|path| path.iter().next()?.to_str())
            .filter(move |&name| last.replace(name) != Some(name))
    }

    fn entry(&self, path: &Path) -> io::Result<&OwnedZipFileEntry> {
        (self.entries.get(path)).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    pub(super) fn version(&self, path: &Path) -> Option<[u64; 2]> {
        let entry = self.entries.get(path)?.as_ref();
        Some([entry.size(), entry.crc32().into()])
    }

    /// Reads an entry from its start, and never more than a byte past its stated length.
    pub(super) fn stream<T>(
        &self,
        path: &Path,
        read: impl FnOnce(&mut dyn Read) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};

        let entry = self.entry(path)?;
        // That the zip has gone must not pass for an entry that it lacks.
        let mut file = open_plain(&self.path).map_err(io::Error::other)?;
        let most = entry.as_ref().size() + 1;
        let result = match entry.as_ref().with_reader(&mut file, ZipReadOptions::new()) {
            Ok(inflating) => read(&mut inflating.take(most)),
            Err(ZipError::Io(error)) => Err(error.into()),
            Err(_) => Err(Fault::BadZipEntry.into()),
        };
        result.map_err(|error| match error {
            ReadError::Io(error)
                if matches!(error.kind(), InvalidData | InvalidInput | UnexpectedEof) =>
            {
                Fault::BadZipEntry.into()
            }
            other => other,
        })
    }

    pub(super) fn cached(&self, path: &Path) -> Result<Inflated, ReadError> {
        let entry = self.entry(path)?.as_ref();
        let inflate = |source: &mut dyn Read| {
            let mut bytes = Vec::with_capacity(entry.size() as usize);
            if source.read_to_end(&mut bytes)? as u64 != entry.size() {
                return Err(Fault::BadZipEntry.into());
            }
            Ok(Inflated(Arc::new(bytes)))
        };
        // A fault is kept too, or each of the region's columns would inflate it again.
        let make = || match self.stream(path, inflate) {
            Err(ReadError::Damaged(fault)) => Ok(Err(fault)),
            other => other.map(Ok),
        };
        Ok((self.regions).get(entry.central_header_start(), entry.size(), make)??)
    }
}
