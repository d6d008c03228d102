//! A character that faces somewhere and walks in a world.

use voxweir_mesh::Mesher;
use voxweir_voxel::{
    BaseWorld, BlockId, Character, CharacterError, CharacterOptions, Intent, Movement, Ray,
    RayCast, RayHit, Surroundings,
};
use voxweir_world::{Edit, World};

/// How quickly the eye catches up after a step or a crouch, as a share a second.
const EASING: f64 = 14.0;

/// How far an eye that is too low to stand under may rise, in quarters of a block.
const MOST_LIFT: u8 = 8;

/// A [`Character`] in a [`World`], with the way that it faces: a player in the first person, or a creature.
///
/// Angles are in degrees. A yaw of 0 looks along −z and one of 90 along +x, and a positive pitch looks up.
///
/// ```
/// use voxweir_runtime::Walker;
/// use voxweir_runtime::voxel::{BlockRegistry, CharacterOptions, EmptyGenerator, Intent};
/// use voxweir_runtime::world::{NoMesher, World, WorldOptions};
///
/// let mut world = World::new(EmptyGenerator, NoMesher, BlockRegistry::new(), WorldOptions::default())?;
/// let mut player = Walker::new([0.5, 0.0, 0.5], CharacterOptions::default())?;
/// player.restore(&world, "player");
///
/// // In each tick:
/// player.turn([90.0, 0.0]);
/// player.step(&world, Intent::facing(player.yaw(), 1.0, 0.0), 0.05)?;
/// world.edit_unrecorded(player.to_edit("player"))?;
/// assert!(player.body().position()[0] > 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    body: Character,
    yaw: f64,
    pitch: f64,
    /// How far the eye is above the body's own.
    lag: f64,
}

impl Walker {
    /// One with its feet here, which looks along −z.
    ///
    /// # Errors
    /// As [`Character::new`].
    pub fn new(feet: [f64; 3], options: CharacterOptions) -> Result<Self, CharacterError> {
        Ok(Self {
            body: Character::new(feet, options)?,
            yaw: 0.0,
            pitch: 0.0,
            lag: 0.0,
        })
    }

    /// One with its eye here, as when a flying camera lands. Where the ground is too near it stands up to two
    /// blocks higher, and the eye follows. `None` if there is no room even so, or the options or the place are invalid.
    pub fn with_eye_at<G: BaseWorld, M: Mesher>(
        world: &World<G, M>,
        [x, y, z]: [f64; 3],
        options: CharacterOptions,
    ) -> Option<Self> {
        let surroundings = Surroundings::new(world.blocks(), |at| world.block(at));
        let lifts = (0..=MOST_LIFT).map(|quarters| f64::from(quarters) / 4.0);
        let feet = lifts.map(|lift| [x, y + lift - options.height + options.eye_depth, z]);
        let mut walker = (feet.filter_map(|feet| Self::new(feet, options).ok()))
            .find(|walker| walker.body.is_stuck(&surroundings) != Ok(true))?;
        walker.lag = y - walker.body.eye()[1];
        Some(walker)
    }

    /// Its place, its speed and what it stands on.
    pub fn body(&self) -> &Character {
        &self.body
    }

    /// The body, to push or teleport.
    pub fn body_mut(&mut self) -> &mut Character {
        &mut self.body
    }

    /// From 0 to 360.
    pub fn yaw(&self) -> f64 {
        self.yaw
    }

    /// From −90 to 90.
    pub fn pitch(&self) -> f64 {
        self.pitch
    }

    /// Where it looks from. This glides after the body's own eye, which jumps at a stair or a crouch.
    pub fn eye(&self) -> [f64; 3] {
        let [x, y, z] = self.body.eye();
        [x, y + self.lag, z]
    }

    /// The unit vector along which it looks.
    pub fn forward(&self) -> [f64; 3] {
        let (east, north) = self.yaw.to_radians().sin_cos();
        let (up, level) = self.pitch.to_radians().sin_cos();
        [east * level, up, -north * level]
    }

