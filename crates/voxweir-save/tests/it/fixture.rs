//! A small save in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use tempfile::TempDir;
use voxweir_save::Save;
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

    /// The files as a crash would leave them, with a write that is only in the log.
    pub(crate) fn crashed(&self, key: ChunkKey, chunk: &Chunk) -> Self {
        let mut save = Save::open(&self.path).unwrap();
        save.write_chunks(&[(key, chunk)], &registry(5)).unwrap();
        let copy = Self::vacant();
        for suffix in ["", "-wal", "-lock"] {
            fs::copy(self.beside(suffix), copy.beside(suffix)).unwrap();
        }
        copy
    }
}
