//! The shapes that most games have. Each face uses the texture slot of the way that it looks.

use super::{Presence, Shape, ShapeBox, ShapeBuilder, ShapeFace};
use crate::{Face, Turn};

const NORTH: Face = Face::NegZ;

/// The half of the block that stairs fill wholly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// Stairs to walk on.
    Bottom,
    /// Upside-down stairs.
    Top,
}

/// How the upper step of stairs bends. Left and right are those of someone who climbs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StairsCorner {
    /// It runs across the block.
    Straight,
    /// It also runs along the left side.
    InnerLeft,
    /// It also runs along the right side.
    InnerRight,
    /// Only its left half is there.
    OuterLeft,
    /// Only its right half is there.
    OuterRight,
}

impl Shape {
    /// The half of the block that lies against a side: [`Face::NegY`] for a slab on the floor.
    pub fn slab(side: Face) -> Self {
        let (mut min, mut max) = ([0; 3], [16; 3]);
        (if side.is_positive() {
            &mut min
        } else {
            &mut max
        })[side.axis()] = 8;
        ShapeBuilder::new()
            .solid(ShapeBox::in_sixteenths(min, max))
            .assemble()
    }

    /// Stairs that rise toward `facing`.
    ///
    /// # Panics
    /// If `facing` is up or down.
    pub fn stairs(facing: Face, half: Half, corner: StairsCorner) -> Self {
        use Face::{NegX, NegY, NegZ, PosX, PosY, PosZ};
        let part = |[x, z]: [i8; 2], [right, front]: [i8; 2], y| {
            ShapeBox::in_sixteenths([x, y, z], [right, y + 8, front])
        };
        let (base, north) = (part([0, 0], [16, 16], 0), part([0, 0], [16, 8], 8));
        let (north_west, south_west) = (part([0, 0], [8, 8], 8), part([0, 8], [8, 16], 8));
        let sides = |cuboid: ShapeBox, sides: &[Face]| {
            Vec::from_iter(sides.iter().map(|&side| cuboid.face(side)))
        };
        let (steps, mut faces) = match corner {
            StairsCorner::Straight => (
                vec![north],
                vec![
                    sides(north, &[NegX, PosX, PosY, NegZ, PosZ]),
                    sides(part([0, 8], [16, 16], 0), &[PosY]),
                ],
            ),
            StairsCorner::InnerLeft | StairsCorner::InnerRight => (
                vec![north, south_west],
                vec![
                    sides(north, &[NegX, PosX, PosY, NegZ]),
                    sides(part([8, 0], [16, 8], 8), &[PosZ]),
                    sides(south_west, &[NegX, PosX, PosY, PosZ]),
                    sides(part([8, 8], [16, 16], 0), &[PosY]),
                ],
            ),
            StairsCorner::OuterLeft | StairsCorner::OuterRight => (
                vec![north_west],
                vec![
                    sides(north_west, &[NegX, PosX, PosY, NegZ, PosZ]),
                    sides(part([8, 0], [16, 8], 0), &[PosY]),
                    sides(part([0, 8], [16, 16], 0), &[PosY]),
                ],
            ),
        };
        faces.push(sides(base, &[NegX, PosX, NegY, NegZ, PosZ]));
        let builder = ShapeBuilder::new().faces(faces.concat()).collider(base);
        let stairs = steps.into_iter().fold(builder, ShapeBuilder::collider);

        let mut turn = Turn::NONE;
        if matches!(corner, StairsCorner::InnerRight | StairsCorner::OuterRight) {
            turn = Turn::MIRROR_X;
        }
        if half == Half::Top {
            turn = turn.then(Turn::MIRROR_Y);
        }
        let turn = turn.then(from_north_to(facing));
        stairs.assemble().turned(turn).with_aligned_textures()
    }

