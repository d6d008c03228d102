//! A window for a game in the first person.

mod input;
mod listener;

use std::fmt;
use std::rc::Rc;
use std::time::{Duration, Instant};

use voxweir_render::{Renderer, RendererOptions};
use winit::dpi::LogicalSize;
use winit::error::EventLoopError;
use winit::event_loop::EventLoop;
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};

pub use self::input::{Button, Input};
use self::listener::{Listener, Opener};
use crate::{Screen, ScreenError};

/// After a longer pause, a game goes on from where it was.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// A window that shows nothing has no display to pace it.
const HIDDEN_FRAME: Duration = Duration::from_millis(16);

/// A window with a [`Screen`] in it, for a game that owns its loop. It works on Linux, Windows and macOS.
///
/// A first click takes the mouse, which then turns the view. The window gives it back when it loses the focus.
///
/// ```no_run
/// use voxweir_runtime::mesh::GreedyMesher;
/// use voxweir_runtime::voxel::CharacterOptions;
/// use voxweir_runtime::world::WorldOptions;
/// use voxweir_runtime::{KeyCode, OpenOptions, Scene, Walker, Window};
///
/// let opened = voxweir_runtime::open("terrain", &OpenOptions::default())?;
/// let mut world = opened.into_world(GreedyMesher::new(), WorldOptions::default())?;
/// let mut player = Walker::new([0.0, 200.0, 0.0], CharacterOptions::default())?;
///
/// let mut window = Window::open("A walk")?;
/// while let Some(input) = window.poll()? && !input.is_down(KeyCode::Escape) {
///     player.turn(input.turn);
///     player.step(&world, input.intent(player.yaw()), input.seconds)?;
///     window.screen().draw(&mut world, &Scene::new(player.camera(), 512.0))?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Window {
    // The renderer must be dropped while the connection to the display is still open.
    screen: Screen,
    listener: Listener,
    event_loop: EventLoop<()>,
    last_poll: Option<Instant>,
}

impl Window {
    /// Opens a window of 960 by 540 logical pixels. A process can do so once.
    ///
    /// # Errors
    /// [`ScreenError::NoDisplay`] if there is none to connect to. Also if the system refuses a window, or Vulkan
    /// cannot draw in it.
    ///
    /// # Panics
    /// On any thread but the main one.
    pub fn open(title: &str) -> Result<Self, ScreenError> {
        let event_loop = EventLoop::new().map_err(|error| match error {
            EventLoopError::RecreationAttempt => ScreenError::Window(error.into()),
            _ => ScreenError::NoDisplay(error.into()),
        })?;
        let mut options = RendererOptions::default();
        options.size = [960, 540];
        Self::open_with(event_loop, title, options)
    }

    /// As [`open`](Self::open), on an event loop of your own making. The options' size is in logical pixels.
    ///
    /// # Errors
    /// If the system refuses a window, or Vulkan cannot draw in it.
    pub fn open_with(
        mut event_loop: EventLoop<()>,
        title: &str,
        mut options: RendererOptions,
    ) -> Result<Self, ScreenError> {
        let size = LogicalSize::<u32>::from(options.size);
        let attributes = winit::window::Window::default_attributes();
        let mut opener = Opener {
            attributes: attributes.with_title(title).with_inner_size(size),
            window: None,
        };
        let window = loop {
            let status = event_loop.pump_app_events(Some(HIDDEN_FRAME), &mut opener);
            if let Some(window) = opener.window.take() {
                break Rc::new(window.map_err(|error| ScreenError::Window(error.into()))?);
            } else if let PumpStatus::Exit(code) = status {
                return Err(ScreenError::Window(
                    EventLoopError::ExitFailure(code).into(),
                ));
            }
        };
        options.size = window.inner_size().into();
        Ok(Self {
            screen: Screen::new(Renderer::windowed(Rc::clone(&window), options)?),
            listener: Listener {
                window,
                input: Input::default(),
                has_mouse: false,
                is_closed: false,
            },
            event_loop,
            last_poll: None,
        })
    }

    /// What the player has done since the last call, or `None` once they have closed the window. Call it once a frame.
    ///
    /// # Errors
    /// If the renderer cannot take the window's new size.
    pub fn poll(&mut self) -> Result<Option<Input>, ScreenError> {
        let listener = &mut self.listener;
        let patience = match self.screen.is_hidden() {
            true => HIDDEN_FRAME,
            false => Duration::ZERO,
        };
        let status = self.event_loop.pump_app_events(Some(patience), listener);
        listener.is_closed |= matches!(status, PumpStatus::Exit(_));
        if listener.is_closed {
            return Ok(None);
        }
        let size = listener.window.inner_size().into();
        if size != self.screen.renderer().size() {
            self.screen.renderer().resize(size)?;
        }

        let now = Instant::now();
        let time = now - self.last_poll.replace(now).unwrap_or(now);
        let mut input = std::mem::take(&mut listener.input);
        listener.input.held.clone_from(&input.held);
        input.seconds = time.min(LONGEST_FRAME).as_secs_f64();
        Ok(Some(input))
    }

    /// The screen that fills it.
    pub fn screen(&mut self) -> &mut Screen {
        &mut self.screen
    }

    /// Gives the mouse back until the next click, as for a pause.
    pub fn release_mouse(&mut self) {
        self.listener.release_mouse();
    }

    /// winit's own window, as for a new title or the full screen.
    pub fn as_winit(&self) -> &winit::window::Window {
        &self.listener.window
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Window"))
            .field("screen", &self.screen)
            .field("has_mouse", &self.listener.has_mouse)
            .finish_non_exhaustive()
    }
}
