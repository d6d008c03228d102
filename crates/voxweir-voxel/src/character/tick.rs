//! Moves a character through time, a short tick after another.

use super::body::{Body, GRID, Obstacle, on_grid};
use super::intent::shortened;
use super::{Character, Intent, Movement, SWIMMING_IMMERSION};
use crate::{BlockId, BlockPos, BlockRegistry, Matter, Surroundings, UnknownBlock};

const LONGEST_TICK: f64 = 1.0 / 60.0;

/// A tick moves along one axis after another, so it must be short to stay near the straight path.
const LONGEST_STRIDE: f64 = 0.5;

/// How quickly a fluid brings a velocity to the one that is wanted, as a share a second.
const FLUID_DRAG: f64 = 8.0;

/// How fast a swimmer sinks who does nothing, as a share of the swimming speed.
const SINKING: f64 = 0.2;

/// A swimmer who is in no deeper than this can jump out at a bank.
const SURFACE_IMMERSION: f64 = 0.6;

pub(super) fn run<L, M>(
    character: &mut Character,
    seconds: f64,
    intent: Intent,
    surroundings: &Surroundings<'_, L, M>,
) -> Movement
where
    L: Fn(BlockPos) -> Option<BlockId>,
    M: Fn(&BlockRegistry, BlockId) -> Matter,
{
    let (mut movement, mut left) = (Movement::default(), seconds);
    while left > 0.0 {
        // A tick works on copies, so that one which must wait leaves nothing half done.
        let mut tick = Tick {
            character: *character,
            movement,
            intent,
            surroundings,
        };
        match tick.run(left) {
            Ok(taken) => {
                (*character, movement, left) = (tick.character, tick.movement, left - taken)
            }
            Err(unknown) => {
                movement.waiting_for = Some(unknown.position());
                break;
            }
        }
    }
    movement
}

struct Tick<'a, L, M> {
    character: Character,
    movement: Movement,
    intent: Intent,
    surroundings: &'a Surroundings<'a, L, M>,
}

