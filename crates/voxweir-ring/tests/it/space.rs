//! Alignment, wrapping, fullness and reclaiming.

use std::ptr::NonNull;

use voxweir_ring::{ReserveError, Ring};

#[test]
fn the_default_is_64_mib() {
    assert_eq!(Ring::default().capacity(), 64 << 20);
}

#[test]
fn full_now_differs_from_never_fits() {
    let mut ring = Ring::with_capacity(100);
    ring.push(&[1], 1, 1).unwrap();
    let full = ring.reserve(100, 1).unwrap_err();
    let never = ring.push(&[0; 101], 1, 1).unwrap_err();
    assert_eq!(full, ReserveError::Full);
    insta::assert_snapshot!(full, @"the staging ring is full until earlier work completes");
    insta::assert_snapshot!(never, @"101 bytes can never fit a staging ring of 100 bytes");
    assert!(matches!(
        ring.reserve(usize::MAX, 8),
        Err(ReserveError::NeverFits { .. })
    ));
}

#[test]
fn an_empty_ring_grants_everything_wherever_its_head_was() {
    let mut ring = Ring::with_capacity(100);
    for (frame, alignment) in (1..).zip([0, 1, 12, 64, 1 << 40, usize::MAX]) {
        ring.push(&[0; 37], 1, frame).unwrap();
        ring.reclaim(frame);
        assert_eq!(ring.largest_free(alignment), 100);
        assert_eq!(ring.reserve(100, alignment).unwrap().capacity(), 100);
    }
}

#[test]
fn a_request_that_would_cross_the_end_starts_again_and_pays_for_the_padding() {
    let mut ring = Ring::with_capacity(100);
    ring.push(&[0; 40], 1, 1).unwrap();
    ring.push(&[0; 40], 1, 2).unwrap();
    assert_eq!(ring.push(&[0; 30], 1, 3), Err(ReserveError::Full));
    ring.reclaim(1);
    assert_eq!(ring.push(&[0; 30], 1, 3).unwrap().range(), 0..30);
    assert_eq!((ring.used(), ring.largest_free(1)), (40 + 20 + 30, 10));
    ring.reclaim(2);
    assert_eq!(ring.used(), 20 + 30);
    ring.reclaim(3);
    assert_eq!(ring.used(), 0);
}

#[test]
fn the_counter_may_start_at_zero_skip_and_be_reported_late() {
    let mut ring = Ring::with_capacity(8);
    ring.push(&[0; 8], 1, 0).unwrap();
    assert_eq!(ring.push(&[0], 1, 1), Err(ReserveError::Full));
    ring.reclaim(0);
    let slice = ring.reserve(4, 1).unwrap();
    ring.push(&[0; 4], 1, 1000).unwrap();
    ring.reclaim(u64::MAX);
    drop(slice);
    ring.reclaim(5);
    assert_eq!(ring.used(), 0);
}

#[test]
fn no_bytes_always_fit_and_cost_nothing() {
    let mut ring = Ring::with_capacity(0);
    assert!(ring.push(&[], 16, 1).unwrap().is_empty());
    let committed = ring.reserve(0, 16).unwrap().commit();
    assert!(ring.submit(committed, 1).is_empty());
    assert!(ring.push(&[1], 1, 1).is_err());
}

#[test]
fn borrowed_memory_is_written_in_place_and_only_in_bounds() {
    let mut memory = [9_u8; 12];
    let start = NonNull::from(&mut memory[2..10]).cast();
    // SAFETY: the array outlives the ring, and is not touched until the ring is gone.
    let mut ring = unsafe { Ring::from_raw_parts(start, 8) };
    assert_eq!(ring.as_ptr(), start.as_ptr());
    ring.push(&[1; 3], 1, 1).unwrap();
    ring.reserve(4, 4).unwrap().fill_remaining(2);
    drop(ring);
    assert_eq!(memory, [9, 9, 1, 1, 1, 9, 2, 2, 2, 2, 9, 9]);
}
