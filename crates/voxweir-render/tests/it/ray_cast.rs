//! The device's picture against a ray cast of the same blocks on the CPU.

use std::collections::HashMap;

use voxweir_mesh::{GreedyMesher, MeshChange};
use voxweir_render::{Camera, Picture};
use voxweir_voxel::{BlockId, BlockPos, COORDINATE_LIMIT, Chunk, ChunkKey, Face, Ray, RayCast};

use crate::rig::{BACKGROUND, Rig, SIZE, flat_view, pixel_at, positions};
use crate::scenery::{block_shown_by, mesh, rubble};

/// A pixel may show what a ray meets within `SLACK / SUBPIXELS` of a pixel from its centre, which
/// allows for the rasteriser's rounding and the quads' overlap.
const SUBPIXELS: u32 = 256;
const SLACK: u32 = 16;

/// Yaw and pitch: along each axis exactly, then obliquely.
const DIRECTIONS: [[f64; 2]; 8] = [
    [0.0, 0.0],
    [90.0, 0.0],
    [180.0, 0.0],
    [270.0, 0.0],
    [0.0, 90.0],
    [0.0, -90.0],
    [33.0, -24.0],
    [-141.0, 38.0],
];

type Sight = Option<(BlockId, Face)>;

/// A cube of eight chunks, two of which are split into eight finer ones. It is held, and rays are
/// cast, in units of its finest voxel.
struct World {
    chunks: Vec<(ChunkKey, Chunk)>,
    finest_level: u8,
    centre: [f64; 3],
}

impl World {
    /// `corner` is counted in the coarser chunks, and is the cube's centre.
    fn new(corner: [i32; 3], finest_level: u8) -> Self {
        let mut keys = Vec::new();
        for octant in 0..8 {
            let key =
                ChunkKey::new(1, corner).offset([0, 1, 2].map(|axis| (octant >> axis & 1) - 1));
            keys.extend(if octant % 7 == 0 {
                key.children().unwrap().to_vec()
            } else {
                vec![key]
            });
        }
        let chunks = keys.into_iter().map(|key| (key, rubble(key))).collect();
        Self {
            chunks,
            finest_level,
            centre: corner.map(|c| f64::from(c) * 64.0),
        }
    }

    fn real_key(&self, key: ChunkKey) -> ChunkKey {
        ChunkKey::new(key.level() + self.finest_level, key.coords())
    }

    fn show(&self, rig: &mut Rig) {
        for (key, chunk) in &self.chunks {
            rig.set(
                self.real_key(*key),
                mesh(
                    *key,
                    chunk,
                    GreedyMesher::new().with_ambient_occlusion(false),
                ),
            );
        }
    }

    fn hide(&self, rig: &mut Rig) {
        rig.enqueue(
            self.chunks
                .iter()
                .map(|(key, _)| MeshChange::Remove {
                    key: self.real_key(*key),
                })
                .collect(),
        );
    }

    /// `None` outside the cube, which ends a ray.
    fn block_at(&self, block: BlockPos) -> Option<BlockId> {
        let keys = [0, 1].map(|level| ChunkKey::containing(block, level));
        let (key, chunk) = self.chunks.iter().find(|(key, _)| keys.contains(key))?;
        Some(chunk.get(BlockPos::from(block.to_array().map(|c| c >> key.level())).in_chunk()))
    }

    /// A camera in the air, at or a little above this offset from the centre.
    fn camera(&self, offset: [f64; 3], [yaw, pitch]: [f64; 2]) -> Camera {
        let mut eye = [0, 1, 2].map(|axis| self.centre[axis] + offset[axis]);
        let is_clear = |eye: [f64; 3]| {
            let near = |[x, y, z]: [i32; 3]| {
                self.block_at(BlockPos::new(
                    eye[0] as i32 + 3 * x,
                    eye[1] as i32 + 3 * y,
                    eye[2] as i32 + 3 * z,
                ))
            };
            voxweir_mesh::Neighbourhood::OFFSETS
                .into_iter()
                .all(|offset| near(offset) == Some(BlockId::AIR))
        };
        while !is_clear(eye) {
            eye[1] += 1.0;
            assert!(
                eye[1] < self.centre[1] + 60.0,
                "there is no room for the camera"
            );
        }
        Camera::new(
            eye.map(|c| c * f64::from(1 << self.finest_level)),
            yaw,
            pitch,
        )
    }

    fn sight(&self, camera: &Camera, pixel: [u32; 2], size: [u32; 2]) -> Sight {
        let eye = camera
            .position
            .map(|c| c / f64::from(1 << self.finest_level));
        let ray = Ray::new(eye, camera.ray_through(pixel, size)).unwrap();
        match ray.cast(
            f64::INFINITY,
            |block| self.block_at(block),
            |block| !block.is_air(),
        ) {
            RayCast::Hit(hit) => Some((hit.block, hit.face.unwrap())),
            RayCast::Miss | RayCast::Unknown(_) => None,
        }
    }

