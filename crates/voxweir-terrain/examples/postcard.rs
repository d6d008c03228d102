//! Ray-casts the terrain into a picture, with coarser levels of detail in the distance:
//! `cargo run --release -p voxweir-terrain --example postcard -- [OUT.png [SEED [X Y Z YAW PITCH]]]`.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::fs::File;

use voxweir_terrain::{Terrain, TerrainRegion};
use voxweir_voxel::{
    BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Generator, Opacity, Ray, RayCast,
};

const WIDTH: u32 = 1024;
const HEIGHT: u32 = 576;
const DETAIL_DISTANCE: f64 = 320.0;
const VIEW_DISTANCE: f64 = 8192.0;

type Vector = [f64; 3];

/// The terrain, with every region and chunk that a ray has needed so far.
struct Scene {
    blocks: BlockRegistry,
    terrain: Terrain,
    regions: HashMap<ChunkKey, TerrainRegion>,
    chunks: HashMap<ChunkKey, Chunk>,
}

impl Scene {
    /// The chunk to show at a point: the coarsest that is far enough from the eye.
    fn key_at(eye: Vector, point: Vector) -> ChunkKey {
        let block = BlockPos::from(point.map(|c| c.floor() as i32));
        let is_far = |key: &ChunkKey| {
            key.distance_squared(eye).sqrt() >= DETAIL_DISTANCE * f64::from(key.voxel_width() / 2)
        };
        let coarse = (1..=5)
            .rev()
            .map(|level| ChunkKey::containing(block, level))
            .find(is_far);
        coarse.unwrap_or(ChunkKey::containing(block, 0))
    }

    /// The first block within `length` of a point in a chunk that is neither air nor `ignored`,
    /// with its face's normal and its distance.
    fn cast(
        &mut self,
        key: ChunkKey,
        from: Vector,
        direction: Vector,
        length: f64,
        ignored: BlockId,
    ) -> Option<(BlockId, [i32; 3], f64)> {
        if self.terrain.is_air(key) {
            return None;
        }
        let chunk = self.chunks.entry(key).or_insert_with(|| {
            let region = self.regions.entry(self.terrain.region_of(key));
            let region = region.or_insert_with_key(|&name| self.terrain.generate_region(name));
            self.terrain.generate(key, region)
        });
        let stops = |block: BlockId| !block.is_air() && block != ignored;
        if chunk.as_uniform().is_some_and(|block| !stops(block)) {
            return None;
        }
        let scale = f64::from(key.voxel_width());
        let ray = Ray::new(from.map(|c| c / scale), direction)?;
        match ray.cast(
            length / scale,
            |voxel| Some(chunk.get(voxel.in_chunk())),
            stops,
        ) {
            RayCast::Hit(hit) => Some((
                hit.block,
                hit.face.map_or([0, 1, 0], |face| face.normal()),
                hit.distance * scale,
            )),
            _ => None,
        }
    }

    /// The colour seen along a ray of unit direction.
    fn trace(&mut self, eye: Vector, direction: Vector) -> Vector {
        let sky = mix(
            [205.0, 222.0, 238.0],
            [96.0, 150.0, 222.0],
            (direction[1] * 2.0).clamp(0.0, 1.0),
        );
        let (mut distance, mut water, mut tint) = (0.0, BlockId::AIR, ([0.0; 3], 0.0));
        while distance < VIEW_DISTANCE {
            let point = [0, 1, 2].map(|axis| eye[axis] + direction[axis] * distance);
            let key = Self::key_at(eye, point);
            let length = distance_to_leave(key, point, direction);
            let Some((id, normal, further)) =
                self.cast(key, point, direction, length - 1e-5, water)
            else {
                distance += length + 1e-4;
                continue;
            };
            distance += further;
            let [r, g, b, alpha] = self.blocks.as_slice()[usize::from(id.get())]
                .colour()
                .map(f64::from);
            let [x, y, z] = normal.map(f64::from);
            let light = 0.74 + 0.26 * y - 0.1 * x + 0.06 * z;
            if self.blocks.opacity(id) == Opacity::Translucent {
                (water, tint) = (id, ([r, g, b], alpha / 255.0));
                continue;
            }
            let colour = mix([r, g, b].map(|c| c * light), tint.0, tint.1);
            return mix(colour, sky, (distance / VIEW_DISTANCE).powf(0.9).min(1.0));
        }
        sky
    }
}

fn distance_to_leave(key: ChunkKey, point: Vector, direction: Vector) -> f64 {
    let along = |axis: usize| {
        let wall = key.coords()[axis] + i32::from(direction[axis] > 0.0);
        ((f64::from(wall) * f64::from(key.width()) - point[axis]) / direction[axis]).abs()
    };
    along(0).min(along(1)).min(along(2))
}

fn mix(from: Vector, to: Vector, share: f64) -> Vector {
    [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * share)
}

/// The unit direction through a pixel, for a vertical field of view of 60°.
fn direction(pixel: u32, yaw: f64, pitch: f64) -> Vector {
    let right = f64::from(pixel % WIDTH) + 0.5 - f64::from(WIDTH / 2);
    let up = f64::from(HEIGHT / 2) - f64::from(pixel / WIDTH) - 0.5;
    let ahead = f64::from(HEIGHT / 2) / 30_f64.to_radians().tan();
    let length = right.hypot(up).hypot(ahead);
    let (sin, cos) = pitch.to_radians().sin_cos();
    let (y, level) = (up * cos + ahead * sin, ahead * cos - up * sin);
    let (sin, cos) = yaw.to_radians().sin_cos();
    [level * sin + right * cos, y, right * sin - level * cos].map(|c| c / length)
}

fn main() -> Result<(), Box<dyn Error>> {
    const USAGE: &str = "usage: postcard [OUT.png [SEED [X Y Z YAW PITCH]]]";
    let mut arguments = std::env::args().skip(1);
    let path = arguments
        .next()
        .unwrap_or_else(|| "postcard.png".to_owned());
    let seed = arguments.next().map_or(Ok(0), |seed| seed.parse())?;
    let camera: Vec<f64> = arguments
        .map(|number| number.parse())
        .collect::<Result<_, _>>()?;

    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(seed, &mut blocks)?;
    let (eye, yaw, pitch) = match camera[..] {
        [x, y, z, yaw, pitch] => ([x, y, z], yaw, pitch),
        [] => {
            let view = terrain.viewpoint();
            (view.position, view.yaw, view.pitch)
        }
        _ => return Err(USAGE.into()),
    };
    let mut scene = Scene {
        blocks,
        terrain,
        regions: HashMap::new(),
        chunks: HashMap::new(),
    };
    let colours =
        (0..WIDTH * HEIGHT).flat_map(|pixel| scene.trace(eye, direction(pixel, yaw, pitch)));
    let bytes: Vec<u8> = colours.map(|channel| channel as u8).collect();

    let mut encoder = png::Encoder::new(File::create(&path)?, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&bytes)?;
    println!("wrote {path}, from {eye:?} at yaw {yaw} and pitch {pitch}");
    if camera.is_empty() {
        let colours: HashSet<&[u8]> = bytes.chunks(3).collect();
        assert!(colours.len() > 1000, "the first view shows no scenery");
    }
    Ok(())
}
