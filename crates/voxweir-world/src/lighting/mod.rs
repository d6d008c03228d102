//! The light that games ask for. It is made on the main thread, a chunk at a time, and cached.
//!
//! [`sky_column`] finds how far the sky falls, [`cache`] keeps results until an edit may change them, and
//! [`requests`] holds the chunks for light that cannot be made yet. The light of meshes is made apart from
//! this, by [`for_meshes`], with the heights that the streamer keeps.

mod cache;
mod for_meshes;
mod requests;
mod sky_column;

use std::collections::BTreeSet;

use voxweir_light::{ChunkLight, LightScratch, Lighter, Surroundings};
use voxweir_voxel::{BaseWorld, BlockRegistry, Chunk, ChunkKey};

use self::cache::Cache;
pub(crate) use self::for_meshes::MeshLighting;
pub(crate) use self::requests::Requests;
pub(crate) use self::sky_column::{DEEPEST_SHADE, Shading, SkyColumn, next_shading};
use crate::edits::Pending;
use crate::resident::Resident;

/// How many chunks of a column are loaded at once, though the highest may shade all the rest.
const CHUNKS_AHEAD: usize = 4;

/// The blocks as the main thread knows them.
pub(crate) struct Known<'a, G> {
    pub(crate) resident: &'a Resident<G>,
    pub(crate) pending: &'a Pending,
}

impl<'a, G: BaseWorld> Known<'a, G> {
    pub(crate) fn chunk(&self, key: ChunkKey) -> Option<&'a Chunk> {
        (self.resident.known(key)).filter(|_| !self.pending.holds(key))
    }
}

/// A world has none of this until it is first asked for light.
pub(crate) struct Lighting {
    lighter: Lighter,
    scratch: LightScratch,
    /// It is reused, so that the cached copies have no spare room.
    output: ChunkLight,
    pub(crate) cache: Cache,
    pub(crate) requests: Requests,
    /// The x, z and y of every chunk that has edits waiting, and of some that no longer do. Until an edit
    /// is applied, nothing else says that a chunk of the sky may not be air.
    awaiting_edits: BTreeSet<[i32; 3]>,
}

impl Lighting {
    pub(crate) fn new(blocks: &BlockRegistry, pending: &Pending) -> Self {
        Self {
            lighter: Lighter::new(blocks).with_exact_closed_blocks(true),
            scratch: LightScratch::default(),
            output: ChunkLight::default(),
            cache: Cache::default(),
            requests: Requests::default(),
            awaiting_edits: pending.keys().map(by_column).collect(),
        }
    }

    pub(crate) fn follow_blocks(&mut self, blocks: &BlockRegistry) {
        if self.lighter.update(blocks) {
            self.cache = Cache::default();
        }
    }

    /// Takes note of an edit that has been accepted, whether it has been applied or waits. Nothing that
    /// depends on the chunk is cached while it waits, so its application needs no note.
    pub(crate) fn note_edit(&mut self, key: ChunkKey, pending: &Pending) {
        self.cache.forget_what_depends_on(key);
        if pending.holds(key) {
            self.awaiting_edits.insert(by_column(key));
        }
        if self.awaiting_edits.len() > 2 * pending.chunks() {
            let waits = |&[x, z, y]: &[i32; 3]| pending.holds(ChunkKey::new(0, [x, y, z]));
            self.awaiting_edits.retain(waits);
        }
    }

    /// Makes and caches a chunk's light. If it cannot yet, it returns the chunks to hold for it.
    pub(crate) fn make<G: BaseWorld>(
        &mut self,
        key: ChunkKey,
        known: &Known<'_, G>,
        most_bytes: usize,
    ) -> Result<(), Vec<ChunkKey>> {
        let in_use = || self.requests.chunks().chain([key]);
        self.cache.trim(most_bytes, in_use);

        let (keys, occupancy) = (Surroundings::keys(key), &known.resident.occupancy);
        let mut needed = Vec::new();
        for &lowest in &keys[..9] {
            let [x, floor, z] = lowest.coords();
            let next = |below: i32| {
                let waiting = self.awaiting_edits.range([x, z, i32::MIN]..[x, z, below]);
                let mut waiting = waiting.rev().map(|&[_, _, y]| y);
                let waiting = waiting.find(|&y| known.pending.holds(ChunkKey::new(0, [x, y, z])));
                let y = next_shading(occupancy, [x, z], floor..below).max(waiting)?;
                (y >= floor).then_some(y)
            };
            let shading = Shading {
                lighter: &self.lighter,
                next: &next,
                chunk_at: |key| known.chunk(key),
            };
            let lacking = self
                .cache
                .change_sky([x, z], |it| it.shade_down_to(lowest, shading).err());
            let ahead = std::iter::successors(lacking, |&y| next(y)).take(CHUNKS_AHEAD);
            needed.extend(ahead.map(|y| ChunkKey::new(0, [x, y, z])));
        }

        if !needed.is_empty() || keys.iter().any(|&key| known.chunk(key).is_none()) {
            let may_have_blocks =
                |&key: &ChunkKey| !occupancy.is_air(key) || known.pending.holds(key);
            needed.extend(keys.into_iter().filter(may_have_blocks));
            return Err(needed);
        }
        let around = Surroundings::from_fn(
            key,
            |key| known.chunk(key).expect("each was just found"),
            |place| self.cache.heights(place),
        );
        (self.lighter).light(&around, &mut self.scratch, &mut self.output);
        self.cache.insert(key, self.output.clone());
        Ok(())
    }
}

fn by_column(key: ChunkKey) -> [i32; 3] {
    let [x, y, z] = key.coords();
    [x, z, y]
}
