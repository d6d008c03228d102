//! Writes a batch's rows. A row that a reader or the last commit may need is left, beside a new one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use rusqlite::Connection;
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey};

use crate::block_table;
use crate::catalogue::{Catalogue, Entry, Obsolete};
use crate::file::SaveFile;
use crate::metadata::Totals;
use crate::records::{self, Version};
use crate::{SaveError, record, world_data};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The batch waits in the file for the next commit.
    Stage,
    /// The batch and all that was staged become the last commit.
    Commit,
}

pub(crate) struct Batch<'a> {
    /// In the save's numbers. No key is there twice.
    pub(crate) chunks: Vec<(ChunkKey, Cow<'a, Chunk>)>,
    /// The save's blocks from now on, if they change.
    pub(crate) blocks: Option<BlockRegistry>,
    /// Only a commit has any.
    pub(crate) world_data: Option<world_data::Changes>,
    pub(crate) purpose: Purpose,
}

/// What a transaction does to the catalogue, which must not change unless it commits.
pub(crate) struct Outcome {
    totals: Totals,
    written: HashMap<ChunkKey, Version>,
    obsolete: Vec<Obsolete>,
    free_rows: Vec<i64>,
}

struct Transaction<'a> {
    connection: &'a Connection,
    file: &'a SaveFile,
    /// The answers so far. Most rows of a batch share their commits.
    pinned: HashMap<Range<i64>, bool>,
    outcome: Outcome,
}

impl Batch<'_> {
    /// It must be in a transaction, in the writer's turn.
    pub(crate) fn write(
        &self,
        connection: &Connection,
        file: &SaveFile,
        catalogue: &Catalogue,
    ) -> Result<Outcome, SaveError> {
        if let Some(blocks) = &self.blocks {
            block_table::write(connection, catalogue.blocks.as_slice(), blocks.as_slice())?;
        }
        if let Some(changes) = &self.world_data {
            changes.write(connection)?;
        }
        let mut transaction = Transaction {
            connection,
            file,
            pinned: HashMap::new(),
            outcome: Outcome {
                totals: catalogue.totals,
                written: HashMap::with_capacity(self.chunks.len()),
                obsolete: Vec::new(),
                free_rows: catalogue.free_rows.clone(),
            },
        };
        for row in &catalogue.obsolete {
            transaction.retire(row.version, row.commits.clone())?;
        }

        let (born, is_commit) = (
            catalogue.totals.last_commit + 1,
            self.purpose == Purpose::Commit,
        );
        let committed = |key| catalogue.committed.get(key).map(|entry| entry.version);
        if is_commit {
            for old in catalogue.staged.keys().filter_map(committed) {
                transaction.retire(old, old.born..born)?;
            }
        }
        let mut bytes = Vec::new();
        for (key, chunk) in &self.chunks {
            let reused = match (catalogue.staged.get(key), committed(key)) {
                (Some(&staged), _) => Some(staged),
                (None, Some(old)) if is_commit => transaction.give_up(old, old.born..born)?,
                (None, _) => None,
            };
            record::encode(*key, chunk, &mut bytes);
            transaction.put(*key, born, &bytes, reused)?;
        }

        let mut outcome = transaction.outcome;
        outcome.totals.last_commit += i64::from(is_commit);
        outcome.totals.write(connection)?;
        Ok(outcome)
    }

    /// Brings the catalogue up to the file, once the transaction is in it.
    pub(crate) fn note(self, outcome: Outcome, catalogue: &mut Catalogue) {
        catalogue.totals = outcome.totals;
        catalogue.obsolete = outcome.obsolete;
        catalogue.free_rows = outcome.free_rows;
        catalogue.staged.extend(outcome.written);
        if let Some(blocks) = self.blocks {
            catalogue.blocks = blocks;
        }
        if let Some(changes) = self.world_data {
            catalogue.world_data.note(changes);
        }
        if self.purpose == Purpose::Commit {
            let is_sound = true;
            let staged = std::mem::take(&mut catalogue.staged).into_iter();
            let entries = staged.map(|(key, version)| (key, Entry { version, is_sound }));
            catalogue.committed.extend(entries);
        }
    }
}

impl Transaction<'_> {
    /// Returns a row that only these commits use, unless it must be kept for a reader of one.
    fn give_up(
        &mut self,
        version: Version,
        commits: Range<i64>,
    ) -> Result<Option<Version>, SaveError> {
        let is_pinned = match self.pinned.get(&commits) {
            Some(&is_pinned) => is_pinned,
            None => self.file.is_pinned(&commits)?,
        };
        self.pinned.insert(commits.clone(), is_pinned);
        if is_pinned {
            self.outcome.obsolete.push(Obsolete { version, commits });
        }
        Ok((!is_pinned).then_some(version))
    }

    fn retire(&mut self, version: Version, commits: Range<i64>) -> Result<(), SaveError> {
        if self.give_up(version, commits)?.is_some() {
            records::delete(self.connection, version.row)?;
            self.outcome.totals.remove(version);
            self.outcome.free_rows.push(version.row);
        }
        Ok(())
    }

    fn put(
        &mut self,
        key: ChunkKey,
        born: i64,
        record: &[u8],
        reused: Option<Version>,
    ) -> Result<(), SaveError> {
        let Outcome {
            totals, free_rows, ..
        } = &mut self.outcome;
        let row = reused.map(|old| old.row).or_else(|| free_rows.pop());
        let version = Version {
            row: row.unwrap_or(totals.last_id + 1),
            born,
            checksum: Some(records::claimed_checksum(record)),
        };
        if let Some(old) = reused {
            records::replace(self.connection, key, version, record)?;
            totals.remove(old);
        } else {
            let columns = records::key_columns(key, version);
            records::insert(self.connection, columns, version, record)?;
        }
        totals.add(version);
        self.outcome.written.insert(key, version);
        Ok(())
    }
}
