//! The colours that a biome gives to grass, leaves and water.

use super::Tint;
use super::colour::rgb;
use super::state::words;

/// Grass and foliage, by a word of the biome's name. The first row with such a word applies.
#[rustfmt::skip]
const LAND: &[(&str, [u32; 2])] = &[
    ("pale", [0x7a8474, 0x868e78]),
    ("cherry", [0xb2d864, 0xb2d864]),
    ("dappled autumn autumnal maple", [0xc8923c, 0xd08a30]),
    ("mangrove", [0x6c743c, 0x88ac2c]),
    ("swamp swampland marsh bog bayou wetland", [0x6c743c, 0x687238]),
    ("badlands mesa", [0x94844e, 0x9c824a]),
    ("desert savanna dunes outback wasteland nether crimson warped basalt soul", [0xbcb458, 0xaca430]),
    ("ocean river", [0x8cb870, 0x70a64a]),
    ("stony", [0x92ba6c, 0x76a848]),
    ("snowy frozen ice tundra grove peaks", [0x82b296, 0x62a07a]),
    ("jungle rainforest tropics mushroom", [0x5cc63e, 0x38b614]),
    ("taiga coniferous boreal meadow", [0x86b680, 0x68a462]),
    ("windswept mountain mountains highland", [0x8ab488, 0x6ca26a]),
    ("birch", [0x88ba66, 0x6ca842]),
    ("deep", PLAINS),
    ("dark", [0x547e34, 0x58aa32]),
    ("forest woods woodland wooded", [0x7abe5a, 0x5aac32]),
];
const PLAINS: [u32; 2] = [0x90bc5a, 0x76aa32];

#[rustfmt::skip]
const WATER: &[(&str, u32)] = &[
    ("pale", 0x78889c),
    ("cherry", 0x5eb4ec),
    ("mangrove", 0x3e7a6c),
    ("swamp swampland marsh bog bayou wetland", 0x607a66),
    ("warm tropics", 0x46d0ea),
    ("lukewarm", 0x46aaee),
    ("frozen", 0x3a3ec6),
    ("cold snowy", 0x3e5ad4),
    ("meadow", 0x1a54cc),
];
const PLAIN_WATER: u32 = 0x4078e0;

/// The sRGB colour by which a biome multiplies the grey of a [tinted](super::tint_of) texture.
///
/// It goes by the words of the biome's name, so `snowy_taiga` and a mod's `snowy_fir_clearing` are both
/// cold. A name with no telling word has the colours of plains.
pub fn biome_tint(biome: &str, tint: Tint) -> [u8; 3] {
    let path = biome.split_once(':').map_or(biome, |(_, path)| path);
    rgb(match tint {
        Tint::Grass => by_word(LAND, path).unwrap_or(PLAINS)[0],
        Tint::Foliage => by_word(LAND, path).unwrap_or(PLAINS)[1],
        Tint::Water => by_word(WATER, path).unwrap_or(PLAIN_WATER),
    })
}

fn by_word<T: Copy>(rows: &[(&str, T)], name: &str) -> Option<T> {
    let is_in_name = |word: &str| words(name).any(|own| own.eq_ignore_ascii_case(word));
    let row = rows.iter().find(|row| row.0.split(' ').any(is_in_name));
    row.map(|row| row.1)
}
