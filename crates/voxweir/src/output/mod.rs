//! What the app writes: results, logs and files.

mod file;
mod guard;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub(crate) use self::file::{OutputFile, write_private};

/// With its control characters, as a file's name may have, escaped.
pub(crate) fn escaped(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.into()
        }
    };
    text.chars().map(escape).collect()
}

/// Prints a line to standard error.
pub(crate) fn log(line: fmt::Arguments<'_>) {
    let line = escaped(&line.to_string());
    // There is nowhere left to report that a log could not be written.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints a result to standard output. A reader that has gone away is not an error.
pub(crate) fn print(result: impl fmt::Display) -> Result<()> {
    match writeln!(io::stdout(), "{result}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}
