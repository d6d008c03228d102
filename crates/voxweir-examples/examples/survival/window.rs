//! Plays the game in a window, with the keyboard and the mouse.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Instant;

use voxweir_runtime::render::{Renderer, RendererOptions};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, KeyCode::*, PhysicalKey};
use winit::window::{CursorGrabMode, Window, WindowId};

use crate::Result;
use crate::game::{Action, Game, Input};
use crate::screen::Screen;

const TITLE: &str = "Survival | click to play | WASD, Space, Shift | 1-7 hold | \
    left digs, right places | at a chest, E stores and Q takes | Esc quits";

struct App {
    game: Game,
    shown: Option<(Rc<Window>, Screen)>,
    input: Input,
    keys: HashSet<KeyCode>,
    has_mouse: bool,
    last_frame: Instant,
    result: Result,
}

pub(crate) fn run(event_loop: EventLoop<()>) -> Result {
    let mut app = App {
        game: Game::open("survival.voxweir".as_ref())?,
        shown: None,
        input: Input::default(),
        keys: HashSet::new(),
        has_mouse: false,
        last_frame: Instant::now(),
        result: Ok(()),
    };
    event_loop.run_app(&mut app)?;
    app.result.and(app.game.close())
}

impl App {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result {
        let attributes = Window::default_attributes().with_inner_size(LogicalSize::new(960, 540));
        let window = Rc::new(event_loop.create_window(attributes.with_title(TITLE))?);
        let mut options = RendererOptions::default();
        options.size = window.inner_size().into();
        let renderer = Renderer::windowed(Rc::clone(&window), options)?;
        self.shown = Some((window, Screen::new(renderer, &self.game)?));
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result {
        let Some((window, screen)) = &mut self.shown else {
            return Ok(());
        };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(size) => screen.renderer.resize(size.into())?,
            WindowEvent::Focused(false) => {
                (self.has_mouse, self.keys) = (false, HashSet::new());
                window.set_cursor_grab(CursorGrabMode::None).ok();
                window.set_cursor_visible(true);
            }
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => match button {
                _ if !self.has_mouse => {
                    // A platform has one way to hold the pointer or the other.
                    let locked = window.set_cursor_grab(CursorGrabMode::Locked);
                    self.has_mouse = locked
                        .or_else(|_| window.set_cursor_grab(CursorGrabMode::Confined))
                        .is_ok();
                    window.set_cursor_visible(!self.has_mouse);
                }
                MouseButton::Left => self.input.actions.push(Action::Dig),
                MouseButton::Right => self.input.actions.push(Action::Place),
                _ => {}
            },
            WindowEvent::KeyboardInput { event, .. } => self.press(event_loop, &event),
            WindowEvent::RedrawRequested => {
                let last = std::mem::replace(&mut self.last_frame, Instant::now());
                let down = |key| self.keys.contains(&key);
                let input = Input {
                    forward: f64::from(down(KeyW)) - f64::from(down(KeyS)),
                    right: f64::from(down(KeyD)) - f64::from(down(KeyA)),
                    jump: down(Space),
                    crouch: down(ShiftLeft),
                    ..std::mem::take(&mut self.input)
                };
                self.game
                    .tick(input, last.elapsed().as_secs_f64().min(0.25))?;
                screen.frame(&mut self.game, Renderer::draw)?;
                window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, event_loop: &ActiveEventLoop, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else {
            return;
        };
        let digits = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7];
        let item = digits.iter().position(|&digit| digit == key);
        match key {
            _ if !event.state.is_pressed() => self.keys.retain(|&held| held != key),
            Escape => event_loop.exit(),
            KeyE => self.input.actions.push(Action::Store),
            KeyQ => self.input.actions.push(Action::Take),
            _ => {
                self.input.actions.extend(item.map(Action::Hold));
                self.keys.insert(key);
            }
        }
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result) {
        if result.is_err() {
            self.result = result;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.open(event_loop);
        self.stop_on_error(event_loop, result);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(event_loop, event);
        self.stop_on_error(event_loop, result);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta: (x, y) }, true) = (event, self.has_mouse) {
            self.input.turn[0] += 0.15 * x;
            self.input.turn[1] -= 0.15 * y;
        }
    }

    /// The renderer must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}
