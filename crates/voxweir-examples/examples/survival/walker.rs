//! A body and the way that it faces, for the player and for the boar.

use voxweir_runtime::render::Camera;
use voxweir_runtime::voxel::{Character, CharacterOptions, Intent, Movement, Surroundings};
use voxweir_runtime::world::Edit;

use crate::Result;
use crate::land::World;

pub(crate) struct Walker {
    /// Where it is kept in the world's data.
    key: &'static str,
    pub(crate) body: Character,
    pub(crate) yaw: f64,
    pub(crate) pitch: f64,
}

/// The numbers that are stored under a key, if they are all there and finite.
pub(crate) fn numbers<const N: usize>(world: &World, key: &str) -> Option<[f64; N]> {
    let words = str::from_utf8(world.world_data(key)?).ok()?.split(' ');
    let finite = words.map(|word| word.parse().ok().filter(|it: &f64| it.is_finite()));
    finite.collect::<Option<Vec<_>>>()?.try_into().ok()
}

impl Walker {
    /// Where the save left it, or else on the meadow.
    pub(crate) fn load(
        world: &World,
        key: &'static str,
        [x, z]: [f64; 2],
        options: CharacterOptions,
    ) -> Result<Self> {
        let [x, y, z, yaw, pitch] = numbers(world, key).unwrap_or([x, 0.0, z, 0.0, 0.0]);
        let body = Character::new([x, y, z], options)?;
        Ok(Self {
            key,
            body,
            yaw,
            pitch,
        })
    }

    pub(crate) fn to_edit(&self) -> Edit {
        let [x, y, z] = self.body.position();
        Edit::world_data(self.key, format!("{x} {y} {z} {} {}", self.yaw, self.pitch))
    }

    pub(crate) fn step(&mut self, world: &World, intent: Intent, seconds: f64) -> Result<Movement> {
        let surroundings = Surroundings::new(world.blocks(), |at| world.block(at));
        Ok(self.body.step(seconds, intent, &surroundings)?)
    }

    pub(crate) fn camera(&self) -> Camera {
        let mut camera = Camera::new(self.body.eye(), self.yaw, self.pitch);
        camera.field_of_view = 70.0;
        camera
    }

    /// The yaw and the pitch from its eye to a point, and how far that is along the ground.
    pub(crate) fn bearing(&self, point: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - self.body.eye()[axis]);
        let distance = x.hypot(z);
        [
            x.atan2(-z).to_degrees(),
            y.atan2(distance).to_degrees(),
            distance,
        ]
    }
}
