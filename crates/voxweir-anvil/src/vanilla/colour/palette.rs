//! The colours that the rules start from, in sRGB. Names that share a row share its colour.

type Table = &'static [(&'static str, u32)];

/// In the order of their numbers before 1.13.
#[rustfmt::skip]
pub(in crate::vanilla) const DYES: Table = &[
    ("white", 0xeceeee), ("orange", 0xee7818), ("magenta", 0xbc46b4), ("light_blue", 0x3eacdc),
    ("yellow", 0xf6c62c), ("lime", 0x72ba1e), ("pink", 0xee8eac), ("gray", 0x42464a),
    ("light_gray", 0x909088), ("cyan", 0x188a92), ("purple", 0x7a2cac), ("blue", 0x363ca0),
    ("brown", 0x74482a), ("green", 0x566e1e), ("red", 0xa42824), ("black", 0x18181c),
];

/// Planks, bark and leaves.
#[rustfmt::skip]
pub(super) const WOODS: &[(&str, [u32; 3])] = &[
    ("oak", [0xa68450, 0x6c5434, 0x4a7a24]),
    ("spruce", [0x745632, 0x3e2a16, 0x345636]),
    ("birch", [0xc6b47c, 0xd6d4cc, 0x567438]),
    ("jungle", [0xa27452, 0x58461e, 0x44801c]),
    ("acacia", [0xaa5c34, 0x686058, 0x62801e]),
    ("dark_oak", [0x442c16, 0x3a2c1a, 0x36601c]),
    ("mangrove", [0x763632, 0x54422a, 0x4a7c2a]),
    ("cherry", [0xe2b4ac, 0x38222c, 0xe8aec6]),
    ("pale_oak", [0xe4dad6, 0x5a504c, 0x767c72]),
    ("poplar", [0x9a8c80, 0x523e2c, 0xc0702a]),
    ("bamboo", [0xc4b052, 0x7e903a, 0x5c8c24]),
    ("crimson", [0x68324a, 0x5e1c22, 0x7a0c0c]),
    ("warped", [0x2c6a66, 0x3a3c50, 0x187a7c]),
];

#[rustfmt::skip]
pub(super) const COPPER_AGES: Table = &[
    ("exposed", 0xa27e6a), ("weathered", 0x6e9a70), ("oxidized", 0x54a488),
];

#[rustfmt::skip]
pub(super) const CORALS: Table = &[
    ("tube", 0x3458d0), ("brain", 0xd05ca0), ("bubble", 0xa41ea4), ("fire", 0xa82630), ("horn", 0xd8c644),
];

/// The flecks in an ore.
#[rustfmt::skip]
pub(super) const ORES: Table = &[
    ("coal", 0x141414), ("iron", 0xe0ac88), ("copper", 0xd8784a), ("gold", 0xffd830), ("redstone", 0xf01010),
    ("lapis", 0x1848d8), ("diamond", 0x50f0e8), ("emerald", 0x18e060), ("quartz", 0xf0e8e0),
];

/// What slabs, walls, bricks and plain blocks are made of.
#[rustfmt::skip]
pub(super) const MATERIALS: Table = &[
    // Rock.
    ("stone", 0x7e7e80), ("smooth_stone", 0xa0a0a0), ("cobblestone", 0x767676), ("granite", 0x986856),
    ("diorite", 0xbebebe), ("andesite", 0x88888a), ("deepslate", 0x505054), ("tuff", 0x6c6e66),
    ("calcite", 0xe0e0dc), ("dripstone", 0x886c5c), ("bedrock", 0x4c4c4c), ("obsidian", 0x161020),
    ("sandstone", 0xdacea0), ("red_sandstone", 0xb86420), ("sulfur", 0xc4b460), ("cinnabar", 0x9c4a44),
    ("prismarine", 0x62a296), ("dark_prismarine", 0x345c4c), ("amethyst", 0x8862c0),
    // The other dimensions' rock.
    ("netherrack", 0x662828), ("nether_brick", 0x30181c), ("red_nether_brick", 0x480a0c), ("basalt", 0x4e4e54),
    ("blackstone", 0x2c262c), ("quartz", 0xece6de), ("magma", 0x94401c), ("glowstone", 0xe8bc6c),
    ("end_stone", 0xdcdea0), ("purpur", 0xaa7eaa),
    // Earth and weather.
    ("dirt", 0x866044), ("sand", 0xdcd0a2), ("red_sand", 0xbe6822), ("gravel", 0x84807e), ("clay", 0xa0a6b4),
    ("mud", 0x3c3a3e), ("packed_mud mud_brick", 0x8c6a50), ("terracotta", 0x985e44), ("brick bricks", 0x98604f),
    ("snow powder_snow", 0xf4f8fa), ("ice frosted_ice", 0x94b8fa), ("packed_ice", 0x8eb4f6), ("blue_ice", 0x74a6fa),
    // Metals and gems.
    ("iron", 0xd8d8d8), ("gold", 0xf4d040), ("copper", 0xc06c50), ("netherite", 0x443e40), ("coal", 0x141414),
    ("diamond", 0x66e8e0), ("emerald", 0x2cc85a), ("lapis", 0x20448e), ("redstone", 0xb01a08), ("raw_iron", 0xa8886c),
    // What grows, or is made by creatures.
    ("moss", 0x5a6e2e), ("pale_moss", 0x6c7268), ("hay straw", 0xb49622), ("dried_kelp", 0x323c28), ("bone", 0xe0dcc8),
    ("slime", 0x72c05c), ("honey", 0xf8b838), ("honeycomb", 0xe49420), ("resin", 0xd45e1a), ("sculk", 0x0e2028),
];

