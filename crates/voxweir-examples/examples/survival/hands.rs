//! Digging, building and using a chest. Each is one transaction.

use voxweir_runtime::voxel::{BlockId, BlockPos, Character, Ray, RayCast, RayHit};
use voxweir_runtime::world::Edit;

use crate::blocks::{Blocks, SPRING};
use crate::land::World;
use crate::stock::{ITEMS, Stock};
use crate::walker::Walker;

const REACH: f64 = 7.0;

/// The block in the middle of the picture. A spring counts, and other water does not.
pub(crate) fn target(world: &World, blocks: &Blocks, player: &Walker) -> Option<RayHit> {
    let ray = Ray::new(player.body.eye(), player.camera().forward())?;
    let stops = |block| block == blocks.water[SPRING] || !blocks.water.contains(&block);
    match world.cast_ray(ray, REACH, stops) {
        RayCast::Hit(hit) => Some(hit),
        RayCast::Miss | RayCast::Unknown(_) => None,
    }
}

/// The player gets the block, and whatever was in it.
pub(crate) fn dig(world: &World, blocks: &Blocks, hit: RayHit) -> Option<Edit> {
    let mut carried = Stock::carried(world);
    let dropped = if hit.block == blocks.grass {
        blocks.dirt
    } else {
        hit.block
    };
    let contents = Stock::in_chest(world, hit.position)?;
    for (item, name) in ITEMS.iter().enumerate() {
        let is_dropped = world.blocks().find(name) == Some(dropped);
        carried = carried
            .more(item, contents.0[item])
            .more(item, is_dropped.into());
    }
    let (position, block) = (hit.position, BlockId::AIR);
    Some(Edit::transaction([
        Edit::Set { position, block },
        carried.to_carried(),
    ]))
}

/// Nothing goes where a body is, and a torch needs something to stand on.
pub(crate) fn place(
    world: &World,
    blocks: &Blocks,
    hit: RayHit,
    item: usize,
    bodies: [&Character; 2],
) -> Option<Edit> {
    let carried = Stock::carried(world).less(item)?;
    let (position, block) = (
        hit.position.neighbour(hit.face?),
        world.blocks().find(ITEMS[item])?,
    );
    let beneath = world.block(position.offset([0, -1, 0]))?;
    let fits = blocks.water.contains(&world.block(position)?)
        && !bodies.iter().any(|body| body.blocks().contains(position))
        && (block != blocks.torch || world.blocks().is_opaque_cube(beneath));
    fits.then(|| Edit::transaction([Edit::Set { position, block }, carried.to_carried()]))
}

pub(crate) fn store(world: &World, chest: BlockPos, item: usize) -> Option<Edit> {
    let carried = Stock::carried(world).less(item)?;
    let stored = Stock::in_chest(world, chest)?.more(item, 1);
    Some(Edit::transaction([
        carried.to_carried(),
        stored.to_chest(chest),
    ]))
}

pub(crate) fn take(world: &World, chest: BlockPos, item: usize) -> Option<Edit> {
    let stored = Stock::in_chest(world, chest)?.less(item)?;
    let carried = Stock::carried(world).more(item, 1);
    Some(Edit::transaction([
        stored.to_chest(chest),
        carried.to_carried(),
    ]))
}
