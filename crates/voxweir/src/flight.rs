//! The routes of scripted flights.

use clap::ValueEnum;
use voxweir_render::Camera;
use voxweir_voxel::COORDINATE_LIMIT;

pub(crate) const FRAMES_A_SECOND: u32 = 60;
const ORBIT_RADIUS: f64 = 256.0;
const TELEPORT_BLOCKS: f64 = 10_000.0;
const TELEPORT_FRAMES: u32 = 120;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum FlightPath {
    /// Along +x
    Line,
    /// Around the point 256 blocks ahead, facing it
    Orbit,
    /// 10,000 blocks along +x, every 120 frames
    Teleport,
}

impl FlightPath {
    /// The camera in one frame. It depends on the frame's number, never on the clock.
    pub(crate) fn camera(self, start: Camera, speed: f64, frame: u32) -> Camera {
        let travelled = speed * f64::from(frame) / f64::from(FRAMES_A_SECOND);
        let mut camera = start;
        let offset = match self {
            Self::Line => [travelled, 0.0, 0.0],
            Self::Teleport => [
                f64::from(frame / TELEPORT_FRAMES) * TELEPORT_BLOCKS,
                0.0,
                0.0,
            ],
            Self::Orbit => {
                camera.yaw += (travelled / ORBIT_RADIUS).to_degrees();
                let (before, after) = (heading(start), heading(camera));
                std::array::from_fn(|axis| (before[axis] - after[axis]) * ORBIT_RADIUS)
            }
        };
        moved(camera, offset)
    }
}

/// The level direction that a camera faces.
pub(crate) fn heading(camera: Camera) -> [f64; 3] {
    Camera::new(camera.position, camera.yaw, 0.0).forward()
}

/// Moves a camera, and stops it at the edge of the world.
pub(crate) fn moved(mut camera: Camera, offset: [f64; 3]) -> Camera {
    let limit = f64::from(COORDINATE_LIMIT);
    camera.position = std::array::from_fn(|axis| {
        (camera.position[axis] + offset[axis]).clamp(-limit, limit + 1.0)
    });
    camera
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(path: FlightPath, speed: f64, frame: u32) -> [f64; 3] {
        let start = Camera::new([1.0, 2.0, 3.0], 90.0, -10.0);
        path.camera(start, speed, frame).position.map(f64::round)
    }

    #[test]
    fn each_path_follows_its_definition() {
        assert_eq!(position(FlightPath::Line, 30.0, 120), [61.0, 2.0, 3.0]);
        assert_eq!(position(FlightPath::Teleport, 30.0, 119), [1.0, 2.0, 3.0]);
        assert_eq!(
            position(FlightPath::Teleport, 30.0, 240),
            [20_001.0, 2.0, 3.0]
        );
        let half_a_turn = std::f64::consts::PI * 256.0;
        assert_eq!(position(FlightPath::Orbit, half_a_turn, 0), [1.0, 2.0, 3.0]);
        assert_eq!(
            position(FlightPath::Orbit, half_a_turn, 60),
            [513.0, 2.0, 3.0]
        );
    }

    #[test]
    fn a_flight_stops_at_the_edge_of_the_world() {
        assert_eq!(
            position(FlightPath::Line, 1e6, 1_000_000)[0],
            f64::from(COORDINATE_LIMIT) + 1.0
        );
    }
}
