//! A chunk's attachment goes wherever its record does.

use voxweir_save::{Fault, Save, repair, verify};
use voxweir_voxel::{Attachment, Chunk, Storage};

use crate::fixture::{CHUNKS, Fixture, key, put, registry, stored};

/// The longest attachment, of bytes that do not compress.
fn attached(chunk: Chunk, seed: u64) -> Chunk {
    let next = |state: &u64| Some(state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1));
    let bytes = std::iter::successors(Some(seed), next).map(|state| (state >> 56) as u8);
    let bytes: Vec<_> = bytes.take(Attachment::MAX_BYTES).collect();
    chunk.with_attachment(Some(Attachment::new(bytes).unwrap()))
}

#[test]
fn attachments_outlast_an_upgrade_copies_and_a_repair() {
    let fixture = Fixture::new().in_format_1(CHUNKS);
    let chunks = [attached(Chunk::AIR, 1), attached(stored(1), 2)];
    let check = |save: &mut Save| {
        for (x, chunk) in (0..).zip(&chunks) {
            let read = save.read_chunk(key(x)).unwrap().unwrap();
            assert!(read.attachment() == chunk.attachment(), "{x}");
        }
        assert_eq!(save.read_chunk(key(2)).unwrap().unwrap().attachment(), None);
    };
    let mut save = Save::open(&fixture.path).unwrap();
    put(&mut save, 0, &chunks[0]).unwrap();
    save.stage(&[(key(1), &chunks[1])], &registry(5)).unwrap();
    check(&mut save.copy_to(fixture.beside(".copy")).unwrap());
    save.write_chunks(&[], &registry(5)).unwrap();
    check(&mut save.compact_to(fixture.beside(".compact")).unwrap());
    drop(save);

    fixture.run("UPDATE chunks SET data = 17 WHERE x = 3");
    assert_eq!(repair(&fixture.path).unwrap().found.damaged.len(), 1);
    check(&mut Save::open_read_only(&fixture.path).unwrap());
    assert_eq!(fixture.read(1).as_ref(), Some(&chunks[1]));
}

#[test]
fn an_attachment_is_under_its_records_checksum() {
    let fixture = Fixture::new();
    let mut save = Save::open(&fixture.path).unwrap();
    let [first, second] = [1, 2].map(|seed| {
        put(&mut save, 0, &attached(Chunk::AIR, seed)).unwrap();
        save.checksum(key(0)).unwrap()
    });
    assert_ne!(first, second);
    drop(save);

    let chunk = fixture.read(0).unwrap();
    let part = &chunk.attachment().unwrap()[30_000..][..16];
    fixture.change_bytes(|file| {
        let at = file.windows(part.len()).position(|bytes| bytes == part);
        file[at.unwrap()] ^= 1;
    });
    let damaged = verify(&fixture.path).unwrap().damaged;
    let named: Vec<_> = damaged.iter().map(|it| (it.chunk(), it.fault())).collect();
    assert_eq!(named, [(Some(key(0)), Fault::Checksum)]);
}
