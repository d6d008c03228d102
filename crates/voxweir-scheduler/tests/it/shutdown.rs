//! Stopping.

use std::sync::mpsc::channel;

use voxweir_scheduler::{Context, Kind, Outcome, Request, Scheduler, SchedulerOptions, Threads};

use crate::support::*;

#[test]
fn with_fifty_thousand_queued_it_runs_the_writes_and_nothing_else() {
    const KINDS: [Kind; 5] = [
        Kind::GENERATE,
        Kind::MESH,
        Kind::READ,
        Kind::WRITE,
        Kind::MESH.finish_at_shutdown(),
    ];
    for threads in [Threads::Workers(2), Threads::Stepped] {
        let mut scheduler = start(threads);
        if !scheduler.is_stepped() {
            for kind in [Kind::MESH, Kind::MESH, Kind::READ] {
                occupy_until_cancelled(&mut scheduler, kind);
            }
        }
        let occupiers = scheduler.outstanding();
        for label in 0..50_000 {
            submit(
                &mut scheduler,
                Request::new(KINDS[label as usize % 5]).io_key(label % 99),
                label,
            );
            if label == 40_000 {
                scheduler.exchange();
            }
        }
        let mut endings: Vec<_> = scheduler.shutdown().into_iter().map(summary).collect();
        endings.sort_by_key(|ending| ending.0);
        let queued =
            (0..50_000).map(
                |label| match KINDS[label as usize % 5].finishes_at_shutdown() {
                    true => (label, Outcome::Done, 1),
                    false => (label, Outcome::Cancelled, 0),
                },
            );
        assert!(
            endings
                .into_iter()
                .eq(queued.chain(vec![(OCCUPIER, Outcome::Cancelled, 1); occupiers]))
        );
    }
}

#[test]
fn it_returns_unpopped_results_and_failed_writes() {
    let mut scheduler = start(Threads::Workers(1));
    submit(&mut scheduler, Request::new(Kind::MESH), 0);
    scheduler.wait();
    scheduler
        .submit(
            Request::new(Kind::WRITE),
            Task::doing(1, |_| panic!("disk full")),
        )
        .unwrap();
    let endings: Vec<_> = scheduler.shutdown().into_iter().map(summary).collect();
    assert_eq!(
        endings,
        [
            (0, Outcome::Done, 1),
            (1, Outcome::Failed("disk full".into()), 1)
        ]
    );
}

#[test]
fn dropping_finishes_the_writes_and_drops_every_worker() {
    for threads in [Threads::Workers(2), Threads::Stepped] {
        let (written, log) = channel();
        let make_worker = move || {
            let written = written.clone();
            move |job: &mut u8, _: &Context| {
                written.send(*job).unwrap();
                Ok(())
            }
        };
        let mut scheduler = Scheduler::new(SchedulerOptions::new(threads), make_worker).unwrap();
        scheduler.submit(Request::new(Kind::READ), 1).unwrap();
        scheduler.submit(Request::new(Kind::WRITE), 2).unwrap();
        drop(scheduler);
        assert_eq!(log.try_recv(), Ok(2));
        assert_eq!(
            log.try_recv(),
            Err(std::sync::mpsc::TryRecvError::Disconnected)
        );
    }
}
