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
            let camera = title.split(" | ").nth(3).unwrap().split(',');
            until(
                &camera
                    .map(|value| value.parse().unwrap())
                    .collect::<Vec<_>>(),
            )
        });
        self.act(&format!("keyup {key}"));
    }

    fn quit(self) {
        self.act("key Escape");
        self.await_exit();
    }

    fn await_text(&self, text: &str) {
        self.await_title(&format!("the title says {text}"), |title| {
            title.contains(text)
        });
    }

    fn await_exit(mut self) {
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

/// Looks straight down on the block at (0, 0, 0), from the middle of the window.
const ABOVE_THE_ORIGIN: &str = "--size 200x120 --camera=0.5,6,0.5,0,-90";

fn exported(sandbox: &Sandbox, save: &str) -> Vec<[i32; 3]> {
    sandbox.output(&format!("export {save} -o out.csv"));
    sandbox
        .rows("out.csv")
        .into_iter()
        .map(|[x, y, z, ..]| [x, y, z])
        .collect()
}

#[test]
fn clicks_dig_and_place_and_an_interrupt_saves_them() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("script"), "box 0 -2 0 0 0 0 #ff0000").unwrap();
    sandbox.output("new tower.voxweir --from empty");
    sandbox.output("edit tower.voxweir script");
    let window = Window::open(&sandbox, &format!("tower.voxweir {ABOVE_THE_ORIGIN}"));
    window.await_text("view complete");
    window.act("mousemove --sync --window ID 100 60 click 2");
    window.await_text("all saved | #ff0000");

    for (action, top) in [
        ("click 1", -1),
        ("click 1", -2),
        ("key z", -1),
        ("click 3", 0),
    ] {
        window.act(&format!("{action} key F5"));
        eventually(&format!("`{action}` is saved"), || {
            (exported(&sandbox, "tower.voxweir").last() == Some(&[0, top, 0])).then_some(())
        });
    }
    // The title shows the key, so the click before it has arrived too.
    window.act("click 3 key bracketright");
    window.await_text("radius 1");
    assert!(
        Command::new("kill")
            .args(["-INT", &window.app.0.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    window.await_exit();
    assert_eq!(
        exported(&sandbox, "tower.voxweir"),
        [-2, -1, 0, 1].map(|y| [0, y, 0])
    );
}

#[test]
fn a_world_that_is_not_a_save_says_so_and_a_key_makes_it_one() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("world.voxweir"), "someone else's").unwrap();
    let window = Window::open(&sandbox, &format!("empty {ABOVE_THE_ORIGIN}"));
    window.await_text("edits are not kept");
    window.act("mousemove --sync --window ID 100 60 click 3 key Escape");
    window.await_text("close again to lose them");
    window.act("key F5");
    window.await_text("now kept in world-2.voxweir");
    window.quit();
    assert_eq!(exported(&sandbox, "world-2.voxweir").len(), 1);
    assert_eq!(sandbox.text("world.voxweir"), "someone else's");
}

#[test]
fn keys_change_the_distances_the_tint_and_the_overlay() {
    let sandbox = Sandbox::new();
    let window = Window::open(
        &sandbox,
        "--size 320x240 --view-distance 100 --detail-distance 40",
    );
    for (keys, answer) in [
        ("F4 equal", "view 200, detail 40"),
        ("F4 F3 period", "view 200, detail 50"),
        ("F3 minus comma", "view 100, detail 40"),
    ] {
        window.act(&format!("key {keys}"));
        window.await_text(answer);
        window.await_text("view complete");
    }
    window.quit();
}

#[test]
fn bodies_rewind_while_the_key_is_held() {
    let sandbox = Sandbox::new();
    let window = Window::open(&sandbox, "empty --size 200x120 --bodies 50");
    window.act("keydown r");
    window.await_text("rewinding the bodies");
    window.act("keyup r");
    window.await_text("edits are not kept");
    window.quit();
}
