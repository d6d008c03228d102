//! One body's move in one step.

use voxweir_voxel::{BlockId, BlockPos};

use super::body::{BLOCK, Body, Footing, Motion, overlap};
use super::terrain::{Halt, Medium, Terrain};
use super::{Impact, blocks_a_second};

/// A slower collision does not bounce, which is what lets bodies come to rest.
const BOUNCING_SPEED: i32 = blocks_a_second(5);
/// A body of a block's size removes a block that it hits this fast, after a fall of 18 blocks.
const BREAKING_SPEED: i32 = blocks_a_second(27);
/// How fast bodies leave each other, a ledge, or a block that they are in.
pub(super) const PARTING_SPEED: i32 = blocks_a_second(2);
const RISING_SPEED: i32 = blocks_a_second(15);
const BOUNCE_PERCENT: i32 = 35;
/// What a sliding body loses each step, besides a sixteenth. At the parting speed it stops dead.
const FRICTION: i32 = 200;

/// What stopped a move along one axis.
#[derive(Clone, Copy)]
enum Obstacle {
    Block(BlockPos),
    Body(usize),
}

/// One body on the move, among others that stand still meanwhile.
pub(super) struct Travel<'a> {
    pub(super) body: Body,
    pub(super) index: usize,
    pub(super) others: &'a [Body],
    /// Every body's motion at the start of the step.
    pub(super) before: &'a [Motion],
    pub(super) neighbours: &'a [u32],
    /// What each body's velocity gains at the end of the step.
    pub(super) kicks: &'a mut [[i32; 3]],
    pub(super) impact: Option<Impact>,
}

