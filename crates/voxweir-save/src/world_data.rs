//! The table of a game's data for the whole world.
//!
//! It is read whole as a save opens, so a reader needs no old rows and a writer changes them in place.
//! The ids have no gaps, so each row can be asked for, and named, when the table itself is damaged.

use std::collections::{BTreeMap, HashMap};

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, ToSql, params};
use voxweir_voxel::GameData;

use crate::error::OrSaveError;
use crate::metadata::{checked, mix};
use crate::records::Records;
use crate::schema::Format;
use crate::{Fault, SaveError, WorldDataDamage};

#[derive(Clone)]
struct Row {
    key: String,
    checksum: u32,
    data: GameData,
}

impl Row {
    fn new(key: &str, data: GameData) -> Self {
        let mut checksum = crc32fast::Hasher::new();
        for part in [&[key.len() as u8], key.as_bytes(), &data] {
            checksum.update(part);
        }
        Self {
            key: key.to_owned(),
            checksum: checksum.finalize(),
            data,
        }
    }

    fn of(columns: &Columns) -> Result<Self, Fault> {
        let [
            Value::Text(key),
            Value::Integer(checksum),
            Value::Blob(data),
        ] = columns
        else {
            let is_missing = columns.iter().all(|column| *column == Value::Null);
            return Err(if is_missing {
                Fault::Unreadable
            } else {
                Fault::Checksum
            });
        };
        let row = Self::new(key, data.into());
        if i64::from(row.checksum) != *checksum {
            Err(Fault::Checksum)
        } else if row.data.is_empty() || row.data.check_for_key(key).is_err() {
            Err(Fault::Malformed)
        } else {
            Ok(row)
        }
    }

    fn hash(&self) -> u64 {
        mix(self.checksum.into())
    }

    fn write(&self, connection: &Connection, index: usize) -> Result<(), SaveError> {
        put(connection, index, [&self.key, &self.checksum, &&*self.data])
    }
}

/// A row's key, checksum and data, which damage can give any type. All are null if it cannot be read.
pub(crate) type Columns = [Value; 3];

#[derive(Default)]
pub(crate) struct WorldData {
    /// The sound rows. While none is damaged, each one's id is one more than its index.
    rows: Vec<Row>,
    index_of: HashMap<String, usize>,
    digest: u64,
    pub(crate) damaged: Vec<(WorldDataDamage, Columns)>,
    /// Whether the table is not what the totals say, although no row is damaged.
    is_inconsistent: bool,
}

/// What a commit does to the table.
pub(crate) struct Changes {
    /// By index.
    written: BTreeMap<usize, Row>,
    removed: Vec<String>,
    count: usize,
    digest: u64,
}

impl WorldData {
    /// It must be in a transaction.
    pub(crate) fn read(records: Records<'_>) -> Result<Self, SaveError> {
        let mut table = Self::default();
        if records.format == Format::One {
            return Ok(table);
        }
        let connection = records.connection;
        let (count, digest): (i64, i64) = checked("totals", || {
            let query = "SELECT world_data, world_data_digest FROM totals";
            connection.query_one(query, [], |row| row.try_into().map(Some))
        })?;
        let query = "SELECT coalesce(max(id), 0) FROM world_data";
        let last = unless_damaged(connection.query_one(query, [], |row| row.get(0)))?;
        // A damaged page counts as one row, even if it had none.
        let count = count.max(last.is_none().into());
        for id in 1..=count.max(last.unwrap_or(0)).min(records.most_rows()) {
            match unless_damaged(read_columns(connection, id))?.flatten() {
                None if id > count => {}
                columns => table.add(id, columns.unwrap_or([const { Value::Null }; 3])),
            }
        }
        let found = (last, table.rows.len() as i64, table.digest as i64);
        table.is_inconsistent = table.damaged.is_empty() && found != (Some(count), count, digest);
        Ok(table)
    }

    fn add(&mut self, id: i64, columns: Columns) {
        let is_new = |row: &Row| !self.index_of.contains_key(&row.key);
        match Row::of(&columns).and_then(|row| is_new(&row).then_some(row).ok_or(Fault::Key)) {
            Ok(row) => {
                self.digest = self.digest.wrapping_add(row.hash());
                self.index_of.insert(row.key.clone(), self.rows.len());
                self.rows.push(row);
            }
            Err(fault) => {
                let key = match &columns[0] {
                    Value::Text(key) if key.len() <= GameData::MAX_KEY_BYTES => Some(key.clone()),
                    _ => None,
                };
                let damage = WorldDataDamage {
                    row: id,
                    key,
                    fault,
                };
                self.damaged.push((damage, columns));
            }
        }
    }

    /// Whether a row was not found. It may still be in the file, under another id.
    pub(crate) fn has_lost_row(&self) -> bool {
        (self.damaged.iter()).any(|(damage, _)| damage.fault == Fault::Unreadable)
    }

    pub(crate) fn check_totals(&self) -> Result<(), SaveError> {
        let problem = "its world data is not that of one commit, as in a copy taken during one";
        match self.is_inconsistent {
            true => Err(SaveError::DamagedStructure(problem.to_owned())),
            false => Ok(()),
        }
    }

