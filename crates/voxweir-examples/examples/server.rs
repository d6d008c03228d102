//! A game server: several players, a save, and no GPU.
//!
//! ```text
//! cargo run -p voxweir-examples --example server [SAVE]
//! ```
//!
//! Three players, far apart, each add to a tower. The server then stops, starts again from its
//! save, and checks that the towers still stand. Given a SAVE, it keeps them from run to run,
//! and `voxweir view SAVE` shows them.

use std::collections::VecDeque;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use voxweir_runtime::voxel::{Block, BlockId, BlockPos};
use voxweir_runtime::world::{
    Budget, Edit, NoMesher, SaveStatus, SaveTicket, Viewer, World, WorldOptions,
};
use voxweir_runtime::{Base, EditQueue, EditQueueOptions, Opened, Source};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SEED: u64 = 7;
const HOMES: [[i32; 2]; 3] = [[0, 0], [40, -25], [-3_000_000, 800_000]];
const VIEW_DISTANCE: f64 = 48.0;
const TICK: Duration = Duration::from_millis(20);
const BRICKS_PER_VISIT: i32 = 40;

struct Player {
    /// The lowest block of the tower.
    home: BlockPos,
    /// The block that the player stands in, on top of the tower.
    feet: BlockPos,
}

struct Server {
    world: World<Source, NoMesher>,
    brick: BlockId,
    players: Vec<Player>,
    /// Edits from players that the world has not accepted yet. A network thread would take a `sender`.
    inbox: EditQueue,
    /// A player is told that an edit is safe only once its ticket resolves.
    unconfirmed: VecDeque<SaveTicket>,
}

impl Server {
    fn start(path: &Path) -> Result<Self> {
        let mut opened = Opened::from_save_or_new(path, Base::Terrain { seed: SEED })?;
        // A save knows its blocks by name, so this finds the bricks of earlier runs.
        let brick = (opened.blocks_mut()).register(Block::opaque("brick", [150, 60, 50]))?;
        let Source::Terrain(terrain) = opened.source() else {
            return Err("the save is not of terrain".into());
        };
        let players = HOMES.map(|[x, z]| {
            let home = BlockPos::new(x, terrain.surface_height(x, z), z);
            Player { home, feet: home }
        });
        // A world has one undo history, which is of no use to several players.
        let mut inbox = EditQueueOptions::default();
        inbox.is_undoable = false;
        Ok(Self {
            world: opened.into_world(NoMesher, WorldOptions::default())?,
            brick,
            players: players.into(),
            inbox: EditQueue::new(inbox),
            unconfirmed: VecDeque::new(),
        })
    }

    /// Nothing here waits for the generator or the disk.
    fn tick(&mut self) -> Result<()> {
        self.accept_edits()?;

        let mut viewers = Vec::new();
        for player in &self.players {
            let position = player.feet.to_array().map(f64::from);
            viewers.push(Viewer::new(position, VIEW_DISTANCE)?.without_meshes());
        }
        let _no_meshes = self.world.update(&viewers, Budget::default());
        if let Some(error) = self.world.pop_error() {
            return Err(error.into());
        }

        let is_saved = |ticket: &mut _| self.world.save_status(*ticket) == SaveStatus::Saved;
        while self.unconfirmed.pop_front_if(is_saved).is_some() {}
        Ok(())
    }

    fn accept_edits(&mut self) -> Result<()> {
        let before = self.inbox.accepted();
        self.inbox.flush(&mut self.world, TICK / 4)?;
        if self.inbox.accepted() > before {
            self.unconfirmed.push_back(self.world.save());
        }
        Ok(())
    }

    /// A real server would sleep out the tick. This one goes on as soon as there is work.
    fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) -> Result<()> {
        loop {
            self.tick()?;
            if is_done(self) {
                return Ok(());
            }
            self.world.wait(TICK);
        }
    }

    /// Moves the players up their towers, and returns whether all are on top.
    fn climb(&mut self) -> bool {
        let mut is_everyone_up = true;
        for player in &mut self.players {
            while self.world.block(player.feet) == Some(self.brick) {
                player.feet.y += 1;
            }
            // A block that is not loaded is unknown, never air, so the player waits for it.
            is_everyone_up &= self.world.block(player.feet).is_some();
        }
        is_everyone_up
    }

    fn lay_bricks(&mut self) -> Result<()> {
        for (number, player) in (0..).zip(&mut self.players) {
            let (position, block) = (player.feet, self.brick);
            self.inbox.push(number, Edit::Set { position, block })?;
            player.feet.y += 1;
        }
        Ok(())
    }
}

/// Runs the server from start to shutdown, and returns the heights that the towers had at first.
pub(crate) fn visit(path: &Path) -> Result<Vec<i32>> {
    let mut server = Server::start(path)?;
    server.run_until(Server::climb)?;
    let height = |player: &Player| player.feet.y - player.home.y;
    let heights: Vec<i32> = server.players.iter().map(height).collect();

    for _ in 0..BRICKS_PER_VISIT {
        server.lay_bricks()?;
        server.tick()?;
    }
    server.run_until(|server| server.inbox.is_empty() && server.unconfirmed.is_empty())?;

    let stats = server.world.stats();
    println!(
        "Found towers of {heights:?} bricks, and saved {BRICKS_PER_VISIT} more on each, with {} chunks in memory",
        stats.resident
    );
    server.world.shutdown()?;
    Ok(heights)
}

fn visit_twice(path: &Path) -> Result<()> {
    let before = visit(path)?;
    let after = visit(path)?;
    for (before, after) in before.into_iter().zip(after) {
        assert_eq!(after, before + BRICKS_PER_VISIT, "bricks were lost");
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    let path = path.unwrap_or_else(|| folder.path().join("server.voxweir"));
    if let Err(error) = visit_twice(&path) {
        eprintln!("cannot serve {}: {error}", path.display());
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}
