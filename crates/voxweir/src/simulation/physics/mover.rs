//! One thread's part of a step: moving some whole islands, and reporting where they end.

use voxweir_defer::Worker;
use voxweir_voxel::{BlockId, BlockPos};

use super::Impact;
use super::body::{Body, Footing, Motion};
use super::neighbours::Neighbours;
use super::terrain::{Halt, Terrain};
use super::travel::Travel;

/// What became of one body.
pub(super) struct Moved {
    pub(super) index: usize,
    pub(super) motion: Motion,
    /// What its velocity gains from those that struck it.
    pub(super) kick: [i32; 3],
    pub(super) impact: Option<Impact>,
}

/// What every thread reads.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub(super) bodies: &'a [Body],
    pub(super) before: &'a [Motion],
    pub(super) neighbours: &'a Neighbours,
}

/// Its buffers have a place for every body, but only those of its share are ever current.
#[derive(Default)]
pub(super) struct Mover {
    /// The bodies to move, from the lowest up.
    pub(super) share: Vec<usize>,
    bodies: Vec<Body>,
    kicks: Vec<[i32; 3]>,
    impacts: Vec<Option<Impact>>,
}

impl Mover {
    pub(super) fn run(
        &mut self,
        plan: Plan<'_>,
        mut terrain: Terrain<'_, impl FnMut(BlockPos) -> Option<BlockId>>,
        worker: &mut Worker<Moved>,
    ) {
        let missing = plan.bodies.iter().skip(self.bodies.len());
        self.bodies.extend(missing);
        self.kicks.resize(self.bodies.len(), [0; 3]);
        for &index in &self.share {
            (self.bodies[index], self.kicks[index]) = (plan.bodies[index], [0; 3]);
        }

        for &index in &self.share {
            let mut travel = Travel {
                body: self.bodies[index],
                index,
                others: &self.bodies,
                before: plan.before,
                neighbours: plan.neighbours.of(index),
                kicks: &mut self.kicks,
                impact: None,
            };
            let result = travel.run(&mut terrain);
            self.impacts.push(travel.impact);
            self.bodies[index].motion = match result {
                Ok(()) => travel.body.motion,
                Err(Halt::Unknown) => Motion {
                    footing: Footing::Waiting,
                    ..plan.before[index]
                },
                Err(Halt::PastCoordinateLimit) => Motion {
                    steps_left: Some(0),
                    ..plan.before[index]
                },
            };
        }

        for (&index, impact) in self.share.iter().zip(self.impacts.drain(..)) {
            let moved = Moved {
                index,
                motion: self.bodies[index].motion,
                kick: self.kicks[index],
                impact,
            };
            worker.push(moved).expect("the queue has no limit");
        }
    }
}
