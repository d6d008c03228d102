//! Which row holds each chunk, as of the last commit. It is read once, from the index.

use std::collections::HashMap;
use std::ops::Range;

use voxweir_voxel::{BlockRegistry, ChunkKey};

use crate::metadata::Totals;
use crate::records::{Filing, Listed, Records, Version};
use crate::world_data::WorldData;
use crate::{Damage, Fault, SaveError, block_table};

/// The most unused ids to find, however many a file claims to have.
const MAX_FREE_ROWS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) version: Version,
    /// Whether it has been read or written since the save was opened, so it may be replaced.
    pub(crate) is_sound: bool,
}

/// A row that the last commit does not use.
#[derive(Clone)]
pub(crate) struct Obsolete {
    pub(crate) version: Version,
    /// It must stay while a reader has one of these commits.
    pub(crate) commits: Range<i64>,
}

pub(crate) struct Catalogue {
    pub(crate) blocks: BlockRegistry,
    pub(crate) totals: Totals,
    pub(crate) world_data: WorldData,
    pub(crate) committed: HashMap<ChunkKey, Entry>,
    /// The rows that this writer has put by for its next commit.
    pub(crate) staged: HashMap<ChunkKey, Version>,
    pub(crate) obsolete: Vec<Obsolete>,
    /// Damaged rows that no chunk can be given.
    pub(crate) unclaimed: Vec<Damage>,
    /// Ids are used again, so that a repair can try every one when the index is lost.
    pub(crate) free_rows: Vec<i64>,
}

impl Catalogue {
    /// It must be in a transaction.
    pub(crate) fn read(records: Records<'_>) -> Result<Self, SaveError> {
        let mut catalogue = Self::empty(records)?;
        let (mut found, mut rows, mut misfiled) = (Totals::default(), Vec::new(), Vec::new());
        records.list(|listed| {
            found.add(listed.version);
            rows.push(listed.version.row);
            match listed.filing {
                Filing::Sound(key) => catalogue.file_under(key, listed.version),
                Filing::Damaged(_) => misfiled.push(listed),
            }
        })?;
        catalogue.totals.check(&found, records.format)?;
        catalogue.world_data.check_totals()?;
        for listed in misfiled {
            catalogue.add(records, listed)?;
        }
        rows.sort_unstable();
        let gaps = rows
            .windows(2)
            .flat_map(|pair| pair[0].saturating_add(1)..pair[1]);
        catalogue.free_rows = gaps.take(MAX_FREE_ROWS).collect();
        Ok(catalogue)
    }

    /// With the file's blocks, totals and world data, and none of its chunks.
    pub(crate) fn empty(records: Records<'_>) -> Result<Self, SaveError> {
        Ok(Self {
            blocks: block_table::read(records.connection, records.format)?,
            totals: Totals::read(records.connection, records.format)?,
            world_data: WorldData::read(records)?,
            committed: HashMap::new(),
            staged: HashMap::new(),
            obsolete: Vec::new(),
            unclaimed: Vec::new(),
            free_rows: Vec::new(),
        })
    }

    /// Takes a row in, by the key in its record if its columns are damaged.
    pub(crate) fn add(&mut self, records: Records<'_>, listed: Listed) -> Result<(), SaveError> {
        if let Filing::Sound(key) = listed.filing {
            self.file_under(key, listed.version);
        } else if let Err(damage) = records.read(listed, self.block_count())? {
            match damage.chunk {
                // Its `born` may be what is damaged, so it must not pass for one that was staged.
                Some(key) if listed.version.born <= self.totals.last_commit => {
                    self.file_under(key, listed.version);
                }
                _ => self.unclaimed.push(damage),
            }
        }
        Ok(())
    }

    fn file_under(&mut self, key: ChunkKey, version: Version) {
        if version.born > self.totals.last_commit {
            // Its writer ended before the commit.
            let commits = 0..0;
            return self.obsolete.push(Obsolete { version, commits });
        }
        let is_sound = false;
        let entry = self.committed.entry(key);
        let known = &mut entry.or_insert(Entry { version, is_sound }).version;
        if version.born != known.born {
            let older = if version.born > known.born {
                std::mem::replace(known, version)
            } else {
                version
            };
            self.obsolete.push(Obsolete {
                version: older,
                commits: older.born..known.born,
            });
        } else if version != *known {
            self.unclaimed.push(Damage {
                row: version.row,
                chunk: None,
                fault: Fault::Key,
            });
        }
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.as_slice().len()
    }

    /// The committed chunks in the order of their keys, which keeps neighbours together in a new file.
    pub(crate) fn in_order(&self) -> Vec<(ChunkKey, Version)> {
        let entries = self.committed.iter();
        let mut chunks: Vec<_> = entries.map(|(&key, entry)| (key, entry.version)).collect();
        chunks.sort_unstable_by_key(|&(key, _)| key);
        chunks
    }
}
