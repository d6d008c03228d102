//! A client's bytes, on a network thread: the secret is checked, and the requests go to the server's deferred queue.

use std::time::{Duration, Instant};

use voxweir_defer::{AppendError, Appender, Inlet};

use crate::bucket::Bucket;
use crate::connection::PAUSE;
use crate::pipe::Pipe;
use crate::sync::Arc;
use crate::wire::{self, Fault, Frames, Hello, MAX_HELLO_BYTES, News, Request, Turndown};
use crate::{ClosedError, Limits, Secret};

const HELLO_PATIENCE: Duration = Duration::from_secs(5);

/// What a short message costs besides its bytes.
const BYTES_A_MESSAGE: usize = 64;

/// A transport that reads on when it is told to wait may get this far ahead.
const MOST_UNREAD_BYTES: usize = 16 << 20;

pub(super) struct Command {
    /// It also says whose command this is.
    pub(super) outgoing: Arc<Pipe>,
    pub(super) content: Content,
}

pub(super) enum Content {
    Join { hello: Hello, can_edit: bool },
    Request { request: Request, bytes: usize },
}

#[derive(Clone)]
pub(crate) struct Gate {
    pub(super) inlet: Inlet<Command>,
    pub(super) secret: Secret,
    pub(super) read_only_secret: Option<Secret>,
    pub(super) limits: Limits,
}

impl Gate {
    pub(crate) fn reader(&self, outgoing: Arc<Pipe>) -> Reader {
        outgoing.write(&wire::preamble());
        Reader {
            gate: self.clone(),
            outgoing,
            frames: Frames::default(),
            upload: Bucket::new(self.limits.upload_bytes_a_second),
            since: None,
            appender: None,
            held: None,
        }
    }
}

pub(crate) struct Reader {
    gate: Gate,
    outgoing: Arc<Pipe>,
    frames: Frames,
    upload: Bucket,
    since: Option<Instant>,
    /// Only a client that has given a secret has one.
    appender: Option<Appender<Command>>,
    /// A command for which the queue had no room.
    held: Option<Command>,
}

impl Reader {
    pub(crate) fn receive(
        &mut self,
        bytes: &[u8],
        now: Instant,
    ) -> Result<Option<Duration>, ClosedError> {
        self.outgoing.waiting().ok_or(ClosedError)?;
        self.frames.extend(bytes);
        self.upload.fill(now);
        let waited = now.saturating_duration_since(*self.since.get_or_insert(now));
        let outcome = self.read();
        let is_late = self.appender.is_none() && waited > HELLO_PATIENCE;
        match outcome {
            Ok(pause)
                if !is_late
                    && self.frames.unread()
                        <= MOST_UNREAD_BYTES + self.gate.limits.message_bytes as usize =>
            {
                return Ok(pause);
            }
            Err(Some(turndown)) => turn_away(&self.outgoing, turndown),
            Ok(_) | Err(None) => self.close(),
        }
        Err(ClosedError)
    }

    pub(crate) fn close(&self) {
        self.outgoing.close();
    }

    /// An error has what to tell the client, if anything. One of another version has the preamble to go by.
    fn read(&mut self) -> Result<Option<Duration>, Option<Turndown>> {
        loop {
            if let Some((command, appender)) = self.held.take().zip(self.appender.as_mut()) {
                match appender.try_append(command) {
                    Ok(()) => {}
                    Err(AppendError::Full(command)) => {
                        self.held = Some(command);
                        return Ok(Some(PAUSE));
                    }
                    Err(_) => return Err(None),
                }
            }
            if let Some(wait) = self.upload.wait() {
                return Ok(Some(wait));
            }
            let Some(content) = self.next()? else {
                return Ok(None);
            };
            self.held = Some(Command {
                outgoing: Arc::clone(&self.outgoing),
                content,
            });
        }
    }

    fn next(&mut self) -> Result<Option<Content>, Option<Turndown>> {
        let complaint =
            |fault| matches!(fault, Fault::Malformed(_)).then_some(Turndown::Misunderstood);
        if self.appender.is_some() {
            let next = self
                .frames
                .next(self.gate.limits.message_bytes as usize)
                .map_err(complaint)?;
            return Ok(next.map(|(request, bytes)| {
                self.upload.spend(bytes + BYTES_A_MESSAGE);
                Content::Request { request, bytes }
            }));
        }
        let Some((hello, _)) = self
            .frames
            .next::<Hello>(MAX_HELLO_BYTES)
            .map_err(complaint)?
        else {
            return Ok(None);
        };
        let can_edit = hello.secret == self.gate.secret;
        if !can_edit && Some(hello.secret) != self.gate.read_only_secret {
            return Err(Some(Turndown::WrongSecret));
        }
        self.appender = Some(self.gate.inlet.appender());
        Ok(Some(Content::Join { hello, can_edit }))
    }
}

pub(super) fn turn_away(outgoing: &Pipe, turndown: Turndown) {
    let mut bytes = Vec::new();
    wire::push(&mut bytes, &News::TurnedAway(turndown));
    outgoing.write(&bytes);
    outgoing.close();
}
