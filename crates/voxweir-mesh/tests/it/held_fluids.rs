//! A block that holds a fluid, against the fluid alone and the block alone.

use std::collections::BTreeSet;

use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, Shape};

use crate::shaped_worlds::Random;
use crate::worlds::KEY;

fn mesh(chunk: &Chunk, blocks: &BlockRegistry) -> QuadMesh {
    let mut mesh = QuadMesh::default();
    let chunks = Neighbourhood::new(KEY, [chunk; 27]);
    GreedyMesher::new().mesh(&chunks, blocks, &mut Default::default(), &mut mesh);
    mesh
}

#[test]
fn a_holder_in_any_voxel_that_touches_the_chunk_is_read_as_its_fluid() {
    let mut blocks = BlockRegistry::new();
    let water = Block::translucent("water", [0, 0, 99, 99]).with_shape(Shape::fluid(14));
    let water = blocks.register(water).unwrap();
    let holders = Vec::from_iter((0..20).map(|age| {
        let kelp = Block::cut_out(&format!("kelp[age={age}]"), [0, 99, 0]);
        let kelp = kelp.with_shape(Shape::cross()).holding("water");
        blocks.register(kelp).unwrap()
    }));
    let mut random = Random(9);
    let mut scatter = |kinds: &[BlockId]| {
        Chunk::from_fn(|_| match random.below(2) {
            0 => BlockId::AIR,
            _ => kinds[random.below(kinds.len() as _) as usize],
        })
    };
    let (centre, mut scratch) = (scatter(&[water]), Default::default());
    for kinds in [&holders[..1], &holders[..]] {
        let holding = scatter(kinds);
        let wet = holding.map_blocks(|it| blocks.held_fluid(it).unwrap_or(it));
        for place in Neighbourhood::OFFSETS
            .into_iter()
            .filter(|&it| it != [0; 3])
        {
            let [with_holders, with_water] = [&holding, &wet].map(|there| {
                let chunk_at = |offset| if offset == place { there } else { &centre };
                let chunks = Neighbourhood::from_fn(KEY, chunk_at);
                let mut mesh = QuadMesh::default();
                GreedyMesher::new().mesh(&chunks, &blocks, &mut scratch, &mut mesh);
                (mesh.quads().to_vec(), mesh.shape_quads().to_vec())
            });
            assert!(with_holders == with_water, "at {place:?}");
        }
    }
}

#[test]
fn its_mesh_is_the_fluid_s_and_its_own_together() {
    let mut blocks = BlockRegistry::new();
    let kelp = Block::cut_out("kelp", [0, 99, 0]).with_shape(Shape::cross());
    let [stone, water, kelp] = [
        Block::opaque("stone", [99; 3]),
        Block::translucent("water", [0, 0, 99, 99]).with_shape(Shape::fluid(14)),
        kelp.holding("water"),
    ]
    .map(|block| blocks.register(block).unwrap());
    let mut random = Random(5);
    let kinds = [BlockId::AIR, stone, water, water, water, kelp];
    let chunk = Chunk::from_fn(|_| kinds[random.below(6) as usize]);

    let both = mesh(&chunk, &blocks);
    let water_alone = mesh(
        &chunk.map_blocks(|it| if it == kelp { water } else { it }),
        &blocks,
    );
    assert_eq!(both.quads(), water_alone.quads());

    let of_block = |mesh: &QuadMesh, block| {
        let quads = mesh.shape_quads().iter().filter(|it| it.block() == block);
        Vec::from_iter(quads.copied())
    };
    assert_eq!(of_block(&both, water), of_block(&water_alone, water));
    let (faces, grown) = (
        of_block(&both, kelp),
        chunk.non_air().filter(|it| it.1 == kelp),
    );
    let grown = BTreeSet::from_iter(grown.map(|(voxel, _)| voxel.index()));
    assert_eq!(faces.len(), grown.len() * Shape::cross().faces().len());
    assert_eq!(
        BTreeSet::from_iter(faces.iter().map(|it| it.position().index())),
        grown
    );
}
