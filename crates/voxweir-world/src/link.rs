//! The main thread's end of the streamer: its thread, the orders to send, and the reports to read.

use std::task::Waker;
use std::time::{Duration, Instant};

use tracing::trace_span;
use voxweir_mesh::Mesher;
use voxweir_scheduler::Request;
use voxweir_voxel::BaseWorld;

use crate::OpenError;
use crate::exchange::{Exchange, Next, Parcel};
use crate::jobs::Errand;
use crate::protocol::{Order, Orders, Report, Reports, Status};
use crate::streamer::Streamer;
use crate::sync::{Arc, MutexGuard, thread};
use crate::turnstile::Turnstile;

/// How long a thread with no frames waits before the base world is asked again.
const UNANSWERED_WAIT: Duration = Duration::from_millis(16);

type WorldExchange<O> = Exchange<Orders<O>, Reports<O>>;

/// Dropping it stops the streamer and its workers, once the errands that must finish have.
pub(crate) struct Link<G: BaseWorld, M: Mesher> {
    pub(crate) orders: Orders<M::Output>,
    pub(crate) reports: Reports<M::Output>,
    /// The latest that has come, which may be ahead of the reports that have been read.
    pub(crate) status: Status,
    exchange: Arc<WorldExchange<M::Output>>,
    streamer: Arc<Turnstile<Streamer<G, M>>>,
    /// `None` if the world is stepped.
    thread: Option<thread::JoinHandle<()>>,
    orders_sent: u64,
    /// Those that have not been read back.
    errands: usize,
}

impl<G: BaseWorld, M: Mesher> Link<G, M> {
    pub(crate) fn start(streamer: Streamer<G, M>) -> Result<Self, OpenError> {
        let is_stepped = streamer.is_stepped();
        let mut link = Self {
            orders: Orders::default(),
            reports: Reports::default(),
            status: Status::default(),
            exchange: Arc::default(),
            streamer: Arc::new(Turnstile::new(streamer)),
            thread: None,
            orders_sent: 0,
            errands: 0,
        };
        if !is_stepped {
            let (exchange, streamer) = (Arc::clone(&link.exchange), Arc::clone(&link.streamer));
            let serve = move || {
                let waker = Waker::from(Arc::clone(&exchange));
                exchange.serve(|orders, reports| {
                    let mut streamer = streamer.enter();
                    if streamer.round(orders, reports) {
                        Next::Round
                    } else {
                        Next::Sleep(streamer.prepare_to_sleep(&waker))
                    }
                });
            };
            let builder = thread::Builder::new().name("voxweir-streamer".into());
            link.thread = Some(builder.spawn(serve).map_err(OpenError::Streamer)?);
        }
        Ok(link)
    }

    pub(crate) fn order(&mut self, order: Order) {
        self.orders.list.push(order);
    }

    /// How many orders have been given, to compare with [`Status::orders`].
    pub(crate) fn orders_given(&self) -> u64 {
        self.orders_sent + self.orders.list.len() as u64
    }

    pub(crate) fn run(&mut self, request: Request, errand: Errand) {
        self.errands += 1;
        self.order(Order::Run(request, errand));
    }

    pub(crate) fn errands(&self) -> usize {
        self.errands
    }

    pub(crate) fn pop_report(&mut self) -> Option<Report> {
        let report = self
            .reports
            .list
            .pop_front(&mut self.orders.spent_reports)?;
        self.errands -= usize::from(matches!(report, Report::Ran(..)));
        Some(report)
    }

    /// Whether the status takes in every order, and every report before it has been read.
    pub(crate) fn is_in_step(&self) -> bool {
        self.orders.list.is_empty()
            && self.status.orders == self.orders_sent
            && self.reports.list.is_empty()
    }

    pub(crate) fn trade(&mut self) {
        let _span = trace_span!("exchange").entered();
        self.orders_sent += self.orders.list.len() as u64;
        self.orders.number += u64::from(self.orders.is_news());
        self.exchange.trade(&mut self.orders, &mut self.reports);
        self.take_status();
    }

    fn take_status(&mut self) {
        self.status = self.reports.status.take().unwrap_or(self.status);
    }

    /// After a trade, sleeps until there are reports to read or groups that were not there before, or until
    /// none can come.
    pub(crate) fn wait(&mut self, timeout: Duration) {
        let (start, groups) = (Instant::now(), self.reports.groups.len());
        // Harmless if run once: every caller looks for itself at what has come, and waits again.
        while self.reports.list.is_empty() && self.reports.groups.len() == groups {
            let left = timeout.saturating_sub(start.elapsed());
            if self.status.is_quiet && self.status.parcels == self.orders.number {
                if self.status.view.has_unanswered {
                    thread::sleep(left.min(UNANSWERED_WAIT));
                }
                return;
            } else if self.thread.is_none() {
                self.step();
                self.trade();
            } else if left.is_zero() {
                return;
            } else {
                self.exchange.wait(&mut self.reports, Some(left));
                self.take_status();
            }
        }
    }

    /// Stands in for the threads of a stepped world. Returns whether there was anything to do.
    pub(crate) fn step(&mut self) -> bool {
        if self.thread.is_some() {
            return false;
        }
        let (mut orders, mut reports) = (Orders::default(), Reports::default());
        self.exchange.take_orders(&mut orders, Next::Round);
        let mut streamer = self.streamer.enter();
        let has_worked = streamer.round(&mut orders, &mut reports)
            | streamer.run_jobs()
            | streamer.round(&mut orders, &mut reports);
        self.exchange.post(&mut reports);
        has_worked
    }

    /// Waits for the streamer to end its round, and keeps it from the next.
    pub(crate) fn visit(&self) -> MutexGuard<'_, Streamer<G, M>> {
        self.streamer.enter()
    }
}

impl<G: BaseWorld, M: Mesher> Drop for Link<G, M> {
    fn drop(&mut self) {
        self.trade();
        self.exchange.close();
        match self.thread.take() {
            Some(thread) => _ = thread.join(),
            None => (self.exchange).serve(|orders, reports| {
                self.streamer.enter().round(orders, reports);
                Next::Round
            }),
        }
        self.streamer.enter().close();
    }
}
