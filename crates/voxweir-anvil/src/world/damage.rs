//! The record of what could not be read.

use std::fmt;
use std::path::PathBuf;

use voxweir_voxel::ChunkKey;

use super::regions::{chunk_in, region_of, slot_of};
use super::{AnvilWorld, Shared};
use crate::{Fault, ReadError, SLOTS};

/// A chunk or a whole region that was left out of a world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The region's file. Inside a zip, it is the zip's path and then the entry's.
    pub file: PathBuf,
    /// The chunk's x and z, counted in the game's chunks of 16 blocks. `None` for a whole region.
    pub chunk: Option<[i32; 2]>,
    /// What is wrong.
    pub fault: Fault,
}

impl fmt::Display for Damage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([x, z]) = self.chunk {
            write!(formatter, "chunk ({x}, {z}) in ")?;
        }
        write!(
            formatter,
            "{} is damaged: {}",
            self.file.display(),
            self.fault
        )
    }
}

impl std::error::Error for Damage {}

impl AnvilWorld {
    /// The most entries that [`damage`](Self::damage) lists. The count goes on.
    pub const MAX_LISTED_DAMAGE: usize = 4096;

    /// The damaged chunks and regions that reading has met so far, each once, in the order of meeting them.
    /// The list only grows.
    pub fn damage(&self) -> Vec<Damage> {
        self.0.damage.notes()
    }

    /// How many damaged chunks and regions reading has met so far. It is quick enough to ask in every frame.
    pub fn damage_count(&self) -> u64 {
        self.0.damage.count()
    }
}

impl Shared {
    pub(super) fn note_damage(&self, chunk: [i32; 2], fault: Fault) {
        let region = region_of(chunk);
        let is_whole = matches!(
            fault,
            Fault::HeaderCutShort | Fault::BadZipEntry | Fault::Unopenable(_)
        );
        let damage = Damage {
            file: self.regions.files.shown(&self.regions.path_of(region)),
            chunk: (!is_whole).then_some(chunk),
            fault,
        };
        (self.damage).add(region, damage.chunk.map_or(SLOTS, slot_of), damage);
    }

    /// The slots of a region in which damage has been met, and that lie above or below a chunk. [`SLOTS`] is the whole region.
    pub(super) fn damage_under(&self, key: ChunkKey, region: [i32; 2]) -> Vec<usize> {
        let [x, _, z] = key.coords();
        let mut slots = self.damage.numbers(region, SLOTS + 1);
        slots.retain(|&slot| {
            slot == SLOTS || chunk_in(region, slot).map(|at| at >> 1 >> key.level()) == [x, z]
        });
        slots
    }

    /// Notes the damage that a result tells of, and passes it on.
    pub(super) fn noted<T>(
        &self,
        chunk: [i32; 2],
        result: Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        if let Err(ReadError::Damaged(fault)) = result {
            self.note_damage(chunk, fault);
        }
        result
    }
}