    /// A camera at its eye.
    #[cfg(feature = "render")]
    pub fn camera(&self) -> voxweir_render::Camera {
        voxweir_render::Camera::new(self.eye(), self.yaw, self.pitch)
    }

    /// Turns to the right and upward, but no further than straight up or down. A turn that is not finite does nothing.
    pub fn turn(&mut self, [right, up]: [f64; 2]) {
        if right.is_finite() && up.is_finite() {
            self.yaw = (self.yaw + right).rem_euclid(360.0);
            self.pitch = (self.pitch + up).clamp(-90.0, 90.0);
        }
    }

    /// The shortest [`turn`](Self::turn) after which it would look at a point.
    pub fn bearing(&self, point: [f64; 3]) -> [f64; 2] {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - self.eye()[axis]);
        let [yaw, pitch] = [x.atan2(-z), y.atan2(x.hypot(z))].map(f64::to_degrees);
        let right = (yaw - self.yaw + 180.0).rem_euclid(360.0) - 180.0;
        [right, pitch - self.pitch]
    }

    /// How far its feet are from a point.
    pub fn distance_to(&self, point: [f64; 3]) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - self.body.position()[axis]);
        x.hypot(y).hypot(z)
    }

    /// Moves among the world's blocks, as [`Character::step`] does. It waits where they are not loaded.
    ///
    /// # Errors
    /// As [`Character::step`].
    pub fn step<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &World<G, M>,
        intent: Intent,
        seconds: f64,
    ) -> Result<Movement, CharacterError> {
        let surroundings = Surroundings::new(world.blocks(), |at| world.block(at));
        let eye_height = |body: &Character| body.eye()[1] - body.position()[1];
        let height_before = eye_height(&self.body);
        let movement = self.body.step(seconds, intent, &surroundings)?;
        let jolt = movement.stepped + eye_height(&self.body) - height_before;
        self.lag = (self.lag - jolt) * (-EASING * seconds).exp();

        // The eye stays inside the body, or it could look out from within a low ceiling.
        let (y, [low, high]) = (self.body.eye()[1], self.body.corners());
        self.lag = self.lag.clamp((low[1] - y) / 2.0, (high[1] - y) / 2.0);
        Ok(movement)
    }

    /// The block that it looks at, within `reach`, of those for which `stops` is true. It sees nothing past
    /// a block that is not loaded.
    pub fn target<G: BaseWorld, M: Mesher>(
        &self,
        world: &World<G, M>,
        reach: f64,
        stops: impl FnMut(BlockId) -> bool,
    ) -> Option<RayHit> {
        match world.cast_ray(Ray::new(self.eye(), self.forward())?, reach, stops) {
            RayCast::Hit(hit) => Some(hit),
            RayCast::Miss | RayCast::Unknown(_) => None,
        }
    }

    /// The edit that keeps its place and its angles under a key of the world's data. They are text: x, y, z,
    /// yaw and pitch, with spaces between.
    pub fn to_edit(&self, key: &str) -> Edit {
        let [x, y, z] = self.body.position();
        Edit::world_data(key, format!("{x} {y} {z} {} {}", self.yaw, self.pitch))
    }

    /// Goes back to where [`to_edit`](Self::to_edit) left it. Returns false, and changes nothing, if the key
    /// holds no such place.
    pub fn restore<G: BaseWorld, M: Mesher>(&mut self, world: &World<G, M>, key: &str) -> bool {
        let Some([x, y, z, yaw, pitch]) = world.world_data(key).and_then(finite_numbers) else {
            return false;
        };
        let is_placed = self.body.teleport([x, y, z]).is_ok();
        if is_placed {
            (self.yaw, self.pitch, self.lag) = (0.0, 0.0, 0.0);
            self.turn([yaw, pitch]);
        }
        is_placed
    }
}

fn finite_numbers(text: &[u8]) -> Option<[f64; 5]> {
    let words = str::from_utf8(text).ok()?.split(' ');
    let numbers = words.map(|word| word.parse().ok().filter(|it: &f64| it.is_finite()));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}
