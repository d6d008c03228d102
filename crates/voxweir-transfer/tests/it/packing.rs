//! Slices that a packer fills, and that are scattered to many destinations.

use std::panic::{AssertUnwindSafe, catch_unwind};

use voxweir_transfer::ring::Ring;
use voxweir_transfer::{BufferDestination, Busy, Committed, InvalidUpload, Lane, Packer};

use crate::rig::{NORMAL_RING, Rig, Way, at, on_device, pattern, read, small};

fn finish(packer: &mut Packer<Vec<u8>>) -> Committed {
    loop {
        match packer.take() {
            Some((committed, _)) => return committed,
            None => std::thread::yield_now(),
        }
    }
}

#[test]
fn packed_sources_land_in_their_places_and_a_refusal_keeps_the_slice() {
    on_device(|gpu| {
        let buffer = gpu.buffer(10 * NORMAL_RING);
        let (mut rig, mut packer) = (Rig::new(gpu, &small()), Packer::new().unwrap());
        let places = [(500, 100), (0, 301), (900, 0), (301, 199)];
        let slice = rig.transfer.reserve(600, Lane::Normal).unwrap();
        packer.start(slice, places.map(|(_, len)| pattern(len, len)).into());
        let parts =
            places.map(|(offset, len)| (BufferDestination::new(buffer.handle, offset), len));
        let scatter = |rig: &mut Rig<'_>, parts: &[_], committed| {
            // SAFETY: the buffer outlives the rig, and is read only after the flush.
            unsafe { rig.transfer.scatter_staged(parts, committed) }
        };

        let refused = scatter(&mut rig, &parts[1..], finish(&mut packer)).unwrap_err();
        assert_eq!(*refused.reason(), InvalidUpload::WrongParts.into());
        let large = pattern(9, 10 * NORMAL_RING);
        let earlier = rig.upload(Way::Stream, at(&buffer, 0), &large, Lane::Normal);
        let refused = scatter(&mut rig, &parts, refused.into_inner()).unwrap_err();
        assert_eq!(*refused.reason(), Busy::Backlog.into());
        rig.transfer.abandon(earlier);

        let ticket = scatter(&mut rig, &parts, refused.into_inner()).unwrap();
        rig.flush();
        let expected = [301, 199, 100].map(|len| pattern(len, len)).concat();
        assert!(rig.transfer.is_ready(ticket) && read(gpu, &buffer, 0, 600) == expected);
        assert_eq!(rig.transfer.stats().staging_used_bytes, 0);
    });
}

#[test]
fn sources_that_do_not_fit_panic_on_the_owner_and_the_packer_goes_on() {
    let (mut ring, mut packer) = (Ring::with_capacity(64), Packer::new().unwrap());
    packer.start(ring.reserve(2, 1).unwrap(), vec![vec![0; 3]]);
    assert!(catch_unwind(AssertUnwindSafe(|| finish(&mut packer))).is_err());
    packer.start(ring.reserve(3, 1).unwrap(), vec![vec![0; 3]]);
    assert_eq!(finish(&mut packer).len(), 3);
}
