//! Splits a line into words.

use anyhow::{Context, Result, ensure};

const BYTE_ORDER_MARK: char = '\u{feff}';

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | BYTE_ORDER_MARK | '\u{200b}')
}

/// Word processors curl the quotes.
fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

/// Separators between brackets belong to the word, as in `stairs[facing=east, half=top]`.
fn word_length(rest: &str) -> usize {
    let end_from = |start: usize| {
        rest[start..]
            .find(is_separator)
            .map_or(rest.len(), |end| start + end)
    };
    let end = end_from(0);
    let open = rest[..end]
        .rfind(['[', ']'])
        .filter(|&last| rest[last..].starts_with('['));
    match open.and(rest[end..].find([']', '#'])) {
        Some(close) if rest[end + close..].starts_with(']') => end_from(end + close),
        _ => end,
    }
}

/// What is left of a line. It is split on demand, because a comment need not be made of words.
#[derive(Clone)]
pub(super) struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub(super) fn new(line: &'a str) -> Self {
        Self(line)
    }

    /// As [`pop`](Self::pop), but leaves a comment where it is.
    pub(super) fn pop_optional(&mut self) -> Result<Option<&'a str>> {
        match self.clone().pop()? {
            Some(word) if word.starts_with('#') => Ok(None),
            _ => self.pop(),
        }
    }

    /// A backslash is an ordinary character, as in a Windows path.
    pub(super) fn pop(&mut self) -> Result<Option<&'a str>> {
        let rest = self.0.trim_start_matches(is_separator);
        let Some(first) = rest.chars().next() else {
            return Ok(None);
        };
        let word;
        (word, self.0) = match closing_quote(first) {
            Some(quote) => rest[first.len_utf8()..]
                .split_once(quote)
                .context("a quote is not closed")?,
            None => rest.split_at(word_length(rest)),
        };
        ensure!(
            self.0.chars().next().is_none_or(is_separator),
            "a closing quote needs a space after it"
        );
        Ok(Some(word))
    }
}
