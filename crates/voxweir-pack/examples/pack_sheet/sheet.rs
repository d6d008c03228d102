//! Draws shapes in tiles, as seen from above and from the south-east.

use std::error::Error;
use std::fs::File;

use voxweir_pack::materials::BlockTable;
use voxweir_pack::voxel::{BlockId, FaceSet, Shape, ShapeFace};

const COLUMNS: usize = 8;
const TILE: usize = 160;
const PIXELS_PER_BLOCK: f32 = 96.0;
/// The ways in the world that run right, down and toward the eye.
const VIEW: [[f32; 3]; 3] = [
    [0.866, 0.0, -0.5],
    [0.25, -0.866, 0.433],
    [0.433, 0.5, 0.75],
];

pub(crate) struct Sheet(Vec<[u8; 3]>);

impl Sheet {
    pub(crate) fn new(tiles: usize) -> Self {
        Self(vec![
            [58, 66, 84];
            tiles.next_multiple_of(COLUMNS) * TILE * TILE
        ])
    }

    pub(crate) fn draw(&mut self, tile: usize, shape: &Shape, id: BlockId, table: &BlockTable) {
        let faces = shape
            .faces()
            .iter()
            .filter(|face| face.presence().holds(FaceSet::EMPTY));
        let faces = Vec::from_iter(faces.filter(|face| dot(face.normal(), VIEW[2]) > 0.0));
        for (x, y) in (0..TILE * TILE).map(|index| (index % TILE, index / TILE)) {
            let point = [x, y].map(|it| (it as f32 + 0.5 - TILE as f32 / 2.0) / PIXELS_PER_BLOCK);
            let mut hits =
                Vec::from_iter(faces.iter().filter_map(|it| Some((hit(it, point)?, it))));
            hits.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
            let row = tile / COLUMNS * TILE + y;
            let pixel = &mut self.0[(row * COLUMNS + tile % COLUMNS) * TILE + x];
            for ((_, uv), face) in hits {
                let colour = colour_at(table, id, face.slot(), uv);
                let shade = 0.72 + dot(face.normal(), [0.0, 0.28, 0.16]);
                let shade = if face.is_shaded() { shade } else { 1.0 };
                for (channel, own) in pixel.iter_mut().zip(colour) {
                    let behind = f32::from(*channel) * (1.0 - colour[3]);
                    *channel = (255.0 * own * shade * colour[3] + behind) as u8;
                }
            }
        }
    }

    pub(crate) fn save(&self, path: &str) -> Result<(), Box<dyn Error>> {
        let [width, height] = [COLUMNS * TILE, self.0.len() / (COLUMNS * TILE)].map(|it| it as u32);
        let mut encoder = png::Encoder::new(File::create(path)?, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        Ok((encoder.write_header()?).write_image_data(self.0.as_flattened())?)
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// How near a face is at a point of the tile, and its place in the texture there. Every face is a parallelogram.
fn hit(face: &ShapeFace, [x, y]: [f32; 2]) -> Option<(f32, [f32; 2])> {
    let seen = |corner: [f32; 3]| VIEW.map(|way| dot(corner.map(|it| it - 0.5), way));
    let ([origin, below, _, right], uvs) = (face.corners().map(seen), face.uvs());
    let [u, v, to] = [right, below, [x, y, 0.0]].map(|it| [it[0] - origin[0], it[1] - origin[1]]);
    let cross = |a: [f32; 2], b: [f32; 2]| a[0] * b[1] - a[1] * b[0];
    let (across, down) = (cross(to, v) / cross(u, v), cross(u, to) / cross(u, v));
    let between = |first, below, right| first + across * (right - first) + down * (below - first);
    let uv = [0, 1].map(|it| between(uvs[0][it], uvs[1][it], uvs[3][it]));
    let is_inside = [across, down].iter().all(|it| (0.0..1.0).contains(it));
    is_inside.then(|| (between(origin[2], below[2], right[2]), uv))
}

fn colour_at(table: &BlockTable, id: BlockId, slot: u8, uv: [f32; 2]) -> [f32; 4] {
    let unit = |byte: u8| f32::from(byte) / 255.0;
    let Some(surface) = table.surface(id, slot) else {
        return table.look(id).colour().map(unit);
    };
    let side = table.materials().side() as usize;
    let [x, y] = (surface.turned(uv)).map(|it| (it.rem_euclid(1.0) * side as f32) as usize % side);
    let index = (surface.layer_at(0) as usize * side + y) * side + x;
    let [r, g, b, alpha] = table.materials().texels(0)[index].map(unit);
    let tint = surface.tint().map(unit);
    [r * tint[0], g * tint[1], b * tint[2], alpha]
}
