//! A client's own edits, from their making until the server has them in storage.

use std::collections::VecDeque;

use voxweir_voxel::ChunkKey;
use voxweir_world::Edit;

use crate::limits::{WINDOW_BYTES, WINDOW_EDITS};
use crate::wire::{self, Number, NumberedEdit, PackedEdit, Request};

/// The most edits that wait, and their packed bytes.
const MOST_EDITS: usize = 1 << 14;
const MOST_BYTES: usize = 32 << 20;

pub(super) struct Own {
    pub(super) number: Number,
    pub(super) packed: PackedEdit,
    pub(super) bytes: usize,
    /// The edit and its chunks, if it is small enough to predict.
    pub(super) prediction: Option<(Edit, Vec<ChunkKey>)>,
}

impl Own {
    pub(super) fn predicted_chunks(&self) -> &[ChunkKey] {
        self.prediction.as_ref().map_or(&[], |it| &it.1)
    }
}

/// An edit that has been refused leaves at once. Any other stays until it is both settled and durable.
#[derive(Default)]
pub(super) struct Edits {
    /// In order of number.
    waiting: VecDeque<Own>,
    bytes: usize,
    pub(super) last: Number,
    sent: Number,
    /// As the server last said, in the messages of these names.
    pub(super) accepted: Number,
    settled: Number,
    durable: Number,
    /// The last refusal, until the server has been told that it was heard.
    heard: Option<Number>,
}

impl Edits {
    pub(super) fn is_full(&self) -> bool {
        self.waiting.len() >= MOST_EDITS || self.bytes > MOST_BYTES
    }

    pub(super) fn push(&mut self, own: Own) {
        (self.last, self.bytes) = (own.number, self.bytes + own.bytes);
        self.waiting.push_back(own);
    }

    fn after(&self, number: Number) -> impl Iterator<Item = &Own> {
        (self.waiting).range(self.waiting.partition_point(|it| it.number <= number)..)
    }

    /// The unsettled edits after a number that change a chunk, oldest first.
    pub(super) fn predictions(&self, key: ChunkKey, after: Number) -> impl Iterator<Item = &Edit> {
        let predictions = self
            .after(after.max(self.settled))
            .filter_map(|it| it.prediction.as_ref());
        predictions
            .filter(move |it| it.1.contains(&key))
            .map(|it| &it.0)
    }

    /// Starts a session, in which the server has dealt with the edits up to `accepted`. A server that was restarted may have lost some.
    pub(super) fn restart(&mut self, accepted: Number) {
        (self.sent, self.accepted, self.settled) = (accepted, accepted, self.settled.min(accepted));
        self.heard = None;
    }

    /// Appends as many as the window allows. Returns whether all have been sent.
    pub(super) fn send(&mut self, is_chained: bool, out: &mut Vec<u8>) -> bool {
        if let Some(number) = self.heard.take() {
            wire::push(out, &Request::Heard(number));
        }
        let (mut count, mut bytes, mut sent) = (0, 0, self.sent);
        for own in self.after(self.settled) {
            if count >= WINDOW_EDITS || bytes > WINDOW_BYTES {
                break;
            } else if own.number > sent {
                let (number, edit) = (own.number, own.packed.clone());
                wire::push(
                    out,
                    &Request::Edit(NumberedEdit {
                        number,
                        is_chained,
                        edit,
                    }),
                );
                sent = number;
            }
            (count, bytes) = (count + 1, bytes + own.bytes);
        }
        self.sent = sent;
        self.after(sent).next().is_none()
    }

    /// Removes an edit that was refused, with all those after it if `with_rest`.
    pub(super) fn refuse(&mut self, number: Number, with_rest: bool) -> Vec<Own> {
        self.heard = Some(number);
        let Ok(index) = self.waiting.binary_search_by_key(&number, |it| it.number) else {
            return Vec::new();
        };
        let end = if with_rest {
            self.waiting.len()
        } else {
            index + 1
        };
        let refused = Vec::from_iter(self.waiting.drain(index..end));
        self.bytes -= refused.iter().map(|it| it.bytes).sum::<usize>();
        refused
    }

    /// Returns the chunks whose predictions this ends.
    pub(super) fn settle(&mut self, number: Number) -> Vec<ChunkKey> {
        let number = number.min(self.sent);
        let newly = self
            .after(self.settled)
            .take_while(|it| it.number <= number);
        let keys = newly.flat_map(Own::predicted_chunks).copied().collect();
        self.settled = self.settled.max(number);
        self.drop_finished();
        keys
    }

    pub(super) fn note_durable(&mut self, number: Number) {
        self.durable = self.durable.max(number.min(self.sent));
        self.drop_finished();
    }

    fn drop_finished(&mut self) {
        while let Some(own) =
            (self.waiting).pop_front_if(|it| it.number <= self.settled.min(self.durable))
        {
            self.bytes -= own.bytes;
        }
    }

    pub(super) fn are_settled(&self) -> bool {
        self.after(self.settled).next().is_none()
    }

    /// Every edit up to this one is durable, or was refused.
    pub(super) fn saved(&self) -> Number {
        self.waiting
            .front()
            .map_or(self.last, |first| first.number - 1)
    }
}
