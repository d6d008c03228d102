//! Keeps the history's large changes in temporary files, so that an edit of any size can be undone.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::Change;
use super::undo_bytes::{decode, encode};
use crate::sync::Arc;

/// A file is only appended to, and goes when its last change does. At this size the next is begun.
pub(super) const FILE_BYTES: u32 = 64 << 20;

/// Where a change is. Only the IO thread reads or writes the file.
#[derive(Clone)]
pub(crate) struct Parked {
    file: Arc<NumberedFile>,
    offset: u32,
    length: u32,
}

struct NumberedFile {
    number: u64,
    file: File,
}

/// The file that is being filled.
#[derive(Default)]
pub(crate) struct UndoFile {
    current: Option<Arc<NumberedFile>>,
    length: u32,
    files_made: u64,
}

impl UndoFile {
    pub(crate) fn park(&mut self, change: &Change) -> io::Result<Parked> {
        let file = match &self.current {
            Some(file) if self.length < FILE_BYTES => Arc::clone(file),
            _ => {
                let (number, file) = (self.files_made, tempfile::tempfile()?);
                (self.files_made, self.length) = (number + 1, 0);
                Arc::clone(self.current.insert(Arc::new(NumberedFile { number, file })))
            }
        };
        let bytes = lz4_flex::block::compress_prepend_size(&encode(change));
        let (offset, length) = (
            self.length,
            i32::try_from(bytes.len()).map_err(io::Error::other)? as u32,
        );
        (&file.file).seek(SeekFrom::Start(offset.into()))?;
        (&file.file).write_all(&bytes)?;
        self.length += length;
        Ok(Parked {
            file,
            offset,
            length,
        })
    }
}

impl Parked {
    pub(super) fn file_number(&self) -> u64 {
        self.file.number
    }

    pub(crate) fn fetch(&self) -> io::Result<Change> {
        let (mut file, mut bytes) = (&self.file.file, vec![0; self.length as usize]);
        file.seek(SeekFrom::Start(self.offset.into()))?;
        file.read_exact(&mut bytes)?;
        let bytes = lz4_flex::block::decompress_size_prepended(&bytes).map_err(io::Error::other)?;
        decode(&bytes).ok_or_else(|| io::Error::other("the undo file is damaged"))
    }
}
