//! Sketches the target, the selection, and what a click would place.

use voxweir_voxel::{BlockId, BlockPos, Face, FaceSet, RayHit, ShapeBox};

use super::selection::Selection;
use super::skin::Skin;
use super::{Aim, Builder, Placing};
use crate::overlay::{Pen, Sketch};
use crate::source::AppWorld;
use crate::stream::Stream;

impl Builder {
    /// There is no aim while the pointer is elsewhere.
    pub(crate) fn sketch(&self, stream: &Stream, aim: Option<Aim>) -> Sketch {
        let (world, mut sketch) = (&stream.world, Sketch::default());
        let aim = aim.filter(|_| !self.palette.is_open);
        let sighted = aim.and_then(|aim| Some((aim, aim.target(world).ok()?)));
        let target = sighted.and_then(|(_, target)| target);
        let selection = match (self.selection, target) {
            (begun @ Selection::Begun(_), Some(hit)) => begun.marked(hit.position),
            (selection, _) => selection,
        };
        if let Some(blocks) = selection.blocks() {
            sketch.outline_blocks(blocks, Pen::Selection);
        }
        if let Some(hit) = target {
            outline_target(&mut sketch, world, hit);
        }
        // Between two marks the pointer is for the second.
        if matches!(self.selection, Selection::Begun(_)) {
            return sketch;
        }
        match sighted.and_then(|(aim, target)| self.placing(stream, aim, target).ok()) {
            Some(Placing::Brush { centre, block }) if self.brush.radius == 0 => {
                let faces = block.shape().faces().iter();
                for face in faces.filter(|it| it.presence().holds(FaceSet::EMPTY)) {
                    sketch.add_face(centre, face, block.colour());
                }
            }
            Some(Placing::Brush { centre, block }) => {
                add_skin(
                    &mut sketch,
                    world,
                    &self.brush_skin,
                    centre.to_array(),
                    |_| block.colour(),
                );
                sketch.outline_blocks(self.brush.bounds(centre), Pen::Preview);
            }
            Some(Placing::Copy { clipping, offset }) => {
                let colour = |id| world.blocks().get(id).map_or([255; 4], |it| it.colour());
                add_skin(&mut sketch, world, &clipping.skin, offset, colour);
                sketch.outline_blocks(clipping.bounds(offset), Pen::Preview);
            }
            None => {}
        }
        sketch
    }
}

/// A sketch has no depth, so what the ground would plainly hide is left out of it.
fn is_open(world: &AppWorld, position: BlockPos, side: Face) -> bool {
    let beside = world.block(position.neighbour(side));
    !beside.is_some_and(|block| world.blocks().is_opaque_cube(block))
}

/// Outlines the part of the block that its shape takes up.
fn outline_target(sketch: &mut Sketch, world: &AppWorld, hit: RayHit) {
    let Some(block) = world.blocks().get(hit.block) else {
        return;
    };
    let joins = world
        .blocks()
        .joins_at(hit.position, block, |at| world.block(at));
    let faces = block.shape().faces().iter();
    let present = faces.filter(|it| it.presence().holds(joins.unwrap_or_default()));
    let mut corners = [[1.0_f32; 3], [0.0; 3]];
    for corner in present.flat_map(|face| face.corners()) {
        for (axis, coordinate) in corner.into_iter().enumerate() {
            corners[0][axis] = corners[0][axis].min(coordinate);
            corners[1][axis] = corners[1][axis].max(coordinate);
        }
    }
    let is_inset =
        |side: Face| corners[usize::from(side.is_positive())][side.axis()].fract() != 0.0;
    let sides = Face::ALL.into_iter();
    let open = sides.filter(|&side| is_inset(side) || is_open(world, hit.position, side));
    sketch.outline_target(hit.position, corners, open.collect());
}

fn add_skin(
    sketch: &mut Sketch,
    world: &AppWorld,
    skin: &Skin,
    offset: [i32; 3],
    colour: impl Fn(BlockId) -> [u8; 4],
) {
    let faces = ShapeBox::WHOLE.faces();
    for &(position, side, block) in skin.faces() {
        let position = position.offset(offset);
        if is_open(world, position, side) {
            sketch.add_face(position, &faces[side.index()], colour(block));
        }
    }
}
