//! What else a block's name says of its look.

use voxweir_voxel::{Block, ShapeFace};

use crate::id::Id;

/// A block's name in older and in newer versions of the game.
const RENAMED: [[&str; 2]; 5] = [
    ["grass", "short_grass"],
    ["grass_path", "dirt_path"],
    ["chain", "iron_chain"],
    ["sign", "oak_sign"],
    ["wall_sign", "oak_wall_sign"],
];

/// The name, and then the block's other one, since a world and a pack may be of different ages.
pub(crate) fn names_over_time(id: &Id) -> Vec<Id> {
    let pair = RENAMED
        .iter()
        .find(|pair| id.is_the_game_s() && pair.contains(&id.path()));
    let others = pair
        .into_iter()
        .flatten()
        .filter(|&&name| name != id.path());
    let others = others.filter_map(|name| id.sibling(name));
    [id.clone()].into_iter().chain(others).collect()
}

/// Whether the game tints all of a block's faces.
pub(crate) fn is_tinted(name: &str) -> bool {
    match name {
        "grass" | "short_grass" | "tall_grass" | "fern" | "large_fern" | "bush" | "vine"
        | "sugar_cane" | "lily_pad" | "leaf_litter" | "water" | "bubble_column"
        | "redstone_wire" => true,
        _ if name.ends_with("_leaves") => !["cherry", "azalea", "pale_oak"]
            .iter()
            .any(|it| name.contains(it)),
        _ => name.ends_with("melon_stem") || name.ends_with("pumpkin_stem"),
    }
}

/// What a state may add to the end of a picture's name.
pub(super) fn marks(block: &Block) -> Vec<&'static str> {
    let marks = block.states().flat_map(|state| -> &[&'static str] {
        match state {
            ("lit", "true") => &["_on", "_lit"],
            ("lit", "false") => &["_off"],
            ("powered", "true") => &["_on", "_powered"],
            ("open", "true") => &["_open"],
            ("moisture", "7") => &["_moist"],
            ("honey_level", "5") => &["_honey"],
            ("shape", "north_east" | "north_west" | "south_east" | "south_west") => &["_corner"],
            _ => &[],
        }
    });
    let is_sticky =
        block.base_name().ends_with("sticky_piston") || block.state("type") == Some("sticky");
    marks
        .copied()
        .chain(is_sticky.then_some("_sticky"))
        .collect()
}

/// The rectangles, in sixteenths, that hold a small block's sides and its ends, where its picture is a sheet of parts.
#[derive(Clone, Copy)]
pub(crate) struct Patches([[u8; 4]; 2]);

impl Patches {
    pub(crate) fn put_on(self, face: ShapeFace) -> ShapeFace {
        let patch = self.0[usize::from(face.facing().axis() == 1)];
        face.with_uv(patch.map(|it| f32::from(it) / 16.0))
    }
}

pub(crate) fn patches(name: &str) -> Option<Patches> {
    let is = |kind: &str| {
        name.strip_suffix(kind)
            .is_some_and(|it| it.is_empty() || it.ends_with('_'))
    };
    Some(Patches(match name {
        "sea_lantern" | "jack_o_lantern" => return None,
        "bamboo" => [[0, 0, 2, 16], [13, 0, 15, 2]],
        "end_rod" => [[0, 0, 2, 15], [2, 0, 4, 2]],
        "campfire" | "soul_campfire" => [[0, 0, 16, 4]; 2],
        "sea_pickle" => [[0, 5, 4, 11], [4, 1, 8, 5]],
        "bell" => [[1, 0, 7, 7]; 2],
        _ if name == "flower_pot" || name.starts_with("potted_") => [[5, 10, 11, 16]; 2],
        _ if is("lantern") => [[0, 2, 6, 9], [0, 9, 6, 15]],
        _ if is("candle") => [[0, 8, 2, 14], [0, 6, 2, 8]],
        _ if is("chain") => [[0, 0, 3, 16], [0, 0, 3, 3]],
        _ if is("lightning_rod") => [[0, 4, 2, 16], [0, 0, 4, 4]],
        _ => return None,
    }))
}
