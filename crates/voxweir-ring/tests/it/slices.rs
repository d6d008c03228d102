//! Filling, committing and dropping slices.

use std::io::{ErrorKind, Write};
use std::thread;

use voxweir_ring::{ReserveError, Ring};

use crate::read;

#[test]
fn only_filled_bytes_are_committed_never_stale_ones() {
    let mut ring = Ring::with_capacity(8);
    ring.push(b"stale!!!", 1, 1).unwrap();
    ring.reclaim(1);
    let mut slice = ring.reserve(8, 1).unwrap();
    assert_eq!(slice.filled_mut(), b"");
    slice.append(b"ne").unwrap();
    slice.unfilled_mut()[0].write(b'w');
    // SAFETY: that byte has just been written.
    unsafe { slice.advance(1) };
    slice.filled_mut()[0] = b'N';
    let region = ring.submit(slice.commit(), 2);
    assert_eq!(read(&ring, region), b"New");
}

#[test]
fn a_write_that_does_not_fit_says_so() {
    let mut slice = Ring::with_capacity(8).reserve(4, 1).unwrap();
    slice.append(b"a").unwrap();
    let error = slice.append(b"bcde").unwrap_err();
    insta::assert_snapshot!(error, @"cannot write 4 bytes to a staging slice with 3 left");
    assert_eq!(slice.remaining(), 3);
    let error = slice.write_all(b"bcde").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WriteZero);
    assert_eq!(slice.filled_mut(), b"abcd");
}

#[test]
fn a_lent_slice_holds_its_space_whatever_the_counter_says() {
    let mut ring = Ring::with_capacity(8);
    let first = ring.reserve(4, 1).unwrap().commit();
    drop(ring.reserve(4, 1).unwrap());
    ring.reclaim(100);
    assert_eq!(ring.lent_slices(), 1);
    assert_eq!(ring.reserve(1, 1).unwrap_err(), ReserveError::Full);
    drop(first);
    assert_eq!(ring.lent_slices(), 0);
    assert!(ring.reserve(8, 1).is_ok());
}

#[test]
fn workers_fill_in_place_and_come_back_in_any_order() {
    let mut ring = Ring::with_capacity(64);
    let workers: Vec<_> = (0..4)
        .map(|value| {
            let mut slice = ring.reserve(16, 16).unwrap();
            thread::spawn(move || {
                slice.fill_remaining(value);
                (value, slice.commit())
            })
        })
        .collect();
    for worker in workers.into_iter().rev() {
        let (value, committed) = worker.join().unwrap();
        let region = ring.submit(committed, 1);
        assert_eq!(region.offset(), usize::from(value) * 16);
        assert_eq!(read(&ring, region), [value; 16]);
    }
}

#[test]
fn long_copies_into_a_large_ring_are_exact() {
    let mut ring = Ring::new();
    let bytes: Vec<u8> = (0..100_003_u32).map(|at| (at % 251) as u8).collect();
    let pushed = ring.push(&bytes[1..], 1, 1).unwrap();
    let mut slice = ring.reserve(bytes.len(), 1).unwrap();
    bytes
        .chunks(40_001)
        .for_each(|part| slice.append(part).unwrap());
    let appended = ring.submit(slice.commit(), 1);
    assert!(read(&ring, pushed) == bytes[1..] && read(&ring, appended) == bytes);
}

#[test]
#[should_panic = "the slice came from another ring"]
fn another_rings_slice_is_refused() {
    let (mut ours, mut theirs) = (Ring::with_capacity(8), Ring::with_capacity(8));
    let _lent = ours.reserve(4, 1).unwrap();
    ours.submit(theirs.reserve(4, 1).unwrap().commit(), 1);
}
