//! How the example knows that what it drew is right. A game needs none of this.

use std::collections::BTreeSet;

use voxweir_world::voxel::{BlockId, RayCast};

use crate::Game;
use crate::camera::PICTURE_SIZE;
use crate::gpu::Picture;
use crate::mesher::face_colour;
use crate::scene::Scene;

/// Holds after every swap group, though not within one.
pub(crate) fn assert_no_overlap(scene: &Scene) {
    for key in scene.chunks.keys() {
        let coarser = key.ancestors().find(|key| scene.chunks.contains_key(key));
        assert_eq!(coarser, None, "{key} is drawn twice");
    }
}

pub(crate) fn levels_drawn(scene: &Scene) -> BTreeSet<u8> {
    scene.chunks.keys().map(|key| key.level()).collect()
}

/// Casts rays through a grid of pixels, and compares what the world says is there with what the
/// GPU drew. Returns the blocks that the rays met.
pub(crate) fn assert_matches_the_world(picture: &Picture, game: &Game) -> BTreeSet<BlockId> {
    let [width, height] = PICTURE_SIZE;
    let (mut seen, mut compared, mut wrong) = (BTreeSet::new(), 0, 0);
    for index in (0..width * height).step_by(53) {
        if let RayCast::Hit(hit) = game.pick([index % width, index / width])
            && let Some(face) = hit.face
        {
            let expected = face_colour(game.world.blocks(), hit.block, face);
            seen.insert(hit.block);
            compared += 1;
            wrong += usize::from(picture[index as usize] != expected);
        }
    }
    println!("{wrong} of {compared} pixels differ from a ray cast");
    // A pixel whose middle is on an edge may go either way.
    assert!(compared > 500 && wrong <= compared / 200);
    seen
}
