//! Pulling several maps at one time point: all of them, or none.

use std::hash::{BuildHasher, Hash};

use crate::publication::{Publication, Span};
use crate::{ClockReader, Pull, Subscriber, TimePoint, TimePointError};
use sealed::{PullAll, Request};

/// A tuple of one to eight `&mut Subscriber`s, whose keys and values may all differ.
///
/// Pulling it gives a tuple of [`Pull`]s in the same order.
pub trait SubscriberGroup: PullAll {}

/// Pulls every subscriber of a group at exactly `time`. [`ClockReader::pull`] picks the time too.
///
/// # Errors
///
/// If any of the maps lacks that point. Then no view moves.
pub fn pull_together<G: SubscriberGroup>(
    group: G,
    time: TimePoint,
) -> Result<G::Pulls, TimePointError> {
    group.pull_all(Request::Exactly(time))
}

pub(crate) mod sealed {
    use super::{ClockReader, TimePoint, TimePointError};

    #[derive(Clone, Copy, Debug)]
    pub enum Request<'a> {
        Exactly(TimePoint),
        ByClock(&'a ClockReader),
    }

    pub trait PullAll {
        type Pulls;

        fn pull_all(self, request: Request<'_>) -> Result<Self::Pulls, TimePointError>;
    }
}

impl Request<'_> {
    /// Takes the maps' publications on a timeline with `load`, and picks a time point that all of
    /// them have.
    fn resolve<P, const N: usize>(
        self,
        load: impl Fn(u64) -> P,
        spans: impl Fn(&P) -> [Span; N],
    ) -> Result<(P, TimePoint), TimePointError> {
        let (publications, time) = match self {
            Self::Exactly(time) => (load(u64::MAX), time),
            Self::ByClock(clock) => {
                let (publications, now) = clock.read_on_one_timeline(load);
                let now = now.ok_or(TimePointError::NotCommitted {
                    requested: TimePoint::ZERO,
                    latest: None,
                })?;
                let time = spans(&publications)
                    .iter()
                    .fold(now, |time, span| span.at_most_latest(time));
                (publications, time)
            }
        };
        spans(&publications)
            .iter()
            .try_for_each(|span| span.check(time))?;
        Ok((publications, time))
    }
}

macro_rules! impl_group {
    ($($index:tt $k:ident $v:ident $s:ident),+) => {
        impl<'a, $($k: Hash + Eq + Clone, $v: Clone, $s: BuildHasher + Clone),+> SubscriberGroup
            for ($(&'a mut Subscriber<$k, $v, $s>,)+)
        {
        }

        impl<'a, $($k: Hash + Eq + Clone, $v: Clone, $s: BuildHasher + Clone),+> PullAll
            for ($(&'a mut Subscriber<$k, $v, $s>,)+)
        {
            type Pulls = ($(Pull<'a, $k, $v, $s>,)+);

            fn pull_all(self, request: Request<'_>) -> Result<Self::Pulls, TimePointError> {
                let (publications, time) = request.resolve(
                    |timeline| ($(Publication::on_timeline(self.$index.load(), timeline),)+),
                    |publications| [$(publications.$index.span()),+],
                )?;
                Ok(($(self.$index.move_to(&publications.$index, time),)+))
            }
        }
    };
}

/// Implements the group for every prefix of a list.
macro_rules! impl_groups {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $index:tt $k:ident $v:ident $s:ident $($rest:tt)*) => {
        impl_group!($($done)* $index $k $v $s);
        impl_groups!([$($done)* $index $k $v $s,] $($rest)*);
    };
}

impl_groups!([] 0 K0 V0 S0 1 K1 V1 S1 2 K2 V2 S2 3 K3 V3 S3 4 K4 V4 S4 5 K5 V5 S5 6 K6 V6 S6 7 K7 V7 S7);
