//! An X server of a test's own, and the app's window on it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::NamedTempFile;

use crate::sandbox::Sandbox;

/// Looks straight down on the block at (0, 0, 0), from the middle of the window.
pub(crate) const ABOVE_THE_ORIGIN: &str = "--size 200x120 --camera=0.5,6,0.5,0,-90";

pub(crate) fn exported(sandbox: &Sandbox, save: &str) -> Vec<[i32; 3]> {
    let rows = sandbox.blocks(save).into_iter();
    rows.map(|[x, y, z, ..]| [x, y, z]).collect()
}

/// A process that does not outlive its test.
pub(crate) struct Running(Child);

impl Running {
    pub(crate) fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) fn start(command: &mut Command) -> Running {
    let hint = format!(
        "cannot start {:?}; `cargo xtask test` installs it",
        command.get_program()
    );
    Running(command.spawn().expect(&hint))
}

/// The app, and what it has logged.
pub(crate) struct App {
    process: Running,
    log: NamedTempFile,
}

impl App {
    pub(crate) fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let process = start(command.stderr(File::create(&log).unwrap()));
        Self { process, log }
    }

    pub(crate) fn signal(&self, signal: Signal) {
        self.process.signal(signal);
    }

    pub(crate) fn log(&self) -> Vec<String> {
        let log = String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned();
        let own = log.lines().filter(|line| !line.starts_with("splitq:"));
        own.map(str::to_owned).collect()
    }

    /// Returns the exit code and the log.
    pub(crate) fn await_exit(mut self) -> (Option<i32>, Vec<String>) {
        let status = eventually("the app exits", || self.process.0.try_wait().unwrap());
        (status.code(), self.log())
    }
}

/// Polls until there is an answer. The limit only keeps a broken test from hanging.
pub(crate) fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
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
pub(crate) struct Desktop {
    pub(crate) display: String,
    _manager: Running,
    pub(crate) server: Running,
}

impl Desktop {
    pub(crate) fn new() -> Self {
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
            server,
        };
        eventually("the window manager is up", || {
            desktop.xdotool("get_num_desktops")
        });
        desktop
    }

    pub(crate) fn xdotool(&self, arguments: &str) -> Option<String> {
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
pub(crate) struct Window {
    pub(crate) app: App,
    id: String,
    pub(crate) desktop: Desktop,
}

impl Window {
    pub(crate) fn open(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::run(sandbox.command(&format!("view --validate {arguments}")))
    }

    pub(crate) fn run(mut command: Command) -> Self {
        let desktop = Desktop::new();
        let app = App::start(command.env("DISPLAY", &desktop.display));
        let id = eventually("the window opens", || {
            desktop.xdotool("search --onlyvisible --name Voxweir.*fps")
        });
        let window = Self { app, id, desktop };
        window.act("windowactivate --sync ID");
        window
    }

    pub(crate) fn act(&self, arguments: &str) -> String {
        let output = self.desktop.xdotool(&arguments.replace("ID", &self.id));
        output.unwrap_or_else(|| panic!("`xdotool {arguments}` failed; has the app crashed?"))
    }

    pub(crate) fn await_title(&self, what: &str, is_right: impl Fn(&str) -> bool) -> String {
        eventually(what, || {
            Some(self.act("getwindowname ID")).filter(|title| is_right(title))
        })
    }

    /// Holds a key until the camera's x, y, z, yaw and pitch pass a test.
    pub(crate) fn hold(&self, key: &str, until: impl Fn(&[f64]) -> bool) {
        self.act(&format!("keydown {key}"));
        self.await_title(&format!("{key} moves the camera"), |title| {
            let camera = title.split(" | ").nth(3).unwrap().split(',');
            until(
                &camera
                    .map(|value| value.parse().unwrap())
                    .collect::<Vec<_>>(),
            )
        });
        self.act(&format!("keyup {key}"));
    }

    pub(crate) fn await_text(&self, text: &str) {
        self.await_title(&format!("the title says {text}"), |title| {
            title.contains(text)
        });
    }

    /// Places one block from [`ABOVE_THE_ORIGIN`], and returns as soon as the app has the click.
    pub(crate) fn place_a_block(&self) {
        self.await_text("view complete");
        // The title shows the key, so the click before it has arrived too.
        self.act("mousemove --sync --window ID 100 60 click 3 key bracketright");
        self.await_text("radius 1");
    }

    /// Returns the log.
    pub(crate) fn quit(self) -> Vec<String> {
        self.act("key Escape");
        let (code, log) = self.app.await_exit();
        assert_eq!(code, Some(0), "{log:?}");
        log
    }
}
