//! The open window: its events, its frames and its title.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use voxweir_render::{Camera, Renderer};
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

use super::controls::Controls;
use crate::cli::ViewArguments;
use crate::source::Opened;
use crate::stream::{Drawing, Stream};

const TITLE_PERIOD: Duration = Duration::from_millis(250);

/// How often streaming goes on while the window cannot be seen.
const HIDDEN_PERIOD: Duration = Duration::from_millis(33);

/// After a stall, the camera moves as if no more than this had passed.
const LONGEST_STEP: Duration = Duration::from_millis(250);

pub(super) struct FlightWindow {
    stream: Stream,
    window: Arc<Window>,
    camera: Camera,
    controls: Controls,
    is_dragging: bool,
    is_occluded: bool,
    is_minimised: bool,
    opened: Instant,
    last_frame: Instant,
    last_title: Instant,
    frames_since_title: u32,
}

impl FlightWindow {
    pub(super) fn open(
        event_loop: &ActiveEventLoop,
        source: Opened,
        arguments: &ViewArguments,
    ) -> Result<Self> {
        // The size depends on the device, and the device on the window, which stays hidden till then.
        let attributes = Window::default_attributes()
            .with_title("Voxweir")
            .with_visible(false);
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .context("cannot open a window")?,
        );
        let make_renderer = |options| Renderer::windowed(Arc::clone(&window), options);
        let mut stream = Stream::new(source, &arguments.world, &arguments.graphics, make_renderer)?;
        if let Some(size) =
            window.request_inner_size(PhysicalSize::<u32>::from(stream.renderer.size()))
        {
            stream.renderer.resize(size.into())?;
        }
        window.set_visible(true);
        let now = Instant::now();
        Ok(Self {
            camera: stream.starting_camera,
            stream,
            window,
            controls: Controls::new(),
            is_dragging: false,
            is_occluded: false,
            is_minimised: false,
            opened: now,
            last_frame: now,
            last_title: now,
            frames_since_title: 0,
        })
    }

    pub(super) fn handle(
        &mut self,
        event_loop: &ActiveEventLoop,
        event: WindowEvent,
    ) -> Result<()> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(size) => self.stream.renderer.resize(size.into())?,
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::Focused(false) => {
                self.controls.release_all();
                self.is_dragging = false;
            }
            WindowEvent::KeyboardInput {
                event:
                    KeyEvent {
                        physical_key: PhysicalKey::Code(key),
                        state,
                        ..
                    },
                is_synthetic: false,
                ..
            } => match key {
                KeyCode::Escape if state.is_pressed() => event_loop.exit(),
                _ => self.controls.set_key(key, state.is_pressed()),
            },
            WindowEvent::MouseInput { state, .. } => self.is_dragging = state.is_pressed(),
            WindowEvent::MouseWheel { delta, .. } => self.controls.scroll(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
            }),
            WindowEvent::RedrawRequested if !self.is_hidden() => self.frame(Drawing::Rasterise)?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn move_mouse(&mut self, (x, y): (f64, f64)) {
        if self.is_dragging {
            self.controls.drag(x, y);
        }
    }

    /// A window that shows is paced by its swapchain, and a hidden one by a timer.
    pub(super) fn schedule_frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        if self.is_hidden() && self.last_frame.elapsed() >= HIDDEN_PERIOD {
            self.frame(Drawing::Skip)?;
        }
        if self.is_hidden() {
            event_loop.set_control_flow(ControlFlow::WaitUntil(self.last_frame + HIDDEN_PERIOD));
        } else {
            event_loop.set_control_flow(ControlFlow::Wait);
            self.window.request_redraw();
        }
        Ok(())
    }

    fn is_hidden(&self) -> bool {
        self.is_occluded || self.is_minimised || self.stream.renderer.size().contains(&0)
    }

    fn frame(&mut self, drawing: Drawing) -> Result<()> {
        let now = Instant::now();
        let step = (now - std::mem::replace(&mut self.last_frame, now)).min(LONGEST_STEP);
        self.camera = self.controls.steer(self.camera, step.as_secs_f64());
        if drawing == Drawing::Rasterise {
            self.window.pre_present_notify();
        }
        let report = self
            .stream
            .frame(self.camera, (now - self.opened).as_secs_f64(), drawing)?;
        self.frames_since_title += u32::from(report.drawn);
        if now - self.last_title >= TITLE_PERIOD {
            self.window.set_title(&self.title(now - self.last_title));
            (self.last_title, self.frames_since_title) = (now, 0);
            // X11 has no event for this, and asking costs a round trip.
            self.is_minimised = self.window.is_minimized() == Some(true);
        }
        Ok(())
    }

    /// It gives the camera in the form that `--camera` takes.
    fn title(&self, period: Duration) -> String {
        let Camera {
            position: [x, y, z],
            yaw,
            pitch,
            ..
        } = self.camera;
        let rate = f64::from(self.frames_since_title) / period.as_secs_f64();
        let view = match (self.stream.is_complete(), self.stream.is_degraded) {
            (false, _) => format!("loading {} chunks", self.stream.missing()),
            (true, false) => "view complete".to_owned(),
            (true, true) => "view reduced by a memory cap".to_owned(),
        };
        format!("Voxweir | {x:.0},{y:.0},{z:.0},{yaw:.0},{pitch:.0} | {rate:.0} fps | {view}")
    }

    pub(super) fn close(self) -> Result<()> {
        self.stream.shutdown()
    }
}
