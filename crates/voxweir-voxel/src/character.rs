//! A character controller: an upright box that walks, jumps and swims among the blocks' real shapes.

mod body;
mod intent;
mod options;
mod tick;

use self::body::{Body, on_grid};
pub use self::intent::Intent;
pub use self::options::CharacterOptions;
use crate::{
    BlockBox, BlockId, BlockPos, BlockRegistry, COORDINATE_LIMIT, Matter, Surroundings,
    UnknownBlock,
};

/// A character swims when fluid covers this share of its height.
const SWIMMING_IMMERSION: f64 = 0.5;

/// Why a [`Character`] refused a call. The character is then unchanged.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CharacterError {
    /// A field of [`CharacterOptions`] is out of range.
    #[error("a character's {name} cannot be {value}: it runs from {least} to {most}")]
    #[non_exhaustive]
    Option {
        /// The field.
        name: &'static str,
        /// What it was given.
        value: f64,
        /// The least that it may be.
        least: f64,
        /// The most that it may be.
        most: f64,
    },
    /// A coordinate is not a number, or the character would reach past the coordinate limit.
    #[error("a character cannot be at {0:?}: block coordinates run to ±{COORDINATE_LIMIT}")]
    Position([f64; 3]),
    /// A part of a velocity is not a number.
    #[error("a character's velocity cannot be {0:?}: it must be three numbers")]
    Velocity([f64; 3]),
    /// A part of an [`Intent`]'s direction is not finite.
    #[error("a character cannot head toward {0:?}: a direction must be finite")]
    Direction([f64; 2]),
    /// A step's time is negative or not a number.
    #[error("a character cannot step for {0} seconds: the time must be zero or more")]
    Time(f64),
}

/// What happened in one [step](Character::step).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// Whether it jumped, from the ground or out of a fluid.
    pub has_jumped: bool,
    /// How fast it was falling, if it landed. A fall of h blocks from rest ends at √(2 × gravity × h).
    pub landing_speed: Option<f64>,
    /// Whether a wall stopped any of its level motion.
    pub has_met_wall: bool,
    /// How far it rose at once by taking steps, or less than zero for steps down. Ease a camera by this.
    pub stepped: f64,
    /// An unknown block that held it up. Load that block's chunk, and it goes on.
    pub waiting_for: Option<BlockPos>,
}

/// A player or a creature: an upright box that walks among the blocks' real shapes.
///
/// It slides along walls, takes steps such as slabs and stairs, jumps, stops at edges while it crouches, and swims.
/// It never enters a collider, at any speed. An unknown block is a wall or a ceiling to it, and over unknown
/// ground it waits with its velocity kept, so it can be spawned before its chunks are loaded.
///
/// ```
/// use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, Character, CharacterOptions, Intent, Surroundings};
///
/// let mut blocks = BlockRegistry::new();
/// let stone = blocks.register(Block::opaque("stone", [128; 3]))?;
/// // A floor, with a ledge one block high from x = 3 on.
/// let block_at = |at: BlockPos| Some(if at.y < i32::from(at.x >= 3) { stone } else { BlockId::AIR });
/// let surroundings = Surroundings::new(&blocks, block_at);
///
/// let mut player = Character::new([0.5, 4.0, 0.5], CharacterOptions::default())?;
/// let mut is_blocked = false;
/// for _ in 0..180 {
///     let intent = Intent::toward([1.0, 0.0]).jumping(is_blocked);
///     let movement = player.step(1.0 / 60.0, intent, &surroundings)?;
///     is_blocked = movement.has_met_wall;
///     if let Some(speed) = movement.landing_speed {
///         println!("landed at {speed:.1} blocks a second");
///     }
/// }
/// let [x, y, _] = player.position();
/// assert!(x > 3.0 && y == 1.0 && player.is_on_ground());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Precision
///
/// Its position is kept to 2⁻²⁰ of a block and its size to 2⁻¹¹. Every contact is then exact, and it moves
/// a billion blocks out just as it does at the origin. The same steps give the same path on every platform, and it is
/// `Copy`, so a client can predict and roll back. The coordinate limit is a wall.
///
/// It knows nothing of other characters. It can leave a collider that it overlaps, such as a block that was put on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Character {
    options: CharacterOptions,
    position: [f64; 3],
    velocity: [f64; 3],
    ground: Option<(BlockPos, BlockId)>,
    is_crouching: bool,
    is_against_wall: bool,
    immersion: f64,
    fluid: Option<BlockId>,
}

impl Character {
    /// The most blocks a second along each axis. A step's cost follows the distance that it covers.
    pub const MAX_SPEED: f64 = 65_536.0;

    /// The most seconds that one step covers.
    pub const MAX_SECONDS: f64 = 1.0;

    /// A character at rest, with the middle of its feet at `position`.
    ///
    /// # Errors
    /// If an option or the position is out of range.
    pub fn new(position: [f64; 3], options: CharacterOptions) -> Result<Self, CharacterError> {
        let character = Self {
            options: options.checked()?,
            position: position.map(on_grid),
            velocity: [0.0; 3],
            ground: None,
            is_crouching: false,
            is_against_wall: false,
            immersion: 0.0,
            fluid: None,
        };
        let is_inside = character.body().is_within_limit();
        (is_inside.then_some(character)).ok_or(CharacterError::Position(position))
    }

