//! A pack that is a zip archive.

use std::collections::HashMap;
use std::io::{ErrorKind, Read, Seek, SeekFrom};

use zip::ZipArchive;
use zip::read::{ArchiveOffset, Config};
use zip::result::ZipError;

use super::read_within;
use super::shared_file::SharedFile;
use crate::Problem;
use crate::error::excerpt;
use crate::id::escapes;
use crate::limits::{MAX_DIRECTORY_BYTES, MAX_ENTRIES};

pub(super) struct Archive {
    /// Each read takes a clone, which shares the list of entries.
    zip: ZipArchive<SharedFile>,
    /// By a name in lower case, with forward slashes.
    entries: HashMap<Box<str>, usize>,
}

impl Archive {
    pub(super) fn open(mut file: SharedFile) -> Result<Self, Problem> {
        check_claimed_entries(&mut file)?;
        file.allowance = MAX_DIRECTORY_BYTES;
        // The check holds only if the reader does not search for the archive's start.
        let archive_offset = ArchiveOffset::Known(0);
        let zip = ZipArchive::with_config(Config { archive_offset }, file).map_err(explain)?;
        let mut entries = HashMap::new();
        for (index, name) in zip.file_names_raw().enumerate() {
            let name = String::from_utf8_lossy(name).replace('\\', "/");
            if name != "/" && escapes(&name) {
                return Err(Problem::Escapes(excerpt(&name)));
            }
            let name = name.trim_start_matches("./").to_ascii_lowercase();
            entries.insert(name.into(), index);
        }
        Ok(Self { zip, entries })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(|name| &**name)
    }

    pub(super) fn read(&self, file: &str, limit: usize) -> Result<Option<Vec<u8>>, Problem> {
        let Some(&index) = self.entries.get(&*file.to_ascii_lowercase()) else {
            return Ok(None);
        };
        let mut zip = self.zip.clone();
        let entry = zip.by_index(index).map_err(explain)?;
        // Empty blocks inflate to nothing, however many there are.
        let size = entry.size().max(entry.compressed_size());
        read_within(entry, size, limit).map(Some)
    }
}

/// The zip reader reserves room for as many entries as the archive claims. Only a 64-bit end record can
/// claim too many, and the locator that points to it lies before a comment of at most 64 KiB.
fn check_claimed_entries(file: &mut SharedFile) -> Result<(), Problem> {
    let length = file.seek(SeekFrom::End(0))?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(length.saturating_sub(66 << 10)))?;
    file.read_to_end(&mut tail)?;
    let number = |bytes: &[u8]| (bytes.iter().rev()).fold(0, |sum, &it| sum << 8 | u64::from(it));
    for locator in tail.windows(16).filter(|it| it.starts_with(b"PK\x06\x07")) {
        let mut record = [0; 40];
        file.seek(SeekFrom::Start(number(&locator[8..])))?;
        if file.read_exact(&mut record).is_ok() && record.starts_with(b"PK\x06\x06") {
            let claimed = number(&record[24..32]).max(number(&record[32..]));
            let claimed = usize::try_from(claimed).unwrap_or(usize::MAX);
            Problem::unless_within(claimed, MAX_ENTRIES, "entries in an archive")?;
        }
    }
    Ok(())
}

fn explain(error: ZipError) -> Problem {
    match error {
        ZipError::Io(error) if error.kind() == ErrorKind::QuotaExceeded => Problem::TooLarge {
            what: "bytes in an archive's list of entries",
            limit: MAX_DIRECTORY_BYTES,
        },
        error => Problem::Archive(error.to_string()),
    }
}
