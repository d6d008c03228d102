//! From a chunk's compressed bytes to its blocks.

use super::biome_cells::BiomeCells;
use super::outline::{Outline, SectionOutline};
use super::states::States;
use super::{GameChunk, Section, StoredLight, numeric, unpack};
use crate::inflate::Inflater;
use crate::limits::MAX_PALETTE_ENTRIES;
use crate::{Fault, Flaw, StoredChunk};

/// Decodes chunks of any version. Keep one for each thread: it reuses its buffer, and remembers the states
/// that it has met. [`RegionFile`](crate::RegionFile) has an example.
#[derive(Debug, Default)]
pub struct Decoder {
    inflater: Inflater,
    states: States,
}

impl Decoder {
    /// A decoder that has met no state yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The chunk's blocks and biomes, or `None` if the game has not finished generating it. Stairs from before
    /// 1.13 are straight, since their corners depend on other chunks: an [`AnvilWorld`](crate::AnvilWorld) adds those.
    ///
    /// # Errors
    /// If it is damaged, is past a [limit](crate::limits), or is external and has not been given its bytes.
    pub fn decode(&mut self, stored: &StoredChunk) -> Result<Option<GameChunk>, Fault> {
        self.finished(stored, |outline, states| {
            let mut sections = Vec::with_capacity(outline.sections.len());
            let mut entries = 0;
            for stored in outline.sections.iter().filter(|it| it.has_blocks()) {
                let section = section(outline, stored, states)?;
                // Numeric sections have no palettes until now.
                entries += section.palette.len();
                if entries > MAX_PALETTE_ENTRIES {
                    return Err(Flaw::TooManyStates.into());
                }
                sections.push(section);
            }
            Ok(GameChunk {
                position: outline.position(),
                data_version: outline.version,
                is_numeric: outline.sections.iter().any(|it| !it.ids.is_empty()),
                sections,
                biomes: BiomeCells::of(outline),
            })
        })
    }

    /// The light that was saved with the chunk, or `None` if the game has not finished generating it.
    ///
    /// # Errors
    /// As [`decode`](Self::decode), except that the blocks are not checked.
    pub fn decode_light(&mut self, stored: &StoredChunk) -> Result<Option<StoredLight>, Fault> {
        self.finished(stored, |outline, _| Ok(StoredLight::of(outline)))
    }

    fn finished<T>(
        &mut self,
        stored: &StoredChunk,
        read: impl FnOnce(&Outline<'_>, &mut States) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        let Self { inflater, states } = self;
        let result = inflater.with_inflated(stored.parts()?, |bytes| {
            let outline = Outline::of_finished(bytes)?;
            outline.map(|outline| read(&outline, states)).transpose()
        });
        states.trim();
        result
    }
}

fn section(
    outline: &Outline<'_>,
    section: &SectionOutline<'_>,
    states: &mut States,
) -> Result<Section, Fault> {
    let (blocks, entries) = (&section.blocks, outline.entries(&section.blocks));
    if entries.is_empty() && !section.ids.is_empty() {
        return Ok(numeric::section(section, &outline.sections, states)?);
    }
    let indices = unpack::section(blocks.longs, entries.len(), outline.version)?;
    let mut palette = Vec::with_capacity(entries.len());
    for entry in entries {
        palette.push(states.of_entry(blocks.tag, entry)?);
    }
    Ok(Section {
        y: section.y,
        palette,
        indices,
    })
}
