//! Compares what a stream draws with the terrain's own heights.

use std::collections::{HashMap, HashSet};

use voxweir_render::{Camera, Picture};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockPos, BlockRegistry, ChunkKey, MAX_LEVEL};

use crate::stream::{Drawing, Stream};

const BACKGROUND: [u8; 4] = [255, 0, 255, 255];
const ABOVE_EVERY_PEAK: f64 = 450.0;

/// How many voxels a coarse surface may lie from the true one.
const TOLERANCE: i32 = 2;

pub(super) struct Ground {
    terrain: Terrain,
    heights: HashMap<[i32; 2], i32>,
    /// The last frame that was checked. One that is the same needs no picture.
    last: Option<(Camera, HashSet<ChunkKey>, u64)>,
    pub(super) pictures: u32,
}

impl Ground {
    pub(super) fn new() -> Self {
        Self {
            terrain: Terrain::new(0, &mut BlockRegistry::new()).unwrap(),
            heights: HashMap::new(),
            last: None,
            pictures: 0,
        }
    }

    /// The block on top of a column near a point. Columns are shared, because a height is slow to find.
    pub(super) fn surface(&mut self, [x, _, z]: [f64; 3]) -> BlockPos {
        let [x, z] = [x, z].map(|c| c.floor() as i32 & !1);
        let height = self.heights.entry([x, z]);
        let y = *height.or_insert_with(|| self.terrain.surface_height(x, z));
        BlockPos::new(x, y, z)
    }

    /// Says what is wrong with the ground within `radius` of the camera, if anything is.
    pub(super) fn check(
        &mut self,
        stream: &mut Stream,
        camera: Camera,
        radius: f64,
    ) -> Result<(), String> {
        let drawn: HashSet<_> = stream.renderer.drawable_keys().collect();
        let now = Some((camera, drawn, stream.renderer.stats().uploaded_meshes));
        if now == self.last {
            return Ok(());
        }
        self.last = now;

        let [cover, picture] = self.check_both(stream, camera, radius);
        cover.and(picture)
    }

    /// Draws a frame, and checks its chunks and its picture.
    pub(super) fn check_both(
        &mut self,
        stream: &mut Stream,
        camera: Camera,
        radius: f64,
    ) -> [Result<(), String>; 2] {
        // Drawing swaps meshes in too, so the keys are read after it.
        stream.draw(camera, 0.0, Drawing::Rasterise, || {}).unwrap();
        let drawn: HashSet<_> = stream.renderer.drawable_keys().collect();
        let picture = stream.renderer.read_picture().unwrap();
        [
            self.check_cover(&drawn, camera.position, radius),
            self.check_picture(&drawn, &picture, camera, radius),
        ]
    }

    fn check_picture(
        &mut self,
        drawn: &HashSet<ChunkKey>,
        picture: &Picture,
        camera: Camera,
        radius: f64,
    ) -> Result<(), String> {
        let eye = camera.position;
        let below = self.surface(eye);
        if eye[1] < f64::from(below.y + 2 * TOLERANCE * voxel_width(drawn, below).unwrap_or(1)) {
            // The eye may be inside a coarse voxel, whose faces all look away from it.
            return Ok(());
        }
        self.pictures += 1;
        let size = picture.size();
        for (index, _) in (0..).zip(picture.pixels()).filter(|it| *it.1 == BACKGROUND) {
            let pixel = [index % size[0], index / size[0]];
            if let Some(hit) = self.cast(drawn, eye, camera.ray_through(pixel, size), radius) {
                return Err(format!("pixel {pixel:?} is background, but meets {hit:?}"));
            }
        }
        Ok(())
    }

    fn check_cover(
        &mut self,
        drawn: &HashSet<ChunkKey>,
        eye: [f64; 3],
        radius: f64,
    ) -> Result<(), String> {
        for key in drawn {
            if let Some(ancestor) = key.ancestors().find(|it| drawn.contains(it)) {
                return Err(format!("{key} is drawn inside {ancestor}"));
            }
        }
        // Grids of 16 by 16 columns, each half as wide as the last, as the levels are.
        for spacing in (4..20).map(|power| f64::from(1 << power)) {
            for cell in (0..256).filter(|_| spacing * 4.0 <= radius) {
                let [x, z] = [(eye[0], cell % 16), (eye[2], cell / 16)]
                    .map(|(c, cell)| ((c / spacing).floor() + f64::from(cell) - 7.5) * spacing);
                let top = self.surface([x, 0.0, z]);
                let distance = (x - eye[0])
                    .hypot(z - eye[2])
                    .hypot(f64::from(top.y) - eye[1]);
                if distance < radius && voxel_width(drawn, top).is_none() {
                    return Err(format!("nothing is drawn at {top:?}"));
                }
            }
        }
        Ok(())
    }

    /// The ground under the first point of a ray that is surely underground.
    fn cast(
        &mut self,
        drawn: &HashSet<ChunkKey>,
        eye: [f64; 3],
        direction: [f64; 3],
        radius: f64,
    ) -> Option<BlockPos> {
        let lengths = std::iter::successors(Some(8.0), |length| Some(length * 1.15));
        lengths
            .take_while(|&length| length < radius)
            .map(|length| [0, 1, 2].map(|axis| eye[axis] + direction[axis] * length))
            .filter(|point| point[1] < ABOVE_EVERY_PEAK)
            .find_map(|point| {
                let top = self.surface(point);
                let depth = f64::from(top.y) - point[1] - 4.0;
                let width = || voxel_width(drawn, top).unwrap_or(1);
                (depth > 0.0 && depth > f64::from(TOLERANCE * width())).then_some(top)
            })
    }
}

/// Of the coarsest chunk that is drawn at a column's surface.
fn voxel_width(drawn: &HashSet<ChunkKey>, top: BlockPos) -> Option<i32> {
    let is_drawn = |level: &u8| {
        [-TOLERANCE, TOLERANCE].into_iter().any(|voxels| {
            let block = BlockPos::new(top.x, top.y + (voxels << level), top.z);
            drawn.contains(&ChunkKey::containing(block, *level))
        })
    };
    (0..=MAX_LEVEL).rfind(is_drawn).map(|level| 1 << level)
}
