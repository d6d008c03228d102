//! What a crash leaves beside a save. SQLite would apply it to whatever file has the name by now,
//! such as a backup that was put there since, so each is checked before SQLite sees it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::error::from_writing;
use crate::file::{Access, SaveFile};
use crate::paths::{JOURNAL, LOG, companion, has_companion, orphan};
use crate::schema::{Format, PAGE_BYTES};
use crate::seal::{SEAL_PAGE, Seal};
use crate::{SaveError, connection};

/// SQLite writes this last, once the pages after it are durable.
const MAGIC: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Journal {
    None,
    /// The crash came before the file was touched.
    Unfinished,
    /// It undoes the file's last transaction.
    Own,
    Foreign,
}

/// It must be the caller's turn, so that the journal is not that of a commit under way.
pub(crate) fn examine(file: &SaveFile) -> Result<Journal, SaveError> {
    if !has_companion(&file.path, JOURNAL) {
        return Ok(Journal::None);
    }
    let mut journal = File::open(companion(&file.path, JOURNAL))?;
    let mut header = [0; 28];
    if !fill(&mut journal, &mut header)? || !header.starts_with(&MAGIC) {
        return Ok(Journal::Unfinished);
    }
    let field = |offset: usize| u64::from(u32::from_be_bytes(header.as_chunks().0[offset / 4]));
    let (pages_before, header_bytes) = (field(16), field(20));

    // A transaction changes the seal first, so the journal starts with the old one.
    let mut first = [0; 4 + PAGE_BYTES];
    journal.seek(SeekFrom::Start(header_bytes))?;
    let has_seal = fill(&mut journal, &mut first)? && first[..4] == SEAL_PAGE.to_be_bytes();
    let before = Seal::on_page(&first[4..]).filter(|_| has_seal);

    let is_own = match (before, Seal::of(file)?) {
        (Some(before), Some(now)) => now == before || now.follows(before),
        // A power cut can tear the page that holds the seal, and the header too.
        (Some(_), None) => {
            let may_be_torn = match file.header() {
                Ok(header) => header.format == Format::Two,
                Err(error) => matches!(error, SaveError::NotADatabase),
            };
            may_be_torn && file.length()? >= pages_before * PAGE_BYTES as u64
        }
        (None, _) => false,
    };
    Ok(if is_own {
        Journal::Own
    } else {
        Journal::Foreign
    })
}

/// Returns false if the file ends first.
fn fill(file: &mut File, bytes: &mut [u8]) -> io::Result<bool> {
    match file.read_exact(bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        read => read.map(|()| true),
    }
}

/// Whether SQLite would find a file beside the save that [`recover`] must see first.
pub(crate) fn needs_recovery(file: &SaveFile) -> bool {
    has_companion(&file.path, JOURNAL)
        || has_companion(&file.path, LOG) && file.header().is_ok_and(|header| !header.is_logged)
}

/// Undoes a transaction that a crash cut short, and sets aside what another file left. It must be
/// the caller's turn to write. Beside a file that is not a save, it changes nothing.
pub(crate) fn recover(file: &SaveFile) -> Result<(), SaveError> {
    let journal = examine(file)?;
    if journal == Journal::Own || !file.header()?.is_logged {
        orphan(&file.path, LOG)?;
    }
    match journal {
        Journal::None => Ok(()),
        Journal::Unfinished => {
            fs::remove_file(companion(&file.path, JOURNAL)).map_err(from_writing)
        }
        Journal::Own => connection::recover(&file.path),
        Journal::Foreign => orphan(&file.path, JOURNAL),
    }
}

/// Opens a file in its turn, with nothing left to recover. A reader that may not write gets
/// it as it is.
pub(crate) fn open_recovered(path: &Path, access: Access) -> Result<SaveFile, SaveError> {
    loop {
        let file = SaveFile::open_in_turn(path, access)?;
        if !needs_recovery(&file) {
            return Ok(file);
        } else if access == Access::Write {
            return recover(&file).map(|()| file);
        }
        drop(file);
        match open_recovered(path, Access::Write) {
            Ok(recovered) if !needs_recovery(&recovered) => {}
            _ => return SaveFile::open_in_turn(path, access),
        }
    }
}
