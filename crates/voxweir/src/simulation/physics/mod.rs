//! Cubes that fall, bounce and pile up. This knows nothing of threads, maps or the world.
//!
//! A step moves the bodies one at a time, from the lowest up, each only as far as the blocks and
//! the other bodies allow. Nothing ever sinks in, so there is no solver to converge, and a pile of
//! any height is stable. The price is that bodies do not turn.

mod body;
mod neighbours;
mod spawn;
mod terrain;
mod travel;

use voxweir_voxel::{BlockId, BlockPos};

use self::body::Corners;
#[cfg(test)]
pub(crate) use self::body::overlap;
pub(crate) use self::body::{BLOCK, Body, BodyId, Footing, Motion, Shape, in_blocks};
use self::neighbours::Neighbours;
pub(crate) use self::spawn::{cloud, cloud_width, debris};
use self::terrain::{Halt, Terrain};
use self::travel::{PARTING_SPEED, Travel};

pub(crate) const STEPS_A_SECOND: i32 = 60;

/// On each axis. It is under a block a step, which bounds the blocks that a step reads.
const TOP_SPEED: i32 = blocks_a_second(36);
const GRAVITY: i32 = blocks_a_second(20) / STEPS_A_SECOND;

const fn blocks_a_second(blocks: i32) -> i32 {
    blocks * BLOCK / STEPS_A_SECOND
}

/// What a step must know of the world, besides its blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surroundings {
    /// The block that slows a body and does not stop it.
    pub(crate) water: Option<BlockId>,
    /// A body that falls below this block is removed, unless it is debris, which expires anyway.
    pub(crate) abyss: Option<i32>,
}

/// A body hit a block hard enough to remove it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Impact {
    pub(crate) body: BodyId,
    pub(crate) block: BlockPos,
}

/// What a step did. Each list is in the bodies' order.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// The pairs of bodies whose paths overlapped or touched.
    pub(crate) pairs: usize,
    pub(crate) impacts: Vec<Impact>,
    pub(crate) changed: Vec<(BodyId, Motion)>,
    pub(crate) removed: Vec<BodyId>,
}

/// Only buffers: a step's result depends on its arguments alone.
#[derive(Default)]
pub(crate) struct Physics {
    before: Vec<Motion>,
    paths: Vec<Corners>,
    neighbours: Neighbours,
    order: Vec<(i64, usize)>,
    kicks: Vec<[i32; 3]>,
    outcome: Outcome,
}

impl Physics {
    /// Advances bodies that are in order of id. `block_at` answers `None` for an unknown block, and
    /// is asked about none that is more than a block from a body.
    pub(crate) fn step(
        &mut self,
        bodies: &mut Vec<Body>,
        surroundings: Surroundings,
        block_at: impl FnMut(BlockPos) -> Option<BlockId>,
    ) -> &Outcome {
        self.plan(bodies);
        self.outcome.pairs = self.neighbours.find(&self.paths);
        let water = surroundings.water;
        self.move_all(bodies, Terrain { block_at, water });
        self.finish(bodies, surroundings.abyss);
        &self.outcome
    }

    fn plan(&mut self, bodies: &mut [Body]) {
        self.before.clear();
        self.paths.clear();
        self.order.clear();
        for (index, body) in bodies.iter_mut().enumerate() {
            self.before.push(body.motion);
            self.order.push((body.motion.min[1], index));
            let mut path = body.corners();
            let velocity = &mut body.motion.velocity;
            velocity[1] = (velocity[1] - GRAVITY).max(-TOP_SPEED);
            for (axis, &speed) in velocity.iter().enumerate() {
                path[usize::from(speed > 0)][axis] += i64::from(speed);
            }
            // A body on a ledge must know the same neighbours whether or not it is sliding.
            if body.motion.footing == Footing::Supported {
                for axis in [0, 2] {
                    path[0][axis] -= i64::from(PARTING_SPEED);
                    path[1][axis] += i64::from(PARTING_SPEED);
                }
            }
            self.paths.push(path);
        }
        self.order.sort_unstable();
        self.kicks.clear();
        self.kicks.resize(bodies.len(), [0; 3]);
    }

    fn move_all(
        &mut self,
        bodies: &mut [Body],
        mut terrain: Terrain<impl FnMut(BlockPos) -> Option<BlockId>>,
    ) {
        self.outcome.impacts.clear();
        for &(_, index) in &self.order {
            let mut travel = Travel {
                body: bodies[index],
                index,
                others: bodies,
                before: &self.before,
                neighbours: self.neighbours.of(index),
                kicks: &mut self.kicks,
                impact: None,
            };
            let result = travel.run(&mut terrain);
            self.outcome.impacts.extend(travel.impact);
            bodies[index].motion = match result {
                Ok(()) => travel.body.motion,
                Err(Halt::Unknown) => Motion {
                    footing: Footing::Waiting,
                    ..self.before[index]
                },
                Err(Halt::PastCoordinateLimit) => Motion {
                    steps_left: Some(0),
                    ..self.before[index]
                },
            };
        }
        self.outcome
            .impacts
            .sort_unstable_by_key(|impact| impact.body);
    }

    fn finish(&mut self, bodies: &mut Vec<Body>, abyss: Option<i32>) {
        let Outcome {
            changed, removed, ..
        } = &mut self.outcome;
        changed.clear();
        removed.clear();
        let abyss = abyss.map_or(i64::MIN, |y| i64::from(y) * i64::from(BLOCK));
        let mut pasts = self.before.iter().zip(&self.kicks);
        bodies.retain_mut(|Body { id, motion, .. }| {
            let (before, kick) = pasts.next().expect("every body was planned");
            for (speed, kick) in motion.velocity.iter_mut().zip(kick) {
                *speed = (*speed + kick).clamp(-TOP_SPEED, TOP_SPEED);
            }
            let stays = match &mut motion.steps_left {
                Some(0) => false,
                Some(steps) => {
                    *steps -= 1;
                    true
                }
                None => motion.min[1] >= abyss,
            };
            if !stays {
                removed.push(*id);
            } else if motion != before {
                changed.push((*id, *motion));
            }
            stays
        });
    }
}