    fn wrong_pixels(&self, camera: &Camera, picture: &Picture, shades: &Shades) -> usize {
        let is_wrong = |&pixel: &[u32; 2]| {
            let shown = shades.read(pixel_at(picture, pixel));
            let nearby = |corner: [u32; 2]| {
                [0, 1].map(|axis| pixel[axis] * SUBPIXELS + SUBPIXELS / 2 - SLACK + corner[axis])
            };
            shown != self.sight(camera, pixel, SIZE)
                && positions([2 * SLACK; 2]).all(|corner| {
                    shown != self.sight(camera, nearby(corner), SIZE.map(|c| c * SUBPIXELS))
                })
        };
        positions(SIZE).filter(is_wrong).count()
    }
}

/// The colour of each face of each block, learnt from pictures of one face at a time.
struct Shades(HashMap<[u8; 4], Sight>);

impl Shades {
    fn learn(rig: &mut Rig) -> Self {
        let mut shades = HashMap::from([(BACKGROUND, None)]);
        let key = ChunkKey::new(0, [0; 3]);
        for block in (1..7).map(BlockId::new) {
            rig.set(key, mesh(key, &Chunk::uniform(block), GreedyMesher::new()));
            let towards_faces = [
                [90.0, 0.0],
                [270.0, 0.0],
                [0.0, 90.0],
                [0.0, -90.0],
                [180.0, 0.0],
                [0.0, 0.0],
            ];
            for (face, [yaw, pitch]) in Face::ALL.into_iter().zip(towards_faces) {
                let camera = Camera::new(
                    face.normal().map(|c| 16.0 + 20.0 * f64::from(c)),
                    yaw,
                    pitch,
                );
                let colour = rig.picture(&flat_view(camera)).pixels()[0];
                assert_eq!(block_shown_by(colour), block);
                assert_eq!(
                    shades.insert(colour, Some((block, face))),
                    None,
                    "two faces look alike"
                );
            }
        }
        rig.enqueue(MeshChange::Remove { key }.into());
        Self(shades)
    }

    fn read(&self, pixel: [u8; 4]) -> Sight {
        *self
            .0
            .get(&pixel)
            .unwrap_or_else(|| panic!("no face has the colour {pixel:?}"))
    }
}

#[test]
fn the_picture_equals_a_ray_cast_anywhere_at_any_level() {
    let edge = COORDINATE_LIMIT / 64 - 1;
    let mut rig = Rig::new(|_| {});
    let shades = Shades::learn(&mut rig);
    for (corner, finest_level) in [
        ([0; 3], 0),
        ([edge, -edge, edge], 0),
        ([-edge, edge, -edge], 0),
        ([-3, 0, 5], 7),
        ([0; 3], 14),
    ] {
        let world = World::new(corner, finest_level);
        world.show(&mut rig);
        for (direction, side) in DIRECTIONS.into_iter().zip([-1.0, 1.0].into_iter().cycle()) {
            let camera = world.camera([3.37 * side, 9.21 * side - 12.0, 5.83 * side], direction);
            let picture = rig.picture(&flat_view(camera));
            let covered = picture
                .pixels()
                .iter()
                .filter(|&&pixel| pixel != BACKGROUND)
                .count();
            assert!(
                covered > picture.pixels().len() / 8,
                "{camera:?} sees too little"
            );
            assert_eq!(
                world.wrong_pixels(&camera, &picture, &shades),
                0,
                "{camera:?}"
            );
        }
        world.hide(&mut rig);
    }
}

#[test]
fn the_comparison_notices_a_slight_shift_and_one_wrong_voxel() {
    let mut rig = Rig::new(|_| {});
    let shades = Shades::learn(&mut rig);
    let mut world = World::new([COORDINATE_LIMIT / 64 - 1, 0, 0], 0);
    world.show(&mut rig);
    let camera = world.camera([3.37, -2.79, 5.83], [0.0, 0.0]);
    let picture = rig.picture(&flat_view(camera));
    assert_eq!(world.wrong_pixels(&camera, &picture, &shades), 0);

    let mut shifted = camera;
    shifted.position[0] += 0.1;
    assert!(world.wrong_pixels(&shifted, &picture, &shades) > 20);

    let mut ahead = BlockPos::from(camera.position.map(|c| c.floor() as i32));
    ahead.z -= 3;
    let (key, chunk) = world
        .chunks
        .iter_mut()
        .find(|(key, _)| key.bounds().contains(ahead))
        .unwrap();
    chunk.set(
        BlockPos::from(ahead.to_array().map(|c| c >> key.level())).in_chunk(),
        BlockId::new(1),
    );
    assert!(world.wrong_pixels(&camera, &picture, &shades) > 20);
}
