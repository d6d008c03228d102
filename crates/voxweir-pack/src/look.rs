//! What the packs say of one state, and the order in which it falls back.

use voxweir_voxel::{Block, Face, Opacity, Shape, ShapeBox, ShapeFace, Turn};

use crate::blockstate::{Choice, Selection};
use crate::chain::Chain;
use crate::coat::{Coat, Layer};
use crate::conventions;
use crate::files::Files;
use crate::geometry::{self, Coated};
use crate::id::Id;
use crate::limits::MAX_PARTS;
use crate::sides::Sides;
use crate::{PackError, Problem, quad};

/// With no other keys than these, a block that lacks a blockstate file can use the model of its own name.
const UNSEEN_KEYS: [&str; 6] = [
    "age",
    "distance",
    "persistent",
    "stage",
    "waterlogged",
    "unstable",
];

pub(crate) struct Look {
    pub(crate) geometry: Geometry,
    /// By slot. The first six suit the sides of any shape.
    pub(crate) coats: Vec<Coat>,
    pub(crate) is_translucent: bool,
}

pub(crate) enum Geometry {
    /// The fallback's.
    Borrowed,
    /// The fallback's, as far as it suits the pictures that the game's own models use.
    Usual,
    Cube,
    /// The faces, and the boxes that hold the elements.
    Model(Vec<ShapeFace>, Vec<ShapeBox>),
}

impl Look {
    /// The coats are the same for a fallback and for the block that is made from it.
    pub(crate) fn of(files: &mut Files<'_>, block: &Block) -> Option<Self> {
        let id = id_of(block).filter(|_| block.opacity() != Opacity::Invisible)?;
        files.for_block(&id, |files| {
            Search {
                files,
                block,
                id: &id,
            }
            .look()
        })
    }

    fn usual(coats: Vec<Coat>) -> Self {
        Self {
            geometry: Geometry::Usual,
            coats,
            is_translucent: false,
        }
    }
}

pub(crate) fn id_of(block: &Block) -> Option<Id> {
    let name = Some(block.base_name()).filter(|name| name.contains(':'))?;
    Id::parse(name).ok()
}

struct Search<'a, 'packs> {
    files: &'a mut Files<'packs>,
    block: &'a Block,
    id: &'a Id,
}

impl Search<'_, '_> {
    fn look(&mut self) -> Option<Look> {
        // The game draws fluids in code.
        if self.block.shape().fluid_height().is_some() {
            return self.by_convention();
        }
        let names = conventions::names_over_time(self.id);
        for name in &names {
            for file in self.files.blockstates(name)?.iter() {
                let Some(selection) = file.select(self.block) else {
                    continue;
                };
                match Problem::unless_within(selection.parts.len(), MAX_PARTS, "parts in one state")
                {
                    Ok(()) => return self.by_selection(&selection),
                    Err(problem) => self.files.report(file.place.has(problem)),
                }
            }
        }
        let is_plain = self
            .block
            .states()
            .all(|(key, _)| UNSEEN_KEYS.contains(&key));
        let namesake = names.iter().filter(|_| is_plain).find_map(|name| {
            let choice = Choice {
                model: name.sibling(&format!("block/{}", name.path()))?,
                turn: Turn::NONE,
                locks_uv: false,
                also_spins: false,
                also_tips: false,
            };
            self.by_models(&[&choice], false)
        });
        namesake.or_else(|| self.by_convention())
    }

    /// A likely model that is missing is nearly always the game's own, which the conventions stand in for.
    fn by_selection(&mut self, selection: &Selection<'_>) -> Option<Look> {
        // A shape that joins its neighbours by itself knows better than a guess.
        let must_borrow = selection.is_guess && !self.block.shape().joining_sides().is_empty();
        let ranks = selection.parts.iter().map(|list| list.len()).max();
        let attempt = |search: &mut Self, rank: usize| {
            let choices = selection
                .parts
                .iter()
                .map(|list| list.get(rank).unwrap_or(&list[0]));
            search.by_models(&Vec::from_iter(choices), must_borrow)
        };
        (attempt(self, 0).or_else(|| self.by_convention()))
            .or_else(|| (1..ranks?).find_map(|rank| attempt(self, rank)))
    }

