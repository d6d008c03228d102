//! The pictures that a block most likely has, going by the way that the game names its files.

mod faces;
mod names;
mod stems;

use voxweir_voxel::{Block, Face, Turn};

pub(crate) use self::faces::faces;
pub(crate) use self::names::{is_tinted, names_over_time};
use self::stems::{Borrowings, stems};
use crate::coat::Coat;
use crate::files::Files;
use crate::id::Id;
use crate::model::side_named;
use crate::sides::Sides;

/// The coats of the six sides, or `None` if the packs have no picture that suits the block.
pub(crate) fn coats(files: &mut Files<'_>, id: &Id, block: &Block) -> Option<Vec<Coat>> {
    let names = names_over_time(id);
    let mut stems = names.iter().flat_map(|name| stems(name.path(), block));
    let mut finder = Finder { files, id, block };
    let (sides, has_front) = stems.find_map(|stem| finder.sides(&stem))?;
    sides.coats(files, id, block, turn(id.path(), block, has_front), false)
}

struct Finder<'a, 'packs> {
    files: &'a mut Files<'packs>,
    id: &'a Id,
    block: &'a Block,
}

impl Finder<'_, '_> {
    /// Also says whether the block has a front.
    fn sides(&mut self, stem: &str) -> Option<(Sides, bool)> {
        if let Some(picture) = self.one_for_all(stem) {
            return Some((Sides(std::array::from_fn(|_| Some(picture.clone()))), false));
        }
        let is_vertical = matches!(self.block.state("facing"), Some("up" | "down"));
        let fronts = &["_front_vertical", "_front"][usize::from(!is_vertical)..];
        let mut front = self.first(stem, fronts);
        let mut side = self.first(
            stem,
            &["_side", "", "_side0", "_side1", "_sides", "_outside"],
        );
        let mut top = self.first(stem, &["_top", "_end"]);
        let mut bottom = self.first(stem, &["_bottom", "_base"]);
        let back = self.first(stem, &["_back"]);
        side.as_ref().or(front.as_ref()).or(top.as_ref())?;

        let others = Borrowings::of(stem, self.block);
        let mut other = |name: Option<&str>| self.first(name?, &[""]);
        if let Some(borrowed) = other(others.side) {
            let own = side.replace(borrowed);
            match others.is_carved {
                true => front = front.or(own),
                false => top = top.or(own),
            }
        }
        top = top.or_else(|| other(others.top));
        bottom = bottom.or_else(|| other(others.bottom));

        let has_front = front.is_some();
        let side = side.or(front.clone()).or(top.clone());
        let top = top.or(side.clone());
        let [front, back] = [front, back].map(|it| it.or(side.clone()));
        let sides = [side.clone(), side, bottom.or(top.clone()), top, front, back];
        Some((Sides(sides), has_front))
    }

    /// The picture of a half of a tall block, or of a stage of a crop.
    fn one_for_all(&mut self, stem: &str) -> Option<Id> {
        if let Some(name) = stem.strip_prefix('=') {
            return self.exact(name);
        }
        match self.block.state("half") {
            Some("upper") => return self.first(stem, &["_top", "_upper"]),
            Some("lower") => return self.first(stem, &["_bottom", "_lower"]),
            _ => {}
        }
        let age: usize = self
            .block
            .state("age")?
            .parse()
            .ok()
            .filter(|&age| age < 32)?;
        // These have eight ages and four pictures, and nether wart has four and three.
        let stage = match stem {
            "carrots" | "potatoes" => (age / 2).min(2) + usize::from(age >= 7),
            "nether_wart" => age.div_ceil(2),
            _ => age,
        };
        let staged = |stage| self.exact(&format!("{stem}_stage{stage}"));
        let staged = (0..=stage).rev().find_map(staged);
        staged.or_else(|| self.exact(&format!("{stem}_{age}")))
    }

    /// The first of these endings that there is a picture for, in the form that the state asks for if there is one.
    fn first(&mut self, stem: &str, endings: &[&str]) -> Option<Id> {
        let marks = names::marks(self.block);
        endings.iter().find_map(|ending| {
            let mut marks = marks.iter().chain([&""]);
            marks.find_map(|mark| self.exact(&format!("{stem}{ending}{mark}")))
        })
    }

    /// The folder was `blocks` before 1.13.
    fn exact(&mut self, name: &str) -> Option<Id> {
        let ids = ["block", "blocks"].into_iter();
        let mut ids = ids.filter_map(|folder| self.id.sibling(&format!("{folder}/{name}")));
        ids.find(|id| self.files.sprite(id).is_some())
    }
}

/// The turn from an upright block whose front is to the north.
fn turn(name: &str, block: &Block, has_front: bool) -> Turn {
    let leads_with_top = ["barrel", "piston", "shulker_box"]
        .iter()
        .any(|it| name.contains(it));
    match (
        block.state("axis"),
        block.state("facing").and_then(side_named),
    ) {
        (Some("x"), _) => up_to(Face::PosX),
        (Some("z"), _) => up_to(Face::NegZ),
        (_, Some(side)) if leads_with_top => up_to(side),
        (_, Some(side)) if has_front || side.axis() != 1 => north_to(side),
        _ => Turn::NONE,
    }
}

/// The turn that takes north to a side, about the y axis if it can.
fn north_to(side: Face) -> Turn {
    let (about, quarters) = match side {
        Face::NegZ => (Face::PosY, 0),
        Face::PosX => (Face::PosY, 1),
        Face::PosZ => (Face::PosY, 2),
        Face::NegX => (Face::PosY, 3),
        Face::NegY => (Face::PosX, 1),
        Face::PosY => (Face::PosX, 3),
    };
    Turn::clockwise_from(about, quarters)
}

fn up_to(side: Face) -> Turn {
    north_to(Face::NegY).then(north_to(side))
}
