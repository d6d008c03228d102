//! Ray-traces an OBJ file to a PNG, with a sun and ambient occlusion.
//!
//! ```text
//! cargo run --release -p voxweir-bvh --example ray_trace -- [MODEL.obj [PICTURE.png [inside]]]
//! ```
//!
//! Without a model it draws some hills. `inside` stands the camera in the model, for a building.

use std::error::Error;
use std::f32::consts::TAU;
use std::fs::File;
use std::io::BufWriter;
use std::process::ExitCode;
use std::time::Instant;

use glam::Vec3;
use voxweir_bvh::{Aabb, Bvh, Item, Ray, ScopedThreads};

/// Small in a debug build, which is many times slower.
const WIDTH: u32 = if cfg!(debug_assertions) { 120 } else { 800 };
const HEIGHT: u32 = WIDTH * 3 / 4;
const SKY_SAMPLES: u32 = 24;

type Triangle = [Vec3; 3];

struct Scene {
    triangles: Vec<Triangle>,
    tree: Bvh,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let picture = arguments.get(1).map_or("ray_trace.png", String::as_str);
    let inside = arguments.get(2).is_some_and(|word| word == "inside");
    let outcome = run(arguments.first(), picture, inside);
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(model: Option<&String>, picture: &str, inside: bool) -> Result<(), Box<dyn Error>> {
    let triangles = match model {
        Some(path) => read_obj(path).map_err(|error| format!("cannot read {path}: {error}"))?,
        None => hills(),
    };

    // An item's id is the index of its triangle.
    let start = Instant::now();
    let item = |(id, [a, b, c]): (u32, &Triangle)| {
        Item::new(
            id,
            Aabb::new(a.min(*b).min(*c).into(), a.max(*b).max(*c).into()),
        )
    };
    let items: Vec<Item> = (0..).zip(&triangles).map(item).collect();
    let tree = Bvh::build(&items, &ScopedThreads::available())?;
    let bounds = tree.bounds().ok_or("the model has no faces")?;
    let (count, hash) = (tree.len(), tree.content_hash());
    println!(
        "{count} triangles in {:.1?}, hash {hash:016x}",
        start.elapsed()
    );

    let start = Instant::now();
    let pixels = Scene { triangles, tree }.render(bounds, inside);
    let file = File::create(picture).map_err(|error| format!("cannot write {picture}: {error}"))?;
    let mut encoder = png::Encoder::new(BufWriter::new(file), WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    println!("{picture} in {:.1?}", start.elapsed());
    Ok(())
}

impl Scene {
    fn render(&self, bounds: Aabb, inside: bool) -> Vec<u8> {
        let size = Vec3::from(bounds.max) - Vec3::from(bounds.min);
        let centre = Vec3::from(bounds.min) + size / 2.0;
        let (eye, forward, zoom) = if inside {
            (
                centre - size * Vec3::new(0.3, 0.3, 0.0),
                Vec3::new(1.0, 0.05, 0.0),
                0.8,
            )
        } else {
            let back = Vec3::new(0.45, 0.6, 1.0).normalize();
            (centre + back * size.length() * 1.4, -back, 1.7)
        };
        let right = forward.cross(Vec3::Y).normalize();
        let up = right.cross(forward).normalize();

        let colours = (0..WIDTH * HEIGHT).map(|pixel| {
            let across = ((pixel % WIDTH) as f32 - WIDTH as f32 / 2.0) / HEIGHT as f32;
            let down = (pixel / WIDTH) as f32 / HEIGHT as f32 - 0.5;
            let direction = (forward * zoom + right * across - up * down).normalize();
            self.shade(eye, direction, size.length(), pixel)
        });
        colours
            .flat_map(|colour| colour.to_array().map(|light| (light.sqrt() * 255.0) as u8))
            .collect()
    }

    fn shade(&self, eye: Vec3, direction: Vec3, scale: f32, pixel: u32) -> Vec3 {
        let (sky, sunlight) = (Vec3::new(0.3, 0.38, 0.5), Vec3::new(0.65, 0.52, 0.35));
        let ray = Ray::new(eye.into(), direction.into());
        let test = |id: u32| intersect(self.triangles[id as usize], eye, direction);
        let Some(hit) = self.tree.closest_hit(ray, |candidate| test(candidate.id)) else {
            return sky * (1.6 - direction.y);
        };
        let [a, b, c] = self.triangles[hit.id as usize];
        let normal = (b - a).cross(c - a).normalize_or(-direction);
        let normal = if normal.dot(direction) > 0.0 {
            -normal
        } else {
            normal
        };
        let point = eye + direction * hit.distance + normal * scale * 1e-4;

        let is_clear = |towards: Vec3, reach: f32| {
            let ray = Ray::new(point.into(), towards.into()).with_max_distance(reach);
            let test = |id: u32| intersect(self.triangles[id as usize], point, towards);
            self.tree
                .any_hit(ray, |candidate| test(candidate.id))
                .is_none()
        };
        // A spiral over the hemisphere, turned differently for each pixel.
        let (tangent, bitangent) = normal.any_orthonormal_pair();
        let open = (0..SKY_SAMPLES).filter(|&sample| {
            let spread = (sample as f32 + 0.5) / SKY_SAMPLES as f32;
            let (sin, cos) =
                ((pixel.wrapping_mul(pixel) % 61 + sample) as f32 * 0.382 * TAU).sin_cos();
            let sideways = (tangent * cos + bitangent * sin) * spread.sqrt();
            is_clear(sideways + normal * (1.0 - spread).sqrt(), scale / 16.0)
        });
        let sun = Vec3::new(-0.4, 1.0, 0.25).normalize();
        let lit = if is_clear(sun, f32::INFINITY) {
            normal.dot(sun).max(0.0)
        } else {
            0.0
        };
        sky * (open.count() as f32 / SKY_SAMPLES as f32).powi(2) + sunlight * lit
    }
}

/// Möller and Trumbore's test, from either side.
fn intersect([a, b, c]: Triangle, origin: Vec3, direction: Vec3) -> Option<f32> {
    let (first, second, offset) = (b - a, c - a, origin - a);
    let (across, along) = (direction.cross(second), offset.cross(first));
    let scale = 1.0 / first.dot(across);
    let (u, v) = (offset.dot(across) * scale, direction.dot(along) * scale);
    let distance = second.dot(along) * scale;
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0).then_some(distance)
}

fn read_obj(path: &str) -> Result<Vec<Triangle>, tobj::LoadError> {
    let (models, _materials) = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS)?;
    let triangles = models.iter().flat_map(|tobj::Model { mesh, .. }| {
        let vertex = |index: u32| Vec3::from_slice(&mesh.positions[3 * index as usize..]);
        mesh.indices
            .as_chunks()
            .0
            .iter()
            .map(move |face| face.map(vertex))
    });
    Ok(triangles.collect())
}

fn hills() -> Vec<Triangle> {
    let point = |column: u32, row: u32| {
        let (x, z) = (column as f32 / 8.0, row as f32 / 8.0);
        Vec3::new(x, x.sin() * (1.3 * z).cos(), z)
    };
    let cells = (0..96 * 96).map(|cell| (cell % 96, cell / 96));
    let halves = |(x, z)| {
        let (near, far) = (point(x, z), point(x + 1, z + 1));
        [[near, point(x + 1, z), far], [near, far, point(x, z + 1)]]
    };
    cells.flat_map(halves).collect()
}
