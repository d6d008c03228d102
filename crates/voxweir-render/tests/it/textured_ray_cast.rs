//! Textures, cut-outs, shapes and translucent faces against a ray cast on the CPU.

use glam::{DMat3, DVec2, DVec3, IVec3, Vec2, Vec3};
use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh};
use voxweir_render::materials::{Material, MaterialSet, Paint, Texture};
use voxweir_render::{Camera, Picture};
use voxweir_voxel::{
    Block, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Face, Half, Opacity, Ray, Shape,
    ShapeBox, ShapeBuilder, ShapeFace, StairsCorner,
};

use crate::rig::{BACKGROUND, Rig, flat_view, pixel_at, positions};
use crate::scenery::scramble;

const SIZE: [u32; 2] = [192, 128];
const KEY: [i32; 3] = [(1 << 25) - 2, -77, -(1 << 24)];
/// Textures are this wide, and have three frames of 100 ms.
const SIDE: usize = 4;
const TINT: [u8; 3] = [255, 204, 153];

/// Every face glows, so that a pixel is its texel.
fn kinds() -> [Block; 14] {
    let stairs = Shape::stairs(Face::PosX, Half::Top, StairsCorner::InnerLeft);
    let peg = ShapeBox::in_sixteenths([2, 0, 4], [12, 13, 9]).faces();
    let peg = ShapeBuilder::new().faces(peg.map(|face| face.with_slot(7)));
    let solid = |name| Block::opaque(name, [0; 3]);
    let glass = |name| Block::translucent(name, [0, 0, 0, 128]);
    [
        solid("rock"),
        Block::opaque("bare", [90, 10, 200]).with_emission([0, 15, 0]),
        solid("slab").with_shape(Shape::slab(Face::NegY)),
        solid("stairs").with_shape(stairs),
        solid("fence").with_shape(Shape::fence()),
        solid("torch").with_shape(Shape::wall_torch(Face::PosZ)),
        solid("peg").with_shape(peg.build().unwrap()),
        Block::cut_out("leaves", [0; 3]),
        Block::cut_out("weed", [0; 3]).with_shape(Shape::cross()),
        glass("glass"),
        glass("amber"),
        glass("pane").with_shape(Shape::pane()),
        glass("ice_slab").with_shape(Shape::slab(Face::PosY)),
        solid("lava").with_shape(Shape::fluid(12)),
    ]
}

fn texel(block: &Block, slot: u8, index: usize) -> [u8; 4] {
    let name = block.name().bytes().map(i32::from);
    let [r, g, b, _] = scramble(name.chain([slot.into(), index as i32])).to_le_bytes();
    let alpha = match block.opacity() {
        Opacity::Translucent => 60 + (r ^ g) / 2,
        _ if block.is_cut_out() && (r ^ g) < 110 => 0,
        _ => 255,
    };
    [r, g, b, alpha]
}

/// A slot's picture is turned by as many quarters as its number.
fn materials() -> MaterialSet {
    let mut set = MaterialSet::new();
    for block in kinds().iter().filter(|block| block.name() != "bare") {
        let paint = |slot| {
            let pixels: Vec<_> = (0..3 * SIDE * SIDE)
                .map(|i| texel(block, slot, i))
                .collect();
            let paint = Paint::new(Texture::new(SIDE, pixels).unwrap());
            paint.with_tint(TINT).with_glow(255).with_turns(slot)
        };
        let slots = [1, 2, 3, 4, 5, 7].into_iter();
        let material = slots.fold(Material::new(paint(0)), |it, slot| {
            it.with_slot(slot, paint(slot))
        });
        set.insert(block.name(), material);
    }
    set
}

/// One texel of one face, which a ray passes through or stops at.
#[derive(Clone, Copy, PartialEq)]
struct Hit {
    face: (BlockPos, usize),
    texel: usize,
    colour: [u8; 4],
}

struct Yard {
    blocks: BlockRegistry,
    chunk: Chunk,
    frame: usize,
}

