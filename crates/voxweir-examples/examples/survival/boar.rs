//! A creature that trots about by day, and at night comes for what the player carries.

use voxweir_runtime::render::light::Light;
use voxweir_runtime::render::{Actor, Model, ModelId, Renderer};
use voxweir_runtime::voxel::{BlockPos, CharacterOptions, Face, Intent};

use crate::land::World;
use crate::walker::Walker;
use crate::{Result, art};

const DEN: [f64; 2] = [0.5, -9.0];

pub(crate) struct Boar {
    pub(crate) walker: Walker,
    is_blocked: bool,
    /// For how many more seconds it leaves the player alone.
    is_fed_for: f64,
    /// How far it has walked, which swings its legs.
    stride: f64,
    /// The last that was known, since it is unknown while the chunks around it load.
    light: Light,
}

impl Boar {
    pub(crate) fn load(world: &World) -> Result<Self> {
        let mut options = CharacterOptions::default();
        (options.width, options.walking_speed, options.jump_height) = (0.9, 2.0, 1.05);
        (options.height, options.crouching_height) = (0.95, 0.95);
        Ok(Self {
            walker: Walker::load(world, "boar", DEN, options)?,
            is_blocked: false,
            is_fed_for: 0.0,
            stride: 0.0,
            light: Light::OPEN_SKY,
        })
    }

    /// Returns whether it has reached its prey, which is the player's feet if it is night.
    pub(crate) fn step(
        &mut self,
        world: &World,
        prey: Option<[f64; 3]>,
        seconds: f64,
    ) -> Result<bool> {
        self.is_fed_for -= seconds;
        let prey = prey.filter(|_| self.is_fed_for <= 0.0);
        let (sine, cosine) = (self.stride / 2.5).sin_cos();
        let goal = prey.unwrap_or([DEN[0] + 2.5 * sine, 0.0, DEN[1] + 2.5 * cosine]);
        let [yaw, _, distance] = self.walker.bearing(goal);
        // It turns the shorter way round, and jumps at whatever stops it.
        let turn = (yaw - self.walker.yaw + 180.0).rem_euclid(360.0) - 180.0;
        self.walker.yaw += turn.clamp(-240.0 * seconds, 240.0 * seconds);
        let intent = Intent::facing(self.walker.yaw, 1.0, 0.0).jumping(self.is_blocked);
        self.is_blocked = self.walker.step(world, intent, seconds)?.has_met_wall;
        self.stride += 2.0 * seconds;

        let is_level = (goal[1] - self.walker.body.position()[1]).abs() < 1.0;
        let has_reached = prey.is_some() && is_level && distance < 1.0;
        if has_reached {
            self.is_fed_for = 10.0;
        }
        Ok(has_reached)
    }

    /// The body and the leg. Each looks along -z, and a leg hangs from its origin.
    pub(crate) fn add_models(renderer: &mut Renderer) -> Result<[ModelId; 2]> {
        let hide = |_| [[0.0, 0.5], [1.0, 1.0]];
        let head = |face| match face {
            Face::NegZ => [[0.0, 0.0], [0.5, 0.5]],
            _ => [[0.5, 0.0], [1.0, 0.5]],
        };
        let skin = Model::new(art::draw(art::boar));
        let leg = skin
            .clone()
            .with_box([-0.1, -0.35, -0.1], [0.1, 0.05, 0.1], hide);
        let body = skin
            .with_box([-0.32, 0.0, -0.3], [0.32, 0.55, 0.55], hide)
            .with_box([-0.26, 0.08, -0.6], [0.26, 0.6, -0.2], head);
        Ok([renderer.add_model(&body)?, renderer.add_model(&leg)?])
    }

    pub(crate) fn actors(&mut self, world: &mut World, [body, leg]: [ModelId; 2]) -> Vec<Actor> {
        let ([x, y, z], yaw) = (self.walker.body.position(), self.walker.yaw);
        let head = BlockPos::containing(self.walker.body.eye());
        self.light = world.light(head).unwrap_or(self.light);
        let (sine, cosine) = yaw.to_radians().sin_cos();
        let part = |model, [right, back]: [f64; 2], pitch| {
            let [east, south] = [right * cosine - back * sine, right * sine + back * cosine];
            let actor = Actor::new(model, [x + east, y + 0.35, z + south]);
            actor.facing(yaw, pitch).with_light(self.light)
        };
        let swing = 30.0 * (5.0 * self.stride).sin();
        vec![
            part(body, [0.0, 0.0], 0.0),
            part(leg, [-0.2, -0.15], swing),
            part(leg, [0.2, -0.15], -swing),
            part(leg, [-0.2, 0.4], -swing),
            part(leg, [0.2, 0.4], swing),
        ]
    }
}
