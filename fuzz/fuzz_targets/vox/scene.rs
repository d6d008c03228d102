//! Makes files whose lengths and references mostly agree, which changing bytes seldom does.

use arbitrary::Arbitrary;
use voxweir_voxel::COORDINATE_LIMIT;

use crate::file::{self, HIDDEN, Pairs};

#[derive(Arbitrary, Debug)]
pub(crate) enum Input<'a> {
    Bytes(&'a [u8]),
    Scene {
        version: u8,
        /// Bytes to overwrite in the finished file, by their place.
        damage: Vec<(u16, u8)>,
        parts: Vec<Part>,
    },
}

/// Nodes are numbered in their order.
#[derive(Arbitrary, Debug)]
pub(crate) enum Part {
    Model([u16; 3], Vec<[u8; 4]>),
    Node { is_hidden: bool, kind: Node },
    Layer { id: u8, is_hidden: bool },
    Palette(Vec<u8>),
    Any([u8; 4], Vec<u8>),
}

/// A child is counted on from the next node, so zeros make a chain.
#[derive(Arbitrary, Debug)]
pub(crate) enum Node {
    Transform {
        child: i8,
        layer: u8,
        frame: Frame,
        other_frame: Option<Frame>,
    },
    Group(Vec<i8>),
    Shape(i8),
}

#[derive(Arbitrary, Debug)]
pub(crate) struct Frame {
    number: Option<i8>,
    rotation: Option<u8>,
    translation: Option<[Distance; 3]>,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Distance {
    Short(i16),
    NearLimit { is_negative: bool, excess: i8 },
    Any(i32),
}

impl Input<'_> {
    pub(crate) fn to_file(&self) -> Vec<u8> {
        match self {
            Self::Bytes(bytes) => bytes.to_vec(),
            Self::Scene {
                version,
                damage,
                parts,
            } => {
                let mut ids = 0..;
                let chunks: Vec<_> = parts.iter().map(|part| part.to_chunks(&mut ids)).collect();
                let mut file = file::file((*version).into(), &chunks);
                let length = file.len();
                for &(place, byte) in damage {
                    file[usize::from(place) % length] = byte;
                }
                file
            }
        }
    }
}

impl Part {
    fn to_chunks(&self, ids: &mut impl Iterator<Item = i32>) -> Vec<u8> {
        let attributes = |&is_hidden: &bool| if is_hidden { HIDDEN } else { &[] };
        match self {
            Self::Model(size, voxels) => file::model(size.map(|s| i32::from(s % 2100)), voxels),
            Self::Node { is_hidden, kind } => {
                kind.to_chunk(ids.next().unwrap(), attributes(is_hidden))
            }
            Self::Layer { id, is_hidden } => file::layer((*id).into(), attributes(is_hidden)),
            Self::Palette(bytes) => file::chunk(b"RGBA", bytes),
            Self::Any(tag, content) => file::chunk(tag, content),
        }
    }
}

impl Node {
    fn to_chunk(&self, id: i32, attributes: Pairs<'_>) -> Vec<u8> {
        let child_id = |&child: &i8| id + 1 + i32::from(child);
        match self {
            Self::Transform {
                child,
                layer,
                frame,
                other_frame,
            } => {
                let frames = [frame].into_iter().chain(other_frame);
                let owned: Vec<_> = frames.map(Frame::to_pairs).collect();
                let borrowed: Vec<Vec<_>> = owned
                    .iter()
                    .map(|pairs| pairs.iter().map(|(key, text)| (*key, &**text)).collect())
                    .collect();
                let frames: Vec<_> = borrowed.iter().map(Vec::as_slice).collect();
                file::transform(id, attributes, child_id(child), (*layer).into(), &frames)
            }
            Self::Group(members) => file::group(
                id,
                attributes,
                &Vec::from_iter(members.iter().map(child_id)),
            ),
            Self::Shape(model) => file::animated_shape(id, attributes, &[((*model).into(), &[])]),
        }
    }
}

impl Frame {
    fn to_pairs(&self) -> Vec<(&'static str, String)> {
        let words = |distances: [Distance; 3]| distances.map(|d| d.blocks().to_string()).join(" ");
        let pairs = [
            self.number.map(|number| ("_f", number.to_string())),
            self.rotation.map(|bits| ("_r", bits.to_string())),
            self.translation.map(|distances| ("_t", words(distances))),
        ];
        pairs.into_iter().flatten().collect()
    }
}

impl Distance {
    fn blocks(self) -> i32 {
        match self {
            Self::Short(blocks) => blocks.into(),
            Self::NearLimit {
                is_negative,
                excess,
            } => (COORDINATE_LIMIT + i32::from(excess)) * if is_negative { -1 } else { 1 },
            Self::Any(blocks) => blocks,
        }
    }
}
