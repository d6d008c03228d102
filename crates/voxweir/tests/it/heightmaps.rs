//! PNG heightmaps as worlds.

use std::collections::BTreeMap;
use std::fs::{self, File};

use insta::assert_snapshot;
use png::ColorType;

use crate::sandbox::Sandbox;
use crate::usage::transcript;

fn write_png(sandbox: &Sandbox, name: &str, size: [u32; 2], colour: ColorType, pixels: &[u8]) {
    let file = File::create(sandbox.path(name)).unwrap();
    let mut encoder = png::Encoder::new(file, size[0], size[1]);
    encoder.set_color(colour);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(pixels)
        .unwrap();
}

/// Writes `hills.png`, in Terrain-RGB.
fn write_hills(sandbox: &Sandbox) {
    let pixel = |i: u32| {
        let value = 100_000 + 90 * (i % 33).abs_diff(20) * (i / 33).abs_diff(7) + i * i % 97;
        let [_, r, g, b] = value.to_be_bytes();
        [r, g, b]
    };
    let pixels: Vec<_> = (0..33 * 17).flat_map(pixel).collect();
    write_png(sandbox, "hills.png", [33, 17], ColorType::Rgb, &pixels);
}

/// The top of each column of an export, a row of pixels after another. Each must be solid.
fn tops(sandbox: &Sandbox, arguments: &str) -> Vec<i32> {
    sandbox.output(&format!("export {arguments} -o tops.csv"));
    let mut tops = BTreeMap::new();
    for [x, y, z, ..] in sandbox.rows("tops.csv") {
        assert_eq!(tops.insert([z, x], y).unwrap_or(-1), y - 1);
    }
    tops.into_values().collect()
}

#[test]
fn the_options_give_the_stated_heights() {
    let sandbox = Sandbox::new();
    write_png(
        &sandbox,
        "Grey.PNG",
        [3, 2],
        ColorType::Grayscale,
        &[10, 20, 50, 15, 10, 30],
    );
    assert_eq!(tops(&sandbox, "Grey.PNG"), [0, 64, 256, 32, 0, 128]);
    assert_eq!(tops(&sandbox, "Grey.PNG --height 4"), [0, 1, 4, 1, 0, 2]);
    assert_eq!(
        tops(&sandbox, "Grey.PNG --height 40 --scale 2"),
        [0, 5, 10, 25, 40, 3, 4, 5, 18, 30, 5, 3, 0, 10, 20]
    );
    assert_eq!(
        tops(&sandbox, "Grey.PNG --box=1,-99999,1,99999,99999,99999"),
        [0, 128]
    );
    assert_eq!(tops(&sandbox, "Grey.PNG --box 9,0,9,99,99,99"), [0; 0]);

    write_png(
        &sandbox,
        "rgb.png",
        [3, 1],
        ColorType::Rgb,
        &[0, 255, 255, 1, 0, 0, 1, 1, 0],
    );
    assert_eq!(
        tops(&sandbox, "rgb.png --terrain-rgb --height 257"),
        [0, 1, 257]
    );
}

#[test]
fn a_vox_export_reads_back_the_same() {
    let sandbox = Sandbox::new();
    write_hills(&sandbox);
    sandbox.output("export hills.png --terrain-rgb -o direct.csv");
    sandbox.output("export hills.png --terrain-rgb -o hills.vox");
    sandbox.output("export hills.vox -o back.csv");
    assert!(sandbox.rows("direct.csv") == sandbox.rows("back.csv"));
}

#[test]
fn a_save_keeps_the_image_and_its_settings_and_edits_extend_it() {
    let sandbox = Sandbox::new();
    write_hills(&sandbox);
    let world = "hills.png --terrain-rgb --height 70 --scale 3";
    sandbox.output(&format!("export {world} -o direct.csv"));
    sandbox.output(&format!("new hills.voxweir --from {world}"));
    fs::remove_file(sandbox.path("hills.png")).unwrap();
    fs::write(
        sandbox.path("edits"),
        "set -500 900 4 #010203\nset 0 0 0 air\n",
    )
    .unwrap();
    sandbox.output("edit hills.voxweir edits");
    sandbox.output("export hills.voxweir -o saved.csv");

    let mut expected = sandbox.rows("direct.csv");
    assert_eq!(expected[0][..3], [0, 0, 0]);
    expected[0] = [-500, 900, 4, 1, 2, 3];
    assert!(sandbox.rows("saved.csv") == expected);
}

#[test]
fn a_huge_heightmap_is_framed_whole_in_levels_of_detail() {
    let sandbox = Sandbox::new();
    write_hills(&sandbox);
    let report = sandbox.report(
        "render hills.png --terrain-rgb --scale 1024 --height 4000 --size 160x90 --background ff00ff -o out.png",
    );
    assert_eq!(report["degraded"], false);
    assert!(report["chunks"]["generated"].as_u64().unwrap() < 2000);

    let (_, pixels) = sandbox.picture("out.png");
    let is_ground = |pixel: &[u8; 3]| *pixel != [255, 0, 255];
    assert!(pixels.iter().filter(|pixel| is_ground(pixel)).count() > 1000);
    for (y, row) in pixels.chunks(160).enumerate() {
        let border = if y % 89 == 0 {
            row
        } else {
            &[row[0], row[159]]
        };
        assert!(!border.iter().any(is_ground));
    }
}

#[test]
fn refusals_name_the_way_out() {
    let sandbox = Sandbox::new();
    write_hills(&sandbox);
    let mut bytes = fs::read(sandbox.path("hills.png")).unwrap();
    fs::write(sandbox.path("cut.png"), &bytes[..bytes.len() / 2]).unwrap();
    bytes[17] ^= 1;
    fs::write(sandbox.path("damaged.png"), bytes).unwrap();
    fs::write(sandbox.path("text.png"), "1,2,3").unwrap();
    File::create(sandbox.path("long.png"))
        .unwrap()
        .set_len(257 << 20)
        .unwrap();
    write_png(
        &sandbox,
        "wide.png",
        [70_000, 1],
        ColorType::Grayscale,
        &[0; 70_000],
    );
    write_png(
        &sandbox,
        "strip.png",
        [5000, 1],
        ColorType::Grayscale,
        &[0; 5000],
    );
    for name in ["text.tif", "text.hgt"] {
        fs::write(sandbox.path(name), "1,2,3").unwrap();
    }
    let failures = [
        "render hills.png -o out.png",
        "new made.voxweir --from hills.png",
        "fly missing.png",
        "fly cut.png --terrain-rgb",
        "fly damaged.png",
        "fly text.png",
        "fly text.tif",
        "fly text.hgt",
        "fly strip.png --no-data 0",
        "fly long.png",
        "fly wide.png",
        "fly strip.png --scale 1000",
        "fly terrain --scale 2",
        "render strip.png -o ./strip.png",
        "fly strip.png -o strip.png",
        "export hills.png --terrain-rgb --scale 1000 -o out.csv",
    ];
    let failures = transcript(&sandbox, 1, &failures);
    let mistakes = [
        "fly hills.png --scale 0",
        "fly hills.png --height -1",
        "fly hills.png --no-data sea",
    ];
    assert_snapshot!(failures + &transcript(&sandbox, 2, &mistakes));
    assert!(!sandbox.path("made.voxweir").exists());
}
