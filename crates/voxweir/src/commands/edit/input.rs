//! Reads a script on a thread of its own, so that the world goes on saving while none comes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use voxweir_defer::{Appender, Budget, ContextId, ContextOptions, Stage};

use crate::interrupt::Interrupt;
use crate::progress;

/// The world is updated after each piece.
const PIECE_BYTES: usize = 16 << 10;
const PIECES_AHEAD: usize = 8;

const CONTEXT: ContextId = ContextId::DEFAULT;

type Piece = io::Result<Vec<u8>>;

pub(super) enum Arrival {
    Bytes(Vec<u8>),
    Nothing,
    End,
}

pub(super) struct Input {
    pieces: Stage<Piece>,
    interrupt: Interrupt,
    pub(super) bar: ProgressBar,
}

impl Input {
    /// `-` is standard input. From here on, Ctrl-C and a request to terminate only set a flag.
    pub(super) fn open(script: &Path) -> Result<Self> {
        let (reader, bar): (Box<dyn Read + Send>, _) = if script == "-" {
            (Box::new(io::stdin()), ProgressBar::hidden())
        } else {
            let file = File::open(script)
                .with_context(|| format!("cannot read the script {}", script.display()))?;
            let bar = progress::bar("editing", "bytes", file.metadata()?.len());
            (Box::new(bar.wrap_read(file)), bar)
        };
        let reader = crate::script::as_utf8(reader);
        let interrupt = Interrupt::catch()?;

        let options = ContextOptions::manual().with_appender_capacity(PIECES_AHEAD);
        let pieces = Stage::new(0, options).expect("the options are in range");
        let (sender, waiter) = (pieces.appender(CONTEXT), thread::current());
        // It is never joined: nothing can end a read from a terminal.
        (thread::Builder::new().name("script".to_owned())).spawn(move || {
            send_pieces(reader, sender, || waiter.unpark());
            waiter.unpark();
        })?;
        Ok(Self {
            pieces,
            interrupt,
            bar,
        })
    }

    /// Call this on the thread that opened it. A wake-up only saves time: the queue holds the news.
    pub(super) fn wait(&mut self, patience: Duration) -> io::Result<Arrival> {
        match self.take()? {
            Arrival::Nothing => thread::park_timeout(patience),
            news => return Ok(news),
        }
        self.take()
    }

    fn take(&mut self) -> io::Result<Arrival> {
        let mut next = None;
        self.pieces.flush(CONTEXT, Budget::commands(1), |piece, _| {
            next = Some(piece);
            Ok(())
        });
        let has_ended = self.pieces.appender_count(CONTEXT) + self.pieces.pending(CONTEXT) == 0;
        match next {
            Some(piece) => piece.map(Arrival::Bytes),
            None if has_ended => Ok(Arrival::End),
            None => Ok(Arrival::Nothing),
        }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt.has_come()
    }
}

/// Runs until the script ends, or nobody takes its pieces. Dropping the sender marks the end.
fn send_pieces(mut reader: impl Read, mut sender: Appender<Piece>, wake: impl Fn()) {
    let mut buffer = [0; PIECE_BYTES];
    loop {
        let piece = match reader.read(&mut buffer) {
            Ok(0) => return,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map(|length| buffer[..length].to_vec()),
        };
        if sender.append(piece).is_err() {
            return;
        }
        wake();
    }
}
