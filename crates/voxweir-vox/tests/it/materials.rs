//! Glass and emitters.

use voxweir_vox::{Rules, read, read_with};
use voxweir_voxel::{Block, BlockRegistry};

use crate::file::{Pairs, chunk, dictionary, dot, file, integers};

fn material(index: i32, pairs: Pairs<'_>) -> Vec<u8> {
    chunk(b"MATL", &[integers(&[index]), dictionary(pairs)].concat())
}

/// A file of one orange voxel, of colour index 2.
fn orange(materials: &[Vec<u8>]) -> Vec<u8> {
    let palette = chunk(b"RGBA", &[0, 0, 0, 255, 200, 100, 0, 255]);
    file(150, &[materials, &[dot(2), palette]].concat())
}

fn block(rules: Rules, materials: &[Vec<u8>]) -> Block {
    let mut blocks = BlockRegistry::new();
    let model = read_with(rules, &orange(materials), &mut blocks).unwrap();
    let (_, id) = model.iter().next().unwrap();
    blocks.get(id).unwrap().clone()
}

#[test]
fn glass_is_translucent_and_emitters_give_light_of_their_colour() {
    let early =
        |kind, weight: f32| chunk(b"MATT", &integers(&[2, kind, weight.to_bits() as i32, 0]));
    let cases = [
        material(
            2,
            &[("_type", "_glass"), ("_alpha", "0.6"), ("_trans", "0.6")],
        ),
        material(2, &[("_weight", "1"), ("_type", "_glass")]),
        material(2, &[("_type", "_glass"), ("_alpha", "NaN")]),
        material(2, &[("_type", "_blend"), ("_alpha", "0.01")]),
        early(2, 0.25),
        material(2, &[("_type", "_emit"), ("_emit", "0.5")]),
        material(2, &[("_type", "_emit"), ("_weight", "1"), ("_flux", "1e9")]),
        early(3, 1.0),
    ];
    let describe = |case| {
        let block = block(Rules::LATEST, &[case]);
        let (name, colour) = (block.name(), block.colour());
        format!(
            "{name} {:?} {colour:?} {:?}",
            block.opacity(),
            block.emission()
        )
    };
    insta::assert_snapshot!(cases.map(describe).join("\n"), @r"
    #c86400[alpha=102] Translucent [200, 100, 0, 102] [0, 0, 0]
    #c86400[alpha=51] Translucent [200, 100, 0, 51] [0, 0, 0]
    #c86400[alpha=128] Translucent [200, 100, 0, 128] [0, 0, 0]
    #c86400[alpha=230] Translucent [200, 100, 0, 230] [0, 0, 0]
    #c86400[alpha=191] Translucent [200, 100, 0, 191] [0, 0, 0]
    #c86400[glow=10] Opaque [200, 100, 0, 255] [10, 5, 0]
    #c86400[glow=15] Opaque [200, 100, 0, 255] [15, 8, 0]
    #c86400[glow=13] Opaque [200, 100, 0, 255] [13, 7, 0]
    ");
}

#[test]
fn other_materials_and_damaged_ones_leave_the_plain_colour() {
    let glass = &[("_type", "_glass")];
    let mut cases = vec![
        material(2, &[("_type", "_metal"), ("_alpha", "0.5"), ("_emit", "1")]),
        material(2, &[("_type", "_blend"), ("_metal", "0.5")]),
        material(2, &[("_type", "_emit"), ("_emit", "0")]),
        material(2, &[("_alpha", "0.5")]),
        [material(2, glass), material(2, &[("_type", "_diffuse")])].concat(),
    ];
    cases.extend([1, 3, 258, -254].map(|index| material(index, glass)));
    let content = [integers(&[2]), dictionary(glass)].concat();
    cases.extend((0..content.len()).map(|length| chunk(b"MATL", &content[..length])));
    for case in cases {
        assert_eq!(
            block(Rules::LATEST, &[case]),
            Block::of_colour([200, 100, 0])
        );
    }
}

#[test]
fn earlier_rules_and_a_plain_read_have_no_materials() {
    let glass = [material(2, &[("_type", "_glass")])];
    let plain = Block::of_colour([200, 100, 0]);
    for number in [1, 2] {
        assert_eq!(block(Rules::from_number(number).unwrap(), &glass), plain);
    }
    let mut blocks = BlockRegistry::new();
    read(&orange(&glass), &mut blocks).unwrap();
    assert_eq!(blocks.as_slice()[1..], [plain]);
}
