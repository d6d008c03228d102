//! A small survival game: dig, build, and put your things in a chest before the boar comes at dusk.
//!
//! With a display it opens a window. With none, or with `--script`, it plays and checks itself.

mod art;
mod blocks;
mod boar;
mod game;
mod hands;
mod land;
mod script;
mod stock;
mod water;

use voxweir_runtime::{KeyCode, ScreenError, Window};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const TITLE: &str = "Survival | click to play | WASD, Space, Shift, Ctrl | 1-7 hold | \
    left digs, right places | at a chest, E stores and Q takes | Esc quits";

fn main() -> Result {
    if std::env::args().any(|argument| argument == "--script") {
        return script::run();
    }
    let mut window = match Window::open(TITLE) {
        Err(ScreenError::NoDisplay(_)) => return script::run(),
        opened => opened?,
    };
    let mut game = game::Game::open("survival.voxweir".as_ref(), window.screen())?;
    while let Some(input) = window.poll()?.filter(|it| !it.is_down(KeyCode::Escape)) {
        game.tick(&input)?;
        let scene = game.scene();
        window.screen().draw(&mut game.world, &scene)?;
    }
    game.close()
}
