//! Undo and redo. Each chunk's part of a record is captured as the edit is applied to that chunk.
//!
//! Three quarters of the memory are for the records' lists, and the oldest records are forgotten to
//! stay within that. The rest is for large changes, which are *parked* in the undo file to make room.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use voxweir_voxel::ChunkKey;

use super::undo_file::FILE_BYTES;
use super::{Change, Entries, Extent, Parked, Parts, Serial};
use crate::world_data;

/// A change of up to this many bytes is not worth a trip to the disk.
const MOST_UNPARKED_BYTES: usize = 32;

/// Older records are forgotten while the undo files take more than a gibibyte.
const MOST_FILES: usize = (1 << 30) / FILE_BYTES as usize;

#[derive(Clone, Copy)]
pub(crate) enum Stack {
    Undo,
    Redo,
}

pub(crate) struct Record {
    /// The edit that it reverses.
    serial: Serial,
    author: u64,
    /// The chunks that the edit has yet to reach.
    outstanding: usize,
    changes: Vec<(ChunkKey, Change)>,
    world_data: Entries,
    is_transaction: bool,
    /// The changes before this one are small, or have been sent to be parked.
    parked_until: usize,
    is_being_parked: bool,
    list_bytes: usize,
    large_bytes: usize,
}

impl Record {
    pub(crate) fn is_whole(&self) -> bool {
        self.outstanding == 0
    }

    pub(crate) fn is_being_parked(&self) -> bool {
        self.is_being_parked
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.changes.iter().map(|(key, _)| *key)
    }
}

/// A change on its way to the undo file, and its place in its record.
pub(crate) struct Parking {
    serial: Serial,
    index: usize,
    pub(crate) change: Change,
    pub(crate) parked: Option<(Parked, Extent)>,
}

#[derive(Default)]
pub(crate) struct History {
    /// Indexed by [`Stack`]. Serials rise towards the back, which is the top.
    stacks: [VecDeque<Record>; 2],
    newest: Serial,
    /// The records with large changes in memory.
    large: BTreeSet<Serial>,
    /// How many changes each undo file holds.
    files: BTreeMap<u64, usize>,
    list_bytes: usize,
    large_bytes: usize,
    /// Those of the large changes that the IO thread has.
    parking_bytes: usize,
    max_bytes: usize,
}