    /// A plant: two upright sheets that cross, each with the whole texture. Nothing collides with it.
    pub fn cross() -> Self {
        // Each sheet is one block wide, so that its texels are square.
        let (near, far) = (0.5 - 0.125_f32.sqrt(), 0.5 + 0.125_f32.sqrt());
        let sheets = [[near, far], [far, near]].map(|[a, b]| {
            ShapeFace::new([[near, 1.0, a], [near, 0.0, a], [far, 0.0, b], [far, 1.0, b]])
                .with_shading(false)
        });
        ShapeBuilder::new()
            .faces(sheets)
            .faces(sheets.map(ShapeFace::reversed))
            .assemble()
    }

    /// An upright stick, 2 sixteenths wide and 10 high, from the middle of the texture's lower edge.
    /// Nothing collides with it.
    pub fn torch() -> Self {
        ShapeBuilder::new().faces(torch_faces()).assemble()
    }

    /// A torch that leans toward `facing`, from the wall behind it.
    ///
    /// # Panics
    /// If `facing` is up or down.
    pub fn wall_torch(facing: Face) -> Self {
        let lean = |face: ShapeFace| {
            let corners = face.corners();
            ShapeFace::new(corners.map(|[x, y, z]| [x, y + 0.1875, z + 0.4375 - 0.375 * y]))
                .with_uvs(face.uvs())
                .with_shading(false)
        };
        let torch = ShapeBuilder::new().faces(torch_faces().map(lean));
        torch.assemble().turned(from_north_to(facing))
    }

    /// A post with two rails to each neighbour that it joins. Its colliders are a block and a half high.
    pub fn fence() -> Self {
        let post = ShapeBuilder::new()
            .faces(ShapeBox::in_sixteenths([6, 0, 6], [10, 16, 10]).faces())
            .collider(ShapeBox::in_sixteenths([6, 0, 6], [10, 24, 10]));
        let rails = [6, 12].map(|y| arm_faces(ShapeBox::in_sixteenths([7, y, 0], [9, y + 3, 6])));
        with_arms(
            post,
            &rails.concat(),
            ShapeBox::in_sixteenths([6, 0, 0], [10, 24, 6]),
        )
    }

    /// A thin post with a sheet to each neighbour that it joins, as for glass or bars.
    pub fn pane() -> Self {
        let post = ShapeBox::in_sixteenths([7, 0, 7], [9, 16, 9]);
        let arm = ShapeBox::in_sixteenths([7, 0, 0], [9, 16, 7]);
        let mut faces = arm_faces(arm);
        faces.push(post.face(NORTH).with_presence(Presence::Unjoined(NORTH)));
        let ends = [Face::NegY, Face::PosY].map(|side| post.face(side));
        with_arms(ShapeBuilder::new().faces(ends).collider(post), &faces, arm)
    }
}

fn from_north_to(facing: Face) -> Turn {
    (0..4)
        .map(Turn::clockwise)
        .find(|turn| turn.face(NORTH) == facing)
        .expect("this shape faces north, east, south or west")
}

fn torch_faces() -> [ShapeFace; 6] {
    let stick = ShapeBox::in_sixteenths([7, 0, 7], [9, 10, 9]);
    let end = |top: f32| [7.0, top, 9.0, top + 2.0].map(|texel| texel / 16.0);
    stick.faces().map(|face| {
        match face.facing() {
            Face::PosY => face.with_uv(end(6.0)),
            Face::NegY => face.with_uv(end(14.0)),
            _ => face,
        }
        .with_shading(false)
    })
}

/// The faces of a box that runs north from a post, without the one against the post.
fn arm_faces(arm: ShapeBox) -> Vec<ShapeFace> {
    let mut faces = arm.with_presence(Presence::Joined(NORTH)).faces().to_vec();
    faces.remove(NORTH.opposite().index());
    faces
}

/// Adds the parts of the north side to all four.
fn with_arms(post: ShapeBuilder, faces: &[ShapeFace], collider: ShapeBox) -> Shape {
    let collider = collider.with_presence(Presence::Joined(NORTH));
    let add = |shape: ShapeBuilder, turn| {
        let faces = faces.iter().map(|face| face.turned(turn).aligned());
        shape.faces(faces).collider(collider.turned(turn))
    };
    (0..4).map(Turn::clockwise).fold(post, add).assemble()
}
