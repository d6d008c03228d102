//! Memory under a cap, and over a long run.

use voxweir_runtime::Loss;

use super::holes::Flight;
use super::{complete, open, step};
use crate::flight::moved;

#[test]
fn a_cap_lowers_far_detail_without_a_hole_and_gives_it_back() {
    let options = "--view-distance 2048 --detail-distance 32 --camera=0,150,0,90,-25 --gpu-mib 2";
    let mut flight = Flight::start(options, 1024.0);
    assert_eq!(flight.stream.caps.loss(), None);

    flight.ask_for(2048.0, 128.0);
    flight.rest();
    assert_eq!(flight.stream.caps.loss(), Some(Loss::FarDetail));
    let limit = flight.stream.caps.limit();
    flight.fly(60, [0.0; 3]);
    assert_eq!(flight.stream.caps.limit(), limit);

    flight.ask_for(2048.0, 32.0);
    flight.rest();
    assert_eq!(flight.stream.caps.loss(), None);
    flight.end();
}

#[test]
fn the_twentieth_round_trip_holds_what_the_first_did() {
    let mut stream = open(
        "--view-distance 160 --detail-distance 32 --camera=0,40,0,0,0",
        4 << 20,
    );
    let home = stream.starting_camera;
    let mut round_trip = || {
        // The way back is one jump, so what hysteresis keeps at home does not depend on timing.
        for out in (1..=8).chain([0]) {
            let camera = moved(home, [64.0 * f64::from(out), 0.0, 0.0]);
            step(&mut stream, camera);
            if out % 8 == 0 {
                complete(&mut stream, camera, |_| {});
            }
        }
        // What the last swap freed takes a few frames to retire.
        (0..4).for_each(|_| step(&mut stream, home));
        let gauges = stream.gauges();
        let resident = gauges.world.resident as u64;
        [
            gauges.renderer.megabuffer_bytes,
            gauges.ram_bytes(),
            resident,
        ]
    };
    let first = round_trip();
    let last = (1..20).map(|_| round_trip()).last().unwrap();
    let is_close = |(a, b): (&u64, u64)| *a > 0 && a.abs_diff(b) * 10 <= *a;
    assert!(first.iter().zip(last).all(is_close), "{first:?} {last:?}");
}
