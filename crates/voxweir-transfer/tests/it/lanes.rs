//! Budgets, and fairness between the lanes and within one.

use voxweir_transfer::{Busy, Lane, TransferOptions};

use crate::rig::{Gate, NORMAL_RING, Rig, URGENT_RING, Way, at, on_device, pattern, read, small};

fn budgets(max_bytes_per_frame: usize, max_urgent_bytes_per_frame: usize) -> TransferOptions {
    let mut options = TransferOptions::default();
    (
        options.max_bytes_per_frame,
        options.max_urgent_bytes_per_frame,
    ) = (max_bytes_per_frame, max_urgent_bytes_per_frame);
    options
}

#[test]
fn each_lane_gets_its_own_budget_whichever_floods_first() {
    on_device(|gpu| {
        let buffer = gpu.buffer(100);
        let mut rig = Rig::new(gpu, &budgets(1000, 300));
        let (normal, urgent) = ((Lane::Normal, 10), (Lane::Urgent, 3));
        for (way, lanes) in [
            (Way::Copy, [urgent, normal]),
            (Way::InPlace, [normal, urgent]),
        ] {
            for (lane, fits) in lanes {
                let mut upload = || rig.try_upload(way, at(&buffer, 0), &[1; 100], lane);
                (0..fits).for_each(|_| assert!(upload().is_ok()));
                assert_eq!(upload(), Err(Busy::Budget.into()));
            }
            rig.frame();
        }
    });
}

#[test]
fn a_full_ring_in_one_lane_leaves_the_other_open() {
    on_device(|gpu| {
        let buffer = gpu.buffer(NORMAL_RING);
        let mut rig = Rig::new(gpu, &small());
        let (normal, urgent) = ((Lane::Normal, NORMAL_RING), (Lane::Urgent, URGENT_RING));
        for lanes in [[urgent, normal], [normal, urgent]] {
            let gate = Gate::close(gpu, rig.copy_queue());
            for (lane, ring) in lanes {
                (rig.try_upload(Way::Copy, at(&buffer, 0), &vec![1; ring], lane)).unwrap();
                rig.frame();
                let more = rig.try_upload(Way::Copy, at(&buffer, 0), &[1], lane);
                assert_eq!(more, Err(Busy::Ring.into()));
            }
            drop(gate);
            rig.flush();
        }
    });
}

#[test]
fn a_split_upload_keeps_to_the_budget_and_shares_it_with_a_flood() {
    on_device(|gpu| {
        let (large, flooded) = (gpu.buffer(100_000), gpu.buffer(1000));
        let bytes = pattern(1, 100_000);
        let mut rig = Rig::new(gpu, &budgets(10_000, 256));
        let gate = Gate::close(gpu, rig.copy_queue());
        rig.upload(Way::Copy, at(&large, 0), &bytes, Lane::Normal);
        rig.frame();
        // Alone it had the whole budget, and now it has its half of the next.
        assert!((15_000..15_100).contains(&rig.transfer.stats().staging_used_bytes));
        for _ in 0..18 {
            let flood = |_: &_| {
                (rig.try_upload(Way::Copy, at(&flooded, 0), &[1; 1000], Lane::Normal)).is_ok()
            };
            assert_eq!((0..100).take_while(flood).count(), 5);
            rig.transfer.begin_frame(&mut rig.graphics).unwrap();
        }
        assert_eq!(rig.transfer.stats().backlog_bytes, 0);
        drop(gate);
        rig.flush();
        assert!(read(gpu, &large, 0, 100_000) == bytes);
    });
}

#[test]
fn newcomers_cannot_keep_a_split_upload_from_finding_room() {
    on_device(|gpu| {
        let buffer = gpu.buffer(3 * NORMAL_RING);
        let mut rig = Rig::new(gpu, &small());
        let gate = Gate::close(gpu, rig.copy_queue());
        rig.upload(
            Way::Copy,
            at(&buffer, 0),
            &[1; NORMAL_RING - 1000],
            Lane::Normal,
        );
        rig.upload(
            Way::Stream,
            at(&buffer, NORMAL_RING),
            &[2; NORMAL_RING],
            Lane::Normal,
        );
        rig.frame();
        for way in [Way::Copy, Way::InPlace] {
            let newcomer = rig.try_upload(way, at(&buffer, 0), &[3], Lane::Normal);
            assert_eq!(newcomer, Err(Busy::Ring.into()));
        }
        drop(gate);
        rig.frame();
        (rig.try_upload(Way::Copy, at(&buffer, 0), &[3], Lane::Normal)).unwrap();
    });
}

#[test]
fn an_urgent_upload_overtakes_a_long_backlog() {
    on_device(|gpu| {
        let len = 200 * NORMAL_RING;
        let buffer = gpu.buffer(len + 4);
        let mut rig = Rig::new(gpu, &small());
        let slow = rig.upload(Way::Stream, at(&buffer, 4), &vec![1; len], Lane::Normal);
        rig.frame();
        let urgent = rig.upload(Way::Copy, at(&buffer, 0), &[2; 4], Lane::Urgent);
        rig.wait_for(urgent);
        assert!(!rig.transfer.is_ready(slow));
        assert_eq!(read(gpu, &buffer, 0, 4), [2; 4]);
    });
}
