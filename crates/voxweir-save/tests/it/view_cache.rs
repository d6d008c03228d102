//! The cache of views that worlds share.

use std::fs;

use voxweir_save::ViewCache;
use voxweir_voxel::ChunkKey;

const CAP: u64 = 1 << 20;

fn keys(level: u8) -> impl Iterator<Item = ChunkKey> {
    (0..100).map(move |x| ChunkKey::new(level, [x, 0, 0]))
}

/// Writes 400 kB.
fn fill(cache: &mut ViewCache, level: u8, byte: u8) {
    let data = [byte; 4000];
    let views = Vec::from_iter(keys(level).map(|key| (key, &data[..])));
    cache.write(&views).unwrap();
}

fn count(cache: &ViewCache, level: u8, byte: u8) -> usize {
    let views = keys(level).filter_map(|key| cache.read(key));
    views
        .inspect(|view| assert_eq!(*view, [byte; 4000]))
        .count()
}

#[test]
fn the_oldest_world_s_finest_views_go_first_and_the_file_keeps_its_size() {
    let folder = tempfile::tempdir().unwrap();
    let open = |world: &str, cap| ViewCache::open(folder.path(), world.as_bytes(), cap).unwrap();
    let size = || {
        fs::metadata(folder.path().join(ViewCache::FILE_NAME))
            .unwrap()
            .len()
    };
    let mut old = open("old", CAP);
    fill(&mut old, 2, 1);
    fill(&mut old, 1, 1);
    let mut new = open("new", CAP);
    assert_eq!(count(&new, 1, 2), 0);
    fill(&mut new, 1, 2);
    assert_eq!([count(&new, 1, 2), count(&old, 2, 1)], [100, 100]);
    assert!(count(&old, 1, 1) < 60);
    drop((old, new));
    assert!(size() <= CAP);

    assert_eq!(count(&open("old", CAP / 2), 2, 1), 100);
    assert!(size() <= CAP / 2);
}

#[test]
fn a_damaged_file_starts_afresh() {
    let folder = tempfile::tempdir().unwrap();
    let open = || ViewCache::open(folder.path(), b"world", CAP).unwrap();
    fill(&mut open(), 1, 7);
    let path = folder.path().join(ViewCache::FILE_NAME);
    let whole = fs::read(&path).unwrap();
    for damaged in [&whole[..whole.len() / 2], &whole[50..]] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(count(&open(), 1, 7), 0);
        fill(&mut open(), 1, 8);
        assert_eq!(count(&open(), 1, 8), 100);
    }
}
