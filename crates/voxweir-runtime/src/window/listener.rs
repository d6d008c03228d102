//! Follows winit's events, and gathers them into an [`Input`].

use std::rc::Rc;

use winit::application::ApplicationHandler;
use winit::error::OsError;
use winit::event::{DeviceEvent, DeviceId, ElementState, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::PhysicalKey;
use winit::window::{CursorGrabMode, Window, WindowAttributes, WindowId};

use super::{Button, Input};

/// For each step of the mouse.
const DEGREES: f64 = 0.15;

/// winit makes a window only from within its loop.
pub(super) struct Opener {
    pub(super) attributes: WindowAttributes,
    pub(super) window: Option<Result<Window, OsError>>,
}

impl ApplicationHandler for Opener {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        (self.window).get_or_insert_with(|| event_loop.create_window(self.attributes.clone()));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

pub(super) struct Listener {
    pub(super) window: Rc<Window>,
    pub(super) input: Input,
    pub(super) has_mouse: bool,
    pub(super) is_closed: bool,
}

impl Listener {
    fn note(&mut self, button: Button, state: ElementState) {
        self.input.held.retain(|&held| held != button);
        if state.is_pressed() {
            self.input.held.push(button);
            self.input.presses.push(button);
        }
    }

    fn take_mouse(&mut self) {
        // A platform has one way to hold the pointer or the other.
        let modes = [CursorGrabMode::Locked, CursorGrabMode::Confined];
        self.has_mouse = (modes.into_iter()).any(|it| self.window.set_cursor_grab(it).is_ok());
        self.window.set_cursor_visible(!self.has_mouse);
    }

    pub(super) fn release_mouse(&mut self) {
        self.has_mouse = false;
        // It fails only on a platform that could not have taken it.
        self.window.set_cursor_grab(CursorGrabMode::None).ok();
        self.window.set_cursor_visible(true);
    }
}

impl ApplicationHandler for Listener {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_closed = true,
            WindowEvent::Focused(false) => {
                self.input.held.clear();
                self.release_mouse();
            }
            WindowEvent::MouseInput { state, button, .. } => {
                match state.is_pressed() && !self.has_mouse {
                    true => self.take_mouse(),
                    false => self.note(button.into(), state),
                }
            }
            // A synthetic press is of a key that was down as the window got the focus, and was meant for another.
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } => {
                if let PhysicalKey::Code(key) = event.physical_key {
                    self.note(key.into(), event.state);
                }
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta: (x, y) }, true) = (event, self.has_mouse) {
            self.input.turn[0] += DEGREES * x;
            self.input.turn[1] -= DEGREES * y;
        }
    }
}