impl Travel<'_> {
    /// Moves along one axis at a time, so that a body slides along what stops it, and sets the
    /// velocity for the next step.
    pub(super) fn run(
        &mut self,
        terrain: &mut Terrain<'_, impl FnMut(BlockPos) -> Option<BlockId>>,
    ) -> Result<(), Halt> {
        let medium = terrain.medium(&self.body)?;
        if medium == Medium::Solid {
            self.body.motion.footing = Footing::Airborne;
            self.body.motion.min[1] += i64::from(RISING_SPEED);
            self.body.motion.velocity = [0; 3];
            return Ok(());
        }
        // Nothing but the body itself changes until every block in its way is known.
        let mut obstacles = [None; 3];
        for axis in [1, 0, 2] {
            obstacles[axis] = self.advance(axis, terrain)?;
        }
        self.body.motion.footing = Footing::Airborne;
        for (axis, obstacle) in obstacles.into_iter().enumerate() {
            if let Some(obstacle) = obstacle {
                self.collide(axis, obstacle);
            }
        }

        let motion = &mut self.body.motion;
        if medium == Medium::Water {
            motion.velocity = motion.velocity.map(|speed| speed * 7 / 8);
        }
        if motion.footing == Footing::Supported {
            for axis in [0, 2] {
                let speed = &mut motion.velocity[axis];
                let slides = speed.abs() > PARTING_SPEED;
                *speed = (*speed * 15 / 16 - speed.signum() * FRICTION) * i32::from(slides);
            }
            if let Some(Obstacle::Body(_)) = obstacles[1] {
                self.slip_off_ledge();
            }
        }
        self.leave_overlaps();
        Ok(())
    }

    fn advance(
        &mut self,
        axis: usize,
        terrain: &mut Terrain<'_, impl FnMut(BlockPos) -> Option<BlockId>>,
    ) -> Result<Option<Obstacle>, Halt> {
        let speed = self.body.motion.velocity[axis];
        if speed == 0 {
            return Ok(None);
        }
        let (mut room, mut obstacle) = match terrain.first_block(&self.body, axis, speed)? {
            Some((gap, block)) => (gap, Some(Obstacle::Block(block))),
            None => (speed.abs().into(), None),
        };
        let own = self.body.corners();
        let climbs = axis == 1 && speed > 0 && self.body.motion.footing == Footing::Climbing;
        let neighbours = if climbs { &[] } else { self.neighbours };
        for index in neighbours.iter().map(|&index| index as usize) {
            let other = self.others[index].corners();
            let gap = if speed > 0 {
                other[0][axis] - own[1][axis]
            } else {
                own[0][axis] - other[1][axis]
            };
            // A tie goes to a block, and then to the first body, whatever the neighbours' order.
            let is_nearer = gap < room
                || gap == room && matches!(obstacle, Some(Obstacle::Body(best)) if index < best);
            if gap >= 0 && is_nearer {
                let depths = overlap(&own, &other);
                if depths[(axis + 1) % 3] > 0 && depths[(axis + 2) % 3] > 0 {
                    (room, obstacle) = (gap, Some(Obstacle::Body(index)));
                }
            }
        }
        self.body.motion.min[axis] += room * i64::from(speed.signum());
        Ok(obstacle)
    }

    fn collide(&mut self, axis: usize, obstacle: Obstacle) {
        let speed = self.body.motion.velocity[axis];
        let is_landing = axis == 1 && speed < 0;
        match obstacle {
            Obstacle::Body(index)
                if !is_landing || self.others[index].motion.footing == Footing::Airborne =>
            {
                return self.share_momentum(axis, index);
            }
            Obstacle::Block(block)
                if speed.abs() >= BREAKING_SPEED && self.body.shape.size >= BLOCK =>
            {
                let body = self.body.id;
                self.impact = Some(Impact { body, block });
            }
            Obstacle::Block(_) | Obstacle::Body(_) => {}
        }
        let bounces = speed.abs() > BOUNCING_SPEED;
        self.body.motion.velocity[axis] = -speed * BOUNCE_PERCENT / 100 * i32::from(bounces);
        if is_landing {
            self.body.motion.footing = Footing::Supported;
        }
    }

    fn share_momentum(&mut self, axis: usize, index: usize) {
        let other = &self.others[index];
        let (own_mass, other_mass) = (self.body.mass(), other.mass());
        let speed = &mut self.body.motion.velocity[axis];
        let way = speed.signum();
        let closing = (*speed - other.motion.velocity[axis]) * way;
        if closing > BOUNCING_SPEED {
            let change = i64::from(way * closing * (100 + BOUNCE_PERCENT) / 100);
            *speed -= (change * other_mass / (own_mass + other_mass)) as i32;
            self.kicks[index][axis] += (change * own_mass / (own_mass + other_mass)) as i32;
        } else if closing > 0 {
            // A gentle push moves nothing, or piles would creep for ever.
            *speed = way * (other.motion.velocity[axis] * way).max(0);
        }
    }

    /// A cube cannot tip, so one whose middle overhangs the bodies under it slides off instead.
    fn slip_off_ledge(&mut self) {
        let own = self.body.corners();
        let mut ledge = [[i64::MAX; 3], [i64::MIN; 3]];
        for &index in self.neighbours {
            let other = self.others[index as usize].corners();
            let [x, _, z] = overlap(&own, &other);
            // One that it just misses counts too, or it would slide to and fro over a narrow gap.
            if other[1][1] == own[0][1] && x.min(z) >= -i64::from(PARTING_SPEED) {
                for axis in [0, 2] {
                    ledge[0][axis] = ledge[0][axis].min(other[0][axis]);
                    ledge[1][axis] = ledge[1][axis].max(other[1][axis]);
                }
            }
        }
        for axis in [0, 2] {
            let middle = own[0][axis].midpoint(own[1][axis]);
            let way = i32::from(middle > ledge[1][axis]) - i32::from(middle < ledge[0][axis]);
            self.part(axis, way);
        }
    }

    /// Bodies do not fall into each other, but may be made there or be lifted there. They then part
    /// by the shortest way, and the higher one climbs in case that way is barred.
    fn leave_overlaps(&mut self) {
        let own = self.body.corners();
        let mut ways = [0; 3];
        for &index in self.neighbours {
            let other = &self.others[index as usize];
            let [x, y, z] = overlap(&own, &other.corners());
            if x.min(y).min(z) > 0 {
                // Both must judge by the same positions, or they might set off the same way.
                let place = |index: usize, axis: usize| (self.before[index].min[axis], index);
                let is_beyond = |axis| place(self.index, axis) > place(index as usize, axis);
                let axis = if x <= z { 0 } else { 2 };
                if x.min(z) <= y {
                    ways[axis] += if is_beyond(axis) { 1 } else { -1 };
                }
                ways[1] += i32::from(is_beyond(1));
            }
        }
        if ways[1] > 0 {
            self.body.motion.footing = Footing::Climbing;
        }
        for (axis, way) in ways.into_iter().enumerate() {
            self.part(axis, way.signum());
        }
    }

    fn part(&mut self, axis: usize, way: i32) {
        let speed = &mut self.body.motion.velocity[axis];
        if way != 0 && *speed * way < PARTING_SPEED {
            *speed = way * PARTING_SPEED;
        }
    }
}
