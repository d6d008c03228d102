//! What only shows between the steps of a re-ranking, or in the memory held.

use super::*;
use crate::ledger::Ledger;
use crate::ranking::Ranking;
use crate::{Kind, Request};

struct Fixture {
    queue: Queue<u32>,
    ledger: Ledger,
    ranking: Ranking,
}

impl Fixture {
    fn new() -> Self {
        let mut ranking = Ranking::new(0.0);
        ranking.move_viewers(&mut vec![[0.0; 3]]);
        Self {
            queue: Queue::new(4),
            ledger: Ledger::new(1 << 20),
            ranking,
        }
    }

    /// Files one run, with each job at the distance of its own value.
    fn add(&mut self, jobs: impl IntoIterator<Item = u32>) -> Vec<RequestId> {
        let mut ids = Vec::new();
        let runs = SortedRuns::new(jobs.into_iter().map(|job| {
            let (id, request) = (
                self.ledger.open().unwrap(),
                Request::new(Kind::MESH).at([job.into(); 3]),
            );
            ids.push(id);
            self.queue.store(Submission { id, request, job });
            (request.class, self.ranking.place(id, &request.bounds))
        }));
        self.queue.file(runs);
        ids
    }

    fn claim(&mut self, limit: usize) -> VecDeque<Claim<u32>> {
        let mut claims = VecDeque::new();
        self.queue.claim(Lane::Pool, limit, &mut claims);
        claims
    }
}

#[test]
fn claims_and_put_backs_during_a_reranking_neither_lose_nor_repeat_a_job() {
    let mut fixture = Fixture::new();
    fixture.add(0..8);
    let before_the_survey = fixture.claim(1);
    let surveys = fixture.queue.survey();
    let mut after_the_survey = fixture.claim(3);
    after_the_survey.pop_front();
    fixture
        .queue
        .put_back(before_the_survey.into_iter().chain(after_the_survey));
    fixture.ranking.move_viewers(&mut vec![[100.0; 3]]);
    fixture.queue.reorder(fixture.ranking.rerank(surveys));

    let jobs: Vec<u32> = fixture
        .claim(99)
        .iter()
        .map(|claim| claim.pending.job)
        .collect();
    assert_eq!(
        jobs,
        [0, 2, 3, 7, 6, 5, 4],
        "those put back keep their old rank"
    );
    assert!(fixture.queue.is_empty());
}

#[test]
fn memory_follows_the_live_requests_however_many_are_cancelled() {
    let mut fixture = Fixture::new();
    for round in 0..200 {
        for id in fixture.add(round..round + 1000).split_off(1) {
            fixture.queue.withdraw(id).unwrap();
            fixture.ledger.close(id);
            assert!(id.slot() < 2000);
        }
        fixture.queue.compact();
        let tickets: usize = fixture.queue.survey()[0][0]
            .iter()
            .map(|it| it.tickets.len())
            .sum();
        assert!(tickets < 8000, "{tickets} tickets for {round} requests");
    }
    assert!(
        fixture
            .claim(999)
            .iter()
            .map(|claim| claim.pending.job)
            .eq(0..200)
    );
}
