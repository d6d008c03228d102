//! Blocks of every form, and random neighbourhoods of them.

use std::sync::LazyLock;

use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh, ShapeTable};
use voxweir_voxel::{
    Block, BlockId, BlockRegistry, Chunk, Face, Half, Shape, ShapeBox, ShapeBuilder, StairsCorner,
};

/// The named blocks, and then enough plain ones for a chunk with no palette.
pub(crate) static BLOCKS: LazyLock<BlockRegistry> = LazyLock::new(|| {
    let solid = |name, shape| Block::opaque(name, [9; 3]).with_shape(shape);
    let clear = |name, shape| Block::translucent(name, [9; 4]).with_shape(shape);
    let holed = |name, shape| Block::cut_out(name, [9; 3]).with_shape(shape);
    let carpet = ShapeBuilder::new().solid(ShapeBox::in_sixteenths([0; 3], [16, 1, 16]));
    let stairs = Shape::stairs;
    let named = [
        solid("stone", Shape::cube()),
        clear("water[level=0]", Shape::fluid(14)),
        clear("glass", Shape::cube()),
        holed("leaves", Shape::cube()),
        holed("grate", Shape::cube()).without_inner_faces(),
        solid("slab[type=bottom]", Shape::slab(Face::NegY)),
        solid("slab[type=top]", Shape::slab(Face::PosY)),
        solid(
            "stairs[n=0]",
            stairs(Face::PosX, Half::Bottom, StairsCorner::Straight),
        ),
        solid(
            "stairs[n=1]",
            stairs(Face::NegZ, Half::Top, StairsCorner::InnerRight),
        ),
        clear(
            "glass[n=2]",
            stairs(Face::PosZ, Half::Bottom, StairsCorner::OuterLeft),
        ),
        clear("glass[n=3]", Shape::slab(Face::NegX)),
        solid("carpet", carpet.build().unwrap()),
        solid("fence", Shape::fence()),
        clear("pane", Shape::pane()),
        holed("grass", Shape::cross()),
        holed("torch", Shape::torch()),
        Block::invisible("barrier"),
        clear("water[level=3]", Shape::fluid(9)),
        clear("water[level=7]", Shape::fluid(1)),
        solid("lava", Shape::fluid(12)),
    ];
    let plain = (0..300).map(|number| Block::opaque(&format!("plain {number}"), [9; 3]));
    let mut blocks = BlockRegistry::new();
    for block in named.into_iter().chain(plain) {
        blocks.register(block).unwrap();
    }
    blocks
});

pub(crate) static TABLE: LazyLock<ShapeTable> = LazyLock::new(|| ShapeTable::new(&BLOCKS));

pub(crate) const NAMED: u64 = 21;

pub(crate) fn id(name: &str) -> BlockId {
    BLOCKS.find_state(name).unwrap()
}

pub(crate) fn kind(id: BlockId) -> &'static Block {
    BLOCKS.get(id).unwrap()
}

pub(crate) fn mesh(chunks: &Neighbourhood<'_>) -> QuadMesh {
    let mut mesh = QuadMesh::default();
    GreedyMesher::new().mesh(chunks, &BLOCKS, &mut Default::default(), &mut mesh);
    mesh
}

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        (self.0 >> 33) % limit
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    /// A few of the named blocks, so that like often meets like.
    pub(crate) fn palette(&mut self) -> Vec<BlockId> {
        let first = [0, 1, 2, 2].map(BlockId::new).into_iter();
        let extra = [0, 2, 5, 30][self.below(4) as usize];
        first
            .chain((0..extra).map(|_| BlockId::new(self.below(NAMED) as u16)))
            .collect()
    }

    /// Boxes and speckles, crowded toward the chunk's sides, edges and corners.
    pub(crate) fn chunk(&mut self, palette: &[BlockId]) -> Chunk {
        let block = |this: &mut Self| palette[this.below(palette.len() as u64) as usize];
        let place = |this: &mut Self| [0, 0, 1, 2, 3, 29, 30, 31, 31][this.below(9) as usize];
        let mut voxels = [BlockId::new(self.below(3) as u16); 32 * 32 * 32];
        let style = self.below(8);
        for _ in 0..style.min(1) * 6 {
            let [xs, ys, zs] = [(); 3].map(|()| {
                let [a, b] = [place(self), place(self)];
                a.min(b)..a.max(b) + 1
            });
            let filling =
                Some(block(self)).filter(|&it| kind(it).shape().faces().len() == 6 && ys.len() < 5);
            for (y, z) in ys.flat_map(|y| zs.clone().map(move |z| (y, z))) {
                voxels[32 * (32 * y + z)..][xs.clone()].fill(filling.unwrap_or_default());
            }
        }
        for _ in 0..style.min(2) * 300 {
            voxels[place(self) + 32 * place(self) + 1024 * place(self)] = block(self);
        }
        if style == 7 {
            for (voxel, number) in voxels[16 * 1024..][..300].iter_mut().zip(NAMED as u16..) {
                *voxel = BlockId::new(number);
            }
        }
        Chunk::from_blocks(&voxels)
    }
}
