//! What the user does to the simulation. It belongs to no frame and no step.

use voxweir_rewind::{AtomicMap, AtomicQueue};
use voxweir_voxel::{BlockPos, BlockRegistry};

/// The oldest digs are forgotten past this many, as when the simulation has stalled.
pub(super) const MAX_DIGS: usize = 64;

/// A ball of blocks that has been dug out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dig {
    pub(super) centre: BlockPos,
    pub(super) radius: u8,
    pub(super) colour: [u8; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Switch {
    Rewind,
    Stop,
}

/// The main thread writes these, only when something happens, and the simulator reads them.
pub(super) struct Input {
    pub(super) digs: AtomicQueue<Dig>,
    /// The newest registry that the simulator has not taken. It is sent before any terrain that needs it.
    pub(super) blocks: AtomicQueue<BlockRegistry>,
    switches: AtomicMap<Switch, bool>,
}

impl Input {
    pub(super) fn new() -> Self {
        Self {
            digs: AtomicQueue::new(MAX_DIGS),
            blocks: AtomicQueue::new(1),
            switches: AtomicMap::new(2),
        }
    }

    pub(super) fn set(&self, switch: Switch, is_on: bool) {
        self.switches
            .insert(switch, is_on)
            .expect("there is room for every switch");
    }

    pub(super) fn is_on(&self, switch: Switch) -> bool {
        self.switches.get(&switch) == Some(true)
    }
}
