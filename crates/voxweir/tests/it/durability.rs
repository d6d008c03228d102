//! Slow disks, full disks and sudden ends, through the real file.

use std::time::{Duration, Instant};
use std::{fs, thread};

use voxweir_mesh::GreedyMesher;
use voxweir_save::Save;
use voxweir_voxel::{
    Block, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, EmptyGenerator, Storage, StorageError,
};
use voxweir_world::{Budget, Viewer, World, WorldOptions};

use crate::editing::{Model, Random, Running, with_empty_save};

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "it never happened"
        );
        thread::sleep(Duration::from_millis(2));
    }
}

struct SlowWrites(Save);

impl Storage for SlowWrites {
    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        self.0.keys()
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        self.0.read(key)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        thread::sleep(Duration::from_millis(30));
        self.0.write(chunks, blocks)
    }
}

#[test]
fn with_slow_writes_no_edit_is_lost_by_flying_away_and_back_or_by_reopening() {
    let (sandbox, mut random, mut model) = (with_empty_save(), Random(3), Model::default());
    for _ in 0..2 {
        let save = Save::open(sandbox.path("w.voxweir")).unwrap();
        let (blocks, mut options) = (save.blocks().clone(), WorldOptions::default());
        // Only leaving the view, and quitting, write.
        options.autosave = None;
        let mut world = World::with_storage(
            EmptyGenerator,
            GreedyMesher::new(),
            blocks,
            SlowWrites(save),
            options,
        )
        .unwrap();
        let fly = |world: &mut World<_, _>, x: f64| {
            drop(world.update(
                &[Viewer::new([x, 0.0, 0.0], 40.0).unwrap()],
                Budget::UNLIMITED,
            ));
            assert_eq!(world.pop_error(), None);
            world.stats()
        };
        for trip in 0..8 {
            for _ in 0..30 {
                let (at, shade) = (random.position(4), random.below(5));
                let block = world
                    .register_block(Block::of_colour([0, 0, shade as u8]))
                    .unwrap();
                world
                    .set_block(at.into(), if shade == 0 { BlockId::AIR } else { block })
                    .unwrap();
                model.fill(at, shade, |offset| offset == [0; 3]);
            }
            wait_until(|| fly(&mut world, 0.0).is_complete);
            for (&at, &shade) in &model.0 {
                let block = world.blocks().get(world.block(at.into()).unwrap());
                assert_eq!(block, Some(&Block::of_colour([0, 0, shade as u8])));
            }
            // Every other trip turns back while the writes are under way.
            wait_until(|| {
                fly(&mut world, 9000.0).is_planned
                    && (trip % 2 == 1 || world.block(BlockPos::default()).is_none())
            });
        }
        world.shutdown().unwrap();
        assert!(sandbox.blocks("w.voxweir") == model.rows());
    }
}

#[test]
fn a_killed_editor_leaves_a_sound_save_with_all_that_it_acknowledged() {
    let (sandbox, mut random) = (with_empty_save(), Random(4));
    let (mut acknowledged, mut sent) = (Model::default(), Model::default());
    for round in 0..10 {
        // No position comes twice, so a later line cannot hide an earlier one. New colours keep coming.
        let (mut script, mut lines) = (String::new(), Vec::new());
        for line in 1..=600 {
            if line % 10 == 0 {
                script += "flush\n";
                continue;
            }
            let ([x, y, z], shade) = ([line % 150, round, line / 150], 1 + round * 25 + line / 25);
            script += &format!("set {x} {y} {z} #0000{shade:02x}\n");
            lines.push((line, [x, y, z], shade));
            sent.0.insert([x, y, z], shade);
        }
        let mut edit = Running::start(sandbox.command("edit w.voxweir -"));
        edit.send(&script);
        let mut results: Vec<_> = (0..random.below(30) * (round % 4).min(1))
            .map(|_| edit.result())
            .collect();
        thread::sleep(Duration::from_micros(random.below(20_000) as u64));
        edit.child.kill().unwrap();
        results
            .extend(std::iter::repeat_with(|| edit.result()).take_while(|line| !line.is_empty()));
        drop(edit);

        let saved = results
            .last()
            .map_or(0, |line| line["saved ".len()..].parse().unwrap());
        lines.retain(|&(line, ..)| line <= saved);
        acknowledged
            .0
            .extend(lines.into_iter().map(|(_, at, shade)| (at, shade)));
        // The first to open it, a writer or a reader, may have a journal to roll back.
        if round % 2 == 0 {
            assert_eq!(sandbox.edit("").0, 0);
        }
        sandbox.output("verify w.voxweir");
        let (found, sent) = (sandbox.blocks("w.voxweir"), sent.rows());
        assert!(
            acknowledged
                .rows()
                .iter()
                .all(|row| found.binary_search(row).is_ok())
        );
        assert!(found.iter().all(|row| sent.binary_search(row).is_ok()));
    }
    assert!(acknowledged.0.len() > 100 && acknowledged.0.len() < sent.0.len());
}

