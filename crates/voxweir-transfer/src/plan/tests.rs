//! The planner's arithmetic, against models that go a byte or a block at a time.

use ash::vk::{self, Handle};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::copies::Copies;
use super::pieces::Cutter;
use super::{Span, SpanSet};
use crate::{Image, TexelBlock};

fn span() -> impl Strategy<Value = Span> {
    (1..3_u64, 0..60_u64, 1..20_u64)
        .prop_map(|(resource, at, len)| Span::new(resource, at..at + len))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn span_sets_agree_with_lists(ours in vec(span(), 0..8), theirs in vec(span(), 0..4)) {
        let [mut assigned, mut inserted, mut other] = [(); 3].map(|()| SpanSet::default());
        assigned.assign(ours.iter().copied());
        ours.iter().for_each(|&span| inserted.insert(span));
        prop_assert_eq!(assigned.as_slice(), inserted.as_slice());

        let overlaps = |span: &Span| ours.iter().any(|it| it.overlaps(*span));
        for byte in (1..3).flat_map(|it| (0..80).map(move |at| Span::new(it, at..at + 1))) {
            prop_assert_eq!(assigned.overlaps(byte), overlaps(&byte));
        }
        other.assign(theirs.iter().copied());
        prop_assert_eq!(assigned.intersects(&other), theirs.iter().any(overlaps));
    }

    #[test]
    fn regions_are_disjoint_merged_and_equal_to_copying_in_order(
        spans in vec((span(), prop::bool::weighted(0.1)), 0..80),
    ) {
        let (mut copies, mut from, mut expected) = (Copies::default(), 0, [[None; 80]; 3]);
        for (to, is_held_back) in spans {
            copies.push(from, to);
            for at in to.start..to.end {
                expected[to.resource as usize][at as usize] = Some(from);
                from += 1;
            }
            if is_held_back {
                copies.resolve();
            }
        }
        copies.resolve();
        let mut landed = [[None; 80]; 3];
        for (buffer, regions) in copies.regions() {
            for (region, at) in regions.iter().flat_map(|it| (0..it.size).map(move |at| (it, at))) {
                let offset = region.dst_offset + at;
                let byte = &mut landed[buffer.as_raw() as usize][offset as usize];
                prop_assert_eq!(byte.replace(region.src_offset + at), None);
            }
            for [a, b] in regions.array_windows() {
                let ends = (a.src_offset + a.size, a.dst_offset + a.size);
                prop_assert_ne!(ends, (b.src_offset, b.dst_offset));
            }
        }
        prop_assert_eq!(landed, expected);
    }

    #[test]
    fn pieces_cover_an_image_once_within_room_and_granularity(
        sides in [1..30_u32, 1..30, 1..6],
        layers in 1..4_u32,
        block in prop::sample::select(vec![1, 4]),
        granularity in prop_oneof![Just([0; 3]), [1..9_u32, 1..9, 1..4]],
        spare in vec(prop_oneof![0..20_usize, 0..3000_usize], 1..5),
    ) {
        let [width, height, depth] = sides;
        let texels = [block, block, 1];
        let extent = vk::Extent3D { width, height, depth };
        let image = Image::new(vk::Image::null(), extent, TexelBlock::compressed(2, block, block));
        let to = image.replace(0, 0..layers, vk::ImageLayout::GENERAL);
        let blocks = to.blocks();
        let mut covered = vec![false; to.byte_len() as usize / 2];
        let (mut cutter, mut left) = (Cutter::new(granularity), to.byte_len() as usize);
        let largest_smallest = cutter.smallest(&to).byte_len(&to);
        for spare in spare.into_iter().cycle() {
            let smallest = cutter.smallest(&to).byte_len(&to);
            let piece = cutter.cut(&to, smallest + spare);
            prop_assert!(smallest <= largest_smallest && piece.byte_len(&to) <= smallest + spare);

            let region = piece.region(&to, 0);
            let (at, size) = (region.image_offset, region.image_extent);
            let (at, size) = ([at.x, at.y, at.z].map(|it| it as u32), [size.width, size.height, size.depth]);
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let (step, end) = (granularity[axis] * texels[axis], at[axis] + size[axis]);
                assert!(at[axis].is_multiple_of(step) && end <= sides[axis]);
                assert!(end.is_multiple_of(step) || end == sides[axis]);
                at[axis] / texels[axis]..end.div_ceil(texels[axis])
            });
            let mut sources = piece.rows(&to).flat_map(|row| row.step_by(2));
            let first_layer = region.image_subresource.base_array_layer;
            for layer in first_layer..first_layer + region.image_subresource.layer_count {
                for (z, y) in zs.clone().flat_map(|z| ys.clone().map(move |y| (z, y))) {
                    for x in xs.clone() {
                        let index = (((layer * blocks[2] + z) * blocks[1] + y) * blocks[0] + x) as usize;
                        prop_assert_eq!(sources.next(), Some(2 * index));
                        prop_assert!(!std::mem::replace(&mut covered[index], true));
                    }
                }
            }
            prop_assert_eq!(sources.next(), None);
            left -= piece.byte_len(&to);
            if left == 0 {
                break;
            }
        }
        prop_assert!(!covered.contains(&false));
    }
}
