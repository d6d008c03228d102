//! What a player does in one frame.

use voxweir_voxel::Intent;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

/// A key, by its place on the keyboard whatever the layout, or a button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// It is named as on a US keyboard.
    Key(KeyCode),
    /// It counts only while the window has the mouse.
    Mouse(MouseButton),
}

impl Button {
    /// The number on a key of the top row.
    pub fn digit(self) -> Option<usize> {
        use KeyCode::*;
        let digits = [
            Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
        ];
        digits.into_iter().position(|it| self == Self::Key(it))
    }
}

impl From<KeyCode> for Button {
    fn from(key: KeyCode) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

/// What a player has done since the last frame. A [`Window`](super::Window) gathers it, and a test can make its own.
///
/// ```
/// use voxweir_runtime::{Input, KeyCode};
///
/// let mut input = Input::new(0.05);
/// input.held.push(KeyCode::KeyW.into());
/// assert_eq!(input.intent(0.0).direction(), [0.0, -1.0]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The time since the last frame. A window gives at most a quarter of a second.
    pub seconds: f64,
    /// How far the mouse asks to turn, in degrees to the right and upward.
    pub turn: [f64; 2],
    /// What has been pressed, in order. A key that is held repeats, as it does in typing.
    pub presses: Vec<Button>,
    /// What is down now.
    pub held: Vec<Button>,
}

impl Input {
    /// Some time in which the player does nothing.
    pub fn new(seconds: f64) -> Self {
        Self {
            seconds,
            ..Self::default()
        }
    }

    /// Whether a button is down, or was for a moment in this frame.
    pub fn is_down(&self, button: impl Into<Button>) -> bool {
        let button = button.into();
        self.held.contains(&button) || self.presses.contains(&button)
    }

    /// What the usual keys ask of a character with this yaw. W, A, S and D walk, Space jumps, the left Shift
    /// crouches and the left Ctrl sprints.
    pub fn intent(&self, yaw: f64) -> Intent {
        let axis = |more, less| f64::from(self.is_down(more)) - f64::from(self.is_down(less));
        let forward = axis(KeyCode::KeyW, KeyCode::KeyS);
        Intent::facing(yaw, forward, axis(KeyCode::KeyD, KeyCode::KeyA))
            .jumping(self.is_down(KeyCode::Space))
            .crouching(self.is_down(KeyCode::ShiftLeft))
            .sprinting(self.is_down(KeyCode::ControlLeft))
    }
}
