//! A random number that names the state of a file, so that a journal or a writer can tell its own
//! file from another at the same path. It is read without SQLite, from a fixed place.

use std::hash::{BuildHasher, RandomState};

use rusqlite::Connection;

use crate::SaveError;
use crate::error::OrSaveError;
use crate::file::SaveFile;
use crate::schema::PAGE_BYTES;

/// The table `seal` is made first, so this is its page. Its one row lies at the end.
pub(crate) const SEAL_PAGE: u32 = 2;

const MAGIC: &[u8; 8] = b"VXWRSEAL";
const SEAL_BYTES: usize = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seal {
    current: u64,
    previous: u64,
}

impl Seal {
    pub(crate) fn first() -> Self {
        let nothing = Self {
            current: 0,
            previous: 0,
        };
        nothing.next()
    }

    /// The seal of the transaction after this one's.
    pub(crate) fn next(self) -> Self {
        Self {
            current: RandomState::new().hash_one(self.current),
            previous: self.current,
        }
    }

    pub(crate) fn follows(self, earlier: Self) -> bool {
        self.previous == earlier.current
    }

    /// `None` if the file has no seal, or a damaged one.
    pub(crate) fn of(file: &SaveFile) -> Result<Option<Self>, SaveError> {
        Ok(Self::on_page(&file.page(SEAL_PAGE)?))
    }

    pub(crate) fn on_page(page: &[u8]) -> Option<Self> {
        let bytes = page.get(PAGE_BYTES - SEAL_BYTES..PAGE_BYTES)?;
        let number = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let seal = Self {
            current: number(1),
            previous: number(2),
        };
        (seal.encode() == bytes).then_some(seal)
    }

    fn encode(self) -> Vec<u8> {
        let numbers = [self.current, self.previous].map(u64::to_le_bytes);
        let mut bytes = [MAGIC, numbers.as_flattened()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The row keeps its length, so SQLite leaves it where it is.
    pub(crate) fn write(self, connection: &Connection) -> Result<(), SaveError> {
        let mut update = connection
            .prepare_cached("UPDATE seal SET data = ?")
            .or_save_error()?;
        update.execute([self.encode()]).or_save_error().map(drop)
    }
}
