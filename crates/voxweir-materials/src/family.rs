//! Blocks that come in several states, such as the forty of stairs. The keys are Minecraft's, so that
//! turning a stamp turns them.

use voxweir_voxel::{Block, Face, Half, Shape, StairsCorner};

const FACINGS: [(&str, Face); 4] = [
    ("north", Face::NegZ),
    ("east", Face::PosX),
    ("south", Face::PosZ),
    ("west", Face::NegX),
];
const HALVES: [(&str, Half); 2] = [("bottom", Half::Bottom), ("top", Half::Top)];
const CORNERS: [(&str, StairsCorner); 5] = [
    ("straight", StairsCorner::Straight),
    ("inner_left", StairsCorner::InnerLeft),
    ("inner_right", StairsCorner::InnerRight),
    ("outer_left", StairsCorner::OuterLeft),
    ("outer_right", StairsCorner::OuterRight),
];

/// The states that a block has, and their shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Cube,
    Log,
    Slab,
    Stairs,
    Fence,
    Pane,
    Plant,
    Torch,
    Liquid,
}

impl Family {
    /// Each state's `key=value` pairs and its shape, the default first.
    pub(crate) fn states(self) -> Vec<(String, Shape)> {
        let only = |shape| vec![(String::new(), shape)];
        match self {
            Self::Cube => only(Shape::cube()),
            Self::Fence => only(Shape::fence()),
            Self::Pane => only(Shape::pane()),
            Self::Plant => only(Shape::cross()),
            Self::Liquid => only(Shape::fluid(14)),
            Self::Log => Vec::from(["y", "x", "z"].map(|it| (format!("axis={it}"), Shape::cube()))),
            Self::Slab => vec![
                ("type=bottom".into(), Shape::slab(Face::NegY)),
                ("type=top".into(), Shape::slab(Face::PosY)),
            ],
            Self::Torch => {
                let leaning = |(name, side)| (format!("facing={name}"), Shape::wall_torch(side));
                [only(Shape::torch()), FACINGS.map(leaning).into()].concat()
            }
            Self::Stairs => {
                let mut states = Vec::new();
                for (facing, side) in FACINGS {
                    for (half, which) in HALVES {
                        states.extend(CORNERS.map(|(shape, corner)| {
                            let pairs = format!("facing={facing},half={half},shape={shape}");
                            (pairs, Shape::stairs(side, which, corner))
                        }));
                    }
                }
                states
            }
        }
    }
}

/// A name with more pairs in its brackets.
pub(crate) fn with_pairs(name: &str, pairs: &str) -> String {
    match name.strip_suffix(']') {
        _ if pairs.is_empty() => name.into(),
        Some(open) => format!("{open},{pairs}]"),
        None => format!("{name}[{pairs}]"),
    }
}

/// A block that is like `model`, in each of these states.
pub(crate) fn members(model: &Block, states: &[(String, Shape)]) -> Vec<Block> {
    if let [(_, shape)] = states {
        return vec![model.clone().with_shape(shape.clone())];
    }
    let member = |(pairs, shape): &(String, Shape)| {
        let (name, [r, g, b, alpha]) = (with_pairs(model.name(), pairs), model.colour());
        let block = match model.opacity() {
            voxweir_voxel::Opacity::Translucent => Block::translucent(&name, [r, g, b, alpha]),
            _ if model.is_cut_out() => Block::cut_out(&name, [r, g, b]),
            _ => Block::opaque(&name, [r, g, b]),
        };
        let block = block.with_shape(shape.clone());
        block.with_emission(model.emission())
    };
    states.iter().map(member).collect()
}
