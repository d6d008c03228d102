//! Positions, keys and blocks, each of which is checked as it is read.

use serde::{Deserialize, Serialize};
use voxweir_voxel::{Block, BlockPos, COORDINATE_LIMIT, ChunkKey, LookDecoder, MAX_LEVEL, Opacity};

/// A block within the coordinate limit.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "[i32; 3]", into = "[i32; 3]")]
pub(crate) struct Place(pub(crate) BlockPos);

impl TryFrom<[i32; 3]> for Place {
    type Error = &'static str;

    fn try_from(coordinates: [i32; 3]) -> Result<Self, Self::Error> {
        let position = Some(BlockPos::from(coordinates)).filter(|it| it.is_within_limit());
        position
            .map(Self)
            .ok_or("a block is past the coordinate limit")
    }
}

impl From<Place> for [i32; 3] {
    fn from(place: Place) -> Self {
        place.0.to_array()
    }
}

/// A chunk that has some blocks within the coordinate limit.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "(u8, [i32; 3])", into = "(u8, [i32; 3])")]
pub(crate) struct Key(pub(crate) ChunkKey);

impl Key {
    pub(crate) fn checked(level: u8, coordinates: [i32; 3]) -> Option<Self> {
        let most = (level <= MAX_LEVEL).then(|| COORDINATE_LIMIT >> (5 + level))?;
        let is_inside = coordinates.iter().all(|it| (-most..=most).contains(it));
        is_inside.then(|| Self(ChunkKey::new(level, coordinates)))
    }
}

impl TryFrom<(u8, [i32; 3])> for Key {
    type Error = &'static str;

    fn try_from((level, coordinates): (u8, [i32; 3])) -> Result<Self, Self::Error> {
        Self::checked(level, coordinates).ok_or("a chunk is past the coordinate limit")
    }
}

impl From<Key> for (u8, [i32; 3]) {
    fn from(key: Key) -> Self {
        (key.0.level(), key.0.coords())
    }
}

/// Full-detail chunks, each as its step from the one before. Neighbours take three bytes each.
#[derive(Serialize, Deserialize)]
pub(crate) struct Keys(Vec<[i32; 3]>);

impl Keys {
    pub(crate) fn pack(keys: &[ChunkKey]) -> Self {
        let step = |last: &mut [i32; 3], key: &ChunkKey| {
            let (old, new) = (std::mem::replace(last, key.coords()), key.coords());
            Some([0, 1, 2].map(|axis| new[axis].wrapping_sub(old[axis])))
        };
        Self(keys.iter().scan([0; 3], step).collect())
    }

    pub(crate) fn unpack(self) -> Option<Vec<ChunkKey>> {
        let mut last = [0_i32; 3];
        let key = |step: [i32; 3]| {
            last = [0, 1, 2].map(|axis| last[axis].wrapping_add(step[axis]));
            Some(Key::checked(0, last)?.0)
        };
        self.0.into_iter().map(key).collect()
    }
}

/// A kind of block.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Look {
    pub(crate) name: String,
    colour: [u8; 4],
    opacity: u8,
    pub(crate) rest: Vec<u8>,
}

const OPACITIES: [Opacity; 3] = [Opacity::Invisible, Opacity::Translucent, Opacity::Opaque];

impl Look {
    pub(crate) fn of(block: &Block) -> Self {
        Self {
            name: block.name().into(),
            colour: block.colour(),
            opacity: OPACITIES
                .iter()
                .take_while(|&&it| it != block.opacity())
                .count() as u8,
            rest: block.look_bytes(),
        }
    }

    pub(crate) fn to_block(&self, decoder: &mut LookDecoder) -> Option<Block> {
        let opacity = *OPACITIES.get(usize::from(self.opacity))?;
        decoder.decode(Block::plain(&self.name, self.colour, opacity), &self.rest)
    }
}

/// Exactly `length` bytes, or nothing.
pub(super) fn decompress(bytes: &[u8], length: usize) -> Option<Vec<u8>> {
    (lz4_flex::block::decompress(bytes, length).ok()).filter(|plain| plain.len() == length)
}

pub(super) fn compress_numbers(numbers: impl Iterator<Item = u16>) -> Vec<u8> {
    lz4_flex::block::compress(&Vec::from_iter(numbers.flat_map(u16::to_le_bytes)))
}

pub(super) fn decompress_numbers(bytes: &[u8], count: usize) -> Option<Vec<u16>> {
    let plain = decompress(bytes, count.checked_mul(2)?)?;
    Some(
        plain
            .as_chunks()
            .0
            .iter()
            .map(|&pair| u16::from_le_bytes(pair))
            .collect(),
    )
}
