//! Random, overlapping uploads to buffers, against plain vectors of bytes.

use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use voxweir_transfer::{Lane, Ticket};
use voxweir_vulkan_fixture::Gpu;

use crate::rig::{
    NORMAL_RING, Rig, URGENT_RING, WAYS, Way, at, either_queue_delayed, for_random, on_devices,
    pattern, read, small,
};

const BUFFER_LEN: usize = 11 * NORMAL_RING;

#[derive(Clone, Debug)]
enum Step {
    Upload(Way, Lane, usize, Range<usize>),
    Frame,
    /// Waits for one ticket, with the others still in flight, and reads its bytes at once.
    Draw(Index),
}

fn edges(ring: usize) -> Vec<usize> {
    vec![0, ring - 1, ring, ring + 1, 10 * ring]
}

fn step() -> impl Strategy<Value = Step> {
    let lane = select(vec![
        (Lane::Normal, NORMAL_RING),
        (Lane::Urgent, URGENT_RING),
    ]);
    let upload = lane.prop_flat_map(|(lane, ring)| {
        let len = prop_oneof![3 => 1..3000_usize, 1 => 1..2 * ring, 1 => select(edges(ring))];
        let offset = prop_oneof![0..4000_usize, 0..BUFFER_LEN];
        (select(&WAYS[..]), 0..2_usize, offset, len).prop_map(move |(way, buffer, offset, len)| {
            let offset = offset.min(BUFFER_LEN - len);
            Step::Upload(way, lane, buffer, offset..offset + len)
        })
    });
    prop_oneof![6 => upload, 2 => Just(Step::Frame), 1 => any::<Index>().prop_map(Step::Draw)]
}

fn run(gpu: &Gpu, steps: Vec<Step>) {
    let buffers = [(); 2].map(|()| gpu.buffer(BUFFER_LEN));
    let mut expected = [(); 2].map(|()| vec![0; BUFFER_LEN]);
    let mut rig = Rig::new(gpu, &small());
    let mut uploads: Vec<(Ticket, usize, Range<usize>)> = Vec::new();
    for (seed, step) in steps.into_iter().enumerate() {
        match step {
            Step::Upload(way, lane, buffer, range) => {
                let bytes = pattern(seed, range.len());
                let ticket = rig.upload(way, at(&buffers[buffer], range.start), &bytes, lane);
                expected[buffer][range.clone()].copy_from_slice(&bytes);
                uploads.extend((!bytes.is_empty()).then_some((ticket, buffer, range)));
            }
            Step::Frame => rig.frame(),
            Step::Draw(_) if uploads.is_empty() => {}
            Step::Draw(index) => {
                let index = index.index(uploads.len());
                let (_, buffer, range) = uploads[index].clone();
                // Earlier uploads there must have landed first, so they are not waited for.
                for (ticket, other, later) in &uploads[index..] {
                    if *other == buffer && later.start < range.end && range.start < later.end {
                        rig.wait_for(*ticket);
                    }
                }
                let drawn = read(gpu, &buffers[buffer], range.start, range.len());
                assert!(drawn == expected[buffer][range]);
            }
        }
    }
    rig.flush();
    assert!(uploads.iter().all(|it| rig.transfer.is_ready(it.0)));
    for (buffer, expected) in buffers.iter().zip(expected) {
        assert!(read(gpu, buffer, 0, BUFFER_LEN) == expected);
    }
    // The whole ring can be had, so nothing leaked.
    rig.transfer.reserve(NORMAL_RING, Lane::Normal).unwrap();
    rig.transfer.reserve(URGENT_RING, Lane::Urgent).unwrap();
}

#[test]
fn every_byte_lands_in_order_with_either_queue_delayed() {
    let counts = on_devices(&either_queue_delayed(), |gpu| {
        for_random(12, prop::collection::vec(step(), 1..40), |it| run(gpu, it));
    });
    assert!(counts.iter().all(|counts| counts.get("releases") > 50));
}

#[test]
fn every_edge_size_lands_by_every_way_with_either_queue_delayed() {
    on_devices(&either_queue_delayed(), |gpu| {
        let whole = NORMAL_RING + URGENT_RING;
        for (lane, ring) in [(Lane::Normal, NORMAL_RING), (Lane::Urgent, URGENT_RING)] {
            let sizes = edges(ring).into_iter().chain([whole - 1, whole, whole + 1]);
            for (index, len) in sizes.enumerate() {
                // Staggered, so that each upload leaves some bytes of its own to be checked.
                let upload = |(turn, way): (usize, Way)| {
                    let offset = (turn * len + index).min(BUFFER_LEN - len - 2 + turn);
                    Step::Upload(way, lane, turn % 2, offset..offset + len)
                };
                run(gpu, WAYS.into_iter().enumerate().map(upload).collect());
            }
        }
    });
}
