//! A small save in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use tempfile::TempDir;
use voxweir_save::{Save, SaveError};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey};

pub(crate) const BASE: &[u8] = b"any bytes\0\xff";
pub(crate) const CHUNKS: i32 = 40;

pub(crate) fn registry(kinds: u16) -> BlockRegistry {
    let mut blocks = BlockRegistry::new();
    for number in 1..kinds {
        let [high, low] = number.to_be_bytes();
        let block = match number {
            1 => Block::translucent("wätër", [1, 2, 3, 4]),
            2 => Block::invisible("marker"),
            _ => Block::of_colour([0, high, low]),
        };
        blocks.register(block).unwrap();
    }
    blocks
}

/// Its first `noisy` voxels do not compress.
pub(crate) fn chunk(seed: u64, kinds: u16, noisy: usize) -> Chunk {
    let mut state = seed;
    Chunk::from_fn(|voxel| {
        if voxel.index() < noisy {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
        }
        BlockId::new((state >> 48) as u16 % kinds)
    })
}

pub(crate) fn key(x: i32) -> ChunkKey {
    ChunkKey::new(0, [x, -1, 7])
}

/// What the fixture holds at `key(x)`.
pub(crate) fn stored(x: i32) -> Chunk {
    chunk(x as u64, 5, 1500)
}

pub(crate) struct Fixture {
    folder: TempDir,
    pub(crate) path: PathBuf,
}

impl Fixture {
    pub(crate) fn vacant() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("wörld 100%?#.voxweir");
        Self { folder, path }
    }

    pub(crate) fn new() -> Self {
        let fixture = Self::vacant();
        let mut save = Save::create(&fixture.path, BASE, &registry(5)).unwrap();
        let chunks: Vec<_> = (0..CHUNKS).map(stored).collect();
        let batch: Vec<_> = (0..).map(key).zip(&chunks).collect();
        save.write_chunks(&batch, &registry(5)).unwrap();
        fixture
    }

    pub(crate) fn beside(&self, suffix: &str) -> PathBuf {
        format!("{}{suffix}", self.path.display()).into()
    }

    pub(crate) fn database(&self) -> Connection {
        Connection::open(&self.path).unwrap()
    }

    pub(crate) fn run(&self, statements: &str) {
        self.database().execute_batch(statements).unwrap();
    }

    pub(crate) fn change_bytes(&self, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = fs::read(&self.path).unwrap();
        change(&mut bytes);
        fs::write(&self.path, bytes).unwrap();
    }

    /// Every file in the folder.
    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(&self.folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }

    pub(crate) fn rows(&self) -> i64 {
        let count = "SELECT count(*) FROM chunks";
        let database = self.database();
        database.query_one(count, [], |row| row.get(0)).unwrap()
    }

    /// What a new reader finds.
    pub(crate) fn read(&self, x: i32) -> Option<Chunk> {
        let mut save = Save::open_read_only(&self.path).unwrap();
        save.read_chunk(key(x)).unwrap()
    }

    /// The same save as format 1 has it, with only the chunks below `logged_from` in the file. The rest
    /// are in its log, as after a crash.
    pub(crate) fn in_format_1(&self, logged_from: i32) -> Self {
        let (live, crashed) = (Self::vacant(), Self::vacant());
        let database = live.database();
        database.execute_batch(FORMAT_1).unwrap();
        let attach = "ATTACH ? AS new";
        database.execute(attach, [self.path.to_str()]).unwrap();
        let copy = |which: &str| {
            format!(
                "INSERT INTO main.chunks SELECT id, level, x, y, z, (key_checksum | born) - (key_checksum & born), data
                 FROM new.chunks WHERE x {which} {logged_from};
                 UPDATE main.totals SET chunks = (SELECT count(*) FROM main.chunks);"
            )
        };
        let statements = format!(
            "INSERT INTO main.totals SELECT blocks, 0 FROM new.totals;
             INSERT INTO main.blocks SELECT id, name, colour, opacity, checksum FROM new.blocks;
             INSERT INTO main.base_world SELECT * FROM new.base_world;
             {} PRAGMA main.journal_mode = WAL; {}",
            copy("<"),
            copy(">=")
        );
        database.execute_batch(&statements).unwrap();
        fs::copy(&live.path, &crashed.path).unwrap();
        if logged_from < CHUNKS {
            fs::copy(live.beside("-wal"), crashed.beside("-wal")).unwrap();
        }
        crashed
    }
}

const FORMAT_1: &str = "
PRAGMA application_id = 0x56585752; PRAGMA user_version = 1;
CREATE TABLE totals (blocks INTEGER NOT NULL, chunks INTEGER NOT NULL);
CREATE TABLE blocks (id INTEGER PRIMARY KEY, name TEXT NOT NULL, colour INTEGER NOT NULL,
    opacity INTEGER NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE base_world (checksum INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE set_aside (level, x, y, z, key_checksum, data, reason TEXT NOT NULL);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, level INTEGER NOT NULL, x INTEGER NOT NULL,
    y INTEGER NOT NULL, z INTEGER NOT NULL, key_checksum INTEGER NOT NULL, data BLOB NOT NULL);
CREATE UNIQUE INDEX chunk_keys ON chunks (level, x, y, z, key_checksum);";

/// Commits one chunk.
pub(crate) fn put(save: &mut Save, x: i32, chunk: &Chunk) -> Result<(), SaveError> {
    save.write_chunks(&[(key(x), chunk)], &registry(5))
}
