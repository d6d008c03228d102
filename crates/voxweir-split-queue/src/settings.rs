//! The `SPLITQ_*` variables.

use std::time::Duration;

#[derive(Debug)]
pub(crate) struct Settings {
    /// By family.
    pub(crate) delays: [Duration; 2],
    pub(crate) lost_at_submit: u64,
    pub(crate) out_of_memory_at_submit: u64,
    pub(crate) out_of_memory_at_allocation: u64,
}

impl Settings {
    pub(crate) fn from_environment() -> Self {
        let delay = |name| Duration::from_millis(read(name, 0).into());
        Self {
            delays: [
                delay("SPLITQ_GRAPHICS_DELAY_MS"),
                delay("SPLITQ_TRANSFER_DELAY_MS"),
            ],
            lost_at_submit: read("SPLITQ_LOST_AT_SUBMIT", 0).into(),
            out_of_memory_at_submit: read("SPLITQ_OOM_AT_SUBMIT", 0).into(),
            out_of_memory_at_allocation: read("SPLITQ_OOM_AT_ALLOC", 0).into(),
        }
    }
}

pub(crate) fn transfer_granularity() -> u32 {
    read("SPLITQ_GRANULARITY", 1)
}

fn read(name: &str, default: u32) -> u32 {
    let text = std::env::var_os(name).unwrap_or_default();
    parse(&text.to_string_lossy(), default).unwrap_or_else(|| {
        // A typo must not quietly turn a test off.
        crate::log(format_args!(
            "{name}={} is not a whole number below 2^32",
            text.display()
        ));
        std::process::abort()
    })
}

fn parse(text: &str, default: u32) -> Option<u32> {
    if text.is_empty() {
        Some(default)
    } else {
        text.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_empty_setting_takes_the_default() {
        let parsed = ["", "0", "20", "20ms", "-1"].map(|text| parse(text, 1));
        assert_eq!(parsed, [Some(1), Some(0), Some(20), None, None]);
    }
}
