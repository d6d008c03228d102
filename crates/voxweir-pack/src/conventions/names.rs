//! What else a block's name says of its look.

use voxweir_voxel::Block;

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
