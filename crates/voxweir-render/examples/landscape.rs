//! Meshes a patch of terrain, streams it to the device, and writes `landscape.png`.
//!
//! `cargo run --release --example landscape [RADIUS_IN_CHUNKS [YAW PITCH]]`

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;

use voxweir_mesh::{GreedyMesher, MeshChange, Mesher, Neighbourhood, QuadMesh};
use voxweir_render::{Backdrop, Camera, Picture, Renderer, RendererOptions, View};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockRegistry, CHUNK_SIZE, Chunk, ChunkKey, Generator};

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = std::env::args().skip(1).map(|argument| argument.parse());
    let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
    let distance = numbers
        .first()
        .map_or(4.0, |chunks| chunks.clamp(1.0, 32.0))
        * CHUNK_SIZE as f64;

    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(1, &mut blocks)?;
    let start = terrain.viewpoint();
    let mut view = View::new(match numbers[..] {
        [_, yaw, pitch] => Camera::new(start.position, yaw, pitch),
        _ => Camera::new(start.position, start.yaw, start.pitch),
    });
    view.backdrop = Backdrop::Sky {
        fog_distance: Some(distance),
    };

    let mut renderer = Renderer::headless(RendererOptions::default())?;
    renderer.set_blocks(&blocks);
    let chunks = generate(&terrain, start.position, distance + 2.0 * CHUNK_SIZE as f64);
    let (mesher, mut scratch) = (GreedyMesher::new(), Default::default());
    for &key in chunks
        .keys()
        .filter(|key| key.distance_squared(start.position) <= distance * distance)
    {
        while renderer.upload_room() == 0 {
            renderer.frame_without_drawing(&view)?;
        }
        let mut mesh: QuadMesh = renderer.drain_spent_meshes().next().unwrap_or_default();
        let around = Neighbourhood::from_fn(key, |offset| &chunks[&key.offset(offset)]);
        mesher.mesh(&around, &blocks, &mut scratch, &mut mesh);
        renderer.enqueue(MeshChange::Set { key, mesh }.into());
    }
    while renderer.stats().pending_groups > 0 {
        renderer.frame_without_drawing(&view)?;
    }

    let report = renderer.draw(&view)?;
    write_png(&renderer.read_picture()?, "landscape.png")?;
    let (resident, device) = (renderer.stats().resident_quads, renderer.device_name());
    println!(
        "landscape.png: {} of {resident} quads, drawn by {device}",
        report.visible_quads
    );
    Ok(renderer.shutdown()?)
}

fn generate(terrain: &Terrain, centre: [f64; 3], distance: f64) -> HashMap<ChunkKey, Chunk> {
    let [low, high] =
        [-distance, distance].map(|reach| centre.map(|c| (c + reach).floor() as i32).into());
    let mut regions = HashMap::new();
    ChunkKey::covering(voxweir_voxel::BlockBox::new(low, high), 0)
        .filter(|key| key.distance_squared(centre) <= distance * distance)
        .map(|key| {
            let region = regions
                .entry(terrain.region_of(key))
                .or_insert_with_key(|&key| terrain.generate_region(key));
            (key, terrain.generate(key, region))
        })
        .collect()
}

fn write_png(picture: &Picture, path: &str) -> Result<(), Box<dyn Error>> {
    let [width, height] = picture.size();
    let mut encoder = png::Encoder::new(File::create(path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    Ok(encoder
        .write_header()?
        .write_image_data(picture.as_bytes())?)
}