impl Yard {
    /// Clumps of each kind, so that quads merge, with a clearing in the middle for the camera.
    fn new() -> Self {
        let mut blocks = BlockRegistry::new();
        let ids = kinds().map(|block| blocks.register(block).unwrap());
        let chunk = Chunk::from_fn(|voxel| {
            let [x, y, z] = voxel.to_array().map(|c| c as i32);
            let distance = (IVec3::new(x, y, z) - 16).abs().max_element();
            let clump = if scramble([x / 2, y / 2, z / 2]).is_multiple_of(2) {
                [x / 2, y / 2, z / 2]
            } else {
                [x, y, z]
            };
            let kind = ids
                .get(scramble(clump.map(|c| c + 99)) as usize % 30)
                .copied();
            // Lava is never stacked, so its surface is always lowered.
            let fits = |&id: &BlockId| (3..7).contains(&distance) && (id != ids[13] || y % 2 == 0);
            kind.filter(fits).unwrap_or(BlockId::AIR)
        });
        Self {
            blocks,
            chunk,
            frame: 0,
        }
    }

    fn show(&self) -> Rig {
        let mut rig = Rig::with_blocks(&self.blocks, |options| options.size = SIZE).unwrap();
        rig.set_materials(&materials().bake().unwrap(), &self.blocks)
            .unwrap();
        let (key, mut mesh) = (ChunkKey::new(0, KEY), QuadMesh::default());
        let chunks = Neighbourhood::isolated(key, &self.chunk);
        GreedyMesher::new().mesh(&chunks, &self.blocks, &mut Default::default(), &mut mesh);
        rig.set(key, mesh);
        rig
    }

    fn block_at(&self, position: BlockPos) -> &Block {
        self.blocks
            .get(self.chunk.get(position.in_chunk()))
            .unwrap()
    }

