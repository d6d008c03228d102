//! A second pass over the terrain.

use std::collections::BTreeMap;
use std::thread;

use voxweir_terrain::Terrain;
use voxweir_voxel::{
    Block, BlockBox, BlockId, BlockRegistry, ChunkKey, Decorated, Decorator, Generator, Reach, Site,
};

/// A mast at the corner of each site, with a beam into the next chunks.
#[derive(Clone)]
struct Masts(BlockId);

impl Decorator for Masts {
    fn reach(&self) -> Reach {
        Reach::new(9, 200, 0)
    }

    fn decorate(&self, site: &mut Site<'_>) {
        let corner = site.bounds().min();
        site.around(corner.x, corner.z, 9, |site| {
            if let Some((ground, _)) = site.surface(corner.x, corner.z) {
                let top = ground.offset([0, 200, 0]);
                site.fill(BlockBox::new(ground, top), self.0);
                site.fill_air(BlockBox::new(top.offset([-9, 0, -9]), top), self.0);
            }
        });
    }
}

#[test]
fn structures_are_the_same_on_any_thread_and_in_any_region_and_are_never_left_out() {
    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(0, &mut blocks).unwrap();
    let steel = blocks.register(Block::opaque("steel", [90; 3])).unwrap();
    let is_lowland = |&x: &i32| terrain.is_air(ChunkKey::containing([x, 128, 0].into(), 2));
    let x = (0..100_000).step_by(512).find(is_lowland).unwrap();
    let shared = Decorated::new(terrain, Masts(steel));
    let alone = shared.clone().with_region_size(1, 5);
    for level in [0, 2] {
        let width = 32 << level;
        let area = BlockBox::new([x - width, -128, 0].into(), [x + width - 1, 511, 0].into());
        let keys = Vec::from_iter(ChunkKey::covering(area, level));
        let mut regions = BTreeMap::new();
        for name in keys.iter().map(|&key| shared.region_of(key)) {
            regions
                .entry(name)
                .or_insert_with(|| shared.generate_region(name));
        }
        let check = |&key: &ChunkKey| {
            let chunk = shared.generate(key, &regions[&shared.region_of(key)]);
            let own_region = alone.generate_region(alone.region_of(key));
            assert_eq!(chunk, alone.generate(key, &own_region), "{key}");
            let is_left_out = shared.is_air(key) || key.ancestors().any(|it| shared.is_air(it));
            assert!(!is_left_out || chunk.non_air().next().is_none(), "{key}");
            chunk.may_hold(steel) && shared.first_pass().is_air(key)
        };
        let masts_in_the_sky: usize = thread::scope(|scope| {
            let parts = keys.chunks(keys.len() / 2);
            let spawned =
                parts.map(|keys| scope.spawn(|| keys.iter().rev().filter(|it| check(it)).count()));
            let spawned = Vec::from_iter(spawned);
            spawned.into_iter().map(|it| it.join().unwrap()).sum()
        });
        assert!(masts_in_the_sky > 0);
    }
}
