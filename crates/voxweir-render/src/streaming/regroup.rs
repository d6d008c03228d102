//! Merging the groups that wait at the cap, and taking them apart again.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::group::{Change, Spent};
use super::ledger::Ledger;

/// The removal of a chunk that was never drawn does nothing but keep its place in the order. Past
/// this many changes those are dropped, or a long flight at the cap would pile them up.
const MAX_CHANGES_KEPT_IDLE: usize = 4096;

/// Sets of changes that must show together, as a union-find forest over their bonds.
#[derive(Default)]
struct Bonds(HashMap<u64, u64>);

impl Bonds {
    fn root(&mut self, bond: u64) -> u64 {
        let mut root = bond;
        while let Some(&parent) = self.0.get(&root) {
            root = parent;
        }
        let mut next = bond;
        while let Some(parent) = self.0.get_mut(&next) {
            next = std::mem::replace(parent, root);
        }
        root
    }

    fn join(&mut self, a: u64, b: u64) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.0.insert(a.max(b), a.min(b));
        }
    }

    fn relabel<U>(mut self, changes: &mut [Change<U>]) {
        for change in changes {
            change.bond = self.root(change.bond);
        }
    }
}

/// The net effect of changes that come in order, and hold no room.
pub(super) fn merge<U>(
    changes: impl Iterator<Item = Change<U>>,
    ledger: &mut Ledger<U>,
    spent: &mut Spent,
) -> Vec<Change<U>> {
    let (mut merged, mut places, mut bonds) = (Vec::new(), HashMap::new(), Bonds::default());
    for change in changes {
        match places.entry(change.key) {
            Entry::Vacant(place) => {
                place.insert(merged.len());
                merged.push(change);
            }
            Entry::Occupied(place) => {
                let bond = change.bond;
                let replaced = std::mem::replace(&mut merged[*place.get()], change);
                bonds.join(bond, replaced.bond);
                ledger.cancel(&replaced);
                spent.keep(replaced.mesh);
            }
        }
    }
    if merged.len() > MAX_CHANGES_KEPT_IDLE {
        let is_idle = |it: &Change<U>| it.bytes + ledger.replaced_by(std::slice::from_ref(it)) == 0;
        let idle: Vec<_> = merged.extract_if(.., |it| is_idle(it)).collect();
        idle.iter().for_each(|change| ledger.cancel(change));
    }
    bonds.relabel(&mut merged);
    merged
}

/// Takes out as many changes as `fits` allows, in parts that can show without the rest and leave
/// no hole or overlap. Parts that free room come first, and then the oldest.
///
/// `fits` is given the bytes that would be added, and those that they would replace.
pub(super) fn split_off<U>(
    changes: &mut Vec<Change<U>>,
    ledger: &Ledger<U>,
    fits: impl Fn(u64, u64) -> bool,
) -> Vec<Change<U>> {
    let bond_at: HashMap<_, _> = changes.iter().map(|it| (it.key, it.bond)).collect();
    let mut bonds = Bonds::default();
    for change in changes.iter() {
        if let Some(&above) = change.key.ancestors().find_map(|key| bond_at.get(&key)) {
            bonds.join(above, change.bond);
        }
    }
    bonds.relabel(changes);
    changes.sort_by_key(|change| change.bond);
    let measure = |part: &[Change<U>]| {
        let added: u64 = part.iter().map(|change| change.bytes).sum();
        (part[0].bond, added, ledger.replaced_by(part))
    };
    let mut parts: Vec<_> = changes
        .chunk_by(|a, b| a.bond == b.bond)
        .map(measure)
        .collect();
    parts.sort_by_key(|&(_, added, replaced)| added > replaced);

    let (mut taken, mut total) = (Vec::new(), (0, 0));
    for (bond, added, replaced) in parts {
        if fits(total.0 + added, total.1 + replaced) {
            total = (total.0 + added, total.1 + replaced);
            taken.push(bond);
        }
    }
    taken.sort_unstable();
    (changes.extract_if(.., |change| taken.binary_search(&change.bond).is_ok())).collect()
}
