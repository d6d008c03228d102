//! The waiting requests and the order in which they run. It knows nothing of threads or positions.

mod intake;
mod ladder;
mod level;
mod run;
mod table;
#[cfg(test)]
mod tests;
mod tournament;

pub(crate) use self::intake::Intake;
use self::ladder::Ladder;
pub(crate) use self::ladder::Survey;
use self::run::Run;
pub(crate) use self::table::Pending;
use self::table::Table;
use crate::class::Class;
use crate::ticket::{Distance, Ticket};
use crate::{Lane, RequestId};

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
}

impl<J> Queue<J> {
    pub(crate) fn new(lanes: usize, ageing_interval: u32) -> Self {
        let ladders = |_| [false, true].map(|urgent| Ladder::new(urgent, ageing_interval));
        Self {
            table: Table::new(),
            ladders: (0..lanes).map(ladders).collect(),
            urgent_streaks: vec![0; lanes].into(),
            has_loaded_runs: false,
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
        self.ladders.iter().flatten().all(Ladder::is_empty)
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
        for (id, key) in intake.io_keys.drain(..) {
            self.table.join_key(id, key);
        }
    }

    /// Moves every waiting job to the table.
    fn unload(&mut self) {
        if std::mem::take(&mut self.has_loaded_runs) {
            for ladder in self.ladders.iter_mut().flatten() {
                ladder.unload(&mut self.table);
            }
        }
    }

    /// Undoes the claims of jobs that have no IO key.
    pub(crate) fn put_back(&mut self, claims: impl Iterator<Item = Claim<J>>) {
        let mut tickets = Vec::new();
        for Claim { pending, distance } in claims {
            let ticket = Ticket {
                distance,
                id: pending.id,
            };
            tickets.push((pending.class, ticket));
            self.table.insert(pending);
        }
        self.file_tickets(tickets);
    }

    /// Queues jobs that are in the table.
    fn file_tickets(&mut self, mut tickets: Vec<(Class, Ticket)>) {
        tickets.sort_unstable();
        for alike in tickets.chunk_by(|a, b| a.0 == b.0) {
            let class = alike[0].0;
            let run = Run::bare(alike.iter().map(|&(_, ticket)| ticket).collect());
            self.ladder(class).file(class.priority(), run);
        }
    }

    /// Takes a request out of turn, if it is still waiting.
    pub(crate) fn withdraw(&mut self, id: RequestId) -> Option<Pending<J>> {
        self.unload();
        self.withdraw_from_table(id)
    }

    fn withdraw_from_table(&mut self, id: RequestId) -> Option<Pending<J>> {
        let pending = self.table.remove(id)?;
        self.ladder(pending.class)
            .withdraw(pending.class.priority());
        Some(pending)
    }

    /// Moves those of these requests that are waiting to their lane's urgent ladder.
    pub(crate) fn expedite(&mut self, tickets: impl Iterator<Item = Ticket>) {
        let mut moved = Vec::new();
        for ticket in tickets {
            self.unload();
            if let Some(class) = self.table.make_urgent(ticket.id) {
                self.ladder(class).withdraw(class.priority());
                moved.push((class.made_urgent(), ticket));
            }
        }
        self.file_tickets(moved);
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
    pub(crate) fn claim(&mut self, lane: Lane, limit: usize, claims: &mut Vec<Claim<J>>) {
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
            Lane::Io => {
                claims.extend(std::iter::from_fn(|| self.claim_io(from_urgent)).take(limit))
            }
        }
        let streak = &mut self.urgent_streaks[lane.index()];
        *streak = if overtakes { *streak + claims.len() } else { 0 };
    }

    fn claim_io(&mut self, urgent: bool) -> Option<Claim<J>> {
        let ladder = &mut self.ladders[Lane::Io.index()][usize::from(urgent)];
        let (rung, ticket) = ladder.peek(&self.table)?;
        // An earlier request on the same key goes first, and the ticket keeps its place. There is
        // one IO thread, so the order of claims is the order of running.
        let first = self.table.first_with_key_of(ticket.id);
        let pending = if first == ticket.id {
            ladder.serve(rung);
            self.table.remove(first)?
        } else {
            self.withdraw_from_table(first)?
        };
        Some(Claim {
            pending,
            distance: ticket.distance,
        })
    }

    /// Frees the memory of stale tickets, if there are many.
    pub(crate) fn compact(&mut self) {
        for ladder in self.ladders.iter_mut().flatten() {
            ladder.compact(&mut self.table);
        }
    }

    /// Copies every ticket, to be ranked again while the queue stays in use.
    pub(crate) fn survey(&mut self) -> Surveys {
        self.ladders
            .iter_mut()
            .map(|ladders| ladders.each_mut().map(|it| it.survey(&mut self.table)))
            .collect()
    }

    /// Takes the new order. Requests that left meanwhile stay gone, and those put back stay.
    pub(crate) fn reorder(&mut self, surveys: Surveys) {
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
