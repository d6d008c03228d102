//! The ring's hand-overs, in every interleaving.
//!
//! In this build each byte of a ring has a loom cell, so loom fails a model in which two accesses to
//! one byte are not ordered.

#![cfg(all(loom, feature = "loom"))]

#[path = "loom/handles.rs"]
mod handles;

use loom::sync::atomic::{AtomicU64, Ordering};
use loom::sync::{Arc, mpsc};
use loom::thread::{self, JoinHandle};
use voxweir_ring::{Region, ReserveError, Ring, Slice};

fn model(scenario: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(scenario);
}

/// Overwrites the whole ring, as soon as it allows that.
fn overwrite_when_empty(ring: &mut Ring, mut between_tries: impl FnMut(&mut Ring)) {
    while ring.push(&vec![0; ring.capacity()], 1, u64::MAX) == Err(ReserveError::Full) {
        thread::yield_now();
        between_tries(ring);
    }
}

fn fill_and_drop(mut slice: Slice) -> JoinHandle<()> {
    thread::spawn(move || {
        slice.fill_remaining(1);
    })
}

/// Reads a region of ones, then raises the counter to 1.
fn start_device(ring: &Ring, region: Region) -> (JoinHandle<()>, Arc<AtomicU64>) {
    let (reader, counter) = (ring.reader(), Arc::new(AtomicU64::new(0)));
    let signal = Arc::clone(&counter);
    let device = thread::spawn(move || {
        // SAFETY: the owner reclaims only what the counter says, which is raised afterwards.
        assert_eq!(unsafe { reader.bytes(region) }, [1, 1]);
        signal.store(1, Ordering::Release);
    });
    (device, counter)
}

#[test]
fn a_dropped_slice_is_reused_only_after_its_writes() {
    model(|| {
        let mut ring = Ring::with_capacity(2);
        let worker = fill_and_drop(ring.reserve(2, 1).unwrap());
        overwrite_when_empty(&mut ring, |_| ());
        worker.join().unwrap();
    });
}

#[test]
fn slices_come_back_in_either_order() {
    model(|| {
        let mut ring = Ring::with_capacity(2);
        let workers = [(); 2].map(|()| fill_and_drop(ring.reserve(1, 1).unwrap()));
        overwrite_when_empty(&mut ring, |_| ());
        workers.into_iter().for_each(|it| it.join().unwrap());
    });
}

#[test]
fn bytes_pass_from_a_worker_through_the_owner_to_the_device_and_back() {
    model(|| {
        let mut ring = Ring::with_capacity(2);
        let mut slice = ring.reserve(2, 1).unwrap();
        let (sender, receiver) = mpsc::channel();
        let worker = thread::spawn(move || {
            slice.append(&[1, 1]).unwrap();
            sender.send(slice.commit()).unwrap();
        });
        ring.reclaim(0);
        let region = ring.submit(receiver.recv().unwrap(), 1);
        let (device, counter) = start_device(&ring, region);
        overwrite_when_empty(&mut ring, |ring| {
            ring.reclaim(counter.load(Ordering::Acquire))
        });
        worker.join().unwrap();
        device.join().unwrap();
    });
}

#[test]
fn a_dropped_slice_does_not_free_the_frame_before_it() {
    model(|| {
        let mut ring = Ring::with_capacity(3);
        let region = ring.push(&[1, 1], 1, 1).unwrap();
        let (device, counter) = start_device(&ring, region);
        let worker = fill_and_drop(ring.reserve(1, 1).unwrap());
        overwrite_when_empty(&mut ring, |ring| {
            ring.reclaim(counter.load(Ordering::Acquire))
        });
        worker.join().unwrap();
        device.join().unwrap();
    });
}

#[test]
fn a_recycled_lease_does_not_look_returned() {
    model(|| {
        let mut ring = Ring::with_capacity(1);
        let first = fill_and_drop(ring.reserve(1, 1).unwrap());
        let second = loop {
            match ring.reserve(1, 1) {
                Ok(slice) => break fill_and_drop(slice),
                Err(_) => thread::yield_now(),
            }
        };
        overwrite_when_empty(&mut ring, |_| ());
        first.join().unwrap();
        second.join().unwrap();
    });
}

#[test]
fn with_no_slice_lent_the_memory_may_be_unmapped() {
    model(|| {
        let mut ring = Ring::with_capacity(2);
        let mut probe = ring.reserve(1, 1).unwrap();
        probe.fill_remaining(1);
        // The worker's slice takes the same byte, so reading the probe's region stands for any
        // access that bypasses the ring.
        let region = ring.submit(probe.commit(), 1);
        ring.reclaim(1);
        let worker = fill_and_drop(ring.reserve(1, 1).unwrap());
        while ring.lent_slices() > 0 {
            thread::yield_now();
        }
        // SAFETY: the byte is initialised and, as this model checks, no longer written.
        assert_eq!(unsafe { ring.reader().bytes(region)[0] }, 1);
        worker.join().unwrap();
    });
}

#[test]
fn heap_memory_outlives_the_ring_while_a_slice_does() {
    model(|| {
        let mut ring = Ring::with_capacity(1);
        let worker = fill_and_drop(ring.reserve(1, 1).unwrap());
        drop(ring);
        worker.join().unwrap();
    });
}
