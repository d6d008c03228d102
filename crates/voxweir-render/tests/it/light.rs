//! Light on the screen, against the levels that a lighter gives.

use voxweir_light::{ChunkLight, Lighter, SkyHeights, Surroundings};
use voxweir_mesh::{GreedyMesher, MeshData, Mesher, Neighbourhood, QuadMesh};
use voxweir_render::{Camera, Picture, View};
use voxweir_voxel::{
    Block, BlockId, BlockRegistry, Chunk, ChunkKey, Face, FaceSet, Ray, RayCast, Shape,
};

use crate::rig::{Rig, flat_view, pixel_at, positions};

const SIZE: [u32; 2] = [192, 128];
const KEY: ChunkKey = ChunkKey::new(0, [0; 3]);

/// Two rooms in white rock. The first has a hole in its roof, lamps of two colours and a slab. The second, from
/// x = 24 on, is sealed: it has a roof of slabs, and meets the first along an edge.
struct Cellar {
    blocks: BlockRegistry,
    chunk: Chunk,
    light: ChunkLight,
}

impl Cellar {
    fn new() -> Self {
        let (mut blocks, white) = (BlockRegistry::new(), [200; 3]);
        let [rock, slab, torch, spark] = [
            Block::opaque("rock", white),
            Block::opaque("slab", white).with_shape(Shape::slab(Face::NegY)),
            Block::invisible("torch").with_emission([14, 11, 6]),
            Block::invisible("spark").with_emission([0, 3, 12]),
        ]
        .map(|block| blocks.register(block).unwrap());
        let chunk = Chunk::from_fn(|voxel| match voxel.to_array() {
            [22, 5, 18] => torch,
            [14, 4, 3] => spark,
            [10..13, 4, 10..13] | [24..31, 10, 20..30] => slab,
            [1..24, 4..10, 1..20] | [3..5, 10..32, 8..10] | [24..31, 4..32, 20..30] => BlockId::AIR,
            _ => rock,
        });
        let lighter = Lighter::new(&blocks);
        let (mut roofed, open) = (SkyHeights::open(), SkyHeights::open());
        lighter.shade(&mut roofed, KEY, &chunk);
        let around = Surroundings::from_fn(
            KEY,
            |key| if key == KEY { &chunk } else { &Chunk::AIR },
            |column| if column == [0, 0] { &roofed } else { &open },
        );
        let mut light = ChunkLight::default();
        lighter.light(&around, &mut Default::default(), &mut light);
        Self {
            blocks,
            chunk,
            light,
        }
    }

    fn mesh(&self, seams: FaceSet, light: &ChunkLight) -> QuadMesh {
        let (mut mesh, mut light) = (QuadMesh::default(), light.clone());
        let chunks = Neighbourhood::isolated(KEY, &self.chunk).with_seams(seams);
        let mesher = GreedyMesher::new().with_ambient_occlusion(false);
        mesher.mesh(&chunks, &self.blocks, &mut Default::default(), &mut mesh);
        light.keep_only(mesh.lit_voxels());
        mesh.set_light(&light.to_mesh_words());
        mesh
    }

    fn rig(&self) -> Rig {
        let mut rig = Rig::with_blocks(&self.blocks, |options| options.size = SIZE).unwrap();
        rig.set(KEY, self.mesh(FaceSet::EMPTY, &self.light));
        rig
    }

    /// The red, green, blue and sky levels where a ray meets a face: a tent filter over the voxels in front.
    fn levels(&self, camera: &Camera, pixel: [u32; 2]) -> [f64; 4] {
        let direction = camera.ray_through(pixel, SIZE);
        let ray = Ray::new(camera.position, direction).unwrap();
        let block_at = |at: voxweir_voxel::BlockPos| Some(self.chunk.get(at.in_chunk()));
        let RayCast::Hit(hit) = ray.cast_shapes(99.0, &self.blocks, block_at, |it| {
            it.get() == 1 || it.get() == 2
        }) else {
            panic!("the cellar is closed");
        };
        let length = direction.iter().map(|c| c * c).sum::<f64>().sqrt();
        let face = hit.face.unwrap();
        let point = [0, 1, 2].map(|axis| {
            camera.position[axis]
                + direction[axis] / length * hit.distance
                + 0.01 * f64::from(face.normal()[axis])
        });
        let front = point.map(|c| c.floor() as i32);
        [0, 1, 2, 3].map(|channel| {
            let level = |voxel| {
                let light = self.light.sample(voxel);
                f64::from([&light.block()[..], &[light.sky()]].concat()[channel])
            };
            let (mut sum, mut weights) = (0.0, 1e-9);
            for step in 0..27 {
                let voxel =
                    [0, 1, 2].map(|axis| front[axis] + step / 3_i32.pow(axis as u32) % 3 - 1);
                let weight = (0..3).map(|axis| match axis == face.axis() {
                    true => f64::from(voxel[axis] == front[axis]),
                    false => (1.0 - (f64::from(voxel[axis]) + 0.5 - point[axis]).abs()).max(0.0),
                });
                let is_in_room = voxel[0] < 24 && block_at(voxel.into()).unwrap().get() != 1;
                if is_in_room && level(voxel) > 0.0 && level(front) > 0.0 {
                    let weight: f64 = weight.product();
                    (sum, weights) = (sum + weight * level(voxel), weights + weight);
                }
            }
            sum / weights
        })
    }
}

