//! One pass over a chunk's NBT, of any version, that notes where its parts are.
//!
//! Fields come in any order, so nothing can be decoded until the version and the status are known. The names
//! of the fields tell the layouts apart, and the version only says how indices are packed.

use std::ops::Range;

use memchr::memmem;
use voxweir_voxel::COORDINATE_LIMIT;

use crate::limits::{MAX_HEIGHT, MAX_PALETTE_ENTRIES, MAX_SECTIONS};
use crate::nbt::{
    BYTE, BYTE_ARRAY, COMPOUND, INT, INT_ARRAY, LIST, LONG_ARRAY, Nbt, STRING, without_namespace,
};
use crate::{Fault, Flaw};

/// The data version of 18w06a. Before it, the game saved only whole chunks.
const FIRST_WITH_STATUS: i32 = 1466;

/// The field of a chunk from before 1.18 that the game has yet to deepen.
const DEEPENING: &[u8] = b"below_zero_retrogen";

#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub(crate) version: Option<i32>,
    x: Option<i32>,
    z: Option<i32>,
    status: Option<&'a [u8]>,
    /// The status that a chunk from before 1.18 had, while the game has yet to deepen it.
    former_status: Option<&'a [u8]>,
    pub(super) is_light_on: Option<bool>,
    has_sections: bool,
    /// In order of height, with no height twice.
    pub(super) sections: Vec<SectionOutline<'a>>,
    /// The entries of all the palettes, as NBT values.
    entries: Vec<&'a [u8]>,
    pub(super) numeric_biomes: NumericBiomes<'a>,
}

#[derive(Default)]
pub(super) enum NumericBiomes<'a> {
    #[default]
    None,
    Bytes(&'a [u8]),
    Ints(&'a [[u8; 4]]),
}

#[derive(Default)]
pub(super) struct SectionOutline<'a> {
    pub(super) y: i32,
    pub(super) blocks: Paletted<'a>,
    pub(super) biomes: Paletted<'a>,
    /// `Blocks`, `Add` and `Data`, from before 1.13. Like the light, each is empty if it is absent.
    pub(super) ids: &'a [u8],
    pub(super) high_ids: &'a [u8],
    pub(super) data: &'a [u8],
    pub(super) sky_light: &'a [u8],
    pub(super) block_light: &'a [u8],
}

#[derive(Default)]
pub(super) struct Paletted<'a> {
    /// The tag of the palette's entries.
    pub(super) tag: u8,
    entries: Range<usize>,
    pub(super) longs: &'a [[u8; 8]],
}

impl<'a> Outline<'a> {
    pub(crate) fn of(bytes: &'a [u8]) -> Result<Self, Fault> {
        Self::walk(bytes, |_| false)
    }

    /// `None` if the game has not finished generating the chunk. Most chunks of a region are often so, and the
    /// game writes the status first, so the rest is walked only if it might hold a former status.
    pub(super) fn of_finished(bytes: &'a [u8]) -> Result<Option<Self>, Fault> {
        let mut may_be_deepening = None;
        let outline = Self::walk(bytes, |outline| {
            outline.status.is_some()
                && !outline.is_finished()
                && !*may_be_deepening
                    .get_or_insert_with(|| memmem::find(bytes, DEEPENING).is_some())
        })?;
        Ok(Some(outline).filter(Self::is_finished))
    }

