//! A real window, on an X server of the test's own. winit finds its display in the environment, so each test
//! runs again in a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use voxweir_runtime::mesh::GreedyMesher;
use voxweir_runtime::render::{Camera, RendererOptions};
use voxweir_runtime::voxel::{BlockRegistry, EmptyGenerator};
use voxweir_runtime::winit::event_loop::EventLoop;
use voxweir_runtime::winit::platform::x11::EventLoopBuilderExtX11;
use voxweir_runtime::world::World;
use voxweir_runtime::{Button, Input, KeyCode, MouseButton, Scene, Window};

const HAS_OWN_DISPLAY: &str = "VOXWEIR_TEST_HAS_OWN_DISPLAY";

fn run_again_on_own_display(test: &str) {
    let mut server = Command::new("Xvfb")
        .args("-displayfd 1 -screen 0 400x300x24 -nolisten tcp -noreset".split(' '))
        .stdout(Stdio::piped())
        .spawn()
        .expect("cannot start Xvfb; `cargo xtask test` installs it");
    let number = BufReader::new(server.stdout.as_mut().unwrap())
        .lines()
        .next();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", test])
        .env("DISPLAY", format!(":{}", number.unwrap().unwrap()))
        .env(HAS_OWN_DISPLAY, "1")
        .output();
    server.kill().unwrap();
    server.wait().unwrap();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

fn xdotool(arguments: &str) {
    let status = Command::new("xdotool").args(arguments.split(' ')).status();
    assert!(status.unwrap().success(), "{arguments}");
}

/// All the input until the frame in which `is_done`. The limit only keeps a broken test from hanging.
fn gather(window: &mut Window, is_done: impl Fn(&Input) -> bool) -> Input {
    let (mut all, deadline) = (Input::default(), Instant::now() + Duration::from_secs(60));
    while !is_done(&all) {
        assert!(Instant::now() < deadline, "{all:?}");
        std::thread::sleep(Duration::from_millis(5));
        let input = window.poll().unwrap().unwrap();
        assert!((0.0..=0.25).contains(&input.seconds));
        all.turn = [0, 1].map(|axis| all.turn[axis] + input.turn[axis]);
        all.presses.extend(input.presses);
        all.held = input.held;
    }
    all
}

/// All the input of these commands. A last key marks their end.
fn act(window: &mut Window, commands: &[&str]) -> Input {
    commands.iter().for_each(|command| xdotool(command));
    xdotool("key 7");
    let is_last = |button: &Button| button.digit() == Some(7);
    let mut input = gather(window, |it| {
        it.presses.iter().any(is_last) && !it.held.iter().any(is_last)
    });
    input.presses.retain(|it| !is_last(it));
    input
}

#[test]
fn a_window_follows_the_keys_the_mouse_and_its_size() {
    if std::env::var_os(HAS_OWN_DISPLAY).is_none() {
        return run_again_on_own_display(
            "window::a_window_follows_the_keys_the_mouse_and_its_size",
        );
    }
    let event_loop = EventLoop::builder()
        .with_x11()
        .with_any_thread(true)
        .build();
    let mut options = RendererOptions::default();
    options.size = [200, 100];
    let window = &mut Window::open_with(event_loop.unwrap(), "test", options).unwrap();
    let id = u64::from(window.as_winit().id());
    xdotool(&format!(
        "windowfocus --sync {id} mousemove --window {id} 50 50"
    ));

    let input = act(window, &["keydown Shift_L", "key w"]);
    assert_eq!(
        input.presses,
        [KeyCode::ShiftLeft, KeyCode::KeyW].map(Button::Key)
    );
    let input = act(window, &[]);
    assert!(input.is_down(KeyCode::ShiftLeft) && !input.is_down(KeyCode::KeyW));
    assert_eq!(act(window, &["keyup Shift_L"]).held, []);

    // The first click only takes the mouse.
    let input = act(window, &["mousemove_relative 9 9", "click 1"]);
    assert_eq!((input.turn, input.presses), ([0.0; 2], vec![]));
    let input = act(window, &["mousemove_relative 20 10", "click 3"]);
    assert_eq!(input.presses, [Button::Mouse(MouseButton::Right)]);
    assert!(
        input.turn[0] > 0.0 && input.turn[1] == -input.turn[0] / 2.0,
        "{input:?}"
    );
    window.release_mouse();
    assert_eq!(act(window, &["mousemove_relative 9 9"]).turn, [0.0; 2]);

    act(window, &[&format!("windowsize --sync {id} 120 90")]);
    assert_eq!(window.screen().renderer().size(), [120, 90]);
    let (blocks, mesher) = (BlockRegistry::new(), GreedyMesher::new());
    let mut world = World::new(EmptyGenerator, mesher, blocks, crate::stepped()).unwrap();
    let scene = Scene::new(Camera::new([0.0; 3], 0.0, 0.0), 32.0);
    assert!(
        window
            .screen()
            .draw(&mut world, &scene)
            .unwrap()
            .is_presented
    );
}
