//! `voxweir view` under Weston, watched through the log of the Wayland protocol.

use std::process::{Command, Stdio};

use nix::sys::signal::Signal;
use tempfile::TempDir;

use crate::desktop::{App, Desktop, Running, eventually, exported, start};
use crate::sandbox::Sandbox;

const SOCKET: &str = "wayland-test";

struct Weston {
    process: Running,
    runtime: TempDir,
}

impl Weston {
    fn start(options: &str, display: Option<&str>) -> Self {
        let runtime = TempDir::new().unwrap();
        let mut command = Command::new("weston");
        let common = format!("--socket={SOCKET} --no-config --idle-time=0 {options}");
        (command.args(common.split(' ')))
            .env("XDG_RUNTIME_DIR", runtime.path())
            .env_remove("WAYLAND_DISPLAY")
            .envs(display.map(|display| ("DISPLAY", display)));
        let process = start(command.stdout(Stdio::null()).stderr(Stdio::null()));
        eventually("Weston listens", || {
            runtime.path().join(SOCKET).exists().then_some(())
        });
        Self { process, runtime }
    }

    fn view(&self, sandbox: &Sandbox, arguments: &str) -> App {
        let mut command = sandbox.command(&format!("view {arguments}"));
        let socket = self.runtime.path().join(SOCKET);
        (command.env("WAYLAND_DISPLAY", socket))
            .env("XDG_RUNTIME_DIR", self.runtime.path())
            .env("WAYLAND_DEBUG", "client");
        App::start(&mut command)
    }
}

/// Waits for so many lines that hold every one of the texts.
fn await_lines(app: &App, count: usize, texts: &[&str]) {
    eventually(&format!("{count} lines have {texts:?}"), || {
        let has_all = |line: &&String| texts.iter().all(|text| line.contains(text));
        (app.log().iter().filter(has_all).count() >= count).then_some(())
    });
}

#[test]
fn the_window_keeps_drawing_at_twice_the_scale() {
    // With no renderer, since Weston 10's software one crashes on this window's frame at this scale.
    let options = "--backend=headless-backend.so --width=800 --height=600 --scale=2";
    let (sandbox, weston) = (Sandbox::new(), Weston::start(options, None));
    let app = weston.view(&sandbox, "empty --validate --background 000000");
    await_lines(&app, 1, &["set_buffer_scale(2)"]);
    await_lines(&app, 1, &["set_title", "view complete"]);
    // The compositor asks for each frame only once it has the one before.
    let drawn = app.log().iter().filter(|it| it.contains(".frame(")).count();
    await_lines(&app, drawn + 10, &["wl_surface", ".frame("]);
    app.signal(Signal::SIGINT);
    let (code, log) = app.await_exit();
    assert_eq!(code, Some(0), "{:?}", log.last());
}

#[test]
fn the_edits_outlive_the_compositor() {
    // A headless Weston has no pointer, so this one runs in a window.
    let (sandbox, desktop) = (Sandbox::new(), Desktop::new());
    let options =
        "--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --width=200 --height=200";
    let weston = Weston::start(options, Some(&desktop.display));
    let app = weston.view(&sandbox, "empty");
    await_lines(&app, 1, &["set_title", "view complete"]);
    await_lines(&app, 1, &["wl_surface", ".enter("]);
    let xdotool = |line: &str| desktop.xdotool(line).expect(line);
    let id = eventually("Weston's window shows", || {
        desktop.xdotool("getactivewindow")
    });
    xdotool(&format!("mousemove --window {id} 100 60"));
    xdotool("mousemove_relative 1 1 click 3 key bracketright");
    await_lines(&app, 1, &["set_title", "radius 1"]);

    weston.process.signal(Signal::SIGKILL);
    let (code, log) = app.await_exit();
    assert_eq!(code, Some(1), "{:?}", log.last());
    assert!(log.contains(&"the edits are kept in world.voxweir".into()));
    assert_eq!(exported(&sandbox, "world.voxweir").len(), 1);
}
