//! Sections from before 1.13, in which a block is an id of twelve bits and four bits of data.

use hashbrown::HashMap;

use super::outline::SectionOutline;
use super::section::{Indices, SECTION_VOLUME, Section};
use super::states::States;
use crate::{Flaw, vanilla};

const LAYER: usize = 16 * 16;
const TALL_PLANT: u32 = 175;
const UPPER_HALF: u32 = 8;
/// Marks a number that has the other half's data above its own sixteen bits.
const PAIRED: u32 = 1 << 20;

pub(super) fn nibble(nibbles: &[u8], index: usize) -> u8 {
    (nibbles.get(index / 2)).map_or(0, |byte| byte >> (index % 2 * 4) & 15)
}

/// A block's id and data, as `id << 4 | data`.
fn number_at(section: &SectionOutline<'_>, index: usize) -> u32 {
    let low = section.ids.get(index).copied().unwrap_or(0);
    let id = u32::from(nibble(section.high_ids, index)) << 8 | u32::from(low);
    id << 4 | u32::from(nibble(section.data, index))
}

/// Doors and tall plants keep a part of their state in their other half.
fn has_two_halves(id: u32) -> bool {
    matches!(id, 64 | 71 | 193..=197 | TALL_PLANT)
}

fn with_other_half(sections: &[SectionOutline<'_>], y: i32, index: usize, own: u32) -> u32 {
    let step = if own & UPPER_HALF == 0 { 1 } else { -1 };
    let layer = y * 16 + (index / LAYER) as i32 + step;
    let section = sections.binary_search_by_key(&(layer >> 4), |section| section.y);
    let index = (layer & 15) as usize * LAYER + index % LAYER;
    match section.map(|at| number_at(&sections[at], index)) {
        Ok(other) if (other ^ own) >> 3 == 1 => own | (other & 15) << 16 | PAIRED,
        _ => own,
    }
}

fn name_of(number: u32) -> String {
    let id = number >> 4 & 0xfff;
    let (id, own, other) = (id as u16, number as u8 & 15, (number >> 16) as u8 & 15);
    let is_upper = number & UPPER_HALF != 0;
    let [lower, upper] = if is_upper { [other, own] } else { [own, other] };
    match (number & PAIRED != 0).then(|| vanilla::numeric_halves(id, lower, upper)) {
        Some(Some([lower, upper])) => {
            if is_upper {
                upper
            } else {
                lower
            }
        }
        _ => vanilla::numeric_block(id, own),
    }
}

pub(super) fn section(
    section: &SectionOutline<'_>,
    all: &[SectionOutline<'_>],
    states: &mut States,
) -> Result<Section, Flaw> {
    let fits = |nibbles: &[u8]| nibbles.is_empty() || nibbles.len() == SECTION_VOLUME / 2;
    if section.ids.len() != SECTION_VOLUME || !fits(section.high_ids) || !fits(section.data) {
        return Err(Flaw::BlocksLength);
    }
    let (mut palette, mut places) = (Vec::new(), HashMap::new());
    // The last number that was seen with each low byte of an id, and its place in the palette.
    let mut recent = [(u32::MAX, 0); 256];
    let mut indices = [0; SECTION_VOLUME];
    for (index, place) in indices.iter_mut().enumerate() {
        let mut number = number_at(section, index);
        let recent = &mut recent[usize::from(section.ids[index])];
        if recent.0 != number {
            if has_two_halves(number >> 4) {
                number = with_other_half(all, section.y, index, number);
            }
            let place = *places.entry(number).or_insert_with(|| {
                palette.push(states.of_number(number, || name_of(number)));
                palette.len() as u16 - 1
            });
            // A half that had no other must not answer for the next.
            *recent = (number | u32::from(has_two_halves(number >> 4)) << 31, place);
        }
        *place = recent.1;
    }
    Ok(Section {
        y: section.y,
        indices: Indices::from_wide(&indices, palette.len()),
        palette,
    })
}
