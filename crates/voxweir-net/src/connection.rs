//! What a transport holds.

use std::fmt;
use std::future::poll_fn;
use std::time::{Duration, Instant};

use crate::client::Dialler;
use crate::pipe::Pipe;
use crate::server::{Gate, Reader};
use crate::sync::Arc;
use crate::{ClientError, ClosedError};

/// A client stops reading while this much waits for its next update.
const MOST_UNREAD_BYTES: usize = 4 << 20;

/// How long a transport waits for the other thread to make room.
pub(crate) const PAUSE: Duration = Duration::from_millis(2);

/// Where a transport gets a [`Connection`] for each stream that it accepts or makes. It can be sent to any thread.
#[derive(Clone)]
pub struct Door(pub(crate) Side);

#[derive(Clone)]
pub(crate) enum Side {
    Server(Gate),
    Client(Dialler),
}

impl Door {
    /// A server's door is opened for each client that arrives. A client's is opened once its transport has reached the
    /// server, and again whenever that connection has ended.
    pub fn open(&self) -> Connection {
        let outgoing = Arc::new(Pipe::default());
        let inbox = match &self.0 {
            Side::Server(gate) => Incoming::Server(Box::new(gate.reader(Arc::clone(&outgoing)))),
            Side::Client(dialler) => Incoming::Client(dialler.connect(Arc::clone(&outgoing))),
        };
        Connection {
            inbox: Inbox(inbox),
            outbox: Outbox(outgoing),
        }
    }

    /// Tells a client why its transport could not connect. It gives up at once unless the server is only
    /// [unreachable](ClientError::Unreachable), and has been reached before. A server ignores this.
    pub fn report(&self, error: ClientError) {
        if let Side::Client(dialler) = &self.0 {
            dialler.report(error);
        }
    }
}

/// One end of a reliable, ordered stream of bytes. Dropping either half ends it.
#[derive(Debug)]
pub struct Connection {
    /// For what arrives.
    pub inbox: Inbox,
    /// What is to be sent.
    pub outbox: Outbox,
}

/// Takes the bytes that arrive, in pieces of any size. On a server it also checks the secret and decodes them.
pub struct Inbox(Incoming);

enum Incoming {
    Server(Box<Reader>),
    Client(Arc<Pipe>),
}

impl Inbox {
    /// Takes all of `bytes`. If it returns a time, read no more from the stream for that long, and then call it
    /// again with none. Call it at least once a second, so that it can end a connection that never says hello.
    ///
    /// # Errors
    /// If the connection is over.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) -> Result<Option<Duration>, ClosedError> {
        match &mut self.0 {
            Incoming::Server(reader) => reader.receive(bytes, now),
            Incoming::Client(pipe) => {
                Ok((pipe.write(bytes).ok_or(ClosedError)? > MOST_UNREAD_BYTES).then_some(PAUSE))
            }
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        match &self.0 {
            Incoming::Server(reader) => reader.close(),
            Incoming::Client(pipe) => pipe.close(),
        }
    }
}

/// Gives the bytes to send. Take more only once the stream has accepted the last: a server sends less while some wait here.
#[derive(Debug)]
pub struct Outbox(Arc<Pipe>);

impl Outbox {
    /// All that waits, which may be nothing. `None` once the connection is over and all has been taken.
    pub fn take(&mut self) -> Option<Vec<u8>> {
        self.0.take()
    }

    /// As [`take`](Self::take), but it waits until there is something. It works in any executor.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        poll_fn(|context| self.0.poll_take(context.waker())).await
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl fmt::Debug for Door {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Door").finish_non_exhaustive()
    }
}

impl fmt::Debug for Inbox {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Inbox").finish_non_exhaustive()
    }
}
