//! Everything that follows the view: plans, loading, coarse levels and meshes. It has a thread of its
//! own, and is the only one to talk to the workers.

mod back_off;
mod caching;
mod coarsening;
mod collect;
mod loading;
mod meshing;
mod obey;
mod planning;
mod requests;
mod sky;
mod start;
mod view;

use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::task::Waker;
use std::time::Duration;

use tracing::trace_span;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Finished, Outcome};
use voxweir_voxel::BaseWorld;

use self::requests::Requests;
pub(crate) use self::view::View;
use crate::StreamError;
use crate::error::Failure;
use crate::jobs::Job;
use crate::protocol::{Order, Orders, Report, Reports, Status};

/// How many items of each kind of work a round does. Orders and visitors wait for the round to end.
const ITEMS_A_ROUND: usize = 64;

/// While each worker has more jobs than this ahead of it, the streamer collects them by the clock.
/// That spares the workers a wake-up for each.
const DEEP_QUEUE: usize = 8;
const NAP: Duration = Duration::from_millis(1);

pub(crate) struct Streamer<G: BaseWorld, M: Mesher> {
    requests: Requests<G, M>,
    /// `None` once users' code has panicked on this thread. Errands go on, so that edits are saved.
    view: Option<View<G, M>>,
    /// The last that was reported.
    status: Status,
    has_collected_since_sleep: bool,
}

impl<G: BaseWorld, M: Mesher> Streamer<G, M> {
    pub(crate) fn is_stepped(&self) -> bool {
        self.requests.scheduler.is_stepped()
    }

    pub(crate) fn view(&self) -> Option<&View<G, M>> {
        self.view.as_ref()
    }

    /// Takes all the orders, and does a little of every other kind of work. Returns whether there was any.
    pub(crate) fn round(
        &mut self,
        orders: &mut Orders<M::Output>,
        reports: &mut Reports<M::Output>,
    ) -> bool {
        let _span = trace_span!("stream").entered();
        let mut status = self.status;
        status.orders += orders.list.len() as u64;
        status.parcels = orders.number;
        let mut has_worked = !orders.list.is_empty();
        self.obey(orders, reports);

        self.requests.scheduler.exchange();
        self.guard(reports, |view, _, reports| view.renew_blocks(reports));
        let collected = (0..ITEMS_A_ROUND).take_while(|_| self.collect_one(reports));
        let has_collected = collected.count() > 0;
        self.has_collected_since_sleep |= has_collected;
        has_worked |= has_collected | self.requests.submit_errands();
        self.guard(reports, |view, requests, reports| {
            has_worked |= view.work(requests, reports);
            status.view = view.status();
        });
        if has_worked {
            self.requests.scheduler.exchange();
        }

        if self.view.is_none() {
            status.view = Default::default();
        }
        status.requests = self.requests.outstanding();
        status.scheduler = self.requests.scheduler.stats();
        status.is_quiet = !has_worked && status.requests == 0;
        if mem::replace(&mut self.status, status) != status {
            reports.status = Some(status);
        }
        has_worked
    }

    fn obey(&mut self, orders: &mut Orders<M::Output>, reports: &mut Reports<M::Output>) {
        orders.spent_chunks.clear();
        orders.spent_reports.clear();
        for mesh in orders.spent_meshes.drain(..) {
            self.requests.scheduler.return_buffer(mesh);
        }
        for order in orders.list.drain(..) {
            match order {
                Order::Run(request, errand) => self.requests.queue_errand(request, errand),
                order => self.guard(reports, |view, requests, _| view.obey(order, requests)),
            }
        }
        let (frame, wants_views_cached) = (
            orders.frame.take(),
            mem::take(&mut orders.wants_views_cached),
        );
        self.guard(reports, |view, requests, _| {
            view.caching.is_due |= wants_views_cached;
            if let Some(mesh_bytes) = frame {
                view.meshing.begin_frame(mesh_bytes);
                view.ask_again(requests);
            }
        });
    }

    fn collect_one(&mut self, reports: &mut Reports<M::Output>) -> bool {
        let Some(Finished {
            id, outcome, job, ..
        }) = self.requests.pop_finished()
        else {
            return false;
        };
        let panic = match outcome {
            Outcome::Failed(message) => Some(Failure::of_panic(message)),
            _ => None,
        };
        match job {
            Job::Errand(errand) => reports
                .list
                .push_back(Report::Ran(Box::new((errand, panic)))),
            job => self.guard(reports, |view, requests, _| {
                view.collect(id, job, panic, requests);
            }),
        }
        true
    }

    /// The view asks the base world and the mesher quick questions, and either may panic.
    fn guard(
        &mut self,
        reports: &mut Reports<M::Output>,
        work: impl FnOnce(&mut View<G, M>, &mut Requests<G, M>, &mut Reports<M::Output>),
    ) {
        let Some(view) = &mut self.view else {
            return;
        };
        let work = AssertUnwindSafe(|| work(view, &mut self.requests, reports));
        if let Err(payload) = panic::catch_unwind(work) {
            self.view = None;
            let cause = message_of(&*payload).to_owned();
            let error = Report::Error(Box::new(StreamError::Plan { cause }));
            reports.list.extend([error, Report::Halted]);
        }
    }

    /// Sees to it that results are collected in good time. Returns how long the streamer may sleep.
    pub(crate) fn prepare_to_sleep(&mut self, waker: &Waker) -> Option<Duration> {
        let has_deep_queue =
            self.status.scheduler.pool.waiting > DEEP_QUEUE * self.requests.workers;
        if mem::take(&mut self.has_collected_since_sleep) && has_deep_queue {
            return Some(NAP);
        }
        self.requests.scheduler.wake_on_finish(waker);
        None
    }

    /// In a stepped world, runs a job of each lane. Returns whether any ran.
    pub(crate) fn run_jobs(&mut self) -> bool {
        self.requests.scheduler.step()
    }

    /// Has the last views cached, before the scheduler is dropped.
    pub(crate) fn close(&mut self) {
        self.guard(&mut Reports::default(), |view, requests, _| {
            view.cache_for_the_last_time(requests);
        });
    }
}

fn message_of(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    (owned.or(payload.downcast_ref::<&str>().copied())).unwrap_or("a panic with no message")
}
