//! The cost of reading `.vox` files, and of refusing one that is built to be slow.

use criterion::{Criterion, Throughput, criterion_main};
use voxweir_voxel::BlockRegistry;

/// A chunk of whole numbers, and then of any bytes.
fn chunk(tag: &[u8; 4], fields: &[i32], tail: &[u8]) -> Vec<u8> {
    let header = [(4 * fields.len() + tail.len()) as i32, 0];
    let numbers = header
        .iter()
        .chain(fields)
        .flat_map(|field| field.to_le_bytes());
    tag.iter()
        .copied()
        .chain(numbers)
        .chain(tail.iter().copied())
        .collect()
}

/// A striped ball, placed in a row by each of `levels` groups doubling the one beneath it.
fn balls(diameter: u8, levels: i32) -> (Vec<u8>, u64) {
    let side = i32::from(diameter);
    let cells = (0..side.pow(3)).map(|i| [i % side, i / side % side, i / side / side]);
    let voxels: Vec<_> = cells
        .filter(|cell| cell.iter().map(|c| (2 * c + 1 - side).pow(2)).sum::<i32>() <= side * side)
        .map(|[x, y, z]| [x, y, z, 1 + (x + z) / 4].map(|c| c as u8))
        .collect();
    let mut body = chunk(b"SIZE", &[side; 3], &[]);
    body.extend(chunk(
        b"XYZI",
        &[voxels.len() as i32],
        voxels.as_flattened(),
    ));
    for level in 0..levels {
        let (group, moved, next) = (2 * level, 2 * level + 1, 2 * level + 2);
        let offset = format!("{} 0 0", side << (level % 16));
        let pair = [
            &b"_t"[..],
            &(offset.len() as i32).to_le_bytes(),
            offset.as_bytes(),
        ]
        .concat();
        body.extend(chunk(b"nGRP", &[group, 0, 2, next, moved], &[]));
        body.extend(chunk(b"nTRN", &[moved, 0, next, -1, -1, 1, 1, 2], &pair));
    }
    body.extend(chunk(b"nSHP", &[2 * levels, 0, 1, 0, 0], &[]));
    let length = (body.len() as i32).to_le_bytes();
    let file = [&b"VOX \x96\0\0\0MAIN\0\0\0\0"[..], &length, &body].concat();
    (file, (voxels.len() as u64) << levels)
}

fn suite() {
    let mut criterion = Criterion::default().configure_from_args();
    let read = |file: &[u8]| voxweir_vox::read(file, &mut BlockRegistry::new());

    let mut group = criterion.benchmark_group("vox/read");
    for (name, (file, voxels)) in [("one-model", balls(96, 0)), ("instances", balls(8, 10))] {
        assert_eq!(read(&file).map(|model| model.block_count()), Ok(voxels));
        group.throughput(Throughput::Elements(voxels));
        group.bench_function(name, |bencher| bencher.iter(|| read(&file)));
    }
    group.finish();

    let (bomb, _) = balls(8, 40);
    assert!(read(&bomb).is_err());
    criterion.bench_function("vox/refuse-instancing-bomb", |bencher| {
        bencher.iter(|| read(&bomb))
    });
}

criterion_main!(suite);
