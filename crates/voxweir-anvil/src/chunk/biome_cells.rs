//! A game chunk's biomes, of any version, in cells of 4³ blocks.

use super::outline::{NumericBiomes, Outline, SectionOutline};
use super::states::with_namespace;
use super::unpack::Packing;
use crate::biomes::MAX_NAME_BYTES;
use crate::nbt::STRING;
use crate::vanilla;

/// The cells of a section, in the order `x + 4 * z + 16 * y`.
pub(crate) const CELLS: usize = 64;

/// A cell whose biome is missing or makes no sense. That is no reason to lose the blocks.
const UNKNOWN: u8 = u8::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct BiomeCells {
    names: Vec<String>,
    /// Each section's height and its cells' places in `names`, in order of height.
    sections: Vec<(i32, [u8; CELLS])>,
}

/// Numbers each distinct key as it is met, and names it once.
struct Numbering<K> {
    keys: Vec<K>,
    names: Vec<String>,
}

impl<K: PartialEq> Numbering<K> {
    fn new() -> Self {
        Self {
            keys: Vec::new(),
            names: Vec::new(),
        }
    }

    fn place(&mut self, key: K, name: impl FnOnce() -> Option<String>) -> u8 {
        if let Some(place) = self.keys.iter().position(|known| *known == key) {
            return place as u8;
        }
        let has_room = self.keys.len() < UNKNOWN.into();
        let name = has_room.then(name).flatten();
        name.filter(|name| name.len() <= MAX_NAME_BYTES)
            .map_or(UNKNOWN, |name| {
                self.keys.push(key);
                self.names.push(name);
                self.keys.len() as u8 - 1
            })
    }
}

impl BiomeCells {
    pub(super) fn of(outline: &Outline<'_>) -> Self {
        match outline.numeric_biomes {
            // 255 marks a column that the game has yet to work out.
            NumericBiomes::Bytes(ids) => Self::numeric(ids.len(), |at| match ids[at] {
                u8::MAX => -1,
                id => id.into(),
            }),
            NumericBiomes::Ints(ids) => Self::numeric(ids.len(), |at| i32::from_be_bytes(ids[at])),
            NumericBiomes::None => {
                let mut numbering = Numbering::new();
                let cells = |it| paletted(outline, it, &mut numbering);
                Self {
                    sections: outline.sections.iter().filter_map(cells).collect(),
                    names: numbering.names,
                }
            }
        }
    }

    fn numeric(count: usize, id_at: impl Fn(usize) -> i32) -> Self {
        let mut numbering = Numbering::new();
        let mut place = |at: usize| {
            let id = id_at(at);
            numbering.place(id, || match vanilla::numeric_biome(id) {
                Some(name) => with_namespace(name.as_bytes()),
                None => (id >= 0).then(|| format!("legacy:biome_{id}")),
            })
        };
        let sections = match count {
            // One for each column of blocks. A cell takes the one in its middle, as the game's upgrade does.
            256 => {
                let middle = |cell: usize| cell % 4 * 4 + 2 + 16 * (cell / 4 % 4 * 4 + 2);
                vec![(0, std::array::from_fn(|cell| place(middle(cell))))]
            }
            // The array does not say where it starts. The early snapshots of 1.18 are 384 blocks high.
            ..=16_384 if count.is_multiple_of(CELLS) => {
                let bottom = if count == 24 * CELLS { -4 } else { 0 };
                let cells = |at: usize| std::array::from_fn(|cell| place(at * CELLS + cell));
                (bottom..).zip((0..count / CELLS).map(cells)).collect()
            }
            _ => Vec::new(),
        };
        let names = numbering.names;
        Self { names, sections }
    }

    /// The cells of the section at this height, or of the nearest that has any.
    pub(crate) fn near(&self, y: i32) -> Option<&[u8; CELLS]> {
        let at = self.sections.partition_point(|section| section.0 < y);
        let section = self.sections.get(at).or(self.sections.last());
        section.map(|(_, cells)| cells)
    }

    pub(crate) fn name(&self, place: u8) -> Option<&str> {
        self.names.get(usize::from(place)).map(String::as_str)
    }
}

fn paletted<'a>(
    outline: &Outline<'a>,
    section: &SectionOutline<'_>,
    numbering: &mut Numbering<&'a [u8]>,
) -> Option<(i32, [u8; CELLS])> {
    let (entries, longs) = (outline.entries(&section.biomes), section.biomes.longs);
    if section.biomes.tag != STRING || entries.len() > CELLS {
        return None;
    }
    let mut places = [UNKNOWN; CELLS];
    for (place, entry) in places.iter_mut().zip(entries) {
        *place = numbering.place(entry, || with_namespace(&entry[2..]));
    }
    if entries.len() == 1 {
        return Some((section.y, [places[0]; CELLS]));
    }
    let mut indices = [0; CELLS];
    Packing::find(CELLS, longs.len(), entries.len(), 1, outline.version)?
        .unpack(longs, &mut indices);
    let place = |index: u16| places.get(usize::from(index)).copied().unwrap_or(UNKNOWN);
    Some((section.y, indices.map(place)))
}
