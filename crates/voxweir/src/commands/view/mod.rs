//! `voxweir view`: a window to fly, walk and build in.

mod bookmark;
mod building;
#[allow(unsafe_code, reason = "it calls Xlib")]
mod connection;
mod controls;
mod keeping;
mod pointer;
mod size;
mod status;
mod walking;
mod window;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, bail};
use voxweir_runtime::{Access, Opened};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, DeviceEvents, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use self::window::FlightWindow;
use crate::cli::ViewArguments;
use crate::interrupt::Interrupt;
use crate::output;
use crate::source;

const LOST_DISPLAY: &str = "lost the display";

/// Every way out of the event loop ends in [`App::close`], which keeps the edits.
pub(crate) fn run(arguments: &ViewArguments) -> Result<()> {
    let source = Some(source::open_scenery(
        &arguments.world,
        &arguments.graphics.scenery,
        Access::Write,
    )?);
    // The cause that winit gives is a path into its own source.
    let mut event_loop = EventLoop::new().map_err(|_| {
        anyhow!("cannot open a display; use `voxweir render -o OUT.png` for a picture without one")
    })?;
    event_loop.listen_device_events(DeviceEvents::Never);
    if connection::survive_loss(&event_loop).is_err() {
        output::log(format_args!(
            "warning: unsaved edits will be lost if the X server goes; update libX11 to 1.7"
        ));
    }
    let mut app = App {
        interrupt: Interrupt::catch()?,
        arguments,
        source,
        window: None,
        result: Ok(()),
    };
    // The loop is only borrowed, so that a panic does not take it apart before the edits are kept.
    let ended = unless_it_panics(|| {
        (event_loop.run_app_on_demand(&mut app)).map_err(|_| anyhow!(LOST_DISPLAY))
    });
    app.note(ended);
    app.close();
    if connection::is_lost() {
        // Closing its input method would send requests, for which Xlib now has no buffer.
        std::mem::forget(event_loop);
    }
    app.result
}

fn unless_it_panics(act: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(act))
        .unwrap_or_else(|_| bail!("the window has failed, as shown above"))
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
    fn note(&mut self, result: Result<()>) {
        if self.result.is_ok() {
            self.result = result;
        }
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        self.note(result);
        if self.result.is_err() {
            event_loop.exit();
        }
    }

    /// A panic stops here, since it may not unwind through the window system's own frames.
    fn with_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        act: impl FnOnce(&mut FlightWindow) -> Result<()>,
    ) {
        let result = match &mut self.window {
            _ if connection::is_lost() => Err(anyhow!(LOST_DISPLAY)),
            Some(window) if !event_loop.exiting() => unless_it_panics(|| act(window)),
            _ => Ok(()),
        };
        self.exit_on_error(event_loop, result);
    }

    /// Keeps the edits first, since the window or the device may be in no state to be freed.
    fn close(&mut self) {
        let Some(mut window) = self.window.take() else {
            return;
        };
        if let Err(loss) = window.keep_edits() {
            self.result = Err(match &self.result {
                Ok(()) => anyhow!("edits are lost: {loss:#}"),
                Err(first) => anyhow!("{first:#}; also, edits are lost: {loss:#}"),
            });
        }
        self.note(unless_it_panics(|| window.close()));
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

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.interrupt.has_come() {
            event_loop.exit();
        }
        self.with_window(event_loop, |window| window.schedule_frame(event_loop));
    }

    /// On macOS, Cmd-Q and a log-out come straight here, and the process ends when this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
        if let (Err(error), true) = (&self.result, cfg!(target_os = "macos")) {
            output::log(format_args!("error: {error:#}"));
            std::process::exit(1);
        }
    }
}
