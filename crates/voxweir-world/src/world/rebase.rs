//! Following a base world that changes, such as a server's.

use std::mem;

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, Chunk, ChunkKey};

use super::World;
use crate::EditId;
use crate::edits::{Change, Target};
use crate::haste::Haste;
use crate::occupancy::is_past_limit;
use crate::protocol::Order;
use crate::touched::Touched;
use crate::voxels::Voxels;

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Takes a chunk of any level in place of what the base world gave, or has yet to give. It is for a world that
    /// mirrors another, and makes no edits of its own.
    ///
    /// At full detail it shows as an edit does: at once in [`block`](Self::block), in the [events](Self::events), and in an
    /// urgent group of meshes. But it is not saved, cannot be undone, and changes no coarser chunk. The world keeps it only
    /// while something else holds it, and then asks the base again, which [hears of that](BaseWorld::note_held).
    pub fn rebase(&mut self, key: ChunkKey, chunk: Chunk) {
        if is_past_limit(key) {
            return;
        }
        let order = match key.level() {
            0 => self.rebase_full_detail(key, chunk),
            _ => Order::RebasedCoarse(key, chunk),
        };
        self.link.order(order);
        self.note_change_of_view();
    }

    fn rebase_full_detail(&mut self, key: ChunkKey, new: Chunk) -> Order {
        let is_filled = self.resident.occupancy.is_air(key) && new != Chunk::AIR;
        self.resident
            .hold(key, Haste::Normal, &mut self.link.orders);
        if is_filled {
            self.note_base_filled(key);
        }
        let touched = if self.resident.store.contains_key(&key) {
            Some(self.change_to(key, &new))
        } else {
            self.resident.insert(key, Voxels::new(new, 0));
            None
        };
        let snapshot = self.resident.store.snapshot(&key);
        Order::Rebased(key, snapshot.expect("it is held and loaded"), touched)
    }

    fn change_to(&mut self, key: ChunkKey, new: &Chunk) -> Touched {
        let (serial, blocks) = (self.next_serial, &*self.blocks);
        self.next_serial += 1;
        self.resident.note_changed(key);
        let reverse = self.resident.edit(key, |chunk, log| {
            *chunk = mem::take(chunk).with_attachment(new.attached().cloned());
            let (change, events) = (
                Change::between(chunk, new),
                log.map(|log| (log, EditId { serial, tag: 0 })),
            );
            Target {
                key,
                chunk,
                blocks,
                events,
            }
            .apply(change)
        });
        if let Some(lighting) = self.lighting.as_mut().filter(|_| reverse.is_some()) {
            lighting.note_edit(key, &self.pending);
        }
        reverse.map_or_else(Touched::default, |it| {
            Touched::by_reverse(&it, self.mesher_reach)
        })
    }

    /// Says that the base world has changed a full-detail chunk. Where the base called that chunk, its neighbours or a coarser
    /// one air or buried, the world now loads them. It loads nothing again: [`rebase`](Self::rebase) what is held.
    pub fn note_base_filled(&mut self, key: ChunkKey) {
        if key.level() == 0 && !is_past_limit(key) && !self.resident.occupancy.edited.contains(key)
        {
            self.resident.occupancy.edited.insert(key);
            self.link.order(Order::Filled(key));
            self.note_change_of_view();
        }
    }
}
