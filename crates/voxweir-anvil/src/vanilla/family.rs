//! Sorts blocks into families that share a shape and a set of keys.

use super::state::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Anvil,
    Banner,
    Bars,
    Bed,
    Bulb,
    Bush,
    Button,
    Campfire,
    Candle,
    CandleCake,
    Carpet,
    Cauldron,
    Chain,
    Chest,
    /// It lies against any of its block's sides, like vines and lichen.
    Clinging,
    Coral,
    CoralFan,
    CoralWallFan,
    Crop,
    Crystal,
    Door,
    Fence,
    Flower,
    Fluid,
    Gate,
    Glass,
    Grate,
    HangingSign,
    Head,
    Ladder,
    Lantern,
    Leaves,
    /// Petals or leaves on the ground.
    Litter,
    Mushroom,
    Pane,
    /// A cube with an axis.
    Pillar,
    Plate,
    Pot,
    Rail,
    Rod,
    Sapling,
    Shelf,
    ShulkerBox,
    Sign,
    Slab,
    Spike,
    Stairs,
    Statue,
    /// A plant that runs from the floor of its block to the top, like kelp.
    Strands,
    /// A plant of two blocks.
    TallPlant,
    Torch,
    Trapdoor,
    /// Blades that rise from the ground, like grass.
    Tuft,
    Unseen,
    Wall,
    WallBanner,
    WallHangingSign,
    WallHead,
    WallSign,
    WallTorch,
    /// A plain cube, or a block that is the only one of its kind.
    Other,
}

use Family::*;

impl Family {
    pub(super) fn of(state: &State) -> Self {
        let id = state.id();
        let by_ending = match id.starts_with("potted_") {
            true => Some(Pot),
            false => Self::by_ending(id).map(|(family, _)| family),
        };
        if state.is_vanilla() {
            return Self::by_name(id).or(by_ending).unwrap_or(Other);
        }
        match by_ending {
            // Mods call both the turf and the plant grass.
            _ if state.gives("snowy") => Other,
            Some(Torch) if state.side("facing").is_some_and(|it| it.axis() != 1) => WallTorch,
            Some(Clinging) if !state.gives_sides() => Strands,
            Some(family) => family,
            None => Self::by_keys(state),
        }
    }

    /// The game's blocks whose endings say nothing, or the wrong thing.
    fn by_name(id: &str) -> Option<Self> {
        Some(match id {
            "air" | "cave_air" | "void_air" | "structure_void" | "barrier" | "light"
            | "moving_piston" => Unseen,
            "water" | "lava" => Fluid,
            "allium" | "azure_bluet" | "blue_orchid" | "cornflower" | "poppy" | "wither_rose"
            | "lily_of_the_valley" | "torchflower" => Flower,
            "tall_grass" | "large_fern" | "tall_seagrass" | "sunflower" | "lilac" | "peony"
            | "rose_bush" | "pitcher_plant" => TallPlant,
            "wheat" | "carrots" | "potatoes" | "beetroots" | "nether_wart" | "melon_stem"
            | "pumpkin_stem" => Crop,
            "kelp"
            | "kelp_plant"
            | "sugar_cane"
            | "cave_vines"
            | "cave_vines_plant"
            | "weeping_vines"
            | "weeping_vines_plant"
            | "twisting_vines"
            | "twisting_vines_plant"
            | "pale_hanging_moss"
            | "big_dripleaf_stem" => Strands,
            "sculk_vein" | "resin_clump" => Clinging,
            "wildflowers" => Litter,
            "mangrove_propagule" => Sapling,
            "pointed_dripstone" => Spike,
            "basalt"
            | "polished_basalt"
            | "deepslate"
            | "infested_deepslate"
            | "bone_block"
            | "hay_block"
            | "bamboo_block"
            | "stripped_bamboo_block"
            | "muddy_mangrove_roots" => Pillar,
            "piston_head"
            | "mangrove_roots"
            | "hanging_roots"
            | "shelf_mushroom"
            | "chorus_flower"
            | "mushroom_stem"
            | "attached_melon_stem"
            | "attached_pumpkin_stem" => Other,
            _ => return None,
        })
    }

    /// The family that the longest known ending gives, and what stands before that ending.
    pub(super) fn by_ending(id: &str) -> Option<(Self, &str)> {
        let starts = id.match_indices(['_', '/']).map(|(at, _)| at + 1);
        [0].into_iter().chain(starts).find_map(|start| {
            Self::of_ending(&id[start..]).map(|family| (family, &id[..start.saturating_sub(1)]))
        })
    }

    fn of_ending(ending: &str) -> Option<Self> {
        Some(match ending {
            "anvil" => Anvil,
            "banner" => Banner,
            "bars" => Bars,
            "bed" => Bed,
            "bulb" => Bulb,
            "bush" | "shrub" => Bush,
            "button" => Button,
            "campfire" => Campfire,
            "candle" => Candle,
            "candle_cake" => CandleCake,
            "carpet" => Carpet,
            "cauldron" => Cauldron,
            "chain" => Chain,
            "chest" => Chest,
            "vine" | "vines" | "lichen" | "ivy" => Clinging,
            "coral" => Coral,
            "coral_fan" => CoralFan,
            "coral_wall_fan" => CoralWallFan,
            "crop" | "crops" => Crop,
            "bud" | "cluster" => Crystal,
            "door" => Door,
            "fence" => Fence,
            "flower" | "tulip" | "daisy" | "dandelion" | "eyeblossom" | "orchid" | "rose" => Flower,
            "fence_gate" => Gate,
            "glass" => Glass,
            "grate" => Grate,
            "hanging_sign" => HangingSign,
            "head" | "skull" => Head,
            "ladder" => Ladder,
            "lantern" => Lantern,
            "leaves" => Leaves,
            "petals" | "litter" => Litter,
            "mushroom" | "fungus" => Mushroom,
            "pane" => Pane,
            "log" | "wood" | "stem" | "hyphae" | "pillar" | "froglight" => Pillar,
            "pressure_plate" => Plate,
            "flower_pot" => Pot,
            "rail" => Rail,
            "rod" => Rod,
            "sapling" => Sapling,
            "shelf" => Shelf,
            "shulker_box" => ShulkerBox,
            "sign" => Sign,
            "slab" => Slab,
            "spike" => Spike,
            "stairs" => Stairs,
            "golem_statue" => Statue,
            "cane" | "reeds" => Strands,
            "torch" => Torch,
            "trapdoor" => Trapdoor,
            "grass" | "seagrass" | "fern" | "roots" | "sprouts" => Tuft,
            "wall" => Wall,
            "wall_banner" => WallBanner,
            "wall_hanging_sign" => WallHangingSign,
            "wall_head" | "wall_skull" => WallHead,
            "wall_sign" => WallSign,
            "wall_torch" => WallTorch,
            "sea_lantern" | "o_lantern" | "double_slab" => Other,
            _ => return None,
        })
    }

    /// Mods build on the game's classes, whose keys show through an unusual name.
    fn by_keys(state: &State) -> Self {
        match (state.get("type"), state.get("half")) {
            ("top" | "bottom", _) => Slab,
            (_, "upper" | "lower") if state.gives("hinge") => Door,
            (_, "top" | "bottom") if state.gives("shape") => Stairs,
            (_, "top" | "bottom") if state.gives("open") => Trapdoor,
            _ if state.gives("in_wall") => Gate,
            _ if state.gives("persistent") => Leaves,
            _ if state.gives("age") => Crop,
            _ => Other,
        }
    }
}
