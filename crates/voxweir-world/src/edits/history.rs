//! Undo and redo. Each chunk's part of a record is captured as the edit is applied to that chunk.

use std::collections::VecDeque;

use voxweir_voxel::ChunkKey;

use super::{Change, Serial};

#[derive(Clone, Copy)]
pub(crate) enum Stack {
    Undo,
    Redo,
}

pub(crate) struct Record {
    /// The edit that it reverses.
    serial: Serial,
    /// The chunks that the edit has yet to reach.
    outstanding: usize,
    changes: Vec<(ChunkKey, Change)>,
    bytes: usize,
}

impl Record {
    pub(crate) fn is_whole(&self) -> bool {
        self.outstanding == 0
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.changes.iter().map(|(key, _)| *key)
    }
}

pub(crate) struct History {
    /// Indexed by [`Stack`]. Serials rise towards the back, which is the top.
    stacks: [VecDeque<Record>; 2],
    bytes: usize,
    max_bytes: usize,
}

impl History {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self {
            stacks: Default::default(),
            bytes: 0,
            max_bytes,
        }
    }

    pub(crate) fn top(&self, stack: Stack) -> Option<&Record> {
        self.stacks[stack as usize].back()
    }

    pub(crate) fn pop(&mut self, stack: Stack) -> Option<Vec<(ChunkKey, Change)>> {
        let record = self.stacks[stack as usize].pop_back()?;
        self.bytes -= record.bytes;
        Some(record.changes)
    }

    pub(crate) fn forget_redos(&mut self) {
        while self.pop(Stack::Redo).is_some() {}
    }

    /// Starts the record of an edit that reaches this many chunks.
    pub(crate) fn open(&mut self, stack: Stack, serial: Serial, chunks: usize) {
        let bytes = size_of::<Record>() + chunks * size_of::<(ChunkKey, Change)>();
        let record = Record {
            serial,
            outstanding: chunks,
            changes: Vec::with_capacity(chunks),
            bytes,
        };
        self.stacks[stack as usize].push_back(record);
        self.grow(bytes);
    }

    /// Notes that an edit has reached a chunk, with the reverse if it changed anything there.
    pub(crate) fn capture(&mut self, serial: Serial, key: ChunkKey, reverse: Option<Change>) {
        let record = self.stacks.iter_mut().find_map(|stack| {
            let index = stack
                .binary_search_by_key(&serial, |record| record.serial)
                .ok()?;
            stack.get_mut(index)
        });
        let Some(record) = record else { return };
        record.outstanding -= 1;
        if let Some(reverse) = reverse {
            let bytes = reverse.heap_bytes();
            record.bytes += bytes;
            record.changes.push((key, reverse));
            self.grow(bytes);
        }
    }

    /// Records go from the far end of a stack, so those that remain still follow one another.
    fn grow(&mut self, bytes: usize) {
        self.bytes += bytes;
        while self.bytes > self.max_bytes
            && let Some(record) = self.stacks.iter_mut().find_map(VecDeque::pop_front)
        {
            self.bytes -= record.bytes;
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
