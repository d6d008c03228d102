//! `voxweir fly`.

use serde_json::json;

use crate::sandbox::{SMALL_VIEW, Sandbox};

#[test]
fn every_path_is_flown_and_leaves_a_picture() {
    let sandbox = Sandbox::new();
    for path in ["line", "orbit --no-draw", "teleport --no-draw"] {
        let report = sandbox.report(&format!(
            "fly --path {path} --frames 20 -o last.png {SMALL_VIEW}"
        ));
        assert!(report["main_cpu_ms"]["max"].as_f64() > Some(0.0));
        assert_eq!(sandbox.picture("last.png").0, [160, 90]);
        std::fs::remove_file(sandbox.path("last.png")).unwrap();
    }
}

#[test]
fn a_flight_that_outruns_the_generator_holds_only_what_is_near() {
    let sandbox = Sandbox::new();
    let view = "--size 16x9 --view-distance 250 --detail-distance 250 --camera=0,-200,0,0,0";
    let full = sandbox.report(&format!("render -o out.png {view}"));
    let flown = sandbox.report(&format!(
        "fly --no-draw --frames 150 --speed 3000 --threads 1 {view}"
    ));
    assert!(flown["seconds_to_full_view"].is_null(), "{flown}");
    // Hysteresis adds a shell to a view, and a new view is asked for before the old one goes.
    let resident = |report: &serde_json::Value| report["chunks"]["resident"].as_u64().unwrap();
    assert!(resident(&flown) <= resident(&full) * 3, "{flown}");
}

#[test]
fn digging_under_a_flight_shows() {
    let report = Sandbox::new().report("fly --dig --no-draw --frames 240 --speed 0 --size 16x9 --view-distance 50 --camera=1536,20,512,0,0");
    assert!(
        report["edits"]["shown"].as_u64() > Some(0)
            && report["edits"]["frames"]["p50"].as_f64() >= Some(2.0),
        "{report}"
    );
}

#[test]
fn a_plot_has_every_panel_and_keeps_a_file_s_name_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write_vox("a&b.vox", [1, 1, 1], &[[0, 0, 0, 1]]);
    for frames in [1, 20] {
        sandbox.report(&format!(
            "fly a&b.vox --no-draw --frames {frames} --plot flight.svg"
        ));
        let svg = sandbox.text("flight.svg");
        for text in [
            "a&amp;b.vox",
            "CPU time",
            "Frame interval",
            "missing",
            "workers",
            "megabuffer",
        ] {
            assert!(svg.contains(text), "{text}");
        }
        assert!(!svg.contains("NaN") && svg.trim_end().ends_with("</svg>"));
    }
}

#[test]
fn why_names_the_stage_of_a_block_s_chunk() {
    let sandbox = Sandbox::new();
    sandbox.write_vox("one.vox", [1, 1, 1], &[[0, 0, 0, 1]]);
    let why = |arguments: &str| sandbox.report(&format!("{arguments} --size 16x9"))["why"].take();
    assert_eq!(
        why("render one.vox -o out.png --why 0,0,-1"),
        json!({"level": 0, "chunk": [0, 0, -1], "drawable": true, "reason": "is drawn"})
    );
    assert_eq!(
        why("fly one.vox --frames 1 --why 0,0,-1")["drawable"],
        false
    );
    assert_eq!(
        why("render one.vox -o out.png --why 0,99,0")["reason"],
        "is all air"
    );
}
