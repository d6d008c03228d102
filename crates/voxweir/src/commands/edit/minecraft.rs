//! The game's blocks, as a script on an imported world names them.

use anyhow::{Result, bail};
use voxweir_anvil::vanilla;
use voxweir_voxel::Block;

/// The values of the keys that mean the same in every block.
const VALUES: [(&str, &str); 6] = [
    ("axis", "x|y|z"),
    ("face", "floor|wall|ceiling"),
    ("facing", "north|east|south|west|up|down"),
    ("half", "bottom|top|lower|upper"),
    ("hinge", "left|right"),
    ("part", "foot|head"),
];

/// The game's three kinds of air are Voxweir's one.
pub(super) fn with_one_air(name: &str) -> &str {
    let airs = ["minecraft:air", "minecraft:cave_air", "minecraft:void_air"];
    match airs.iter().any(|air| name.eq_ignore_ascii_case(air)) {
        true => "air",
        false => name,
    }
}

/// The state with the keys that the name gives, and defaults for the rest. `None` if the game has no such block.
pub(super) fn state(name: &str) -> Result<Option<Block>> {
    let typed = Block::invisible(name);
    let Some(default) = default_of(&typed) else {
        return Ok(None);
    };
    for (key, value) in typed.states() {
        let Some(usual) = default.state(key) else {
            let keys = Vec::from_iter(default.states().map(|(key, _)| key)).join(", ");
            let others = if keys.is_empty() { "none" } else { &keys };
            bail!("{} has no key `{key}`; it has {others}", typed.base_name());
        };
        check_value(key, value, usual)?;
    }
    Ok(vanilla::default_state(typed.name()).map(|name| vanilla::block(&name)))
}

fn default_of(block: &Block) -> Option<Block> {
    let base = Some(block.base_name()).filter(|it| it.starts_with("minecraft:"))?;
    Some(Block::invisible(&vanilla::default_state(base)?))
}

fn check_value(key: &str, value: &str, usual: &str) -> Result<()> {
    let listed = VALUES.iter().find(|it| it.0 == key).map(|it| it.1);
    let listed = listed.or(usual.parse::<bool>().ok().map(|_| "true|false"));
    let most: u8 = if matches!(key, "age" | "note") {
        25
    } else {
        15
    };
    match listed {
        Some(values) if !values.split('|').any(|it| it == value) => {
            bail!("`{value}` is no value of `{key}`; use {values}")
        }
        None if usual.parse::<u8>().is_ok() && !value.parse().is_ok_and(|it: u8| it <= most) => {
            bail!("`{value}` is no value of `{key}`; use a number up to {most}")
        }
        _ => Ok(()),
    }
}

/// The state that a name means in place of `old`: it keeps the keys that the name leaves out, and its biome's tint.
pub(super) fn in_place_of(old: &Block, name: &str) -> Option<Block> {
    let typed = Block::invisible(name);
    let default = default_of(&typed)?;
    let pairs = default.states().map(|(key, usual)| {
        let kept = old
            .state(key)
            .filter(|it| check_value(key, it, usual).is_ok());
        format!("{key}={}", typed.state(key).or(kept).unwrap_or(usual))
    });
    let mut pairs = Vec::from_iter(pairs);
    let name = |pairs: &[String]| format!("{}[{}]", typed.base_name(), pairs.join(","));
    let tint =
        vanilla::tint_of(&name(&pairs)).filter(|&it| Some(it) == vanilla::tint_of(old.name()));
    pairs.extend(tint.and(old.state("tint")).map(|it| format!("tint={it}")));
    Some(vanilla::block(&name(&pairs)))
}
