//! Two virtual queues on top of the driver's one.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;

use crate::family::Family;
use crate::log;
use crate::settings::Settings;
use crate::state::{Batch, Semaphore, State, Submission};

/// The presentation engine signals fences without telling the layer, so a host wait looks again.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

type Guard<'a> = MutexGuard<'a, State>;

pub(crate) struct Queues {
    /// The layers and the driver below this one.
    pub(crate) next: ash::Device,
    /// Used only under the lock. It doubles as the application's graphics queue.
    pub(crate) real_queue: vk::Queue,
    pub(crate) settings: Settings,
    state: Mutex<State>,
    /// Told of whatever could let a queue's thread or a host wait go on.
    changed: Condvar,
}

impl Queues {
    /// # Safety
    ///
    /// `real_queue` is a queue of `next` that nothing else uses, and the device outlives every call.
    pub(crate) unsafe fn new(next: ash::Device, real_queue: vk::Queue) -> Self {
        let settings = Settings::from_environment();
        Self {
            next,
            real_queue,
            settings,
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub(crate) fn lock(&self) -> Guard<'_> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `change` under the lock, and has every waiter look again.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    pub(crate) fn wait_until(&self, is_done: impl Fn(&State) -> bool) -> Guard<'_> {
        let state = self
            .changed
            .wait_while(self.lock(), |state| !is_done(state));
        state.unwrap_or_else(PoisonError::into_inner)
    }

    fn sleep<'a>(&self, state: Guard<'a>, longest: Duration) -> Guard<'a> {
        self.changed
            .wait_timeout(state, longest)
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }

    pub(crate) fn family_of(&self, queue: vk::Queue) -> Family {
        if queue == self.real_queue {
            Family::Graphics
        } else {
            Family::Transfer
        }
    }

    /// Queues one submit call's batches, unless a failure is due.
    ///
    /// # Safety
    ///
    /// The submissions and the fence are valid for `vkQueueSubmit`.
    pub(crate) unsafe fn submit(
        &self,
        family: Family,
        mut submissions: Vec<Submission>,
        fence: vk::Fence,
    ) -> vk::Result {
        match submissions.last_mut() {
            Some(last) => last.fence = fence,
            None => submissions.push(Submission {
                fence,
                ..Submission::default()
            }),
        }
        let result = self.update(|state| {
            state.submit_calls += 1;
            let call = state.submit_calls;
            if call == self.settings.lost_at_submit {
                log(format_args!("injecting device loss at submit {call}"));
                state.is_lost = true;
            }
            if state.is_lost {
                return vk::Result::ERROR_DEVICE_LOST;
            }
            if call == self.settings.out_of_memory_at_submit {
                log(format_args!("injecting out-of-memory at submit {call}"));
                return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
            }
            state.queue(family).submits += 1;
            submissions
                .into_iter()
                .for_each(|submission| state.enqueue(family, submission));
            vk::Result::SUCCESS
        });
        if result == vk::Result::ERROR_DEVICE_LOST {
            self.report_loss()
        } else {
            result
        }
    }

    /// Lets running work finish first, so that the application may then free what that work used.
    fn report_loss(&self) -> vk::Result {
        drop(self.wait_until(|state| Family::ALL.iter().all(|&family| state.is_idle(family))));
        vk::Result::ERROR_DEVICE_LOST
    }

    /// Waits until `families` are idle, then makes `call` with the real queue to itself.
    pub(crate) fn once_idle(
        &self,
        families: &[Family],
        call: impl FnOnce() -> vk::Result,
    ) -> vk::Result {
        let state = self.wait_until(|state| families.iter().all(|&family| state.is_idle(family)));
        if !state.is_lost {
            return call();
        }
        drop(state);
        self.report_loss()
    }

    /// Repeats a call that does not block until its work is done or `timeout` nanoseconds pass.
    ///
    /// Blocking in the driver instead could race with a queue's thread that submits the same fence,
    /// and would never notice an injected device loss.
    pub(crate) fn poll(&self, timeout: u64, mut call: impl FnMut() -> vk::Result) -> vk::Result {
        let start = Instant::now();
        let mut state = self.lock();
        while !state.is_lost {
            let result = call();
            let left = Duration::from_nanos(timeout).saturating_sub(start.elapsed());
            if left.is_zero() || !matches!(result, vk::Result::TIMEOUT | vk::Result::NOT_READY) {
                return result;
            }
            state = self.sleep(state, left.min(POLL_INTERVAL));
        }
        drop(state);
        self.report_loss()
    }

