//! Asking for light.

use std::time::{Duration, Instant};

use voxweir_light::{ChunkLight, Light};
use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockPos, ChunkKey};

use super::World;
use crate::lighting::{Known, Lighting};

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// The [light](voxweir_light#rules) in a block, with every edit that has been accepted.
    ///
    /// It depends on the 27 chunks around the block, and on those above them, up to the base world's
    /// [top](voxweir_voxel::Generator::top) and the highest edit. While one of them is not loaded or has edits
    /// waiting, the light is unknown, and `None`. The question then loads what it lacks, anywhere in the world, so
    /// ask again after each update. Up to 64 chunks wait for their light at a time.
    ///
    /// The first question about a chunk, and the first after an edit nearby, lights that chunk on this
    /// thread, which typically takes some tens of microseconds. Later ones are looked up in a
    /// [cache](crate::WorldOptions::max_light_bytes). A world that is never asked does no work for light.
    pub fn light(&mut self, position: BlockPos) -> Option<Light> {
        let voxel = position.in_chunk().to_array().map(|c| c as i32);
        Some(self.chunk_light(position)?.sample(voxel))
    }

    /// As [`light`](Self::light), for all of the full-detail chunk that holds a block, and a border of one
    /// voxel. It is [exact in closed blocks](voxweir_light::Lighter::with_exact_closed_blocks).
    pub fn chunk_light(&mut self, position: BlockPos) -> Option<&ChunkLight> {
        let key = ChunkKey::containing(position, 0);
        let start = || Box::new(Lighting::new(&self.blocks, &self.pending));
        let lighting = self.lighting.get_or_insert_with(start);
        lighting.follow_blocks(&self.blocks);
        if lighting.cache.get(key).is_none() && !lighting.requests.ask_again(key) {
            self.make_light(key);
        }
        self.lighting.as_mut()?.cache.get(key)
    }

    /// Whether later updates will answer a question about light. If not, light that was unknown just now depends
    /// on a chunk that has [failed](crate::WorldStats::failed), and waiting for it is of no use.
    pub fn is_light_awaited(&self) -> bool {
        (self.lighting.as_ref()).is_some_and(|it| it.requests.are_under_way(&self.resident))
    }

    /// Lights a chunk, or holds what that needs.
    fn make_light(&mut self, key: ChunkKey) {
        let Some(lighting) = &mut self.lighting else {
            return;
        };
        let (resident, orders) = (&mut self.resident, &mut self.link.orders);
        let known = Known {
            resident,
            pending: &self.pending,
        };
        match lighting.make(key, &known, self.options.max_light_bytes) {
            Ok(()) => lighting.requests.finish(key, resident, orders),
            Err(needed) => {
                if lighting.requests.hold(key, needed, resident, orders) {
                    self.note_change_of_view();
                }
            }
        }
    }

    /// Goes on with the requests whose chunks have come: at least one, and more while there is time.
    pub(super) fn make_awaited_light(&mut self, start: Instant, time: Duration) {
        if let Some(lighting) = &mut self.lighting {
            lighting.requests.start_update();
            lighting.follow_blocks(&self.blocks);
        }
        while let Some(key) = self.next_ready_light() {
            self.make_light(key);
            if start.elapsed() >= time {
                self.has_work_left |= self.next_ready_light().is_some();
                break;
            }
        }
    }

    fn next_ready_light(&mut self) -> Option<ChunkKey> {
        self.lighting.as_mut()?.requests.next_ready(&Known {
            resident: &self.resident,
            pending: &self.pending,
        })
    }
}