    fn walk(bytes: &'a [u8], mut knows_enough: impl FnMut(&Self) -> bool) -> Result<Self, Fault> {
        let mut outline = Self::default();
        let mut field = |nbt: &mut Nbt<'a>, tag, name| {
            outline.field(nbt, tag, name)?;
            if knows_enough(&outline) {
                nbt.end_early();
            }
            Ok(())
        };
        Nbt::at_root(bytes)?.fields(|nbt, tag, name| match (tag, name) {
            (COMPOUND, b"Level") => nbt.fields(&mut field),
            _ => field(nbt, tag, name),
        })?;
        if !outline.has_sections && outline.status.is_none() && outline.position().is_none() {
            return Err(Fault::NotBlocks);
        }
        let limit = COORDINATE_LIMIT / 16;
        if (outline.position().iter().flatten()).any(|at| !(-limit..limit).contains(at)) {
            return Err(Flaw::Position.into());
        }
        let sections = &mut outline.sections;
        if !sections.is_sorted_by(|a, b| a.y < b.y) {
            // As in the game, the last of two at one height wins.
            sections.reverse();
            sections.sort_by_key(|section| section.y);
            sections.dedup_by_key(|section| section.y);
        }
        Ok(outline)
    }

    fn field(&mut self, nbt: &mut Nbt<'a>, tag: u8, name: &[u8]) -> Result<(), Fault> {
        match (tag, name) {
            (BYTE..=INT, b"DataVersion") => self.version = Some(nbt.integer(tag)?),
            (BYTE..=INT, b"xPos") => self.x = Some(nbt.integer(tag)?),
            (BYTE..=INT, b"zPos") => self.z = Some(nbt.integer(tag)?),
            (BYTE..=INT, b"isLightOn") => self.is_light_on = Some(nbt.integer(tag)? != 0),
            (STRING, b"Status") => self.status = Some(nbt.string()?),
            (BYTE_ARRAY, b"Biomes") => self.numeric_biomes = NumericBiomes::Bytes(nbt.bytes()?),
            (INT_ARRAY, b"Biomes") => self.numeric_biomes = NumericBiomes::Ints(nbt.array()?),
            (COMPOUND, DEEPENING) => nbt.fields(|nbt, tag, name| {
                match (tag, name) {
                    (STRING, b"target_status") => self.former_status = Some(nbt.string()?),
                    _ => nbt.skip(tag)?,
                }
                Ok(())
            })?,
            (LIST, b"sections" | b"Sections") => {
                self.has_sections = true;
                self.sections.reserve(26);
                self.entries.reserve(256);
                nbt.items(|nbt, tag| match tag {
                    COMPOUND => self.section(nbt),
                    _ => Err(Flaw::SectionHeight.into()),
                })?;
            }
            _ => nbt.skip(tag)?,
        }
        Ok(())
    }

    fn section(&mut self, nbt: &mut Nbt<'a>) -> Result<(), Fault> {
        let (mut section, mut y) = (SectionOutline::default(), None);
        nbt.fields(|nbt, tag, name| {
            match (tag, name) {
                (BYTE..=INT, b"Y") => y = Some(nbt.integer(tag)?),
                (COMPOUND, b"block_states") => self.container(nbt, &mut section.blocks)?,
                (COMPOUND, b"biomes") => self.container(nbt, &mut section.biomes)?,
                (LIST, b"Palette") => self.palette(nbt, &mut section.blocks)?,
                (LONG_ARRAY, b"BlockStates") => section.blocks.longs = nbt.array()?,
                (BYTE_ARRAY, b"Blocks") => section.ids = nbt.bytes()?,
                (BYTE_ARRAY, b"Add") => section.high_ids = nbt.bytes()?,
                (BYTE_ARRAY, b"Data") => section.data = nbt.bytes()?,
                (BYTE_ARRAY, b"SkyLight") => section.sky_light = nbt.bytes()?,
                (BYTE_ARRAY, b"BlockLight") => section.block_light = nbt.bytes()?,
                _ => nbt.skip(tag)?,
            }
            Ok(())
        })?;
        if self.sections.len() == MAX_SECTIONS {
            return Err(Flaw::TooManySections.into());
        }
        match y.filter(|y| (-MAX_HEIGHT / 16..MAX_HEIGHT / 16).contains(y)) {
            Some(y) => self.sections.push(SectionOutline { y, ..section }),
            None if section.has_blocks() => return Err(Flaw::SectionHeight.into()),
            None => {}
        }
        Ok(())
    }

    fn container(&mut self, nbt: &mut Nbt<'a>, into: &mut Paletted<'a>) -> Result<(), Fault> {
        nbt.fields(|nbt, tag, name| match (tag, name) {
            (LIST, b"palette") => self.palette(nbt, into),
            (LONG_ARRAY, b"data") => nbt.array().map(|longs| into.longs = longs),
            _ => nbt.skip(tag),
        })
    }

    fn palette(&mut self, nbt: &mut Nbt<'a>, into: &mut Paletted<'a>) -> Result<(), Fault> {
        let start = self.entries.len();
        nbt.items(|nbt, tag| {
            if self.entries.len() == MAX_PALETTE_ENTRIES {
                return Err(Flaw::TooManyStates.into());
            }
            into.tag = tag;
            nbt.raw(tag).map(|entry| self.entries.push(entry))
        })?;
        into.entries = start..self.entries.len();
        Ok(())
    }

    pub(super) fn entries(&self, of: &Paletted<'_>) -> &[&'a [u8]] {
        &self.entries[of.entries.clone()]
    }

    pub(crate) fn position(&self) -> Option<[i32; 2]> {
        Some([self.x?, self.z?])
    }

    /// Whether the game has finished generating it.
    fn is_finished(&self) -> bool {
        let former = self.former_status.map(without_namespace);
        match self.status.map(without_namespace) {
            Some(b"full" | b"fullchunk" | b"postprocessed") => true,
            Some(_) => matches!(former, Some(b"heightmaps" | b"spawn" | b"full")),
            None => self.version.is_none_or(|it| it < FIRST_WITH_STATUS),
        }
    }

    /// The blocks' heights that it has sections for, air or not. From 1.18 on, that is all its dimension's.
    pub(crate) fn heights(&self) -> Option<Range<i32>> {
        let mut stored = self.sections.iter().filter(|it| it.has_blocks());
        let lowest = stored.next()?;
        let highest = stored.next_back().unwrap_or(lowest);
        Some(lowest.y * 16..highest.y * 16 + 16)
    }
}

impl SectionOutline<'_> {
    pub(super) fn has_blocks(&self) -> bool {
        !(self.blocks.entries.is_empty() && self.blocks.longs.is_empty() && self.ids.is_empty())
    }
}
