//! Where a world keeps its `level.dat`, and the regions of each dimension.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::{Files, names};
use crate::level::is_from_bedrock;
use crate::{Dimension, Level, OpenError, ReadError};

/// The parts of a dimension's name, its namespace included. It also ends a loop of links.
const MOST_NAME_PARTS: usize = 5;

/// The folders that are looked into for dimensions.
const MOST_FOLDERS: usize = 16_384;

/// Falls back on the copy, as the game does.
pub(crate) fn read_level(files: &Files, root: &Path) -> Result<Level, OpenError> {
    let mut first_fault = None;
    for path in [names::LEVEL, names::OLD_LEVEL].map(|name| root.join(name)) {
        let fault = match files.read_nbt(&path) {
            Ok(None) | Err(ReadError::BeingWritten) => continue,
            Ok(Some(bytes)) if is_from_bedrock(&bytes) => return Err(OpenError::Bedrock),
            Ok(Some(bytes)) => match Level::parse(&bytes) {
                Ok(level) => return Ok(level),
                Err(fault) => fault,
            },
            Err(ReadError::Damaged(fault)) => fault,
            Err(ReadError::Io(cause)) => return Err(OpenError::io(&files.shown(&path))(cause)),
        };
        first_fault.get_or_insert(fault);
    }
    if has_any(files, &root.join("db"), |name| name == "CURRENT")? {
        return Err(OpenError::Bedrock);
    }
    Err(first_fault.map_or(OpenError::NotAWorld, OpenError::Level))
}

/// The folder beside a world's own whose name has this added.
pub(super) fn sibling(root: &Path, suffix: &str) -> Option<PathBuf> {
    let mut name = root.file_name()?.to_owned();
    name.push(suffix);
    Some(root.with_file_name(name))
}

/// The folder of regions of each dimension that has any.
pub(crate) fn dimensions(
    files: &Files,
    root: &Path,
) -> Result<BTreeMap<Dimension, PathBuf>, OpenError> {
    // A world that has been upgraded can have a dimension in two places. The first here wins.
    let mut places = named_dimensions(files, root)?;
    places.extend([
        (Dimension::Overworld, root.to_owned()),
        (Dimension::Nether, root.join("DIM-1")),
        (Dimension::End, root.join("DIM1")),
    ]);
    let whole_root = match files {
        Files::Disk { .. } if root.file_name().is_none() => root.canonicalize().unwrap_or_default(),
        _ => root.into(),
    };
    for (dimension, suffix, folder) in [
        (Dimension::Nether, "_nether", "DIM-1"),
        (Dimension::End, "_the_end", "DIM1"),
    ] {
        places.extend(sibling(&whole_root, suffix).map(|beside| (dimension, beside.join(folder))));
    }
    for name in names_in(files, root)? {
        let number = name
            .strip_prefix("DIM")
            .and_then(|it| it.parse::<i32>().ok());
        if let Some(number) = number.filter(|number| number.unsigned_abs() > 1) {
            places.push((
                Dimension::Custom(format!("legacy:dim{number}")),
                root.join(name),
            ));
        }
    }

    let mut found = BTreeMap::new();
    for (dimension, place) in places {
        let folder = place.join("region");
        if !found.contains_key(&dimension)
            && has_any(files, &folder, |name| names::region_at(name).is_some())?
        {
            found.insert(dimension, folder);
        }
    }
    if found.is_empty() && has_any(files, &root.join("region"), names::is_mcregion)? {
        return Err(OpenError::McRegion);
    }
    Ok(found)
}

/// Each folder under `dimensions` that could be one, as `NAMESPACE/NAME`. The name may have slashes in it.
fn named_dimensions(files: &Files, root: &Path) -> Result<Vec<(Dimension, PathBuf)>, OpenError> {
    let mut folders = vec![(Vec::<String>::new(), root.join("dimensions"))];
    let mut next = 0;
    while let Some((parts, folder)) = folders.get(next).cloned() {
        next += 1;
        if parts.len() == MOST_NAME_PARTS {
            break;
        }
        let is_content =
            |name: &str| parts.len() >= 2 && matches!(name, "region" | "entities" | "poi" | "data");
        let inner = names_in(files, &folder)?
            .into_iter()
            .filter(|name| !is_content(name));
        let inner = inner.take(MOST_FOLDERS - folders.len());
        folders.extend(inner.map(|name| {
            (
                [&parts[..], std::slice::from_ref(&name)].concat(),
                folder.join(name),
            )
        }));
    }
    let named = |(parts, folder): (Vec<String>, PathBuf)| {
        let (namespace, path) = parts.split_first()?;
        Some((
            format!("{namespace}:{}", path.join("/")).parse().ok()?,
            folder,
        ))
    };
    Ok(folders.into_iter().filter_map(named).collect())
}

fn names_in(files: &Files, folder: &Path) -> Result<Vec<String>, OpenError> {
    let mut names = Vec::new();
    let listed = files.list(folder, |name| {
        names.push(name.to_owned());
        ControlFlow::Continue(())
    });
    listed.map_err(OpenError::io(folder))?;
    names.sort_unstable();
    Ok(names)
}

fn has_any(files: &Files, folder: &Path, fits: impl Fn(&str) -> bool) -> Result<bool, OpenError> {
    let mut has_any = false;
    let listed = files.list(folder, |name| {
        has_any = fits(name);
        match has_any {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    listed.map_err(OpenError::io(folder))?;
    Ok(has_any)
}
