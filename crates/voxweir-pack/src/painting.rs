//! From blocks' looks to materials that fit a set's limits.

mod budget;
mod recipe;

use std::collections::HashMap;

use voxweir_materials::{Material, MaterialSet, Paint, Texture};
use voxweir_voxel::{Block, Face, Opacity};

use self::budget::{Budget, Need, Room};
use self::recipe::{Recipe, Tints};
use crate::PackError;
use crate::files::Files;
use crate::look::Look;

/// What [`Packs::add_materials`](crate::Packs::add_materials) did, and what it had to do without.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    textured: usize,
    shrunk: usize,
    shortened: usize,
    flattened: usize,
    problems: Vec<PackError>,
}

impl Report {
    /// How many blocks got a material.
    pub fn textured_blocks(&self) -> usize {
        self.textured
    }

    /// How many pictures were made smaller to fit.
    pub fn shrunk_pictures(&self) -> usize {
        self.shrunk
    }

    /// How many animations lost frames to fit. Each still takes as long.
    pub fn shortened_animations(&self) -> usize {
        self.shortened
    }

    /// How many pictures had no room at all.
    pub fn flattened_pictures(&self) -> usize {
        self.flattened
    }

    /// The bad files that the blocks led to, and any bad `pack.mcmeta`. A missing file is no problem.
    pub fn problems(&self) -> &[PackError] {
        &self.problems
    }
}

/// A paint that still lacks its texture.
struct Slot {
    picture: usize,
    tint: [u8; 3],
    turns: u8,
    light: u8,
    is_shuffled: bool,
}

/// A picture that some slots share.
struct Wanted {
    recipe: Recipe,
    need: Need,
}

/// A picture, as the paint that its slots start from and the colour that stands for it if it had no room.
type Made = (Paint, [u8; 3]);

pub(crate) fn add_materials(
    mut files: Files<'_>,
    set: &mut MaterialSet,
    blocks: &[Block],
    tints: Tints<'_>,
    max_bytes: usize,
) -> Report {
    let room = Room::left_in(set, max_bytes);
    let (plans, wanted) = plan(&mut files, blocks, tints, room.surfaces);
    let budget = Budget::new(&room, &Vec::from_iter(wanted.iter().map(|it| it.need)));
    let mut report = Report::default();
    let mut make = |wanted: &Wanted| make(&mut files, wanted, &budget, &mut report);
    let made: Option<Vec<_>> = wanted.iter().map(&mut make).collect();
    match made {
        Some(made) => {
            for (block, slots) in &plans {
                set.insert(block.name(), material(block, slots, &made));
            }
            report.textured = plans.len();
        }
        None => report.flattened = wanted.len(),
    }
    report.problems = files.problems;
    report
}

/// No pixels are kept yet, since their size depends on how many there are.
fn plan<'a>(
    files: &mut Files<'_>,
    blocks: &'a [Block],
    tints: Tints<'_>,
    surfaces: usize,
) -> (Vec<(&'a Block, Vec<Slot>)>, Vec<Wanted>) {
    const SIDES: usize = Face::ALL.len();
    let mut order = Vec::from_iter(blocks.iter().enumerate().take(surfaces / SIDES));
    let mut spare_slots = surfaces - SIDES * order.len();
    // The states of a block share their files.
    order.sort_by_key(|(_, block)| block.name());
    let (mut plans, mut wanted, mut known) = (Vec::new(), Vec::<Wanted>::new(), HashMap::new());
    for (rank, block) in order {
        let look = Look::of(files, block).filter(|it| it.coats.iter().any(|it| it.has_picture()));
        let Some(Look { mut coats, .. }) = look else {
            continue;
        };
        coats.truncate(SIDES + spare_slots);
        spare_slots -= coats.len() - SIDES;
        let slots = coats.iter().map(|coat| {
            let (recipe, tint, turns) = Recipe::of(files, coat, block, tints);
            let picture = *known.entry(recipe).or_insert_with_key(|recipe| {
                let (recipe, need) = (recipe.clone(), recipe.need(files, rank, wanted.len()));
                wanted.push(Wanted { recipe, need });
                wanted.len() - 1
            });
            wanted[picture].need.rank = wanted[picture].need.rank.min((rank, picture));
            let (light, is_shuffled) = (coat.light, coat.is_shuffled);
            Slot {
                picture,
                tint,
                turns,
                light,
                is_shuffled,
            }
        });
        plans.push((block, slots.collect()));
    }
    (plans, wanted)
}

/// `None` if the set has no room even for one white pixel.
fn make(
    files: &mut Files<'_>,
    wanted: &Wanted,
    budget: &Budget,
    report: &mut Report,
) -> Option<Made> {
    let Wanted { recipe, need } = wanted;
    files.start_turn();
    if budget.is_full {
        return None;
    }
    if !budget.has_room_for(need) {
        report.flattened += 1;
        let [r, g, b, _] = recipe.paint(files, need.side.min(16), 1)?.texture().mean();
        return Some((Texture::new(1, [[u8::MAX; 4]]).ok()?.into(), [r, g, b]));
    }
    report.shrunk += usize::from(need.side > budget.side);
    report.shortened += usize::from(need.frames > budget.frames);
    let paint = recipe.paint(
        files,
        need.side.min(budget.side),
        need.frames.min(budget.frames),
    )?;
    Some((paint, [u8::MAX; 3]))
}

fn material(block: &Block, slots: &[Slot], made: &[Made]) -> Material {
    let emission = block.emission().into_iter().fold(0, u8::max);
    let has_waves =
        block.shape().fluid_height().is_some() && block.opacity() == Opacity::Translucent;
    let paint = |slot: &Slot| {
        let (paint, colour) = made[slot.picture].clone();
        let [r, g, b] = colour;
        let [r, g, b, _] = recipe::tinted([r, g, b, 0], slot.tint);
        let paint = (paint.with_tint([r, g, b]).with_turns(slot.turns))
            .with_glow(17 * emission.max(slot.light));
        let paint = if slot.is_shuffled {
            paint.shuffled()
        } else {
            paint
        };
        if has_waves { paint.with_waves() } else { paint }
    };
    let first = Material::new(paint(&slots[0]));
    let numbered = (0..=u8::MAX).zip(slots);
    numbered.fold(first, |material, (number, slot)| {
        material.with_slot(number, paint(slot))
    })
}
