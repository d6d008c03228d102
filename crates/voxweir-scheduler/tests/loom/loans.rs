//! Loans and snapshots on a round trip through the real scheduler and the real store.
//!
//! This is also how to check your own code through both crates.

use loom::cell::Cell;
use voxweir_chunks::{ChunkStore, Loan, Snapshot};
use voxweir_scheduler::{Cancelled, Context, Kind, Outcome, Request, Scheduler};

use crate::{explore, next, options};

/// Its voxel is in a loom cell, so loom reports any two accesses that race.
struct Chunk(Cell<u8>);

// SAFETY: a model runs on one real thread, and loom fails it if two accesses to the cell race.
unsafe impl Sync for Chunk {}

impl Clone for Chunk {
    fn clone(&self) -> Self {
        Self(Cell::new(self.0.get()))
    }
}

enum Job {
    Generate(Loan<u8, Chunk>),
    Mesh(Snapshot<Chunk>),
    Meshed(u8),
}

fn run(job: &mut Job, _: &Context) -> Result<(), Cancelled> {
    match job {
        Job::Generate(loan) => loan.fill(Chunk(Cell::new(1))),
        // This drops the snapshot, on the worker.
        Job::Mesh(snapshot) => *job = Job::Meshed(snapshot.0.get()),
        Job::Meshed(_) => unreachable!(),
    }
    Ok(())
}

#[test]
fn a_cancelled_loan_comes_back_filled_or_not() {
    let seen = explore(2, || {
        let (mut store, mut scheduler) = (
            ChunkStore::new(),
            Scheduler::new(options(1), || run).unwrap(),
        );
        let job = Job::Generate(store.lend(0).unwrap());
        let id = scheduler.submit(Request::new(Kind::GENERATE), job).unwrap();
        scheduler.exchange();
        scheduler.cancel(id);

        let finished = next(&mut scheduler);
        let Job::Generate(loan) = finished.job else {
            unreachable!()
        };
        store.give_back(loan).unwrap();
        let voxel = store.edit(&0).map(|chunk| chunk.0.replace(2));
        assert_eq!(
            finished.outcome,
            voxel.map_or(Outcome::Cancelled, |_| Outcome::Done)
        );
        (voxel, store.len())
    });
    assert_eq!(seen, [(None, 0), (Some(1), 1)]);
}

#[test]
fn a_chunk_reloaded_while_it_is_lent_takes_only_the_newer_loan() {
    explore(2, || {
        let (mut store, mut scheduler) = (
            ChunkStore::new(),
            Scheduler::new(options(1), || run).unwrap(),
        );
        let [_, newer] = [Kind::GENERATE, Kind::READ].map(|kind| {
            store.remove(&0);
            let id = scheduler
                .submit(Request::new(kind), Job::Generate(store.lend(0).unwrap()))
                .unwrap();
            scheduler.exchange();
            id
        });
        scheduler.wait_for(2);
        while let Some(finished) = scheduler.pop_finished() {
            let Job::Generate(loan) = finished.job else {
                unreachable!()
            };
            assert_eq!(store.give_back(loan).is_ok(), finished.id == newer);
        }
        assert_eq!(store.get(&0).unwrap().0.get(), 1);
    });
}

#[test]
fn an_edit_during_meshing_does_not_show_in_the_mesh_and_marks_it_stale() {
    let seen = explore(2, || {
        let (mut store, mut scheduler) = (
            ChunkStore::new(),
            Scheduler::new(options(1), || run).unwrap(),
        );
        let meshed_revision = store.insert(0, Chunk(Cell::new(1)));
        scheduler
            .submit(
                Request::new(Kind::MESH),
                Job::Mesh(store.snapshot(&0).unwrap()),
            )
            .unwrap();
        scheduler.exchange();

        let in_place = store.edit_in_place(&0).is_some();
        store.edit(&0).unwrap().0.set(2);

        assert!(matches!(next(&mut scheduler).job, Job::Meshed(1)));
        assert_ne!(store.revision(&0), Some(meshed_revision));
        in_place
    });
    assert_eq!(seen, [false, true]);
}
