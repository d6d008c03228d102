//! A character's size and strength.

use super::{Character, CharacterError};

/// Sizes are multiples of this, so that half of one is a multiple of a shape's unit.
const SIZE_UNIT: f64 = 1.0 / 2048.0;

/// A [`Character`]'s size and strength, in blocks and seconds. The defaults suit a person among blocks a metre wide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterOptions {
    /// Along both x and z, from 1/16 to 16. The default is 0.6.
    pub width: f64,
    /// While it stands, from 1/16 to 32. The default is 1.8.
    pub height: f64,
    /// No more than `height`. The default is 1.5.
    pub crouching_height: f64,
    /// How far the eye is below the top of the head. The default is 0.18.
    pub eye_depth: f64,
    /// The highest step that it takes without a jump, and the furthest that it drops while it crouches. It is no more
    /// than `height`. The default, 0.6, takes slabs and stairs; 1 takes whole blocks.
    pub step_height: f64,
    /// How high a jump lifts it. The default, 1.25, clears a block and not a fence.
    pub jump_height: f64,
    /// The default is 4.5.
    pub walking_speed: f64,
    /// The default is 7.
    pub sprinting_speed: f64,
    /// The default is 1.5.
    pub crouching_speed: f64,
    /// Both level and vertical. The default is 2.5.
    pub swimming_speed: f64,
    /// How quickly it starts and stops on the ground. The default is 50, and ice might have 3.
    pub ground_acceleration: f64,
    /// How quickly it steers in the air. The default is 15.
    pub air_acceleration: f64,
    /// Above zero. The default is 30.
    pub gravity: f64,
    /// The fastest that gravity makes it fall. The default is 80.
    pub terminal_speed: f64,
}

impl Default for CharacterOptions {
    fn default() -> Self {
        Self {
            width: 0.6,
            height: 1.8,
            crouching_height: 1.5,
            eye_depth: 0.18,
            step_height: 0.6,
            jump_height: 1.25,
            walking_speed: 4.5,
            sprinting_speed: 7.0,
            crouching_speed: 1.5,
            swimming_speed: 2.5,
            ground_acceleration: 50.0,
            air_acceleration: 15.0,
            gravity: 30.0,
            terminal_speed: 80.0,
        }
    }
}

impl CharacterOptions {
    /// With the sizes rounded.
    pub(super) fn checked(self) -> Result<Self, CharacterError> {
        let (smallest, fastest) = (1.0 / 16.0, Character::MAX_SPEED);
        let rounded = |size: f64| (size / SIZE_UNIT).round() * SIZE_UNIT;
        #[rustfmt::skip]
        let ranges = [
            ("width", self.width, smallest, 16.0),
            ("height", self.height, smallest, 32.0),
            ("crouching_height", self.crouching_height, smallest, self.height),
            ("eye_depth", self.eye_depth, 0.0, self.crouching_height),
            ("step_height", self.step_height, 0.0, self.height),
            ("jump_height", self.jump_height, 0.0, 1024.0),
            ("walking_speed", self.walking_speed, 0.0, fastest),
            ("sprinting_speed", self.sprinting_speed, 0.0, fastest),
            ("crouching_speed", self.crouching_speed, 0.0, fastest),
            ("swimming_speed", self.swimming_speed, 0.0, fastest),
            ("ground_acceleration", self.ground_acceleration, 0.0, 1e9),
            ("air_acceleration", self.air_acceleration, 0.0, 1e9),
            ("gravity", self.gravity, 0.001, 1e6),
            ("terminal_speed", self.terminal_speed, 0.001, fastest),
        ];
        for (name, value, least, most) in ranges {
            if !(least..=most).contains(&value) {
                return Err(CharacterError::Option {
                    name,
                    value,
                    least,
                    most,
                });
            }
        }
        Ok(Self {
            width: rounded(self.width),
            height: rounded(self.height),
            crouching_height: rounded(self.crouching_height),
            eye_depth: rounded(self.eye_depth),
            step_height: rounded(self.step_height),
            ..self
        })
    }
}
