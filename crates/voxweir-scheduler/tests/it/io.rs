//! Reads and writes, on storage in memory that commits a batch at a time.

use std::cell::Cell;
use std::collections::HashMap;

use voxweir_scheduler::{
    Batch, Context, IoWorker, Kind, Outcome, Request, RequestId, Scheduler, SchedulerOptions,
    Threads,
};

use crate::support::drain;

/// Storing this makes the write panic.
const BAD_VALUE: u32 = u32::MAX;
/// Storing this makes the commit panic.
const BAD_COMMIT: u32 = u32::MAX - 1;

struct Access {
    key: u8,
    is_write: bool,
    value: Option<u32>,
    transaction: Option<u32>,
}

#[derive(Default)]
struct Storage {
    committed: HashMap<u8, u32>,
    /// A `Cell`, because a connection is not `Sync` either.
    transactions: Cell<u32>,
}

impl IoWorker<Access> for Storage {
    fn run_batch(&mut self, batch: &mut Batch<Access>) {
        let mut draft = self.committed.clone();
        batch.run_each(|access, _| {
            assert!(access.value != Some(BAD_VALUE), "bad value");
            if access.is_write {
                draft.insert(access.key, access.value.unwrap());
            }
            access.value = draft.get(&access.key).copied();
            Ok(())
        });
        assert!(
            draft.values().all(|&value| value != BAD_COMMIT),
            "bad commit"
        );
        self.committed = draft;
        let transaction = self.transactions.replace(self.transactions.get() + 1);
        batch
            .jobs_mut()
            .for_each(|access| access.transaction = Some(transaction));
    }
}

fn start(threads: Threads, max_io_batch: usize) -> Scheduler<Access> {
    let mut options = SchedulerOptions::new(threads);
    options.max_io_batch = max_io_batch;
    let pool = || |_: &mut Access, _: &Context| unreachable!("there are only IO jobs");
    Scheduler::with_io(options, pool, Storage::default()).unwrap()
}

fn write(scheduler: &mut Scheduler<Access>, key: u8, value: u32) -> RequestId {
    let access = Access {
        key,
        is_write: true,
        value: Some(value),
        transaction: None,
    };
    scheduler
        .submit(Request::new(Kind::WRITE).io_key(key), access)
        .unwrap()
}

fn read(scheduler: &mut Scheduler<Access>, key: u8) -> RequestId {
    let access = Access {
        key,
        is_write: false,
        value: None,
        transaction: None,
    };
    scheduler
        .submit(Request::new(Kind::READ).io_key(key), access)
        .unwrap()
}

#[test]
fn every_read_sees_the_write_before_it_although_reads_have_the_better_priority() {
    let mut scheduler = start(Threads::Workers(1), 5);
    let (mut latest, mut expected) = (HashMap::new(), HashMap::new());
    for step in 0..5000_u32 {
        let random = step.wrapping_mul(0x9E37_79B9) >> 16;
        let key = (random % 7) as u8;
        let id = if random % 3 == 0 {
            latest.insert(key, step);
            write(&mut scheduler, key, step)
        } else {
            read(&mut scheduler, key)
        };
        expected.insert(id, (step, latest.get(&key).copied()));
        if random % 11 == 0 {
            scheduler.expedite(id);
        }
        if random % 40 == 0 {
            scheduler.exchange();
        }
    }
    let mut last_reported = HashMap::new();
    for finished in drain(&mut scheduler) {
        let (step, value) = expected[&finished.id];
        assert_eq!(
            (finished.outcome, finished.job.value),
            (Outcome::Done, value)
        );
        assert!(
            last_reported.insert(finished.job.key, step) < Some(step),
            "results keep the order too"
        );
    }
}

#[test]
fn an_urgent_read_takes_its_write_into_a_batch_of_their_own() {
    let mut scheduler = start(Threads::Stepped, 3);
    for key in 0..6 {
        write(&mut scheduler, key, 1);
    }
    let id = read(&mut scheduler, 4);
    scheduler.expedite(id);
    let batches: Vec<_> = drain(&mut scheduler)
        .iter()
        .map(|it| (it.job.key, it.job.transaction.unwrap()))
        .collect();
    assert_eq!(
        batches,
        [(4, 0), (4, 0), (0, 1), (1, 1), (2, 1), (3, 2), (5, 2)]
    );
}

#[test]
fn a_newer_write_replaces_a_cancelled_one() {
    let mut scheduler = start(Threads::Stepped, 8);
    let older = write(&mut scheduler, 0, 1);
    scheduler.exchange();
    scheduler.step_process();
    scheduler.cancel(older);
    write(&mut scheduler, 0, 2);
    read(&mut scheduler, 0);
    let endings: Vec<_> = drain(&mut scheduler)
        .into_iter()
        .map(|it| (it.outcome, it.job.value))
        .collect();
    assert_eq!(
        endings,
        [
            (Outcome::Cancelled, Some(1)),
            (Outcome::Done, Some(2)),
            (Outcome::Done, Some(2))
        ]
    );
}

#[test]
fn a_panic_in_a_job_fails_it_alone_and_one_in_the_commit_fails_the_batch() {
    // On a thread, a batch that loses its core for a while would be cut in two.
    let mut scheduler = start(Threads::Stepped, 8);
    let mut run = |values: [u32; 3]| -> Vec<_> {
        values
            .iter()
            .zip(0..)
            .for_each(|(&value, key)| _ = write(&mut scheduler, key, value));
        drain(&mut scheduler)
            .into_iter()
            .map(|it| (it.outcome, it.job.transaction))
            .collect()
    };
    let failed = |message: &str| (Outcome::Failed(message.into()), None);
    let done = (Outcome::Done, Some(0));
    assert_eq!(
        run([1, BAD_VALUE, 1]),
        [done.clone(), failed("bad value"), done]
    );
    assert_eq!(
        run([2, BAD_VALUE, BAD_COMMIT]),
        ["bad commit", "bad value", "bad commit"].map(failed)
    );
    read(&mut scheduler, 0);
    assert_eq!(drain(&mut scheduler)[0].job.value, Some(1));
}
