//! Which job runs next.

use voxweir_scheduler::{Kind, Lane, Request, SchedulerOptions, StandardRequest, Threads};

use crate::support::*;

fn at(x: f64) -> Request {
    Request::new(Kind::GENERATE).at([x, 0.0, 0.0])
}

/// The indices of `requests`, in the order in which they run.
fn order_of(viewers: &[[f64; 3]], requests: &[Request]) -> Vec<u32> {
    let mut scheduler = start(Threads::Stepped);
    scheduler.set_viewers(viewers.iter().copied());
    for (&request, label) in requests.iter().zip(0..) {
        submit(&mut scheduler, request, label);
    }
    labels(&drain(&mut scheduler))
}

#[test]
fn the_twelve_requests_have_their_default_priorities() {
    let row = |request: StandardRequest| {
        let kind = request
            .kind()
            .inspect(|kind| assert_eq!(kind.priority(), request.default_priority()));
        let handler = kind.map(|kind| (kind.lane(), kind.finishes_at_shutdown()));
        format!("{request:?} {} {handler:?}\n", request.default_priority())
    };
    insta::assert_snapshot!(StandardRequest::ALL.map(row).concat(), @r"
    UpdatePos 15 None
    GenerateRegion 20 Some((Pool, false))
    CancelGenerateRegion 10 None
    Generate 25 Some((Pool, false))
    CancelGenerate 10 None
    Read 25 Some((Io, false))
    CancelRead 10 None
    Write 50 Some((Io, true))
    CancelWrite 10 None
    Mesh 25 Some((Pool, false))
    CancelMesh 10 None
    MeshReturn 10 None
    ");
}

#[test]
fn urgency_beats_priority_which_beats_distance_which_beats_age() {
    let region = Request::new(Kind::GENERATE_REGION).at([900.0; 3]);
    let edit = Request::new(Kind::new(Lane::Pool, 255))
        .at([999.0; 3])
        .urgent();
    let requests = [at(5.0), at(-2.0), at(2.0), region, edit];
    assert_eq!(order_of(&[[0.0; 3]], &requests), [4, 3, 1, 2, 0]);
}

#[test]
fn a_box_is_as_near_as_its_nearest_point_to_any_viewer() {
    let slab = |min, max| Request::new(Kind::MESH).within([min, -1.0, -1.0], [max, 1.0, 1.0]);
    let requests = [
        at(50.0),
        at(97.0),
        slab(2.0, 60.0),
        slab(-1e6, 1e6),
        at(-1.0),
    ];
    assert_eq!(
        order_of(&[[0.0; 3], [100.0, 0.0, 0.0]], &requests),
        [3, 4, 2, 1, 0]
    );
}

#[test]
fn one_block_counts_at_the_coordinate_limit() {
    let limit = f64::from(1 << 30);
    let requests = [
        at(-limit),
        at(1.0 - limit),
        at(limit - 2.0),
        at(limit - 1.0),
    ];
    assert_eq!(order_of(&[[limit, 0.0, 0.0]], &requests), [3, 2, 1, 0]);
}

#[test]
fn positions_that_make_no_sense_run_last_and_such_viewers_are_ignored() {
    let inverted = Request::new(Kind::MESH).within([1.0; 3], [0.0; 3]);
    let requests = [at(f64::NAN), inverted, at(f64::INFINITY), at(9.0), at(1.0)];
    let viewers = [[f64::NAN; 3], [0.0; 3], [f64::INFINITY; 3]];
    assert_eq!(order_of(&viewers, &requests), [4, 3, 0, 1, 2]);
}

#[test]
fn a_flood_does_not_starve_a_lower_priority_and_ageing_keeps_the_order_within_each() {
    let mut scheduler = start(Threads::Stepped);
    scheduler.set_viewers([[0.0; 3]]);
    let low = Request::new(Kind::new(Lane::Pool, 50));
    submit(&mut scheduler, low.at([2.0; 3]), 2);
    submit(&mut scheduler, low.at([1.0; 3]), 1);
    submit(&mut scheduler, at(1e3), 3);
    let mut turns = Vec::new();
    for turn in 0..1000 {
        submit(&mut scheduler, at(1.0), 0);
        let label = next(&mut scheduler).job.label;
        turns.extend((label != 0).then_some((label, turn)));
    }
    assert_eq!(
        turns,
        [(1, 101), (2, 203)],
        "the far job waits for as long as nearer ones come"
    );
}

#[test]
fn a_flood_of_urgent_reads_does_not_starve_a_write() {
    let mut requests = vec![Request::new(Kind::READ).urgent(); 500];
    requests[0] = Request::new(Kind::WRITE);
    assert_eq!(
        order_of(&[], &requests)
            .iter()
            .position(|&label| label == 0),
        Some(64)
    );
}

#[test]
fn a_move_within_the_rerank_distance_changes_nothing_until_it_adds_up() {
    let mut options = SchedulerOptions::new(Threads::Stepped);
    options.rerank_distance = 8.0;
    let mut scheduler = start_with(options);
    for (x, label) in [(0.0, 0), (1.0, 1), (2.0, 2), (10.0, 10)] {
        submit(&mut scheduler, at(x), label);
    }
    let firsts = [0.0, 7.0, 9.0].map(|x| {
        scheduler.set_viewers([[x, 0.0, 0.0]]);
        next(&mut scheduler).job.label
    });
    assert_eq!(firsts, [0, 1, 10]);
}

#[test]
fn the_process_thread_ranks_pending_requests_again_when_a_viewer_moves() {
    let mut scheduler = start(Threads::Workers(1));
    let gate = occupy(&mut scheduler, Kind::GENERATE);
    scheduler.set_viewers([[0.0; 3]]);
    for label in 0..3000 {
        submit(&mut scheduler, at(label.into()), label);
    }
    let_process_catch_up(&mut scheduler);
    scheduler.set_viewers([[5000.0, 0.0, 0.0]]);
    let_process_catch_up(&mut scheduler);
    drop(gate);
    let expected: Vec<u32> = [OCCUPIER].into_iter().chain((0..3000).rev()).collect();
    assert_eq!(labels(&drain(&mut scheduler)), expected);
}

#[test]
fn an_urgent_result_is_popped_ahead_of_a_backlog() {
    let mut scheduler = start(Threads::Stepped);
    submit(&mut scheduler, at(0.0), 0);
    scheduler.wait();
    submit(&mut scheduler, at(0.0).urgent(), 1);
    scheduler.wait_for(2);
    assert_eq!(labels(&drain(&mut scheduler)), [1, 0]);
}