/// Blocks with a colour of their own. A tinted block's is for a mod's block of the same name.
#[rustfmt::skip]
pub(super) const THINGS: Table = &[
    // Ground.
    ("grass_block", 0x688640), ("coarse_dirt rooted_dirt", 0x7c5a3e), ("farmland", 0x8c6442), ("dirt_path", 0x967c44),
    ("podzol", 0x5e401c), ("mycelium", 0x706268), ("soul_sand soul_soil", 0x503e32), ("crimson_nylium", 0x842020),
    ("warped_nylium", 0x2c7466), ("ancient_debris", 0x60443a), ("gilded_blackstone", 0x42321f),
    ("crying_obsidian", 0x34106c), ("reinforced_deepslate", 0x545850), ("budding_amethyst", 0x8058b8),
    ("pointed_dripstone", 0x846858), ("potent_sulfur", 0xd6d264),
    ("water", 0x3666be), ("bubble_column", 0xb0d0f8), ("lava", 0xf06c14), ("fire", 0xf8962c),
    ("glass", 0xc8e2e8), ("tinted_glass", 0x2c2630),
    ("air cave_air void_air structure_void barrier light moving_piston", 0xe8e4d8),

    // Green plants.
    ("short_grass tall_grass fern large_fern bush vine", 0x5e7c3a), ("sugar_cane", 0x90bc5a),
    ("seagrass tall_seagrass", 0x347c1c), ("kelp kelp_plant", 0x56822c), ("sea_pickle", 0x7c8c3c),
    ("lily_pad", 0x24702c), ("cactus", 0x56802c), ("bamboo bamboo_sapling", 0x60901c), ("bamboo_block", 0x7e903a),
    ("stripped_bamboo_block", 0xc4b052), ("big_dripleaf big_dripleaf_stem small_dripleaf", 0x6c8e34),
    ("azalea azalea_leaves", 0x5e782e), ("flowering_azalea flowering_azalea_leaves", 0x74744a),
    ("cave_vines cave_vines_plant", 0x5a6e2a), ("mangrove_propagule", 0x62a852), ("firefly_bush", 0x5c5c2c),
    ("glow_lichen", 0x72887c), ("pale_hanging_moss", 0x70786c), ("sweet_berry_bush", 0x445634),
    // Dry and autumn plants.
    ("dead_bush hanging_roots", 0x7c5630), ("short_dry_grass tall_dry_grass", 0xbea26e), ("leaf_litter", 0x86582e),
    ("mangrove_roots muddy_mangrove_roots", 0x4a3c2a), ("creaking_heart", 0x56463e), ("red_shrub", 0x842a1a),
    ("red_poplar_leaves", 0xa03028), ("orange_poplar_leaves", 0xc45c1c), ("yellow_poplar_leaves", 0xdc962c),
    // Flowers.
    ("dandelion sunflower wildflowers", 0xf4d438), ("golden_dandelion", 0xe8ac28), ("poppy rose_bush", 0xc82c28),
    ("blue_orchid", 0x30a8ec), ("cornflower", 0x5072e0), ("allium lilac", 0xba84dc), ("pitcher_plant", 0x7a8cc4),
    ("azure_bluet oxeye_daisy lily_of_the_valley", 0xe4e8dc), ("wither_rose", 0x2a2820),
    ("peony pink_petals spore_blossom cactus_flower", 0xe8a0cc), ("torchflower open_eyeblossom", 0xec8c28),
    ("closed_eyeblossom", 0x706870),
    // Crops.
    ("wheat", 0xc4a844), ("carrots potatoes beetroots torchflower_crop pitcher_crop", 0x48902c),
    ("melon_stem pumpkin_stem attached_melon_stem attached_pumpkin_stem", 0x8c9828), ("melon", 0x70921e),
    ("pumpkin carved_pumpkin", 0xc87618), ("cocoa", 0x9c5c28),
    // Fungi, and the other dimensions' plants.
    ("brown_mushroom brown_mushroom_block", 0x987254), ("red_mushroom red_mushroom_block", 0xc8302c),
    ("mushroom_stem", 0xccc4b8), ("shelf_mushroom", 0xb87c4c), ("nether_wart nether_wart_block", 0x780c0e),
    ("crimson_fungus crimson_roots weeping_vines weeping_vines_plant", 0x8c1820), ("warped_wart_block", 0x187a7c),
    ("warped_fungus warped_roots nether_sprouts twisting_vines twisting_vines_plant", 0x169482),
    ("chorus_plant", 0x5e3a5e), ("chorus_flower", 0x987a98),

    // Lights.
    ("torch lantern", 0xffc860), ("campfire", 0xe08834), ("jack_o_lantern", 0xec9c2c), ("shroomlight", 0xf49848),
    ("soul_torch soul_lantern soul_campfire soul_fire", 0x5cd0dc), ("copper_torch", 0x98e888),
    ("redstone_torch", 0xf03818), ("redstone_lamp", 0x60381e), ("candle", 0xe8cc9c), ("end_rod", 0xf0e8dc),
    ("sea_lantern", 0xb4d4c8), ("beacon", 0x80e0d8), ("conduit", 0xa08c70), ("ochre_froglight", 0xf8ecb8),
    ("verdant_froglight", 0xd8f0d4), ("pearlescent_froglight", 0xf0e0ec), ("nether_portal", 0x6c14d0),
    ("end_portal end_gateway", 0x0a1418), ("respawn_anchor", 0x38185c),

    // Wooden things.
    ("chest trapped_chest", 0xa0722c), ("barrel composter", 0x7e5a32), ("ladder lever tripwire_hook", 0x86683c),
    ("crafting_table cartography_table loom", 0x825a36), ("fletching_table lectern beehive", 0xb8985e),
    ("bookshelf chiseled_bookshelf", 0x82603e), ("jukebox note_block", 0x5c3c2a), ("bee_nest", 0xcca24c),
    ("scaffolding", 0xb89450), ("daylight_detector", 0x867860), ("piston_head", 0x9c8056),
    // Stone and metal things.
    ("furnace dispenser dropper piston stonecutter crafter", 0x70706e), ("sticky_piston", 0x6c7c62),
    ("blast_furnace smoker observer", 0x565452), ("grindstone lodestone iron_bars", 0x8c8e90),
    ("anvil chipped_anvil damaged_anvil hopper smithing_table heavy_core", 0x46464a), ("iron_chain", 0x3a404e),
    ("cauldron", 0x4a4a4c), ("water_cauldron", 0x46526a), ("lava_cauldron", 0x7c5038), ("powder_snow_cauldron", 0x747678),
    ("bell light_weighted_pressure_plate", 0xf0cc48), ("heavy_weighted_pressure_plate", 0xd8d8d8),
    ("lightning_rod", 0xc06c50), ("brewing_stand", 0x7c6a54), ("repeater comparator", 0xa49896),
    ("rail", 0x867c6c), ("powered_rail", 0xa88444), ("detector_rail activator_rail", 0x806458),
    ("redstone_wire", 0x500404), ("tripwire cobweb", 0xdce0e2), ("tnt", 0xb84434), ("target", 0xe2b0a0),
    ("flower_pot decorated_pot", 0x844a38), ("cake candle_cake", 0xf0dcc8), ("enchanting_table", 0x742c38),
    // What is found.
    ("spawner trial_spawner vault", 0x30404e), ("ender_chest", 0x24383a), ("end_portal_frame", 0x5c7a62),
    ("shulker_box", 0x8c628c), ("sponge", 0xc6c24c), ("wet_sponge", 0xa8b246), ("resin_clump", 0xdc6a1c),
    ("sculk_vein sculk_sensor calibrated_sculk_sensor", 0x0c4452), ("sculk_catalyst sculk_shrieker", 0x3c5450),
    ("dragon_egg dragon_head", 0x16101a), ("turtle_egg", 0xe4e2c4), ("sniffer_egg", 0x8a5a40), ("frogspawn", 0x6c6258),
    ("dried_ghast skeleton_skull", 0xbcbab6), ("wither_skeleton_skull", 0x2c2c2c), ("zombie_head", 0x4a7436),
    ("creeper_head", 0x62b056), ("player_head", 0x96684c), ("piglin_head", 0xdc9c78),
    // Map makers' blocks.
    ("command_block", 0xb48868), ("chain_command_block", 0x84a494), ("repeating_command_block", 0x8070b0),
    ("structure_block jigsaw", 0x58485a), ("test_block test_instance_block", 0x8090a0),
];

/// Words that are common in mods, and are not the name of a block or a material in the game.
#[rustfmt::skip]
pub(super) const HINTS: Table = &[
    ("planks plank door trapdoor fence gate sign table chair crate shelf cabinet", 0xa07c4c),
    ("willow maple fir pine cedar redwood palm walnut mahogany aspen elm beech", 0xa07c4c),
    ("log wood bark trunk branch", 0x665030),
    ("rock cobble ore machine casing generator concrete", 0x808082),
    ("marble chalk plaster porcelain wool", 0xdedcd6), ("limestone travertine", 0xc8be9e),
    ("slate shale asphalt lead", 0x4c505a), ("soil peat loam silt", 0x6c4e36), ("grass turf hedge", 0x688640),
    ("steel silver tin aluminum aluminium nickel zinc metal", 0xb0b6bc), ("bronze brass", 0xc09448),
    ("ruby", 0xc02440), ("sapphire", 0x2c50c8), ("jade", 0x48a470), ("lamp", 0xf8dc98),
];
