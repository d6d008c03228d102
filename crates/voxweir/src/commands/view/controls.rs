//! Turns keys and the mouse into camera movement.

use std::collections::HashSet;

use voxweir_render::Camera;
use voxweir_voxel::Intent;
use winit::keyboard::KeyCode;

use crate::bindings::Motion::{self, *};
use crate::bindings::{Action, Input};
use crate::flight::{heading, moved};

const STARTING_SPEED: f64 = 40.0;
const BOOST: f64 = 6.0;
const DEGREES_A_SECOND: f64 = 90.0;
const DEGREES_A_PIXEL: f64 = 0.15;

pub(super) struct Controls {
    held: HashSet<KeyCode>,
    /// Keys that went down since the last frame. One that is already up again still counts once.
    tapped: HashSet<KeyCode>,
    /// The cursor's movement since the last frame, in logical pixels.
    dragged: [f64; 2],
    /// In blocks a second.
    speed: f64,
}

impl Controls {
    pub(super) fn new() -> Self {
        Self {
            held: HashSet::new(),
            tapped: HashSet::new(),
            dragged: [0.0; 2],
            speed: STARTING_SPEED,
        }
    }

    pub(super) fn set_key(&mut self, key: KeyCode, is_down: bool) {
        if is_down {
            self.held.insert(key);
            self.tapped.insert(key);
        } else {
            self.held.remove(&key);
        }
    }

    pub(super) fn release_all(&mut self) {
        self.held.clear();
    }

    pub(super) fn drag(&mut self, x: f64, y: f64) {
        self.dragged = [self.dragged[0] + x, self.dragged[1] + y];
    }

    pub(super) fn scroll(&mut self, lines: f64) {
        self.speed = (self.speed * 1.25_f64.powf(lines)).clamp(1.0, 10_000.0);
    }

    /// Whether a key for a motion is down, as 1 or 0.
    fn down(&self, motion: Motion) -> f64 {
        let mut keys = self.held.iter().chain(&self.tapped);
        keys.any(|&key| Input::Key(key).action() == Some(Action::Move(motion)))
            .into()
    }

    fn axis(&self, plus: Motion, minus: Motion) -> f64 {
        self.down(plus) - self.down(minus)
    }

    /// The camera after `seconds` of looking around.
    pub(super) fn look(&self, mut camera: Camera, seconds: f64) -> Camera {
        let [right_drag, down_drag] = self.dragged.map(|pixels| pixels * DEGREES_A_PIXEL);
        let turn = |plus, minus| DEGREES_A_SECOND * seconds * self.axis(plus, minus);
        camera.yaw = (camera.yaw + right_drag + turn(LookRight, LookLeft)).rem_euclid(360.0);
        camera.pitch = (camera.pitch - down_drag + turn(LookUp, LookDown)).clamp(-90.0, 90.0);
        camera
    }

    /// The camera after `seconds` of flight.
    pub(super) fn fly(&self, camera: Camera, seconds: f64) -> Camera {
        let (forward, right, up) = (
            self.axis(Forward, Back),
            self.axis(Right, Left),
            self.axis(Up, Down),
        );
        let boost = 1.0 + (BOOST - 1.0) * self.down(Hurry);
        let step = self.speed * boost * seconds / forward.hypot(right).hypot(up).max(1.0);
        let (ahead, beside) = (heading(camera), camera.right());
        let offset = [
            forward * ahead[0] + right * beside[0],
            up,
            forward * ahead[2] + right * beside[2],
        ];
        moved(camera, offset.map(|c| c * step))
    }

    /// What the same keys mean on foot.
    pub(super) fn intent(&self, camera: Camera) -> Intent {
        Intent::facing(camera.yaw, self.axis(Forward, Back), self.axis(Right, Left))
            .jumping(self.down(Up) > 0.0)
            .crouching(self.down(Down) > 0.0)
            .sprinting(self.down(Hurry) > 0.0)
    }

    /// Forgets the taps and the drag, which a frame has now used.
    pub(super) fn end_frame(&mut self) {
        self.tapped.clear();
        self.dragged = [0.0; 2];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_frames_moves_the_camera_once() {
        let mut controls = Controls::new();
        controls.set_key(KeyCode::KeyW, true);
        controls.set_key(KeyCode::KeyW, false);
        let camera = controls.fly(Camera::new([0.0; 3], 90.0, -45.0), 0.5);
        controls.end_frame();
        assert_eq!(camera.position.map(f64::round), [20.0, 0.0, 0.0]);
        assert_eq!(controls.fly(camera, 0.5).position, camera.position);
    }

    #[test]
    fn dragging_stops_at_straight_down() {
        let mut controls = Controls::new();
        controls.drag(100.0, 5000.0);
        let camera = controls.look(Camera::new([0.0; 3], 0.0, 0.0), 0.0);
        assert_eq!((camera.yaw, camera.pitch), (15.0, -90.0));
    }
}
