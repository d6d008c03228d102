//! Loom models of the job queue, which is all that a build shares between threads.
//!
//! Under loom a job is a dozen entries, so that a tiny input takes every parallel step. Loom allows
//! five threads in a model's life, so each model runs one step on threads, and the rest in place.

#![cfg(all(loom, feature = "loom"))]

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use loom::thread;
use voxweir_bvh::{Aabb, Bvh, Executor, Item, Serial, TriangleBvh};

/// Loom's default is too small for a build's scratch space.
const STACK_SIZE: usize = 1 << 16;

fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> thread::JoinHandle<T> {
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(work)
        .unwrap()
}

struct ThreadsForOneStep {
    threads: usize,
    chosen_step: usize,
    steps_run: Cell<usize>,
}

impl Executor for ThreadsForOneStep {
    fn thread_count(&self) -> usize {
        self.threads
    }

    fn run(&self, worker_count: usize, worker: &(dyn Fn() + Sync)) {
        let is_chosen = self.steps_run.replace(self.steps_run.get() + 1) == self.chosen_step;
        // SAFETY: the threads are joined before the borrow ends. Loom has no scoped threads.
        let worker: &'static (dyn Fn() + Sync) = unsafe { std::mem::transmute(worker) };
        let helpers: Vec<_> = (1..if is_chosen { worker_count } else { 1 })
            .map(|_| spawn(worker))
            .collect();
        worker();
        helpers
            .into_iter()
            .for_each(|helper| helper.join().unwrap());
    }
}

/// Checks that `make` gives the serial tree however its threads interleave, and counts its steps.
fn check_each_step<Tree: Clone + Debug + PartialEq + Send + Sync + 'static>(
    threads: usize,
    make: impl Fn(&dyn Executor) -> Tree + Send + Sync + 'static,
) -> usize {
    let (make, seen) = (Arc::new(make), Arc::new(Mutex::new(BTreeSet::new())));
    let expected = make(&Serial);
    for chosen_step in 0.. {
        let (make, steps, expected) = (make.clone(), seen.clone(), expected.clone());
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.check(move || {
            let (make, executor) = (
                make.clone(),
                ThreadsForOneStep {
                    threads,
                    chosen_step,
                    steps_run: Cell::new(0),
                },
            );
            let (tree, steps_run) = spawn(move || (make(&executor), executor.steps_run.get()))
                .join()
                .unwrap();
            assert_eq!(tree, expected);
            steps.lock().unwrap().insert(steps_run);
        });
        let seen = seen.lock().unwrap();
        assert_eq!(
            seen.len(),
            1,
            "the number of steps should not depend on the schedule"
        );
        if seen.contains(&(chosen_step + 1)) {
            return chosen_step + 1;
        }
    }
    unreachable!()
}

fn cube(x: u32) -> Aabb {
    Aabb::new([x as f32, 0.0, 0.0], [x as f32 + 1.0, 1.0, 1.0])
}

fn items(count: u32, position: fn(u32) -> u32) -> Vec<Item> {
    (0..count)
        .map(|id| Item::new(id, cube(position(id))))
        .collect()
}

#[test]
fn two_threads_read_bin_partition_divide_and_write() {
    let items = items(52, |id| id * 37 % 52);
    assert!(check_each_step(2, move |executor| Bvh::build(&items, executor).unwrap()) >= 7);
}

#[test]
fn three_threads_halve_identical_boxes() {
    let items = items(26, |_| 0);
    assert!(check_each_step(3, move |executor| Bvh::build(&items, executor).unwrap()) >= 5);
}

#[test]
fn two_threads_survey_deal_cut_and_write_a_fast_tree() {
    let items = items(40, |id| id * 37 % 40);
    assert!(
        check_each_step(2, move |executor| Bvh::build_fast(&items, executor)
            .unwrap())
            >= 4
    );
}

#[test]
fn two_threads_box_a_mesh_and_write_its_leaves() {
    let vertices: Vec<_> = (0..42)
        .map(|at| [at as f32, (at % 2) as f32, 0.0])
        .collect();
    let faces: Vec<_> = (0..40).map(|at| [at, at + 1, at + 2]).collect();
    let build = move |executor: &dyn Executor| {
        TriangleBvh::build_fast(&vertices, &faces, executor).unwrap()
    };
    assert!(check_each_step(2, build) >= 4);
}
