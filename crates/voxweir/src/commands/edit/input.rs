//! Reads a script on a thread of its own, so that the world goes on saving while none comes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use crate::interrupt::Interrupt;
use crate::progress;

/// The world is updated after each piece.
const PIECE_BYTES: usize = 16 << 10;
const PIECES_AHEAD: usize = 8;

pub(super) enum Arrival {
    Bytes(Vec<u8>),
    Nothing,
    End,
}

pub(super) struct Input {
    pieces: Receiver<io::Result<Vec<u8>>>,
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
        let mut reader = crate::script::as_utf8(reader);
        let interrupt = Interrupt::catch()?;

        let (sender, pieces) = mpsc::sync_channel(PIECES_AHEAD);
        // It is never joined: nothing can end a read from a terminal.
        std::thread::Builder::new()
            .name("script".to_owned())
            .spawn(move || {
                let mut buffer = [0; PIECE_BYTES];
                loop {
                    let piece = match reader.read(&mut buffer) {
                        Ok(0) => break,
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                        read => read.map(|length| buffer[..length].to_vec()),
                    };
                    if sender.send(piece).is_err() {
                        break;
                    }
                }
            })?;
        Ok(Self {
            pieces,
            interrupt,
            bar,
        })
    }

    pub(super) fn wait(&self, patience: Duration) -> io::Result<Arrival> {
        match self.pieces.recv_timeout(patience) {
            Ok(piece) => piece.map(Arrival::Bytes),
            Err(RecvTimeoutError::Timeout) => Ok(Arrival::Nothing),
            Err(RecvTimeoutError::Disconnected) => Ok(Arrival::End),
        }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt.has_come()
    }
}
