//! What the fuzz targets share.

/// Runs `work`, and returns its result with the most heap bytes that it held at once.
pub fn with_peak_bytes<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let mut result = None;
    let heap = allocation_counter::measure(|| result = Some(work()));
    (result.expect("`measure` calls its closure"), heap.bytes_max)
}