    /// The body of a virtual queue's thread.
    ///
    /// # Safety
    ///
    /// `finished` is an unsignalled fence of this device that nothing else uses.
    pub(crate) unsafe fn serve(&self, family: Family, finished: vk::Fence) {
        while let Some((state, batch)) = self.next_batch(family) {
            let result = self.start(state, family, batch, finished).and_then(|()| {
                // SAFETY: the fence is this thread's alone, and has just been submitted.
                unsafe {
                    self.next.wait_for_fences(&[finished], true, u64::MAX)?;
                    self.next.reset_fences(&[finished])
                }
            });
            self.update(|state| {
                state.queue(family).is_running = false;
                if let Err(error) = result {
                    // The application's call returned long ago, so this is all that can be said.
                    log(format_args!(
                        "ERROR: the driver failed a submission ({error:?})"
                    ));
                    state.is_lost = true;
                }
            });
        }
    }

    /// Waits until the oldest batch may run, and takes it. `None` once the device is being destroyed.
    fn next_batch(&self, family: Family) -> Option<(Guard<'_>, Batch)> {
        let mut state = self.lock();
        let mut was_blocked = false;
        while !state.is_stopping {
            if state.is_lost && !state.is_idle(family) {
                state.queue(family).batches.clear();
                self.changed.notify_all();
            }
            let mut pause = Duration::MAX;
            if let Some(mut batch) = state.queue(family).batches.pop_front() {
                let is_blocked = !self.waits_are_over(&state, &batch.submission);
                if std::mem::replace(&mut was_blocked, is_blocked) {
                    batch.delay_start = Instant::now();
                }
                if !is_blocked {
                    let delay = self.settings.delays[family as usize];
                    pause = delay.saturating_sub(batch.delay_start.elapsed());
                }
                if pause.is_zero() {
                    return Some((state, batch));
                }
                state.queue(family).batches.push_front(batch);
            }
            state = self.sleep(state, pause);
        }
        None
    }

    fn waits_are_over(&self, state: &State, submission: &Submission) -> bool {
        submission
            .waits
            .iter()
            .all(|&(handle, value)| match state.semaphores.get(&handle) {
                Some(Semaphore::Binary { signals_sent, .. }) => *signals_sent >= value,
                Some(Semaphore::Timeline) => {
                    // SAFETY: the semaphore is in the table, so it cannot go until the lock is dropped.
                    let reached = unsafe { self.next.get_semaphore_counter_value(handle) };
                    reached.map_or(true, |reached| reached >= value)
                }
                None => true,
            })
    }

    /// Hands a batch to the driver, to be followed by `finished`, and drops the lock.
    fn start(
        &self,
        mut state: Guard<'_>,
        family: Family,
        mut batch: Batch,
        finished: vk::Fence,
    ) -> VkResult<()> {
        state.disarm(&mut batch);
        state.ledger.replay(family, &batch.effects.operations);
        state.queue(family).bytes_copied += batch.effects.bytes_copied;
        state.queue(family).is_running = true;

        let Submission {
            waits,
            commands,
            signals,
            fence,
        } = batch.submission;
        let (waits, wait_values): (Vec<_>, Vec<_>) = waits.into_iter().unzip();
        let (signals, signal_values): (Vec<_>, Vec<_>) = signals.into_iter().unzip();
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
        let mut info = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&commands)
            .signal_semaphores(&signals);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&wait_values)
            .signal_semaphore_values(&signal_values);
        let mut semaphores = waits.iter().chain(&signals);
        if semaphores.any(|handle| matches!(state.semaphores[handle], Semaphore::Timeline)) {
            info = info.push_next(&mut values);
        }
        for handle in &signals {
            if let Some(Semaphore::Binary { signals_sent, .. }) = state.semaphores.get_mut(handle) {
                *signals_sent += 1;
            }
        }
        // SAFETY: the lock is held, and the batch was valid when it was submitted.
        unsafe {
            self.next.queue_submit(self.real_queue, &[info], fence)?;
            self.next.queue_submit(self.real_queue, &[], finished)
        }
    }
}
