//! SchedulerOptions at and beyond their limits.

use std::sync::Arc;

use voxweir_scheduler::{
    Context, Kind, LaneOptions, Request, Scheduler, SchedulerOptions, Threads,
};

use crate::support::*;

#[test]
fn an_option_out_of_range_is_named() {
    let mistakes: [fn(&mut SchedulerOptions); 10] = [
        |options| options.threads = Threads::Workers(0),
        |options| options.threads = Threads::Workers(100_000),
        |options| options.capacity = 0,
        |options| options.capacity = (1 << 24) + 1,
        |options| options.ageing_interval = 0,
        |options| options.rerank_distance = f64::NAN,
        |options| options.max_pool_batch = 0,
        |options| options.max_io_batch = 5000,
        |options| options.custom_lanes = vec![LaneOptions::new(1); 9],
        |options| options.custom_lanes = vec![LaneOptions::new(0)],
    ];
    let messages = mistakes.map(|mistake| {
        let mut options = SchedulerOptions::default();
        mistake(&mut options);
        Scheduler::new(options, || |_: &mut u8, _: &Context| Ok(()))
            .unwrap_err()
            .to_string()
    });
    insta::assert_snapshot!(messages.join("\n"), @r"
    the scheduler option `threads` is 0, but must be from 1 to 1024
    the scheduler option `threads` is 100000, but must be from 1 to 1024
    the scheduler option `capacity` is 0, but must be from 1 to 16777216
    the scheduler option `capacity` is 16777217, but must be from 1 to 16777216
    the scheduler option `ageing_interval` is 0, but must be from 1 to 4294967295
    the scheduler option `rerank_distance` is NaN, but must be from 0 to inf
    the scheduler option `max_pool_batch` is 0, but must be from 1 to 4096
    the scheduler option `max_io_batch` is 5000, but must be from 1 to 4096
    the scheduler option `custom_lanes.len()` is 9, but must be from 0 to 8
    the scheduler option `custom_lanes[..].threads` is 0, but must be from 1 to 1024
    ");
}

#[test]
fn the_largest_settings_work_and_the_scheduler_can_change_threads() {
    let mut options = SchedulerOptions::default();
    (
        options.capacity,
        options.ageing_interval,
        options.max_io_batch,
    ) = (1 << 24, u32::MAX, 4096);
    let mut scheduler = start_with(options);
    submit(
        &mut scheduler,
        Request::new(Kind::MESH.with_priority(255)),
        7,
    );
    assert_eq!(
        std::thread::spawn(move || labels(&drain(&mut scheduler)))
            .join()
            .unwrap(),
        [7]
    );
}

#[test]
fn a_scheduler_is_sync_even_if_its_workers_are_not() {
    let make_worker = || {
        let runs = std::cell::Cell::new(0);
        move |job: &mut u8, _: &Context| {
            *job = runs.replace(*job);
            Ok(())
        }
    };
    let options = SchedulerOptions::new(Threads::Stepped);
    let mut scheduler = Scheduler::new(options, make_worker).unwrap();
    scheduler.submit(Request::new(Kind::MESH), 1).unwrap();
    let seen = std::thread::scope(|scope| scope.spawn(|| scheduler.stats().unsent).join());
    assert_eq!(seen.unwrap(), 1);
}

#[test]
fn a_start_that_fails_half_way_stops_the_threads_it_began() {
    let token = Arc::new(());
    let make_worker = || {
        assert!(Arc::strong_count(&token) < 4, "no more scratch memory");
        let token = Arc::clone(&token);
        move |job: &mut usize, _: &Context| {
            *job = Arc::strong_count(&token);
            Ok(())
        }
    };
    assert!(
        std::panic::catch_unwind(|| Scheduler::new(
            SchedulerOptions::new(Threads::Workers(8)),
            make_worker
        )
        .is_ok())
        .is_err()
    );
    assert_eq!(Arc::strong_count(&token), 1);
}
