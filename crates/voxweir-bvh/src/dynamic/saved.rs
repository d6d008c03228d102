//! Saves all that steers later changes, so that a loaded tree goes on exactly as its original does.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::DynamicBvh;
use super::handles::{Handles, Record};
use super::links::Place;
use crate::{Bvh, CorruptionError, MAX_ITEMS};

#[derive(Serialize, Deserialize)]
#[serde(rename = "DynamicBvh")]
struct Saved<'a> {
    tree: Cow<'a, Bvh>,
    free_nodes: Cow<'a, [u32]>,
    generations: Vec<u32>,
    free_handles: Cow<'a, [u32]>,
    refinements: u32,
}

impl Saved<'_> {
    fn restore(self) -> Result<DynamicBvh, CorruptionError> {
        if self.generations.len() > MAX_ITEMS {
            return Err(CorruptionError::Handles);
        }
        let unplaced = |generation| Record {
            place: Place::NOWHERE,
            generation,
        };
        let mut handles = Handles {
            records: self.generations.into_iter().map(unplaced).collect(),
            free: self.free_handles.into_owned(),
            ..Handles::default()
        };
        for item in self.tree.walk().filter(|entry| entry.tag().is_item()) {
            let index = item.tag().handle_index();
            if index as usize >= handles.records.len() {
                return Err(CorruptionError::Handles);
            }
            handles.by_id.insert(item.child(), index);
        }
        let mut tree = DynamicBvh {
            tree: self.tree.into_owned(),
            parents: Vec::new(),
            free_nodes: self.free_nodes.into_owned(),
            handles,
            refinements: self.refinements,
        };
        tree.adopt(|handles, id| handles.by_id[&id]);
        tree.validate().map(|()| tree)
    }
}

impl Serialize for DynamicBvh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = Saved {
            tree: Cow::Borrowed(&self.tree),
            free_nodes: Cow::Borrowed(&self.free_nodes),
            generations: self
                .handles
                .records
                .iter()
                .map(|record| record.generation)
                .collect(),
            free_handles: Cow::Borrowed(&self.handles.free),
            refinements: self.refinements,
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DynamicBvh {
    /// Refuses whatever [`validate`](Self::validate) would. The original's handles name its items.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?
            .restore()
            .map_err(D::Error::custom)
    }
}
