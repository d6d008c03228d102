//! `voxweir view`, in a real window with real key presses.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::sandbox::Sandbox;

/// A process that does not outlive its test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn start(command: &mut Command) -> Running {
    let hint = format!(
        "cannot start {:?}; `cargo xtask test` installs it",
        command.get_program()
    );
    Running(command.spawn().expect(&hint))
}

/// Polls until there is an answer. The limit only keeps a broken test from hanging.
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(answer) = attempt() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        sleep(Duration::from_millis(50));
    }
}

/// An X server of the test's own, with a window manager.
struct Desktop {
    display: String,
    _manager: Running,
    _server: Running,
}

impl Desktop {
    fn new() -> Self {
        let arguments = "-displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset".split(' ');
        let mut server = start(
            Command::new("Xvfb")
                .args(arguments)
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        );
        let number = BufReader::new(server.0.stdout.as_mut().unwrap())
            .lines()
            .next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());
        let manager = start(
            Command::new("openbox")
                .env("DISPLAY", &display)
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        );
        let desktop = Self {
            display,
            _manager: manager,
            _server: server,
        };
        eventually("the window manager is up", || {
            desktop.xdotool("get_num_desktops")
        });
        desktop
    }

    fn xdotool(&self, arguments: &str) -> Option<String> {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output();
        let output = output.expect("cannot start xdotool; `cargo xtask test` installs it");
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// The app's window, and what its title says.
struct Window {
    app: Running,
    id: String,
    desktop: Desktop,
}

impl Window {
    fn open(sandbox: &Sandbox, arguments: &str) -> Self {
        let desktop = Desktop::new();
        let app = start(
            sandbox
                .command(&format!("view --validate {arguments}"))
                .env("DISPLAY", &desktop.display),
        );
        let id = eventually("the window opens", || {
            desktop.xdotool("search --onlyvisible --name Voxweir.*fps")
        });
        let window = Self { app, id, desktop };
        window.act("windowactivate --sync ID");
        window
    }

    fn act(&self, arguments: &str) -> String {
        let output = self.desktop.xdotool(&arguments.replace("ID", &self.id));
        output.unwrap_or_else(|| panic!("`xdotool {arguments}` failed; has the app crashed?"))
    }

    fn await_title(&self, what: &str, is_right: impl Fn(&str) -> bool) -> String {
        eventually(what, || {
            Some(self.act("getwindowname ID")).filter(|title| is_right(title))
        })
    }

    /// Holds a key until the camera's x, y, z, yaw and pitch pass a test.
    fn hold(&self, key: &str, until: impl Fn(&[f64]) -> bool) {
        self.act(&format!("keydown {key}"));
        self.await_title(&format!("{key} moves the camera"), |title| {
            let camera = title.split(" | ").nth(1).unwrap().split(',');
            until(
                &camera
                    .map(|value| value.parse().unwrap())
                    .collect::<Vec<_>>(),
            )
        });
        self.act(&format!("keyup {key}"));
    }

    fn quit(mut self) {
        self.act("key Escape");
        assert!(eventually("the app exits", || self.app.0.try_wait().unwrap()).success());
    }
}

fn is_drawing(title: &str) -> bool {
    !title.contains("| 0 fps")
}

#[test]
fn the_window_flies_and_survives_resizing_and_minimising_in_mid_upload() {
    let sandbox = Sandbox::new().with("SPLITQ_TRANSFER_DELAY_MS", "100");
    let window = Window::open(
        &sandbox,
        "--size 200x120 --view-distance 200 --camera=0,90,0,90,-20 --staging-mib 1",
    );
    window.hold("w", |camera| camera[0] > 10.0);
    window.hold("space", |camera| camera[1] > 95.0);

    // The camera keeps moving, so that there are always uploads under way.
    window.act("keydown ctrl keydown w");
    for size in ["333 211", "1 1", "97 400", "240 135"] {
        window.act(&format!("windowsize ID {size}"));
        sleep(Duration::from_millis(150));
    }
    window.act("keyup w keyup ctrl windowminimize ID");
    window.await_title("the view completes while minimised", |title| {
        !is_drawing(title) && title.contains("view complete")
    });
    window.act("windowactivate --sync ID");
    window.await_title("drawing resumes", is_drawing);
    window.hold("Up", |camera| camera[4] > -15.0);
    window.quit();
}
