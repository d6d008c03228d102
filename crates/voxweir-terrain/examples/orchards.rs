//! Plants cherry trees and builds huts on the terrain with a second pass, and times that pass.
//!
//! Run it with `cargo run --release -p voxweir-terrain --example orchards`.

use std::collections::HashMap;
use std::error::Error;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use voxweir_terrain::Terrain;
use voxweir_terrain::voxel::{
    Block, BlockBox, BlockId, BlockPos, BlockRegistry, ChunkKey, Decorated, Decorator, Generator,
    Reach, Site,
};

const TREES_A_COLUMN: u32 = 4;
const COLUMNS_A_HUT: u64 = 6;

struct Orchards {
    grass: BlockId,
    wood: BlockId,
    blossom: BlockId,
    brick: BlockId,
}

impl Decorator for Orchards {
    /// A structure stands on a block of its site, and the largest is the hut.
    fn reach(&self) -> Reach {
        Reach::new(5, 8, 3)
    }

    fn decorate(&self, site: &mut Site<'_>) {
        let corner = site.bounds().min();
        for attempt in 0..=TREES_A_COLUMN {
            // The height is left out, so that a structure keeps its place at every level. A game
            // needs a hash of its own here, which no new release of Rust can change.
            let dice =
                BuildHasherDefault::<DefaultHasher>::new().hash_one((corner.x, corner.z, attempt));
            let is_hut = attempt == TREES_A_COLUMN;
            if is_hut && !(dice >> 10).is_multiple_of(COLUMNS_A_HUT) {
                continue;
            }
            let at = corner.offset([dice % 32, 0, (dice >> 5) % 32].map(|step| step as i32));
            let radius = if is_hut { 5 } else { 3 };
            site.around(at.x, at.z, radius, |site| match site.surface(at.x, at.z) {
                Some((ground, block)) if block == self.grass && is_hut => self.hut(site, ground),
                Some((ground, block)) if block == self.grass => self.tree(site, ground),
                _ => {}
            });
        }
    }
}

impl Orchards {
    fn tree(&self, site: &mut Site<'_>, ground: BlockPos) {
        // In a coarse voxel, a long trunk would take the place of the crown.
        let trunk = if site.level() == 0 { 5 } else { 1 };
        site.fill(slab(ground, 0, 1, trunk), self.wood);
        site.fill_air(slab(ground, 3, 4, 5), self.blossom);
        site.fill_air(slab(ground, 2, 6, 7), self.blossom);
    }

    fn hut(&self, site: &mut Site<'_>, ground: BlockPos) {
        // The corners may lie in other chunks. A hut needs level ground under all four.
        let is_level = [[-4, -4], [-4, 4], [4, -4], [4, 4]]
            .into_iter()
            .all(|[x, z]| {
                let [below, above] = [-3, 3].map(|y| site.get(ground.offset([x, y, z])));
                !below.is_air() && above.is_air()
            });
        if is_level {
            site.fill(slab(ground, 4, -3, 4), self.brick);
            site.fill(slab(ground, 3, 1, 4), BlockId::AIR);
            site.fill(slab(ground.offset([4, 0, 0]), 0, 1, 2), BlockId::AIR);
            for step in 0..4 {
                site.fill(slab(ground, 5 - step, 5 + step, 5 + step), self.wood);
            }
        }
    }
}

/// A square around a block, between two heights above it.
fn slab(centre: BlockPos, radius: i32, low: i32, high: i32) -> BlockBox {
    BlockBox::new(
        centre.offset([-radius, low, -radius]),
        centre.offset([radius, high, radius]),
    )
}

/// Makes 16 by 16 columns of chunks as a world would. Returns how long that took, and how many
/// chunks hold a block.
fn survey(generator: &impl Generator, level: u8, sought: BlockId) -> (Duration, usize) {
    let half = 256 << level;
    let area = BlockBox::new(
        [-half, -512, -half].into(),
        [half - 1, 511, half - 1].into(),
    );
    let (start, mut regions) = (Instant::now(), HashMap::new());
    let found = ChunkKey::covering(area, level)
        .filter(|&key| !generator.is_air(key) && !generator.is_buried(key))
        .filter(|&key| {
            let region = regions.entry(generator.region_of(key));
            let region = region.or_insert_with_key(|&name| generator.generate_region(name));
            generator.generate(key, region).may_hold(sought)
        })
        .count();
    (start.elapsed(), found)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(0, &mut blocks)?;
    let orchards = Orchards {
        grass: blocks.find("grass").ok_or("the terrain has no grass")?,
        wood: blocks.find("wood").ok_or("the terrain has no wood")?,
        blossom: blocks.register(Block::opaque("blossom", [245, 180, 200]))?,
        brick: blocks.register(Block::opaque("brick", [150, 60, 50]))?,
    };
    let blossom = orchards.blossom;
    // This is a generator like any other: give it to a world in place of the terrain.
    let decorated = Decorated::new(terrain.clone(), orchards);

    for level in 0..4 {
        let (mut bare, mut best) = (Duration::MAX, (Duration::MAX, 0));
        for _ in 0..7 {
            bare = bare.min(survey(&terrain, level, blossom).0);
            best = best.min(survey(&decorated, level, blossom));
        }
        let (time, in_blossom) = best;
        let ratio = time.as_secs_f64() / bare.as_secs_f64();
        println!(
            "level {level}: {in_blossom} chunks in blossom, in {time:.1?}, which is {ratio:.2} times the bare terrain's {bare:.1?}"
        );
    }
    Ok(())
}
