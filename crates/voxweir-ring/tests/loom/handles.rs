//! Rings, slices and receipts that change threads, and the ways to fill a slice.

use std::io::Write;

use loom::thread;
use voxweir_ring::Ring;

use crate::{fill_and_drop, model, overwrite_when_empty};

#[test]
fn a_ring_that_has_moved_waits_for_a_slice_on_its_first_thread() {
    model(|| {
        let mut ring = Ring::with_capacity(2);
        let mut slice = ring.reserve(2, 1).unwrap();
        let heir = thread::spawn(move || overwrite_when_empty(&mut ring, |_| ()));
        slice.write_all(&[1, 1]).unwrap();
        drop(slice);
        heir.join().unwrap();
    });
}

#[test]
fn a_slice_filled_on_one_thread_and_dropped_as_a_receipt_on_another_is_reused_after_both() {
    model(|| {
        let mut ring = Ring::with_capacity(2);
        let mut slice = ring.reserve(2, 1).unwrap();
        let first = thread::spawn(move || {
            slice.unfilled_mut()[0].write(1);
            // SAFETY: that byte has just been written.
            unsafe { slice.advance(1) };
            thread::spawn(move || {
                slice.filled_mut()[0] += 1;
                assert_eq!(slice.commit().len(), 1);
            })
        });
        overwrite_when_empty(&mut ring, |_| ());
        first.join().unwrap().join().unwrap();
    });
}

#[test]
fn the_lease_of_a_submitted_slice_serves_another_thread() {
    model(|| {
        let mut ring = Ring::with_capacity(2);
        let mut slice = ring.reserve(1, 1).unwrap();
        let filler = thread::spawn(move || {
            slice.fill_remaining(1);
            slice.commit()
        });
        let committed = filler.join().unwrap();
        assert!(ring.owns(&committed));
        ring.submit(committed, 1);
        let worker = fill_and_drop(ring.reserve(1, 1).unwrap());
        overwrite_when_empty(&mut ring, |ring| ring.reclaim(1));
        worker.join().unwrap();
    });
}

#[test]
fn heap_memory_outlives_the_ring_while_a_reader_does() {
    model(|| {
        let mut ring = Ring::with_capacity(1);
        let (region, reader) = (ring.push(&[1], 1, 1).unwrap(), ring.reader());
        // SAFETY: nothing is ever reclaimed.
        let device = thread::spawn(move || assert_eq!(unsafe { reader.bytes(region) }, [1]));
        drop(ring);
        device.join().unwrap();
    });
}