    fn by_convention(&mut self) -> Option<Look> {
        conventions::coats(self.files, self.id, self.block).map(Look::usual)
    }

    fn by_models(&mut self, choices: &[&Choice], must_borrow: bool) -> Option<Look> {
        let look = self.try_models(choices, must_borrow);
        look.map_err(|error| self.files.report(error)).ok()?
    }

    fn try_models(
        &mut self,
        choices: &[&Choice],
        mut must_borrow: bool,
    ) -> Result<Option<Look>, PackError> {
        let (mut faces, mut boxes, mut is_translucent, mut bare) =
            (Vec::new(), Vec::new(), false, None);
        for &choice in choices {
            let Some(chain) = Chain::read(self.files, &choice.model)? else {
                must_borrow = true;
                continue;
            };
            for element in chain.elements() {
                boxes.extend(quad::bounds(element, choice.turn));
                for face in &element.faces {
                    let placed = quad::placed(element, face, choice);
                    if placed.normal() == [0.0; 3] {
                        continue;
                    }
                    let picture = chain.picture(&face.texture)?;
                    is_translucent |= picture.is_some_and(|it| it.1);
                    let picture = picture
                        .map(|it| it.0)
                        .filter(|it| self.files.sprite(it).is_some());
                    let mut coat = Coat::new(Layer::new(picture.cloned(), face.tint));
                    coat.light = element.light;
                    faces.push((placed, coat));
                }
                Problem::unless_within(
                    faces.len().max(boxes.len()),
                    Shape::MAX_FACES,
                    "faces in a block",
                )
                .map_err(|problem| chain.blame(problem))?;
            }
            if chain.elements().is_empty() {
                must_borrow |= chain.is_broken;
                // The game draws a block of its own that has no elements in code, and names only its dust.
                let names_its_look = chain.is_broken || !self.id.is_the_game_s();
                bare = bare.or(names_its_look.then_some((chain, choice)));
            }
        }
        let mut look = match bare {
            Some((chain, choice)) if faces.is_empty() => {
                let sides = Sides::named_by(self.files, &chain, self.block)?;
                let coats = sides.coats(
                    self.files,
                    self.id,
                    self.block,
                    choice.turn,
                    choice.locks_uv,
                );
                coats.map(Look::usual)
            }
            _ => assembled(faces, boxes, must_borrow),
        };
        if let Some(look) = &mut look {
            look.is_translucent = is_translucent;
            self.fill_in_pictures(&mut look.coats);
            if let ([choice], Geometry::Cube | Geometry::Usual) = (choices, &look.geometry) {
                for (coat, side) in look.coats.iter_mut().zip(Face::ALL) {
                    let is_end = side.axis() == choice.turn.face(Face::PosY).axis();
                    coat.is_shuffled = choice.also_tips || choice.also_spins && is_end;
                }
            }
        }
        Ok(look)
    }

    fn fill_in_pictures(&mut self, coats: &mut [Coat]) {
        if coats.iter().all(|coat| coat.layers[0].picture.is_some()) {
            return;
        }
        let Some(usual) = conventions::coats(self.files, self.id, self.block) else {
            return;
        };
        for (slot, coat) in coats.iter_mut().enumerate() {
            let picture = &mut coat.layers[0].picture;
            if picture.is_none() {
                picture.clone_from(&usual.get(slot).unwrap_or(&usual[0]).layers[0].picture);
            }
        }
    }
}

fn assembled(faces: Vec<Coated>, boxes: Vec<ShapeBox>, must_borrow: bool) -> Option<Look> {
    let (geometry, coats) = match geometry::as_cube(&faces) {
        Some(coats) if !must_borrow => (Geometry::Cube, coats),
        _ => {
            let faces = geometry::with_overlays_merged(faces);
            let mut coats = geometry::main_coats(&faces)?;
            match must_borrow {
                true => (Geometry::Borrowed, coats),
                false => (
                    Geometry::Model(geometry::with_slots(faces, &mut coats), boxes),
                    coats,
                ),
            }
        }
    };
    Some(Look {
        geometry,
        coats,
        is_translucent: false,
    })
}
