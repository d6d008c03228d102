//! The game's state, and one tick of its rules. It knows nothing of windows.

use std::path::Path;

use voxweir_runtime::mesh::GreedyMesher;
use voxweir_runtime::save::Save;
use voxweir_runtime::voxel::{BlockPos, BlockRegistry, CharacterOptions, Decorated, Intent};
use voxweir_runtime::world::{Edit, WorldOptions};

use crate::blocks::Blocks;
use crate::boar::Boar;
use crate::land::{Hills, Trees, World};
use crate::stock::{ITEMS, Stock};
use crate::walker::{Walker, numbers};
use crate::water::Water;
use crate::{Result, hands};

/// What the player does in one tick, from the keyboard and the mouse or from a script.
#[derive(Default)]
pub(crate) struct Input {
    pub(crate) forward: f64,
    pub(crate) right: f64,
    pub(crate) jump: bool,
    pub(crate) crouch: bool,
    /// In degrees, to the right and upward.
    pub(crate) turn: [f64; 2],
    pub(crate) actions: Vec<Action>,
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Hold(usize),
    Dig,
    Place,
    Store,
    Take,
}

pub(crate) struct Game {
    pub(crate) world: World,
    pub(crate) blocks: Blocks,
    pub(crate) player: Walker,
    pub(crate) boar: Boar,
    /// The item in the player's hand.
    pub(crate) held: usize,
    /// How long it has been played, over all its runs.
    pub(crate) seconds: f64,
    water: Water,
}

impl Game {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut registry = BlockRegistry::new();
        let blocks = Blocks::register(&mut registry)?;
        let save = match path.try_exists()? {
            true => Save::open(path)?,
            false => Save::create(path, b"survival 1", &registry)?,
        };
        let land = Decorated::new(Hills(blocks), Trees(blocks));
        let options = WorldOptions::default();
        let mut world = World::with_storage(land, GreedyMesher::new(), registry, save, options)?;
        Ok(Self {
            blocks,
            player: Walker::load(&world, "player", [0.5, 4.5], CharacterOptions::default())?,
            boar: Boar::load(&world)?,
            held: 3,
            seconds: numbers(&world, "seconds").map_or(0.0, |[seconds]| seconds),
            water: Water::new(&mut world, blocks),
            world,
        })
    }

    /// An hour passes in each minute.
    pub(crate) fn hour(&self) -> f64 {
        (17.0 + self.seconds / 60.0) % 24.0
    }

    /// The chest that the player looks at.
    pub(crate) fn chest(&self) -> Option<BlockPos> {
        let hit = hands::target(&self.world, &self.blocks, &self.player)?;
        (hit.block == self.blocks.chest).then_some(hit.position)
    }

    pub(crate) fn tick(&mut self, input: Input, seconds: f64) -> Result {
        let player = &mut self.player;
        player.yaw = (player.yaw + input.turn[0]).rem_euclid(360.0);
        player.pitch = (player.pitch + input.turn[1]).clamp(-90.0, 90.0);
        let intent = Intent::facing(player.yaw, input.forward, input.right);
        player.step(
            &self.world,
            intent.jumping(input.jump).crouching(input.crouch),
            seconds,
        )?;
        for action in input.actions {
            let edit = self.act(action);
            self.apply(edit)?;
        }

        let is_night = !(6.0..17.75).contains(&self.hour());
        let prey = is_night.then_some(self.player.body.position());
        if self.boar.step(&self.world, prey, seconds)? {
            let [x, _, z] = self.boar.walker.camera().forward();
            self.player.body.set_velocity([8.0 * x, 6.0, 8.0 * z])?;
            let halved = Stock(Stock::carried(&self.world).0.map(|count| count.div_ceil(2)));
            self.apply(Some(halved.to_carried()))?;
        }

        let quarter = (4.0 * self.seconds).floor();
        self.seconds += seconds;
        if (4.0 * self.seconds).floor() != quarter {
            self.water.flow(&mut self.world);
            self.remember()?;
        }
        self.world
            .pop_error()
            .map_or(Ok(()), |error| Err(error.into()))
    }

    fn act(&mut self, action: Action) -> Option<Edit> {
        let (world, blocks, held) = (&self.world, &self.blocks, self.held);
        let hit = hands::target(world, blocks, &self.player);
        let bodies = [&self.player.body, &self.boar.walker.body];
        match action {
            Action::Dig => hands::dig(world, blocks, hit?),
            Action::Place => hands::place(world, blocks, hit?, held, bodies),
            Action::Store => hands::store(world, self.chest()?, held),
            Action::Take => hands::take(world, self.chest()?, held),
            Action::Hold(item) => {
                self.held = item % ITEMS.len();
                None
            }
        }
    }

    /// An edit that the world has no room for just now is dropped whole, like a click that missed.
    fn apply(&mut self, edit: Option<Edit>) -> Result {
        match edit.map(|edit| self.world.edit_unrecorded(edit)) {
            Some(Err(refused)) if !refused.reason.is_temporary() => Err(refused.into()),
            _ => Ok(()),
        }
    }

    /// Puts what is not in the world yet there, for its next autosave.
    fn remember(&mut self) -> Result {
        let clock = Edit::world_data("seconds", self.seconds.to_string());
        let edits = [self.player.to_edit(), self.boar.walker.to_edit(), clock];
        self.apply(Some(Edit::transaction(edits)))
    }

    pub(crate) fn close(mut self) -> Result {
        self.remember()?;
        Ok(self.world.shutdown()?)
    }
}
