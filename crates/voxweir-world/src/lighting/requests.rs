//! The chunks whose light has been asked for and cannot be made yet, and what is held for them.

use voxweir_voxel::{BaseWorld, ChunkKey};

use super::Known;
use crate::haste::Haste;
use crate::protocol::Orders;
use crate::resident::Resident;

/// Past this, a question starts nothing, and has to be asked again.
const MOST_REQUESTS: usize = 64;

/// After this many updates with no question, a request may lose its place to another.
const PATIENCE: u64 = 256;

struct Request {
    key: ChunkKey,
    held: Vec<ChunkKey>,
    /// How many of those, from the first on, have been seen to be known.
    arrived: usize,
    last_asked: u64,
}

impl Request {
    fn is_stuck<G: BaseWorld>(&self, resident: &Resident<G>) -> bool {
        (self.held[self.arrived..].iter()).any(|&key| resident.has_failed(key))
    }
}

#[derive(Default)]
pub(crate) struct Requests {
    /// Oldest first.
    waiting: Vec<Request>,
    /// The chunks that the last update lit. The game has not had its turn to ask for them again.
    answered: Vec<ChunkKey>,
    updates: u64,
}

impl Requests {
    /// Whether any request waits for chunks that may yet come.
    pub(crate) fn are_under_way<G: BaseWorld>(&self, resident: &Resident<G>) -> bool {
        self.waiting.iter().any(|it| !it.is_stuck(resident))
    }

    /// The chunks whose light, and whose progress toward it, must not be evicted.
    pub(super) fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        let waiting = self.waiting.iter().map(|request| request.key);
        waiting.chain(self.answered.iter().copied())
    }

    /// Whether the chunk has a request already.
    pub(crate) fn ask_again(&mut self, key: ChunkKey) -> bool {
        let request = self.waiting.iter_mut().find(|request| request.key == key);
        request.map(|it| it.last_asked = self.updates).is_some()
    }

    pub(crate) fn start_update(&mut self) {
        self.updates += 1;
        self.answered.clear();
    }

    /// The oldest request whose chunks have all come.
    pub(crate) fn next_ready<G: BaseWorld>(&mut self, known: &Known<'_, G>) -> Option<ChunkKey> {
        self.waiting.iter_mut().find_map(|request| {
            let lacking = request.held[request.arrived..].iter();
            request.arrived += lacking
                .take_while(|&&key| known.chunk(key).is_some())
                .count();
            (request.arrived == request.held.len()).then_some(request.key)
        })
    }

    /// Holds these chunks for a request, in place of those that it held. Returns whether there was room.
    pub(crate) fn hold<G: BaseWorld, O>(
        &mut self,
        key: ChunkKey,
        needed: Vec<ChunkKey>,
        resident: &mut Resident<G>,
        orders: &mut Orders<O>,
    ) -> bool {
        let own = self.waiting.iter().position(|request| request.key == key);
        let is_hopeless = |request: &Request| {
            self.updates - request.last_asked > PATIENCE || request.is_stuck(resident)
        };
        let place = match own {
            None if self.waiting.len() < MOST_REQUESTS => Some(self.waiting.len()),
            _ => own.or_else(|| self.waiting.iter().position(is_hopeless)),
        };
        let Some(place) = place else {
            return false;
        };
        for &chunk in &needed {
            resident.hold(chunk, Haste::Normal, orders);
        }
        if place < self.waiting.len() {
            self.release(place, resident, orders);
        }
        let request = Request {
            key,
            held: needed,
            arrived: 0,
            last_asked: self.updates,
        };
        self.waiting.insert(place, request);
        true
    }

    /// Ends the request for a chunk that has been lit.
    pub(crate) fn finish<G: BaseWorld, O>(
        &mut self,
        key: ChunkKey,
        resident: &mut Resident<G>,
        orders: &mut Orders<O>,
    ) {
        if let Some(place) = self.waiting.iter().position(|request| request.key == key) {
            self.release(place, resident, orders);
            self.answered.push(key);
        }
    }

    fn release<G: BaseWorld, O>(
        &mut self,
        place: usize,
        resident: &mut Resident<G>,
        orders: &mut Orders<O>,
    ) {
        for chunk in self.waiting.remove(place).held {
            resident.release(chunk, orders);
        }
    }
}
