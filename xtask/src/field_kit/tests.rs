//! The script runs here among stand-ins for the programs, which answer at once.

use tempfile::TempDir;

use super::*;

/// Logs its arguments, and reports on a GPU with a dedicated queue. It fails if they match `$FAILING`.
const APP_STAND_IN: &str = r#"#!/bin/sh
echo "$*" >>"$CALLS"
case "$*" in $FAILING) echo "error: it broke" >&2; exit 1 ;; esac
echo '{
  "device": "Maker, Model 9",
  "upload": "'"$QUEUE"'",
  "main_cpu_ms": {
    "p50": 0.25,
    "p99": 1.5
  },
  "upload_bytes": 2097152000,
  "seconds_to_full_view": null
}'
"#;

fn tests_stand_in(passed: u32, failed: u32) -> String {
    let result =
        format!("test result: ok. {passed} passed; {failed} failed; 0 ignored; 0 measured");
    format!("#!/bin/sh\necho '{result}'\nexit {failed}\n")
}

struct Run {
    is_success: bool,
    report: String,
    calls: String,
}

fn run_script(queue: &str, failing: &str, tests: &[(&str, String)]) -> Run {
    let outside = TempDir::new().unwrap();
    let kit = outside.path().join("a kit");
    for folder in ["tests/transfer", "layers/validation", "tools"] {
        fs::create_dir_all(kit.join(folder)).unwrap();
    }
    let texts = [
        "build.txt",
        "tests/transfer/checks.txt",
        "layers/validation/VkLayer_khronos_validation.json",
    ];
    texts
        .iter()
        .for_each(|name| fs::write(kit.join(name), "").unwrap());
    let programs = [
        (APP, APP_STAND_IN),
        ("run.sh", SCRIPT),
        ("tools/nproc", "#!/bin/sh\necho 16"),
        // The real one would write the ground for the upload flights.
        ("tools/head", "#!/bin/sh"),
    ];
    let tests = tests.iter().map(|(name, text)| (*name, text.as_str()));
    for (name, text) in programs.into_iter().chain(tests) {
        write_program(&kit.join(name), text).unwrap();
    }
    let (calls, path) = (outside.path().join("calls"), std::env::var("PATH").unwrap());
    let output = (Command::new("sh")
        .arg(kit.join("run.sh"))
        .current_dir(&outside))
    .env("PATH", format!("{}:{path}", kit.join("tools").display()))
    .envs([("QUEUE", queue), ("FAILING", failing)])
    .env("CALLS", &calls)
    .output()
    .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    Run {
        is_success: output.status.success(),
        report: fs::read_to_string(outside.path().join("voxweir-report.txt")).unwrap(),
        calls: fs::read_to_string(calls).unwrap(),
    }
}

impl Run {
    #[track_caller]
    fn assert_says(&self, texts: &[&str]) {
        for text in texts {
            assert!(
                self.report.contains(text),
                "no `{text}` in:\n{}",
                self.report
            );
        }
    }
}

/// One test, since a program that one thread is writing cannot be run while another thread starts a process.
#[test]
fn the_script_reports_every_step_and_fails_if_any_did() {
    let sound = [("tests/transfer/it", tests_stand_in(7, 0))];
    let run = run_script("dedicated", "nothing", &sound);
    assert!(run.is_success);
    run.assert_says(&[
        "Device      Maker, Model 9\n",
        "16 processors",
        "18 passed, 0 failed, 0 not run",
    ]);
    run.assert_says(&["0.25/1.5", "never", " 500\n"]);
    let calls_with = |words| run.calls.matches(words).count();
    let expected = [
        "--threads 1 ",
        "--threads 4 ",
        "--threads 16 ",
        "--upload dedicated",
        "--upload shared",
    ];
    assert_eq!(expected.map(calls_with), [4, 4, 6, 1, 1]);

    let faulty = [
        ("tests/transfer/empty", tests_stand_in(0, 0)),
        ("tests/transfer/it", tests_stand_in(6, 1)),
    ];
    let run = run_script("shared", "*--threads 4*--speed 1000*", &faulty);
    assert!(!run.is_success);
    run.assert_says(&[
        "FAILED   transfer/empty: 0 passed",
        "FAILED   transfer/it: 6 passed; 1 failed",
        "FAILED   flight: fast, 4 workers: error: it broke",
        "NOT RUN  flight: uploads, dedicated: the device has no transfer-only queue",
        "passed   flight: uploads, shared",
    ]);

    let run = run_script("shared", "*--validate", &sound);
    assert!(!run.is_success);
    run.assert_says(&[
        "NOT RUN  transfer/it: its tests need a validation layer",
        "passed   flight: rest",
    ]);

    let run = run_script("shared", "*", &sound);
    assert!(!run.is_success);
    run.assert_says(&[
        "FAILED   draw a picture: error: it broke",
        "NOT RUN  every test and flight",
    ]);
}

#[test]
fn an_archive_that_is_too_large_is_refused_and_removed() {
    let outside = TempDir::new().unwrap();
    let folder = outside.path().join("kit");
    fs::create_dir(&folder).unwrap();
    let (path, bytes) = archive(&folder, MOST_BYTES).unwrap();
    assert!(path.is_file());
    let refusal = archive(&folder, bytes / 2).unwrap_err().to_string();
    assert!(refusal.contains(&format!("must take under {}", bytes / 2)));
    assert!(!path.exists());
}

#[test]
fn a_library_is_found_by_its_whole_name() {
    let cache = "2 libs found\n\tlibv.so.12 (libc6,x86-64) => /a/libv.so.12\n\tlibv.so.1 (libc6,x86-64) => /b/libv.so.1\n";
    let found = |name| system_files::cached_library(cache, name);
    assert_eq!(found("libv.so.1"), Some("/b/libv.so.1".into()));
    assert_eq!(found("libv.so"), None);
}
