//! What only shows in batches, between the steps of a re-ranking, or in the memory held.

use super::*;
use crate::Gaze;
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
        ranking.move_viewers(&mut vec![([0.0; 3], Gaze::ALL_ROUND)]);
        Self {
            queue: Queue::new(Lane::BUILT_IN, 4),
            ledger: Ledger::new(1 << 20),
            ranking,
        }
    }

    /// Files one run, with each job at the distance of its own value.
    fn add(&mut self, jobs: impl IntoIterator<Item = u32>) -> Vec<RequestId> {
        self.add_as(Kind::MESH, jobs)
    }

    fn add_as(&mut self, kind: Kind, jobs: impl IntoIterator<Item = u32>) -> Vec<RequestId> {
        let mut ids = Vec::new();
        let mut intake = Intake::new();
        for job in jobs {
            let id = self.ledger.open(drop).unwrap();
            let request = Request::new(kind).at([job.into(); 3]);
            ids.push(id);
            intake.add(
                request.class,
                self.ranking.place(id, &request.bounds),
                None,
                job,
            );
        }
        intake.sort();
        self.queue.file(&mut intake);
        ids
    }

    fn survey(&mut self) -> Surveys {
        self.queue.survey(|id| self.ranking.ticket(id))
    }

    fn claim(&mut self, limit: usize) -> Vec<Claim<u32>> {
        let mut claims = Vec::new();
        self.queue.claim(Lane::Pool, limit, &mut claims);
        claims
    }
}

#[test]
fn batches_are_claimed_in_the_same_order_as_single_jobs() {
    let order = |batch: usize, with_cancels: bool| {
        let mut fixture = Fixture::new();
        for frame in 0..7 {
            for (priority, offset) in [0, 3, 4, 20].into_iter().zip(0..) {
                let jobs = (0..90).map(|index| (index * 37 % 90 * 7 + frame) * 4 + offset);
                let ids = fixture.add_as(Kind::MESH.with_priority(priority), jobs);
                if with_cancels && frame % 3 == 1 {
                    fixture.queue.withdraw(ids[5]).unwrap();
                }
            }
        }
        let mut jobs = Vec::new();
        while !fixture.queue.is_empty() {
            jobs.extend(fixture.claim(batch).iter().map(|claim| claim.pending.job));
        }
        jobs
    };
    for with_cancels in [false, true] {
        let singly = order(1, with_cancels);
        assert_eq!(singly.len(), 7 * 4 * 90 - usize::from(with_cancels) * 8);
        assert!((0..4).all(|offset| singly.iter().filter(|&job| job % 4 == offset).is_sorted()));
        for batch in [2, 13, 4096] {
            assert_eq!(order(batch, with_cancels), singly);
        }
    }
}

#[test]
fn a_backlog_of_very_many_frames_keeps_its_order() {
    let mut fixture = Fixture::new();
    for job in (0..70_000).rev() {
        fixture.add([job]);
        fixture.queue.compact();
    }
    let claims = fixture.claim(usize::MAX);
    assert!(claims.iter().map(|it| it.pending.job).eq(0..70_000));
}

#[test]
fn claims_and_put_backs_during_a_reranking_neither_lose_nor_repeat_a_job() {
    let mut fixture = Fixture::new();
    fixture.add(0..8);
    let before_the_survey = fixture.claim(1);
    let surveys = fixture.survey();
    let mut after_the_survey = fixture.claim(3);
    after_the_survey.remove(0);
    fixture.queue.put_back(
        Lane::Pool,
        before_the_survey.into_iter().chain(after_the_survey),
    );
    fixture
        .ranking
        .move_viewers(&mut vec![([100.0; 3], Gaze::ALL_ROUND)]);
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
fn a_reranking_does_not_sort_a_mass_of_stale_tickets() {
    let mut fixture = Fixture::new();
    for id in fixture.add(0..1000).split_off(10) {
        fixture.queue.withdraw(id).unwrap();
    }
    assert_eq!(fixture.survey()[0][0][0].tickets.len(), 10);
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
        let tickets = fixture.queue.ladders[0][0].footprint();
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

#[test]
fn memory_follows_the_live_requests_however_often_one_changes_priority() {
    let mut fixture = Fixture::new();
    let ticket = (fixture.add(0..2).pop()).map(|id| fixture.ranking.ticket(id));
    for _ in 0..100 {
        for priority in [0, Kind::MESH.priority()].repeat(100) {
            (fixture.queue).reclassify(ticket.unwrap(), |it| it.with_priority(priority));
        }
        fixture.queue.compact();
        assert!(fixture.queue.ladders[0][0].footprint() < 5000);
    }
    assert!(fixture.claim(9).iter().map(|it| it.pending.job).eq(0..2));
}
