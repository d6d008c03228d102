//! The simulation's own side: a step, from reading the terrain to publishing the bodies.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::available_parallelism;

use serde::Serialize;
use voxweir_mesh::Mesher;
use voxweir_rewind::{ClockReader, FrameClock};
use voxweir_voxel::{BaseWorld, BlockId, BlockPos, BlockRegistry, ChunkKey};
use voxweir_world::{World, WorldReader};

use super::ground::WantedGround;
use super::impacts::{ImpactSender, Impacts};
use super::input::{Dig, Input, Switch};
use super::link::age;
use super::physics::{self, Body, BodyId, Footing, Physics, Surroundings};
use super::timeline::Timeline;
use super::{Link, MAX_BODIES, Scene};

/// Debris from one dig: this many pieces for a block, and as many more for each block of radius.
const PIECES: u32 = 6;
const MOST_PIECES: u32 = 64;

/// Much of a step runs on one thread, so more than this gain little.
const MOST_THREADS: usize = 8;

/// What a simulation may take.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// For each of the bodies' two maps.
    pub(crate) history_bytes: usize,
    /// The most threads for a step, if the user has said.
    pub(crate) threads: Option<NonZeroUsize>,
}

impl Limits {
    /// Up to half of the machine's, which leaves the rest to the frame and to streaming.
    pub(super) fn threads_on(self, machine: Option<NonZeroUsize>) -> NonZeroUsize {
        let half = machine.map_or(0, |all| all.get() / 2).min(MOST_THREADS);
        let allowed = self.threads.map_or(half, |most| half.min(most.get()));
        NonZeroUsize::new(allowed).unwrap_or(NonZeroUsize::MIN)
    }
}

pub(crate) struct Simulator {
    /// In order of id.
    pub(super) bodies: Vec<Body>,
    next_id: BodyId,
    surroundings: Surroundings,
    registry: BlockRegistry,
    pub(super) physics: Physics,
    frames: ClockReader,
    pub(super) terrain: WorldReader,
    timeline: Timeline,
    ground: WantedGround,
    impacts: ImpactSender,
    pub(super) input: Arc<Input>,
    summary: Summary,
}

/// What `voxweir simulate` reports.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Summary {
    pub(crate) steps: u64,
    /// At the start.
    pub(crate) bodies: usize,
    /// Those that have fallen out of the world.
    pub(crate) removed: usize,
    /// Those that the last step left as they were.
    pub(crate) resting: usize,
    /// Overlaps found, in total.
    pub(crate) pairs: u64,
    /// Those that were hard enough to remove a block.
    pub(crate) impacts: u64,
    /// Of every body's state.
    pub(crate) hash: String,
}

impl Simulator {
    pub(crate) fn new<G: BaseWorld, M: Mesher>(
        scene: Scene,
        limits: Limits,
        world: &mut World<G, M>,
        impacts: &Impacts,
    ) -> (Self, Link) {
        let (timeline, bodies) = Timeline::new(&scene.bodies, limits.history_bytes);
        let (mut ground, held) = WantedGround::new();
        ground.follow(&scene.bodies);
        let link = Link {
            frames: FrameClock::new(),
            bodies,
            ground: held,
            input: Arc::new(Input::new()),
            digs: Vec::new(),
            blocks_age: age(world.blocks()),
        };
        let simulator = Self {
            summary: Summary {
                bodies: scene.bodies.len(),
                ..Summary::default()
            },
            next_id: scene.bodies.last().map_or(0, |body| body.id + 1),
            bodies: scene.bodies,
            surroundings: scene.surroundings,
            registry: world.blocks().clone(),
            physics: Physics::new(limits.threads_on(available_parallelism().ok())),
            frames: link.frames.reader(),
            terrain: world.reader(),
            timeline,
            ground,
            impacts: impacts.sender(),
            input: Arc::clone(&link.input),
        };
        (simulator, link)
    }

    /// Moves the terrain to the last complete frame. After a stall, that is a fresh snapshot.
    pub(super) fn pull_terrain(&mut self) {
        if self.frames.pull((self.terrain.subscriber(),)).is_err() {
            // No frame is complete yet, or it has already left the history for a newer one.
            let _ = self.terrain.subscriber().pull_latest();
        }
    }

    /// Whether no body would have to wait in the next step. A chunk with edits waiting is unknown.
    pub(super) fn knows_its_ground(&self) -> bool {
        let mut wanted = self.ground.chunks();
        wanted.all(|key| self.terrain.chunk(key).is_some())
    }

    /// Goes one step forward over the terrain last pulled, or one back while the key is held.
    pub(super) fn tick(&mut self) {
        if !self.input.is_on(Switch::Rewind) {
            self.step();
        } else if let Some(bodies) = self.timeline.step_back() {
            self.bodies = bodies;
        }
        self.ground.follow(&self.bodies);
    }

    fn step(&mut self) {
        while let Some(dig) = self.input.digs.pop() {
            self.scatter(dig);
        }
        if let Some(newer) = self.input.blocks.pop() {
            self.registry = newer;
        }
        let blocks = || cached_lookup(&self.terrain);
        let outcome =
            (self.physics).step(&mut self.bodies, self.surroundings, &self.registry, blocks);
        self.timeline.record(outcome);

        let summary = &mut self.summary;
        for impact in &outcome.impacts {
            // With no room in the queue, the block survives.
            let is_sent = (self.impacts).remove(summary.steps, impact.body, impact.block);
            summary.impacts += u64::from(is_sent);
        }
        summary.steps += 1;
        summary.pairs += outcome.pairs as u64;
        summary.removed += outcome.removed.len();
        let is_waiting = |body: &&Body| body.motion.footing == Footing::Waiting;
        let waiting = self.bodies.iter().filter(is_waiting).count();
        summary.resting = (self.bodies.len() - outcome.changed.len()).saturating_sub(waiting);
    }

    fn scatter(&mut self, dig: Dig) {
        let room = MAX_BODIES.saturating_sub(self.bodies.len() as u32);
        let pieces = (PIECES * (1 + u32::from(dig.radius))).min(MOST_PIECES.min(room));
        let first = self.next_id;
        self.next_id = first.saturating_add(pieces);
        for id in first..self.next_id {
            let body = physics::debris(id, dig.centre, dig.radius, dig.colour);
            self.timeline.add(&body);
            self.bodies.push(body);
        }
    }

    pub(crate) fn summary(&self) -> Summary {
        let numbers = self.bodies.iter().flat_map(|body| {
            let own = [body.id.into(), body.shape.size.into()];
            let velocity = body.motion.velocity.map(i64::from);
            own.into_iter().chain(body.motion.min).chain(velocity)
        });
        // FNV-1a, since the standard library's hashers may change between releases.
        let bytes = numbers.flat_map(i64::to_le_bytes);
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        Summary {
            hash: format!("{hash:016x}"),
            ..self.summary.clone()
        }
    }
}

/// Remembers a chunk for each parity of the three coordinates, so a body on a corner finds all eight.
fn cached_lookup(terrain: &WorldReader) -> impl FnMut(BlockPos) -> Option<BlockId> {
    let mut recent = [None; 8];
    move |position| {
        let key = ChunkKey::containing(position, 0);
        let chunk = match &mut recent[key.octant()] {
            Some((cached, chunk)) if *cached == key => *chunk,
            slot => slot.insert((key, terrain.chunk(key))).1,
        };
        Some(chunk?.get(position.in_chunk()))
    }
}
