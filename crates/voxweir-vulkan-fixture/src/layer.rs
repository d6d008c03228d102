//! What goes into the split-queue layer, and what comes out of it.

use std::collections::BTreeMap;

/// Whether the environment asks the loader for the split-queue layer.
pub fn split_queue_is_loaded() -> bool {
    std::env::var("VK_INSTANCE_LAYERS")
        .is_ok_and(|layers| layers.contains("VK_LAYER_TEST_split_queue"))
}

/// The layer's `SPLITQ_*` settings. Counts start at 1, and 0 is off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayerSettings {
    /// Latency added to every transfer batch.
    pub transfer_delay_ms: u64,
    /// Latency added to every graphics batch.
    pub graphics_delay_ms: u64,
    /// The submit that loses the device, for good.
    pub lost_at_submit: u64,
    /// The submit that is out of memory, once.
    pub oom_at_submit: u64,
    /// The allocation that is out of memory, once.
    pub oom_at_alloc: u64,
    /// The transfer family's image granularity, if not 1.
    pub granularity: Option<u32>,
}

impl LayerSettings {
    pub(crate) fn variables(&self) -> [(&'static str, String); 6] {
        [
            ("SPLITQ_TRANSFER_DELAY_MS", self.transfer_delay_ms),
            ("SPLITQ_GRAPHICS_DELAY_MS", self.graphics_delay_ms),
            ("SPLITQ_LOST_AT_SUBMIT", self.lost_at_submit),
            ("SPLITQ_OOM_AT_SUBMIT", self.oom_at_submit),
            ("SPLITQ_OOM_AT_ALLOC", self.oom_at_alloc),
            ("SPLITQ_GRANULARITY", self.granularity.unwrap_or(1).into()),
        ]
        .map(|(name, value)| (name, value.to_string()))
    }
}

/// The counts on the layer's summary lines, added up over the devices of one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerCounts(BTreeMap<String, u64>);

impl LayerCounts {
    /// Reads the summary lines in a process's standard error, if there are any.
    pub fn parse(stderr: &str) -> Option<Self> {
        let mut counts = BTreeMap::new();
        for line in stderr.lines() {
            let Some((_, summary)) = line.split_once("splitq: summary ") else {
                continue;
            };
            for pair in summary.split_whitespace() {
                let (name, value) = pair.split_once('=')?;
                *counts.entry(name.to_owned()).or_default() += value.parse::<u64>().ok()?;
            }
        }
        (!counts.is_empty()).then_some(Self(counts))
    }

    /// Returns a count by its name on the summary line, such as `releases`.
    ///
    /// # Panics
    ///
    /// If the line has no such count.
    #[track_caller]
    pub fn get(&self, name: &str) -> u64 {
        match self.0.get(name) {
            Some(count) => *count,
            None => panic!("the layer printed no `{name}`: {self:?}"),
        }
    }

    /// Checks that every release met its acquire, and that the layer saw no other fault.
    ///
    /// # Panics
    ///
    /// If not.
    #[track_caller]
    pub fn assert_clean(&self) {
        for name in [
            "unmatched_releases",
            "unmatched_acquires",
            "unowned",
            "errors",
        ] {
            assert_eq!(self.get(name), 0, "{name} in {self:?}");
        }
        assert_eq!(self.get("releases"), self.get("acquires"), "{self:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_add_up_and_other_lines_are_ignored() {
        let stderr = "noise\nsplitq: summary releases=2 errors=0\nsplitq: summary releases=3\n";
        let counts = LayerCounts::parse(stderr).unwrap();
        assert_eq!((counts.get("releases"), counts.get("errors")), (5, 0));
        assert_eq!(LayerCounts::parse("noise\n"), None);
    }
}
