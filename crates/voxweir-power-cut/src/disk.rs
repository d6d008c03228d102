//! What a disk may hold after a power cut.

use std::path::{Path, PathBuf};
use std::{fs, io};

use fastrand::Rng;

use crate::{Event, Role};

const SECTOR_BYTES: usize = 512;

/// A save's files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Disk {
    /// The `.voxweir` file.
    pub save: Vec<u8>,
    /// Its journal, if it has one.
    pub journal: Option<Vec<u8>>,
}

/// A file's durable bytes, and the steps that no sync has followed.
#[derive(Clone, Default)]
struct File<'a> {
    durable: Vec<u8>,
    unsynced: Vec<&'a Event>,
}

impl Disk {
    /// Reads the real files.
    ///
    /// # Errors
    /// If the save cannot be read.
    pub fn read(path: &Path) -> io::Result<Self> {
        Ok(Self {
            save: fs::read(path)?,
            journal: fs::read(journal_of(path)).ok(),
        })
    }

    /// Makes the real files, in a folder that has none.
    ///
    /// # Errors
    /// If they cannot be written.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        fs::write(path, &self.save)?;
        let journal = self.journal.as_ref();
        journal.map_or(Ok(()), |journal| fs::write(journal_of(path), journal))
    }

    /// This disk after some events and then a cut. With no `random`, only the process is cut off,
    /// and everything that it wrote is kept.
    pub fn after(&self, events: &[Event], mut random: Option<&mut Rng>) -> Self {
        let file = |bytes: &Vec<u8>| File {
            durable: bytes.clone(),
            unsynced: Vec::new(),
        };
        let mut save = file(&self.save);
        // What the folder may say of the journal: as at its last sync, or at any change since.
        let mut journals = vec![self.journal.as_ref().map(file)];
        for event in events {
            match event {
                Event::Write(role, ..) | Event::Truncate(role, _) | Event::Sync(role) => {
                    let file = match role {
                        Role::Save => Some(&mut save),
                        Role::Journal => journals.last_mut().and_then(Option::as_mut),
                    };
                    file.into_iter().for_each(|file| file.take(event));
                }
                Event::CreateJournal => journals.push(Some(File::default())),
                Event::RemoveJournal => journals.push(None),
                Event::SyncFolder => drop(journals.drain(..journals.len() - 1)),
                Event::Acknowledge(_) => {}
            }
        }
        let last = journals.len() - 1;
        let journal = &mut journals[random.as_mut().map_or(last, |it| it.usize(..=last))];
        Self {
            journal: journal.take().map(|it| it.cut(random.as_deref_mut())),
            save: save.cut(random),
        }
    }
}

impl<'a> File<'a> {
    fn take(&mut self, event: &'a Event) {
        match event {
            Event::Sync(_) => self.durable = std::mem::take(self).cut(None),
            _ => self.unsynced.push(event),
        }
    }

    fn cut(self, mut random: Option<&mut Rng>) -> Vec<u8> {
        let mut bytes = self.durable;
        // Some cuts spoil nearly every write, and some only one or two.
        let one_in = random.as_mut().map_or(1, |random| 1 << random.u32(..5));
        for event in self.unsynced {
            let spoils = random.as_mut().is_some_and(|it| it.u32(..one_in) == 0);
            match (event, random.as_deref_mut().filter(|_| spoils)) {
                (Event::Write(_, offset, data), None) => put(&mut bytes, *offset, data),
                (Event::Write(_, offset, data), Some(random)) => {
                    tear(&mut bytes, *offset, data, random)
                }
                (Event::Truncate(_, length), None) => bytes.resize(*length, 0),
                _ => {}
            }
        }
        bytes
    }
}

fn put(bytes: &mut Vec<u8>, offset: usize, data: &[u8]) {
    bytes.resize(bytes.len().max(offset + data.len()), 0);
    bytes[offset..][..data.len()].copy_from_slice(data);
}

/// Drops a write, or leaves its part of each sector old, new or garbled.
fn tear(bytes: &mut Vec<u8>, mut offset: usize, mut data: &[u8], random: &mut Rng) {
    let is_dropped = random.bool();
    while !is_dropped && !data.is_empty() {
        let (part, rest) = data.split_at(data.len().min(SECTOR_BYTES - offset % SECTOR_BYTES));
        match random.u8(..3) {
            0 => put(bytes, offset, part),
            1 => put(
                bytes,
                offset,
                &Vec::from_iter(part.iter().map(|_| random.u8(..))),
            ),
            _ => {}
        }
        (offset, data) = (offset + part.len(), rest);
    }
}

fn journal_of(save: &Path) -> PathBuf {
    let mut path = save.as_os_str().to_owned();
    path.push("-journal");
    path.into()
}
