//! The game's state and its rules. It knows nothing of windows.

use std::path::Path;

use voxweir_runtime::render::{Actor, ModelId};
use voxweir_runtime::voxel::{BlockRegistry, CharacterOptions, Decorated};
use voxweir_runtime::world::{Edit, WorldOptions};
use voxweir_runtime::{Input, Scene, Screen, Walker, mesh::GreedyMesher, save::Save};

use crate::blocks::{self, Blocks};
use crate::land::{Hills, Trees, World};
use crate::stock::{Holder::Player, ITEMS};
use crate::{Result, boar, hands::Hands, water::Water};

pub(crate) struct Game {
    pub(crate) world: World,
    pub(crate) blocks: Blocks,
    pub(crate) player: Walker,
    pub(crate) boar: Walker,
    /// How long it has been played, over all its runs.
    pub(crate) seconds: f64,
    /// The time until which the boar leaves the player alone.
    fed_until: f64,
    /// The item in the player's hand.
    held: usize,
    water: Water,
    boar_model: ModelId,
}

impl Game {
    pub(crate) fn open(path: &Path, screen: &mut Screen) -> Result<Self> {
        let mut registry = BlockRegistry::new();
        let blocks = blocks::register(&mut registry)?;
        screen.set_materials(blocks::materials(), &registry)?;
        let save = match path.try_exists()? {
            true => Save::open(path)?,
            false => Save::create(path, b"survival 2", &registry)?,
        };
        let land = Decorated::new(Hills(blocks), Trees(blocks));
        let options = WorldOptions::default();
        let mut world = World::with_storage(land, GreedyMesher::new(), registry, save, options)?;
        let mut player = Walker::new([0.5, 0.0, 4.5], CharacterOptions::default())?;
        let mut boar = boar::new()?;
        player.restore(&world, "player");
        boar.restore(&world, "boar");
        let clock = str::from_utf8(world.world_data("seconds").unwrap_or(b"0"))?;
        Ok(Self {
            blocks,
            player,
            boar,
            seconds: clock.parse()?,
            fed_until: 0.0,
            held: 3,
            water: Water::new(&mut world),
            boar_model: screen.renderer().add_model(&boar::model())?,
            world,
        })
    }

    pub(crate) fn tick(&mut self, input: &Input) -> Result {
        self.player.turn(input.turn);
        let intent = input.intent(self.player.yaw());
        self.player.step(&self.world, intent, input.seconds)?;
        for &button in &input.presses {
            if let Some(digit @ 1..=7) = button.digit() {
                self.held = digit - 1;
            } else if let Some(edits) = self.hands().act(button, self.held, self.boar) {
                self.apply(edits)?;
            }
        }

        let is_hunting = !(6.0..17.75).contains(&self.hour()) && self.seconds >= self.fed_until;
        let prey = is_hunting.then_some(self.player.body().position());
        boar::step(&mut self.boar, &self.world, prey, input.seconds)?;
        if prey.is_some_and(|feet| self.boar.distance_to(feet) < 1.0) {
            self.fed_until = self.seconds + 10.0;
            let [x, _, z] = self.boar.forward().map(|along| 8.0 * along);
            self.player.body_mut().set_velocity([x, 6.0, z])?;
            let carried = Player.stock(&self.world).unwrap_or_default();
            self.apply([Player.set(carried.map(|count| count.div_ceil(2)))])?;
        }

        // The slower work is done four times a second.
        let quarter = (4.0 * self.seconds).floor();
        self.seconds += input.seconds;
        if (4.0 * self.seconds).floor() != quarter {
            self.water.flow(&mut self.world, &self.blocks.water);
            self.remember()?;
        }
        Ok(())
    }

    fn hands(&self) -> Hands<'_> {
        Hands {
            world: &self.world,
            blocks: self.blocks,
            player: self.player,
        }
    }

    /// An hour passes in each minute.
    fn hour(&self) -> f64 {
        (17.0 + self.seconds / 60.0) % 24.0
    }

    pub(crate) fn scene(&self) -> Scene {
        let mut scene = Scene::new(self.player.camera(), 128.0);
        (scene.view.hour, scene.view.seconds) = (self.hour(), self.seconds);
        let boar = Actor::new(self.boar_model, self.boar.body().position());
        let trot = 4.0 * (12.0 * self.seconds).sin();
        scene.actors.push(boar.facing(self.boar.yaw(), trot));
        scene.hud.crosshair();
        for (holder, y) in [(Some(Player), -0.86), (self.hands().chest(), -0.63)] {
            if let Some(stock) = holder.and_then(|it| it.stock(&self.world)) {
                scene.hud.slots(y, ITEMS.into_iter().zip(stock), self.held);
            }
        }
        scene
    }

    /// A transaction that the world has no room for just now is dropped whole, like a click that missed.
    fn apply(&mut self, edits: impl IntoIterator<Item = Edit>) -> Result {
        match self.world.edit_unrecorded(Edit::transaction(edits)) {
            Err(refused) if !refused.reason.is_temporary() => Err(refused.into()),
            _ => Ok(()),
        }
    }

    /// Puts what is not in the world yet there, for its next autosave.
    fn remember(&mut self) -> Result {
        let clock = Edit::world_data("seconds", self.seconds.to_string());
        let (player, boar) = (self.player.to_edit("player"), self.boar.to_edit("boar"));
        self.apply([clock, player, boar])
    }

    pub(crate) fn close(mut self) -> Result {
        self.remember()?;
        Ok(self.world.shutdown()?)
    }
}
