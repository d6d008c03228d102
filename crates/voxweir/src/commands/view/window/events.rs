//! What the window does about each event.

use std::time::Instant;

use anyhow::Result;
use voxweir_runtime::Sight;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::PhysicalKey;

use super::{FlightWindow, Sink};
use crate::bindings::{Action, Input};
use crate::commands::view::status::MESSAGE_TIME;
use crate::commands::view::walking::Walker;
use crate::distances::Distances;
use crate::output;

/// What a key does to the view distance, and to the detail distance.
const VIEW_FACTOR: f64 = 2.0;
const DETAIL_FACTOR: f64 = 1.25;

impl FlightWindow {
    pub(crate) fn handle(
        &mut self,
        event_loop: &ActiveEventLoop,
        event: WindowEvent,
    ) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => self.ask_to_close(event_loop),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(size) => self.resize(size.into())?,
            // Wayland tells the scale only once the window shows.
            WindowEvent::ScaleFactorChanged {
                mut inner_size_writer,
                ..
            } if self.given_size == Some(self.stream.renderer.size()) => {
                inner_size_writer.request_inner_size(self.stream.renderer.size().into())?
            }
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::Focused(false) => {
                self.controls.release_all();
                self.pointer.cancel();
                self.set_rewinding(false);
            }
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } => self.handle_key(event_loop, &event),
            WindowEvent::CursorMoved { position, .. } => {
                if let Some([x, y]) = self.pointer.move_to(position, self.window.scale_factor())
                    && Input::Drag.action() == Some(Action::Look)
                {
                    self.controls.drag(x, y);
                }
            }
            WindowEvent::CursorLeft { .. } => self.pointer.is_inside = false,
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                self.pointer.press(button)
            }
            WindowEvent::MouseInput { button, .. } if self.pointer.release(button) => {
                self.click(event_loop, button)
            }
            WindowEvent::MouseWheel { delta, .. }
                if Input::Wheel.action() == Some(Action::Scroll) =>
            {
                self.scroll(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                })
            }
            WindowEvent::RedrawRequested if !self.is_hidden() => self.frame(Sink::Window)?,
            _ => {}
        }
        Ok(())
    }

    fn handle_key(&mut self, event_loop: &ActiveEventLoop, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else {
            return;
        };
        let is_down = event.state.is_pressed();
        match Input::Key(key).action() {
            Some(Action::Move(_)) => self.controls.set_key(key, is_down),
            Some(Action::Rewind) => self.set_rewinding(is_down),
            Some(action) if is_down && (action.repeats() || !event.repeat) => {
                self.act(event_loop, action)
            }
            _ => {}
        }
    }

    /// While the palette is open, a click chooses from it or closes it, and edits nothing.
    fn click(&mut self, event_loop: &ActiveEventLoop, button: MouseButton) {
        if self.builder.is_palette_open() {
            if let Some(place) = self.overlay.swatch_at(self.pointer.pixel()) {
                self.builder.choose(place as isize);
            }
            self.builder.close_palette();
        } else if let Some(action) = Input::Click(button).action() {
            self.act(event_loop, action);
        }
    }

    fn scroll(&mut self, lines: f64) {
        match self.builder.is_palette_open() {
            true => self.overlay.turn_pages(-lines),
            false => self.controls.scroll(lines),
        }
    }

    /// Does what one press does.
    fn act(&mut self, event_loop: &ActiveEventLoop, action: Action) {
        match action {
            Action::Build(tool) => {
                let (aim, walker) = (self.aim(), self.walker.as_ref().map(Walker::blocks));
                let result = self.builder.apply(tool, &mut self.stream, aim, walker);
                self.status.tell(result.err());
            }
            Action::WalkOrFly if self.walker.is_some() => self.walker = None,
            Action::WalkOrFly => match Walker::new(&self.stream.world, self.camera.position) {
                Ok(walker) => self.walker = Some(walker),
                Err(refusal) => self.status.tell(Some(refusal)),
            },
            Action::GoHome => (self.camera, self.walker) = (self.stream.default_camera, None),
            Action::ShorterView => self.rescale(Distances::with_view_scaled, VIEW_FACTOR.recip()),
            Action::LongerView => self.rescale(Distances::with_view_scaled, VIEW_FACTOR),
            Action::LessDetail => {
                self.rescale(Distances::with_detail_scaled, DETAIL_FACTOR.recip())
            }
            Action::MoreDetail => self.rescale(Distances::with_detail_scaled, DETAIL_FACTOR),
            Action::Help => self.shows_help ^= true,
            Action::NextOverlay => self.overlay.mode = self.overlay.mode.next(),
            Action::NextTint => self.stream.tint = self.stream.tint.next(),
            Action::Save => {
                self.bookmark.store(&mut self.stream, self.camera);
                self.keeping.save(&mut self.stream);
            }
            Action::Quit if self.shows_help => self.shows_help = false,
            Action::Quit if self.builder.is_palette_open() => self.builder.close_palette(),
            Action::Quit => self.ask_to_close(event_loop),
            // These last a while, or have an amount.
            Action::Move(_) | Action::Rewind | Action::Look | Action::Scroll => {}
        }
    }

    pub(super) fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        // A minimised window keeps its view.
        if !size.contains(&0) {
            (self.stream).change_distances(self.camera, |distances, _| distances.at_size(size));
        }
        Ok(self.stream.renderer.resize(size)?)
    }

    fn rescale(&mut self, scaled: fn(Distances, Sight, f64) -> Distances, factor: f64) {
        let change = |distances, in_use| scaled(distances, in_use, factor);
        let asked = self.stream.change_distances(self.camera, change);
        self.status.tell(Some(asked));
    }

    fn set_rewinding(&mut self, is_rewinding: bool) {
        self.is_rewinding = is_rewinding;
        if let Some(link) = &self.stream.bodies {
            link.set_rewinding(is_rewinding);
        }
    }

    /// If no save at all can take the edits, the first request only says so, and they stay in memory.
    fn ask_to_close(&mut self, event_loop: &ActiveEventLoop) {
        let has_just_warned = self
            .warned
            .is_some_and(|when| when.elapsed() < MESSAGE_TIME);
        let loss = if has_just_warned {
            None
        } else {
            self.keep_edits().err()
        };
        let Some(loss) = loss else {
            return event_loop.exit();
        };
        let warning = format!("{loss:#}; close again to lose the edits");
        output::log(format_args!("warning: {warning}"));
        self.status.tell(Some(warning));
        self.warned = Some(Instant::now());
    }
}
