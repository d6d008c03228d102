//! The rules of meshing, one face at a time.

use voxweir_mesh::{Neighbourhood, Quad};
use voxweir_voxel::{BlockRegistry, Face, Opacity};

/// A quad for each face that shows, by facing and then in index order.
pub(crate) fn visible_faces(chunks: &Neighbourhood<'_>, blocks: &BlockRegistry) -> Vec<Quad> {
    let is_opaque = |at| blocks.opacity(chunks.block(at)) == Opacity::Opaque;
    let mut quads = Vec::new();
    for face in Face::ALL {
        for (voxel, block) in chunks.centre().non_air() {
            let front = [0, 1, 2].map(|axis| voxel.to_array()[axis] as i32 + face.normal()[axis]);
            let on_seam = chunks.seams().contains(face) && !(0..32).contains(&front[face.axis()]);
            let shows = match blocks.opacity(block) {
                Opacity::Invisible => false,
                Opacity::Opaque => on_seam || !is_opaque(front),
                Opacity::Translucent => !is_opaque(front) && chunks.block(front) != block,
            };
            if !shows {
                continue;
            }
            let [u, v] = Quad::axes(face);
            let shades = |along_u, along_v| {
                let mut at = front;
                at[u] += along_u;
                at[v] += along_v;
                u8::from(is_opaque(at))
            };
            let occlusion = [[-1, -1], [1, -1], [-1, 1], [1, 1]].map(|[du, dv]| {
                match shades(du, 0) + shades(0, dv) {
                    2 => 3,
                    sides => sides + shades(du, dv),
                }
            });
            quads.push(Quad::new(voxel, face, [1, 1], block).with_occlusion(occlusion));
        }
    }
    quads
}
