//! Checking a whole save.

use std::collections::BTreeMap;
use std::path::Path;

use voxweir_voxel::{Chunk, ChunkKey};

use crate::catalogue::Catalogue;
use crate::database::Database;
use crate::file::Access;
use crate::records::{Filing, Listed, Records};
use crate::{Damage, SaveError, WorldDataDamage, connection, metadata};

/// What [`verify`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifyReport {
    /// How many records are sound.
    pub sound: usize,
    /// The records that are not.
    pub damaged: Vec<Damage>,
    /// How many keys of the game's data for the whole world are sound.
    pub sound_world_data: usize,
    /// The rows of that data that are not.
    pub damaged_world_data: Vec<WorldDataDamage>,
    /// The first thing wrong with the tables that hold the records.
    pub structure: Option<String>,
    /// How many records earlier repairs have set aside.
    pub set_aside: usize,
}

impl VerifyReport {
    /// Whether nothing is damaged.
    pub fn is_sound(&self) -> bool {
        self.damaged.is_empty() && self.damaged_world_data.is_empty() && self.structure.is_none()
    }
}

/// Checks and decodes everything in a save. A writer may have the save open, and waits only while
/// the structure is checked.
///
/// # Errors
/// If the file is not a whole save in a known format, or its base world or block names are damaged.
pub fn verify(path: impl AsRef<Path>) -> Result<VerifyReport, SaveError> {
    let mut database = Database::open(path.as_ref(), Access::Read)?;
    let survey = Survey::of(database.records())?;
    // No writer keeps the rows of a damaged structure for a reader, so that is read in one transaction.
    if survey.structure.is_none() {
        database.share()?;
    }
    let found = survey.read_all(&database, |_, _| Ok(()))?;
    if found.is_sound() {
        database.fold_log();
    }
    Ok(found)
}

/// Where a save's records are, as far as its structure lets them be found.
pub(crate) struct Survey {
    pub(crate) catalogue: Catalogue,
    structure: Option<String>,
    set_aside: i64,
}

impl Survey {
    /// It must be in a transaction.
    pub(crate) fn of(records: Records<'_>) -> Result<Self, SaveError> {
        metadata::read_base_world(records.connection)?;
        let set_aside = records.number("SELECT count(*) FROM set_aside");
        let checked = Catalogue::read(records).and_then(|catalogue| {
            connection::check_structure(records.connection).map(|()| catalogue)
        });
        let (catalogue, structure) = match checked {
            Err(SaveError::DamagedStructure(problem)) => {
                (salvage(records, set_aside)?, Some(problem))
            }
            checked => (checked?, None),
        };
        Ok(Self {
            catalogue,
            structure,
            set_aside,
        })
    }

    /// Reads every record of the last commit, and hands the sound ones to `keep`.
    pub(crate) fn read_all(
        &self,
        database: &Database,
        mut keep: impl FnMut(ChunkKey, &Chunk) -> Result<(), SaveError>,
    ) -> Result<VerifyReport, SaveError> {
        let world_data = &self.catalogue.world_data;
        let mut found = VerifyReport {
            sound: 0,
            damaged: self.catalogue.unclaimed.clone(),
            sound_world_data: world_data.sound().len(),
            damaged_world_data: world_data.damaged.iter().map(|it| it.0.clone()).collect(),
            structure: self.structure.clone(),
            set_aside: self.set_aside as usize,
        };
        for (key, version) in self.catalogue.in_order() {
            let filing = Filing::Sound(key);
            let (listed, block_count) = (Listed { filing, version }, self.catalogue.block_count());
            match database.read(|records| records.read(listed, block_count))? {
                Ok(chunk) => {
                    found.sound += 1;
                    keep(key, &chunk)?;
                }
                Err(damage) => found.damaged.push(damage),
            }
        }
        found.damaged.sort_unstable_by_key(Damage::row);
        Ok(found)
    }
}

/// Finds the rows without trusting the index, which may have lost some. Their ids count up from 1,
/// so each can be tried.
fn salvage(records: Records<'_>, set_aside: i64) -> Result<Catalogue, SaveError> {
    let mut catalogue = Catalogue::empty(records)?;
    let mut rows = BTreeMap::new();
    match records.list(|listed| _ = rows.insert(listed.version.row, Some(listed))) {
        Err(SaveError::DamagedStructure(_)) => {}
        listed => listed?,
    }
    let last = records
        .number("SELECT max(id) FROM chunks")
        .max(catalogue.totals.last_id.saturating_add(set_aside));
    (1..=last.min(records.most_rows())).for_each(|row| _ = rows.entry(row).or_default());

    for (row, listed) in rows {
        let own = records.own_listing(row)?;
        // A record that is sound in itself is not lost for a fault in the index.
        let is_sound = match own {
            Some(own) if listed.is_some_and(|listed| listed != own) => {
                records.read(own, catalogue.block_count())?.is_ok()
            }
            _ => false,
        };
        if let Some(listed) = own.filter(|_| is_sound).or(listed).or(own) {
            catalogue.add(records, listed)?;
        }
    }
    Ok(catalogue)
}
