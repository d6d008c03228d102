//! What a renderer would show of a block.

use voxweir_pack::materials::{BlockTable, MaterialSet, Surface};
use voxweir_pack::voxel::{Block, BlockId, BlockRegistry, Face, ShapeFace};
use voxweir_pack::{Packs, Report};

use crate::files::Colour;

/// The tint for index 0. Index 1 gets none.
pub(crate) const TINT: [u8; 3] = [51, 153, 102];
pub(crate) const TINTED: Colour = [51, 153, 102, 255];

pub(crate) struct Seen {
    pub(crate) block: Block,
    pub(crate) report: Report,
    pub(crate) table: BlockTable,
    id: BlockId,
}

impl Seen {
    pub(crate) fn new(packs: &Packs, fallback: &Block) -> Self {
        let (block, mut blocks) = (packs.block(fallback), BlockRegistry::new());
        let (id, mut set) = (blocks.register(block.clone()).unwrap(), MaterialSet::new());
        let tint = |_: &Block, index| (index == 0).then_some(TINT);
        let report = packs.add_materials(&mut set, blocks.as_slice(), tint);
        let mut table = BlockTable::new(set.bake().unwrap());
        table.catch_up(&blocks);
        Self {
            block,
            report,
            table,
            id,
        }
    }

    /// Also checks that no file was bad.
    pub(crate) fn clean(packs: &Packs, fallback: &Block) -> Self {
        let seen = Self::new(packs, fallback);
        assert_eq!(seen.report.problems(), []);
        seen
    }

    pub(crate) fn surface(&self, side: Face) -> Option<&Surface> {
        self.table.surface(self.id, side.index() as u8)
    }

    pub(crate) fn texel(&self, slot: u8, uv: [f32; 2], millis: u32) -> Colour {
        let (surface, materials) = (
            self.table.surface(self.id, slot).unwrap(),
            self.table.materials(),
        );
        let side = materials.side() as usize;
        let [x, y] = surface.turned(uv).map(|it| (it * side as f32) as usize);
        let mut texel =
            materials.texels(0)[(surface.layer_at(millis) as usize * side + y) * side + x];
        for (channel, tint) in texel.iter_mut().zip(surface.tint()) {
            *channel = (f32::from(*channel) * f32::from(tint) / 255.0).round() as u8;
        }
        texel
    }

    /// The colours of the six sides' slots, from west and east to north and south.
    pub(crate) fn sides(&self) -> [Colour; 6] {
        [0, 1, 2, 3, 4, 5].map(|slot| self.texel(slot, [0.5; 2], 0))
    }

    pub(crate) fn top(&self) -> Colour {
        self.sides()[Face::PosY.index()]
    }

    /// The colour at a point, on the face that lies there and looks along this normal.
    pub(crate) fn at(&self, point: [f32; 3], normal: [f32; 3]) -> Option<Colour> {
        let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let colour = |face: &ShapeFace| {
            let ([origin, below, _, right], uvs) = (face.corners(), face.uvs());
            let [u, v, to] = [right, below, point].map(|it| [0, 1, 2].map(|k| it[k] - origin[k]));
            let [s, t] = [u, v].map(|edge| dot(to, edge) / dot(edge, edge));
            let is_there = dot(face.normal(), normal) > 0.999 && dot(to, normal).abs() < 0.0007;
            let uv = [0, 1].map(|k| uvs[0][k] * (1.0 - s - t) + uvs[3][k] * s + uvs[1][k] * t);
            let is_inside = [s, t].iter().all(|it| (0.0..1.0).contains(it));
            (is_there && is_inside).then(|| self.texel(face.slot(), uv, 0))
        };
        self.block.shape().faces().iter().find_map(colour)
    }
}
