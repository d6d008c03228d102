//! Draws every built-in texture into one picture, four to a tile so that the seams show:
//! `cargo run -p voxweir-materials --example contact_sheet -- [OUT.png]`.

use std::error::Error;
use std::fs::File;

use voxweir_materials::voxel::{BlockId, BlockRegistry};
use voxweir_materials::{BlockTable, MaterialSet, Surface};

const COLUMNS: usize = 10;
const ZOOM: usize = 5;
const GAP: usize = 8;
const BACKGROUND: [u8; 3] = [52, 60, 76];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1);
    let path = path.unwrap_or_else(|| "contact_sheet.png".into());
    let (set, mut blocks) = (MaterialSet::built_in(), BlockRegistry::new());
    set.register_blocks(&mut blocks)?;
    let mut table = BlockTable::new(set.bake()?);
    table.catch_up(&blocks);

    let mut surfaces: Vec<&Surface> = Vec::new();
    for block in (0..blocks.as_slice().len() as u16).map(BlockId::new) {
        for surface in (0..6).filter_map(|slot| table.surface(block, slot)) {
            let picture = |it: &Surface| (it.layer_at(0), it.tint());
            if surfaces.iter().all(|it| picture(it) != picture(surface)) {
                surfaces.push(surface);
            }
        }
    }

    let materials = table.materials();
    let side = materials.side() as usize;
    let (tile, pitch) = (2 * side * ZOOM, 2 * side * ZOOM + GAP);
    let (width, height) = (COLUMNS * pitch, surfaces.len().div_ceil(COLUMNS) * pitch);
    let mut sheet = vec![BACKGROUND; width * height];
    for (number, surface) in surfaces.iter().enumerate() {
        let layer = &materials.texels(0)[surface.layer_at(0) as usize * side * side..];
        let corner =
            (number / COLUMNS * pitch + GAP / 2) * width + number % COLUMNS * pitch + GAP / 2;
        for (x, y) in (0..tile * tile).map(|index| (index % tile, index / tile)) {
            let texel = layer[y / ZOOM % side * side + x / ZOOM % side].map(f32::from);
            let (pixel, alpha) = (&mut sheet[corner + y * width + x], texel[3] / 255.0);
            for channel in 0..3 {
                let colour = texel[channel] * f32::from(surface.tint()[channel]) / 255.0;
                pixel[channel] = (colour * alpha + f32::from(pixel[channel]) * (1.0 - alpha)) as u8;
            }
        }
    }

    let mut encoder = png::Encoder::new(File::create(&path)?, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()?
        .write_image_data(sheet.as_flattened())?;
    println!("wrote {} textures to {path}", surfaces.len());
    Ok(())
}
