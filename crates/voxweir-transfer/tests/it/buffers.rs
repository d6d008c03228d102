//! Uploads to buffers, one behaviour at a time.

use std::thread;

use voxweir_transfer::{Lane, TransferOptions};

use crate::rig::{
    Gate, NORMAL_RING, Rig, WAYS, Way, at, on_device, on_strict_device, pattern, read, small,
};

#[test]
fn an_upload_is_ready_only_once_its_copy_has_completed() {
    let counts = on_strict_device(|gpu| {
        let (buffer, bytes) = (gpu.buffer(1000), pattern(1, 999));
        let mut rig = Rig::new(gpu, &TransferOptions::default());
        let gate = Gate::close(gpu, rig.copy_queue());
        let ticket = rig.upload(Way::Copy, at(&buffer, 1), &bytes, Lane::Normal);
        (0..3).for_each(|_| rig.frame());
        assert!(!rig.transfer.is_ready(ticket));
        assert_eq!(rig.transfer.stats().batches_in_flight, 1);
        drop(gate);
        rig.frame();
        assert!(rig.transfer.is_ready(ticket));
        assert_eq!(rig.transfer.stats().staging_used_bytes, 0);
        assert_eq!(read(gpu, &buffer, 1, 999), bytes);
    });
    if let Some(counts) = counts {
        assert_eq!(
            (counts.get("transfer_bytes"), counts.get("releases")),
            (999, 1)
        );
    }
}

#[test]
fn a_split_upload_is_released_once() {
    let len = 10 * NORMAL_RING;
    let counts = on_device(|gpu| {
        let (buffer, bytes) = (gpu.buffer(len), pattern(1, len));
        let mut rig = Rig::new(gpu, &small());
        let ticket = rig.upload(Way::Copy, at(&buffer, 0), &bytes, Lane::Normal);
        rig.wait_for(ticket);
        assert!(read(gpu, &buffer, 0, len) == bytes);
        assert!(rig.transfer.stats().batches >= 10);
        assert_eq!(rig.transfer.stats().backlog_bytes, 0);
    });
    if let Some(counts) = counts {
        assert_eq!(
            (counts.get("transfer_bytes"), counts.get("releases")),
            (len as u64, 1)
        );
    }
}

#[test]
fn adjacent_copies_merge_and_overwritten_bytes_are_not_copied() {
    let counts = on_strict_device(|gpu| {
        let (buffer, mut bytes) = (gpu.buffer(700), pattern(1, 700));
        let mut rig = Rig::new(gpu, &small());
        for (index, part) in bytes.chunks(7).enumerate() {
            rig.upload(Way::Copy, at(&buffer, index * 7), part, Lane::Normal);
        }
        bytes[100..200].fill(9);
        rig.upload(Way::Copy, at(&buffer, 100), &[9; 100], Lane::Urgent);
        rig.flush();
        assert_eq!(read(gpu, &buffer, 0, 700), bytes);
        assert_eq!(rig.transfer.stats().copy_regions, 3);
    });
    if let Some(counts) = counts {
        assert_eq!(
            (counts.get("transfer_bytes"), counts.get("releases")),
            (700, 1)
        );
    }
}

#[test]
fn a_small_urgent_upload_lands_after_the_split_one_that_it_overlaps() {
    on_device(|gpu| {
        let len = 5 * NORMAL_RING;
        let buffer = gpu.buffer(len);
        let mut rig = Rig::new(gpu, &small());
        for (seed, way) in WAYS.into_iter().enumerate() {
            let mut bytes = pattern(seed, len);
            rig.upload(Way::Stream, at(&buffer, 0), &bytes, Lane::Normal);
            let ticket = rig.upload(way, at(&buffer, len - 50), &[9; 50], Lane::Urgent);
            bytes[len - 50..].fill(9);
            rig.wait_for(ticket);
            assert!(read(gpu, &buffer, 0, len) == bytes, "{way:?}");
        }
    });
}

#[test]
fn a_split_upload_does_not_start_in_a_batch_that_releases_part_of_its_range() {
    on_device(|gpu| {
        let len = 3 * NORMAL_RING;
        let (buffer, bytes) = (gpu.buffer(len), pattern(1, len));
        let mut rig = Rig::new(gpu, &small());
        rig.upload(Way::Copy, at(&buffer, 50), &[9; 50], Lane::Urgent);
        let ticket = rig.upload(Way::Stream, at(&buffer, 0), &bytes, Lane::Normal);
        rig.wait_for(ticket);
        assert!(read(gpu, &buffer, 0, len) == bytes);
    });
}

#[test]
fn workers_fill_slices_that_come_back_in_any_order_and_frame() {
    on_device(|gpu| {
        let buffer = gpu.buffer(4000);
        let mut rig = Rig::new(gpu, &small());
        let workers = [0, 1, 2, 3, 4].map(|index| {
            let mut slice = rig.transfer.reserve(1500, Lane::Normal).unwrap();
            thread::spawn(move || {
                slice.append(&pattern(index, 1000)).unwrap();
                (index, slice.commit())
            })
        });
        for worker in workers.into_iter().rev() {
            let (index, committed) = worker.join().unwrap();
            if index < 4 {
                // SAFETY: the buffer outlives the rig, and is read only after the flush.
                unsafe {
                    rig.transfer
                        .upload_staged(at(&buffer, index * 1000), committed)
                }
                .unwrap();
            }
            rig.flush();
        }
        let expected: Vec<_> = (0..4).flat_map(|index| pattern(index, 1000)).collect();
        assert!(read(gpu, &buffer, 0, 4000) == expected);
        assert_eq!(rig.transfer.stats().staging_used_bytes, 0);
    });
}

