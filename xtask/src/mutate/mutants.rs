//! Small changes to a file, and the comments that excuse them.

use std::ops::Range;

use super::{orderings, sections};
use crate::source::SourceFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An ordering is weakened, or a fence or a wake-up is dropped.
    Weakened,
    /// A loop around a wait does not go round again.
    RunOnce,
    /// A lock becomes a `try_lock`.
    Tried,
    /// A critical section is cut in two.
    Cut,
    /// A value that has been looked at is loaded again.
    LoadedAgain,
}

impl Kind {
    /// Starts the comment that exempts a statement from this kind of change.
    pub(super) fn excuse(self) -> &'static str {
        match self {
            Self::Weakened => "Harmless if weakened:",
            Self::RunOnce => "Harmless if run once:",
            Self::Tried => "Harmless if tried:",
            Self::Cut => "Harmless if cut:",
            Self::LoadedAgain => "Harmless if loaded again:",
        }
    }

    /// Whether the compiler may rightly refuse it, as when a borrow spans the cut.
    pub(super) fn may_be_refused(self) -> bool {
        matches!(self, Self::RunOnce | Self::Cut | Self::LoadedAgain)
    }
}

/// One small change to a file.
#[derive(Debug)]
pub(super) struct Mutant {
    pub(super) kind: Kind,
    pub(super) line: usize,
    /// Another line whose comment covers this one: the start of its statement, or of its section.
    pub(super) covering_line: Option<usize>,
    pub(super) description: String,
    pub(super) bytes: Range<usize>,
    pub(super) replacement: String,
}

impl Mutant {
    pub(super) fn apply_to(&self, text: &str) -> String {
        [
            &text[..self.bytes.start],
            &self.replacement,
            &text[self.bytes.end..],
        ]
        .concat()
    }

    pub(super) fn is_excused(&self, text: &str) -> bool {
        let mut lines = std::iter::once(self.line).chain(self.covering_line);
        lines.any(|line| has_excuse(text, line, self.kind))
    }
}

pub(super) fn find_mutants(file: &SourceFile) -> Vec<Mutant> {
    let mut mutants = orderings::find(file);
    mutants.extend(sections::find(file));
    mutants.sort_by_key(|mutant| mutant.line);
    mutants
}

/// Whether `line`, or the comment right above it, gives a reason to leave it alone.
fn has_excuse(text: &str, line: usize, kind: Kind) -> bool {
    let lines: Vec<&str> = text.lines().take(line).collect();
    let Some((own, above)) = lines.split_last() else {
        return false;
    };
    let comment_above = above
        .iter()
        .rev()
        .take_while(|line| line.trim_start().starts_with("//"));
    std::iter::once(own).chain(comment_above).any(|line| {
        let excuse = line
            .split_once("//")
            .and_then(|(_, comment)| comment.split_once(kind.excuse()));
        excuse.is_some_and(|(_, reason)| !reason.trim().is_empty())
    })
}

#[cfg(test)]
pub(super) fn mutants_of(text: &str) -> Vec<Mutant> {
    find_mutants(&SourceFile::parse("lib.rs".into(), text.into()).unwrap())
}

#[cfg(test)]
pub(super) fn listing(text: &str) -> String {
    let describe = |mutant: &Mutant| {
        let excuse = if mutant.is_excused(text) {
            " (excused)"
        } else {
            ""
        };
        format!("{}: {}{excuse}\n", mutant.line, mutant.description)
    };
    mutants_of(text).iter().map(describe).collect()
}