    /// A damaged row may be any key's, so no key can be said to be absent, or be written.
    pub(crate) fn check_rows(&self) -> Result<(), SaveError> {
        match self.damaged.first() {
            Some((damage, _)) => Err(SaveError::DamagedWorldData(damage.clone())),
            None => Ok(()),
        }
    }

    pub(crate) fn sound(&self) -> impl ExactSizeIterator<Item = (&str, &GameData)> {
        self.rows.iter().map(|row| (&*row.key, &row.data))
    }

    /// Of two changes to one key, the later counts.
    pub(crate) fn plan(&self, changes: &[(&str, &GameData)]) -> Result<Changes, SaveError> {
        self.check_rows()?;
        let mut plan = Changes {
            written: BTreeMap::new(),
            removed: Vec::new(),
            count: self.rows.len(),
            digest: self.digest,
        };
        let (mut latest, mut holes) = (BTreeMap::new(), Vec::new());
        latest.extend(changes.iter().copied());
        for (key, data) in latest {
            data.check_for_key(key)?;
            let old = self.index_of.get(key).copied();
            let old_hash = old.map_or(0, |index| self.rows[index].hash());
            plan.digest = plan.digest.wrapping_sub(old_hash);
            if data.is_empty() {
                plan.removed.push(key.to_owned());
                holes.extend(old);
            } else {
                let row = Row::new(key, data.clone());
                plan.digest = plan.digest.wrapping_add(row.hash());
                plan.written.insert(old.unwrap_or(plan.count), row);
                plan.count += usize::from(old.is_none());
            }
        }
        // The last row fills each hole. The highest hole goes first, so that row is never one.
        holes.sort_unstable();
        for hole in holes.into_iter().rev() {
            plan.count -= 1;
            if hole < plan.count {
                let last = plan.written.remove(&plan.count);
                let last = last.unwrap_or_else(|| self.rows[plan.count].clone());
                plan.written.insert(hole, last);
            }
        }
        Ok(plan)
    }

    /// Follows the file, once the changes are in it.
    pub(crate) fn note(&mut self, changes: Changes) {
        for key in &changes.removed {
            self.index_of.remove(key);
        }
        self.rows.truncate(changes.count);
        for (index, row) in changes.written {
            self.index_of.insert(row.key.clone(), index);
            match self.rows.get_mut(index) {
                Some(old) => *old = row,
                None => self.rows.push(row),
            }
        }
        self.digest = changes.digest;
    }

    /// Fills the empty table of a new file with the sound rows, and then with these damaged ones.
    pub(crate) fn copy_to(
        &self,
        connection: &Connection,
        damaged: &[(WorldDataDamage, Columns)],
    ) -> Result<(), SaveError> {
        for (index, row) in self.rows.iter().enumerate() {
            row.write(connection, index)?;
        }
        for (index, (_, columns)) in (self.rows.len()..).zip(damaged) {
            // The columns allow any value but null.
            let values = columns.each_ref().map(|value| match value {
                Value::Null => &-1 as &dyn ToSql,
                value => value,
            });
            put(connection, index, values)?;
        }
        write_totals(connection, self.rows.len() + damaged.len(), self.digest)
    }
}

impl Changes {
    /// It must be in a transaction.
    pub(crate) fn write(&self, connection: &Connection) -> Result<(), SaveError> {
        let statement = "DELETE FROM world_data WHERE id > ?";
        let mut delete = connection.prepare_cached(statement).or_save_error()?;
        delete.execute([self.count as i64]).or_save_error()?;
        for (&index, row) in &self.written {
            row.write(connection, index)?;
        }
        write_totals(connection, self.count, self.digest)
    }
}

fn read_columns(connection: &Connection, id: i64) -> rusqlite::Result<Option<Columns>> {
    let query = "SELECT key, checksum, data FROM world_data WHERE id = ?";
    let columns = connection.prepare_cached(query)?.query_row([id], |row| {
        // Text that is not UTF-8 is kept as its bytes.
        Ok(std::array::from_fn(|column| {
            match row.get_ref_unwrap(column) {
                rusqlite::types::ValueRef::Text(text) => String::from_utf8(text.to_vec())
                    .map_or_else(|error| error.into_bytes().into(), Value::Text),
                _ => row.get(column).unwrap_or(Value::Null),
            }
        }))
    });
    columns.optional()
}

/// `None` if the table is missing, or the answer lies in a damaged page.
fn unless_damaged<T>(answer: rusqlite::Result<T>) -> Result<Option<T>, SaveError> {
    match answer.or_save_error() {
        Err(SaveError::DamagedStructure(_)) => Ok(None),
        answer => answer.map(Some),
    }
}

fn put(connection: &Connection, index: usize, columns: [&dyn ToSql; 3]) -> Result<(), SaveError> {
    let statement = "INSERT OR REPLACE INTO world_data VALUES (?, ?, ?, ?)";
    let mut insert = connection.prepare_cached(statement).or_save_error()?;
    let [key, checksum, data] = columns;
    let inserted = insert.execute(params![index as i64 + 1, key, checksum, data]);
    inserted.or_save_error().map(drop)
}

fn write_totals(connection: &Connection, count: usize, digest: u64) -> Result<(), SaveError> {
    let statement = "UPDATE totals SET world_data = ?, world_data_digest = ?";
    let mut update = connection.prepare_cached(statement).or_save_error()?;
    let updated = update.execute([count as i64, digest as i64]);
    updated.or_save_error().map(drop)
}
