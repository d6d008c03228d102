//! Encodes packed indices as the words in which each horizontal layer differs from the one below.
//!
//! The encoding is the first word, and a bit for each group of words that has a difference. Each such group
//! then has a bit for each word that differs, and those words. Under the lowest layer lies one made of the first
//! word alone.

use super::{CHUNK_SIZE, CHUNK_VOLUME};
use crate::voxel_set::set_bits;

type Word = [u8; 4];

/// A bit for each word of a group. A layer of one-bit indices is one group.
type Mask = u32;

const GROUP: usize = Mask::BITS as usize;

type Group = [Word; GROUP];

const MAX_GROUPS: usize = CHUNK_VOLUME / size_of::<Group>();

/// The encoding of a chunk's indices, after `header` bytes for the caller to fill.
pub(super) fn encode(indices: &[u8], header: usize) -> Box<[u8]> {
    let groups: &[Group] = indices.as_chunks().0.as_chunks().0;
    let per_layer = groups.len() / CHUNK_SIZE;
    let floor = [groups[0][0]; GROUP];
    let mut masks = [0; MAX_GROUPS];
    let masks = &mut masks[..groups.len()];
    let mut changes = 0;
    for (i, (mask, group)) in masks.iter_mut().zip(groups).enumerate() {
        let below = i.checked_sub(per_layer).map_or(&floor, |i| &groups[i]);
        *mask = differences(group, below);
        changes += mask.count_ones() as usize + usize::from(*mask != 0);
    }

    let head_words = 1 + masks.len() / GROUP;
    let mut bytes = vec![0; header + (head_words + changes) * size_of::<Word>()];
    let (head, words) = bytes[header..].as_chunks_mut().0.split_at_mut(head_words);
    head[0] = floor[0];
    let mut words = words.iter_mut();
    let runs = masks
        .as_chunks::<GROUP>()
        .0
        .iter()
        .zip(groups.chunks(GROUP));
    for (stored, (masks, groups)) in head[1..].iter_mut().zip(runs) {
        let differing = (0..GROUP).fold(0, |bits, i| bits | Mask::from(masks[i] != 0) << i);
        *stored = differing.to_ne_bytes();
        for i in set_bits(differing) {
            *words.next().expect("it was counted") = masks[i].to_ne_bytes();
            for (place, word) in set_bits(masks[i]).zip(&mut words) {
                *word = groups[i][place];
            }
        }
    }
    bytes.into()
}

/// Overwrites `indices`, which must be as long as those that were encoded.
pub(super) fn decode(encoded: &[u8], indices: &mut [u8]) {
    let groups: &mut [Group] = indices.as_chunks_mut().0.as_chunks_mut().0;
    let per_layer = groups.len() / CHUNK_SIZE;
    let (head, words) = encoded.as_chunks().0.split_at(1 + groups.len() / GROUP);
    let mut words = words.iter();
    for i in 0..groups.len() {
        match i.checked_sub(per_layer) {
            Some(below) => groups[i] = groups[below],
            None => groups[i] = [head[0]; GROUP],
        }
        let differs = Mask::from_ne_bytes(head[1 + i / GROUP]) >> (i % GROUP) & 1 == 1;
        let Some(&mask) = differs.then(|| words.next()).flatten() else {
            continue;
        };
        let group = &mut groups[i];
        for (place, word) in set_bits(Mask::from_ne_bytes(mask)).zip(&mut words) {
            group[place] = *word;
        }
    }
}

/// It has no branch, so that it compiles to vector instructions.
#[inline]
fn differences(group: &Group, below: &Group) -> Mask {
    (0..GROUP).fold(0, |mask, place| {
        mask | Mask::from(group[place] != below[place]) << place
    })
}
