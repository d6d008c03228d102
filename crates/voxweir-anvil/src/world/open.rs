//! Tells what a path is, and opens it.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use super::index::{Columns, Index, mark};
use super::regions::{Regions, region_of};
use super::{AnvilWorld, Shared, lone, survey};
use crate::files::{Archive, Files, layout, names, open_plain};
use crate::limits::MAX_HEIGHT;
use crate::sync::Arc;
use crate::{Dimension, Fault, OpenError};

/// How to open a world. The defaults suit nearly all.
///
/// ```no_run
/// use voxweir_anvil::{AnvilWorld, Dimension, OpenOptions};
///
/// let mut options = OpenOptions::default();
/// options.dimension = Some(Dimension::Nether);
/// let nether = AnvilWorld::open_with("saves/New World", &options)?;
/// # Ok::<(), voxweir_anvil::OpenError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// By default the overworld, or the first dimension with regions if that has none. A lone region is
    /// taken to be of this dimension.
    pub dimension: Option<Dimension>,
    /// The heights to read, in place of those that the world's chunks suggest. They are widened to whole sections.
    pub heights: Option<Range<i32>>,
    /// How many bytes of a zip's regions are kept inflated: 128 MiB by default. The latest is always kept.
    pub zip_cache_bytes: u64,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self {
            dimension: None,
            heights: None,
            zip_cache_bytes: 128 << 20,
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it))
}

fn is_level(path: &Path) -> bool {
    path.ends_with(names::LEVEL) || path.ends_with(names::OLD_LEVEL)
}

pub(super) fn folder_of(file: &Path) -> &Path {
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

impl AnvilWorld {
    /// Opens a folder with `level.dat`, that file, a zip of the folder, or one region.
    ///
    /// # Errors
    /// If it is none of those, cannot be read, or is past a [limit](crate::limits). Damaged chunks are no error.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// The same, with options.
    ///
    /// # Errors
    /// As [`open`](Self::open), or if the world lacks the dimension, or the heights make no sense.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let heights = match options.heights.clone() {
            Some(it) if it.is_empty() || it.start < -MAX_HEIGHT || it.end > MAX_HEIGHT => {
                return Err(OpenError::Heights);
            }
            heights => heights.map(|it| it.start & !15..(it.end + 15) & !15),
        };
        let options = &OpenOptions {
            heights,
            ..options.clone()
        };
        if path.is_dir() {
            return Self::in_folder(Files::on_disk(), path, options);
        } else if is_level(path) {
            return Self::in_folder(Files::on_disk(), folder_of(path), options);
        }
        let mut file = open_plain(path).map_err(OpenError::io(path))?;
        let mut start = [0; 4];
        let has_signature = file.read_exact(&mut start).is_ok() && start == *b"PK\x03\x04";
        if has_signature || has_extension(path, &["zip", "mcworld"]) {
            let archive = Archive::open(path, options.zip_cache_bytes)?;
            let root = archive.root()?;
            Self::in_folder(Files::Zip(archive), &root, options)
        } else if has_extension(path, &["mcr"]) {
            Err(OpenError::McRegion)
        } else {
            Ok(Self::of_lone(lone::survey(path, file)?, options))
        }
    }

    fn in_folder(files: Files, root: &Path, options: &OpenOptions) -> Result<Self, OpenError> {
        let level = layout::read_level(&files, root)?;
        let mut folders = layout::dimensions(&files, root)?;
        let present: Vec<_> = folders.keys().cloned().collect();
        let wanted = options.dimension.as_ref().or(present.first());
        let wanted = wanted.cloned().unwrap_or_default();
        let folder = match folders.remove(&wanted) {
            Some(folder) => folder,
            None if present.is_empty() && wanted == Dimension::Overworld => root.join("region"),
            None => return Err(OpenError::NoSuchDimension { wanted, present }),
        };
        let (regions, listed) = Regions::list(files, &folder)?;
        let spawn = level.spawn.filter(|_| level.spawn_dimension == wanted);
        let centre = spawn.map_or([0; 2], |spawn| [spawn.x, spawn.z]);
        let columns = survey::columns(&regions, listed, centre);
        let heights = (options.heights.clone())
            .unwrap_or_else(|| survey::heights(&regions, &columns, &wanted, &level));
        Ok(Self(Arc::new(Shared {
            level: Some(level),
            dimensions: present,
            ..Shared::new(regions, Index::new(columns, heights), wanted)
        })))
    }

    fn of_lone(survey: lone::LoneSurvey, options: &OpenOptions) -> Self {
        let mut columns = BTreeMap::<_, Columns>::new();
        for &chunk in (survey.regions.lone.iter()).flat_map(|lone| lone.slots.keys()) {
            mark(columns.entry(region_of(chunk)).or_default(), chunk);
        }
        let index = Index::new(columns, options.heights.clone().unwrap_or(survey.heights));
        let dimension = options.dimension.clone().unwrap_or_default();
        let world = Shared::new(survey.regions, index, dimension);
        for place in survey.contested {
            world.note_damage(place, Fault::SamePlace);
        }
        Self(Arc::new(world))
    }
}
