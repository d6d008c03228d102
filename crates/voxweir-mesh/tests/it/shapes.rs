//! Meshes of shapes and fluids, against the rules applied to one face at a time.

use std::array::from_fn;

use voxweir_mesh::{
    CaveCuller, GreedyMesher, Layer, MeshData, Mesher, Neighbourhood, Quad, QuadMesh, SimdLevel,
};
use voxweir_voxel::{
    Block, BlockId, Chunk, ChunkKey, Face, FaceSet, Opacity, Presence, ShapeFace, VoxelPos,
};

use crate::shaped_worlds::{BLOCKS, NAMED, Random, TABLE, id, kind, mesh};
use crate::worlds::{KEY, padded};

/// A rectangle within one voxel's width, in 1/4096 of a voxel: its facing, its lowest and highest
/// corner, and its block's base name. Those of a fluid's sides are one sixteenth high.
type Patch = (Face, [[i32; 3]; 2], &'static str);

fn bounds(corners: [[f32; 3]; 4]) -> [[i32; 3]; 2] {
    [f32::min, f32::max].map(|pick| {
        from_fn(|axis| {
            (corners.iter().map(|at| at[axis]).reduce(pick).unwrap() * 4096.0).round() as i32
        })
    })
}

fn add_patches(
    face: Face,
    [low, high]: [[i32; 3]; 2],
    block: &'static Block,
    patches: &mut Vec<Patch>,
) {
    let steps = |axis: usize| {
        let step = if axis == 1 && block.shape().fluid_height().is_some() {
            256
        } else {
            4096
        };
        let starts = (low[axis]..high[axis].max(low[axis] + 1)).step_by(step);
        starts.map(move |from| [from, high[axis].min(from + step as i32)])
    };
    for x in steps(0) {
        for y in steps(1) {
            for z in steps(2) {
                patches.push((
                    face,
                    [0, 1].map(|end| [x[end], y[end], z[end]]),
                    block.base_name(),
                ));
            }
        }
    }
}

fn drawn(mesh: &QuadMesh) -> Vec<Patch> {
    let mut patches = Vec::new();
    let layer_of = |block| Layer::ALL[usize::from(kind(block).opacity() == Opacity::Translucent)];
    for (index, &quad) in mesh.quads().iter().enumerate() {
        let block = kind(quad.block());
        assert!(
            mesh.range(layer_of(quad.block()), quad.face())
                .contains(&index)
        );
        assert_eq!(
            mesh.cut_out_range(quad.face()).contains(&index),
            block.is_cut_out() || block.name() == "lava"
        );
        add_patches(
            quad.face(),
            bounds(TABLE.corners(quad, 0)),
            block,
            &mut patches,
        );
    }
    for layer in Layer::ALL {
        for &quad in mesh.shape_quads_of(layer) {
            let corners = TABLE.shape_corners(quad);
            let [a, b] = [1, 2].map(|end| from_fn::<_, 3, _>(|i| corners[end][i] - corners[0][i]));
            let [u, v] = [1, 2].map(|step| (quad.facing().axis() + step) % 3);
            assert_eq!(
                a[u] * b[v] > a[v] * b[u],
                quad.facing().is_positive(),
                "{quad:?} winds outward"
            );
            assert_eq!(layer, layer_of(quad.block()));
            add_patches(
                quad.facing(),
                bounds(corners),
                kind(quad.block()),
                &mut patches,
            );
        }
    }
    for (_, [low, high], _) in &patches {
        let [min, max] = mesh
            .bounds()
            .unwrap()
            .map(|it| it.map(|c| i32::from(c) * 4096));
        assert!((0..3).all(|axis| min[axis] <= low[axis] && high[axis] <= max[axis]));
    }
    patches.sort_unstable();
    patches
}

/// Whether the faces on a block's side lie over every sixteenth of a rectangle.
fn covers(block: &Block, side: Face, is_joined: bool, [low, high]: [[i32; 3]; 2]) -> bool {
    if block.opacity() == Opacity::Invisible || block.shape().fluid_height().is_some() {
        return false;
    }
    let ([u, v], plane) = (Quad::axes(side), 4096 * i32::from(side.is_positive()));
    let now = if is_joined {
        Presence::Joined(side)
    } else {
        Presence::Unjoined(side)
    };
    let faces = block
        .shape()
        .faces()
        .iter()
        .filter(|it| [Presence::Always, now].contains(&it.presence()));
    let on_side = faces
        .map(|it| bounds(it.corners()))
        .filter(|it| it.map(|at| at[side.axis()]) == [plane; 2]);
    let on_side = Vec::from_iter(on_side);
    let is_under = |a, b| {
        on_side
            .iter()
            .any(|[min, max]| (min[u]..max[u]).contains(&a) && (min[v]..max[v]).contains(&b))
    };
    (low[u]..high[u])
        .step_by(256)
        .all(|a| (low[v]..high[v]).step_by(256).all(|b| is_under(a, b)))
}

fn joins(block: &Block, side: Face, other: &Block) -> bool {
    let can_join = |it: &Block| matches!(it.name(), "fence" | "pane") && side.axis() != 1;
    can_join(block)
        && (can_join(other) || covers(other, side.opposite(), false, [[0; 3], [4096; 3]]))
}

fn hides(other: &Block, side: Face, block: &Block, face: &ShapeFace) -> bool {
    let is_alike = match block.shape().is_cube() && other.shape().is_cube() {
        true => block == other,
        false => block.base_name() == other.base_name(),
    };
    let is_solid = other.opacity() == Opacity::Opaque && !other.is_cut_out();
    (is_solid || is_alike && (other.opacity() == Opacity::Translucent || other.name() == "grate"))
        && (other.shape().is_cube()
            || covers(
                other,
                side.opposite(),
                joins(other, side.opposite(), block),
                bounds(face.corners()),
            ))
}

fn expected(chunks: &Neighbourhood<'_>) -> Vec<Patch> {
    let step = |at: [i32; 3], side: Face| from_fn(|axis| at[axis] + side.normal()[axis]);
    let mut patches = Vec::new();
    for (voxel, block) in chunks.centre().non_air() {
        let (at, block) = (voxel.to_array().map(|c| c as i32), kind(block));
        let beside = |side| kind(chunks.block(step(at, side)));
        let is_wall = |side: Face| {
            let is_outside = !(0..32).contains(&step(at, side)[side.axis()]);
            is_outside && chunks.seams().contains(side) && block.opacity() == Opacity::Opaque
        };
        let height = |at| {
            let is_same = |at| kind(chunks.block(at)).base_name() == block.base_name();
            let own = kind(chunks.block(at))
                .shape()
                .fluid_height()
                .filter(|_| is_same(at))?;
            Some(if is_same(step(at, Face::PosY)) {
                4096
            } else {
                256 * i32::from(own)
            })
        };
        for face in block
            .shape()
            .faces()
            .iter()
            .filter(|_| block.name() != "barrier")
        {
            let is_there = match face.presence() {
                Presence::Always => true,
                Presence::Joined(side) => joins(block, side, beside(side)),
                Presence::Unjoined(side) => !joins(block, side, beside(side)),
            };
            let is_covered = |side| hides(beside(side), side, block, face);
            let mut add = |extent: [[i32; 3]; 2]| {
                let extent = extent.map(|it| from_fn(|axis| it[axis] + 4096 * at[axis]));
                add_patches(face.facing(), extent, block, &mut patches);
            };
            let ([mut low, mut high], side) = (bounds(face.corners()), face.facing());
            let Some(own) = height(at) else {
                if is_there
                    && face
                        .culling_side()
                        .is_none_or(|side| is_wall(side) || !is_covered(side))
                {
                    add([low, high]);
                }
                continue;
            };
            let across = height(step(at, side));
            if side == Face::PosY {
                low[1] = 256 * i32::from(block.shape().fluid_height().unwrap());
                if across.is_none() || is_wall(side) {
                    add([low, [4096, low[1], 4096]]);
                }
                continue;
            }
            high[1] = high[1].min(own);
            if is_wall(side) || across.is_none() && !is_covered(side) {
                add([low, high]);
            }
            // The step up to a higher neighbour looks into this voxel.
            if let Some(top) = across.filter(|&top| side != Face::NegY && top > own) {
                (low[1], high[1]) = (own, top);
                let extent = [low, high].map(|it| from_fn(|axis| it[axis] + 4096 * at[axis]));
                add_patches(side.opposite(), extent, block, &mut patches);
            }
        }
    }
    patches.sort_unstable();
    patches
}

#[test]
fn random_neighbourhoods_of_shapes_and_fluids() {
    let mut buffers = Vec::from_iter(SimdLevel::supported().map(|it| (it, Default::default())));
    let (mut random, mut out) = (Random(1), QuadMesh::default());
    for case in 0..32 {
        let palette = random.palette();
        let pool = [(); 3].map(|()| random.chunk(&palette));
        let seams = Face::ALL
            .into_iter()
            .filter(|_| random.below(6) == 0)
            .collect();
        let chunks =
            Neighbourhood::from_fn(KEY, |_| &pool[random.below(3) as usize]).with_seams(seams);
        let mesh = mesh(&chunks);
        let (drawn, expected) = (drawn(&mesh), expected(&chunks));
        assert_eq!(
            drawn.iter().zip(&expected).find(|(a, b)| a != b),
            None,
            "case {case}"
        );
        assert_eq!(drawn.len(), expected.len(), "case {case}");
        assert_eq!(
            mesh.byte_len(),
            8 * (mesh.quads().len() + mesh.shape_quads().len())
        );

        let voxels = padded(&chunks);
        for (level, scratch) in &mut buffers {
            let mesher = GreedyMesher::new().with_simd_limit(*level);
            mesher.mesh_padded(&voxels, seams, &BLOCKS, scratch, &mut out);
            assert!(
                out.as_bytes() == mesh.as_bytes(),
                "case {case}, padded, {level:?}"
            );
            mesher.mesh(&chunks, &BLOCKS, scratch, &mut out);
            assert!(out == mesh, "case {case}, {level:?}");
        }
        out.edit(&BLOCKS, |_| {});
        assert!(out == mesh, "case {case}, edited");
    }
}

fn layers(blocks: &[(usize, &str)]) -> Chunk {
    let at_height = |y| {
        blocks
            .iter()
            .find(|(top, _)| y < *top)
            .map_or(BlockId::AIR, |(_, name)| id(name))
    };
    Chunk::from_fn(|voxel| at_height(voxel.to_array()[1]))
}

#[test]
fn a_sea_is_one_lowered_quad_and_a_hedge_is_a_quad_a_slice() {
    let sea = layers(&[(4, "stone"), (20, "water")]);
    let sea = mesh(&Neighbourhood::from_fn(KEY, |[_, y, _]| {
        if y > 0 { &Chunk::AIR } else { &sea }
    }));
    let [surface] = sea.quads()[sea.layer_range(Layer::Translucent)] else {
        panic!()
    };
    assert_eq!(
        TABLE.corners(surface, 0).map(|corner| corner[1]),
        [19.875; 4]
    );
    assert_eq!(TABLE.corners(surface, 3)[0][1], 20.0 - 0.125 / 8.0);
    assert!(sea.shape_quads().is_empty() && !sea.has_cut_outs());

    let hedge = mesh(&Neighbourhood::isolated(KEY, &layers(&[(32, "leaves")])));
    assert_eq!(hedge.quads().len(), 6 * 32);
    assert!(hedge.has_cut_outs() && hedge.passages().is_none());
}

#[test]
fn a_coarse_chunk_draws_bulky_shapes_and_cut_outs_as_cubes_and_leaves_out_the_rest() {
    let coarse = |name| {
        mesh(&Neighbourhood::isolated(
            ChunkKey::new(1, [0; 3]),
            &layers(&[(3, name)]),
        ))
    };
    for name in ["stairs", "slab", "leaves", "grate", "glass[n=2]"] {
        let mesh = coarse(name);
        assert_eq!(
            (mesh.quads().len(), mesh.byte_len(), mesh.has_cut_outs()),
            (6, 48, false)
        );
    }
    assert!(
        ["grass", "torch", "fence", "pane", "carpet"]
            .into_iter()
            .all(|name| coarse(name).is_empty())
    );
}

#[test]
fn a_slab_beside_a_wall_is_shaded_by_it() {
    let mut chunk = Chunk::default();
    chunk.set(VoxelPos::new(5, 5, 5), id("slab"));
    chunk.set(VoxelPos::new(6, 5, 5), id("stone"));
    let mesh = mesh(&Neighbourhood::isolated(KEY, &chunk));
    let shading = mesh
        .shape_quads()
        .iter()
        .map(|quad| (quad.facing(), quad.occlusion()));
    assert_eq!(
        Vec::from_iter(shading.filter(|it| it.1 != [0; 4])),
        [(Face::PosY, [0, 1, 0, 1])]
    );
}

#[test]
fn a_uniform_chunk_is_skipped_only_if_its_mesh_is_empty_at_every_level() {
    let kinds =
        Vec::from_iter((0..NAMED as u16).map(|number| Chunk::uniform(BlockId::new(number))));
    let mut skipped = 0;
    for (centre, odd_one) in kinds.iter().flat_map(|a| kinds.iter().map(move |b| (a, b))) {
        for (face, seams) in [
            (Face::PosY, FaceSet::EMPTY),
            (Face::NegX, FaceSet::EMPTY),
            (Face::NegX, FaceSet::ALL),
        ] {
            let chunk_at = |offset: [i32; 3]| match offset.iter().filter(|&&step| step != 0).count()
            {
                _ if offset == face.normal() => odd_one,
                0 | 1 => centre,
                _ => &Chunk::AIR,
            };
            let (block, neighbour) = (centre.as_uniform().unwrap(), |side: Face| {
                chunk_at(side.normal()).as_uniform()
            });
            if GreedyMesher::new().is_certainly_empty(block, neighbour, seams, &BLOCKS) {
                skipped += usize::from(kind(block).base_name() == "water");
                for key in [KEY, ChunkKey::new(1, [0; 3])] {
                    let chunks = Neighbourhood::from_fn(key, chunk_at).with_seams(seams);
                    assert!(mesh(&chunks).is_empty(), "{chunks:?}");
                }
            }
        }
    }
    assert_eq!(
        skipped,
        3 * 5,
        "deep water is skipped, but not under a roof"
    );
}

#[test]
fn a_cave_shows_through_any_plug_but_an_opaque_cube_and_from_inside_a_slab() {
    // Ground with a slab on it, and a shaft from the plug down to the chunk beneath.
    let is_cave_hidden = |plug: Option<&str>, eye_height: f64| {
        let (rock, mut top) = (layers(&[(32, "stone")]), layers(&[(16, "stone")]));
        top.set(VoxelPos::new(20, 16, 20), id("slab"));
        if let Some(plug) = plug {
            (0..15).for_each(|y| _ = top.set(VoxelPos::new(8, y, 8), BlockId::AIR));
            top.set(VoxelPos::new(8, 15, 8), id(plug));
        }
        let chunks = Neighbourhood::from_fn(KEY, |[_, y, _]| {
            [&rock, &top, &Chunk::AIR][(y + 1) as usize]
        });
        let mut culler = CaveCuller::new();
        culler.set(KEY, mesh(&chunks).passages().cloned());
        culler.hidden_from([20.5, eye_height, 20.5], 0.05)(KEY.offset([0, -1, 0]))
    };
    assert!(is_cave_hidden(None, 25.0) && !is_cave_hidden(None, 16.25));
    assert!(is_cave_hidden(Some("stone"), 40.0));
    for plug in ["leaves", "grate", "fence", "torch", "stairs", "lava"] {
        assert!(!is_cave_hidden(Some(plug), 40.0), "{plug}");
    }
}
