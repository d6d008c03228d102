//! The waiting requests and the order in which they run. It knows nothing of threads or positions.

mod blocking;
mod intake;
mod io;
mod ladder;
mod level;
mod run;
mod table;
#[cfg(test)]
mod tests;
mod tournament;
mod waits;

pub(crate) use self::intake::Intake;
use self::ladder::Ladder;
pub(crate) use self::ladder::Survey;
use self::run::Run;
pub(crate) use self::table::Pending;
use self::table::Table;
use self::waits::Waits;
use crate::class::Class;
use crate::results::Results;
use crate::ticket::{Distance, Ticket};
use crate::{Lane, Outcome, RequestId};

/// After this many urgent requests in a row, one ordinary request gets a turn.
const LONGEST_URGENT_STREAK: usize = 64;

/// A request that has left the queue to be run.
pub(crate) struct Claim<J> {
    pub(crate) pending: Pending<J>,
    /// That of the ticket whose turn it took.
    distance: Distance,
}

/// The surveys of each ladder, indexed as [`Queue::ladders`] is.
pub(crate) type Surveys = Vec<[Vec<Survey>; 2]>;

pub(crate) struct Queue<J> {
    table: Table<J>,
    /// By lane, and then ordinary before urgent.
    ladders: Box<[[Ladder<J>; 2]]>,
    /// By lane: how many urgent requests have gone ahead of a waiting ordinary one.
    urgent_streaks: Box<[usize]>,
    /// Whether any runs may still carry jobs. Those of the IO lane never do.
    has_loaded_runs: bool,
    /// Those of requests that were enrolled one by one. They are filed together, before they are needed.
    loose_tickets: Vec<(Class, Ticket)>,
    /// Whether a survey is out. Compacting would hide from it which runs it replaces.
    is_surveyed: bool,
    waits: Waits,
    blocked_by_lane: Box<[usize]>,
    /// One for each claim of the IO thread's latest batch.
    io_receipts: Vec<io::Receipt>,
}

impl<J> Queue<J> {
    pub(crate) fn new(lanes: usize, ageing_interval: u32) -> Self {
        let ladders = |_| [false, true].map(|urgent| Ladder::new(urgent, ageing_interval));
        Self {
            table: Table::new(),
            ladders: (0..lanes).map(ladders).collect(),
            urgent_streaks: vec![0; lanes].into(),
            has_loaded_runs: false,
            loose_tickets: Vec::new(),
            is_surveyed: false,
            waits: Waits::default(),
            blocked_by_lane: vec![0; lanes].into(),
            io_receipts: Vec::new(),
        }
    }

    fn ladder(&mut self, class: Class) -> &mut Ladder<J> {
        &mut self.ladders[class.lane().index()][usize::from(class.is_urgent())]
    }

    /// How many requests wait in `lane`: ordinary, then urgent.
    pub(crate) fn waiting(&self, lane: Lane) -> [usize; 2] {
        self.ladders[lane.index()].each_ref().map(Ladder::len)
    }

    pub(crate) fn has_work(&self, lane: Lane) -> bool {
        !self.ladders[lane.index()].iter().all(Ladder::is_empty)
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_blocked() && self.ladders.iter().flatten().all(Ladder::is_empty)
    }

    /// Queues all that `intake` has sorted.
    pub(crate) fn file(&mut self, intake: &mut Intake<J>) {
        for (class, mut run) in intake.runs.drain(..) {
            match class.lane() {
                Lane::Pool | Lane::Custom(_) => self.has_loaded_runs = true,
                Lane::Io => _ = run.unload(&mut self.table),
            }
            self.ladder(class).file(class.priority(), run);
        }
        self.file_waits(intake);
    }

    /// Moves every waiting job to the table.
    fn unload(&mut self) {
        if std::mem::take(&mut self.has_loaded_runs) {
            for ladder in self.ladders.iter_mut().flatten() {
                ladder.unload(&mut self.table);
            }
        }
    }

    /// Undoes the last claims of a batch from `lane`.
    pub(crate) fn put_back(&mut self, lane: Lane, claims: impl Iterator<Item = Claim<J>>) {
        let mut count = 0;
        for Claim { pending, distance } in claims {
            let id = pending.id;
            self.enrol(pending.class, Ticket { distance, id });
            self.table.insert(pending);
            count += 1;
        }
        if lane == Lane::Io {
            self.refund_io(count);
        }
    }

    /// Queues a job that is in the table.
    fn enrol(&mut self, class: Class, ticket: Ticket) {
        self.ladder(class).enrol(class.priority(), 1);
        self.loose_tickets.push((class, ticket));
    }

