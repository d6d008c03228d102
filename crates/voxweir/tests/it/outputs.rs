//! What an output may replace, and what it leaves behind.

use std::fs;

use crate::sandbox::Sandbox;

const WORLD: &str = "it is the world itself; give another name";
const SAVE: &str = "it is a save, or part of one; give another name";

/// Each way to write a file, with its extension.
const OUTPUTS: [(&str, &str); 5] = [
    ("export a.vox --box=0,-9,-9,0,9,9 -o", "vox"),
    ("export a.vox -o", "csv"),
    ("render a.vox -o", "png"),
    ("fly a.vox -o", "png"),
    ("fly a.vox --plot", "svg"),
];

fn with_a_world_and_a_save() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_vox("a.vox", [4; 3], &[[0, 0, 0, 1], [3, 0, 0, 1]]);
    sandbox.output("new other.voxweir --from empty");
    sandbox
}

/// Checks that no output, and no new save, can take the place of `victim` through such a link.
fn assert_is_kept(sandbox: &Sandbox, victim: &str, cause: &str, link: impl Fn(&str)) {
    let before = sandbox.bytes(victim);
    for (command, extension) in OUTPUTS {
        let name = format!("link.{extension}");
        link(&name);
        assert_eq!(
            sandbox.failure(1, &format!("{command} {name}")),
            format!("error: cannot write {name}: {cause}")
        );
        fs::remove_file(sandbox.path(&name)).unwrap();
    }
    link("link.voxweir");
    sandbox.failure(1, "new link.voxweir --from a.vox");
    fs::remove_file(sandbox.path("link.voxweir")).unwrap();
    assert!(sandbox.bytes(victim) == before);
}

#[test]
fn an_export_does_not_replace_its_input() {
    let sandbox = with_a_world_and_a_save();
    let before = sandbox.bytes("a.vox");
    for name in ["a.vox", "./a.vox"] {
        let refusal = sandbox.failure(1, &format!("{} {name}", OUTPUTS[0].0));
        assert!(refusal.ends_with(WORLD), "{refusal}");
    }
    assert_eq!(sandbox.bytes("a.vox"), before);
}

#[test]
fn no_output_replaces_an_input_or_a_save_through_a_hard_link() {
    let sandbox = with_a_world_and_a_save();
    for (victim, cause) in [("a.vox", WORLD), ("other.voxweir", SAVE)] {
        assert_is_kept(&sandbox, victim, cause, |name| {
            fs::hard_link(sandbox.path(victim), sandbox.path(name)).unwrap();
        });
    }
}

#[cfg(unix)]
mod on_unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::net::UnixListener;
    use std::thread::sleep;
    use std::time::Duration;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use super::*;
    use crate::editing::Running;

    #[test]
    fn no_output_replaces_an_input_or_a_save_through_a_symbolic_link() {
        let sandbox = with_a_world_and_a_save();
        fs::copy(sandbox.path("other.voxweir"), sandbox.path("backup")).unwrap();
        for name in ["damaged.voxweir", "crashed.voxweir-journal"] {
            fs::write(sandbox.path(name), "no signature").unwrap();
        }
        for (victim, cause) in [
            ("a.vox", WORLD),
            ("other.voxweir", SAVE),
            ("backup", SAVE),
            ("damaged.voxweir", SAVE),
            ("crashed.voxweir-journal", SAVE),
        ] {
            assert_is_kept(&sandbox, victim, cause, |name| {
                symlink(victim, sandbox.path(name)).unwrap();
            });
        }
    }

    #[test]
    fn a_link_is_followed_to_an_ordinary_file_and_to_nothing_else() {
        let sandbox = with_a_world_and_a_save();
        let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode();
        fs::write(sandbox.path("old"), "old").unwrap();
        let usual_mode = mode("old");
        symlink("old", sandbox.path("file.csv")).unwrap();
        sandbox.output("export a.vox -o file.csv");
        assert_eq!((sandbox.rows("old").len(), mode("old")), (2, usual_mode));

        let _socket = UnixListener::bind(sandbox.path("socket")).unwrap();
        symlink("socket", sandbox.path("socket.csv")).unwrap();
        let refusal = sandbox.failure(1, "export a.vox -o socket.csv");
        assert!(refusal.contains("it is a device or a pipe"), "{refusal}");
    }

    #[test]
    fn an_interrupted_export_leaves_nothing() {
        let sandbox = Sandbox::new();
        let file_count = || fs::read_dir(sandbox.path("")).unwrap().count();
        let arguments = "export terrain -o out.csv --box 0,-999,0,999,0,999";
        let mut export = Running::start(sandbox.command(arguments));
        while file_count() == 0 {
            assert_eq!(export.child.try_wait().unwrap(), None);
            sleep(Duration::from_millis(1));
        }
        kill(Pid::from_raw(export.child.id() as i32), Signal::SIGTERM).unwrap();
        assert_eq!(export.log(), "error: interrupted; nothing was written");
        assert_eq!(export.child.wait().unwrap().code(), Some(1));
        assert_eq!(file_count(), 0);
    }
}