impl<L, M> Tick<'_, L, M>
where
    L: Fn(BlockPos) -> Option<BlockId>,
    M: Fn(&BlockRegistry, BlockId) -> Matter,
{
    /// Returns how much of the time it has taken.
    fn run(&mut self, most_seconds: f64) -> Result<f64, UnknownBlock> {
        self.feel_fluid()?;
        self.change_stance();
        self.jump();

        let speeds = self.character.velocity.map(f64::abs);
        let longest = LONGEST_TICK.min(LONGEST_STRIDE / speeds.into_iter().fold(0.0, f64::max));
        // Equal parts leave no sliver of time at the end.
        let seconds = most_seconds / (most_seconds / longest - 1e-9).ceil().max(1.0);
        let before = self.character.velocity;
        let after = self.accelerated(seconds);
        self.character.velocity = after;
        let travel = |axis: usize| on_grid(before[axis].midpoint(after[axis]) * seconds);

        self.character.is_against_wall = false;
        let is_x_first = travel(0).abs() >= travel(2).abs();
        for axis in if is_x_first { [0, 2] } else { [2, 0] } {
            self.walk(axis, travel(axis));
        }
        self.rise_or_fall(travel(1), before[1])?;
        self.feel_fluid()?;
        Ok(seconds)
    }

    fn feel_fluid(&mut self) -> Result<(), UnknownBlock> {
        // At its standing height, or else a crouch in the shallows would start it swimming.
        let height = self.character.options.height;
        let standing = Body {
            height,
            ..self.character.body()
        };
        let wet = match self.surroundings.fluid_within(standing.corners()) {
            Err(_) if self.character.is_crouching => {
                self.surroundings.fluid_within(self.character.corners())
            }
            known => known,
        };
        let (depth, fluid) = wet?;
        (self.character.immersion, self.character.fluid) = (depth / height, fluid);
        Ok(())
    }

    fn change_stance(&mut self) {
        let character = &mut self.character;
        if self.intent.is_crouching && !character.is_swimming() {
            character.is_crouching = true;
        } else if character.is_crouching {
            let growth = character.options.height - character.options.crouching_height;
            let (_, ceiling) = character.body().moved(1, growth, self.surroundings);
            character.is_crouching = ceiling.is_some();
        }
    }

    fn jump(&mut self) {
        let character = &mut self.character;
        let has_footing = match character.is_swimming() {
            true => character.is_against_wall && character.immersion < SURFACE_IMMERSION,
            false => character.is_on_ground(),
        };
        let speed = (2.0 * character.options.gravity * character.options.jump_height).sqrt();
        if self.intent.is_jumping && has_footing && character.velocity[1] < speed {
            (character.velocity[1], character.ground) = (speed, None);
            self.movement.has_jumped = true;
        }
    }

    /// The velocity at the end of the tick, if nothing is in the way.
    fn accelerated(&self, seconds: f64) -> [f64; 3] {
        let (character, intent) = (&self.character, self.intent);
        let (options, [x, y, z]) = (&character.options, character.velocity);
        if character.is_swimming() {
            let climb = match (intent.is_jumping, intent.is_crouching) {
                (false, false) => -SINKING,
                (up, down) => f64::from(up) - f64::from(down),
            };
            let wanted = [intent.direction[0], climb, intent.direction[1]];
            let share = FLUID_DRAG * seconds / (1.0 + FLUID_DRAG * seconds);
            return std::array::from_fn(|axis| {
                let now = character.velocity[axis];
                now + (wanted[axis] * options.swimming_speed - now) * share
            });
        }

        let dry_speed = match (character.is_crouching, intent.is_sprinting) {
            (true, _) => options.crouching_speed,
            (false, true) => options.sprinting_speed,
            (false, false) => options.walking_speed,
        };
        let wading = character.immersion / SWIMMING_IMMERSION;
        let speed = dry_speed - (dry_speed - options.swimming_speed).max(0.0) * wading;
        let acceleration = match character.is_on_ground() {
            true => options.ground_acceleration,
            false => options.air_acceleration,
        };
        let [wanted_x, wanted_z] = intent.direction.map(|part| part * speed);
        let change = shortened([wanted_x - x, wanted_z - z], acceleration * seconds);
        let falling = (y - options.gravity * seconds).max(y.min(-options.terminal_speed));
        [x + change[0], falling, z + change[1]]
    }

    /// Makes the level move along one axis.
    fn walk(&mut self, axis: usize, distance: f64) {
        if distance == 0.0 {
            return;
        }
        let start = self.character.body();
        let (mut body, mut obstacle) = start.moved(axis, distance, self.surroundings);
        while self.character.is_on_ground() && matches!(obstacle, Some(Obstacle::Block(..))) {
            let left = distance - (body.feet[axis] - start.feet[axis]);
            let Some(further) = self.step_up(body, axis, left) else {
                break;
            };
            (body, obstacle) = further;
        }
        let is_careful = self.character.is_crouching && self.character.is_on_ground();
        if is_careful && !matches!(self.ground_below(body).1, Some(Obstacle::Block(..))) {
            self.character.velocity[axis] = 0.0;
            return;
        }

        self.movement.stepped += body.feet[1] - start.feet[1];
        self.character.position = body.feet;
        if let Some(obstacle) = obstacle {
            self.character.velocity[axis] = 0.0;
            match obstacle {
                Obstacle::Unknown(position) => self.movement.waiting_for = Some(position),
                _ => (self.movement.has_met_wall, self.character.is_against_wall) = (true, true),
            }
        }
    }

    /// Lifts a body that touches a wall to the top of it, and goes on from there. It lifts no further than it must,
    /// so a step under a low ceiling can be taken.
    fn step_up(&self, body: Body, axis: usize, distance: f64) -> Option<(Body, Option<Obstacle>)> {
        let nudge = GRID.copysign(distance);
        let mut lifted = body;
        loop {
            let ahead = lifted.shifted(axis, nudge).corners();
            let tops = self.surroundings.tops_within(ahead).ok()?;
            let Some(top) = tops.into_iter().reduce(f64::max) else {
                let further = lifted.moved(axis, distance, self.surroundings);
                return (further.0.feet[axis] != body.feet[axis]).then_some(further);
            };
            if top - body.feet[1] > self.character.options.step_height {
                return None;
            }
            let (higher, ceiling) = lifted.moved(1, top - lifted.feet[1], self.surroundings);
            lifted = ceiling.is_none().then_some(higher)?;
        }
    }

    /// Lowers a body by as much as a step.
    fn ground_below(&self, body: Body) -> (Body, Option<Obstacle>) {
        // A move that ends by touching has met nothing, so this one goes a little further.
        let depth = self.character.options.step_height + GRID;
        body.moved(1, -depth, self.surroundings)
    }

    fn rise_or_fall(&mut self, distance: f64, speed_before: f64) -> Result<(), UnknownBlock> {
        let (start, was_on_ground) = (self.character.body(), self.character.is_on_ground());
        // However short the tick, it must try the ground to know that it is still there.
        let is_resting = distance == 0.0 && self.character.velocity[1] <= 0.0;
        let distance = if is_resting { -GRID } else { distance };
        let (mut body, mut obstacle) = start.moved(1, distance, self.surroundings);
        if was_on_ground && distance < 0.0 && obstacle.is_none() && !self.character.is_swimming() {
            // It keeps its feet on stairs that it walks down.
            if let lower @ (_, Some(Obstacle::Block(..))) = self.ground_below(start) {
                (body, obstacle) = lower;
            }
        }

        let fallen = start.feet[1] - body.feet[1];
        (self.character.position, self.character.ground) = (body.feet, None);
        match obstacle {
            None => return Ok(()),
            Some(Obstacle::Unknown(position)) if distance < 0.0 => {
                return Err(UnknownBlock::at(position));
            }
            Some(Obstacle::Unknown(position)) => self.movement.waiting_for = Some(position),
            Some(Obstacle::Block(position, block)) if distance < 0.0 => {
                self.character.ground = Some((position, block));
                if was_on_ground {
                    self.movement.stepped -= fallen;
                } else {
                    // The speed changes evenly, so its square follows the distance.
                    let squares = [speed_before, self.character.velocity[1]].map(|it| it * it);
                    let speed =
                        (squares[0] + (squares[1] - squares[0]) * fallen / -distance).sqrt();
                    let hardest = self
                        .movement
                        .landing_speed
                        .map_or(speed, |it| it.max(speed));
                    self.movement.landing_speed = Some(hardest);
                }
            }
            Some(_) => {}
        }
        self.character.velocity[1] = 0.0;
        Ok(())
    }
}
