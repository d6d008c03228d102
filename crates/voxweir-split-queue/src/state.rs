//! What the layer remembers about one device. All of it is behind that device's lock.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use ash::vk;

use crate::family::Family;
use crate::ownership::{Ledger, Operation};

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) ledger: Ledger,
    pub(crate) pool_families: HashMap<vk::CommandPool, Family>,
    pub(crate) command_buffers: HashMap<vk::CommandBuffer, CommandBuffer>,
    pub(crate) semaphores: HashMap<vk::Semaphore, Semaphore>,
    queues: [Queue; 2],
    pub(crate) submit_calls: u64,
    pub(crate) allocation_calls: u64,
    pub(crate) is_lost: bool,
    pub(crate) is_stopping: bool,
}

#[derive(Debug)]
pub(crate) struct CommandBuffer {
    pub(crate) pool: vk::CommandPool,
    pub(crate) family: Family,
    pub(crate) effects: Effects,
}

/// What some commands will do when they run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    pub(crate) operations: Vec<Operation>,
    pub(crate) bytes_copied: u64,
}

/// A binary semaphore is treated as a count of signals, so that both kinds wait for a value.
#[derive(Debug)]
pub(crate) enum Semaphore {
    Timeline,
    Binary {
        signals_queued: u64,
        signals_sent: u64,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Queue {
    /// Written at the back by submits, and taken from the front by the queue's thread.
    pub(crate) batches: VecDeque<Batch>,
    /// Whether the driver is running a batch that the thread took.
    pub(crate) is_running: bool,
    pub(crate) submits: u64,
    pub(crate) bytes_copied: u64,
}

/// One `VkSubmitInfo`, of either generation.
#[derive(Debug, Default)]
pub(crate) struct Submission {
    pub(crate) waits: Vec<(vk::Semaphore, u64)>,
    pub(crate) commands: Vec<vk::CommandBuffer>,
    pub(crate) signals: Vec<(vk::Semaphore, u64)>,
    pub(crate) fence: vk::Fence,
}

#[derive(Debug)]
pub(crate) struct Batch {
    pub(crate) submission: Submission,
    pub(crate) effects: Effects,
    /// When it was submitted or, if it had to wait for a semaphore, when the wait ended.
    pub(crate) delay_start: Instant,
}

impl Effects {
    pub(crate) fn append(&mut self, later: Self) {
        self.operations.extend(later.operations);
        self.bytes_copied += later.bytes_copied;
    }
}

impl State {
    pub(crate) fn queue(&mut self, family: Family) -> &mut Queue {
        &mut self.queues[family as usize]
    }

    pub(crate) fn is_idle(&self, family: Family) -> bool {
        let queue = &self.queues[family as usize];
        queue.batches.is_empty() && !queue.is_running
    }

    pub(crate) fn effects_of(&self, commands: &[vk::CommandBuffer]) -> Effects {
        let mut effects = Effects::default();
        for recorded in commands
            .iter()
            .filter_map(|handle| self.command_buffers.get(handle))
        {
            effects.append(recorded.effects.clone());
        }
        effects
    }

    pub(crate) fn enqueue(&mut self, family: Family, mut submission: Submission) {
        for (handle, value) in &mut submission.waits {
            if let Some(Semaphore::Binary { signals_queued, .. }) = self.semaphores.get(handle) {
                *value = *signals_queued;
            }
        }
        for (handle, _) in &submission.signals {
            if let Some(Semaphore::Binary { signals_queued, .. }) = self.semaphores.get_mut(handle)
            {
                *signals_queued += 1;
            }
        }
        let effects = self.effects_of(&submission.commands);
        let batch = Batch {
            submission,
            effects,
            delay_start: Instant::now(),
        };
        self.queue(family).batches.push_back(batch);
    }

    /// Takes a destroyed object out of `batch`, as it would crash the driver, and counts the fault.
    pub(crate) fn disarm(&mut self, batch: &mut Batch) {
        let Submission {
            waits,
            commands,
            signals,
            ..
        } = &mut batch.submission;
        let before = waits.len() + commands.len() + signals.len();
        waits.retain(|(handle, _)| self.semaphores.contains_key(handle));
        signals.retain(|(handle, _)| self.semaphores.contains_key(handle));
        let commands_exist = commands
            .iter()
            .all(|own| self.command_buffers.contains_key(own));
        if !commands_exist || !self.ledger.holds_all_of(&batch.effects.operations) {
            commands.clear();
            batch.effects = Effects::default();
        }
        if waits.len() + commands.len() + signals.len() < before {
            crate::log(format_args!(
                "ERROR: an object was destroyed before a batch could use it"
            ));
            self.ledger.counts.uses_after_destroy += 1;
        }
    }

    pub(crate) fn summary(&self) -> String {
        let ([graphics, transfer], counts) = (&self.queues, &self.ledger.counts);
        let pairs = [
            ("graphics_submits", graphics.submits),
            ("transfer_submits", transfer.submits),
            ("graphics_bytes", graphics.bytes_copied),
            ("transfer_bytes", transfer.bytes_copied),
            ("releases", counts.releases),
            ("acquires", counts.acquires),
            ("unmatched_releases", counts.unmatched_releases),
            ("unmatched_acquires", counts.unmatched_acquires),
            ("unowned", counts.unowned),
            ("errors", counts.errors()),
        ];
        format!(
            "summary {}",
            pairs
                .map(|(name, count)| format!("{name}={count}"))
                .join(" ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_keeps_the_form_that_scripts_parse() {
        assert_eq!(
            State::default().summary(),
            "summary graphics_submits=0 transfer_submits=0 graphics_bytes=0 transfer_bytes=0 \
             releases=0 acquires=0 unmatched_releases=0 unmatched_acquires=0 unowned=0 errors=0"
        );
    }
}
