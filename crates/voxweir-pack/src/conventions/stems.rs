//! From a block's name to the names that its pictures start with.

use voxweir_voxel::Block;

/// Endings of blocks that are cut from a material, the longer of two that end alike first.
const CUTS: [&str; 11] = [
    "_slab",
    "_stairs",
    "_wall",
    "_fence",
    "_fence_gate",
    "_button",
    "_pressure_plate",
    "_hanging_sign",
    "_sign",
    "_pane",
    "_carpet",
];

/// The stems to try in turn. One that starts with `=` is a whole name, for every side.
pub(super) fn stems(name: &str, block: &Block) -> Vec<String> {
    if let (Some(way), Some(part)) = (block.state("vertical_direction"), block.state("thickness")) {
        return vec![format!("={name}_{way}_{part}")];
    }
    let name = name
        .trim_start_matches("waxed_")
        .trim_start_matches("infested_");
    // What hangs on a wall has the pictures of what stands on the ground.
    let name = name.replace("_wall_", "_");
    let name = name.strip_prefix("wall_").unwrap_or(&name);
    let mut stems = whole_block(name);
    if let Some(material) = CUTS.iter().find_map(|cut| name.strip_suffix(cut)) {
        // A pack's picture of the cut's own name was drawn for a model of its own.
        stems.clear();
        let material = match material {
            "light_weighted" => "gold",
            "heavy_weighted" => "iron",
            "petrified_oak" => "oak",
            _ => material,
        };
        for ending in ["_planks", "_wool", "s", "_block", ""] {
            stems.extend(whole_block(&format!("{material}{ending}")));
        }
        stems.push(name.into());
    }
    stems
}

fn whole_block(name: &str) -> Vec<String> {
    let swap = |ending, other| Some(format!("={}{other}", name.strip_suffix(ending)?));
    let irregular = match name {
        "water" | "bubble_column" => "=water_still",
        "lava" => "=lava_still",
        "fire" => "=fire_0",
        "soul_fire" => "=soul_fire_0",
        "smooth_sandstone" => "=sandstone_top",
        "smooth_red_sandstone" => "=red_sandstone_top",
        "smooth_quartz" => "=quartz_block_bottom",
        "redstone_wire" => "=redstone_dust_line0",
        "bamboo" => "=bamboo_stalk",
        "bamboo_sapling" => "=bamboo_stage0",
        "campfire" | "soul_campfire" => "=campfire_log",
        "chest" | "trapped_chest" => "=oak_planks",
        "ender_chest" => "=obsidian",
        "decorated_pot" => "=terracotta",
        "lever" => "=cobblestone",
        "brewing_stand" => "=brewing_stand_base",
        "sticky_piston" | "piston_head" => "piston",
        _ if name.starts_with("potted_") => "=flower_pot",
        _ if name.ends_with("_cauldron") => "cauldron",
        _ if name.ends_with("candle_cake") => "cake",
        _ => "",
    };
    let mut stems = Vec::from_iter((!irregular.is_empty()).then(|| irregular.to_owned()));
    stems.push(name.into());
    stems.extend(name.strip_suffix("_block").map(str::to_owned));
    for (ending, other) in [
        ("_wood", "_log"),
        ("_hyphae", "_stem"),
        ("_bed", "_wool"),
        ("_banner", "_wool"),
    ] {
        stems.extend(swap(ending, other));
    }
    stems
}

/// The pictures of other blocks that a block uses where it has none of its own.
pub(super) struct Borrowings {
    /// This one is used even so. The picture of the block's own name is then its top, or its front if it is carved.
    pub(super) side: Option<&'static str>,
    pub(super) top: Option<&'static str>,
    pub(super) bottom: Option<&'static str>,
    pub(super) is_carved: bool,
}

impl Borrowings {
    pub(super) fn of(stem: &str, block: &Block) -> Self {
        let is_snowy = block.state("snowy") == Some("true");
        let (side, top, bottom) = match stem {
            "grass_block" | "podzol" | "mycelium" if is_snowy => ("grass_block_snow", "", "dirt"),
            "grass_block" | "podzol" | "mycelium" | "dirt_path" | "grass_path" => ("", "", "dirt"),
            "farmland" => ("dirt", "", "dirt"),
            "crimson_nylium" => ("", "crimson_nylium", "netherrack"),
            "warped_nylium" => ("", "warped_nylium", "netherrack"),
            "carved_pumpkin" | "jack_o_lantern" => ("pumpkin_side", "pumpkin_top", ""),
            "dispenser" | "dropper" => ("furnace_side", "furnace_top", ""),
            "bookshelf" => ("", "oak_planks", ""),
            "crafting_table" => ("", "", "oak_planks"),
            "cut_sandstone" | "chiseled_sandstone" => ("", "sandstone_top", ""),
            "cut_red_sandstone" | "chiseled_red_sandstone" => ("", "red_sandstone_top", ""),
            "end_portal_frame" => ("", "", "end_stone"),
            _ => ("", "", ""),
        };
        let [side, top, bottom] = [side, top, bottom].map(|it| (!it.is_empty()).then_some(it));
        let is_carved = side == Some("pumpkin_side");
        Self {
            side,
            top,
            bottom,
            is_carved,
        }
    }
}
