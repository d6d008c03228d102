//! The world as a base for a Voxweir world.

use voxweir_voxel::{BaseError, BaseWorld, Block, BlockNames, Chunk, ChunkKey};

use super::assemble::{Assembler, Numbering, Quarters};
use super::regions::{hash, region_of};
use super::{AnvilWorld, Shared};
use crate::{Fault, ReadError, vanilla};

/// Raise this with any change to which blocks a chunk's bytes give, so that cached views of them are made again.
const RECIPE: u64 = 2;

/// A column of full-detail chunks, which four of the game's make. It is what an [`AnvilWorld`] loads at a time.
#[derive(Debug, Default)]
pub struct Column {
    /// The y of the first chunk. Those past either end are air.
    bottom: i32,
    pub(super) chunks: Vec<Chunk>,
}

impl From<ReadError> for BaseError {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::BeingWritten => Self::NotYet,
            other => Self::failed(other),
        }
    }
}

fn check_level(key: ChunkKey) -> Result<(), BaseError> {
    match key.level() {
        0 => Ok(()),
        _ => Err(BaseError::failed(
            "a Minecraft world has only full-detail chunks",
        )),
    }
}

impl Shared {
    /// Notes damage, and then takes it for nothing.
    fn or_absent<T>(
        &self,
        chunk: [i32; 2],
        result: Result<Option<T>, ReadError>,
    ) -> Result<Option<T>, ReadError> {
        match self.noted(chunk, result) {
            Err(ReadError::Damaged(_)) => Ok(None),
            other => other,
        }
    }

    fn quarters(&self, [x, z]: [i32; 2]) -> Result<Quarters, ReadError> {
        let places = [0, 1, 2, 3].map(|quarter| [2 * x + quarter % 2, 2 * z + quarter / 2]);
        let mut quarters = Quarters::default();
        let region = self.regions.open(region_of(places[0]));
        let Some(mut region) = self.or_absent(places[0], region.map(Some))? else {
            return Ok(quarters);
        };
        for (quarter, place) in quarters.iter_mut().zip(places) {
            let chunk = (self.decoders).with(|decoder| region.read(place, |it| decoder.decode(it)));
            *quarter = self.or_absent(place, chunk)?;
            let mut sections = quarter.iter().flat_map(|chunk| chunk.sections());
            if sections.any(|it| !self.index.heights.contains(&(it.y() * 16)) && it.has_blocks()) {
                self.note_damage(place, Fault::OutsideHeights);
            }
        }
        self.bend_stairs(&places, &mut quarters)?;
        Ok(quarters)
    }
}

impl AnvilWorld {
    pub(super) fn column(
        &self,
        region: ChunkKey,
        number: Numbering<'_>,
    ) -> Result<Column, BaseError> {
        check_level(region)?;
        if !self.0.index.has_column(region) {
            return Ok(Column::default());
        }
        let [x, _, z] = region.coords();
        let quarters = self.0.quarters([x, z])?;
        if quarters.iter().all(Option::is_none) {
            return Ok(Column::default());
        }
        let heights = self.heights();
        let (bottom, top) = (heights.start >> 5, (heights.end - 1) >> 5);
        let mut assembler = Assembler::new(&quarters, heights, number);
        let chunks = (bottom..=top).map(|y| assembler.chunk(y));
        let chunks = chunks.collect::<Result<_, _>>()?;
        Ok(Column { bottom, chunks })
    }
}

impl BaseWorld for AnvilWorld {
    type Region = Column;

    /// Reading a column costs about as much as a world's workers then spend on it.
    fn loading_threads(&self) -> usize {
        (self.0.cores / 2).clamp(4, 16)
    }

    fn known_top(&self) -> i32 {
        self.0.index.heights.end
    }

    /// Air is whatever is outside the [heights](Self::heights), in no region, or in no chunk that a region's header
    /// lists. In a large world, only the nearest headers have been read.
    fn is_known_air(&self, key: ChunkKey) -> bool {
        self.0.index.is_air(key)
    }

    fn load_region(&self, region: ChunkKey, names: &dyn BlockNames) -> Result<Column, BaseError> {
        self.column(region, &mut |block| {
            if let Some(water) = block.held_fluid() {
                names.id_of(&vanilla::block(water))?;
            }
            names.id_of(block)
        })
    }

    fn block_named(&self, name: &str) -> Option<Block> {
        Some(vanilla::block(name)).filter(|_| name.contains(':'))
    }

    fn region_memory(&self, column: &Column) -> usize {
        let chunks = column.chunks.iter();
        size_of::<Column>()
            + chunks
                .map(|it| size_of_val(it) + it.heap_bytes())
                .sum::<usize>()
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        column: &Column,
        _: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        check_level(key)?;
        let at = usize::try_from(i64::from(key.coords()[1]) - i64::from(column.bottom));
        let chunk = at.ok().and_then(|at| column.chunks.get(at));
        Ok(chunk.cloned().unwrap_or_default())
    }

    /// It follows the lengths and the dates of the regions under the chunk, or in a zip their checksums. Each is
    /// taken once, before the region is first read, so a change while the world is open shows in the next run.
    ///
    /// It also follows the damage that has been met under the chunk. So a cached chunk with damage is believed only once
    /// that has been met again, and every run names it.
    fn stamp(&self, key: ChunkKey) -> u64 {
        let Shared { index, regions, .. } = &*self.0;
        let stamps = index.regions_in(key).iter().map(|region| {
            let shape = [
                region.at[0],
                region.at[1],
                index.heights.start,
                index.heights.end,
            ];
            let damage = self.0.damage_under(key, region.at);
            hash(
                shape
                    .map(|it| it as u64)
                    .into_iter()
                    .chain([RECIPE, regions.stamp(region.at)])
                    .chain(damage.into_iter().map(|slot| slot as u64)),
            )
        });
        stamps.fold(0, u64::wrapping_add)
    }
}
