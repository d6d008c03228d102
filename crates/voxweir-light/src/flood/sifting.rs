//! Rules out the strips in which a chunk has none of a rare kind of block.

use fearless_simd::{prelude::*, u8x32, u16x16};

use super::selection::{Selection, load, look_up_halves};
use super::strip_set::StripSet;
use super::window::{has_voxels, octet_of};

/// Of some strips that cross a chunk, those that may have a selected voxel. This is quicker than
/// [`Selection::rows`].
#[inline(always)]
pub(super) fn sift<S: Simd>(simd: S, selection: &Selection<'_>, strips: &StripSet) -> StripSet {
    let mut kept = StripSet::default();
    // Each kind has a loop of its own. A closure would not be compiled for the vector instructions.
    macro_rules! keep_if {
        ($octet:pat in $octets:expr => $may_have:expr) => {
            for strip in strips.iter(simd) {
                let $octet = &$octets[octet_of(strip)];
                if $may_have {
                    kept.insert(strip);
                }
            }
        };
    }
    match *selection {
        Selection::TwoBits(indices, ref answers) => keep_if!(
            octet in indices.as_chunks().0 => has_voxels(look_up_halves(load(simd, octet), answers, 0))
        ),
        // A block that is placed in a chunk goes at the end of its palette.
        Selection::FourBits(indices, _, Some(first)) => keep_if!(
            octet in indices.as_chunks().0.as_chunks().0 => has_index_from(simd, octet, first)
        ),
        Selection::FourBits(indices, ref answers, None) => keep_if!(
            [first, second] in indices.as_chunks().0.as_chunks().0 => {
                let first = look_up_halves(load(simd, first), answers, 0);
                has_voxels(first | look_up_halves(load(simd, second), answers, 0))
            }
        ),
        _ => return *strips,
    }
    kept
}

/// Whether any of these indices of four bits is `first` or more.
#[inline(always)]
fn has_index_from<S: Simd>(simd: S, octet: &[[u8; 32]; 4], first: u8) -> bool {
    let mut most = u8x32::splat(simd, 0);
    for bytes in octet {
        let bytes = u8x32::load_array_ref(simd, bytes);
        // What crosses into the next byte is in its low half, which decides nothing.
        let shifted = bytes.bitcast::<u16x16<S>>() << 4;
        most = most.max(bytes.max(shifted.bitcast::<u8x32<S>>()));
    }
    most.simd_ge(first << 4).any_true()
}
