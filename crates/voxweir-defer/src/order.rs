//! Sorting a batch by the user's key.

use std::mem;

/// Sorts commands, given where each source queue's run of them ends, and counts ambiguous ties.
pub(crate) type Sorter<C> = Box<dyn FnMut(&mut [C], &[usize]) -> usize + Send>;

/// Keys are sorted apart from the commands, which move only once the user's code has all run. So a
/// panic in the key leaves the batch as it was.
pub(crate) fn sorter_by_key<C, K: Ord + Send + 'static>(
    key: impl Fn(&C) -> K + Send + 'static,
) -> Sorter<C> {
    let mut keys: Vec<(K, usize)> = Vec::new();
    Box::new(move |commands, run_ends| {
        keys.clear();
        keys.extend(commands.iter().map(&key).zip(0..));
        // The stable sort also merges the sorted runs that workers tend to leave, in linear time.
        keys.sort_by(|left, right| left.0.cmp(&right.0));

        let run_of = |position| run_ends.partition_point(|&end| end <= position);
        let is_ambiguous = |[left, right]: &&[(K, usize); 2]| {
            left.0 == right.0 && run_of(left.1) != run_of(right.1)
        };
        let ambiguous_ties = keys.array_windows().filter(is_ambiguous).count();

        // Follows each cycle of the permutation, marking a place as done by pointing it at itself.
        for start in 0..commands.len() {
            let mut place = start;
            loop {
                let source = mem::replace(&mut keys[place].1, place);
                if source == start {
                    break;
                }
                commands.swap(place, source);
                place = source;
            }
        }
        ambiguous_ties
    })
}
