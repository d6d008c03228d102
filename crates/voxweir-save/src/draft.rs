//! A save that is being made. It gets its name only once it is whole and durable.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use tempfile::NamedTempFile;
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey};

use crate::block_table;
use crate::database::Database;
use crate::error::{OrSaveError, from_writing};
use crate::metadata::{self, Totals};
use crate::paths::{self, LOG, companion, folder_of, sync_folder_of};
use crate::records::{self, KeyColumns, Version};
use crate::schema::{self, PAGE_BYTES};
use crate::seal::Seal;
use crate::world_data::{Columns, WorldData};
use crate::{SaveError, WorldDataDamage, connection, record};

pub(crate) struct Draft {
    connection: Connection,
    file: NamedTempFile,
    /// Where it is to go.
    path: PathBuf,
    totals: Totals,
    record: Vec<u8>,
}

/// What becomes of the file that a draft takes the place of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OldFile {
    /// The draft has all that it held.
    Discard,
    /// Some of it could not be read.
    Keep,
}

impl Draft {
    /// `path` must be absolute.
    pub(crate) fn new(path: &Path, base_world: &[u8]) -> Result<Self, SaveError> {
        let file = tempfile::Builder::new()
            .prefix(".voxweir-")
            .make_in(folder_of(path), |draft| File::create_new(draft))
            .map_err(from_writing)?;
        let connection = Connection::open(file.path()).or_save_error()?;
        let settings = format!(
            "PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
        );
        connection.execute_batch(&settings).or_save_error()?;
        schema::create(&connection)?;
        Seal::first().write(&connection)?;
        metadata::write_base_world(&connection, base_world)?;
        Ok(Self {
            connection,
            file,
            path: path.to_owned(),
            totals: Totals::default(),
            record: Vec::new(),
        })
    }

    /// A draft to take an open save's place, with its base world and what earlier repairs set aside.
    pub(crate) fn succeeding(old: &Database) -> Result<Self, SaveError> {
        let connection = old.records().connection;
        let mut draft = Self::new(&old.file.path, &metadata::read_base_world(connection)?)?;
        // Damage to this table shows in the structure, for which the old file is kept.
        if let Ok(mut earlier) = connection.prepare("SELECT * FROM set_aside") {
            let rows = earlier.query_map([], |row| {
                Ok(std::array::from_fn(|at| row.get(at).unwrap_or(Value::Null)))
            });
            for row in rows.or_save_error()?.map_while(Result::ok) {
                draft.set_aside(row)?;
            }
        }
        Ok(draft)
    }

    pub(crate) fn add(&mut self, key: ChunkKey, chunk: &Chunk) -> Result<(), SaveError> {
        record::encode(key, chunk, &mut self.record);
        let version = Version {
            row: self.totals.last_id + 1,
            born: 0,
            checksum: Some(records::claimed_checksum(&self.record)),
        };
        self.totals.add(version);
        let columns = records::key_columns(key, version);
        records::insert(&self.connection, columns, version, &self.record)
    }

    /// Adds a row of another file, sound or not.
    pub(crate) fn add_raw(
        &mut self,
        columns: KeyColumns,
        mut version: Version,
        record: &[u8],
    ) -> Result<(), SaveError> {
        let claimed = records::claimed_checksum(record);
        version.checksum.get_or_insert(claimed);
        self.totals.add(version);
        self.totals.last_commit = self.totals.last_commit.max(version.born);
        // The columns allow any value but this one.
        let columns = columns.map(|it| if it == Value::Null { (-1).into() } else { it });
        records::insert(&self.connection, columns, version, record)
    }

    /// Takes another file's sound rows, and these of its damaged ones. It is called once at most.
    pub(crate) fn add_world_data(
        &mut self,
        table: &WorldData,
        damaged: &[(WorldDataDamage, Columns)],
    ) -> Result<(), SaveError> {
        table.copy_to(&self.connection, damaged)
    }

    pub(crate) fn set_aside(&mut self, row: [Value; 7]) -> Result<(), SaveError> {
        let statement = "INSERT INTO set_aside VALUES (?, ?, ?, ?, ?, ?, coalesce(?, ''))";
        let inserted = self.connection.execute(statement, params_from_iter(row));
        inserted.or_save_error().map(drop)
    }

    /// Gives the save its name, unless that is taken.
    pub(crate) fn publish(self, blocks: &BlockRegistry) -> Result<(), SaveError> {
        let (file, path) = self.finish(blocks)?;
        file.persist_noclobber(&path)
            .map_err(|failure| match failure.error.kind() {
                io::ErrorKind::AlreadyExists => SaveError::Exists,
                _ => failure.error.into(),
            })?;
        sync_folder_of(&path)
    }

    /// Takes the place of the save that it succeeds, in one step. Readers of that one go on reading
    /// it. Returns the name that it is kept under, if it is.
    pub(crate) fn supersede(
        self,
        old: Database,
        blocks: &BlockRegistry,
        fate: OldFile,
    ) -> Result<Option<PathBuf>, SaveError> {
        let (file, path) = self.finish(blocks)?;
        fs::set_permissions(file.path(), fs::metadata(&path)?.permissions())?;
        let has_log = old.has_log();
        old.check_place()?;
        let _turn = old.close()?;
        let kept = (fate == OldFile::Keep).then(|| paths::spare_name(&path, "damaged"));
        if let Some(kept) = &kept {
            keep(&path, kept)?;
            if has_log {
                keep(&companion(&path, LOG), &companion(kept, LOG))?;
            }
            sync_folder_of(&path)?;
        }
        // Unlike `persist`, this replaces a file that is open on Windows.
        fs::rename(file.path(), &path)?;
        sync_folder_of(&path)?;
        if !has_log {
            paths::orphan(&path, LOG)?;
        }
        for suffix in [LOG, "-shm"] {
            // A log that stays is set aside by the next to open the save.
            let _ = fs::remove_file(companion(&path, suffix));
        }
        Ok(kept)
    }

    fn finish(self, blocks: &BlockRegistry) -> Result<(NamedTempFile, PathBuf), SaveError> {
        block_table::write(&self.connection, &[], blocks.as_slice())?;
        self.totals.write(&self.connection)?;
        self.connection.execute_batch("COMMIT").or_save_error()?;
        connection::close(self.connection)?;
        self.file.as_file().sync_all()?;
        Ok((self.file, self.path))
    }
}

fn keep(file: &Path, name: &Path) -> io::Result<()> {
    if fs::hard_link(file, name).is_err() {
        fs::copy(file, name)?;
        File::options().append(true).open(name)?.sync_all()?;
    }
    Ok(())
}