fn dark_view(position: [f64; 3], yaw: f64, pitch: f64) -> View {
    let mut view = flat_view(Camera::new(position, yaw, pitch));
    view.unlit_brightness = 0.0;
    view
}

fn brightest(picture: &Picture) -> u8 {
    let channels = positions(SIZE).flat_map(|it| pixel_at(picture, it).into_iter().take(3));
    channels.max().unwrap()
}

#[test]
fn each_pixel_shows_the_blended_light_in_front_of_its_face() {
    let cellar = Cellar::new();
    let mut rig = cellar.rig();
    let places = [
        ([8.3, 7.6, 15.2], 70.0, -20.0),
        ([19.4, 6.3, 16.1], 305.0, -14.0),
        ([13.1, 8.8, 12.7], 10.0, -55.0),
    ];
    let views = places.map(|(eye, yaw, pitch)| dark_view(eye, yaw, pitch));
    let lit = views.map(|view| rig.picture(&view));
    rig.set(
        KEY,
        cellar.mesh(FaceSet::EMPTY, &ChunkLight::from_mesh_words(&[])),
    );
    for (view, lit) in views.iter().zip(lit) {
        let (open, mut wrong, mut shades) =
            (rig.picture(view), 0, std::collections::BTreeSet::new());
        for pixel in positions(SIZE) {
            let daylight = pixel_at(&open, pixel).map(|c| f64::from(c) / 200.0);
            let facing = 0.3 * daylight[0] + 0.5 * daylight[1] + 0.2 * daylight[2];
            let shares = cellar.levels(&view.camera, pixel).map(|level| level / 15.0);
            let sky = shares[3] * (0.5 + 0.5 * shares[3]);
            let is_right = |channel: usize| {
                let lamp =
                    shares[channel] * (0.45 + 0.55 * shares[channel]) * (0.75 + 0.55 * facing);
                let light = (sky * daylight[channel]).hypot(lamp * (1.0 - 0.8 * sky).sqrt());
                (200.0 * light - f64::from(pixel_at(&lit, pixel)[channel])).abs() < 3.0
            };
            wrong += usize::from(!(0..3).all(is_right));
            shades.insert(pixel_at(&lit, pixel));
        }
        // A pixel whose middle is on an edge may go either way.
        assert!(
            wrong < 50 && shades.len() > 300,
            "{wrong} are wrong, in {} shades",
            shades.len()
        );
    }
}

#[test]
fn no_light_leaks_round_an_edge_or_through_slabs_and_a_sealed_room_is_readable_by_default() {
    let mut rig = Cellar::new().rig();
    for pitch in [-40.0, 40.0] {
        let mut view = dark_view([27.5, 7.0, 24.5], 320.0, pitch);
        assert_eq!(brightest(&rig.picture(&view)), 0);
        view.unlit_brightness = View::new(view.camera).unlit_brightness;
        assert!((40..90).contains(&brightest(&rig.picture(&view))));
        view.light_distance = 1.0;
        assert!(brightest(&rig.picture(&view)) > 140);
    }
}

#[test]
fn a_seam_s_wall_is_under_the_open_sky_and_light_counts_toward_memory() {
    let (cellar, dark) = (Cellar::new(), ChunkLight::default());
    let mut rig = cellar.rig();
    let lit = cellar.mesh(FaceSet::EMPTY, &cellar.light);
    let view = dark_view([16.0, 16.0, 40.0], 0.0, 0.0);
    rig.picture(&view);
    assert!(lit.byte_len() > lit.as_bytes().len());
    assert_eq!(rig.stats().wanted_megabuffer_bytes, lit.byte_len() as u64);

    rig.set(KEY, cellar.mesh(FaceSet::EMPTY, &dark));
    assert_eq!(brightest(&rig.picture(&view)), 0);
    rig.set(KEY, cellar.mesh(FaceSet::EMPTY.with(Face::PosZ), &dark));
    assert!(brightest(&rig.picture(&view)) > 140);
}

#[test]
fn the_sun_lights_the_side_that_faces_it_and_a_lamp_is_the_same_by_night() {
    let mut rig = Cellar::new().rig();
    let mut seen = |eye, yaw, hour| {
        let mut view = dark_view(eye, yaw, 0.0);
        view.hour = hour;
        brightest(&rig.picture(&view))
    };
    let [east, west] = [(34.0, 270.0), (-2.0, 90.0)]
        .map(|(x, yaw)| [8.0, 16.0, 24.0].map(|hour| seen([x, 30.0, 16.0], yaw, hour)));
    assert!(
        east[0] > east[1] + 20 && west[1] > west[0] + 20,
        "{east:?} {west:?}"
    );
    assert!((15..70).contains(&east[2]), "{east:?}");
    assert_eq!(seen([34.0, 30.0, 16.0], 270.0, -16.0), east[0]);

    let [noon, midnight] = [12.0, 0.0].map(|hour| seen([21.5, 6.0, 17.5], 90.0, hour));
    assert!(noon > 150 && noon == midnight, "{noon} {midnight}");
}
