//! Covers the faces that show with quads, one group at a time.

use bytemuck::Zeroable;
use fearless_simd::{Simd, dispatch};
use voxweir_voxel::{Face, FaceSet};

use super::anchors::Anchors;
use super::cells::Cells;
use super::details::Details;
use super::faces::Faces;
use super::forms::Pass;
use super::masks::Masks;
use super::merge::Rectangles;
use super::{GreedyMesher, X, Y, Z, emit};
use crate::{Layer, QuadMesh};

/// What has been read of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Read<'a> {
    pub(super) cells: &'a Cells,
    pub(super) masks: &'a Masks,
    pub(super) details: &'a Details,
}

/// The quads of one pass and facing, and how they are to be made.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub(super) pass: Pass,
    pub(super) face: Face,
    pub(super) on_seam: bool,
    pub(super) ambient_occlusion: bool,
}

/// The memory that each group uses in turn.
#[derive(Zeroable)]
pub(super) struct Work {
    faces: Faces,
    rectangles: Rectangles,
    anchors: Anchors,
}

impl GreedyMesher {
    pub(super) fn cover(
        &self,
        read: Read<'_>,
        seams: FaceSet,
        work: &mut Work,
        out: &mut QuadMesh,
    ) {
        for layer in Layer::ALL {
            for face in Face::ALL {
                for pass in Pass::ALL.into_iter().filter(|pass| pass.layer() == layer) {
                    if pass == Pass::CutOuts {
                        out.start_cut_outs(face);
                    }
                    if !read.masks.has(pass) {
                        continue;
                    }
                    let group = Group {
                        pass,
                        face,
                        on_seam: seams.contains(face),
                        ambient_occlusion: self.ambient_occlusion,
                    };
                    match face.axis() {
                        X => {
                            dispatch!(self.level(), simd => work.cover::<_, X>(simd, read, group, out))
                        }
                        Y => {
                            dispatch!(self.level(), simd => work.cover::<_, Y>(simd, read, group, out))
                        }
                        _ => {
                            dispatch!(self.level(), simd => work.cover::<_, Z>(simd, read, group, out))
                        }
                    }
                }
                out.end_group(layer, face);
            }
        }
    }
}

impl Work {
    /// Appends the quads of a group whose normal lies along `NORMAL`.
    #[inline(always)]
    fn cover<S: Simd, const NORMAL: usize>(
        &mut self,
        simd: S,
        read: Read<'_>,
        group: Group,
        out: &mut QuadMesh,
    ) {
        let Self {
            faces,
            rectangles,
            anchors,
        } = self;
        let Read {
            cells,
            masks,
            details,
        } = read;
        let Some(extent) = faces.find::<S, NORMAL>(simd, masks, details, group) else {
            return;
        };
        let area =
            rectangles.merge::<S, NORMAL>(simd, faces, masks, group, extent.heights(), anchors);
        let anchors = anchors.take_all(simd);
        let quads = out.append_blank(anchors.len(), area, extent.bounds(group.face));
        emit::pack_quads::<S, NORMAL>(simd, anchors, rectangles, cells, &masks.shell, group, quads);
    }
}