#[test]
fn edits_are_saved_while_the_script_is_silent() {
    let sandbox = with_empty_save();
    let mut edit = Running::start(sandbox.command("edit w.voxweir -"));
    edit.send("set 1 2 3 #000004\n");
    wait_until(|| {
        thread::sleep(Duration::from_millis(200));
        Save::open_read_only(sandbox.path("w.voxweir"))
            .unwrap()
            .chunk_keys()
            .len()
            > 0
    });
    drop(edit);
    assert_eq!(sandbox.blocks("w.voxweir"), [[1, 2, 3, 0, 0, 4]]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_editor_saves_the_lines_that_ran() {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let sandbox = with_empty_save();
        let mut edit = Running::start(sandbox.command("edit w.voxweir -"));
        // By the time that a pipe has taken all of this, the first line has run.
        edit.send(&format!(
            "set 1 2 3 #000004\n{}set 0 0 0 stone",
            format!("{:1000}\n", "#").repeat(1500)
        ));
        kill(Pid::from_raw(edit.child.id() as i32), signal).unwrap();
        let line = edit.result().strip_prefix("saved ").unwrap().to_owned();
        assert!(
            edit.log()
                .starts_with(&format!("error: interrupted after line {line};"))
        );
        assert_eq!(edit.child.wait().unwrap().code(), Some(1));
        assert_eq!(sandbox.blocks("w.voxweir"), [[1, 2, 3, 0, 0, 4]]);
    }
}

#[cfg(target_os = "linux")]
mod without_room {
    use std::process::Command;

    use super::*;
    use crate::sandbox::Sandbox;

    const BALL: &str = "sphere 0 0 0 20 #000002\n";

    fn limit_file_size(edit: &Running, bytes: &str) {
        let arguments = [
            format!("--pid={}", edit.child.id()),
            format!("--fsize={bytes}:"),
        ];
        assert!(
            Command::new("prlimit")
                .args(arguments)
                .status()
                .unwrap()
                .success()
        );
    }

    /// An editor that has saved one block, and whose files cannot grow any more.
    fn cramped(sandbox: &Sandbox) -> Running {
        let mut edit = Running::start(sandbox.command("edit w.voxweir - --ram-mib 16"));
        edit.send("set 0 0 0 #000001\nflush\n");
        assert_eq!(edit.result(), "saved 2");
        limit_file_size(&edit, &sandbox.bytes("w.voxweir").len().to_string());
        edit
    }

    #[test]
    fn a_failed_autosave_is_told_and_the_edits_are_kept_for_a_retry() {
        let sandbox = with_empty_save();
        let mut edit = cramped(&sandbox);
        edit.send(BALL);
        assert!(edit.log().starts_with("warning: cannot write chunk"));
        assert_eq!(sandbox.blocks("w.voxweir"), [[0, 0, 0, 0, 0, 1]]);

        limit_file_size(&edit, "unlimited");
        edit.send("flush\n");
        assert_eq!(edit.result(), "saved 4");
        drop(edit);
        assert_eq!(sandbox.blocks("w.voxweir").len(), 33_401);
    }

    #[test]
    fn a_failed_flush_acknowledges_nothing_and_leaves_the_old_data() {
        // The second has more chunks than may be unsaved, and an undo that must wait for them all.
        for script in [
            format!("{BALL}flush\n"),
            "box 0 0 0 500 0 500 #000002\nundo\n".to_owned(),
        ] {
            let sandbox = with_empty_save();
            let mut edit = cramped(&sandbox);
            edit.send(&script);
            assert_eq!(edit.child.wait().unwrap().code(), Some(1));
            assert!(edit.log().starts_with(
                "error: edits from line 3 on are not all saved in w.voxweir: cannot write"
            ));
            assert_eq!((edit.result(), edit.log()), (String::new(), String::new()));

            sandbox.output("verify w.voxweir");
            assert_eq!(sandbox.blocks("w.voxweir"), [[0, 0, 0, 0, 0, 1]]);
            assert_eq!(sandbox.edit(script).0, 0);
        }
    }

    #[test]
    fn a_save_that_cannot_be_finished_leaves_nothing() {
        let sandbox = Sandbox::new();
        let output = Command::new("prlimit")
            .args(["--fsize=9000", env!("CARGO_BIN_EXE_voxweir"), "new"])
            .arg(sandbox.path("w.voxweir"))
            .output();
        assert_eq!(output.unwrap().status.code(), Some(1));
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
    }
}
