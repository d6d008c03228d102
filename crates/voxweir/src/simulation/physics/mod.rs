//! Cubes that fall, bounce and pile up. This knows nothing of maps or the world.
//!
//! A step moves the bodies one at a time, from the lowest up, each only as far as the blocks and
//! the other bodies allow. Nothing ever sinks in, so there is no solver to converge, and a pile of
//! any height is stable. The price is that bodies do not turn.
//!
//! Bodies that cannot meet in a step are moved on different threads. Each thread reports through a
//! deferred queue that is ordered by body, so the number of threads changes nothing.

mod body;
mod islands;
mod mover;
mod neighbours;
mod spawn;
mod terrain;
mod travel;

use std::num::NonZeroUsize;
use std::thread;

use voxweir_bvh::ScopedThreads;
use voxweir_defer::{Budget, ContextOptions, Stage};
use voxweir_voxel::{BlockId, BlockPos, BlockRegistry};

use self::body::Corners;
#[cfg(test)]
pub(crate) use self::body::overlap;
pub(crate) use self::body::{BLOCK, Body, BodyId, Footing, Motion, Shape, in_blocks};
use self::islands::Islands;
use self::mover::{Moved, Mover, Plan};
use self::neighbours::Neighbours;
pub(crate) use self::spawn::{cloud, cloud_width, debris};
use self::terrain::Terrain;
use self::travel::PARTING_SPEED;

pub(crate) const STEPS_A_SECOND: i32 = 60;

/// On each axis. It is under a block a step, which bounds the blocks that a step reads.
const TOP_SPEED: i32 = blocks_a_second(36);
const GRAVITY: i32 = blocks_a_second(20) / STEPS_A_SECOND;

/// Fewer bodies than this take less time to move than a thread takes to start.
const BODIES_A_THREAD: usize = 256;

const fn blocks_a_second(blocks: i32) -> i32 {
    blocks * BLOCK / STEPS_A_SECOND
}

/// What a step must know of the world, besides its blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surroundings {
    /// A block that slows a body and does not stop it, as every fluid does.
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
pub(crate) struct Physics {
    before: Vec<Motion>,
    paths: Vec<Corners>,
    neighbours: Neighbours,
    order: Vec<(i64, usize)>,
    islands: Islands,
    /// One for each thread, as the stage has one worker for each.
    movers: Vec<Mover>,
    stage: Stage<Moved>,
    outcome: Outcome,
}

impl Physics {
    /// Steps will use up to this many threads, the caller's included.
    pub(crate) fn new(threads: NonZeroUsize) -> Self {
        let options = ContextOptions::automatic()
            .with_worker_capacity(usize::MAX)
            .with_order_key(|moved: &Moved| moved.index);
        Self {
            before: Vec::new(),
            paths: Vec::new(),
            neighbours: Neighbours::default(),
            order: Vec::new(),
            islands: Islands::default(),
            movers: (0..threads.get()).map(|_| Mover::default()).collect(),
            stage: Stage::new(threads.get(), options).expect("the options are in range"),
            outcome: Outcome::default(),
        }
    }

    /// Advances bodies that are in order of id. `blocks` makes each thread's look-up, which answers
    /// `None` for an unknown block, and is asked about none that is more than two blocks from a body.
    pub(crate) fn step<F: FnMut(BlockPos) -> Option<BlockId>>(
        &mut self,
        bodies: &mut Vec<Body>,
        surroundings: Surroundings,
        registry: &BlockRegistry,
        blocks: impl Fn() -> F + Sync,
    ) -> &Outcome {
        let threads = (bodies.len() / BODIES_A_THREAD).clamp(1, self.movers.len());
        self.plan(bodies);
        self.neighbours
            .find(&self.paths, &ScopedThreads::new(threads));
        let water = surroundings.water;
        self.move_all(bodies, threads, || Terrain::new(blocks(), registry, water));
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
    }

    fn move_all<'a, F: FnMut(BlockPos) -> Option<BlockId>>(
        &mut self,
        bodies: &[Body],
        threads: usize,
        terrain: impl Fn() -> Terrain<'a, F> + Sync,
    ) {
        let movers = &mut self.movers[..threads];
        let mut shares: Vec<_> = movers.iter_mut().map(|mover| &mut mover.share).collect();
        let order = self.order.iter().map(|&(_, index)| index);
        (self.islands).share_out(order, self.neighbours.pairs(), &mut shares);

        let plan = Plan {
            bodies,
            before: &self.before,
            neighbours: &self.neighbours,
        };
        let run = &|(mover, worker): (&mut Mover, _)| mover.run(plan, terrain(), worker);
        let mut jobs = movers.iter_mut().zip(self.stage.workers());
        thread::scope(|scope| {
            let own = jobs.next();
            for job in jobs {
                scope.spawn(move || run(job));
            }
            own.into_iter().for_each(run);
        });
    }

    fn finish(&mut self, bodies: &mut Vec<Body>, abyss: Option<i32>) {
        let Outcome {
            pairs,
            impacts,
            changed,
            removed,
        } = &mut self.outcome;
        *pairs = self.neighbours.pairs().len();
        impacts.clear();
        changed.clear();
        removed.clear();
        self.stage.sync(Budget::UNLIMITED, |moved, _| {
            let motion = &mut bodies[moved.index].motion;
            *motion = moved.motion;
            for (speed, kick) in motion.velocity.iter_mut().zip(moved.kick) {
                *speed = (*speed + kick).clamp(-TOP_SPEED, TOP_SPEED);
            }
            impacts.extend(moved.impact);
            Ok(())
        });

        let abyss = abyss.map_or(i64::MIN, |y| i64::from(y) * i64::from(BLOCK));
        let mut pasts = self.before.iter();
        bodies.retain_mut(|Body { id, motion, .. }| {
            let before = pasts.next().expect("every body was planned");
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