#[test]
fn an_abandoned_upload_stops_and_its_range_can_be_used_again() {
    let len = 100 * NORMAL_RING;
    let counts = on_device(|gpu| {
        let buffer = gpu.buffer(len);
        let mut rig = Rig::new(gpu, &small());
        let [started, waiting] = [1, 2].map(|seed| {
            rig.upload(
                Way::Stream,
                at(&buffer, 0),
                &pattern(seed, len),
                Lane::Normal,
            )
        });
        rig.frame();
        rig.transfer.abandon(waiting);
        rig.transfer.abandon(started);
        assert_eq!(rig.transfer.stats().backlog_bytes, 0);
        let next = rig.upload(Way::Copy, at(&buffer, 0), &[3; 100], Lane::Urgent);
        [started, waiting, next]
            .into_iter()
            .for_each(|it| rig.wait_for(it));
        assert_eq!(read(gpu, &buffer, 0, 100), [3; 100]);
    });
    if let Some(counts) = counts {
        assert!(counts.get("transfer_bytes") < 2 * NORMAL_RING as u64);
        assert_eq!(counts.get("releases"), 1);
    }
}

#[test]
fn shutdown_matches_the_barriers_of_uploads_in_flight() {
    let counts = on_device(|gpu| {
        let buffer = gpu.buffer(10 * NORMAL_RING);
        let mut rig = Rig::new(gpu, &small());
        rig.upload(Way::Copy, at(&buffer, 0), &[1; 10], Lane::Urgent);
        rig.upload(
            Way::Stream,
            at(&buffer, 100),
            &pattern(1, 9 * NORMAL_RING),
            Lane::Normal,
        );
        rig.transfer.submit(&mut rig.graphics).unwrap();
        rig.upload(Way::Copy, at(&buffer, 5), &[2; 5], Lane::Urgent);
        rig.shutdown().unwrap();
        assert_eq!(read(gpu, &buffer, 0, 10), [1, 1, 1, 1, 1, 2, 2, 2, 2, 2]);
    });
    if let Some(counts) = counts {
        assert_eq!(counts.get("acquires"), 2);
    }
}

mod layered {
    use voxweir_vulkan_fixture::{LayerSettings, layered};

    use super::*;
    use crate::rig::device;

    /// If graphics waited for an unfinished copy, or the host for either, this would hang.
    #[test]
    fn frames_go_on_while_the_transfer_queue_is_stuck() {
        let counts = layered(&[LayerSettings::default()], |_| {
            let gpu = &device();
            let (buffer, bytes) = (gpu.buffer(4000), pattern(1, 4000));
            let mut rig = Rig::new(gpu, &small());
            let gate = Gate::close(gpu, rig.copy_queue());
            for (frame, part) in bytes.chunks(100).enumerate() {
                let ticket = rig.upload(Way::Copy, at(&buffer, frame * 100), part, Lane::Normal);
                rig.transfer.checkpoint();
                rig.frame();
                gpu.run(gpu.graphics, |_| ());
                assert!(!rig.transfer.is_ready(ticket));
            }
            assert_eq!(rig.transfer.stats().batches_in_flight, 16);
            drop(gate);
            rig.flush();
            assert!(read(gpu, &buffer, 0, 4000) == bytes);
        });
        counts[0].assert_clean();
        assert_eq!(counts[0].get("transfer_submits"), 1 + 16 + 1);
    }

    #[test]
    fn a_range_is_not_overwritten_between_its_release_and_its_acquire() {
        let counts = layered(&[LayerSettings::default()], |_| {
            let gpu = &device();
            let buffer = gpu.buffer(4);
            let mut rig = Rig::new(gpu, &small());
            let gate = Gate::close(gpu, gpu.graphics);
            let first = rig.upload(Way::Copy, at(&buffer, 0), &[1; 3], Lane::Normal);
            rig.transfer.submit(&mut rig.graphics).unwrap();
            let second = rig.upload(Way::Copy, at(&buffer, 1), &[2; 3], Lane::Normal);
            rig.wait_for(first);
            rig.frame();
            assert_eq!(rig.transfer.stats().batches, 2);
            assert!(!rig.transfer.is_ready(second));
            drop(gate);
            rig.wait_for(second);
            assert_eq!(read(gpu, &buffer, 0, 4), [1, 2, 2, 2]);
        });
        counts[0].assert_clean();
    }

    #[test]
    fn the_graphics_queue_can_be_shared_by_choice() {
        let counts = layered(&[LayerSettings::default()], |_| {
            let gpu = &device();
            let buffer = gpu.buffer(4);
            let mut rig = Rig::on(gpu, None, &small()).unwrap();
            let ticket = rig.upload(Way::Copy, at(&buffer, 0), &[1; 4], Lane::Normal);
            rig.wait_for(ticket);
            assert_eq!(read(gpu, &buffer, 0, 4), [1; 4]);
        });
        counts[0].assert_clean();
        assert_eq!(
            (counts[0].get("transfer_submits"), counts[0].get("releases")),
            (0, 0)
        );
    }
}
