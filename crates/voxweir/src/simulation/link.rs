//! The main thread's end of a simulation.

use std::sync::Arc;

use voxweir_mesh::Mesher;
use voxweir_render::PlainBox;
use voxweir_rewind::FrameClock;
use voxweir_voxel::{BaseWorld, BlockPos, BlockRegistry};
use voxweir_world::World;

use super::ground::HeldGround;
use super::input::{Dig, Input, Switch};
use super::timeline::BodyReader;

/// Nothing here waits for the simulator, or grows while that does not run.
pub(crate) struct Link {
    pub(super) frames: FrameClock,
    pub(super) bodies: BodyReader,
    pub(super) ground: HeldGround,
    pub(super) input: Arc<Input>,
    /// The digs whose holes have not been committed yet.
    pub(super) digs: Vec<Dig>,
    /// The [`age`] of the registry that the simulator was last given.
    pub(super) blocks_age: (usize, u64),
}

/// It changes whenever the registry does.
pub(super) fn age(blocks: &BlockRegistry) -> (usize, u64) {
    (blocks.as_slice().len(), blocks.restyles())
}

impl Link {
    /// Ends a frame: has the world hold the ground under the bodies, and commits the terrain.
    pub(crate) fn commit<G: BaseWorld, M: Mesher>(&mut self, world: &mut World<G, M>) {
        self.ground.follow(world);
        if std::mem::replace(&mut self.blocks_age, age(world.blocks())) != self.blocks_age {
            self.input.blocks.push_evicting(world.blocks().clone());
        }
        let committed = world.commit(self.frames.current());
        committed.expect("a world has one link, whose clock only advances");
        self.frames.advance();
        for dig in self.digs.drain(..) {
            self.input.digs.push_evicting(dig);
        }
    }

    /// The bodies as of the last complete step, unless they are as they were at the last call.
    pub(crate) fn pull_boxes(&mut self) -> Option<impl Iterator<Item = PlainBox>> {
        self.bodies.pull().then(|| self.bodies.boxes())
    }

    /// Throws up debris from a ball of blocks that this frame digs out.
    pub(crate) fn scatter(&mut self, centre: BlockPos, radius: u8, colour: [u8; 3]) {
        self.digs.push(Dig {
            centre,
            radius,
            colour,
        });
    }

    /// While this is on, the bodies go back a step at a time. The terrain does not.
    pub(crate) fn set_rewinding(&self, is_rewinding: bool) {
        self.input.set(Switch::Rewind, is_rewinding);
    }
}
