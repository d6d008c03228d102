//! The names of a world's files.

use voxweir_voxel::COORDINATE_LIMIT;

pub(crate) const LEVEL: &str = "level.dat";
/// The game renames [`LEVEL`] to this just before it renames a new one into place.
pub(crate) const OLD_LEVEL: &str = "level.dat_old";

/// The numbers in `PREFIX.X.Z.EXTENSION`, if they are written as the game writes them.
fn coordinates(name: &str, prefix: &str, extension: &str, limit: i32) -> Option<[i32; 2]> {
    let (x, z) = (name.strip_prefix(prefix)?.strip_suffix(extension)?).split_once('.')?;
    let number = |text: &str| {
        let is_plain = text == "0" || !text.trim_start_matches('-').starts_with(['0', '+']);
        (text.parse().ok()).filter(|number| is_plain && (-limit..limit).contains(number))
    };
    Some([number(x)?, number(z)?])
}

pub(crate) fn region_at(name: &str) -> Option<[i32; 2]> {
    coordinates(name, "r.", ".mca", COORDINATE_LIMIT / 512)
}

pub(crate) fn external_chunk_at(name: &str) -> Option<[i32; 2]> {
    coordinates(name, "c.", ".mcc", COORDINATE_LIMIT / 16)
}

pub(crate) fn is_mcregion(name: &str) -> bool {
    coordinates(name, "r.", ".mcr", i32::MAX).is_some()
}

pub(crate) fn of_region([x, z]: [i32; 2]) -> String {
    format!("r.{x}.{z}.mca")
}

pub(crate) fn of_external_chunk([x, z]: [i32; 2]) -> String {
    format!("c.{x}.{z}.mcc")
}