    /// The faces of one block that a ray meets from the front, nearest first.
    fn hits_in(&self, position: BlockPos, eye: DVec3, direction: DVec3) -> Vec<Hit> {
        let block = self.block_at(position);
        let beside = |side| self.block_at(position.neighbour(side));
        let joins = Face::ALL
            .into_iter()
            .filter(|&it| block.joins(it, beside(it)))
            .collect();
        let lowered = ShapeBox::in_sixteenths([0; 3], [16, 12, 16]).faces();
        let is_fluid = block.shape().fluid_height().is_some();
        let faces = if is_fluid {
            &lowered
        } else {
            block.shape().faces()
        };
        let eye = eye - IVec3::from(position.to_array()).as_dvec3();
        let mut hits = Vec::new();
        for (number, face) in faces.iter().enumerate() {
            let is_hidden = |side| block.is_face_hidden(face, beside(side));
            if let Some((distance, uv)) = meet(face, eye, direction)
                && face.presence().holds(joins)
                && !face.culling_side().is_some_and(is_hidden)
            {
                let (texel, colour) = self.colour_at(block, face.slot(), uv);
                let face = (position, number);
                hits.push((
                    distance,
                    Hit {
                        face,
                        texel,
                        colour,
                    },
                ));
            }
        }
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    fn colour_at(&self, block: &Block, slot: u8, uv: DVec2) -> (usize, [u8; 4]) {
        if block.name() == "bare" {
            return (0, block.colour());
        }
        let [mut x, mut y] = uv
            .to_array()
            .map(|c| ((c * SIDE as f64) as usize).min(SIDE - 1));
        for _ in 0..slot {
            (x, y) = (y, SIDE - 1 - x);
        }
        let mut colour = texel(block, slot, (self.frame * SIDE + y) * SIDE + x);
        for (channel, tint) in colour.iter_mut().zip(TINT) {
            *channel = (f64::from(*channel) * f64::from(tint) / 255.0).round() as u8;
        }
        (y * SIDE + x, colour)
    }

    /// All that a ray meets, up to the first thing that is solid.
    fn sight(&self, camera: &Camera, direction: [f64; 3]) -> Vec<Hit> {
        let mut hits = Vec::new();
        let look_at = |position| {
            if self.block_at(position).opacity() != Opacity::Invisible {
                hits.extend(self.hits_in(position, camera.position.into(), direction.into()));
            }
            let solid = hits.iter().position(|hit| hit.colour[3] == 255);
            hits.truncate(solid.map_or(usize::MAX, |index| index + 1));
            Some(BlockId::new(solid.is_some().into()))
        };
        let ray = Ray::new(camera.position, direction).unwrap();
        ray.cast(13.0, look_at, |block| !block.is_air());
        hits
    }

    /// Of the pixels whose middle and corners see the same texels: how many there are, how many of
    /// those look through several faces, and how many are wrong.
    fn compare(&self, camera: &Camera, picture: &Picture) -> [usize; 3] {
        let see = |pixel: [u32; 2], offset: u32| {
            let fine = pixel.map(|c| c * 1024 + offset);
            self.sight(camera, camera.ray_through(fine, SIZE.map(|c| c * 1024)))
        };
        let corners: Vec<_> = positions(SIZE).map(|pixel| see(pixel, 0)).collect();
        let mut counts = [0; 3];
        for [x, y] in positions(SIZE.map(|c| c - 1)) {
            let hits = see([x, y], 512);
            let corner =
                |[right, down]: [u32; 2]| &corners[((y + down) * SIZE[0] + x + right) as usize];
            if positions([2, 2]).all(|it| *corner(it) == hits) {
                let rgb = |[r, g, b, _]: [u8; 4]| Vec3::from([r, g, b].map(f32::from));
                let over = |behind: Vec3, hit: &Hit| {
                    behind.lerp(rgb(hit.colour), f32::from(hit.colour[3]) / 255.0)
                };
                let expected = hits.iter().rfold(rgb(BACKGROUND), over);
                counts[0] += 1;
                counts[1] += usize::from(hits.iter().filter(|it| it.colour[3] > 0).count() > 2);
                counts[2] +=
                    usize::from(!rgb(pixel_at(picture, [x, y])).abs_diff_eq(expected, 4.0));
            }
        }
        counts
    }
}

/// How far along a ray the front of a parallelogram is, and the uv there.
fn meet(face: &ShapeFace, eye: DVec3, direction: DVec3) -> Option<(f64, DVec2)> {
    let [a, b, _, d] = face.corners().map(|corner| Vec3::from(corner).as_dvec3());
    let axes = DMat3::from_cols(b - a, d - a, -direction);
    let [s, t, distance] =
        ((axes.determinant() > 0.0).then(|| axes.inverse())? * (eye - a)).to_array();
    let [a, b, _, d] = face.uvs().map(|uv| Vec2::from(uv).as_dvec2());
    let is_inside = (0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t);
    is_inside.then(|| (distance, a + (b - a) * s + (d - a) * t))
}

fn camera([x, y, z, yaw, pitch]: [f64; 5]) -> Camera {
    let middle = IVec3::from(KEY).as_dvec3() * 32.0 + 16.5;
    Camera::new((middle + DVec3::new(x, y, z)).into(), yaw, pitch)
}

#[test]
fn the_picture_equals_a_ray_cast_with_textures_cut_outs_and_shapes() {
    let mut yard = Yard::new();
    let mut rig = yard.show();
    let places = [
        [0.3, 0.2, -0.9, 7.0, -11.0],
        [1.1, -0.7, 0.4, 99.0, 23.0],
        [-0.2, 0.9, 1.3, 171.0, -31.0],
        [-1.2, 0.1, 0.6, 262.0, 9.0],
        [0.6, 1.2, -0.3, 40.0, 77.0],
        [-0.4, -1.3, 0.2, 215.0, -72.0],
    ];
    let mut layered = 0;
    for (number, place) in places.into_iter().enumerate() {
        let mut view = flat_view(camera(place));
        (view.seconds, yard.frame) = (3000.05 + 0.1 * number as f64, number % 3);
        let [compared, deep, wrong] = yard.compare(&view.camera, &rig.picture(&view));
        assert!(
            compared > 8000,
            "only {compared} pixels are plain from {place:?}"
        );
        assert_eq!(wrong, 0, "from {place:?}");
        layered += deep;
    }
    assert!(
        layered > 1000,
        "only {layered} pixels test the order of blending"
    );

    // The comparison notices the wrong frame, and a slight shift.
    let mut view = flat_view(camera(places[0]));
    let picture = rig.picture(&view);
    assert!(yard.compare(&view.camera, &picture)[2] > 1000);
    (view.camera.position[0], yard.frame) = (view.camera.position[0] + 0.05, 0);
    assert!(yard.compare(&view.camera, &picture)[2] > 1000);
}
