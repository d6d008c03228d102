//! A client's connections, one after another.

use std::time::{Duration, Instant};

use voxweir_rewind::AtomicQueue;

use crate::ClientError;
use crate::pipe::Pipe;
use crate::sync::Arc;
use crate::wire::{self, Fault, Frames, MAX_NEWS_BYTES, News, Request};

const PING_PERIOD: Duration = Duration::from_secs(1);

pub(super) enum Arrival {
    Connected(Pipes),
    Failed(ClientError),
}

pub(super) struct Pipes {
    incoming: Arc<Pipe>,
    outgoing: Arc<Pipe>,
}

impl Drop for Pipes {
    fn drop(&mut self) {
        self.incoming.close();
        self.outgoing.close();
    }
}

/// Holds the transport's latest news for the client. A connection that the client never took up closes as it is displaced.
#[derive(Clone)]
pub(crate) struct Dialler(pub(super) Arc<AtomicQueue<Arrival>>);

impl Dialler {
    pub(super) fn new() -> Self {
        Self(Arc::new(AtomicQueue::new(1)))
    }

    /// Returns the pipe for what arrives.
    pub(crate) fn connect(&self, outgoing: Arc<Pipe>) -> Arc<Pipe> {
        let incoming = Arc::<Pipe>::default();
        self.0.push_evicting(Arrival::Connected(Pipes {
            incoming: Arc::clone(&incoming),
            outgoing,
        }));
        incoming
    }

    pub(crate) fn report(&self, error: ClientError) {
        self.0.push_evicting(Arrival::Failed(error));
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Phase {
    Greeting,
    Listing,
    Joined,
}

pub(super) struct Link {
    pipes: Pipes,
    frames: Frames,
    pub(super) phase: Phase,
    /// The requests that the next flush sends.
    pub(super) out: Vec<u8>,
    pub(super) heard_at: Instant,
    sent_at: Instant,
    /// Whether the connection has ended, and all that it brought has been read.
    pub(super) is_over: bool,
}

impl Link {
    pub(super) fn new(pipes: Pipes, now: Instant) -> Self {
        Self {
            pipes,
            frames: Frames::default(),
            phase: Phase::Greeting,
            out: wire::preamble(),
            heard_at: now,
            sent_at: now,
            is_over: false,
        }
    }

    /// The next message and its length. More bytes are taken only when those before are used up, so a transport feels a slow client.
    pub(super) fn next(&mut self, now: Instant) -> Result<Option<(News, usize)>, ClientError> {
        loop {
            match self.frames.next(MAX_NEWS_BYTES) {
                Ok(None) => {}
                Ok(message) => return Ok(message.inspect(|_| self.heard_at = now)),
                Err(Fault::OtherVersion(version)) => {
                    return Err(ClientError::OtherVersion(version));
                }
                Err(Fault::Malformed(how)) => return Err(ClientError::BadServer(how)),
            }
            let bytes = self.pipes.incoming.take();
            self.is_over = bytes.is_none();
            let Some(bytes) = bytes.filter(|it| !it.is_empty()) else {
                return Ok(None);
            };
            self.heard_at = now;
            self.frames.extend(&bytes);
        }
    }

    /// Whether the transport has taken all that it was given, so that what only the latest value matters of can follow.
    pub(super) fn is_clear(&self) -> bool {
        self.pipes.outgoing.waiting() == Some(0)
    }

    pub(super) fn flush(&mut self, now: Instant) {
        if self.out.is_empty() && now >= self.sent_at + PING_PERIOD && self.is_clear() {
            wire::push(&mut self.out, &Request::Ping);
        }
        if !self.out.is_empty() {
            self.pipes.outgoing.write(&std::mem::take(&mut self.out));
            self.sent_at = now;
        }
    }
}
