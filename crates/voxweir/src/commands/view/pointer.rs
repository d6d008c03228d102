//! Tells a click, which edits, from a drag, which looks around.
//!
//! A drag is measured from the cursor's positions. The device's own motion will not do: a tablet,
//! a virtual machine or a remote desktop reports positions there too, which winit takes for steps.

use winit::dpi::PhysicalPosition;
use winit::event::MouseButton;

/// How far the cursor may move, in logical pixels, while a press still counts as a click.
const CLICK_SLACK: f64 = 6.0;

#[derive(Default)]
pub(super) struct Pointer {
    /// From the window's top left. A drag can take it outside.
    position: Option<PhysicalPosition<f64>>,
    pub(super) is_inside: bool,
    /// The button that is down, and how far the cursor has moved since it was pressed.
    press: Option<(MouseButton, f64)>,
}

impl Pointer {
    pub(super) fn pixel(&self) -> [u32; 2] {
        self.position.unwrap_or_default().into()
    }

    pub(super) fn is_dragging(&self) -> bool {
        self.press.is_some_and(|(_, moved)| moved > CLICK_SLACK)
    }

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

    /// Returns the movement in logical pixels, if it is part of a drag.
    pub(super) fn move_to(&mut self, to: PhysicalPosition<f64>, scale: f64) -> Option<[f64; 2]> {
        self.is_inside = true;
        let from = self.position.replace(to)?;
        let [x, y] = [to.x - from.x, to.y - from.y].map(|pixels| pixels / scale);
        let (_, moved) = self.press.as_mut()?;
        *moved += x.hypot(y);
        (*moved > CLICK_SLACK).then_some([x, y])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shaky_click_is_a_click_and_a_drag_is_not() {
        let mut pointer = Pointer::default();
        for (x, drag) in [(510.0, None), (540.0, Some([20.0, 0.0]))] {
            assert_eq!(pointer.move_to([500.0, 300.0].into(), 2.0), None);
            pointer.press(MouseButton::Left);
            assert_eq!(pointer.move_to([x, 300.0].into(), 2.0), drag);
            assert_eq!(pointer.release(MouseButton::Left), drag.is_none());
        }
    }
}
