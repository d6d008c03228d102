//! The main thread's share of a frame, on whatever Vulkan device is best. Nothing is rasterised,
//! because a software driver's time for that says nothing about a GPU's.

use criterion::Criterion;
use voxweir_mesh::{MeshChange, Quad, QuadMesh};
use voxweir_render::{Camera, Renderer, RendererOptions, View};
use voxweir_voxel::{BlockId, BlockRegistry, ChunkKey, Face, VoxelPos};

fn mesh_of(quads: usize) -> QuadMesh {
    let quad = |index: usize| {
        let position = VoxelPos::new(index * 7 % 32, index * 3 % 32, index * 5 % 32);
        Quad::new(position, Face::ALL[index % 6], [1, 1], BlockId::new(1))
    };
    QuadMesh::from_quads((0..quads).map(quad), &BlockRegistry::new())
}

fn set(coords: [i32; 3], mesh: &QuadMesh) -> MeshChange<QuadMesh> {
    MeshChange::Set {
        key: ChunkKey::new(0, coords),
        mesh: mesh.clone(),
    }
}

fn view(x: f64, yaw: f64) -> View {
    View::new(Camera::new([x, 60.0, 0.5], yaw, -10.0))
}

/// A renderer that holds a square of ground, centred on the origin.
fn ground(side: i32) -> Renderer {
    let mut renderer = Renderer::headless(RendererOptions::default()).expect("a Vulkan driver");
    let mesh = mesh_of(12);
    for index in 0..side * side {
        renderer.enqueue(set([index % side - side / 2, 0, index / side - side / 2], &mesh).into());
    }
    while renderer.stats().pending_groups > 0 {
        renderer.frame_without_drawing(&view(0.0, 0.0)).unwrap();
    }
    renderer
}

/// Culling and filling the indirect commands, with about a quarter of the chunks in view.
fn still_scene(criterion: &mut Criterion) {
    for side in [32, 100] {
        let (mut renderer, mut yaw) = (ground(side), 0.0);
        criterion.bench_function(&format!("render/turn/{}-chunks", side * side), |bencher| {
            bencher.iter(|| {
                yaw += 1.0;
                renderer.frame_without_drawing(&view(0.0, yaw)).unwrap()
            });
        });
    }
}

/// Enqueueing, staging and swapping in. A driver that copies too slowly adds frames to a round.
fn streaming(criterion: &mut Criterion) {
    let (mut renderer, mesh) = (ground(32), mesh_of(1024));
    let mut columns = (0..32 * 32).cycle();
    criterion.bench_function("render/replace/64-meshes-of-8KiB", |bencher| {
        bencher.iter(|| {
            for column in columns.by_ref().take(64) {
                renderer.enqueue(set([column % 32 - 16, 0, column / 32 - 16], &mesh).into());
            }
            loop {
                renderer.frame_without_drawing(&view(0.0, 0.0)).unwrap();
                renderer.drain_spent_meshes().for_each(drop);
                if renderer.upload_room() > 0 {
                    break;
                }
            }
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    still_scene(&mut criterion);
    streaming(&mut criterion);
    criterion.final_summary();
}