impl History {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self {
            max_bytes,
            ..Self::default()
        }
    }

    pub(crate) fn top(&self, stack: Stack, author: u64) -> Option<&Record> {
        (self.stacks[stack as usize].iter()).rfind(|record| record.author == author)
    }

    pub(crate) fn pop(&mut self, stack: Stack, author: u64) -> Option<Parts> {
        let stack = &mut self.stacks[stack as usize];
        let record = stack.remove(stack.iter().rposition(|record| record.author == author)?)?;
        self.discount(&record);
        Some(Parts {
            changes: record.changes,
            world_data: record.world_data,
            is_transaction: record.is_transaction,
            ..Parts::default()
        })
    }

    pub(crate) fn forget_redos(&mut self, author: u64) {
        while self.pop(Stack::Redo, author).is_some() {}
    }

    /// Starts the record of an edit whose changes to the world's data have been replaced by their reverses.
    pub(crate) fn open(&mut self, stack: Stack, author: u64, serial: Serial, parts: &mut Parts) {
        if self.max_bytes == 0 {
            return;
        }
        let (chunks, world_data) = (parts.changes.len(), mem::take(&mut parts.world_data));
        let list_bytes = size_of::<Record>()
            + chunks * size_of::<(ChunkKey, Change)>()
            + world_data::heap_bytes(&world_data);
        self.stacks[stack as usize].push_back(Record {
            serial,
            author,
            outstanding: chunks,
            changes: Vec::with_capacity(chunks),
            world_data,
            is_transaction: parts.is_transaction,
            parked_until: 0,
            is_being_parked: false,
            list_bytes,
            large_bytes: 0,
        });
        self.list_bytes += list_bytes;
        self.newest = serial;
        self.trim();
    }

    /// Notes that an edit has reached a chunk, with the reverse if it changed anything there.
    pub(crate) fn capture(&mut self, serial: Serial, key: ChunkKey, reverse: Option<Change>) {
        let Some(record) = find(&mut self.stacks, serial) else {
            return;
        };
        record.outstanding -= 1;
        let Some(mut reverse) = reverse else { return };
        reverse.shrink();
        let bytes = reverse.heap_bytes();
        record.changes.push((key, reverse));
        if bytes > MOST_UNPARKED_BYTES {
            record.large_bytes += bytes;
            self.large_bytes += bytes;
            self.large.insert(serial);
        } else if bytes > 0 {
            record.list_bytes += bytes;
            self.list_bytes += bytes;
            self.trim();
        }
    }

    /// Whether edits must wait for large changes to be parked.
    pub(crate) fn is_backed_up(&self) -> bool {
        self.large_bytes + self.parking_bytes > self.max_bytes / 4
    }

    /// Takes the large changes out, once they fill half their share and the last lot is parked.
    pub(crate) fn start_parking(&mut self) -> Option<Vec<Parking>> {
        if self.large_bytes <= self.max_bytes / 8 || self.parking_bytes > 0 {
            return None;
        }
        let mut lot = Vec::new();
        for serial in mem::take(&mut self.large) {
            let record = find(&mut self.stacks, serial).expect("it is listed while it is kept");
            let first = mem::replace(&mut record.parked_until, record.changes.len());
            for (index, (_, change)) in record.changes.iter_mut().enumerate().skip(first) {
                if change.heap_bytes() > MOST_UNPARKED_BYTES {
                    lot.push(Parking {
                        serial,
                        index,
                        change: mem::replace(change, Change::Voxels(Box::default())),
                        parked: None,
                    });
                }
            }
            (record.large_bytes, record.is_being_parked) = (0, true);
        }
        self.parking_bytes = mem::take(&mut self.large_bytes);
        Some(lot)
    }

    /// A record with a change that could not be parked is forgotten, and so are those beneath it.
    pub(crate) fn finish_parking(&mut self, lot: Vec<Parking>) {
        self.parking_bytes = 0;
        for parking in lot {
            let serial = parking.serial;
            match (find(&mut self.stacks, serial), parking.parked) {
                (None, _) => {}
                (Some(record), Some((parked, extent))) => {
                    *self.files.entry(parked.file_number()).or_default() += 1;
                    record.changes[parking.index].1 = Change::Parked(parked, extent);
                    record.is_being_parked = false;
                }
                (Some(_), None) => {
                    let is_undo = self.stacks[0].iter().any(|record| record.serial == serial);
                    let stack = usize::from(!is_undo);
                    let is_lost = |record: &mut Record| record.serial <= serial;
                    while let Some(record) = self.stacks[stack].pop_front_if(is_lost) {
                        self.discount(&record);
                    }
                }
            }
        }
        self.trim();
    }

    /// Records go from the far end of a stack, so those that remain still follow one another.
    /// The newest stays, whatever it takes.
    fn trim(&mut self) {
        let newest = self.newest;
        let oldest = |stack: &mut VecDeque<Record>| stack.pop_front_if(|it| it.serial != newest);
        while (self.list_bytes > self.max_bytes / 4 * 3 || self.files.len() > MOST_FILES)
            && let Some(record) = self.stacks.iter_mut().find_map(oldest)
        {
            self.discount(&record);
        }
    }

    fn discount(&mut self, record: &Record) {
        self.list_bytes -= record.list_bytes;
        self.large_bytes -= record.large_bytes;
        self.large.remove(&record.serial);
        for (_, change) in &record.changes[..record.parked_until] {
            if let Change::Parked(parked, _) = change {
                let count = self.files.entry(parked.file_number());
                if *count.and_modify(|count| *count -= 1).or_default() == 0 {
                    self.files.remove(&parked.file_number());
                }
            }
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.list_bytes + self.large_bytes + self.parking_bytes
    }
}

fn find(stacks: &mut [VecDeque<Record>; 2], serial: Serial) -> Option<&mut Record> {
    stacks.iter_mut().find_map(|stack| {
        let index = stack.binary_search_by_key(&serial, |record| record.serial);
        stack.get_mut(index.ok()?)
    })
}
