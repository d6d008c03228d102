//! The fields inside one chunk of the file.

use std::str::FromStr;

use crate::ReadError;

/// Reads a chunk's content from the front. It borrows, so no count can make it allocate.
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    tag: [u8; 4],
    offset: usize,
}

impl<'a> Cursor<'a> {
    /// The content of the chunk that starts at `offset` in the file.
    pub(crate) fn new(tag: [u8; 4], offset: usize, content: &'a [u8]) -> Self {
        Self {
            rest: content,
            tag,
            offset,
        }
    }

    pub(crate) fn damaged(&self, cause: &'static str) -> ReadError {
        ReadError::Damaged {
            tag: self.tag,
            offset: self.offset,
            cause,
        }
    }

    pub(crate) fn integer(&mut self) -> Result<i32, ReadError> {
        let (word, rest) = self
            .rest
            .split_first_chunk()
            .ok_or_else(|| self.damaged("it ends in the middle of a field"))?;
        self.rest = rest;
        Ok(i32::from_le_bytes(*word))
    }

    /// The number of items that follow, each of at least `item_bytes`.
    pub(crate) fn count(&mut self, item_bytes: usize) -> Result<usize, ReadError> {
        let count = usize::try_from(self.integer()?);
        match count {
            Err(_) => Err(self.damaged("a count is negative")),
            Ok(count) if count > self.rest.len() / item_bytes => {
                Err(self.damaged("a count is larger than the chunk can hold"))
            }
            Ok(count) => Ok(count),
        }
    }

    /// A count, and that many items of `N` bytes.
    pub(crate) fn list<const N: usize>(&mut self) -> Result<&'a [[u8; N]], ReadError> {
        let count = self.count(N)?;
        let (items, rest) = self.rest.split_at(count * N);
        self.rest = rest;
        Ok(items.as_chunks().0)
    }

    /// The values of the wanted keys in a dictionary. Text stays as bytes, since names come in
    /// whatever encoding their author's computer used.
    pub(crate) fn dictionary<const N: usize>(
        &mut self,
        wanted: [&str; N],
    ) -> Result<[Option<&'a [u8]>; N], ReadError> {
        let mut values = [None; N];
        for _ in 0..self.count(8)? {
            let key = self.list::<1>()?.as_flattened();
            let value = self.list::<1>()?.as_flattened();
            if let Some(slot) = wanted.iter().position(|name| name.as_bytes() == key) {
                values[slot] = Some(value);
            }
        }
        Ok(values)
    }

    /// Reads a node's or a layer's attributes, and says whether they hide it.
    pub(crate) fn is_hidden(&mut self) -> Result<bool, ReadError> {
        Ok(matches!(self.dictionary(["_hidden"])?, [Some(b"1")]))
    }
}

/// Exactly `N` decimal numbers, with white space between them.
pub(crate) fn numbers<T: FromStr + Default + Copy, const N: usize>(text: &[u8]) -> Option<[T; N]> {
    let mut words = str::from_utf8(text).ok()?.split_ascii_whitespace();
    let mut numbers = [T::default(); N];
    for number in &mut numbers {
        *number = words.next()?.parse().ok()?;
    }
    words.next().is_none().then_some(numbers)
}
