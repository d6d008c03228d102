//! The camera on foot.

use anyhow::Result;
use voxweir_voxel::{BlockBox, CharacterOptions, Intent};

use super::building::Refusal;
use crate::source::AppWorld;

pub(super) struct Walker {
    walker: voxweir_runtime::Walker,
    is_waiting: bool,
}

impl Walker {
    /// Starts with its eye at the camera, or as little above it as leaves room.
    pub(super) fn new(world: &AppWorld, eye: [f64; 3]) -> Result<Self, Refusal> {
        let walker = voxweir_runtime::Walker::with_eye_at(world, eye, CharacterOptions::default());
        Ok(Self {
            walker: walker.ok_or("there is no room to stand here")?,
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
        let movement = self.walker.step(world, intent, seconds)?;
        self.is_waiting = movement.waiting_for.is_some();
        Ok(self.walker.eye())
    }

    pub(super) fn blocks(&self) -> BlockBox {
        self.walker.body().blocks()
    }

    pub(super) fn describe(&self) -> &'static str {
        match self.walker.body() {
            _ if self.is_waiting => "waiting for the ground",
            character if character.is_swimming() => "swimming",
            character if !character.is_on_ground() => "in the air",
            character if character.is_crouching() => "crouching",
            _ => "walking",
        }
    }
}
