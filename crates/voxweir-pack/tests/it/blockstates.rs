//! Which models a state gets.

use proptest::prelude::*;
use voxweir_pack::voxel::{Face, Shape};

use crate::files::{BLUE, Files, GREEN, RED, element, model};
use crate::seen::Seen;
use crate::{plain, seeded};

fn with_cubes(blockstate: &str) -> Files {
    let files = Files::new()
        .cube("red", RED)
        .cube("green", GREEN)
        .cube("blue", BLUE);
    files.blockstate("thing", blockstate)
}

#[test]
fn a_variant_names_only_some_keys_and_a_missing_key_takes_its_usual_value() {
    let packs = with_cubes(
        r#"{"variants": {
            "lit=true,facing=east": {"model": "block/red"},
            "facing=east,lit=false": {"model": "minecraft:block/green"},
            "facing=north": {"model": "blue"},
            "inventory": {"model": "red"}
        }}"#,
    )
    .packs();
    let top = |name| Seen::clean(&packs, &plain(name)).top();
    assert_eq!(top("thing[age=3,facing=east,lit=true]"), RED);
    assert_eq!(top("thing[facing=east,lit=false]"), GREEN);
    assert_eq!(top("thing[facing=north,lit=true]"), BLUE);
    assert_eq!(top("thing[facing=east]"), GREEN);
    assert_eq!(top("thing"), BLUE);
    let unlisted = Seen::clean(&packs, &plain("thing[facing=west]"));
    assert_eq!(unlisted.surface(Face::PosY), None);
}

#[test]
fn a_list_gives_the_model_with_the_most_weight_and_its_turns_shuffle_the_ends() {
    let list = r#"{"variants": {"": [
        {"model": "block/red", "weight": 5},
        {"model": "block/green", "weight": 3},
        {"model": "block/green", "weight": 3, "y": 90}
    ]}}"#;
    let seen = Seen::clean(&with_cubes(list).packs(), &plain("thing"));
    assert_eq!(seen.top(), GREEN);
    let shuffled = Face::ALL.map(|side| seen.surface(side).unwrap().is_shuffled());
    assert_eq!(shuffled, [false, false, true, true, false, false]);
}

#[test]
fn a_missing_model_gives_way_to_the_block_s_own_picture_and_then_to_the_next_model() {
    let files =
        with_cubes(r#"{"variants": {"": [{"model": "block/gone"}, {"model": "block/red"}]}}"#);
    assert_eq!(Seen::clean(&files.packs(), &plain("thing")).top(), RED);
    let files = files.colour("thing", BLUE);
    assert_eq!(Seen::clean(&files.packs(), &plain("thing")).top(), BLUE);
}

#[test]
fn a_fence_keeps_its_own_shape_if_a_part_or_a_key_is_missing() {
    let parts = r#"{"multipart": [
        {"apply": {"model": "block/post"}},
        {"when": {"north": "low"}, "apply": {"model": "block/gone"}}
    ]}"#;
    let post = model("block/red", &[element([6, 0, 6], [10, 16, 10], "")]);
    let packs = with_cubes(parts).model("post", post).packs();
    for (name, faces) in [
        ("thing[north=false]", 6),
        ("thing[north=true]", Shape::fence().faces().len()),
        ("thing", Shape::fence().faces().len()),
    ] {
        let seen = Seen::clean(&packs, &plain(name).with_shape(Shape::fence()));
        assert_eq!((seen.block.shape().faces().len(), seen.top()), (faces, RED));
        assert_eq!(seen.block.shape().colliders(), Shape::fence().colliders());
    }
}

/// A condition's text, and a bit for each of the nine states of `a` and `b` in which it holds.
fn conditions() -> impl Strategy<Value = (String, u16)> {
    let test = (0..2_u32, 1..8_u16, any::<bool>()).prop_map(|(key, set, is_negated)| {
        let mut values = Vec::from_iter((0..3).filter(|value| set >> value & 1 == 1));
        let text = match (is_negated, values[0]) {
            (true, first) => {
                values = Vec::from_iter((0..3).filter(|&value| value != first));
                format!("\"!{first}\"")
            }
            (false, only) if values.len() == 1 => only.to_string(),
            _ => format!(
                "{:?}",
                Vec::from_iter(values.iter().map(u16::to_string)).join("|")
            ),
        };
        let states = (0..9).filter(|state| values.contains(&(state / 3_u16.pow(key) % 3)));
        (
            format!(r#""{}": {text}"#, ["a", "b"][key as usize]),
            states.map(|it| 1 << it).sum::<u16>(),
        )
    });
    let tests = (test.clone(), test).prop_map(|(a, b)| match a.0[..3] == b.0[..3] {
        true => (format!("{{{}}}", a.0), a.1),
        false => (format!("{{{}, {}}}", a.0, b.0), a.1 & b.1),
    });
    tests.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, any::<bool>()).prop_map(|(a, b, is_or)| match is_or {
            true => (format!(r#"{{"OR": [{}, {}]}}"#, a.0, b.0), a.1 | b.1),
            false => (format!(r#"{{"AND": [{}, {}]}}"#, a.0, b.0), a.1 & b.1),
        })
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_part_applies_whose_condition_holds((text, states) in conditions()) {
        let parts = format!(
            r#"{{"multipart": [{{"apply": {{"model": "low"}}}}, {{"when": {text}, "apply": [{{"model": "low", "x": 180}}]}}]}}"#
        );
        let low = model("block/red", &[element([0; 3], [16, 4, 16], "")]);
        let packs = Files::new().blockstate("thing", parts).model("low", low).packs();
        let fallbacks = Vec::from_iter((0..9).map(|it| plain(&format!("thing[a={},b={}]", it % 3, it / 3))));
        for (state, block) in packs.blocks(&fallbacks).iter().enumerate() {
            prop_assert_eq!(block.shape().faces().len(), 6 << (states >> state & 1));
        }
    }
}
