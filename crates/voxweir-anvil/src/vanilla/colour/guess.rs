//! A colour for a name that the rules do not know.

use super::palette::{DYES, HINTS};
use super::{Rgb, find, known, mix, rgb};
use crate::vanilla::family::Family::{self, *};
use crate::vanilla::state::words;

/// Only a name's last words are read, since the search grows with the square of their number.
const MOST_WORDS: usize = 8;

pub(super) fn colour(id: &str) -> Rgb {
    // The hash leaves out the family's ending, so that a mod's slab matches its stairs.
    let (family, stuff) = Family::by_ending(id).unwrap_or((Other, id));
    let stuff = (["_planks", "_block", "s"].iter())
        .fold(stuff, |stuff, it| stuff.strip_suffix(it).unwrap_or(stuff));
    let own = hashed(stuff);

    let all = Vec::from_iter(words(id));
    let words = &all[all.len().saturating_sub(MOST_WORDS)..];
    let hint = || words.iter().rev().find_map(|word| find(HINTS, word));
    let material = match family {
        Leaves | Sapling | Bush | Tuft | Crop | Clinging | Strands => Some(rgb(0x4c8434)),
        _ => longest_run(words, known).or_else(hint),
    };
    match (material, longest_run(words, |run| find(DYES, run))) {
        (Some(material), Some(dye)) => mix(material, dye, 65),
        (None, Some(dye)) => mix(dye, own, 12),
        (Some(material), None) => mix(material, own, 22),
        (None, None) => own,
    }
}

/// The colour of the longest run of words that has one. Of two as long, the later names the thing itself.
fn longest_run(words: &[&str], colour: impl Fn(&str) -> Option<Rgb>) -> Option<Rgb> {
    let mut runs = ((1..=words.len()).rev()).flat_map(|length| words.windows(length).rev());
    runs.find_map(|run| colour(&run.join("_")))
}

/// A muted colour from an FNV-1a hash, which is the same on every machine and in every version.
fn hashed(name: &str) -> Rgb {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = name.bytes().fold(0x811c_9dc5, step);
    // A last byte barely reaches the hash's high bits, and names often differ only there.
    let [r, g, b, grey] = (hash ^ hash >> 15).wrapping_mul(0x9e37_79b1).to_be_bytes();
    [r, g, b].map(|channel| 56 + grey / 4 + channel / 3)
}
