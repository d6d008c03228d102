//! Bodies, with and without pictures.

use std::fs;

use serde_json::Value;

use crate::sandbox::Sandbox;

fn simulate(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.stdout(&format!("simulate {arguments} --json"))).unwrap()
}

#[test]
fn the_result_is_the_same_at_any_thread_count() {
    let sandbox = Sandbox::new();
    let [one, three, eight] = [1, 3, 8].map(|threads| {
        sandbox.stdout(&format!(
            "simulate --bodies 2000 --steps 300 --json --threads {threads}"
        ))
    });
    assert_eq!([&one, &one], [&three, &eight]);
    insta::assert_snapshot!("lockstep", one);
}

#[test]
fn bodies_land_on_a_model_and_fall_through_an_empty_world() {
    let sandbox = Sandbox::new();
    let plate: Vec<_> = (0..=255).map(|i| [i % 16, i / 16, 0, 1]).collect();
    sandbox.write_vox("plate.vox", [16, 16, 1], &plate);
    let on_plate = simulate(&sandbox, "plate.vox --bodies 3 --steps 900");
    assert_eq!([&on_plate["resting"], &on_plate["removed"]], [3, 0]);
    let in_void = simulate(&sandbox, "empty --bodies 3 --steps 900");
    assert_eq!([&in_void["bodies"], &in_void["removed"]], [3, 3]);
    assert_eq!(simulate(&sandbox, "empty --bodies 0 --steps 0")["steps"], 0);
}

#[test]
fn impacts_never_reach_a_save() {
    let sandbox = Sandbox::new();
    // The post makes the bodies start high enough to break the floor.
    let script = "box -40 -9 -40 40 0 40 #808080\nbox 40 0 40 40 30 40 #808080\n";
    fs::write(sandbox.path("script"), script).unwrap();
    sandbox.output("new yard.voxweir --from empty");
    sandbox.output("edit yard.voxweir script");
    let before = fs::read(sandbox.path("yard.voxweir")).unwrap();
    let report = simulate(&sandbox, "yard.voxweir --bodies 200 --steps 300");
    assert!(report["impacts"].as_u64().unwrap() > 0);
    assert!(before == fs::read(sandbox.path("yard.voxweir")).unwrap());
}

#[test]
fn an_absurd_count_is_refused() {
    insta::assert_snapshot!(Sandbox::new().failure(2, "simulate --bodies 4000000000"), @"error: invalid value '4000000000' for '--bodies <N>': give a whole number from 0 to 100000; see --help");
}

#[test]
fn a_picture_and_a_flight_show_the_bodies() {
    let sandbox = Sandbox::new();
    let view = "empty --size 96x64 --background 000000 --camera=0,0,0,0,0";
    let lit = |arguments: &str| {
        sandbox.report(&format!("{arguments} {view} -o out.png"));
        let (_, pixels) = sandbox.picture("out.png");
        pixels.iter().filter(|&&pixel| pixel != [0; 3]).count()
    };
    assert!(lit("render --bodies 100 --steps 9") > 50);
    assert_eq!(lit("render --bodies 100 --steps 300"), 0);
    assert!(lit("fly --bodies 100 --frames 1 --speed 0") > 0);
}
