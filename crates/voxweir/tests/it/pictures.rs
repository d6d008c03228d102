//! `voxweir render`.

use std::collections::HashSet;

use serde_json::Value;

use crate::editing::with_empty_save;
use crate::sandbox::{SMALL_VIEW, Sandbox};

fn keys(value: &Value, prefix: &str) -> Vec<String> {
    match value.as_object() {
        Some(object) => object
            .iter()
            .flat_map(|(key, value)| keys(value, &format!("{prefix}.{key}")))
            .collect(),
        None => vec![prefix.to_owned()],
    }
}

#[test]
fn terrain_gives_one_picture_however_it_is_streamed() {
    let sandbox = Sandbox::new();
    let report = sandbox.report(&format!("render -o a.png {SMALL_VIEW} --threads 1"));
    insta::assert_snapshot!("json_keys", keys(&report, "").join("\n"));
    assert_eq!(
        (&report["chunks"]["missing"], &report["degraded"]),
        (&0.into(), &false.into())
    );
    assert!(report["seconds_to_full_view"].as_f64() > Some(0.0));

    let (size, pixels) = sandbox.picture("a.png");
    assert_eq!(size, [160, 90]);
    assert!(
        HashSet::<_>::from_iter(&pixels).len() > 500,
        "the picture is nearly blank"
    );
    sandbox.report(&format!(
        "render -o b.png {SMALL_VIEW} --threads 4 --staging-mib 1 --upload SHARED --no-cave-culling"
    ));
    assert!(sandbox.picture("b.png").1 == pixels);
}

#[test]
fn a_vox_file_is_framed_whole_and_has_all_its_faces() {
    let sandbox = Sandbox::new();
    let slab: Vec<_> = (0..100)
        .flat_map(|x| (0..70).map(move |y| [x, y, 0, 1 + x % 7]))
        .collect();
    sandbox.write_vox("slab.vox", [100, 70, 1], &slab);
    let report = sandbox.report("render slab.vox -o out.png --size 120x90 --background 0000ff");
    assert_eq!(report["faces"], 2 * (100 * 70 + 100 + 70));

    let (_, pixels) = sandbox.picture("out.png");
    let shown: Vec<_> = (0..pixels.len())
        .filter(|&i| pixels[i] != [0, 0, 255])
        .map(|i| (i % 120, i / 120))
        .collect();
    assert!(shown.len() > 500);
    assert!(
        shown
            .iter()
            .all(|(x, y)| (1..119).contains(x) && (1..89).contains(y))
    );
}

#[test]
fn an_empty_world_is_all_background() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.report("render empty -o out.png --size 8x4 --background #123456")["quads"],
        0
    );
    assert_eq!(sandbox.picture("out.png").1, [[0x12, 0x34, 0x56]; 32]);
}

#[test]
fn at_the_megabuffer_cap_the_view_shrinks_and_completes() {
    let report = Sandbox::new().report(
        "render -o out.png --size 16x9 --view-distance 400 --detail-distance 400 --gpu-mib 1",
    );
    assert_eq!(
        (&report["degraded"], &report["chunks"]["missing"]),
        (&true.into(), &0.into())
    );
    assert!(report["gpu_mib"].as_f64() <= Some(1.0));
    assert!(report["quads"].as_u64() > Some(10_000), "{report}");
}

#[test]
fn under_either_cap_far_detail_drops_first_and_the_user_is_told() {
    for cap in ["--gpu-mib 3", "--ram-mib 16"] {
        let view = "--size 16x9 --view-distance 2048 --detail-distance 144";
        let output = Sandbox::new().output(&format!("render -o out.png --json {view} {cap}"));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(report["far_detail"].as_f64() < Some(1.0), "{report}");
        assert_eq!(report["view_distance"], 2048.0);
        assert_eq!(report["degraded"], true);
        let advice = format!("far detail is lowered; raise {}", &cap[..9]);
        assert!(String::from_utf8(output.stderr).unwrap().contains(&advice));
    }
}

#[test]
fn sixteen_times_the_view_costs_at_most_twice_the_meshes() {
    let sandbox = Sandbox::new();
    let [near, far] = [8192, 131_072].map(|view| {
        let options = format!("--size 16x9 --view-distance {view} --detail-distance 48");
        sandbox.report(&format!("render -o out.png {options}"))
    });
    for key in ["/gpu_mib", "/chunks/resident"] {
        let [near, far] = [&near, &far].map(|it| it.pointer(key).unwrap().as_f64().unwrap());
        assert!(near < far && far <= 2.0 * near, "{key}: {near}, {far}");
    }
}

#[test]
fn tints_and_the_overlay_change_only_their_own_parts_of_the_picture() {
    let sandbox = Sandbox::new();
    sandbox.write_vox("one.vox", [1, 1, 1], &[[0, 0, 0, 1]]);
    let picture = |options: &str| {
        let view = "--size 640x360 --background 0000ff --camera=-1,0.5,4,0,0";
        sandbox.report(&format!("render one.vox -o out.png {view} {options}"));
        sandbox.picture("out.png").1
    };
    let plain = picture("");
    let changes = |options| {
        let pixels = picture(options);
        Vec::from_iter((0..plain.len()).filter(|&i| pixels[i] != plain[i]))
    };
    let block = Vec::from_iter((0..plain.len()).filter(|&i| plain[i] != [0, 0, 255]));
    assert!(changes("--tint level") == block && changes("--tint state") == block);
    let status = changes("--overlay status");
    assert!(!status.is_empty() && status.iter().all(|i| i / 640 > 320));
    let panel = changes("--overlay full");
    assert!(panel.contains(&(60 * 640 + 100)) && !panel.iter().any(|i| block.contains(i)));
}

#[test]
fn one_far_block_neither_stops_a_picture_nor_empties_it() {
    let sandbox = with_empty_save();
    let picture = |options: &str| {
        // Stone's texture is mirrored by chance, which depends on the place.
        let view = "--size 64x36 --background 0000ff --no-textures";
        sandbox.report(&format!("render w.voxweir -o out.png {view} {options}"));
        sandbox.picture("out.png").1
    };
    sandbox.edit("set 0 0 0 stone");
    let (framed, placed) = (picture(""), picture("--camera=0.5,2,3,0,-30"));
    assert!(
        framed
            .iter()
            .chain(&placed)
            .filter(|&&it| it != [0, 0, 255])
            .count()
            > 300
    );
    sandbox.edit("set 10000000 0 0 stone");
    assert!(picture("") == framed && picture("--camera=0.5,2,3,0,-30") == placed);
    assert!(picture("--camera=10000000.5,2,3,0,-30") == placed);
}

#[test]
fn a_device_is_chosen_by_a_part_of_its_name() {
    let sandbox = Sandbox::new();
    let render = "render empty -o out.png --size 8x4";
    let name = sandbox.report(render)["device"].take();
    let name = name.as_str().unwrap();
    let part = name.split(' ').next().unwrap().to_uppercase();
    assert_eq!(
        sandbox.report(&format!("{render} --device {part}"))["device"],
        name
    );
    let refusal = sandbox.failure(1, &format!("{render} --device abacus"));
    assert!(
        refusal.contains("`abacus`") && refusal.contains(name),
        "{refusal}"
    );
}
