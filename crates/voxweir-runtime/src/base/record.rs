//! The fields of the bytes in which a save records its base world.

use crate::OpenError;

pub(super) fn unknown_version(kind: &'static str, version: u32, latest: u32) -> OpenError {
    OpenError::UnknownVersion {
        kind,
        version,
        latest,
    }
}

/// Reads a record from the front.
pub(super) struct Fields {
    bytes: Vec<u8>,
    taken: usize,
}

impl Fields {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, taken: 0 }
    }

    pub(super) fn rest(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    pub(super) fn take<const N: usize>(&mut self) -> Result<[u8; N], OpenError> {
        let field = *self.rest().first_chunk().ok_or(OpenError::UnknownBase)?;
        self.taken += N;
        Ok(field)
    }

    /// What is left, in the record's own allocation, since it may be a large file.
    pub(super) fn into_rest(mut self) -> Vec<u8> {
        self.bytes.drain(..self.taken);
        self.bytes
    }
}
