//! Finds a chunk of one dimension in its file, and reads it while the game may be writing there.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::files::{Files, Source, names};
use crate::region_file::{ATTEMPTS, Listed};
use crate::shared::FirstSeen;
use crate::{Fault, OpenError, ReadError, RegionFile, StoredChunk};

#[derive(Debug)]
pub(super) struct Regions {
    pub(super) files: Files,
    folder: PathBuf,
    /// The chunks that have files of their own, by region.
    pub(super) externals: HashMap<[i32; 2], Vec<[i32; 2]>>,
    pub(super) lone: Option<Lone>,
    /// A region's stamp is taken before any of it is read. So what is made from it is never older than its stamp.
    stamps: FirstSeen<[i32; 2]>,
}

/// A region that was opened by itself. In a folder the slot says where a chunk is, as it does to the game.
#[derive(Debug)]
pub(super) struct Lone {
    pub(super) path: PathBuf,
    /// The region that most of its chunks are in.
    pub(super) home: [i32; 2],
    pub(super) slots: HashMap<[i32; 2], usize>,
}

pub(super) fn region_of(chunk: [i32; 2]) -> [i32; 2] {
    chunk.map(|at| at >> 5)
}

pub(super) fn slot_of([x, z]: [i32; 2]) -> usize {
    (x & 31 | (z & 31) << 5) as usize
}

pub(super) fn chunk_in([x, z]: [i32; 2], slot: usize) -> [i32; 2] {
    [x * 32 + slot as i32 % 32, z * 32 + slot as i32 / 32]
}

/// It is the same in every run and on every machine.
pub(super) fn hash(numbers: impl IntoIterator<Item = u64>) -> u64 {
    numbers
        .into_iter()
        .fold(0x243f_6a88_85a3_08d3, |hash, number| {
            let mixed = (hash ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed ^ mixed >> 29)
                .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                .rotate_left(32)
        })
}

impl Regions {
    /// Also returns the regions that the folder has files for.
    pub(super) fn list(files: Files, folder: &Path) -> Result<(Self, Vec<[i32; 2]>), OpenError> {
        let (mut regions, mut externals) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let listed = files.list(folder, |name| {
            regions.extend(names::region_at(name));
            if let Some(chunk) = names::external_chunk_at(name) {
                externals.entry(region_of(chunk)).or_default().push(chunk);
            }
            ControlFlow::Continue(())
        });
        listed.map_err(OpenError::io(folder))?;
        let own = Self {
            files,
            folder: folder.into(),
            externals,
            lone: None,
            stamps: FirstSeen::new(),
        };
        Ok((own, regions))
    }

    pub(super) fn path_of(&self, region: [i32; 2]) -> PathBuf {
        match &self.lone {
            Some(lone) => lone.path.clone(),
            None => self.folder.join(names::of_region(region)),
        }
    }

    /// Stands for the region's file and those of its external chunks, as they were when it was first asked for.
    pub(super) fn stamp(&self, region: [i32; 2]) -> u64 {
        let region = self.lone.as_ref().map_or(region, |lone| lone.home);
        self.stamp_from(region, || self.files.version(&self.path_of(region)))
    }

    pub(super) fn stamp_from(&self, region: [i32; 2], version: impl FnOnce() -> [u64; 2]) -> u64 {
        self.stamps
            .get(region, || self.stamp_with(region, version()))
    }

    fn stamp_with(&self, region: [i32; 2], version: [u64; 2]) -> u64 {
        let externals = self.externals.get(&region).into_iter().flatten();
        let of_external = |&chunk| {
            let version = self.files.version(&self.external_path(chunk));
            hash(version.into_iter().chain([slot_of(chunk) as u64]))
        };
        externals
            .map(of_external)
            .fold(hash(version), u64::wrapping_add)
    }

    fn external_path(&self, chunk: [i32; 2]) -> PathBuf {
        self.folder.join(names::of_external_chunk(chunk))
    }

