//! Every interleaving of a packer's owner with its thread.

#![cfg(all(loom, feature = "loom"))]

use std::sync::Arc;

use loom::sync::Notify;
use loom::thread;
use voxweir_transfer::Packer;
use voxweir_transfer::ring::Ring;

fn model(scenario: fn(&mut Ring, Packer<[u8; 1]>)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || scenario(&mut Ring::with_capacity(4), Packer::new().unwrap()));
}

#[test]
fn each_slice_comes_back_filled_whether_the_thread_is_awake_or_asleep() {
    model(|ring, mut packer| {
        for sources in [[[1], [2]], [[3], [4]]] {
            packer.start(ring.reserve(2, 1).unwrap(), sources.to_vec());
            let (committed, returned) = loop {
                match packer.take() {
                    Some(packed) => break packed,
                    None => thread::yield_now(),
                }
            };
            assert!(returned == sources && !packer.is_busy());
            let (region, reader) = (ring.submit(committed, 1), ring.reader());
            // SAFETY: the region was just submitted, and nothing reclaims it.
            assert_eq!(unsafe { reader.bytes(region) }, sources.as_flattened());
        }
    });
}

#[test]
fn a_packer_on_another_thread_is_started_and_asked_while_its_own_holds_the_lock() {
    /// Tells the owner that the copy has begun, and lets it ask first.
    struct Telling(Arc<Notify>);

    impl AsRef<[u8]> for Telling {
        fn as_ref(&self) -> &[u8] {
            self.0.notify();
            thread::yield_now();
            &[7]
        }
    }

    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(|| {
        let (mut ring, mut packer) = (Ring::with_capacity(4), Packer::new().unwrap());
        let (slice, has_begun) = (ring.reserve(1, 1).unwrap(), Arc::new(Notify::new()));
        let owner = thread::spawn(move || {
            packer.start(slice, vec![Telling(Arc::clone(&has_begun))]);
            has_begun.wait();
            while packer.take().is_none() {
                thread::yield_now();
            }
        });
        owner.join().unwrap();
        assert_eq!(ring.lent_slices(), 0);
    });
}

#[test]
fn a_drop_at_any_stage_of_a_copy_gives_the_slice_back() {
    model(|ring, mut packer| {
        packer.start(ring.reserve(1, 1).unwrap(), vec![[1]]);
        drop(packer);
        assert_eq!(ring.lent_slices(), 0);
    });
}

#[test]
fn an_idle_thread_ends() {
    model(|_, packer| drop(packer));
}
