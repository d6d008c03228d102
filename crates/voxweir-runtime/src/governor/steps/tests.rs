//! The governor, against a model of a view whose memory follows its limit at a finite rate.

use super::*;

const WANTED: Sight = Sight::new(8192.0, 384.0);

/// Near ground goes with the square of the detail distance, and each far level adds a ring.
fn cost(sight: Sight) -> f64 {
    let levels = (sight.view_distance / sight.detail_distance.max(1.0)).max(1.0);
    let rings = levels.log2() * sight.far_detail.powi(2);
    (sight.detail_distance / WANTED.detail_distance).powi(2) * (1.0 + rings) / 5.4
}

#[derive(Default)]
struct Model {
    governor: Steps,
    load: f64,
}

impl Model {
    /// Runs for a minute, and returns the frames in which the limit changed.
    fn run(&mut self, rate: f64, need: impl Fn(Sight) -> f64) -> Vec<u32> {
        let mut frame = |_: &u32| {
            let limit = self.governor.limit();
            let allowed = WANTED.within(limit);
            let gap = need(allowed) - self.load;
            self.load += gap.clamp(-rate, rate);
            let pressure = Pressure {
                load: self.load,
                is_stuck: false,
                is_settled: gap.abs() <= rate,
                progress: rate,
            };
            self.governor.follow(pressure, allowed).unwrap();
            self.governor.limit() != limit
        };
        (0..3600).filter(|number| frame(number)).collect()
    }
}

#[test]
fn a_view_that_fits_is_left_alone() {
    assert_eq!(
        Model::default().run(0.01, |sight| 0.95 * cost(sight)),
        [0; 0]
    );
}

#[test]
fn it_comes_to_rest_on_most_of_the_allowance_and_grows_back_when_there_is_room() {
    for excess in [1.1, 2.0, 5.0, 30.0, 300.0] {
        for rate in [0.004, 0.05, 10.0] {
            let mut model = Model::default();
            let changes = model.run(rate, |sight| excess * cost(sight));
            let case = format!("{excess} at {rate}: {} after {changes:?}", model.load);
            assert!(changes.last() < Some(&2400), "{case}");
            assert!(model.governor.is_at_rest(), "{case}");
            assert!((0.6..=1.0).contains(&model.load), "{case}");

            model.run(rate, |sight| 0.5 * cost(sight));
            assert_eq!(model.governor.loss(), None, "{case}");
        }
    }
}

#[test]
fn a_step_up_that_does_not_fit_is_tried_once() {
    let mut model = Model::default();
    let cliff = |sight: Sight| if sight.far_detail > 0.7 { 1.5 } else { 0.3 };
    let changes = model.run(0.05, cliff);
    assert!(changes.last() < Some(&1800), "{changes:?}");
    assert!(model.governor.is_at_rest() && model.load == 0.3);
}

#[test]
fn a_step_is_not_repeated_before_the_workers_have_carried_it_out() {
    let mut governor = Steps::default();
    let mut steps_in = |frames, progress| {
        let pressure = Pressure {
            load: 1.2,
            is_stuck: true,
            is_settled: false,
            progress,
        };
        let follow = |_| (governor.follow(pressure, WANTED.within(governor.limit()))).unwrap();
        (0..frames).filter_map(follow).count()
    };
    assert_eq!(steps_in(10_000, 0.0), 1);
    assert_eq!(steps_in(8, 0.25), 2);
}

#[test]
fn it_gives_up_only_when_nothing_is_left_and_meshes_still_wait() {
    let mut governor = Steps::default();
    let mut follow = |is_stuck| {
        let pressure = Pressure {
            load: 1.05,
            is_stuck,
            is_settled: true,
            progress: 0.0,
        };
        governor.follow(pressure, WANTED.within(governor.limit()))
    };
    assert!((0..200).all(|_| follow(false).is_ok()));
    assert_eq!(follow(true), Err(NothingLeft));
}
