//! A small survival game: dig, build, and put your things in a chest before the boar comes at dusk.
//!
//! With a display it opens a window. With none, or with `--script`, it plays and checks itself.

mod art;
mod blocks;
mod boar;
mod game;
mod hands;
mod hud;
mod land;
mod screen;
mod script;
mod stock;
mod walker;
mod water;
mod window;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    if std::env::args().any(|argument| argument == "--script") {
        return script::run();
    }
    let Ok(event_loop) = winit::event_loop::EventLoop::new() else {
        println!("There is no display, so the game plays itself.");
        return script::run();
    };
    window::run(event_loop)
}
