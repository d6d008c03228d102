//! From a palette's entry to a block. Each entry's bytes are parsed once, and looked up from then on.

use std::collections::BTreeMap;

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
        let block = named(&state_name(tag, entry)?);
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
    Arc::new(match split(name).0 {
        "minecraft:air" | "minecraft:cave_air" | "minecraft:void_air" => Block::invisible(AIR),
        _ => vanilla::block(name),
    })
}

/// A canonical name's base and its keys.
pub(super) fn split(name: &str) -> (&str, BTreeMap<&str, &str>) {
    let (base, list) = name.split_once('[').unwrap_or((name, ""));
    let pairs = list.trim_end_matches(']').split(',');
    (base, pairs.filter_map(|it| it.split_once('=')).collect())
}

pub(super) fn join(base: &str, keys: &BTreeMap<&str, &str>) -> String {
    if keys.is_empty() {
        return base.into();
    }
    let pairs: Vec<_> = keys.iter().map(|(a, b)| format!("{a}={b}")).collect();
    format!("{base}[{}]", pairs.join(","))
}

/// A name, a key or a value, in lower case. `None` if it could not be told from the marks between them.
fn word(bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(bytes).ok()?.trim();
    let is_mark = |letter: char| letter.is_control() || "[]=,".contains(letter);
    (!text.is_empty() && !text.contains(is_mark)).then(|| text.to_ascii_lowercase())
}

/// The name of a block or a biome. Editors leave out the game's own namespace.
pub(super) fn with_namespace(bytes: &[u8]) -> Option<String> {
    let name = word(bytes)?;
    Some(match name.contains(':') {
        true => name,
        false => format!("minecraft:{name}"),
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
    let base = name.and_then(with_namespace).ok_or(Flaw::State)?;
    let default = implies_defaults.then(|| vanilla::default_state(&base));
    let default = default.flatten().unwrap_or_default();
    let mut keys = split(&default).1;
    keys.extend(pairs.iter().map(|(key, value)| (&**key, &**value)));
    Ok(join(&base, &keys))
}