    /// Moves it on by a frame's or a tick's time, of which at most [`MAX_SECONDS`](Self::MAX_SECONDS) count.
    /// How high it jumps and how fast it falls do not depend on how the time is divided.
    ///
    /// # Errors
    /// If the time is negative or not a number, or the intent's direction is not finite.
    pub fn step<L, M>(
        &mut self,
        seconds: f64,
        intent: Intent,
        surroundings: &Surroundings<'_, L, M>,
    ) -> Result<Movement, CharacterError>
    where
        L: Fn(BlockPos) -> Option<BlockId>,
        M: Fn(&BlockRegistry, BlockId) -> Matter,
    {
        if seconds.is_nan() || seconds < 0.0 {
            return Err(CharacterError::Time(seconds));
        }
        let seconds = seconds.min(Self::MAX_SECONDS);
        Ok(tick::run(self, seconds, intent.checked()?, surroundings))
    }

    /// The middle of its feet.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// Puts it somewhere else, standing and at rest.
    ///
    /// # Errors
    /// If the position is out of range.
    pub fn teleport(&mut self, position: [f64; 3]) -> Result<(), CharacterError> {
        *self = Self::new(position, self.options)?;
        Ok(())
    }

    /// Where its camera goes. It is lower while the character crouches.
    pub fn eye(&self) -> [f64; 3] {
        let [x, y, z] = self.position;
        [x, y + self.height() - self.options.eye_depth, z]
    }

    /// The lowest corner of its box, and the highest.
    pub fn corners(&self) -> [[f64; 3]; 2] {
        self.body().corners()
    }

    /// The blocks that its box overlaps. Refuse to build there, and it is never walled in.
    pub fn blocks(&self) -> BlockBox {
        self.body().blocks()
    }

    /// Whether it overlaps a collider, as after a teleport into the ground.
    ///
    /// # Errors
    /// If that depends on an unknown block.
    pub fn is_stuck<L, M>(
        &self,
        surroundings: &Surroundings<'_, L, M>,
    ) -> Result<bool, UnknownBlock>
    where
        L: Fn(BlockPos) -> Option<BlockId>,
        M: Fn(&BlockRegistry, BlockId) -> Matter,
    {
        Ok(!surroundings.tops_within(self.corners())?.is_empty())
    }

    /// In blocks a second.
    pub fn velocity(&self) -> [f64; 3] {
        self.velocity
    }

    /// Throws it, as a blow or a spring does. Each part is cut to [`MAX_SPEED`](Self::MAX_SPEED).
    ///
    /// # Errors
    /// If a part is not a number.
    pub fn set_velocity(&mut self, velocity: [f64; 3]) -> Result<(), CharacterError> {
        if velocity.iter().any(|part| part.is_nan()) {
            return Err(CharacterError::Velocity(velocity));
        }
        self.velocity = velocity.map(|part| part.clamp(-Self::MAX_SPEED, Self::MAX_SPEED));
        self.ground = self.ground.filter(|_| velocity[1] <= 0.0);
        Ok(())
    }

    /// Whether it stands on something.
    pub fn is_on_ground(&self) -> bool {
        self.ground.is_some()
    }

    /// A block that it stands on.
    pub fn ground(&self) -> Option<(BlockPos, BlockId)> {
        self.ground
    }

    /// Whether it is crouching. It stays so until there is room to stand.
    pub fn is_crouching(&self) -> bool {
        self.is_crouching
    }

    /// The share of its standing height that is in fluid, from 0 to 1.
    pub fn immersion(&self) -> f64 {
        self.immersion
    }

    /// The lowest fluid that it touches, by which to tell water from lava.
    pub fn fluid(&self) -> Option<BlockId> {
        self.fluid
    }

    /// Whether half of it or more is in fluid. It then rises as it jumps, and dives as it crouches.
    pub fn is_swimming(&self) -> bool {
        self.immersion >= SWIMMING_IMMERSION
    }

    /// Whether the fluid reaches its eye.
    pub fn is_submerged(&self) -> bool {
        self.immersion * self.options.height > self.height() - self.options.eye_depth
    }

    /// Its options, with the sizes as they were rounded.
    pub fn options(&self) -> CharacterOptions {
        self.options
    }

    /// Changes its options, such as its speed on ice, and keeps its motion. If it grows, it may become
    /// [stuck](Self::is_stuck).
    ///
    /// # Errors
    /// If an option is out of range, or it would grow past the coordinate limit.
    pub fn set_options(&mut self, options: CharacterOptions) -> Result<(), CharacterError> {
        self.options = Self::new(self.position, options)?.options;
        Ok(())
    }

    fn height(&self) -> f64 {
        match self.is_crouching {
            true => self.options.crouching_height,
            false => self.options.height,
        }
    }

    fn body(&self) -> Body {
        Body {
            feet: self.position,
            width: self.options.width,
            height: self.height(),
        }
    }
}
