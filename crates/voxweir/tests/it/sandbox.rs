//! Runs the app in a folder of its own.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A view of terrain that is quick to stream and draw, and has two levels of detail.
pub(crate) const SMALL_VIEW: &str = "--size 160x90 --view-distance 200 --detail-distance 100";

pub(crate) struct Sandbox {
    folder: TempDir,
    environment: Vec<(String, String)>,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            environment: Vec::new(),
        }
    }

    pub(crate) fn with(mut self, variable: &str, value: &str) -> Self {
        self.environment
            .push((variable.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_voxweir"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.folder);
        command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .envs(self.environment.clone());
        command
    }

    /// Runs a command that must succeed.
    pub(crate) fn output(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "`{arguments}` failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    pub(crate) fn stdout(&self, arguments: &str) -> String {
        String::from_utf8(self.output(arguments).stdout).unwrap()
    }

    /// Runs `render` or `fly` under validation, and returns its report.
    pub(crate) fn report(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{arguments} --json --validate"))).unwrap()
    }

    /// Runs a command that must fail with this code and one line, and returns the line.
    pub(crate) fn failure(&self, code: i32, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let lines: Vec<_> = stderr
            .lines()
            .filter(|line| !line.starts_with("splitq:"))
            .collect();
        assert_eq!(
            (output.status.code(), lines.len()),
            (Some(code), 1),
            "`{arguments}`: {stderr}"
        );
        assert!(output.stdout.is_empty());
        lines[0].to_owned()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows of an exported CSV file, sorted.
    pub(crate) fn rows(&self, name: &str) -> Vec<[i32; 6]> {
        let text = self.text(name);
        let rows = text.strip_prefix("x,y,z,r,g,b\n").unwrap().lines();
        let parse = |row: &str| {
            row.split(',')
                .map(|cell| cell.parse().unwrap())
                .collect::<Vec<_>>()
        };
        let mut rows: Vec<[i32; 6]> = rows.map(|row| parse(row).try_into().unwrap()).collect();
        rows.sort_unstable();
        rows
    }

    /// The size and the pixels of a picture.
    pub(crate) fn picture(&self, name: &str) -> ([u32; 2], Vec<[u8; 3]>) {
        let mut reader = png::Decoder::new(Cursor::new(fs::read(self.path(name)).unwrap()))
            .read_info()
            .unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        ([info.width, info.height], bytes.as_chunks().0.to_vec())
    }

    /// Writes a MagicaVoxel file of one model, from its x, y, z and colour index for each voxel.
    pub(crate) fn write_vox(&self, name: &str, size: [u32; 3], voxels: &[[u8; 4]]) {
        let length = |count: usize| (count as u32).to_le_bytes();
        let chunk = |tag: &[u8], content: &[u8], children: &[u8]| {
            [
                tag,
                &length(content.len()),
                &length(children.len()),
                content,
                children,
            ]
            .concat()
        };
        let size = chunk(b"SIZE", size.map(u32::to_le_bytes).as_flattened(), &[]);
        let voxels = chunk(
            b"XYZI",
            &[&length(voxels.len()), voxels.as_flattened()].concat(),
            &[],
        );
        let main = chunk(b"MAIN", &[], &[size, voxels].concat());
        fs::write(self.path(name), [b"VOX ", &length(150)[..], &main].concat()).unwrap();
    }
}
