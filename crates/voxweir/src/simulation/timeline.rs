//! The bodies' two maps, which are both their history and the way by which they are drawn.

use voxweir_render::PlainBox;
use voxweir_rewind::{
    ClockReader, FrameClock, HistoryOptions, Publisher, Subscriber, TimePoint, Update,
};

use super::physics::{BLOCK, Body, BodyId, Motion, Outcome, STEPS_A_SECOND, Shape, in_blocks};

/// A rewind goes back this far, unless the bytes run out first.
const HISTORY_STEPS: usize = 20 * STEPS_A_SECOND as usize;

/// The simulator's end. Only a step that changes something takes a time point, so a rewind does not
/// have to sit through the time that the bodies have been still.
pub(super) struct Timeline {
    clock: FrameClock,
    shapes: Publisher<BodyId, Shape>,
    motions: Publisher<BodyId, Motion>,
}

/// The main thread's end.
pub(super) struct BodyReader {
    clock: ClockReader,
    pub(super) shapes: Subscriber<BodyId, Shape>,
    pub(super) motions: Subscriber<BodyId, Motion>,
}

fn history<V>(bytes: usize) -> HistoryOptions<BodyId, V> {
    HistoryOptions::new()
        .with_max_commits(HISTORY_STEPS)
        .with_max_bytes(bytes)
}

impl Timeline {
    pub(super) fn new(bodies: &[Body], history_bytes: usize) -> (Self, BodyReader) {
        let mut timeline = Self {
            clock: FrameClock::new(),
            shapes: Publisher::with_options(history(history_bytes)),
            motions: Publisher::with_options(history(history_bytes)),
        };
        let reader = BodyReader {
            clock: timeline.clock.reader(),
            shapes: timeline.shapes.subscribe(),
            motions: timeline.motions.subscribe(),
        };
        bodies.iter().for_each(|body| timeline.add(body));
        timeline.commit();
        (timeline, reader)
    }

    /// The body shows with the next step that is recorded.
    pub(super) fn add(&mut self, body: &Body) {
        self.shapes.insert(body.id, body.shape);
        self.motions.insert(body.id, body.motion);
    }

    pub(super) fn record(&mut self, outcome: &Outcome) {
        if outcome.changed.is_empty() && outcome.removed.is_empty() {
            return;
        }
        self.motions.extend(outcome.changed.iter().copied());
        for id in &outcome.removed {
            self.shapes.remove(id);
            self.motions.remove(id);
        }
        self.commit();
    }

    fn commit(&mut self) {
        let time = self.clock.current();
        let committed = self.shapes.commit(time).and(self.motions.commit(time));
        committed.expect("the maps follow the clock");
        self.clock.advance();
    }

    /// Withdraws the last step, and returns the bodies as they were before it, in order of id.
    /// `None` at the start of the history.
    pub(super) fn step_back(&mut self) -> Option<Vec<Body>> {
        let oldest = self.shapes.oldest().max(self.motions.oldest())?;
        let time: TimePoint = self.motions.time()?.previous().filter(|&it| it >= oldest)?;
        // The clock goes first, so that a reader never mixes a rewound map with the other.
        let rewound = (self.clock.rewind_to(time))
            .and_then(|()| self.shapes.rewind_to(time))
            .and_then(|()| self.motions.rewind_to(time));
        rewound.expect("both maps have that time point");
        let body = |(&id, &motion)| Body {
            id,
            shape: *self
                .shapes
                .get(&id)
                .expect("both maps hold the same bodies"),
            motion,
        };
        let mut bodies: Vec<_> = self.motions.iter().map(body).collect();
        bodies.sort_unstable_by_key(|body| body.id);
        Some(bodies)
    }
}

impl BodyReader {
    /// Moves both views to the last complete step, and says whether the bodies may have changed.
    /// If that step has just left the history, the views stay as they are until the next pull.
    pub(super) fn pull(&mut self) -> bool {
        let pulls = self.clock.pull((&mut self.shapes, &mut self.motions));
        pulls.is_ok_and(|(_, motions)| motions.update() != Update::Deltas(&[]))
    }

    pub(super) fn boxes(&self) -> impl Iterator<Item = PlainBox> {
        self.motions.view().iter().map(|(id, motion)| {
            let shape = self.shapes.view().get(id);
            let shape = shape.expect("both maps hold the same bodies");
            let size = shape.size as f32 / BLOCK as f32;
            PlainBox::new(in_blocks(motion.min), [size; 3], shape.colour)
        })
    }
}
