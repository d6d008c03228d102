//! `voxweir view`: a window to fly in.

mod building;
mod controls;
mod keeping;
mod pointer;
mod status;
mod window;

use anyhow::{Context, Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use self::window::FlightWindow;
use crate::cli::ViewArguments;
use crate::interrupt::Interrupt;
use crate::source::{self, Access, Opened};

pub(crate) const CONTROLS: &str = "\
Controls:
  W A S D           fly
  Space, Shift      rise, sink
  Ctrl              fly faster; the wheel changes the speed
  arrows, or drag   look
  left click        dig
  right click       place
  middle click      choose the block under the pointer
  Q, E              choose the previous or next block
  [, ]              shrink or grow the brush
  Z, Y              undo, redo
  R                 hold to rewind the bodies and the debris
  -, =              halve or double the view distance
  comma, period     lower or raise the detail distance
  F3                show less of the overlay, or all of it again
  F4                tint the chunks by state, by level, or not at all
  F5                save now; a world that is not a save becomes world.voxweir
  Esc               quit";

pub(crate) fn run(arguments: &ViewArguments) -> Result<()> {
    let source = Some(source::open(&arguments.world, Access::Write)?);
    // The cause that winit gives is a path into its own source.
    let event_loop = EventLoop::new().map_err(|_| {
        anyhow!("cannot open a display; use `voxweir render -o OUT.png` for a picture without one")
    })?;
    let interrupt = Interrupt::catch()?;
    let mut app = App {
        interrupt,
        arguments,
        source,
        window: None,
        result: Ok(()),
    };
    let ended = event_loop.run_app(&mut app).context("lost the display");
    app.result.and(ended)
}

struct App<'a> {
    arguments: &'a ViewArguments,
    /// Waits here until there is a window for it.
    source: Option<Opened>,
    window: Option<FlightWindow>,
    interrupt: Interrupt,
    /// The first error.
    result: Result<()>,
}

impl App<'_> {
    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            event_loop.exit();
        }
    }

    fn with_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        act: impl FnOnce(&mut FlightWindow) -> Result<()>,
    ) {
        let window = self.window.as_mut().filter(|_| !event_loop.exiting());
        let result = window.map_or(Ok(()), act);
        self.exit_on_error(event_loop, result);
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(source) = self.source.take() {
            let result = FlightWindow::open(event_loop, source, self.arguments)
                .map(|window| self.window = Some(window));
            self.exit_on_error(event_loop, result);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_window(event_loop, |window| window.handle(event_loop, event));
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(window), DeviceEvent::MouseMotion { delta }) = (&mut self.window, event) {
            window.move_mouse(delta);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.interrupt.has_come() {
            event_loop.exit();
        }
        self.with_window(event_loop, |window| window.schedule_frame(event_loop));
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.window.take().map_or(Ok(()), FlightWindow::close);
        self.exit_on_error(event_loop, result);
    }
}
