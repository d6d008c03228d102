//! A set from a TOML description and PNG files. `docs/materials.md` is the format's reference.

mod entry;
mod error;
mod paints;
mod pictures;
mod values;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use hashbrown::HashSet;
use toml::de::DeTable;

use self::error::Fault;
pub use self::error::{LoadError, LoadProblem};
use self::pictures::Pictures;
use crate::baked::Layout;
use crate::{Material, MaterialSet, Paint};

const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
const MAX_ENTRIES: usize = 4096;

impl MaterialSet {
    /// Adds the blocks of a description to the set, or none of them. `path` is a TOML file, or a
    /// folder that has a `materials.toml`.
    ///
    /// ```toml
    /// [ruby_lamp]
    /// texture = "lamp.png"
    /// tint = "#ff5060"
    /// glow = 1
    /// light = [15, 3, 4]
    ///
    /// [marble_stairs]
    /// sides = "marble_side.png"
    /// ends = { file = "marble.png", shuffle = true }
    /// shape = "stairs"
    /// ```
    ///
    /// | Keys | Say |
    /// |---|---|
    /// | `texture`, `sides`, `ends`, `top`, `bottom`, `north`, `south`, `east`, `west` | A PNG file beside the description, or a table with a `file` and the next row's keys. A column of squares is an animation. |
    /// | `tint`, `glow`, `frame_seconds`, `turn`, `shuffle`, `waves` | How it is put on. See [`Paint`]. |
    /// | `shape` | `cube`, `log`, `slab`, `stairs`, `fence`, `pane`, `plant`, `torch`, `liquid`, or a list of boxes in sixteenths. |
    /// | `kind` | `opaque`, `cut_out` or `translucent`. By default the textures' alpha decides. |
    /// | `colour`, `light`, `light_opacity` | The block's flat colour, the light that it gives and the light that it takes. |
    ///
    /// A block that the set has already only gets new textures, unless its entry has a key of the last
    /// three rows.
    ///
    /// # Errors
    /// If a file cannot be read or is wrong, the description is over 1 MiB or has over 4,096 entries,
    /// or the set passes a limit of [`Texture`](crate::Texture) or [`Materials`](crate::Materials).
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), LoadError> {
        let mut path = path.as_ref().to_owned();
        if path.is_dir() {
            path.push("materials.toml");
        }
        let error = |line, problem| LoadError {
            path: path.clone(),
            line,
            problem,
        };
        let text = read_text(&path).map_err(|cause| error(None, LoadProblem::Unreadable(cause)))?;
        let mut extended = self.clone();
        let mut pictures = Pictures::new(path.parent().unwrap_or(Path::new("")));
        add_entries(&mut extended, &text, &mut pictures).map_err(|Fault(at, problem)| {
            let breaks = text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            error(Some(breaks + 1), problem)
        })?;
        let paints = extended.materials.values().flat_map(Material::paints);
        Layout::of(paints.map(Paint::texture)).map_err(|it| error(None, LoadProblem::Limit(it)))?;
        *self = extended;
        Ok(())
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.strip_bom(true).build(File::open(path)?);
    (text.take(MAX_DESCRIPTION_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
    if bytes.starts_with(b"\x89PNG") {
        return Err(io::Error::other(
            "it is a picture; give the TOML file that names it",
        ));
    }
    if bytes.len() > MAX_DESCRIPTION_BYTES {
        return Err(io::Error::other("a description is at most 1 MiB long"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn add_entries(set: &mut MaterialSet, text: &str, pictures: &mut Pictures) -> Result<(), Fault> {
    let table = DeTable::parse(text).map_err(|error| {
        let message = format!("this is not TOML: {}", error.message());
        let at = error.span().map_or(0, |span| span.start);
        Fault(at, LoadProblem::Description(message))
    })?;
    let mut entries = values::in_order(table.get_ref());
    if let Some((key, _)) = entries.get(MAX_ENTRIES) {
        return Err(Fault::new(key, "a description has at most 4,096 entries"));
    }
    if entries.is_empty() {
        return Err(Fault::new(&table, "it describes no block"));
    }
    let mut names = HashSet::new();
    for (key, _) in &entries {
        if let Some(name) = names.replace(entry::checked_name(key)?) {
            return Err(Fault::new(key, format!("`{name}` is described twice")));
        }
    }
    // Defining a name anew drops its states, so the entries for single states come after.
    entries.sort_by_key(|(key, _)| key.get_ref().contains('='));
    (entries.into_iter()).try_for_each(|entry| entry::add_entry(set, entry, pictures))
}
