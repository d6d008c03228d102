//! The overlays of `pack.mcmeta`, and the versions of the game that each is for.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::Problem;
use crate::error::excerpt;
use crate::id::escapes;
use crate::json::{self, Object};
use crate::limits::MAX_OVERLAYS;

#[derive(Clone, Default)]
pub(super) struct Formats {
    /// The newest format that the pack says it is for.
    newest: Option<u32>,
    /// Each folder ends in a slash. Later ones win.
    overlays: Vec<(String, RangeInclusive<u32>)>,
}

impl Formats {
    pub(super) fn parse(file: &Object) -> Result<Self, Problem> {
        let newest = json::object(file, "pack")?.and_then(|pack| {
            let supported = range(pack, "supported_formats").map(|range| *range.end());
            supported.max(pack.get("pack_format").and_then(major))
        });
        let entries = match json::object(file, "overlays")? {
            Some(overlays) => json::objects(overlays, "entries")?,
            None => Vec::new(),
        };
        Problem::unless_within(entries.len(), MAX_OVERLAYS, "overlays")?;
        let overlays = entries.into_iter().map(overlay).collect::<Result<_, _>>()?;
        Ok(Self { newest, overlays })
    }

    pub(super) fn overlays_for(&self, game: Option<u32>) -> impl DoubleEndedIterator<Item = &str> {
        let format = game.or(self.newest).unwrap_or(u32::MAX);
        let overlays = self.overlays.iter();
        overlays.filter_map(move |(folder, range)| range.contains(&format).then_some(&**folder))
    }
}

/// The format that a jar's `version.json` gives.
pub(super) fn of_the_game(file: &Object) -> Option<u32> {
    let version = file.get("pack_version")?;
    let resource = (version.get("resource_major")).or_else(|| version.get("resource"));
    major(resource.unwrap_or(version))
}

fn overlay(entry: &Object) -> Result<(String, RangeInclusive<u32>), Problem> {
    let folder = json::text(entry, "directory")?.filter(|name| (1..256).contains(&name.len()));
    let folder = folder.ok_or_else(|| json::wrong("directory", "a folder's name"))?;
    let folder = folder.replace('\\', "/");
    if escapes(&folder) {
        return Err(Problem::Escapes(excerpt(&folder)));
    }
    let range = range(entry, "formats").ok_or_else(|| json::wrong("formats", "a range"))?;
    Ok((format!("{}/", folder.trim_end_matches('/')), range))
}

/// Newer packs give `min_format` and `max_format`, and may keep the older key for older games.
fn range(object: &Object, older_key: &str) -> Option<RangeInclusive<u32>> {
    let both = |low: Option<&Value>, high: Option<&Value>| Some(major(low?)?..=major(high?)?);
    both(object.get("min_format"), object.get("max_format")).or_else(|| {
        match object.get(older_key)? {
            Value::Array(ends) => both(ends.first(), ends.last()),
            Value::Object(ends) => both(ends.get("min_inclusive"), ends.get("max_inclusive")),
            one => both(Some(one), Some(one)),
        }
    })
}

/// A format is a number, or a list of a major and a minor one.
fn major(format: &Value) -> Option<u32> {
    json::as_number(format.get(0).unwrap_or(format)).map(|number| number as u32)
}
