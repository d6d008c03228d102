//! Runs a test's body in a child process.
//!
//! The layer takes its settings from the environment and prints its counts on standard error.
//! Both belong to the whole process, and neither can be changed soundly while other tests run.

use std::io::Read;
use std::process::{self, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use crate::{LayerCounts, LayerSettings, split_queue_is_loaded};

/// Tells a child which of the settings is its own.
const CHILD_INDEX: &str = "VOXWEIR_FIXTURE_CHILD";
/// Shows that the child reached the end of the body, rather than finding no test to run.
const FINISHED: &str = "fixture: the body returned";
/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(300);

/// Runs `body` once for each of `settings`, each time in a new process, and returns the layer's
/// counts for each. Without the layer it runs `body` once, with no settings, and returns nothing.
///
/// The child runs the calling test again from its start, and exits when `body` returns. So call
/// this once in a test, on the test's own thread, and create and drop the [`Gpu`](crate::Gpu)
/// inside `body`.
///
/// # Panics
///
/// If `body` panics or hangs, or if the layer was asked for and printed no summary.
pub fn isolated(settings: &[LayerSettings], body: impl FnOnce(LayerSettings)) -> Vec<LayerCounts> {
    if !split_queue_is_loaded() {
        body(LayerSettings::default());
        return Vec::new();
    }
    if let Ok(index) = env::var(CHILD_INDEX) {
        body(settings[index.parse::<usize>().expect("the parent wrote an index")]);
        eprintln!("{FINISHED}");
        process::exit(0);
    }
    settings.iter().enumerate().map(run_child).collect()
}

/// Like [`isolated`], for a test that would prove nothing without the layer.
///
/// # Panics
///
/// Also if the layer is absent.
pub fn layered(settings: &[LayerSettings], body: impl FnOnce(LayerSettings)) -> Vec<LayerCounts> {
    assert!(
        split_queue_is_loaded(),
        "this test needs the split-queue layer: run `cargo xtask test`, or pass `--skip layered`"
    );
    isolated(settings, body)
}

fn run_child((index, settings): (usize, &LayerSettings)) -> LayerCounts {
    let current = thread::current();
    let test = current.name().expect("a test's thread bears its name");
    let mut child = Command::new(env::current_exe().expect("the test binary has a path"))
        .args([test, "--exact", "--nocapture"])
        .env(CHILD_INDEX, index.to_string())
        .envs(settings.variables())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .expect("the test binary can be run again");

    let mut pipe = child.stderr.take().expect("standard error is piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    });
    let output = receiver.recv_timeout(PATIENCE).or_else(|_| {
        eprintln!("the test hung, and is being killed");
        child.kill().expect("the child can be killed");
        receiver.recv()
    });
    let output = output.expect("the reader sends").expect("the pipe reads");
    let stderr = String::from_utf8_lossy(&output);
    let status = child.wait().expect("the child can be waited for");

    eprintln!("with {settings:?}:\n{stderr}");
    assert!(
        status.success() && stderr.contains(FINISHED),
        "`{test}` failed ({status}) with {settings:?}"
    );
    LayerCounts::parse(&stderr).expect("the layer prints a summary when a device is destroyed")
}
