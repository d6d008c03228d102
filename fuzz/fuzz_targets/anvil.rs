//! Minecraft's regions, compressions, NBT and block names: no panic, and bounded memory.

#![no_main]

use std::io::Cursor;

use arbitrary::Arbitrary;
use voxweir_anvil::limits::MAX_NBT_BYTES;
use voxweir_anvil::{Biomes, Decoder, RegionFile, SECTION_VOLUME, StoredChunk, vanilla};
use voxweir_fuzz::with_peak_bytes;
use voxweir_voxel::{BlockPos, VoxelPos};

/// The names that the reader looks for.
const NAMES: &str = "Level Status DataVersion xPos zPos sections Sections Y block_states palette data Palette BlockStates \
    Blocks Add Data Name id Properties properties biomes Biomes SkyLight BlockLight isLightOn below_zero_retrogen \
    target_status full minecraft:full heightmaps stone oak_stairs facing waterlogged true";

#[derive(Arbitrary, Debug)]
enum Input<'a> {
    /// The first slot's entry, and all that follows the header.
    Region([u8; 4], &'a [u8]),
    Compressed(u8, &'a [u8]),
    /// Well-formed NBT of any shape.
    Tree(Vec<(Name, Tag)>),
    /// A finished chunk, so that it reaches the sections.
    Sections(u16, Vec<Section>),
    State(&'a str),
    Attachment(&'a [u8]),
}

#[derive(Arbitrary, Debug)]
struct Section {
    y: i8,
    palette: Vec<(Name, Vec<(Name, Name)>)>,
    /// How many longs, and what each is.
    data: (u16, u64),
    others: Vec<(Name, Tag)>,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
struct Name(u8);

#[derive(Arbitrary, Debug)]
enum Tag {
    Byte(u8),
    Int(i32),
    /// A length in units of 256, and what fills it.
    Bytes(u8, u8),
    Ints(u8, i32),
    Longs(u16, u64),
    Text(Name),
    List(Vec<Tag>),
    Compound(Vec<(Name, Tag)>),
}

impl Name {
    fn of(word: &str) -> Self {
        Self(NAMES.split(' ').position(|it| it == word).unwrap() as u8)
    }

    fn bytes(self) -> Vec<u8> {
        let word = NAMES.split(' ').cycle().nth(self.0.into()).unwrap();
        [&(word.len() as u16).to_be_bytes(), word.as_bytes()].concat()
    }
}

impl Tag {
    /// Its type's number, and its payload.
    fn encode(&self) -> (u8, Vec<u8>) {
        let repeated = |count: usize, item: &[u8]| {
            [&(count as u32).to_be_bytes(), &item.repeat(count)[..]].concat()
        };
        match self {
            Self::Byte(byte) => (1, vec![*byte]),
            Self::Int(int) => (3, int.to_be_bytes().into()),
            Self::Bytes(length, byte) => (7, repeated(usize::from(length % 20) * 256, &[*byte])),
            Self::Ints(length, int) => (
                11,
                repeated(usize::from(length % 8) * 256, &int.to_be_bytes()),
            ),
            Self::Longs(length, long) => (
                12,
                repeated(usize::from(length % 1100), &long.to_be_bytes()),
            ),
            Self::Text(name) => (8, name.bytes()),
            Self::List(items) => {
                let mut items = Vec::from_iter(items.iter().map(Self::encode));
                let kind = items.first().map_or(0, |first| first.0);
                items.retain(|item| item.0 == kind);
                let head = [kind].into_iter().chain((items.len() as u32).to_be_bytes());
                (
                    9,
                    head.chain(items.into_iter().flat_map(|item| item.1))
                        .collect(),
                )
            }
            Self::Compound(fields) => {
                let field = |(name, tag): &(Name, Tag)| {
                    let (kind, payload) = tag.encode();
                    [vec![kind], name.bytes(), payload].concat()
                };
                (10, fields.iter().flat_map(field).chain([0]).collect())
            }
        }
    }

    fn of<const N: usize>(fields: [(&str, Self); N]) -> Vec<(Name, Self)> {
        fields.map(|(name, tag)| (Name::of(name), tag)).into()
    }
}

impl Section {
    fn into_tag(self) -> Tag {
        let state = |(name, keys): (Name, Vec<(Name, Name)>)| {
            let keys = keys.into_iter().map(|(key, value)| (key, Tag::Text(value)));
            Tag::Compound(Tag::of([
                ("Name", Tag::Text(name)),
                ("Properties", Tag::Compound(keys.collect())),
            ]))
        };
        let palette = Tag::List(self.palette.into_iter().map(state).collect());
        let blocks = Tag::of([
            ("palette", palette),
            ("data", Tag::Longs(self.data.0, self.data.1)),
        ]);
        let mut fields = Tag::of([
            ("Y", Tag::Byte(self.y as u8)),
            ("block_states", Tag::Compound(blocks)),
        ]);
        fields.extend(self.others);
        Tag::Compound(fields)
    }
}

/// Whatever is accepted must be readable throughout.
fn decode(stored: &StoredChunk) {
    let mut decoder = Decoder::new();
    if let Ok(Some(chunk)) = decoder.decode(stored) {
        for section in chunk.sections() {
            let entries = section.palette().len();
            assert!((0..SECTION_VOLUME).all(|block| section.indices().get(block) < entries));
            let corner = BlockPos::new(15, section.y() * 16 + 15, 15);
            let _ = (chunk.block(corner), chunk.biome(corner));
        }
    }
    let _ = decoder.decode_light(stored);
}

fn decode_tree(fields: Vec<(Name, Tag)>) {
    let bytes = [vec![10, 0, 0], Tag::Compound(fields).encode().1].concat();
    decode(&StoredChunk::new(3, bytes));
}

fn read(input: Input<'_>) {
    match input {
        Input::Region(entry, sectors) => {
            let file = [&entry, &[0; 8188][..], sectors].concat();
            if let Ok(Some(stored)) = RegionFile::new(Cursor::new(file)).read(0) {
                decode(&stored);
            }
        }
        Input::Compressed(kind, bytes) => decode(&StoredChunk::new(kind, bytes.into())),
        Input::Tree(fields) => decode_tree(fields),
        Input::Sections(version, sections) => decode_tree(Tag::of([
            ("DataVersion", Tag::Int(version.into())),
            ("Status", Tag::Text(Name::of("full"))),
            (
                "sections",
                Tag::List(sections.into_iter().map(Section::into_tag).collect()),
            ),
        ])),
        Input::State(name) => {
            let name = vanilla::block(name).name().to_owned();
            let tinted = vanilla::in_biome(&name, "swamp");
            let _ = (
                vanilla::block(&tinted),
                vanilla::untinted(&tinted),
                vanilla::default_state(&name),
            );
        }
        Input::Attachment(bytes) => {
            let bytes = [b"biomes\x01", bytes].concat();
            if let Some(biomes) = Biomes::from_bytes(&bytes) {
                VoxelPos::all().for_each(|voxel| _ = biomes.at(voxel));
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let ((), peak) = with_peak_bytes(|| read(input));
    assert!(peak <= 3 * MAX_NBT_BYTES as u64, "it took {peak} bytes");
});