    fn file_loose_tickets(&mut self) {
        let mut tickets = std::mem::take(&mut self.loose_tickets);
        tickets.sort_unstable();
        for alike in tickets.chunk_by(|a, b| a.0 == b.0) {
            let class = alike[0].0;
            let run = Run::bare(alike.iter().map(|&(_, ticket)| ticket).collect());
            self.ladder(class).add_tickets(class.priority(), run);
        }
    }

    /// Ends a request that has not been claimed, and all that wait for it. Returns whether there was one.
    pub(crate) fn end(&mut self, id: RequestId, outcome: Outcome, ended: &mut Results<J>) -> bool {
        let Some(pending) = self.withdraw(id) else {
            return false;
        };
        ended.push(pending, outcome.clone());
        self.pass_on(id, outcome, ended);
        true
    }

    /// Takes a request out of turn, if it is still waiting.
    fn withdraw(&mut self, id: RequestId) -> Option<Pending<J>> {
        self.unload();
        self.withdraw_from_table(id)
    }

    fn withdraw_from_table(&mut self, id: RequestId) -> Option<Pending<J>> {
        let class = self.table.get(id)?.class;
        if !class.is_blocked() {
            self.ladder(class).withdraw(class.priority());
            return self.table.remove(id);
        }
        let next = self.table.next_on_key(id);
        let pending = self.table.remove(id);
        self.waits.remove(id);
        self.blocked_by_lane[class.lane().index()] -= 1;
        self.unblock_from(next);
        pending
    }

    /// Changes the class of a request, if it is still waiting, and returns whether it differs.
    pub(crate) fn reclassify(
        &mut self,
        ticket: Ticket,
        change: impl Fn(Class) -> Class,
    ) -> Option<bool> {
        self.unload();
        let class = self.table.class_mut(ticket.id)?;
        let (old, new) = (*class, change(*class));
        *class = new;
        if !old.is_blocked() && old.standing() != new.standing() {
            self.ladder(old).withdraw(old.priority());
            self.enrol(new, ticket);
        }
        Some(old != new)
    }

    /// The waiting requests that a shutdown cancels.
    pub(crate) fn dispensable(&mut self) -> Vec<RequestId> {
        self.unload();
        let dispensable = self
            .table
            .iter()
            .filter(|it| !it.class.finishes_at_shutdown());
        dispensable.map(|pending| pending.id).collect()
    }

    /// Fills the empty `claims` with the next requests of `lane`, up to `limit` of them.
    ///
    /// They are all from one ladder, so that an urgent result never waits for an ordinary job.
    /// Returns whether that is the urgent one.
    pub(crate) fn claim(&mut self, lane: Lane, limit: usize, claims: &mut Vec<Claim<J>>) -> bool {
        if !self.loose_tickets.is_empty() {
            self.compact();
        }
        let [ordinary, urgent] = &self.ladders[lane.index()];
        let streak = &mut self.urgent_streaks[lane.index()];
        let (from_urgent, limit) = match (urgent.is_empty(), ordinary.is_empty()) {
            (true, _) => (false, limit),
            (false, true) => (true, limit),
            (false, false) if *streak == LONGEST_URGENT_STREAK => (false, 1),
            (false, false) => (true, limit.min(LONGEST_URGENT_STREAK - *streak)),
        };
        let overtakes = from_urgent && !ordinary.is_empty();
        match lane {
            Lane::Pool | Lane::Custom(_) => self.ladders[lane.index()][usize::from(from_urgent)]
                .claim(limit, &mut self.table, claims),
            Lane::Io => self.claim_io(from_urgent, limit, claims),
        }
        let streak = &mut self.urgent_streaks[lane.index()];
        *streak = if overtakes { *streak + claims.len() } else { 0 };
        from_urgent
    }

    /// Files the loose tickets, and frees the memory of stale ones if there are many.
    pub(crate) fn compact(&mut self) {
        self.file_loose_tickets();
        if !self.is_surveyed {
            for ladder in self.ladders.iter_mut().flatten() {
                ladder.compact(&mut self.table);
            }
        }
    }

    /// Copies every ticket, to be ranked again while the queue stays in use. Blocked requests need
    /// no sorting, and could be freed meanwhile, so they are ranked at once.
    pub(crate) fn survey(&mut self, rank: impl Fn(RequestId) -> Ticket) -> Surveys {
        self.waits.rerank(rank);
        self.file_loose_tickets();
        self.is_surveyed = true;
        self.ladders
            .iter_mut()
            .map(|ladders| ladders.each_mut().map(|it| it.survey(&mut self.table)))
            .collect()
    }

    /// Takes the new order. Requests that left meanwhile stay gone, and those put back stay.
    pub(crate) fn reorder(&mut self, surveys: Surveys) {
        self.is_surveyed = false;
        for (ladder, surveys) in self
            .ladders
            .iter_mut()
            .flatten()
            .zip(surveys.into_iter().flatten())
        {
            surveys
                .into_iter()
                .for_each(|survey| ladder.replace(survey));
        }
    }
}
