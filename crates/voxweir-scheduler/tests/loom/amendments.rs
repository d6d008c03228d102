//! Changes to a request, against its claim.

use voxweir_scheduler::{Kind, Request, RequestId, Scheduler};

use crate::{counting, done, drain, explore};

fn order_after(amend: fn(&mut Scheduler<u8>, RequestId) -> bool, kind: Kind) -> Vec<usize> {
    let mut scheduler = counting(1);
    // With a key, an urgent result does not overtake those that ended before it.
    let ids = [0, 1, 2].map(|key| scheduler.submit(Request::new(kind).io_key(key), 0).unwrap());
    scheduler.exchange();
    assert!(amend(&mut scheduler, ids[2]));
    done(&ids, drain(&mut scheduler))
}

#[test]
fn an_expedite_lands_before_or_after_a_claim() {
    let orders = explore(2, || order_after(Scheduler::expedite, Kind::READ));
    assert_eq!(orders, [[0, 1, 2], [0, 2, 1], [2, 0, 1]]);
}

#[test]
fn a_new_priority_lands_before_or_after_a_claim() {
    let orders = explore(2, || {
        order_after(|it, id| it.set_priority(id, 0), Kind::MESH)
    });
    assert_eq!(orders, [[0, 1, 2], [0, 2, 1], [2, 0, 1]]);
}

#[test]
fn no_job_starts_before_the_amendments_of_the_frame_that_submits_it() {
    explore(1, || {
        let mut scheduler = counting(1);
        let ids = [(); 3].map(|()| scheduler.submit(Request::new(Kind::MESH), 0).unwrap());
        scheduler.cancel(ids[0]);
        scheduler.expedite(ids[2]);
        assert_eq!(done(&ids, drain(&mut scheduler)), [2, 1]);
    });
}
