//! The open window: its frames and its title.

mod events;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use voxweir_render::{Camera, Renderer};
use voxweir_runtime::Opened;
use voxweir_world::FlushError;
use winit::dpi::{PhysicalSize, Size};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::Window;

use super::bookmark::Bookmark;
use super::building::{Aim, Builder};
use super::controls::Controls;
use super::keeping::Keeping;
use super::pointer::Pointer;
use super::size;
use super::status::Status;
use super::walking::Walker;
use crate::cli::{OverlayMode, ViewArguments};
use crate::overlay::{Caption, Overlay, Tools};
use crate::stream::{Drawing, Stopwatch, Stream};
use crate::{bindings, output};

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
    /// There is none in flight.
    walker: Option<Walker>,
    controls: Controls,
    pointer: Pointer,
    builder: Builder,
    keeping: Keeping,
    bookmark: Bookmark,
    status: Status,
    stopwatch: Stopwatch,
    /// When the user was last told that closing would lose edits.
    warned: Option<Instant>,
    /// The size that the user gave, in physical pixels.
    given_size: Option<[u32; 2]>,
    /// Whether the window was told of a picture that it then did not get. On Wayland it asks for
    /// no other until one comes.
    is_owed_a_picture: bool,
    shows_help: bool,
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
        let make_renderer = |options| Renderer::windowed(Arc::clone(&window), options);
        let mut stream = Stream::new(source, &arguments.world, &arguments.graphics, make_renderer)?;
        let keeping = Keeping::new(&mut stream, arguments.impacts);
        let bookmark = Bookmark::open(&mut stream, arguments.graphics.camera);
        let scale = window.scale_factor();
        let size: Size = match arguments.graphics.size {
            Some(pixels) => PhysicalSize::<u32>::from(pixels).into(),
            None => {
                let screen = window.current_monitor().map(|monitor| monitor.size());
                size::fitted(stream.renderer.size(), scale, screen).into()
            }
        };
        let granted = window.request_inner_size(size);
        stream.start_simulation(arguments.graphics.bodies)?;
        window.set_visible(true);
        let now = Instant::now();
        let mut opened = Self {
            camera: stream.starting_camera,
            builder: Builder::new(&stream),
            overlay: Overlay::new(
                arguments.graphics.overlay.unwrap_or(OverlayMode::Full),
                &stream,
            ),
            stream,
            window,
            walker: None,
            controls: Controls::new(),
            pointer: Pointer::default(),
            keeping,
            bookmark,
            status: Status::new(),
            stopwatch: Stopwatch::default(),
            warned: None,
            given_size: arguments.graphics.size,
            is_owed_a_picture: false,
            shows_help: false,
            is_rewinding: false,
            is_occluded: false,
            is_minimised: false,
            opened: now,
            last_frame: now,
        };
        opened.resize(granted.unwrap_or(size.to_physical(scale)).into())?;
        Ok(opened)
    }

    /// A window that shows is paced by its swapchain, and a hidden one by a timer.
    pub(super) fn schedule_frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let patience = if self.is_hidden() {
            HIDDEN_PERIOD
        } else {
            STARVED_TIME
        };
        if self.is_owed_a_picture && !self.is_hidden() {
            self.frame(Sink::Window)?;
        } else if self.last_frame.elapsed() >= patience {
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
        self.steer(step.as_secs_f64())?;
        let (status, hint) = (self.describe(), bindings::hint());
        let is_aiming = self.overlay.mode != OverlayMode::None && !self.pointer.is_dragging();
        let aim = is_aiming.then(|| self.aim());
        let caption = Caption {
            camera: self.camera,
            status: &[&status, &hint],
            pointer: self.pointer.is_inside.then(|| self.pointer.pixel()),
            display_scale: self.window.scale_factor() as f32,
        };
        let (frame, time) = self.stopwatch.measure(|| {
            let drawing = match sink {
                Sink::Nowhere => Drawing::Skip,
                Sink::Window => {
                    let tools = Tools {
                        sketch: self.builder.sketch(&self.stream, aim),
                        swatches: self.builder.swatches(),
                        shows_help: self.shows_help,
                    };
                    self.overlay
                        .lay_out_with(&self.stream, &caption, Some(&tools))
                }
            };
            let before_present = || {
                self.window.pre_present_notify();
                self.is_owed_a_picture = true;
            };
            let seconds = (now - self.opened).as_secs_f64();
            (self.stream).frame_with(self.camera, seconds, drawing, before_present)
        })?;
        self.is_owed_a_picture &= !frame.report.is_presented;
        self.overlay.record(time);
        self.status.tell(frame.warning);
        self.status.tell(frame.rejection);
        self.status.tell(self.builder.follow(&mut self.stream));
        self.bookmark.follow(&mut self.stream, self.camera);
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

    fn steer(&mut self, seconds: f64) -> Result<()> {
        self.camera = self.controls.look(self.camera, seconds);
        match &mut self.walker {
            Some(walker) => {
                let intent = self.controls.intent(self.camera);
                self.camera.position = walker.step(&self.stream.world, intent, seconds)?;
            }
            None => self.camera = self.controls.fly(self.camera, seconds),
        }
        self.controls.end_frame();
        Ok(())
    }

    /// Through the pointer, or through the middle of the picture while that is elsewhere.
    fn aim(&self) -> Aim {
        let size = self.stream.renderer.size();
        let pixel = match self.pointer.is_inside {
            true => self.pointer.pixel(),
            false => size.map(|side| side / 2),
        };
        Aim {
            origin: self.camera.position,
            direction: self.camera.ray_through(pixel, size),
        }
    }

    /// What matters most comes first, for a narrow window.
    fn describe(&self) -> String {
        let news = match self.status.message() {
            _ if self.is_rewinding => "rewinding the bodies".to_owned(),
            Some(message) => message.to_owned(),
            None => self.keeping.describe(&self.stream),
        };
        let mut brush = self.builder.describe();
        if let Some(walker) = &self.walker {
            brush += &format!(", {}", walker.describe());
        }
        let (view, rate) = (self.stream.describe(self.camera), self.status.rate);
        format!("{news} | {brush} | {view} | {rate:.0} fps")
    }

    pub(super) fn keep_edits(&mut self) -> Result<()> {
        self.keeping.keep_all(&mut self.stream)
    }

    /// Call it after [`keep_edits`](Self::keep_edits).
    pub(super) fn close(mut self) -> Result<()> {
        let are_edits_saved = self.stream.is_saved();
        self.bookmark.store(&mut self.stream, self.camera);
        drop(self.overlay);
        match self.stream.shutdown() {
            Err(error) if are_edits_saved && error.is::<FlushError>() => {
                let cause = error.root_cause();
                output::log(format_args!("warning: cannot save the camera: {cause}"));
                Ok(())
            }
            ended => ended,
        }
    }
}
