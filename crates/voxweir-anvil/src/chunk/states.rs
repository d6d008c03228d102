//! From a palette's entry to a block. Each entry's bytes are parsed once, and looked up from then on.

use hashbrown::HashMap;
use voxweir_voxel::Block;

use super::section::AIR;
use crate::limits::MAX_STATE_BYTES;
use crate::nbt::{COMPOUND, Nbt, STRING};
use crate::sync::Arc;
use crate::{Fault, Flaw, vanilla};

/// Twice the states of the game. A table with more starts again.
const MOST_KEPT: usize = 1 << 16;
const MOST_KEPT_BYTES: usize = 8 << 20;

#[derive(Debug, Default)]
pub(super) struct States {
    /// By the bytes of an entry that is a compound, and of one that is a string.
    by_entry: [HashMap<Box<[u8]>, Arc<Block>>; 2],
    /// Editors write the keys of one state in many orders.
    by_name: HashMap<String, Arc<Block>>,
    by_number: HashMap<u32, Arc<Block>>,
    entry_bytes: usize,
}

impl States {
    #[inline]
    pub(super) fn of_entry(&mut self, tag: u8, entry: &[u8]) -> Result<Arc<Block>, Fault> {
        match self.by_entry[usize::from(tag == STRING)].get(entry) {
            Some(block) if matches!(tag, STRING | COMPOUND) => Ok(block.clone()),
            _ => self.add(tag, entry),
        }
    }

    #[cold]
    fn add(&mut self, tag: u8, entry: &[u8]) -> Result<Arc<Block>, Fault> {
        let block = self.by_name.entry(state_name(tag, entry)?);
        let block = block.or_insert_with_key(|name| named(name)).clone();
        self.entry_bytes += entry.len();
        self.by_entry[usize::from(tag == STRING)].insert(entry.into(), block.clone());
        Ok(block)
    }

    pub(super) fn of_number(&mut self, number: u32, name: impl FnOnce() -> String) -> Arc<Block> {
        let block = self.by_number.entry(number);
        block.or_insert_with(|| named(&name())).clone()
    }

    pub(super) fn trim(&mut self) {
        let kept = self.by_number.len() + self.by_entry.iter().map(HashMap::len).sum::<usize>();
        if kept > MOST_KEPT || self.entry_bytes > MOST_KEPT_BYTES {
            *self = Self::default();
        }
    }
}

fn named(name: &str) -> Arc<Block> {
    Arc::new(match name.split_once('[').map_or(name, |(base, _)| base) {
        "minecraft:air" | "minecraft:cave_air" | "minecraft:void_air" => Block::invisible(AIR),
        _ => vanilla::block(name),
    })
}

/// A name, a key or a value. `None` if it could not be told from the marks between them.
fn word(bytes: &[u8]) -> Option<&str> {
    let text = str::from_utf8(bytes.trim_ascii()).ok()?;
    let is_mark = |letter: char| letter.is_control() || matches!(letter, '[' | ']' | '=' | ',');
    (!text.is_empty() && !text.contains(is_mark)).then_some(text)
}

/// The name of a block or a biome. Editors leave out the game's own namespace.
pub(super) fn with_namespace(bytes: &[u8]) -> Option<String> {
    let name = word(bytes)?.to_ascii_lowercase();
    Some(match name.contains(':') {
        true => name,
        false => ["minecraft:", &name].concat(),
    })
}

fn state_name(tag: u8, entry: &[u8]) -> Result<String, Fault> {
    if entry.len() > MAX_STATE_BYTES {
        return Err(Flaw::State.into());
    }
    let mut nbt = Nbt::at_value(entry);
    let (mut name, mut pairs) = (None, Vec::new());
    // From 26.3 on an entry leaves out what is the default. Before, it has every key that its version knew.
    let mut implies_defaults = true;
    match tag {
        STRING => name = Some(nbt.string()?),
        COMPOUND => nbt.fields(|nbt, tag, field| match (tag, field) {
            (STRING, b"Name" | b"id" | b"") => {
                implies_defaults = field != b"Name";
                nbt.string().map(|text| name = Some(text))
            }
            (COMPOUND, b"Properties" | b"properties") => nbt.fields(|nbt, tag, key| {
                let value = match tag {
                    STRING => word(nbt.string()?),
                    _ => None,
                };
                pairs.push(word(key).zip(value).ok_or(Flaw::State)?);
                Ok(())
            }),
            _ => nbt.skip(tag),
        })?,
        _ => {}
    }
    let mut name = name.and_then(with_namespace).ok_or(Flaw::State)?;
    let default = implies_defaults.then(|| vanilla::default_state(&name));
    let default = default.flatten().unwrap_or_default();
    let defaults = default
        .split(['[', ',', ']'])
        .filter_map(|it| it.split_once('='));
    let mut pairs: Vec<_> = pairs.into_iter().rev().chain(defaults).collect();
    // The sort is stable, so the last value that the entry gives for a key wins.
    fn lower(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().map(|letter| letter.to_ascii_lowercase())
    }
    pairs.sort_by(|a, b| lower(a.0).cmp(lower(b.0)));
    pairs.dedup_by(|a, b| a.0.eq_ignore_ascii_case(b.0));
    name.reserve(entry.len());
    for (index, (key, value)) in pairs.iter().enumerate() {
        name.extend([if index == 0 { "[" } else { "," }, key, "=", value]);
    }
    name.extend((!pairs.is_empty()).then_some(']'));
    name.make_ascii_lowercase();
    Ok(name)
}
