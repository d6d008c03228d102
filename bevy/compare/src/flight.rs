//! One side fills its view from cold, and then flies.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use cpu_time::ThreadTime;
use serde_json::{Value, json};

use crate::app::{self, Side};
use crate::field;

/// The full-detail distance, in chunks.
pub(crate) const DISTANCE: i32 = 12;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const FRAMES: usize = 600;
const BLOCKS_A_FRAME: f32 = 1.0;
const PATIENCE: Duration = Duration::from_secs(20);

/// A side's view is full once it shows this share of the ground in sight, and it has kept up if it does so on average over the flight.
/// The peer's random rays may never find the last few columns.
const KEPT_UP: f64 = 0.95;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Figures {
    pub(crate) main_p99_ms: f64,
    /// With extraction and the render world.
    pub(crate) whole_p99_ms: f64,
    pub(crate) full_view_ms: f64,
    /// `None` for a side that loads only what is in sight.
    pub(crate) all_round_ms: Option<f64>,
    pub(crate) peak_mib: f64,
}

impl Figures {
    pub(crate) fn to_json(self) -> Value {
        json!([
            self.main_p99_ms,
            self.whole_p99_ms,
            self.full_view_ms,
            self.all_round_ms,
            self.peak_mib
        ])
    }

    pub(crate) fn from_json(text: &[u8]) -> Option<Self> {
        let figures: Option<(f64, f64, f64, Option<f64>, f64)> =
            serde_json::from_slice(text).expect("a flight prints its figures");
        let (main_p99_ms, whole_p99_ms, full_view_ms, all_round_ms, peak_mib) = figures?;
        Some(Self {
            main_p99_ms,
            whole_p99_ms,
            full_view_ms,
            all_round_ms,
            peak_mib,
        })
    }
}

/// `None` if the side never fills its view, or does not keep up.
pub(crate) fn fly(side: impl Side) -> Option<Figures> {
    let (mut app, camera) = app::build(&side);
    for _ in 0..30 {
        frame(&mut app);
    }

    let in_sight = grass_in_sight(app.world(), camera);
    let all_round = grass_all_round(app.world(), camera);
    let start = Instant::now();
    side.start(app.world_mut(), camera);
    let mut fill = |grass: &[IVec3]| {
        let enough = (KEPT_UP * grass.len() as f64).ceil() as usize;
        while side.count_shown(app.world_mut(), grass) < enough {
            frame(&mut app);
            if start.elapsed() > PATIENCE {
                return None;
            }
        }
        Some(start.elapsed().as_secs_f64() * 1e3)
    };
    let full_view_ms = fill(&in_sight)?;
    let all_round_ms = side.loads_all_round().then(|| fill(&all_round)).flatten();
    // A side may still be working on what is out of sight.
    for _ in 0..120 {
        frame(&mut app);
    }

    let (mut costs, mut shown, mut wanted) = (Vec::new(), 0, 0);
    for number in 0..FRAMES {
        app.world_mut().get_mut::<Transform>(camera)?.translation.x += BLOCKS_A_FRAME;
        costs.push(frame(&mut app));
        if number % 30 == 0 {
            let grass = grass_in_sight(app.world(), camera);
            shown += side.count_shown(app.world_mut(), &grass);
            wanted += grass.len();
        }
    }
    let [main_p99_ms, whole_p99_ms] = [0, 1].map(|part| {
        costs.sort_by_key(|cost| cost[part]);
        costs[FRAMES * 99 / 100][part].as_secs_f64() * 1e3
    });
    (shown as f64 >= KEPT_UP * wanted as f64).then(|| Figures {
        main_p99_ms,
        whole_p99_ms,
        full_view_ms,
        all_round_ms,
        peak_mib: peak_mib(),
    })
}

/// Runs a frame at 60 Hz, and returns the CPU time of the main world and of both worlds.
fn frame(app: &mut App) -> [Duration; 2] {
    let (start, clock) = (Instant::now(), ThreadTime::now());
    let apps = app.sub_apps_mut();
    apps.main.run_default_schedule();
    let main = clock.elapsed();
    for sub_app in apps.sub_apps.values_mut() {
        sub_app.extract(apps.main.world_mut());
        sub_app.update();
    }
    apps.main.world_mut().clear_trackers();
    let whole = clock.elapsed();
    std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    [main, whole]
}

/// A block of each column of chunks that is well within the distance.
fn grass_all_round(world: &World, camera: Entity) -> Vec<IVec3> {
    let eye = world
        .entity(camera)
        .components::<&GlobalTransform>()
        .translation();
    let middle = (eye.xz() / 32.0).as_ivec2();
    let columns = (-DISTANCE..=DISTANCE)
        .flat_map(|x| (-DISTANCE..=DISTANCE).map(move |z| middle + ivec2(x, z)));
    let is_near = |grass: &IVec3| grass.as_vec3().distance(eye) < 32.0 * (DISTANCE - 1) as f32;
    columns.map(field::sample).filter(is_near).collect()
}

/// Those that are in the picture.
fn grass_in_sight(world: &World, camera: Entity) -> Vec<IVec3> {
    let mut grass = grass_all_round(world, camera);
    let (camera, transform) = world
        .entity(camera)
        .components::<(&Camera, &GlobalTransform)>();
    grass.retain(|grass| {
        let spot = camera.world_to_ndc(transform, grass.as_vec3());
        spot.is_some_and(|spot| spot.xy().abs().max_element() < 1.0 && spot.z > 0.0)
    });
    grass
}

fn peak_mib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this race needs Linux");
    let kib = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .trim()
            .strip_suffix(" kB")?
            .parse::<f64>()
            .ok()
    });
    kib.expect("the status has the peak") / 1024.0
}
