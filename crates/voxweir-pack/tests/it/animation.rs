//! `.mcmeta` files.

use proptest::prelude::*;

use crate::files::Files;
use crate::seen::Seen;
use crate::{plain, seeded};

/// Frame n is a square of red 40 n.
fn frames(columns: usize, rows: usize) -> Files {
    let pixel = |x: usize, y: usize| [40 * (y / 2 * columns + x / 2) as u8, 0, 0, 255];
    Files::new().picture("thing", [2 * columns, 2 * rows], pixel)
}

fn reds(files: Files, animation: &str, ticks: u32) -> Vec<u8> {
    let files = files.texture(
        "thing.png.mcmeta",
        format!(r#"{{"animation": {animation}}}"#),
    );
    let seen = Seen::clean(&files.packs(), &plain("thing"));
    Vec::from_iter((0..ticks).map(|tick| seen.texel(0, [0.7; 2], 50 * tick)[0]))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn each_frame_shows_for_its_time(
        usual in 1..5_usize,
        steps in prop::collection::vec((0..4_u8, prop::option::of(1..7_usize)), 1..8),
    ) {
        let texts = steps.iter().map(|(index, time)| match time {
            Some(time) => format!(r#"{{"index": {index}, "time": {time}}}"#),
            None => index.to_string(),
        });
        let text = format!(r#"{{"frametime": {usual}, "frames": [{}, 9]}}"#, Vec::from_iter(texts).join(","));
        let ticks = steps.iter().flat_map(|&(index, time)| vec![40 * index; time.unwrap_or(usual)]);
        prop_assert_eq!(reds(frames(1, 4), &text, 100), Vec::from_iter(ticks.cycle().take(100)));
    }
}

#[test]
fn frames_run_row_by_row_and_may_fade() {
    assert_eq!(reds(frames(1, 3), "{}", 4), [0, 40, 80, 0]);
    assert_eq!(
        reds(frames(2, 2), r#"{"width": 2, "height": 2}"#, 5),
        [0, 40, 80, 120, 0]
    );
    let fading = r#"{"frametime": 4, "interpolate": true}"#;
    assert_eq!(
        reds(frames(1, 2), fading, 8),
        [0, 10, 20, 30, 40, 30, 20, 10]
    );
}

#[test]
fn an_animation_comes_from_its_picture_s_pack_or_a_later_one() {
    let animation = Files::new().texture("thing.png.mcmeta", r#"{"animation": {}}"#);
    let layers = |stack: [&Files; 2]| {
        let packs = stack.map(Files::pack).into_iter().collect();
        Seen::clean(&packs, &plain("thing"))
            .table
            .materials()
            .layers()
    };
    assert_eq!(layers([&frames(1, 3), &animation]), 3);
    assert_eq!(layers([&animation, &frames(1, 3)]), 1);
}

#[test]
fn a_bad_animation_is_named_and_its_first_frame_shows() {
    for text in [
        "{",
        r#"{"animation": {"width": 0}}"#,
        r#"{"animation": {"height": 99}}"#,
    ] {
        let seen = Seen::new(
            &frames(1, 3).texture("thing.png.mcmeta", text).packs(),
            &plain("thing"),
        );
        assert!(
            seen.report.problems()[0]
                .file()
                .unwrap()
                .ends_with("thing.png.mcmeta")
        );
        assert_eq!(seen.texel(0, [0.9; 2], 50), [0, 0, 0, 255]);
    }
}
