//! Prints the light on the floor of a hut with an open door, a pool of water and a torch.

use voxweir_light::voxel::{
    Block, BlockId, BlockRegistry, Chunk, ChunkKey, RegistryError, VoxelPos,
};
use voxweir_light::{ChunkLight, Light, LightScratch, Lighter, SkyHeights, Surroundings};

fn main() -> Result<(), RegistryError> {
    let mut blocks = BlockRegistry::new();
    let wood = blocks.register(Block::opaque("wood", [120, 90, 50]))?;
    let murk =
        blocks.register(Block::translucent("murk", [40, 70, 60, 200]).with_light_opacity(3))?;
    let torch = blocks.register(Block::invisible("torch").with_emission([14, 11, 6]))?;
    let hut = Chunk::from_fn(|voxel| match voxel.to_array() {
        [2, 1..=2, 5] => BlockId::AIR,
        [19, 1, 5] => torch,
        [9..=11, 1, 3..=5] => murk,
        [3..=20, 1..=3, 3..=8] => BlockId::AIR,
        [2..=21, 0..=4, 2..=9] => wood,
        _ => BlockId::AIR,
    });

    let (lighter, key) = (Lighter::new(&blocks), ChunkKey::new(0, [0, 0, 0]));
    let (open, mut over_hut) = (SkyHeights::open(), SkyHeights::open());
    lighter.shade(&mut over_hut, key, &hut);
    let around = Surroundings::from_fn(
        key,
        |at| if at == key { &hut } else { &Chunk::AIR },
        |at| if at == [0, 0] { &over_hut } else { &open },
    );
    let mut light = ChunkLight::default();
    lighter.light(&around, &mut LightScratch::default(), &mut light);

    let sky: fn(Light) -> u8 = Light::sky;
    for (title, level) in [("Sky", sky), ("Torch", Light::brightest_block)] {
        println!("{title} light:");
        for z in 1..=10 {
            let cell = |x| match hut.get(VoxelPos::new(x, 1, z)) {
                block if block == wood => " ##".to_owned(),
                _ => format!("{:3}", level(light.sample([x as i32, 1, z as i32]))),
            };
            println!("{}", (0..24).map(cell).collect::<String>());
        }
    }
    println!("It takes {} bytes.", size_of_val(light.words()));
    Ok(())
}
