//! Random histories on a stepped scheduler, against a list that is searched for every job.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_scheduler::{
    Kind, Lane, LaneOptions, Outcome, Request, RequestId, SchedulerOptions, Threads,
};

use crate::support::{Task, start_with};

const CAPACITY: usize = 24;
const AGEING_INTERVAL: u32 = 2;

#[derive(Clone, Copy, Debug)]
struct Wish {
    lane: Lane,
    priority: u8,
    x: Option<i8>,
    key: Option<u8>,
    urgent: bool,
}

#[derive(Clone, Debug)]
enum Action {
    Submit(Wish),
    Cancel(usize),
    Expedite(usize),
    SetPriority(usize, u8),
    Move(Vec<i8>),
    Run(Lane),
}

#[derive(Default)]
struct Model {
    /// By label, which is also the order of submission.
    waiting: BTreeMap<u32, Wish>,
    viewers: Vec<i8>,
    /// By lane, urgency and priority: how many jobs have gone ahead since its last turn.
    passed_over: BTreeMap<(Lane, bool, u8), i64>,
}

impl Model {
    fn forget_empty_priorities(&mut self) {
        let class = |wish: &Wish| (wish.lane, wish.urgent, wish.priority);
        self.passed_over
            .retain(|key, _| self.waiting.values().any(|wish| class(wish) == *key));
        for wish in self.waiting.values() {
            self.passed_over.entry(class(wish)).or_insert(0);
        }
    }

    fn run(&mut self, lane: Lane) -> Option<u32> {
        let in_lane = self.waiting.iter().filter(|(_, wish)| wish.lane == lane);
        let (&label, &wish) = in_lane.min_by_key(|&(label, wish)| {
            let age = self.passed_over[&(lane, wish.urgent, wish.priority)];
            let aged = i64::from(wish.priority) * i64::from(AGEING_INTERVAL) - age;
            let distance = wish
                .x
                .and_then(|x| self.viewers.iter().map(|at| at.abs_diff(x)).min());
            (
                !wish.urgent,
                aged,
                wish.priority,
                distance.unwrap_or(0),
                label,
            )
        })?;
        let shares_key = |other: &Wish| {
            lane == Lane::Io && other.lane == lane && wish.key.is_some() && other.key == wish.key
        };
        let first = self
            .waiting
            .iter()
            .find(|(_, other)| shares_key(other))
            .map_or(label, |(&first, _)| first);
        if first == label {
            for (&(other_lane, urgent, priority), age) in &mut self.passed_over {
                if (other_lane, urgent) == (lane, wish.urgent) {
                    *age = if priority == wish.priority {
                        0
                    } else {
                        *age + 1
                    };
                }
            }
        }
        self.waiting.remove(&first);
        Some(first)
    }
}

fn request(wish: Wish) -> Request {
    let mut request = Request::new(Kind::new(wish.lane, wish.priority));
    request = wish.x.map_or(request, |x| request.at([0.0, x.into(), 0.0]));
    request = wish.key.map_or(request, |key| request.io_key(key));
    if wish.urgent {
        request.urgent()
    } else {
        request
    }
}

fn check(actions: Vec<Action>) {
    let mut options = SchedulerOptions::new(Threads::Stepped);
    options.custom_lanes = vec![LaneOptions::new(1); 2];
    (
        options.capacity,
        options.ageing_interval,
        options.max_io_batch,
    ) = (CAPACITY, AGEING_INTERVAL, 1);
    let (mut scheduler, mut model) = (start_with(options), Model::default());
    let mut ids: Vec<RequestId> = Vec::new();
    let lanes = [Lane::Pool, Lane::Io, Lane::Custom(0), Lane::Custom(1)];
    for action in actions
        .into_iter()
        .chain(lanes.repeat(CAPACITY).into_iter().map(Action::Run))
    {
        let mut expected = None;
        let pick = |back: usize| {
            ids.len()
                .checked_sub(back + 1)
                .map(|label| (label as u32, ids[label]))
        };
        match action {
            Action::Submit(wish) => {
                let label = ids.len() as u32;
                let result = scheduler.submit(request(wish), Task::new(label));
                assert_eq!(result.is_ok(), model.waiting.len() < CAPACITY);
                if let Ok(id) = result {
                    ids.push(id);
                    model.waiting.insert(label, wish);
                }
            }
            Action::Cancel(back) => {
                let Some((label, id)) = pick(back) else {
                    continue;
                };
                expected = model
                    .waiting
                    .remove(&label)
                    .map(|_| (label, Outcome::Cancelled, 0));
                assert_eq!(scheduler.cancel(id), expected.is_some());
            }
            Action::Expedite(back) => {
                let Some((label, id)) = pick(back) else {
                    continue;
                };
                scheduler.expedite(id);
                model
                    .waiting
                    .entry(label)
                    .and_modify(|wish| wish.urgent = true);
            }
            Action::SetPriority(back, priority) => {
                let Some((label, id)) = pick(back) else {
                    continue;
                };
                let wish = model.waiting.get_mut(&label);
                assert_eq!(scheduler.set_priority(id, priority), wish.is_some());
                wish.into_iter().for_each(|wish| wish.priority = priority);
            }
            Action::Move(ref viewers) => {
                scheduler.set_viewers(viewers.iter().map(|&x| [0.0, x.into(), 0.0]));
                model.viewers.clone_from(viewers);
            }
            Action::Run(lane) => expected = model.run(lane).map(|label| (label, Outcome::Done, 1)),
        }
        model.forget_empty_priorities();
        scheduler.exchange();
        match action {
            Action::Run(lane) => assert_eq!(scheduler.step_lane(lane), expected.is_some()),
            _ => scheduler.step_process(),
        }
        scheduler.exchange();
        let finished = scheduler
            .pop_finished()
            .inspect(|it| assert_eq!(it.id, ids[it.job.label as usize]));
        assert_eq!(finished.map(crate::support::summary), expected);
        let depths = scheduler.stats();
        let custom = [0, 1].map(|number| scheduler.lane_stats(Lane::Custom(number)).waiting);
        let waiting = depths.pool.waiting + depths.io.waiting + custom[0] + custom[1];
        assert_eq!([depths.outstanding, waiting], [model.waiting.len(); 2]);
    }
    assert!(scheduler.shutdown().is_empty());
}

fn action() -> impl Strategy<Value = Action> {
    let lane = || prop_oneof![3 => Just(Lane::Pool), 3 => Just(Lane::Io), 1 => (0..2_u8).prop_map(Lane::Custom)];
    let place = || -8..8_i8;
    let wish = (
        lane(),
        0..4_u8,
        prop::option::weighted(0.9, place()),
        prop::option::of(0..3_u8),
        prop::bool::weighted(0.1),
    );
    prop_oneof![
        12 => wish.prop_map(|(lane, priority, x, key, urgent)| Action::Submit(Wish { lane, priority, x, key, urgent })),
        2 => (0..CAPACITY).prop_map(Action::Cancel),
        1 => (0..CAPACITY).prop_map(Action::Expedite),
        3 => (0..CAPACITY, 0..4_u8).prop_map(|(back, priority)| Action::SetPriority(back, priority)),
        1 => prop::collection::vec(place(), 0..3).prop_map(Action::Move),
        8 => lane().prop_map(Action::Run),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn jobs_run_in_the_order_of_the_model(actions in prop::collection::vec(action(), 0..250)) {
        check(actions);
    }
}
