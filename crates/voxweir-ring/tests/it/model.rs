//! Random use, against a list of the regions that are still needed.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use voxweir_ring::{Region, ReserveError, Ring, Slice};

use crate::read;

#[derive(Clone, Debug)]
enum Step {
    Push { len: usize, alignment: usize },
    Reserve { len: usize, alignment: usize },
    Submit(Index),
    Drop(Index),
    EndFrame,
    CompleteFrame,
}

fn steps(capacity: usize) -> impl Strategy<Value = Vec<Step>> {
    let edges = vec![0, capacity - 1, capacity, capacity + 1, 10 * capacity];
    let len = prop_oneof![6 => 0..=capacity / 4 + 1, 1 => prop::sample::select(edges)];
    let request = (len, prop::sample::select(vec![0, 1, 3, 4, 12, 16, 256]));
    let step = prop_oneof![
        request
            .clone()
            .prop_map(|(len, alignment)| Step::Push { len, alignment }),
        request.prop_map(|(len, alignment)| Step::Reserve { len, alignment }),
        any::<Index>().prop_map(Step::Submit),
        any::<Index>().prop_map(Step::Drop),
        Just(Step::EndFrame),
        Just(Step::CompleteFrame),
    ];
    prop::collection::vec(step, 0..200)
}

/// Every request is filled with a byte of its own, so any overlap shows as a wrong byte.
struct Model {
    ring: Ring,
    frame: u64,
    completed: u64,
    lent: Vec<(Slice, u8, usize)>,
    with_device: Vec<(Region, u8, u64)>,
}

impl Model {
    fn request<T>(
        &mut self,
        (len, alignment): (usize, usize),
        ask: impl FnOnce(&mut Ring) -> Result<T, ReserveError>,
    ) -> Option<T> {
        let promised = self.ring.largest_free(alignment);
        let result = ask(&mut self.ring);
        match result {
            Ok(_) => assert!(len <= self.ring.capacity()),
            Err(ReserveError::Full) => {
                assert!(promised < len && len <= self.ring.capacity());
                assert!(self.ring.largest_free(alignment) < len);
                assert!(!self.lent.is_empty() || !self.with_device.is_empty());
            }
            Err(_) => assert!(len > self.ring.capacity()),
        }
        result.ok()
    }

    fn hand_to_device(&mut self, region: Region, value: u8, alignment: usize) {
        assert!(region.offset().is_multiple_of(alignment.max(1)));
        assert!(region.range().end <= self.ring.capacity());
        self.with_device.push((region, value, self.frame));
    }

    fn take(&mut self, step: Step, value: u8) {
        match step {
            Step::Push { len, alignment } => {
                let frame = self.frame;
                let push = |ring: &mut Ring| ring.push(&vec![value; len], alignment, frame);
                if let Some(region) = self.request((len, alignment), push) {
                    assert_eq!(region.len(), len);
                    self.hand_to_device(region, value, alignment);
                }
            }
            Step::Reserve { len, alignment } => {
                let reserve = |ring: &mut Ring| ring.reserve(len, alignment);
                if let Some(mut slice) = self.request((len, alignment), reserve) {
                    assert_eq!(slice.fill_remaining(value).len(), len);
                    self.lent.push((slice, value, alignment));
                }
            }
            Step::Submit(_) | Step::Drop(_) if self.lent.is_empty() => {}
            Step::Submit(index) => {
                let (slice, value, alignment) = self.lent.swap_remove(index.index(self.lent.len()));
                let region = self.ring.submit(slice.commit(), self.frame);
                self.hand_to_device(region, value, alignment);
            }
            Step::Drop(index) => drop(self.lent.swap_remove(index.index(self.lent.len()))),
            Step::EndFrame => self.frame += 1,
            Step::CompleteFrame => {
                self.completed = (self.completed + 1).min(self.frame - 1);
                (self.with_device).retain(|&(_, _, frame)| frame > self.completed);
                self.ring.reclaim(self.completed);
            }
        }
    }

    fn check(&mut self) {
        for &(region, value, _) in &self.with_device {
            assert!(read(&self.ring, region).iter().all(|&byte| byte == value));
        }
        for (slice, value, _) in &mut self.lent {
            assert!(slice.filled_mut().iter().all(|byte| byte == value));
        }
        let lent = self.lent.iter().filter(|(slice, ..)| slice.capacity() > 0);
        assert_eq!(self.ring.lent_slices(), lent.count());
        assert!(self.ring.used() <= self.ring.capacity());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn needed_bytes_survive_and_nothing_leaks(
        (capacity, steps) in (1_usize..600).prop_flat_map(|it| (Just(it), steps(it))),
    ) {
        let mut model = Model {
            ring: Ring::with_capacity(capacity),
            frame: 1,
            completed: 0,
            lent: Vec::new(),
            with_device: Vec::new(),
        };
        for (step, value) in steps.into_iter().zip(0..=u8::MAX) {
            model.take(step, value);
            model.check();
        }
        model.lent.clear();
        model.ring.reclaim(model.frame);
        prop_assert!(model.ring.reserve(capacity, 256).is_ok());
    }
}
