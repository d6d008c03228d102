//! Meshes a ball from a plain array, and prints it as a Wavefront OBJ file with shaded vertices.
//!
//! `cargo run -p voxweir-mesh --example sphere_to_obj > ball.obj`

use std::error::Error;
use std::io::{BufWriter, Write, stdout};

use voxweir_mesh::voxel::{Block, BlockId, BlockRegistry, FaceSet};
use voxweir_mesh::{GreedyMesher, GreedyScratch, PADDED_SIZE, PADDED_VOLUME, QuadMesh};

fn main() -> Result<(), Box<dyn Error>> {
    let mut blocks = BlockRegistry::new();
    let stone = blocks.register(Block::opaque("stone", [128, 128, 128]))?;

    let mut voxels = [BlockId::AIR; PADDED_VOLUME];
    for (index, voxel) in voxels.iter_mut().enumerate() {
        let coordinates = [0, 1, 2].map(|power| index / PADDED_SIZE.pow(power) % PADDED_SIZE);
        if coordinates
            .iter()
            .map(|c| c.abs_diff(16).pow(2))
            .sum::<usize>()
            < 12 * 12
        {
            *voxel = stone;
        }
    }

    let (mut scratch, mut mesh) = (GreedyScratch::default(), QuadMesh::default());
    GreedyMesher::new().mesh_padded(&voxels, FaceSet::EMPTY, &blocks, &mut scratch, &mut mesh);
    eprintln!("{} faces in {} quads", mesh.area(), mesh.quads().len());

    let mut file = BufWriter::new(stdout().lock());
    for (number, quad) in mesh.quads().iter().enumerate() {
        for ([x, y, z], occlusion) in quad.corners().into_iter().zip(quad.occlusion()) {
            let light = 1.0 - 0.25 * f32::from(occlusion);
            writeln!(file, "v {x} {y} {z} {light} {light} {light}")?;
        }
        for triangle in quad.triangles() {
            let [a, b, c] = triangle.map(|corner| 4 * number + corner + 1);
            writeln!(file, "f {a} {b} {c}")?;
        }
    }
    Ok(file.flush()?)
}
