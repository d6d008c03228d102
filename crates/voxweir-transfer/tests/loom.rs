//! Every interleaving of a packer's owner with its thread.

#![cfg(all(loom, feature = "loom"))]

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
