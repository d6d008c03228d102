//! Pictures for the six sides of a fallback's shape, for when no model gives the faces.

use voxweir_voxel::{Block, Face, Turn};

use crate::PackError;
use crate::chain::Chain;
use crate::coat::{Coat, Layer};
use crate::conventions::is_tinted;
use crate::files::Files;
use crate::id::Id;
use crate::model::SIDES;
use crate::quad::window_after;

/// The variables that the game's parent models use for a picture that suits any face, the best first.
const ANYWHERE: [&str; 12] = [
    "all", "texture", "side", "cross", "plant", "crop", "wall", "pane", "rail", "torch", "pattern",
    "wool",
];

/// A block's pictures as it stands upright with its front to the north, in [`Face::ALL`] order.
pub(crate) struct Sides(pub(crate) [Option<Id>; 6]);

impl Sides {
    /// The pictures that a model names, going by the names of its variables.
    pub(crate) fn named_by(
        files: &mut Files<'_>,
        chain: &Chain,
        block: &Block,
    ) -> Result<Self, PackError> {
        let mut sides = [const { None }; 6];
        for (found, side) in sides.iter_mut().zip(Face::ALL) {
            let special: &[&str] = match (block.state("half"), side) {
                // A door's variables are its halves.
                (Some("upper"), _) => &["top"],
                (Some("lower"), _) => &["bottom"],
                (_, Face::PosY) => &["top", "end"],
                (_, Face::NegY) => &["bottom", "end", "top"],
                (_, Face::NegZ) => &["front", "platform", "side"],
                (_, Face::PosZ) => &["back", "side"],
                _ => &["side"],
            };
            let mut names = [&[SIDES[side.index()]], special].concat();
            if names
                .iter()
                .all(|&name| chain.variables().all(|it| it != name))
            {
                names.extend(ANYWHERE);
                names.extend(chain.variables().filter(|&it| it != "particle").take(4));
                names.push("particle");
            }
            // A picture that is named and missing is not replaced by one that was meant for another side.
            for name in names {
                if let Some((id, _)) = chain.picture(name)? {
                    *found = files.sprite(id).map(|_| id.clone());
                    break;
                }
            }
        }
        Ok(Self(sides))
    }

    /// The coats of the turned block, or `None` if it has no picture. Pictures turn with a cube, and
    /// otherwise only change sides, since another shape's faces say how they lie.
    pub(crate) fn coats(
        self,
        files: &mut Files<'_>,
        id: &Id,
        block: &Block,
        turn: Turn,
        locks_uv: bool,
    ) -> Option<Vec<Coat>> {
        self.0.iter().flatten().next()?;
        let is_turf = id.path() == "grass_block" && block.state("snowy") != Some("true");
        let fringe = id.sibling("block/grass_block_side_overlay");
        let fringe = fringe.filter(|it| is_turf && files.sprite(it).is_some());
        let coat = |now: Face| {
            let side = turn.inverse().face(now);
            let has_tint = is_tinted(id.path()) || is_turf && side == Face::PosY;
            let mut coat = Coat::new(Layer::new(
                self.0[side.index()].clone(),
                has_tint.then_some(0),
            ));
            if side.axis() != 1 {
                coat.cover_with(Coat::new(Layer::new(fringe.clone(), Some(0))));
            }
            match block.shape().is_cube() && !locks_uv {
                true => coat.with_window(window_after(side, turn)),
                false => coat,
            }
        };
        Some(Face::ALL.map(coat).into())
    }
}
