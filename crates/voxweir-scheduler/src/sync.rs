//! The only way to threads, locks, atomics and the clock, so that loom can stand in for them.

#[cfg(not(all(loom, feature = "loom")))]
use std::sync::PoisonError;
use std::time::Duration;

#[cfg(all(loom, feature = "loom"))]
use loom as backend;
#[cfg(not(all(loom, feature = "loom")))]
use std as backend;

#[cfg(all(loom, feature = "loom"))]
pub(crate) use self::modelled::{Condvar, MutexGuard, lock, sleep};
pub(crate) use backend::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
pub(crate) use backend::sync::{Arc, Mutex};
pub(crate) use backend::thread;
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use std::sync::{Condvar, MutexGuard};
pub(crate) use std::thread::available_parallelism;

/// Whether this is a build for loom, where every run of a model must take the same decisions.
pub(crate) const MODELLED: bool = cfg!(all(loom, feature = "loom"));

/// Locks `mutex`. No user code runs under this crate's locks, so poison means nothing.
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    #[cfg(test)]
    tests::LOCKS_TAKEN.set(tests::LOCKS_TAKEN.get() + 1);
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sleeps on `condvar`, for `timeout` at most if there is one.
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) fn sleep<'a, T>(
    condvar: &Condvar,
    guard: MutexGuard<'a, T>,
    timeout: Option<Duration>,
) -> MutexGuard<'a, T> {
    match timeout {
        None => condvar.wait(guard).unwrap_or_else(PoisonError::into_inner),
        Some(timeout) => {
            condvar
                .wait_timeout(guard, timeout)
                .unwrap_or_else(PoisonError::into_inner)
                .0
        }
    }
}

/// Lets another thread that is ready on this core run first. It changes no outcome, so a model skips it.
pub(crate) fn give_way() {
    if !MODELLED {
        std::thread::yield_now();
    }
}

/// Measures elapsed time. In a model, none passes.
pub(crate) struct Stopwatch(std::time::Instant);

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self(std::time::Instant::now())
    }

    pub(crate) fn elapsed(&self) -> Duration {
        if MODELLED {
            Duration::ZERO
        } else {
            self.0.elapsed()
        }
    }
}

/// Two things that real locks do and loom's do not: they can be found held, and a sleeper can wake
/// for no reason.
#[cfg(all(loom, feature = "loom"))]
mod modelled {
    use std::ops::{Deref, DerefMut};
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    use super::Mutex;

    pub(crate) struct MutexGuard<'a, T> {
        guard: loom::sync::MutexGuard<'a, T>,
        mutex: &'a Mutex<T>,
    }

    impl<T> Deref for MutexGuard<'_, T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.guard
        }
    }

    impl<T> DerefMut for MutexGuard<'_, T> {
        fn deref_mut(&mut self) -> &mut T {
            &mut self.guard
        }
    }

    #[derive(Default)]
    pub(crate) struct Condvar {
        inner: loom::sync::Condvar,
        /// Hidden from loom, since it is no part of what is modelled.
        has_woken_early: AtomicBool,
    }

    impl Condvar {
        pub(crate) fn new() -> Self {
            Self::default()
        }
    }

    impl Deref for Condvar {
        type Target = loom::sync::Condvar;

        fn deref(&self) -> &Self::Target {
            &self.inner
        }
    }

    pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        let guard = mutex.lock().unwrap();
        // This always fails, and lets loom run another thread while the lock is held.
        drop(mutex.try_lock());
        MutexGuard { guard, mutex }
    }

    /// No timeout ever passes, but the first sleep that has one ends at once, for no reason.
    pub(crate) fn sleep<'a, T>(
        condvar: &Condvar,
        MutexGuard { guard, mutex }: MutexGuard<'a, T>,
        timeout: Option<Duration>,
    ) -> MutexGuard<'a, T> {
        if timeout.is_some() && !condvar.has_woken_early.swap(true, Ordering::Relaxed) {
            drop(guard);
            // Harmless if tried: this stands in for a wake-up, and does not ship.
            return lock(mutex);
        }
        let guard = condvar.wait(guard).unwrap();
        MutexGuard { guard, mutex }
    }
}

#[cfg(all(test, not(all(loom, feature = "loom"))))]
mod tests {
    use std::cell::Cell;

    use crate::{Context, Kind, Request, Scheduler, SchedulerOptions, Threads};

    thread_local! {
        pub(super) static LOCKS_TAKEN: Cell<usize> = const { Cell::new(0) };
    }

    #[test]
    fn a_frame_takes_one_lock_on_the_main_thread_whatever_it_does() {
        let worker = |_: &mut u32, _: &Context| Ok(());
        let mut scheduler =
            Scheduler::new(SchedulerOptions::new(Threads::Workers(2)), || worker).unwrap();
        let kinds = [
            Kind::GENERATE_REGION,
            Kind::GENERATE,
            Kind::MESH,
            Kind::READ,
            Kind::WRITE,
        ];
        let (mut popped, mut last) = (0, None);
        for requests in [0, 1, 10, 20_000, 1000, 0] {
            LOCKS_TAKEN.set(0);
            scheduler.set_viewers([[requests.into(); 3]]);
            for job in 0..requests {
                let request = Request::new(kinds[job as usize % 5])
                    .at([job.into(); 3])
                    .io_key(job);
                let id = (scheduler.submit_after(last.take(), request, job)).unwrap();
                last = (job % 3 == 0).then_some(id);
                match job % 7 {
                    0 => assert!(scheduler.cancel(id)),
                    1 => assert!(scheduler.expedite(id)),
                    2 => assert!(scheduler.set_priority(id, 0)),
                    _ => scheduler.return_buffer(()),
                }
            }
            let in_bulk = (0..requests).map(|job| (Request::new(Kind::MESH), job));
            scheduler.submit_all(in_bulk).unwrap();
            scheduler.exchange();
            popped += scheduler.pop_finished().iter().count();
            scheduler.pop_all_finished(|_| popped += 1);
            assert_eq!(scheduler.stats().unsent, 0);
            assert_eq!(LOCKS_TAKEN.get(), 1);
            scheduler.wait_for(usize::MAX);
        }
        assert_eq!(popped, 42_022);
    }
}
