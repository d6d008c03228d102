//! Says what a Minecraft world holds: its dimensions, its chunks, its commonest blocks and biomes, and any damage.
//!
//!     cargo run --release -p voxweir-anvil --example describe_world -- WORLD [DIMENSION]

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::process::ExitCode;

use voxweir_anvil::{AnvilWorld, GameChunk, OpenOptions, ReadError, SECTION_VOLUME};
use voxweir_voxel::BlockPos;

#[derive(Default)]
struct Census {
    finished: u64,
    unfinished: u64,
    versions: BTreeSet<i32>,
    blocks: HashMap<String, u64>,
    biomes: HashMap<String, u64>,
}

impl Census {
    fn add(&mut self, chunk: &GameChunk) {
        self.finished += 1;
        self.versions.extend(chunk.data_version());
        for section in chunk.sections().iter().filter(|it| it.has_blocks()) {
            let mut counts = vec![0; section.palette().len()];
            (0..SECTION_VOLUME).for_each(|block| counts[section.indices().get(block)] += 1);
            for (block, count) in section
                .palette()
                .zip(counts)
                .filter(|it| it.0.name() != "air")
            {
                *self.blocks.entry(block.base_name().into()).or_default() += count;
            }
        }
        if let Some(biome) = chunk.biome(BlockPos::new(8, 64, 8)) {
            *self.biomes.entry(biome.into()).or_default() += 1;
        }
    }
}

fn print_commonest(title: &str, counts: HashMap<String, u64>) {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    println!(
        "{title}: {} of {} kinds",
        counts.iter().map(|it| it.1).sum::<u64>(),
        counts.len()
    );
    for (name, count) in counts.iter().take(8) {
        println!("{count:>14}  {name}");
    }
}

/// Returns whether the world is whole.
fn describe(path: &str, dimension: Option<&String>) -> Result<bool, Box<dyn Error>> {
    let mut options = OpenOptions::default();
    options.dimension = dimension.map(|name| name.parse()).transpose()?;
    let world = AnvilWorld::open_with(path, &options)?;
    if let Some(level) = world.level() {
        let [name, version] =
            [&level.name, &level.game_version].map(|it| it.as_deref().unwrap_or("unknown"));
        println!("name: {name}\nlast played in: {version}");
    }
    let dimensions = Vec::from_iter(world.dimensions().iter().map(ToString::to_string));
    println!(
        "dimension: {}, of {}",
        world.dimension(),
        dimensions.join(", ")
    );
    if let Some(bounds) = world.bounds() {
        println!(
            "regions: {}, from {} to {}",
            world.region_count(),
            bounds.min(),
            bounds.max()
        );
    }
    if let Some(start) = world.start() {
        println!("start: {start}");
    }

    let mut census = Census::default();
    for region in world.regions() {
        let places = match world.chunks_in(region) {
            Err(ReadError::Damaged(_)) => continue,
            places => places?,
        };
        for place in places {
            match world.game_chunk(place) {
                Ok(Some(chunk)) => census.add(&chunk),
                Ok(None) => census.unfinished += 1,
                Err(ReadError::Damaged(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
    println!(
        "chunks: {} finished, {} unfinished",
        census.finished, census.unfinished
    );
    println!("data versions: {:?}", Vec::from_iter(census.versions));
    print_commonest("blocks", census.blocks);
    print_commonest("chunks by their biome at y = 64", census.biomes);
    println!("damaged: {}", world.damage_count());
    world
        .damage()
        .iter()
        .for_each(|damage| println!("  {damage}"));
    Ok(world.damage_count() == 0)
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let Some(path) = arguments.first() else {
        println!("usage: describe_world WORLD [DIMENSION]");
        return ExitCode::SUCCESS;
    };
    match describe(path, arguments.get(1)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{path}: {error}");
            ExitCode::FAILURE
        }
    }
}
