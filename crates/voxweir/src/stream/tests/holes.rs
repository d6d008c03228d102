//! After the first complete view, every frame covers the ground once and shows no background through it.

use voxweir_mesh::MeshChange;
use voxweir_render::Camera;
use voxweir_voxel::{ChunkKey, Extent};

use super::ground::Ground;
use super::{complete, open, step};
use crate::distances::{DeviceDefaults, Distances};
use crate::flight::moved;
use crate::stream::Stream;

/// A swap of levels then takes several frames to upload.
const SLOW_UPLOADS: u64 = 32 << 10;

pub(super) struct Flight {
    pub(super) stream: Stream,
    ground: Ground,
    camera: Camera,
    /// Well inside every view distance of the flight.
    radius: f64,
}

impl Flight {
    pub(super) fn start(options: &str, radius: f64) -> Self {
        let mut stream = open(options, SLOW_UPLOADS);
        let camera = stream.starting_camera;
        complete(&mut stream, camera, |_| {});
        Self {
            stream,
            ground: Ground::new(),
            camera,
            radius,
        }
    }

    /// Moves by `stride` in each of so many frames.
    pub(super) fn fly(&mut self, frames: u32, stride: [f64; 3]) {
        for _ in 0..frames {
            self.camera = moved(self.camera, stride);
            step(&mut self.stream, self.camera);
            look(&mut self.ground, &mut self.stream, self.camera, self.radius);
        }
    }

    pub(super) fn rest(&mut self) {
        complete(&mut self.stream, self.camera, |stream| {
            look(&mut self.ground, stream, self.camera, self.radius);
        });
    }

    pub(super) fn ask_for(&mut self, view: f64, detail: f64) {
        let (view, detail, defaults) = (Some(view), Some(detail), DeviceDefaults::GPU);
        let change = |_, _| Distances::choose(view, detail, Extent::Unbounded, defaults);
        self.stream.change_distances(self.camera, change);
    }

    pub(super) fn end(self) {
        assert!(self.ground.pictures >= 10, "{}", self.ground.pictures);
        self.stream.shutdown().unwrap();
    }
}

fn look(ground: &mut Ground, stream: &mut Stream, camera: Camera, radius: f64) {
    if let Err(fault) = ground.check(stream, camera, radius) {
        panic!(
            "{fault}, from {camera:?} with {}",
            stream.sight_in_use(camera)
        );
    }
}

#[test]
fn both_checks_find_a_hole() {
    let options = "--view-distance 600 --detail-distance 64 --camera=16,200,16,0,-90";
    let Flight {
        mut stream,
        mut ground,
        camera,
        radius,
    } = Flight::start(options, 400.0);
    assert_eq!(
        ground.check_both(&mut stream, camera, radius),
        [Ok(()), Ok(())]
    );
    let is_below = |key: &ChunkKey| matches!(key.coords(), [0, _, 0]) && key.width() <= 256;
    let below: Vec<_> = stream.renderer.drawable_keys().filter(is_below).collect();
    for key in below {
        stream.renderer.enqueue(MeshChange::Remove { key }.into());
    }
    complete(&mut stream, camera, |_| {});
    let faults = ground.check_both(&mut stream, camera, radius);
    assert!(faults.iter().all(Result::is_err), "{faults:?}");
}

fn fly_fast_at_several_heights(options: &str, radius: f64, frames: u32) {
    let mut flight = Flight::start(&format!("{options} --camera=0,120,0,90,-30"), radius);
    flight.fly(frames, [8.0, 0.0, 2.0]);
    flight.fly(10, [0.0, 35.0, 0.0]);
    flight.fly(frames, [50.0, 0.0, -10.0]);
    flight.rest();
    flight.fly(10, [0.0, 60.0, 0.0]);
    flight.fly(frames, [-30.0, 0.0, 40.0]);
    flight.fly(10, [0.0, -65.0, 0.0]);
    flight.rest();
    flight.end();
}

fn change_the_distances(view: f64, detail: f64, frames: u32) {
    let options = format!("--view-distance {view} --detail-distance {detail}");
    let mut flight = Flight::start(&format!("{options} --camera=0,150,0,90,-25"), view / 4.0);
    // Some changes come before the last has been carried out, and some after.
    for (turn, [far, near]) in [[1.0, 2.0], [0.5, 0.7], [4.0, 1.5], [1.0, 0.7], [0.5, 1.0]]
        .into_iter()
        .enumerate()
    {
        flight.ask_for(view * far, detail * near);
        flight.fly(frames, [3.0, 0.0, 1.0]);
        if turn % 2 == 0 {
            flight.rest();
        }
    }
    flight.end();
}

#[test]
fn none_shows_at_speed_from_several_heights() {
    fly_fast_at_several_heights("--view-distance 4096 --detail-distance 40", 2048.0, 12);
}

#[test]
fn none_shows_while_the_distances_change() {
    change_the_distances(1024.0, 40.0, 6);
}

/// The view that is asked for is several times the cap, and its swaps do not fit beside what they replace.
#[test]
fn none_shows_at_the_gpu_cap() {
    let options = "--gpu-mib 1 --view-distance 2048 --detail-distance 32 --camera=0,200,0,90,-75";
    let mut flight = Flight::start(options, 256.0);
    for _ in 0..2 {
        flight.ask_for(2048.0, 112.0);
        flight.fly(120, [200.0 / 60.0, 0.0, 0.0]);
        flight.rest();
    }
    let stats = flight.stream.renderer.stats();
    assert!(stats.peak_megabuffer_bytes <= 1 << 20 && !stats.is_at_cap);
    assert!(stats.overflowed_meshes > 0, "no swap met the cap");
    flight.end();
}

#[test]
#[ignore = "takes minutes"]
fn none_shows_in_long_flights_with_wide_views() {
    fly_fast_at_several_heights("--view-distance 32768 --detail-distance 112", 16384.0, 120);
    change_the_distances(8192.0, 112.0, 30);
}
