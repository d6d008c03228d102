//! Writes chunks, regions, worlds and zips, as the game and its players do.

use std::io::{Cursor, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use tempfile::TempDir;
use twox_hash::XxHash32;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::nbt::{Tag, compound, packed, text};

/// Paths and their bytes.
pub(crate) type Tree = Vec<(String, Vec<u8>)>;

/// The entry for `name[a=1,b=2]`, with its keys in reverse.
pub(crate) fn state(name: &str) -> Tag {
    let Some((base, keys)) = name.trim_end_matches(']').split_once('[') else {
        return compound([("Name", text(name))]);
    };
    let pairs = keys.rsplit(',').map(|pair| pair.split_once('=').unwrap());
    let keys = compound(pairs.map(|(key, value)| (key, text(value))));
    compound([("Properties", keys), ("Name", text(base))])
}

pub(crate) fn bits_for(entries: usize) -> usize {
    (0..).find(|bits| 1 << bits >= entries).unwrap()
}

pub(crate) fn container(palette: Vec<Tag>, indices: &[u16], fewest_bits: usize) -> Tag {
    let bits = bits_for(palette.len());
    let container = compound([("palette", Tag::List(palette))]);
    match bits {
        0 => container,
        _ => container.with("data", packed(indices, bits.max(fewest_bits), true)),
    }
}

pub(crate) fn section(y: i8, palette: Vec<Tag>, indices: &[u16]) -> Tag {
    compound([
        ("Y", Tag::Byte(y)),
        ("block_states", container(palette, indices, 4)),
    ])
}

pub(crate) fn filled(y: i8, name: &str) -> Tag {
    section(y, vec![state(name)], &[])
}

/// A finished chunk of 1.21.
pub(crate) fn chunk([x, z]: [i32; 2], sections: Vec<Tag>) -> Tag {
    compound([
        ("Status", text("minecraft:full")),
        ("zPos", Tag::Int(z)),
        ("xPos", Tag::Int(x)),
        ("sections", Tag::List(sections)),
        ("DataVersion", Tag::Int(3953)),
    ])
}

/// A chunk whose blocks from y = 0 to 15 are this one.
pub(crate) fn slab_of(name: &str, at: [i32; 2]) -> Stored {
    stored(at, 2, &chunk(at, vec![filled(0, name)]))
}

pub(crate) fn compressed(kind: u8, bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    match kind {
        1 => GzEncoder::new(&mut out, Compression::fast())
            .write_all(bytes)
            .unwrap(),
        2 => ZlibEncoder::new(&mut out, Compression::fast())
            .write_all(bytes)
            .unwrap(),
        4 => {
            for (index, plain) in bytes.chunks(3000).chain([&[][..]]).enumerate() {
                let (token, body) = match index % 2 == 0 && !plain.is_empty() {
                    true => (0x26, lz4_flex::block::compress(plain)),
                    false => (0x16, plain.to_vec()),
                };
                let checksum = XxHash32::oneshot(0x9747_b28c, plain) % (1 << 28);
                out.extend(b"LZ4Block".iter().chain([&token]));
                out.extend(
                    [body.len() as u32, plain.len() as u32, checksum]
                        .map(u32::to_le_bytes)
                        .concat(),
                );
                out.extend(body);
            }
        }
        _ => out.extend(bytes),
    }
    out
}

/// A chunk's position, its compression and its bytes.
pub(crate) type Stored = ([i32; 2], u8, Vec<u8>);

pub(crate) fn stored(at: [i32; 2], kind: u8, chunk: &Tag) -> Stored {
    (at, kind, compressed(kind % 128, &chunk.to_bytes()))
}

pub(crate) fn slot([x, z]: [i32; 2]) -> usize {
    (x.rem_euclid(32) + 32 * z.rem_euclid(32)) as usize
}

/// Its last sector is not padded.
pub(crate) fn region<'a>(chunks: impl IntoIterator<Item = &'a Stored>) -> Vec<u8> {
    let mut file = vec![0; 8192];
    for (at, kind, bytes) in chunks {
        let body: &[u8] = if *kind >= 128 { &[] } else { bytes };
        file.resize(file.len().next_multiple_of(4096), 0);
        let location = (file.len() / 4096 * 256 + (body.len() + 5).div_ceil(4096).min(255)) as u32;
        file[4 * slot(*at)..][..4].copy_from_slice(&location.to_be_bytes());
        file.extend(
            (body.len() as u32 + 1)
                .to_be_bytes()
                .into_iter()
                .chain([*kind]),
        );
        file.extend(body);
    }
    file
}

/// The regions and the external files that hold these chunks.
pub(crate) fn regions(folder: &str, chunks: &[Stored]) -> Tree {
    let home = |chunk: &Stored| chunk.0.map(|at| at.div_euclid(32));
    let homes = std::collections::BTreeSet::from_iter(chunks.iter().map(home));
    let regions = homes.into_iter().map(|[x, z]| {
        let bytes = region(chunks.iter().filter(|chunk| home(chunk) == [x, z]));
        (format!("{folder}/r.{x}.{z}.mca"), bytes)
    });
    let externals = chunks.iter().filter(|chunk| chunk.1 >= 128);
    let externals =
        externals.map(|([x, z], _, bytes)| (format!("{folder}/c.{x}.{z}.mcc"), bytes.clone()));
    regions.chain(externals).collect()
}

pub(crate) fn level(data: Tag) -> (String, Vec<u8>) {
    (
        "level.dat".into(),
        compressed(1, &compound([("Data", data)]).to_bytes()),
    )
}

pub(crate) fn spawning_at([x, y, z]: [i32; 3]) -> Tag {
    let fields = [
        ("SpawnX", x),
        ("SpawnY", y),
        ("SpawnZ", z),
        ("DataVersion", 3953),
    ];
    compound(fields.map(|(name, value)| (name, Tag::Int(value))))
}

/// A world with these chunks in its overworld.
pub(crate) fn world(chunks: &[Stored]) -> Tree {
    [
        regions("region", chunks),
        vec![level(spawning_at([0, 64, 0]))],
    ]
    .concat()
}

pub(crate) fn under(folder: &str, tree: &Tree) -> Tree {
    tree.iter()
        .map(|(path, bytes)| (format!("{folder}/{path}"), bytes.clone()))
        .collect()
}

pub(crate) fn write(root: &Path, tree: &Tree) {
    for (path, bytes) in tree {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), bytes).unwrap();
    }
}

pub(crate) fn saved(tree: &Tree) -> TempDir {
    let folder = TempDir::new().unwrap();
    write(folder.path(), tree);
    folder
}

pub(crate) fn zipped(tree: &Tree, method: CompressionMethod) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in tree {
        let options = SimpleFileOptions::default().compression_method(method);
        zip.start_file(path.as_str(), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
