//! What a viewer looks at goes first.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_scheduler::{Gaze, Kind, Request, Threads};

use crate::support::*;

const EAST: [f64; 3] = [1.0, 0.0, 0.0];

fn cube(centre: [f64; 3], side: f64) -> Request {
    let [min, max] = [-0.5, 0.5].map(|half| centre.map(|at| at + half * side));
    Request::new(Kind::GENERATE).within(min, max)
}

fn order_for(gaze: Gaze, requests: &[Request]) -> Vec<u32> {
    let mut scheduler = start(Threads::Stepped);
    scheduler.set_viewers_with_gazes([([0.0; 3], gaze)]);
    for (&request, label) in requests.iter().zip(0..) {
        submit(&mut scheduler, request, label);
    }
    labels(&drain(&mut scheduler))
}

#[test]
fn what_is_behind_counts_as_four_times_as_far() {
    let requests = [-26.0, 100.0, -24.0, 105.0].map(|x| cube([x, 0.0, 0.0], 0.0));
    assert_eq!(order_for(Gaze::cone(EAST, 90.0), &requests), [2, 1, 0, 3]);
}

#[test]
fn a_box_beside_the_cone_counts_and_so_does_one_without_ends() {
    let column = Request::new(Kind::GENERATE)
        .within([-90.0, f64::NEG_INFINITY, 0.0], [-80.0, f64::INFINITY, 9.0]);
    let requests = [
        cube([-60.0, 0.0, 0.0], 10.0),
        cube([100.0, 0.0, 27.0], 10.0),
        cube([100.0, 0.0, 25.0], 10.0),
        column,
        Request::new(Kind::GENERATE),
    ];
    assert_eq!(order_for(Gaze::cone(EAST, 0.0), &requests), [4, 3, 2, 0, 1]);
}

#[test]
fn a_turn_ranks_what_is_pending_again_and_a_glance_does_not() {
    let order_after = |degrees: f64| {
        let mut scheduler = start(Threads::Stepped);
        scheduler.set_viewers_with_gazes([([0.0; 3], Gaze::cone(EAST, 4.0))]);
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let turned = [cosine, sine, 0.0];
        submit(&mut scheduler, cube([10.0, 0.0, 0.0], 0.0), 0);
        submit(&mut scheduler, cube(turned.map(|it| it * 20.0), 0.0), 1);
        scheduler.exchange();
        scheduler.step_process();
        scheduler.set_viewers_with_gazes([([0.0; 3], Gaze::cone(turned, 4.0))]);
        labels(&drain(&mut scheduler))
    };
    assert_eq!([order_after(7.0), order_after(9.0)], [[0, 1], [1, 0]]);
}

#[test]
fn a_gaze_that_makes_no_sense_is_all_round() {
    for direction in [[0.0; 3], [f64::NAN, 1.0, 0.0], [f64::INFINITY; 3]] {
        assert_eq!(Gaze::cone(direction, 60.0), Gaze::ALL_ROUND);
    }
    for degrees in [-1.0, 360.0, f64::NAN] {
        assert_eq!(Gaze::cone(EAST, degrees), Gaze::ALL_ROUND);
    }
}

#[test]
fn a_camera_sees_to_the_corners_of_its_picture() {
    let at = |share: f64| cube([20.0, 20.0 * share, 40.0 * share], 0.0);
    let requests = [at(1.01), cube([100.0, 0.0, 0.0], 0.0), at(0.99)];
    assert_eq!(
        order_for(Gaze::of_camera(EAST, 90.0, 2.0), &requests),
        [2, 1, 0]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_point_is_in_sight_if_its_angle_is_within_half_the_width(
        direction in prop::array::uniform3(-9.0..9.0_f64),
        point in prop::array::uniform3(-9.0..9.0_f64),
        degrees in 1.0..359.0_f64,
    ) {
        let length = |of: [f64; 3]| of.iter().map(|it| it * it).sum::<f64>().sqrt();
        let product: f64 = direction.iter().zip(point).map(|(a, b)| a * b).sum();
        let angle = (product / length(direction) / length(point)).acos().to_degrees();
        let twice_as_far = direction.map(|it| it * 2.0 * length(point) / length(direction));
        let order = order_for(Gaze::cone(direction, degrees), &[cube(point, 0.0), cube(twice_as_far, 0.0)]);
        prop_assert_eq!(order[0] == 0, angle < degrees / 2.0);
    }
}
