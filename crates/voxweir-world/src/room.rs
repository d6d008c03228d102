//! Sizes the main thread's tables from a plan, before they fill. Doubling one that holds a whole view
//! takes milliseconds, and enlarging an empty one next to nothing.

use hashbrown::HashMap;

/// How many more keys to reserve for, if `table` cannot take `keys` in all. It leaves a margin for
/// the plans that follow.
pub(crate) fn room_to_add<K, V>(table: &HashMap<K, V>, keys: usize) -> Option<usize> {
    (keys > table.capacity()).then(|| keys + keys / 2 - table.len())
}
