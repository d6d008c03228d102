//! Tells a click, which edits, from a drag, which looks around.

use winit::event::MouseButton;

/// How far the mouse may move, in its own units, while a press still counts as a click.
const CLICK_SLACK: f64 = 6.0;

#[derive(Default)]
pub(super) struct Pointer {
    /// In pixels from the window's top left.
    pub(super) position: [u32; 2],
    pub(super) is_inside: bool,
    /// The button that is down, and how far the mouse has moved since it was pressed.
    press: Option<(MouseButton, f64)>,
}

impl Pointer {
    pub(super) fn press(&mut self, button: MouseButton) {
        self.press = Some((button, 0.0));
    }

    /// Returns whether that ends a click.
    pub(super) fn release(&mut self, button: MouseButton) -> bool {
        self.press
            .take_if(|(held, _)| *held == button)
            .is_some_and(|(_, moved)| moved <= CLICK_SLACK)
    }

    pub(super) fn cancel(&mut self) {
        self.press = None;
    }

    /// Returns whether the movement is part of a drag.
    pub(super) fn move_by(&mut self, x: f64, y: f64) -> bool {
        self.press.as_mut().is_some_and(|(_, moved)| {
            *moved += x.hypot(y);
            *moved > CLICK_SLACK
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shaky_click_is_a_click_and_a_drag_is_not() {
        let mut pointer = Pointer::default();
        assert!(!pointer.move_by(50.0, 0.0));
        for (movement, is_drag) in [(2.0, false), (20.0, true)] {
            pointer.press(MouseButton::Left);
            assert_eq!(pointer.move_by(movement, 0.0), is_drag);
            assert_eq!(pointer.release(MouseButton::Left), !is_drag);
        }
    }
}
