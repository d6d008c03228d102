//! One player's side: guessing, correcting and checking. Input `n` leads to frame `n + 1`.

use std::error::Error;

use voxweir_rewind::{CommitError, TimePoint, TimePointError};

use crate::game::{self, Input, Units};

/// A peer waits rather than guess further ahead than this, so it never outruns its history.
const MOST_GUESSES: usize = 12;

pub(crate) struct Packet {
    /// Every input that the receiver is not known to have, so a lost packet needs no resending.
    inputs: Vec<Input>,
    first_input: usize,
    /// How many of the receiver's inputs the sender has.
    acknowledged: usize,
    /// The sender's newest frame that holds no guess, and its checksum.
    checksum: (usize, u64),
}

pub(crate) struct Peer {
    player: usize,
    pub(crate) units: Units,
    own_inputs: Vec<Input>,
    remote_inputs: Vec<Input>,
    /// The remote input with which each frame was last played.
    assumed: Vec<Input>,
    acknowledged: usize,
    remote_checksums: Vec<(usize, u64)>,
    pub(crate) rollbacks: usize,
    pub(crate) frames_replayed: usize,
    pub(crate) checksums_matched: usize,
}

fn at(frame: usize) -> TimePoint {
    TimePoint::new(frame as u64)
}

impl Peer {
    pub(crate) fn new(player: usize) -> Result<Self, CommitError> {
        Ok(Self {
            player,
            units: game::start()?,
            own_inputs: Vec::new(),
            remote_inputs: Vec::new(),
            assumed: Vec::new(),
            acknowledged: 0,
            remote_checksums: Vec::new(),
            rollbacks: 0,
            frames_replayed: 0,
            checksums_matched: 0,
        })
    }

    pub(crate) fn frames_played(&self) -> usize {
        self.own_inputs.len()
    }

    /// The newest frame for which both players' inputs are known.
    pub(crate) fn confirmed(&self) -> usize {
        self.own_inputs.len().min(self.remote_inputs.len())
    }

    pub(crate) fn receive(&mut self, packet: &Packet) {
        let known = self.remote_inputs.len() - packet.first_input;
        self.remote_inputs.extend(packet.inputs.iter().skip(known));
        self.acknowledged = self.acknowledged.max(packet.acknowledged);
        self.remote_checksums.push(packet.checksum);
    }

    /// Corrects any wrong guess, plays `input` unless that is too far ahead, and checks for a desync.
    pub(crate) fn update(
        &mut self,
        input: Option<Input>,
        mut after_commit: impl FnMut(),
    ) -> Result<(), Box<dyn Error>> {
        let mut pairs = self.assumed.iter().zip(&self.remote_inputs);
        if let Some(last_good) = pairs.position(|(assumed, real)| assumed != real) {
            self.units.resimulate_from(at(last_good))?;
            self.rollbacks += 1;
            self.frames_replayed += self.assumed.len() - last_good;
            self.assumed.truncate(last_good);
        }
        if self.frames_played() - self.confirmed() < MOST_GUESSES {
            self.own_inputs.extend(input);
        }
        for index in self.assumed.len()..self.own_inputs.len() {
            // The best guess is that the other player still holds the same direction.
            let known = self.remote_inputs.get(index).or(self.remote_inputs.last());
            let remote = known.copied().unwrap_or(0);
            let mut inputs = [remote; 2];
            inputs[self.player] = self.own_inputs[index];
            game::play(&mut self.units, index as u64 + 1, inputs)?;
            self.assumed.push(remote);
            after_commit();
        }

        let confirmed = self.confirmed();
        let checksums = &mut self.remote_checksums;
        for (frame, theirs) in checksums.extract_if(.., |(frame, _)| *frame <= confirmed) {
            if self.units.checksum(at(frame))? != theirs {
                return Err(format!("the peers differ at frame {frame}").into());
            }
            self.checksums_matched += 1;
        }
        Ok(())
    }

    pub(crate) fn packet(&self) -> Result<Packet, TimePointError> {
        let confirmed = self.confirmed();
        Ok(Packet {
            inputs: self.own_inputs[self.acknowledged..].to_vec(),
            first_input: self.acknowledged,
            acknowledged: self.remote_inputs.len(),
            checksum: (confirmed, self.units.checksum(at(confirmed))?),
        })
    }
}
