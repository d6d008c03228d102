//! How large and how long pictures may be, so that all of them fit.

use std::collections::HashSet;

use voxweir_materials::{MaterialSet, Materials, Texture};

/// Pictures shrink before an animation gets fewer frames than this.
const FEWEST_FRAMES: usize = 8;

/// What a picture would take if there were room.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) side: usize,
    pub(super) frames: usize,
    /// The first block that uses it, and its own number. The lowest keep their layers.
    pub(super) rank: (usize, usize),
}

/// What a set has taken, and what it has left.
pub(super) struct Room {
    taken_layers: usize,
    taken_side: usize,
    max_bytes: usize,
    pub(super) surfaces: usize,
}

impl Room {
    pub(super) fn left_in(set: &MaterialSet, max_bytes: usize) -> Self {
        let paints = || set.materials().flat_map(|material| material.paints());
        let mut seen = HashSet::new();
        let textures = paints().map(|paint| paint.texture());
        let textures = Vec::from_iter(textures.filter(|it| seen.insert(it.pixels().as_ptr())));
        let sides = textures.iter().map(|it| it.side().next_power_of_two());
        Self {
            taken_layers: textures.iter().map(|it| it.frames()).sum(),
            taken_side: sides.max().unwrap_or(1),
            max_bytes,
            surfaces: Materials::MAX_SURFACES.saturating_sub(paints().count()),
        }
    }

    fn layers_at(&self, side: usize) -> usize {
        let all = (self.max_bytes / (4 * side * side)).min(Materials::MAX_LAYERS);
        all.saturating_sub(self.taken_layers)
    }
}

pub(super) struct Budget {
    pub(super) side: usize,
    pub(super) frames: usize,
    pub(super) is_full: bool,
    /// The rank of the first picture that has no layer.
    first_left_out: Option<(usize, usize)>,
}

impl Budget {
    pub(super) fn new(room: &Room, needs: &[Need]) -> Self {
        let layers_with =
            |frames: usize| needs.iter().map(|it| it.frames.min(frames)).sum::<usize>();
        let widest = needs.iter().map(|it| it.side).max().unwrap_or(1);
        let mut side = widest
            .min(Texture::MAX_SIDE)
            .next_power_of_two()
            .max(room.taken_side);
        // Past the limit on layers, shrinking gains nothing.
        let enough = layers_with(FEWEST_FRAMES).min(room.layers_at(room.taken_side));
        while room.layers_at(side) < enough {
            side /= 2;
        }
        let layers = room.layers_at(side);
        let frames = (1..=Texture::MAX_FRAMES)
            .rev()
            .find(|&it| layers_with(it) <= layers);
        let mut ranks = Vec::from_iter(needs.iter().map(|it| it.rank));
        ranks.sort_unstable();
        Self {
            side,
            frames: frames.unwrap_or(1),
            is_full: layers == 0,
            // One layer goes to the white pixel that those left out share.
            first_left_out: frames.is_none().then(|| ranks[layers.saturating_sub(1)]),
        }
    }

    pub(super) fn has_room_for(&self, need: &Need) -> bool {
        self.first_left_out.is_none_or(|first| need.rank < first)
    }
}
