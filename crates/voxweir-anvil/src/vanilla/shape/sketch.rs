//! Builds a shape from boxes and sheets in sixteenths, turning each as it is added.

use std::array::from_fn;
use std::f32::consts::FRAC_1_SQRT_2;

use voxweir_voxel::{Face, Presence, Shape, ShapeBox, ShapeBuilder, ShapeFace, Turn};

use crate::vanilla::state::State;

/// The lowest corner's x, y and z, and then the highest's.
pub(super) type Cuboid = [i8; 6];

/// The sines of the first five sixteenths of a circle. `f32::sin` may differ between machines.
const SINES: [f32; 5] = [0.0, 0.382_683_4, FRAC_1_SQRT_2, 0.923_879_5, 1.0];

#[derive(Default)]
#[must_use]
pub(super) struct Sketch {
    builder: ShapeBuilder,
    turn: Turn,
    /// Sixteenths of a circle, clockwise, by which what is drawn turns further. Colliders do not.
    spin: usize,
    presence: Presence,
}

/// The turn that takes north to a side, and keeps up where it is if it can.
pub(super) fn north_to(side: Face) -> Turn {
    let about = if side.axis() == 1 {
        Face::PosX
    } else {
        Face::PosY
    };
    let mut turns = (0..4).map(|quarters| Turn::clockwise_from(about, quarters));
    (turns.find(|turn| turn.face(Face::NegZ) == side)).unwrap_or_default()
}

impl Sketch {
    pub(super) fn new() -> Self {
        Self::default()
    }

    /// For parts that are given as they are when the block faces north.
    pub(super) fn facing(state: &State) -> Self {
        Self::new().turned(north_to(state.side("facing").unwrap_or(Face::NegZ)))
    }

    /// For parts that are given as they are when the block points up.
    pub(super) fn pointing(side: Option<Face>) -> Self {
        let up_to_north = north_to(Face::PosY).inverse();
        Self::new().turned(up_to_north.then(north_to(side.unwrap_or(Face::PosY))))
    }

    /// For parts that are given as they are on the south wall, of a block that can also be on a floor
    /// or a ceiling.
    pub(super) fn mounted(state: &State) -> Self {
        let tip = match state.get("face") {
            "floor" => north_to(Face::PosY),
            "ceiling" => north_to(Face::NegY),
            _ => Turn::NONE,
        };
        let level = Self::facing(state).turn;
        Self::new().turned(tip.then(level))
    }

    /// For a block with sixteen ways to stand.
    pub(super) fn rotated(state: &State) -> Self {
        Self::new().spun(state.number("rotation", 0, 15) as usize)
    }

    /// Sets the turn for the parts that follow.
    pub(super) fn turned(self, turn: Turn) -> Self {
        Self { turn, ..self }
    }

    /// Sets the spin for the parts that follow.
    pub(super) fn spun(self, spin: usize) -> Self {
        Self { spin, ..self }
    }

    /// Sets when the parts that follow are there.
    pub(super) fn present(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    pub(super) fn when(self, is_so: bool, add: impl FnOnce(Self) -> Self) -> Self {
        if is_so { add(self) } else { self }
    }

    /// Adds the same parts at each of several spins.
    pub(super) fn around(self, spins: &[usize], add: impl Fn(Self) -> Self) -> Self {
        (spins.iter().fold(self, |it, &spin| add(it.spun(spin)))).spun(0)
    }

    pub(super) fn solid(self, cuboids: &[Cuboid]) -> Self {
        self.drawn(cuboids).colliding(cuboids)
    }

    pub(super) fn drawn(self, cuboids: &[Cuboid]) -> Self {
        (cuboids.iter()).fold(self, |sketch, &cuboid| sketch.sides(cuboid, &Face::ALL))
    }

    /// Draws some sides of a box.
    pub(super) fn sides(mut self, cuboid: Cuboid, sides: &[Face]) -> Self {
        let cuboid = self.placed(cuboid);
        for &side in sides {
            let mut face = cuboid.face(self.turn.face(side));
            if self.spin != 0 {
                let corners = face.corners().map(|corner| self.spun_point(corner));
                face = ShapeFace::new(corners).with_uvs(face.uvs());
            }
            self.builder = self.builder.face(face.with_presence(self.presence));
        }
        self
    }

    pub(super) fn colliding(mut self, cuboids: &[Cuboid]) -> Self {
        for &cuboid in cuboids {
            let cuboid = self.placed(cuboid).with_presence(self.presence);
            self.builder = self.builder.collider(cuboid);
        }
        self
    }

    /// Draws an unshaded sheet that is seen from both sides. For a triangle, give the last corner twice.
    pub(super) fn sheet(mut self, corners: [[f32; 3]; 4]) -> Self {
        let corners = corners.map(|corner| self.spun_point(self.turned_point(corner)));
        let face = (ShapeFace::new(corners).with_culling_side(None))
            .with_shading(false)
            .with_presence(self.presence);
        self.builder = self.builder.faces([face, face.reversed()]);
        self
    }

    /// Draws a sheet through the block's middle, from its corners' x and y.
    pub(super) fn upright(self, corners: [[i8; 2]; 4]) -> Self {
        self.upright_at(8.0, corners)
    }

    pub(super) fn upright_at(self, z: f32, corners: [[i8; 2]; 4]) -> Self {
        self.sheet(corners.map(|[x, y]| [x.into(), y.into(), z]))
    }

    /// Draws a sheet at a height, from its corners' x and z.
    pub(super) fn level(self, y: f32, corners: [[i8; 2]; 4]) -> Self {
        self.sheet(corners.map(|[x, z]| [x.into(), y, z.into()]))
    }

    pub(super) fn seen_from_afar(mut self, is_cube: bool) -> Self {
        self.builder = self.builder.cube_from_afar(is_cube);
        self
    }

    pub(super) fn shape(self) -> Shape {
        // Every part is within a shape's limits. Were one not, a cube would be better than a world that does not open.
        self.builder.build().unwrap_or_default()
    }

    fn placed(&self, [x, y, z, right, top, front]: Cuboid) -> ShapeBox {
        let corner = |at: [i8; 3]| self.turned_point(at.map(f32::from));
        ShapeBox::new(corner([x, y, z]), corner([right, top, front]))
    }

    /// Takes sixteenths, and gives blocks.
    fn turned_point(&self, point: [f32; 3]) -> [f32; 3] {
        let back = self.turn.inverse();
        from_fn(|axis| {
            let source = back.face(Face::ALL[2 * axis + 1]);
            let length = point[source.axis()] / 16.0;
            if source.is_positive() {
                length
            } else {
                1.0 - length
            }
        })
    }

    fn spun_point(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let sine = |step: usize| {
            let size = SINES[(step % 8).min(8 - step % 8)];
            if step % 16 < 8 { size } else { -size }
        };
        let (sin, cos, x, z) = (sine(self.spin), sine(self.spin + 4), x - 0.5, z - 0.5);
        [0.5 + x * cos - z * sin, y, 0.5 + x * sin + z * cos]
    }
}

/// A box on the block's upright axis, this far in from each side.
pub(super) const fn column(inset: i8, bottom: i8, top: i8) -> Cuboid {
    [inset, bottom, inset, 16 - inset, top, 16 - inset]
}

/// The corners of a rectangle, for a sheet.
pub(super) const fn rectangle([left, low, right, high]: [i8; 4]) -> [[i8; 2]; 4] {
    [[left, high], [left, low], [right, low], [right, high]]
}
