//! Saves a tree as the words of its nodes, so that the loaded one is the same bytes.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::memory::Block;
use crate::node::Node;
use crate::{Bvh, CorruptionError, MAX_ITEMS, SimdPath};

/// Changes whenever the layout of a node does.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Bvh")]
struct Saved<'a> {
    format: u32,
    len: usize,
    root: u32,
    /// As integers, because ids and the infinities of empty slots do not survive as floats in text.
    nodes: Cow<'a, [[[u32; 8]; 8]]>,
}

impl Serialize for Bvh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let nodes = Cow::Borrowed(bytemuck::cast_slice(&self.nodes));
        Saved {
            format: FORMAT,
            len: self.len,
            root: self.root,
            nodes,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bvh {
    /// Refuses whatever [`validate`](Self::validate) would.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved {
            format,
            len,
            root,
            nodes: words,
        } = Saved::deserialize(deserializer)?;
        if format != FORMAT {
            let message =
                format!("the tree was saved in format {format}, and only {FORMAT} can be read");
            return Err(D::Error::custom(message));
        }
        if len > MAX_ITEMS {
            return Err(D::Error::custom(crate::BvhError::TooManyItems {
                count: len,
            }));
        }
        if words.len() > MAX_ITEMS {
            return Err(D::Error::custom(CorruptionError::Unreachable));
        }
        let mut nodes = Block::<Node>::zeroed(words.len());
        bytemuck::cast_slice_mut(&mut nodes).copy_from_slice(&words);
        let tree = Self {
            nodes,
            root,
            len,
            path: SimdPath::best(),
        };
        tree.validate().map_err(D::Error::custom)?;
        Ok(tree)
    }
}
