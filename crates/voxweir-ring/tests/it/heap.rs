//! A warm ring does not allocate.

use voxweir_ring::Ring;

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut ring = Ring::with_capacity(1 << 16);
    let mut frames = |frames: std::ops::Range<u64>| {
        for frame in frames {
            ring.reclaim(frame - 2);
            let slices = [(); 40].map(|()| ring.reserve(200, 16).unwrap());
            for (index, slice) in slices.into_iter().enumerate().rev() {
                ring.push(&[1; 100], 4, frame).unwrap();
                if index % 5 != 0 {
                    ring.submit(slice.commit(), frame);
                }
            }
        }
    };
    assert!(allocation_counter::measure(|| frames(2..10)).count_total > 0);
    assert_eq!(
        allocation_counter::measure(|| frames(10..500)).count_total,
        0
    );
}
