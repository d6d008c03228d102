//! The camera on foot.

use anyhow::Result;
use voxweir_voxel::{BlockBox, Character, CharacterOptions, Intent, Surroundings};

use super::building::Refusal;
use crate::source::AppWorld;

/// How quickly the eye catches up after a step or a crouch, as a share a second.
const EASING: f64 = 14.0;

/// How far a camera that is too low to stand under may rise, in quarters of a block.
const MOST_LIFT: u8 = 8;

pub(super) struct Walker {
    character: Character,
    /// How far the camera is above the character's eye.
    lag: f64,
    is_waiting: bool,
}

impl Walker {
    /// Starts with its eye at the camera, or as little above it as leaves room.
    pub(super) fn new(world: &AppWorld, [x, y, z]: [f64; 3]) -> Result<Self, Refusal> {
        let surroundings = Surroundings::new(world.blocks(), |at| world.block(at));
        let options = CharacterOptions::default();
        let lifts = (0..=MOST_LIFT).map(|quarters| f64::from(quarters) / 4.0);
        let feet = lifts.map(|lift| [x, y + lift - options.height + options.eye_depth, z]);
        let character = (feet.filter_map(|feet| Character::new(feet, options).ok()))
            .find(|character| character.is_stuck(&surroundings) != Ok(true))
            .ok_or("there is no room to stand here")?;
        Ok(Self {
            lag: y - character.eye()[1],
            character,
            is_waiting: false,
        })
    }

    /// Returns the camera's position.
    pub(super) fn step(
        &mut self,
        world: &AppWorld,
        intent: Intent,
        seconds: f64,
    ) -> Result<[f64; 3]> {
        let surroundings = Surroundings::new(world.blocks(), |at| world.block(at));
        let eye_height = |character: &Character| character.eye()[1] - character.position()[1];
        let height_before = eye_height(&self.character);
        let movement = self.character.step(seconds, intent, &surroundings)?;
        let jolt = movement.stepped + eye_height(&self.character) - height_before;
        self.lag = (self.lag - jolt) * (-EASING * seconds).exp();
        self.is_waiting = movement.waiting_for.is_some();

        // The camera stays inside the character, or it could look out from within a low ceiling.
        let ([x, y, z], [low, high]) = (self.character.eye(), self.character.corners());
        self.lag = self.lag.clamp((low[1] - y) / 2.0, (high[1] - y) / 2.0);
        Ok([x, y + self.lag, z])
    }

    pub(super) fn blocks(&self) -> BlockBox {
        self.character.blocks()
    }

    pub(super) fn describe(&self) -> &'static str {
        match &self.character {
            _ if self.is_waiting => "waiting for the ground",
            character if character.is_swimming() => "swimming",
            character if !character.is_on_ground() => "in the air",
            character if character.is_crouching() => "crouching",
            _ => "walking",
        }
    }
}
