//! What gives the records their meaning: the base world and the totals.

use rusqlite::{Connection, params};

use crate::SaveError;
use crate::error::{OrSaveError, from_sqlite};
use crate::records::Version;
use crate::schema::Format;

/// `None` from `read` means that the values are not as they were written.
pub(crate) fn checked<T>(
    name: &'static str,
    read: impl FnOnce() -> rusqlite::Result<Option<T>>,
) -> Result<T, SaveError> {
    let damaged = SaveError::DamagedMetadata(name);
    match read() {
        Ok(value) => value.ok_or(damaged),
        Err(error) if error.sqlite_error_code().is_none() => Err(damaged),
        Err(error) => Err(match from_sqlite(error) {
            SaveError::DamagedStructure(_) => damaged,
            other => other,
        }),
    }
}

pub(crate) fn read_base_world(connection: &Connection) -> Result<Vec<u8>, SaveError> {
    checked("base world", || {
        let (checksum, data): (u32, Vec<u8>) =
            connection.query_one("SELECT checksum, data FROM base_world", [], |row| {
                row.try_into()
            })?;
        Ok((crc32fast::hash(&data) == checksum).then_some(data))
    })
}

pub(crate) fn write_base_world(connection: &Connection, data: &[u8]) -> Result<(), SaveError> {
    let row = params![crc32fast::hash(data), data];
    let inserted = connection.execute("INSERT INTO base_world VALUES (?, ?)", row);
    inserted.or_save_error().map(drop)
}

/// What the table of chunks should hold. Without it, a row that had vanished would pass for a chunk
/// that was never edited, and a file with the pages of two commits for one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    pub(crate) rows: i64,
    pub(crate) last_commit: i64,
    /// No row has a higher id.
    pub(crate) last_id: i64,
    /// The sum of the rows' hashes.
    sum: u64,
}

impl Totals {
    pub(crate) fn read(connection: &Connection, format: Format) -> Result<Self, SaveError> {
        let query = match format {
            Format::One => "SELECT chunks, 0, chunks, 0 FROM totals",
            Format::Two => "SELECT chunks, last_commit, last_id, digest FROM totals",
        };
        checked("totals", || {
            let (rows, last_commit, last_id, digest): (i64, i64, i64, i64) =
                connection.query_one(query, [], |row| row.try_into())?;
            let totals = Self {
                rows,
                last_commit,
                last_id,
                sum: (digest as u64).wrapping_sub(mix(last_commit as u64)),
            };
            let is_in_range = |number| (0..1 << 62).contains(&number);
            Ok((is_in_range(last_commit) && is_in_range(last_id)).then_some(totals))
        })
    }

    pub(crate) fn write(&self, connection: &Connection) -> Result<(), SaveError> {
        let statement = "UPDATE totals SET chunks = ?, last_commit = ?, last_id = ?, digest = ?";
        let digest = self.sum.wrapping_add(mix(self.last_commit as u64)) as i64;
        let mut update = connection.prepare_cached(statement).or_save_error()?;
        let updated = update.execute([self.rows, self.last_commit, self.last_id, digest]);
        updated.or_save_error().map(drop)
    }

    pub(crate) fn add(&mut self, version: Version) {
        self.rows += 1;
        self.last_id = self.last_id.max(version.row);
        self.sum = self.sum.wrapping_add(hash(version));
    }

    pub(crate) fn remove(&mut self, version: Version) {
        self.rows -= 1;
        self.sum = self.sum.wrapping_sub(hash(version));
    }

    /// Checks that the rows which add up to `found` are those that these totals were made from.
    pub(crate) fn check(&self, found: &Self, format: Format) -> Result<(), SaveError> {
        let problem = if found.rows != self.rows {
            format!(
                "it lists {} records and should have {}",
                found.rows, self.rows
            )
        } else if format == Format::Two && (found.sum != self.sum || found.last_id > self.last_id) {
            "its records are not those of one commit, as in a copy taken during one".to_owned()
        } else {
            return Ok(());
        };
        Err(SaveError::DamagedStructure(problem))
    }
}

fn hash(version: Version) -> u64 {
    let checksum = u64::from(version.checksum.unwrap_or(0));
    mix(mix(mix(version.row as u64) ^ version.born as u64) ^ checksum)
}

/// The finaliser of SplitMix64.
pub(crate) fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}
