//! Turns a block to suit the place where it goes.

use voxweir_materials::MaterialSet;
use voxweir_voxel::{Block, Face};

/// The state in which a block goes against a face: a log stands on it, a torch leans from it, a slab or
/// stairs hang below it, and stairs rise away from the eye.
pub(super) fn oriented<'a>(
    block: &'a Block,
    offered: &'a MaterialSet,
    against: Face,
    [x, _, z]: [f64; 3],
) -> &'a Block {
    const SIDES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];
    let ahead = match x.abs() > z.abs() {
        true => ["west", "east"][usize::from(x > 0.0)],
        false => ["north", "south"][usize::from(z > 0.0)],
    };
    let half = if against == Face::NegY {
        "top"
    } else {
        "bottom"
    };
    let states = [
        format!("axis={}", ["x", "y", "z"][against.axis()]),
        format!("type={half}"),
        format!("facing={ahead},half={half}"),
        format!("facing={}", SIDES[against.index()]),
        String::new(),
    ];
    let named = |pairs: &String| offered.block(&format!("{}[{pairs}]", block.base_name()));
    states.iter().find_map(named).unwrap_or(block)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_placed_to_suit_the_face_and_the_eye() {
        let set = MaterialSet::built_in();
        let placed =
            |name, face| oriented(set.block(name).unwrap(), &set, face, [0.8, -0.5, 0.3]).name();
        assert_eq!(placed("log", Face::NegZ), "log[axis=z]");
        assert_eq!(placed("torch", Face::NegX), "torch[facing=west]");
        assert_eq!(placed("torch[facing=west]", Face::PosY), "torch");
        assert_eq!(placed("stone_slab", Face::NegY), "stone_slab[type=top]");
        let stairs = "stone_stairs[facing=east,half=bottom,shape=straight]";
        assert_eq!(placed("stone_stairs", Face::NegX), stairs);
    }
}