    pub(super) fn open(&self, region: [i32; 2]) -> Result<OpenRegion<'_>, ReadError> {
        let (stamp, path) = (self.stamp(region), self.path_of(region));
        let source = self.files.open(&path).map_err(|error| match error {
            // Damage is air, which may be cached. So the stamp must be one that a repair will change.
            ReadError::Io(error) if stamp == self.stamp_with(region, [0; 2]) => {
                Fault::Unopenable(error.kind()).into()
            }
            error => self.naming(&path, error),
        })?;
        Ok(OpenRegion {
            regions: self,
            at: region,
            path,
            file: RegionFile::new(source),
        })
    }

    /// Gives an external chunk its bytes.
    pub(super) fn completed(
        &self,
        stored: StoredChunk,
        chunk: [i32; 2],
    ) -> Result<StoredChunk, ReadError> {
        if !stored.is_external() {
            return Ok(stored);
        }
        let path = self.external_path(chunk);
        let bytes = self.files.read_nbt(&path).map_err(|error| match error {
            // The entry is this chunk's alone, and the rest of the region is sound.
            ReadError::Damaged(Fault::BadZipEntry) => Fault::BadCompression.into(),
            other => self.naming(&path, other),
        })?;
        Ok(stored.with_bytes(bytes.ok_or(Fault::ExternalFileMissing)?))
    }

    /// The system's errors do not say which file they are about.
    fn naming(&self, path: &Path, error: ReadError) -> ReadError {
        let ReadError::Io(cause) = error else {
            return error;
        };
        let message = format!("cannot read {}: {cause}", self.files.shown(path).display());
        io::Error::new(cause.kind(), message).into()
    }
}

pub(super) struct OpenRegion<'a> {
    regions: &'a Regions,
    at: [i32; 2],
    path: PathBuf,
    file: RegionFile<Box<dyn Source>>,
}

impl OpenRegion<'_> {
    /// Its chunks, finished or not.
    pub(super) fn chunks(&mut self) -> Result<Vec<([i32; 2], Listed)>, ReadError> {
        let header = self
            .file
            .header()
            .map_err(|it| self.regions.naming(&self.path, it))?;
        let Some(lone) = &self.regions.lone else {
            return Ok(header
                .iter()
                .map(|&it| (chunk_in(self.at, it.slot), it))
                .collect());
        };
        let own = lone
            .slots
            .iter()
            .filter(|(chunk, _)| region_of(**chunk) == self.at);
        let listed = |(&chunk, slot): (&[i32; 2], &usize)| {
            Some((
                chunk,
                header[header.binary_search_by_key(slot, |it| it.slot).ok()?],
            ))
        };
        let mut chunks: Vec<_> = own.filter_map(listed).collect();
        chunks.sort_unstable_by_key(|&(chunk, _)| slot_of(chunk));
        Ok(chunks)
    }

    /// Reads and decodes a chunk. It is damaged only if it fails twice with the same bytes, and its file is at rest.
    pub(super) fn read<T>(
        &mut self,
        chunk: [i32; 2],
        mut decode: impl FnMut(&StoredChunk) -> Result<Option<T>, Fault>,
    ) -> Result<Option<T>, ReadError> {
        let mut failed = None;
        for _ in 0..ATTEMPTS {
            let stored = match self.fetch(chunk) {
                Ok(None) => return Ok(None),
                Ok(Some(stored)) => Ok(stored),
                Err(ReadError::Damaged(fault)) => Err(fault),
                Err(other) => return Err(other),
            };
            if let Some((_, fault)) = failed.filter(|(earlier, _)| *earlier == stored) {
                if self.regions.files.is_being_written(&self.path) {
                    break;
                }
                return Err(ReadError::Damaged(fault));
            }
            match stored
                .as_ref()
                .map_err(|fault| *fault)
                .and_then(&mut decode)
            {
                Ok(decoded) => return Ok(decoded),
                Err(fault) => failed = Some((stored, fault)),
            }
        }
        Err(ReadError::BeingWritten)
    }

    fn fetch(&mut self, chunk: [i32; 2]) -> Result<Option<StoredChunk>, ReadError> {
        let (home, slot) = match &self.regions.lone {
            None => (self.at, slot_of(chunk)),
            Some(lone) => match lone.slots.get(&chunk) {
                Some(&slot) => (lone.home, slot),
                None => return Ok(None),
            },
        };
        let stored = self
            .file
            .read(slot)
            .map_err(|it| self.regions.naming(&self.path, it))?;
        let completed = stored.map(|stored| self.regions.completed(stored, chunk_in(home, slot)));
        completed.transpose()
    }
}
