//! Which block a numeric id was.

use crate::vanilla::colour::DYES;

const WOODS: [&str; 6] = ["oak", "spruce", "birch", "jungle", "acacia", "dark_oak"];

/// The ids from 0 to 218, ten to a row. A `-` is an id that [`of`] has a rule for. `*` stands for a dye and
/// `%` for a wood. The data chooses those, and chooses among names with `|` between them.
const ROWS: [&str; 22] = [
    "air stone|granite|polished_granite|diorite|polished_diorite|andesite|polished_andesite \
     grass_block dirt|coarse_dirt|podzol cobblestone %_planks %_sapling bedrock water water",
    "lava lava sand|red_sand gravel gold_ore iron_ore coal_ore - - sponge|wet_sponge",
    "glass lapis_ore lapis_block dispenser sandstone|chiseled_sandstone|cut_sandstone note_block \
     red_bed powered_rail detector_rail sticky_piston",
    "cobweb dead_bush|short_grass|fern dead_bush piston piston_head *_wool moving_piston dandelion \
     poppy|blue_orchid|allium|azure_bluet|red_tulip|orange_tulip|white_tulip|pink_tulip|oxeye_daisy \
     brown_mushroom",
    "red_mushroom gold_block iron_block - - bricks tnt bookshelf mossy_cobblestone obsidian",
    "- fire spawner oak_stairs chest redstone_wire diamond_ore diamond_block crafting_table wheat",
    "farmland furnace furnace oak_sign oak_door ladder rail cobblestone_stairs oak_wall_sign lever",
    "stone_pressure_plate iron_door oak_pressure_plate redstone_ore redstone_ore - - stone_button \
     snow ice",
    "snow_block cactus clay sugar_cane jukebox oak_fence carved_pumpkin netherrack soul_sand \
     glowstone",
    "nether_portal jack_o_lantern cake repeater repeater *_stained_glass oak_trapdoor - \
     stone_bricks|mossy_stone_bricks|cracked_stone_bricks|chiseled_stone_bricks \
     brown_mushroom_block",
    "red_mushroom_block iron_bars glass_pane melon pumpkin_stem melon_stem vine oak_fence_gate \
     brick_stairs stone_brick_stairs",
    "mycelium lily_pad nether_bricks nether_brick_fence nether_brick_stairs nether_wart \
     enchanting_table brewing_stand cauldron|water_cauldron|water_cauldron|water_cauldron end_portal",
    "end_portal_frame end_stone dragon_egg redstone_lamp redstone_lamp %_slab %_slab cocoa \
     sandstone_stairs emerald_ore",
    "ender_chest tripwire_hook tripwire emerald_block spruce_stairs birch_stairs jungle_stairs \
     command_block beacon cobblestone_wall|mossy_cobblestone_wall",
    "flower_pot carrots potatoes oak_button - - trapped_chest light_weighted_pressure_plate \
     heavy_weighted_pressure_plate comparator",
    "comparator daylight_detector redstone_block nether_quartz_ore hopper \
     quartz_block|chiseled_quartz_block|quartz_pillar|quartz_pillar|quartz_pillar quartz_stairs \
     activator_rail dropper *_terracotta",
    "*_stained_glass_pane - - acacia_stairs dark_oak_stairs slime_block barrier iron_trapdoor \
     prismarine|prismarine_bricks|dark_prismarine sea_lantern",
    "hay_block *_carpet terracotta coal_block packed_ice - white_banner white_wall_banner \
     daylight_detector red_sandstone|chiseled_red_sandstone|cut_red_sandstone",
    "red_sandstone_stairs red_sandstone_slab red_sandstone_slab spruce_fence_gate birch_fence_gate \
     jungle_fence_gate dark_oak_fence_gate acacia_fence_gate spruce_fence birch_fence",
    "jungle_fence dark_oak_fence acacia_fence spruce_door birch_door jungle_door acacia_door \
     dark_oak_door end_rod chorus_plant",
    "chorus_flower purpur_block purpur_pillar purpur_stairs purpur_slab purpur_slab \
     end_stone_bricks beetroots dirt_path end_gateway",
    "repeating_command_block chain_command_block frosted_ice magma_block nether_wart_block \
     red_nether_bricks bone_block structure_void observer",
];

/// The newest name of the block, without its namespace.
pub(super) fn of(id: u16, data: u8) -> Option<String> {
    let (id, data) = (usize::from(id), usize::from(data));
    let wood = |number: usize| WOODS.get(number).unwrap_or(&WOODS[0]);
    let second_woods = if id > 160 { 4 } else { 0 };
    let on_wall = if (1..=4).contains(&data) { "wall_" } else { "" };
    Some(match (id, data) {
        (17 | 162, 12..) => format!("{}_wood", wood(second_woods + data % 4)),
        (17 | 162, _) => format!("{}_log", wood(second_woods + data % 4)),
        (18 | 161, _) => format!("{}_leaves", wood(second_woods + data % 4)),
        (43, 8) => "smooth_stone".into(),
        (43, 9) => "smooth_sandstone".into(),
        (43, 15) => "smooth_quartz".into(),
        (181, 8) => "smooth_red_sandstone".into(),
        (43 | 44, _) => {
            let stones = "smooth_stone|sandstone|petrified_oak|cobblestone|brick|stone_brick|\
                          nether_brick|quartz";
            format!("{}_slab", choose(stones, data % 8))
        }
        (50, _) => format!("{on_wall}torch"),
        (75 | 76, _) => format!("redstone_{on_wall}torch"),
        (97, 1) => "infested_cobblestone".into(),
        (97, 2..=5) => format!("infested_{}", of(98, data as u8 - 2)?),
        (97, _) => "infested_stone".into(),
        (99 | 100, 10 | 15) => "mushroom_stem".into(),
        (144, 2..=5 | 10..=13) => "skeleton_wall_skull".into(),
        (144, _) => "skeleton_skull".into(),
        (145, _) => choose("anvil|chipped_anvil|damaged_anvil", data / 4).into(),
        // An upper half does not say which plant it is, and grass is the commonest.
        (175, 8..) => "tall_grass".into(),
        (175, _) => choose(
            "sunflower|lilac|tall_grass|large_fern|rose_bush|peony",
            data,
        )
        .into(),
        (219..=234, _) => format!("{}_shulker_box", DYES[id - 219].0),
        (235..=250, _) => format!("{}_glazed_terracotta", DYES[id - 235].0),
        (251, _) => format!("{}_concrete", DYES[data].0),
        (252, _) => format!("{}_concrete_powder", DYES[data].0),
        (255, _) => "structure_block".into(),
        _ => {
            let names = ROWS.get(id / 10)?.split(' ').nth(id % 10)?;
            (choose(names, data).replace('*', DYES[data].0)).replace('%', wood(data % 8))
        }
    })
}

/// One of the words with `|` between them. As in the game, a number past the last gives the first.
pub(super) fn choose(words: &str, number: usize) -> &str {
    let word = |number| words.split('|').nth(number);
    word(number).or(word(0)).unwrap_or(words)
}
