//! The rules of queue family ownership, for one exclusive buffer or image.

use rangemap::RangeMap;

use super::region::Region;
use crate::family::Family;

/// What a command does to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Relies on what is there.
    Use,
    /// Does not want the old contents, and so takes the region over.
    Overwrite,
    Release,
    Acquire,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    UnmatchedRelease,
    UnmatchedAcquire,
    Unowned,
}

#[derive(Debug, Default)]
pub(super) struct Owners {
    /// What is absent has never been touched, and is anyone's. `None` was released, and is nobody's.
    families: RangeMap<u64, Option<Family>>,
    /// Releases that await their acquire, with the family that made each.
    open_releases: Vec<(Family, Region)>,
}

impl Owners {
    /// Carries out one access, and calls `report` for each rule that it breaks.
    pub(super) fn apply(
        &mut self,
        family: Family,
        access: Access,
        region: &Region,
        report: &mut impl FnMut(Fault, Family, &Region),
    ) {
        if matches!(access, Access::Use | Access::Release) && !self.may_use(family, region) {
            report(Fault::Unowned, family, region);
        }
        match access {
            Access::Use => {}
            Access::Overwrite => self.assign(region, Some(family), report),
            Access::Release => {
                self.assign(region, None, report);
                self.open_releases.push((family, region.clone()));
            }
            Access::Acquire => {
                let mut releases = self.open_releases.iter();
                match releases.position(|(from, open)| *from != family && open == region) {
                    Some(index) => {
                        self.open_releases.swap_remove(index);
                        self.assign(region, Some(family), report);
                    }
                    None => report(Fault::UnmatchedAcquire, family, region),
                }
            }
        }
    }

    /// Reports the releases that are still open when the resource is destroyed.
    pub(super) fn close(self, report: &mut impl FnMut(Fault, Family, &Region)) {
        for (family, region) in self.open_releases {
            report(Fault::UnmatchedRelease, family, &region);
        }
    }

    fn may_use(&self, family: Family, region: &Region) -> bool {
        let mut owners = region
            .ranges()
            .iter()
            .flat_map(|range| self.families.overlapping(range));
        owners.all(|(_, owner)| *owner == Some(family))
    }

    /// A release that this overlaps can no longer be acquired.
    fn assign(
        &mut self,
        region: &Region,
        owner: Option<Family>,
        report: &mut impl FnMut(Fault, Family, &Region),
    ) {
        for (family, open) in self
            .open_releases
            .extract_if(.., |(_, open)| open.overlaps(region))
        {
            report(Fault::UnmatchedRelease, family, &open);
        }
        for range in region.ranges() {
            self.families.insert(range.clone(), owner);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::Access::*;
    use super::Fault::*;
    use super::*;
    use crate::family::Family::*;

    fn faults(steps: &[(Family, Access, Range<u64>)]) -> Vec<Fault> {
        let (mut owners, mut faults) = (Owners::default(), Vec::new());
        let mut report = |fault, _, _: &Region| faults.push(fault);
        for (family, access, bytes) in steps {
            owners.apply(
                *family,
                *access,
                &Region::of_bytes(bytes.clone()),
                &mut report,
            );
        }
        owners.close(&mut report);
        faults
    }

    #[test]
    fn ownership_is_per_range_and_overwriting_needs_no_hand_back() {
        let steps = [
            (Transfer, Overwrite, 0..8),
            (Transfer, Release, 0..4),
            (Transfer, Use, 4..8),
            (Graphics, Acquire, 0..4),
            (Graphics, Use, 0..4),
            (Graphics, Use, 8..9),
            (Transfer, Overwrite, 0..2),
            (Graphics, Use, 2..4),
        ];
        assert_eq!(faults(&steps), []);
        assert_eq!(
            faults(&[&steps[..], &[(Graphics, Use, 1..4)]].concat()),
            [Unowned]
        );
    }

    #[test]
    fn an_acquire_must_match_exactly_and_once() {
        let after_release = |steps: &[_]| faults(&[&[(Transfer, Release, 0..4)], steps].concat());
        let neither_matched = [UnmatchedAcquire, UnmatchedRelease];
        assert_eq!(after_release(&[(Graphics, Acquire, 0..3)]), neither_matched);
        assert_eq!(after_release(&[(Transfer, Acquire, 0..4)]), neither_matched);
        let twice = [(Graphics, Acquire, 0..4), (Graphics, Acquire, 0..4)];
        assert_eq!(after_release(&twice), [UnmatchedAcquire]);
    }

    #[test]
    fn a_released_range_is_nobody_s_even_once_part_of_it_is_overwritten() {
        let steps = [
            (Transfer, Release, 0..4),
            (Transfer, Overwrite, 0..1),
            (Transfer, Use, 1..4),
        ];
        assert_eq!(faults(&steps), [UnmatchedRelease, Unowned]);
    }

    #[test]
    fn only_the_owner_may_release() {
        let steps = [
            (Graphics, Overwrite, 0..4),
            (Transfer, Release, 0..4),
            (Graphics, Acquire, 0..4),
        ];
        assert_eq!(faults(&steps), [Unowned]);
    }
}
