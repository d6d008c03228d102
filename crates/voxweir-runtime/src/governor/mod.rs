//! Keeps a view within the caps on RAM and on the device's memory.

mod ram_cap;
mod sight;
mod steps;

use voxweir_world::WorldStats;

pub use self::ram_cap::RamCap;
pub use self::sight::{Loss, Sight};
use self::steps::{NothingLeft, Pressure, Steps};
use crate::{MeshSink, OutOfMemoryError};

/// The share of the device's cap that a view may settle at. A swap holds its old and its new meshes
/// at once, and the rest is for that.
const DEVICE_SHARE: f64 = 0.7;

/// A view that fits counts as settled while no more than one chunk in this many is missing, so that
/// it can grow under a moving camera. One that does not fit may be waiting for just those chunks.
const STRAGGLERS: usize = 50;

/// A step is taken to cost this many meshes for each chunk in view.
const MESHES_A_STEP: f64 = 0.5;
/// Or this many frames, while so much waits at the cap that the renderer takes no more meshes.
const BLOCKED_FRAMES_A_STEP: f64 = 120.0;

/// One of the limits on memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cap {
    /// The renderer's [`max_bytes`](crate::MeshMemory::max_bytes).
    Device,
    /// The governor's [`RamCap`].
    Ram,
}

/// A step by which the view has just been lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reduction {
    /// What it cost.
    pub loss: Loss,
    /// The tighter cap, which is the one to raise.
    pub cap: Cap,
}

/// Lowers the view a step at a time until it fits in memory, and raises it again when there is room.
///
/// Far detail goes first, then the detail distance, then light, and the view distance last. In each frame, make
/// the viewer from what you want [`within`](Sight::within) the [`limit`](Self::limit), run the frame,
/// and then call [`follow`](Self::follow). The `any_world` example does so.
#[derive(Debug, Default)]
pub struct MemoryGovernor {
    steps: Steps,
    ram_cap: Option<RamCap>,
    meshed_so_far: u64,
}

impl MemoryGovernor {
    /// With no cap on RAM, only the renderer's own cap counts.
    pub fn new(ram_cap: Option<RamCap>) -> Self {
        Self {
            ram_cap,
            ..Self::default()
        }
    }

    /// The cap on RAM that it was given.
    pub fn ram_cap(&self) -> Option<RamCap> {
        self.ram_cap
    }

    /// The most that may be in view now. It is [`Sight::UNLIMITED`] while all fits.
    pub fn limit(&self) -> Sight {
        self.steps.limit()
    }

    /// The greatest loss that is in force.
    pub fn loss(&self) -> Option<Loss> {
        self.steps.loss()
    }

    /// Whether the limit will stay as it is while the memory in use does.
    pub fn is_at_rest(&self) -> bool {
        self.steps.is_at_rest()
    }

    /// Lets it try again the larger views that did not fit. Call it when the user asks for other distances.
    pub fn forget_failures(&mut self) {
        self.steps.forget_failures();
    }

    /// Looks at memory after a frame, and moves the limit by one step at most.
    ///
    /// `in_use` is the frame's sight. In a small world, cut it to the distance of the furthest block,
    /// or the first steps down will free nothing.
    ///
    /// # Errors
    /// If nothing is left of the view, and meshes still wait for room.
    pub fn follow(
        &mut self,
        world: &WorldStats,
        renderer: &impl MeshSink,
        in_use: Sight,
    ) -> Result<Option<Reduction>, OutOfMemoryError> {
        let (pressure, cap) = self.pressure(world, renderer);
        match self.steps.follow(pressure, in_use) {
            Ok(loss) => Ok(loss.map(|loss| Reduction { loss, cap })),
            Err(NothingLeft) => Err(OutOfMemoryError { cap }),
        }
    }

    /// With the tighter cap.
    fn pressure(&mut self, world: &WorldStats, renderer: &impl MeshSink) -> (Pressure, Cap) {
        let meshes = renderer.memory();
        let load = |bytes: u64, allowance: f64| bytes as f64 / allowance.max(1.0);
        let device = (meshes.max_bytes).map_or(0.0, |max| {
            load(meshes.wanted_bytes, max as f64 * DEVICE_SHARE)
        });
        let ram = self.ram_cap.map_or(0.0, |cap| {
            load(
                RamCap::view_bytes(world, meshes),
                cap.view_allowance() as f64,
            )
        });
        let is_device = meshes.is_at_cap || device >= ram;
        let load = device.max(ram);
        let fits = load <= 1.0 && !meshes.is_at_cap;
        let stragglers = if fits { world.in_view / STRAGGLERS } else { 0 };
        let before = std::mem::replace(&mut self.meshed_so_far, world.meshed);
        let meshed = world.meshed.saturating_sub(before);
        let is_blocked = meshes.is_at_cap && renderer.upload_room() == 0;
        let pressure = Pressure {
            load,
            is_stuck: meshes.is_at_cap,
            is_settled: world.is_planned && world.missing <= stragglers,
            progress: meshed as f64 / (MESHES_A_STEP * world.in_view.max(1) as f64)
                + f64::from(is_blocked) / BLOCKED_FRAMES_A_STEP,
        };
        (pressure, if is_device { Cap::Device } else { Cap::Ram })
    }
}
