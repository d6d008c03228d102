//! Progress bars. They go to standard error, and only when that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar that clears itself when it is dropped.
pub(crate) fn bar(activity: &str, unit: &str, length: u64) -> ProgressBar {
    let template =
        format!("{activity} {{wide_bar}} {{human_pos}}/{{human_len}} {unit} {{elapsed}}");
    let style = ProgressStyle::with_template(&template).expect("the template is well formed");
    ProgressBar::new(length)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}
