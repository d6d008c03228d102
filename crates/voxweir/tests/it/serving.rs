//! `voxweir serve` and its clients, as real processes on loopback.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::desktop::{ABOVE_THE_ORIGIN, Window, exported};
use crate::editing::{Running, with_empty_save};
use crate::sandbox::{SMALL_VIEW, Sandbox};

fn serve(sandbox: &Sandbox) -> Running {
    let mut command =
        sandbox.command("serve w.voxweir --invite w.invite --read-only-invite look.invite");
    command.env("XDG_DATA_HOME", sandbox.path("data"));
    let mut server = Running::start(command);
    let line = server.result();
    assert!(
        line.starts_with("serving w.voxweir on 127.0.0.1:"),
        "{line}{}",
        server.log()
    );
    server
}

/// Returns its log.
fn stop(mut server: Running) -> String {
    kill(Pid::from_raw(server.child.id() as i32), Signal::SIGTERM).unwrap();
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
    std::iter::repeat_with(|| server.log())
        .take_while(|line| !line.is_empty())
        .collect()
}

fn invite(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.text("w.invite")).unwrap()
}

fn row(z: i32, xs: std::ops::Range<i32>) -> String {
    xs.map(|x| format!("set {x} 0 {z} stone\n")).collect()
}

#[test]
fn two_editors_and_a_killed_server_keep_all_that_was_acknowledged_and_then_go_on() {
    let sandbox = with_empty_save();
    let server = serve(&sandbox);
    let before = invite(&sandbox);
    let mut editors = [(); 2].map(|()| Running::start(sandbox.command("edit w.invite -")));
    for (z, editor) in (0..).zip(&mut editors) {
        editor.send(&(row(z, 0..100) + "flush\n"));
    }
    for (z, editor) in (0..).zip(&mut editors) {
        assert_eq!(editor.result(), "saved 101");
        editor.send(&row(z, 100..200));
    }
    drop(server);
    let kept = exported(&sandbox, "w.voxweir");
    assert_eq!(kept.iter().filter(|block| block[0] < 100).count(), 200);

    let server = serve(&sandbox);
    assert_eq!(invite(&sandbox), before);
    for editor in &mut editors {
        editor.send("flush\n");
        assert_eq!(editor.result(), "saved 202");
        drop(editor.child.stdin.take());
        assert_eq!(editor.child.wait().unwrap().code(), Some(0));
    }
    assert_eq!(exported(&sandbox, "w.invite").len(), 400);
    stop(server);
    assert_eq!(exported(&sandbox, "w.voxweir").len(), 400);
    sandbox.output("verify w.voxweir");
}

#[test]
fn each_way_of_being_turned_away_has_one_clear_line() {
    let sandbox = with_empty_save();
    let server = serve(&sandbox);
    fs::write(sandbox.path("script.txt"), row(0, 0..1)).unwrap();
    let changes = [
        (
            "secret",
            Value::from("ab".repeat(32)),
            "does not accept the invite's secret",
        ),
        (
            "fingerprint",
            "ab".repeat(32).into(),
            "does not match the invite's fingerprint",
        ),
        ("protocol", 99.into(), "version 99 of the protocol"),
        ("secret", "ab".into(), "`secret` is missing or damaged"),
    ];
    for (field, value, words) in changes {
        let mut changed = invite(&sandbox);
        changed[field] = value;
        fs::write(sandbox.path("bad.invite"), changed.to_string()).unwrap();
        let line = sandbox.failure(1, "edit bad.invite script.txt");
        assert!(line.contains(words), "{line}");
    }
    let line = sandbox.failure(1, "edit look.invite script.txt");
    assert!(line.contains("read-only"), "{line}");
    assert_eq!(exported(&sandbox, "look.invite").len(), 0);

    // The server keeps its port while it is stopped, so nothing else can answer there.
    kill(Pid::from_raw(server.child.id() as i32), Signal::SIGSTOP).unwrap();
    let line = sandbox.failure(1, "export w.invite -o out.csv");
    assert!(line.contains("nothing answers at 127.0.0.1:"), "{line}");
}

#[test]
fn the_secret_is_only_in_files_that_their_owner_alone_can_read() {
    let sandbox = with_empty_save();
    let server = serve(&sandbox);
    fs::write(sandbox.path("script.txt"), row(0, 0..1)).unwrap();
    sandbox.output("edit w.invite script.txt");
    let (log, invite) = (stop(server), invite(&sandbox));
    let secret = invite["secret"].as_str().unwrap();
    assert!(log.contains("has joined") && !log.contains(secret), "{log}");
    let bytes =
        Vec::from_iter((0..32).map(|at| u8::from_str_radix(&secret[2 * at..][..2], 16).unwrap()));
    let has_secret = |file: &[u8]| {
        file.windows(32)
            .any(|it| it == bytes || it == &secret.as_bytes()[..32])
    };
    assert!(!has_secret(&sandbox.bytes("w.voxweir")));
    let keys = fs::read_dir(sandbox.path("data/voxweir"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    for file in [keys, sandbox.path("w.invite")] {
        assert!(has_secret(&fs::read(&file).unwrap()));
        assert_eq!(
            fs::metadata(file).unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
}

#[test]
fn an_invite_gives_the_blocks_and_the_picture_of_its_save() {
    let script =
        "box -40 0 -170 40 150 -130 #ff00ff\nsphere 0 60 -40 9 #00ffff\nset 3 3 3 air\nundo\n";
    for base in ["terrain", "tower.vox"] {
        let sandbox = Sandbox::new();
        let voxels =
            Vec::from_iter((0..200).flat_map(|z| (0..20).map(move |x| [x, z % 9, z, 1 + x])));
        sandbox.write_vox("tower.vox", [20, 9, 200], &voxels);
        sandbox.output(&format!("new w.voxweir --from {base}"));
        fs::write(sandbox.path("script.txt"), script).unwrap();
        let look = |world: &str| {
            sandbox.report(&format!(
                "render {world} -o seen.png {SMALL_VIEW} --camera=0,110,60,0,-15"
            ));
            (
                sandbox.blocks(&format!("{world} --box=-20,0,-50,20,70,10")),
                sandbox.picture("seen.png"),
            )
        };
        let server = serve(&sandbox);
        sandbox.output("edit w.invite script.txt");
        let remote = look("look.invite");
        stop(server);
        let local = look("w.voxweir");
        assert!(local.0.len() > 3000 && remote.0 == local.0, "{base}");
        assert!(remote.1 == local.1, "{base}");
    }
}

#[test]
fn a_window_builds_on_a_server_and_names_the_other_players() {
    let sandbox = with_empty_save();
    let server = serve(&sandbox);
    let window = Window::open(&sandbox, &format!("w.invite {ABOVE_THE_ORIGIN}"));
    let other = Running::start(sandbox.command("edit w.invite - --name second"));
    window.await_text("with second");
    drop(other);
    window.place_a_block();
    window.quit();
    drop(server);
    assert_eq!(exported(&sandbox, "w.voxweir").len(), 1);
}
