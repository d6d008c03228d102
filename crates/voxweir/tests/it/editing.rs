//! Runs `voxweir edit`, and models what it should do.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};

use crate::sandbox::Sandbox;

/// A sandbox with an empty world in `w.voxweir`.
pub(crate) fn with_empty_save() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.output("new w.voxweir --from empty");
    sandbox
}

impl Sandbox {
    /// Runs a script on `w.voxweir`, and returns the exit code with all that it printed.
    pub(crate) fn edit(&self, script: impl AsRef<[u8]>) -> (i32, String) {
        fs::write(self.path("script.txt"), script).unwrap();
        let output = self.command("edit w.voxweir script.txt").output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), printed)
    }

    /// The rows that `export` gives for these arguments.
    pub(crate) fn blocks(&self, arguments: &str) -> Vec<[i32; 6]> {
        self.output(&format!("export {arguments} -o blocks.csv"));
        self.rows("blocks.csv")
    }

    pub(crate) fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn sql(&self, save: &str, statements: &str) {
        rusqlite::Connection::open(self.path(save))
            .unwrap()
            .execute_batch(statements)
            .unwrap();
    }
}

/// An `edit` that is reading its standard input. Dropping it kills it.
pub(crate) struct Running {
    pub(crate) child: Child,
    stdout: BufReader<ChildStdout>,
    stderr: BufReader<ChildStderr>,
}

impl Running {
    pub(crate) fn start(mut command: Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self {
            stdout: BufReader::new(child.stdout.take().unwrap()),
            stderr: BufReader::new(child.stderr.take().unwrap()),
            child,
        }
    }

    pub(crate) fn send(&mut self, text: &str) {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    /// The next line of results, which is empty after the last.
    pub(crate) fn result(&mut self) -> String {
        next_line(&mut self.stdout)
    }

    pub(crate) fn log(&mut self) -> String {
        next_line(&mut self.stderr)
    }
}

fn next_line(reader: &mut impl BufRead) -> String {
    reader
        .lines()
        .next()
        .transpose()
        .unwrap()
        .unwrap_or_default()
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: i32) -> i32 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as i32 % limit
    }

    pub(crate) fn position(&mut self, reach: i32) -> [i32; 3] {
        [(); 3].map(|()| self.below(2 * reach) - reach)
    }
}

/// Each block's shade of blue. Air is absent.
#[derive(Clone, Default)]
pub(crate) struct Model(pub(crate) BTreeMap<[i32; 3], i32>);

impl Model {
    /// Shade 0 is air. It fills the offsets of up to 8 from `origin` that `holds`.
    pub(crate) fn fill(&mut self, origin: [i32; 3], shade: i32, holds: impl Fn([i32; 3]) -> bool) {
        let offsets = (0..17 * 17 * 17).map(|i| [i % 17 - 8, i / 17 % 17 - 8, i / 289 - 8]);
        for offset in offsets.filter(|&offset| holds(offset)) {
            let position = std::array::from_fn(|axis| origin[axis] + offset[axis]);
            match shade {
                0 => self.0.remove(&position),
                _ => self.0.insert(position, shade),
            };
        }
    }

    pub(crate) fn rows(&self) -> Vec<[i32; 6]> {
        self.0
            .iter()
            .map(|(&[x, y, z], &shade)| [x, y, z, 0, 0, shade])
            .collect()
    }
}
