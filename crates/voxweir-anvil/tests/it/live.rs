//! Reading while the game writes.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

use voxweir_anvil::{ReadError, RegionFile, StoredChunk};
use voxweir_voxel::BaseError;

use crate::saving::{self, region, slab_of};
use crate::{corner_of, opened, try_block_at};

/// A file that is rewritten each time that a reader has looked at its header.
struct Rewritten {
    file: Cursor<Vec<u8>>,
    later: Vec<Vec<u8>>,
}

impl Read for Rewritten {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.file.read(buffer)?;
        if self.file.position() <= 4096 && !self.later.is_empty() {
            *self.file.get_mut() = self.later.remove(0);
        }
        Ok(count)
    }
}

impl Seek for Rewritten {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.file.seek(to)
    }
}

#[test]
fn a_chunk_that_moves_is_followed_and_never_taken_for_its_successor() {
    let [own, other] = [slab_of("stone", [0, 0]), slab_of("dirt", [1, 0])];
    let [before, after] = [region([&own, &other]), region([&other, &own])];
    let read = |later: Vec<Vec<u8>>| {
        let file = Cursor::new(before.clone());
        RegionFile::new(Rewritten { file, later }).read(0)
    };
    assert_eq!(
        read(vec![after.clone()]).unwrap(),
        Some(StoredChunk::new(2, own.2))
    );
    let restless = [after, before.clone()].into_iter().cycle().take(20);
    assert!(matches!(
        read(restless.collect()),
        Err(ReadError::BeingWritten)
    ));
}

#[test]
fn a_half_written_chunk_is_not_yet_there_and_is_damaged_only_once_the_file_rests() {
    let (world, folder) = opened(&saving::world(&[slab_of("stone", [0, 0])]));
    let whole = region(&[slab_of("dirt", [0, 0])]);
    let mut file = File::create(folder.path().join("region/r.0.0.mca")).unwrap();
    file.write_all(&whole[..8200]).unwrap();
    file.set_modified(SystemTime::now()).unwrap();
    assert!(matches!(
        try_block_at(&world, [0; 3]),
        Err(BaseError::NotYet)
    ));
    file.write_all(&whole[8200..]).unwrap();
    assert_eq!(
        (&*corner_of(&world, [0, 0]), world.damage_count()),
        ("minecraft:dirt", 0)
    );

    file.set_len(8200).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60))
        .unwrap();
    assert_eq!(
        (&*corner_of(&world, [0, 0]), world.damage_count()),
        ("air", 1)
    );
}

#[test]
fn readers_see_one_version_or_another_of_chunks_that_are_being_saved() {
    let versions =
        |x: usize| [0, 1].map(|it| slab_of(&format!("mod:chunk_{x}[version={it}]"), [x as i32, 0]));
    let versions = [versions(0), versions(1)];
    let (world, folder) = opened(&saving::world(&versions.clone().map(|[first, _]| first)));
    let path = folder.path().join("region/r.0.0.mca");
    let mut file = File::options().write(true).open(path).unwrap();
    let mut put = |at: usize, bytes: &[u8]| {
        file.seek(SeekFrom::Start(at as u64)).unwrap();
        file.write_all(bytes).unwrap();
    };
    let read = || {
        for x in (0..60).map(|turn| turn % 2) {
            match try_block_at(&world, [16 * x, 0, 0]) {
                Ok(name) => assert!(name.starts_with(&format!("mod:chunk_{x}[")), "{name}"),
                Err(error) => assert!(matches!(error, BaseError::NotYet), "{error}"),
            }
        }
    };
    std::thread::scope(|scope| {
        let readers = [scope.spawn(read), scope.spawn(read)];
        // As the game does: into a free sector, and then the header. Each is used again a few saves later.
        for turn in (0..).take_while(|_| !readers.iter().all(|it| it.is_finished())) {
            let (x, sector) = (turn % 2, 4 + turn % 201);
            put(sector * 4096, &region([&versions[x][turn / 2 % 2]])[8192..]);
            put(4 * x + 2, &[sector as u8]);
        }
    });
    assert_eq!(world.damage(), []);
}
