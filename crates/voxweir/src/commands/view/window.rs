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

use super::building::Builder;
use super::controls::Controls;
use super::keeping::Keeping;
use super::pointer::Pointer;
use super::status::{KEYS, MESSAGE_TIME, Status};
use crate::cli::ViewArguments;
use crate::distances::Distances;
use crate::output;
use crate::overlay::{Caption, Overlay, OverlayMode};
use crate::sight::Sight;
use crate::source::Opened;
use crate::stream::{Drawing, Stream};
use crate::timing::Stopwatch;

/// What a key does to the view distance, and to the detail distance.
const VIEW_FACTOR: f64 = 2.0;
const DETAIL_FACTOR: f64 = 1.25;

/// How often streaming goes on while the window cannot be seen.
const HIDDEN_PERIOD: Duration = Duration::from_millis(33);

/// A compositor may withhold frames without saying why. After this long, saving goes on without them.
const STARVED_TIME: Duration = Duration::from_secs(1);

/// After a stall, the camera moves as if no more than this had passed.
const LONGEST_STEP: Duration = Duration::from_millis(250);

/// Where a frame's picture goes.
#[derive(Clone, Copy, PartialEq)]
enum Sink {
    Window,
    Nowhere,
}

pub(super) struct FlightWindow {
    overlay: Overlay,
    stream: Stream,
    window: Arc<Window>,
    camera: Camera,
    controls: Controls,
    pointer: Pointer,
    builder: Builder,
    keeping: Keeping,
    status: Status,
    stopwatch: Stopwatch,
    /// When the user was last told that closing would lose edits.
    warned: Option<Instant>,
    is_rewinding: bool,
    is_occluded: bool,
    is_minimised: bool,
    opened: Instant,
    last_frame: Instant,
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
        let keeping = Keeping::new(source.base.clone(), source.save.is_some());
        let make_renderer = |options| Renderer::windowed(Arc::clone(&window), options);
        let mut stream = Stream::new(source, &arguments.world, &arguments.graphics, make_renderer)?;
        if let Some(size) =
            window.request_inner_size(PhysicalSize::<u32>::from(stream.renderer.size()))
        {
            stream.renderer.resize(size.into())?;
        }
        stream.start_simulation(arguments.graphics.bodies)?;
        window.set_visible(true);
        let now = Instant::now();
        Ok(Self {
            camera: stream.starting_camera,
            builder: Builder::new(&mut stream)?,
            overlay: Overlay::new(
                arguments.graphics.overlay.unwrap_or(OverlayMode::Full),
                &stream,
            ),
            stream,
            window,
            controls: Controls::new(),
            pointer: Pointer::default(),
            keeping,
            status: Status::new(),
            stopwatch: Stopwatch::default(),
            warned: None,
            is_rewinding: false,
            is_occluded: false,
            is_minimised: false,
            opened: now,
            last_frame: now,
        })
    }

    pub(super) fn handle(
        &mut self,
        event_loop: &ActiveEventLoop,
        event: WindowEvent,
    ) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => self.ask_to_close(event_loop),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(size) => self.stream.renderer.resize(size.into())?,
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
                (self.pointer.position, self.pointer.is_inside) = (position.into(), true)
            }
            WindowEvent::CursorLeft { .. } => self.pointer.is_inside = false,
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                self.pointer.press(button)
            }
            WindowEvent::MouseInput { button, .. } if self.pointer.release(button) => {
                let direction = self
                    .camera
                    .ray_through(self.pointer.position, self.stream.renderer.size());
                let result =
                    self.builder
                        .click(&mut self.stream, button, self.camera.position, direction);
                self.status.tell(result.err());
            }
            WindowEvent::MouseWheel { delta, .. } => self.controls.scroll(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
            }),
            WindowEvent::RedrawRequested if !self.is_hidden() => self.frame(Sink::Window)?,
            _ => {}
        }
        Ok(())
    }

    fn handle_key(&mut self, event_loop: &ActiveEventLoop, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else {
            return;
        };
        let is_fresh_press = event.state.is_pressed() && !event.repeat;
        match key {
            KeyCode::Escape if is_fresh_press => self.ask_to_close(event_loop),
            KeyCode::F5 if is_fresh_press => self.keeping.save(&mut self.stream),
            KeyCode::F3 if is_fresh_press => self.overlay.mode = self.overlay.mode.next(),
            KeyCode::F4 if is_fresh_press => self.stream.tint = self.stream.tint.next(),
            KeyCode::Minus if is_fresh_press => {
                self.rescale(Distances::with_view_scaled, VIEW_FACTOR.recip())
            }
            KeyCode::Equal if is_fresh_press => {
                self.rescale(Distances::with_view_scaled, VIEW_FACTOR)
            }
            KeyCode::Comma if is_fresh_press => {
                self.rescale(Distances::with_detail_scaled, DETAIL_FACTOR.recip())
            }
            KeyCode::Period if is_fresh_press => {
                self.rescale(Distances::with_detail_scaled, DETAIL_FACTOR)
            }
            KeyCode::KeyR => self.set_rewinding(event.state.is_pressed()),
            _ => self.controls.set_key(key, event.state.is_pressed()),
        }
        if event.state.is_pressed() {
            let result = self.builder.press(&mut self.stream, key);
            self.status.tell(result.err());
        }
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

    pub(super) fn move_mouse(&mut self, (x, y): (f64, f64)) {
        if self.pointer.move_by(x, y) {
            self.controls.drag(x, y);
        }
    }

    /// If closing would lose edits, the first request only says so, and they stay in memory.
    fn ask_to_close(&mut self, event_loop: &ActiveEventLoop) {
        let has_just_warned = self
            .warned
            .is_some_and(|when| when.elapsed() < MESSAGE_TIME);
        let loss = if has_just_warned {
            None
        } else {
            self.keeping.loss_on_closing(&mut self.stream)
        };
        let Some(loss) = loss else {
            return event_loop.exit();
        };
        let warning = format!("{loss}; close again to lose them");
        output::log(format_args!("warning: {warning}"));
        self.status.tell(Some(warning));
        self.warned = Some(Instant::now());
    }

    /// A window that shows is paced by its swapchain, and a hidden one by a timer.
    pub(super) fn schedule_frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let patience = if self.is_hidden() {
            HIDDEN_PERIOD
        } else {
            STARVED_TIME
        };
        if self.last_frame.elapsed() >= patience {
            self.frame(Sink::Nowhere)?;
        }
        if !self.is_hidden() {
            self.window.request_redraw();
        }

        event_loop.set_control_flow(ControlFlow::wait_duration(HIDDEN_PERIOD));
        Ok(())
    }

    fn is_hidden(&self) -> bool {
        self.is_occluded || self.is_minimised || self.stream.renderer.size().contains(&0)
    }

    fn frame(&mut self, sink: Sink) -> Result<()> {
        let now = Instant::now();
        let step = (now - std::mem::replace(&mut self.last_frame, now)).min(LONGEST_STEP);
        self.camera = self.controls.steer(self.camera, step.as_secs_f64());
        let status = self.describe();
        let caption = Caption {
            camera: self.camera,
            status: &[&status, KEYS],
            pointer: self.pointer.is_inside.then_some(self.pointer.position),
            pixels_per_point: self.window.scale_factor() as f32,
        };
        let (frame, time) = self.stopwatch.measure(|| {
            let drawing = match sink {
                Sink::Nowhere => Drawing::Skip,
                Sink::Window => {
                    self.window.pre_present_notify();
                    self.overlay.lay_out(&self.stream, &caption)
                }
            };
            let seconds = (now - self.opened).as_secs_f64();
            self.stream.frame(self.camera, seconds, drawing)
        })?;
        self.overlay.record(time);
        self.status.tell(frame.warning);
        self.status.tell(frame.rejection);
        let news = self.keeping.follow(&mut self.stream, &frame.storage_errors);
        self.status.tell(news);
        if self.status.count_frame(frame.report.is_drawn) {
            self.window
                .set_title(&format!("Voxweir | {}", self.describe()));
            // X11 has no event for this, and asking costs a round trip.
            self.is_minimised = self.window.is_minimized() == Some(true);
        }
        Ok(())
    }

    /// What matters most comes first, for a narrow window.
    fn describe(&self) -> String {
        let news = match self.status.message() {
            _ if self.is_rewinding => "rewinding the bodies".to_owned(),
            Some(message) => message.to_owned(),
            None => self.keeping.describe(&self.stream),
        };
        let brush = self.builder.describe(&self.stream);
        let (view, rate) = (self.stream.describe(self.camera), self.status.rate);
        format!("{news} | {brush} | {view} | {rate:.0} fps")
    }

    pub(super) fn close(self) -> Result<()> {
        drop(self.overlay);
        self.stream.shutdown()
    }
}
