//! Digging, building and using a chest. Each takes two edits.

use voxweir_runtime::voxel::{BlockId, RayHit};
use voxweir_runtime::{Button, KeyCode, MouseButton, Walker, world::Edit};

use crate::blocks::{Blocks, SPRING};
use crate::land::World;
use crate::stock::{Holder, Holder::Chest, Holder::Player, ITEMS};

pub(crate) struct Hands<'a> {
    pub(crate) world: &'a World,
    pub(crate) blocks: Blocks,
    pub(crate) player: Walker,
}

impl Hands<'_> {
    /// What a button asks for, with this item in hand, if it can be done.
    pub(crate) fn act(&self, button: Button, item: usize, boar: Walker) -> Option<[Edit; 2]> {
        let add = |holder: Holder, count| holder.add(self.world, item, count);
        match button {
            Button::Mouse(MouseButton::Left) => self.dig(),
            Button::Mouse(MouseButton::Right) => Some([self.place(item, boar)?, add(Player, -1)?]),
            Button::Key(KeyCode::KeyE) => Some([add(Player, -1)?, add(self.chest()?, 1)?]),
            Button::Key(KeyCode::KeyQ) => Some([add(self.chest()?, -1)?, add(Player, 1)?]),
            _ => None,
        }
    }

    /// The block in the middle of the picture. A spring counts, and other water does not.
    fn target(&self) -> Option<RayHit> {
        let stops = |it| it == self.blocks.water[SPRING] || !self.blocks.water.contains(&it);
        self.player.target(self.world, 7.0, stops)
    }

    pub(crate) fn chest(&self) -> Option<Holder> {
        let hit = self.target()?;
        (hit.block == self.blocks.chest).then_some(Chest(hit.position))
    }

    /// The player gets the block, and whatever was in it. Grass gives dirt.
    fn dig(&self) -> Option<[Edit; 2]> {
        let (world, hit) = (self.world, self.target()?);
        let (position, block) = (hit.position, BlockId::AIR);
        let (mut carried, inside) = (Player.stock(world)?, Chest(position).stock(world)?);
        let dug = world.blocks().get(hit.block)?.name();
        let dropped = if dug == "grass" { "dirt" } else { dug };
        for (item, name) in ITEMS.into_iter().enumerate() {
            carried[item] += inside[item] + u32::from(name == dropped);
        }
        Some([Edit::Set { position, block }, Player.set(carried)])
    }

    /// Nothing goes where a body is, and a torch needs something to stand on.
    fn place(&self, item: usize, boar: Walker) -> Option<Edit> {
        let (world, hit) = (self.world, self.target()?);
        let position = hit.position.neighbour(hit.face?);
        let block = world.blocks().find(ITEMS[item])?;
        let beneath = world.block(position.offset([0, -1, 0]))?;
        let is_clear = |walker: &Walker| !walker.body().blocks().contains(position);
        let fits = self.blocks.water.contains(&world.block(position)?)
            && [self.player, boar].iter().all(is_clear)
            && (block != self.blocks.torch || world.blocks().is_opaque_cube(beneath));
        fits.then_some(Edit::Set { position, block })
    }
}
