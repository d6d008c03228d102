//! Sorting a batch by the user's key.

use crate::gather::Gather;
use crate::integer_sort::{IntegerSort, as_integer};

/// Given commands and where each source queue's run of them ends, fills a list as long with their
/// positions in order of key, and counts ambiguous ties.
type Ranker<C> = Box<dyn FnMut(&[C], &[usize], &mut [u32]) -> usize + Send>;

/// Keys are sorted apart from the commands, which move only once the user's code has all run. So a
/// panic in the key leaves the batch as it was.
pub(crate) struct Sorter<C> {
    ranker: Ranker<C>,
    order: Vec<u32>,
}

impl<C> Sorter<C> {
    pub(crate) fn by_key<K: Ord + Send + 'static>(key: impl Fn(&C) -> K + Send + 'static) -> Self {
        let (mut keys, mut integers) = (Vec::new(), IntegerSort::default());
        let ranker = move |commands: &[C], run_ends: &[usize], order: &mut [u32]| {
            if commands
                .first()
                .is_some_and(|first| as_integer(&key(first)).is_some())
            {
                let integer = |command| as_integer(&key(command)).unwrap_or_default();
                let tied = integers.sort(commands.iter().map(integer), order);
                return tied.map_or(0, |keys| count_ambiguous_ties(keys, order, run_ends));
            }
            keys.clear();
            keys.extend(commands.iter().map(&key));
            order
                .iter_mut()
                .zip(0..)
                .for_each(|(place, at)| *place = at);
            // The stable sort also merges the sorted runs that workers tend to leave, in linear time.
            order.sort_by(|&left, &right| keys[left as usize].cmp(&keys[right as usize]));
            count_ambiguous_ties(&keys, order, run_ends)
        };
        Self {
            ranker: Box::new(ranker),
            order: Vec::new(),
        }
    }

    /// Sorts a batch, and counts ambiguous ties.
    pub(crate) fn sort(
        &mut self,
        commands: &mut Vec<C>,
        run_ends: &[usize],
        gather: &mut Gather<C>,
    ) -> usize {
        let fits = u32::try_from(commands.len()).is_ok();
        assert!(
            fits,
            "a batch of 2^32 commands or more cannot be ordered by key"
        );
        self.order.resize(commands.len(), 0);
        let ambiguous_ties = (self.ranker)(commands, run_ends, &mut self.order);
        if !self.order.is_sorted() {
            gather.arrange(commands, &self.order);
        }
        ambiguous_ties
    }
}

/// The first run's place in a batch is fixed, so a tie with it is not ambiguous.
fn count_ambiguous_ties<K: Eq>(keys: &[K], order: &[u32], run_ends: &[usize]) -> usize {
    let run_of = |position| run_ends.partition_point(|&end| end <= position);
    let is_ambiguous = |pair: &&[u32; 2]| {
        let [left, right] = pair.map(|position| position as usize);
        keys[left] == keys[right] && (1..run_of(right)).contains(&run_of(left))
    };
    order.array_windows().filter(is_ambiguous).count()
}
