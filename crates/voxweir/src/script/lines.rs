//! Splits bytes into lines as they arrive: UTF-8 or UTF-16, with LF, CRLF or CR.

/// In bytes of UTF-8, or units of UTF-16.
const MAX_LINE: usize = 16_384;

/// A line is past the limit. It is refused before its end is looked for.
#[derive(Debug, PartialEq)]
pub(crate) struct TooLong;

impl From<TooLong> for anyhow::Error {
    fn from(TooLong: TooLong) -> Self {
        Self::msg("it is longer than 16,384 characters; is this file a script?")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16LittleEndian,
    Utf16BigEndian,
}

#[derive(Default)]
pub(crate) struct Lines {
    /// Known from the first two bytes.
    encoding: Option<Encoding>,
    bytes: Vec<u8>,
    /// Where the next line starts.
    start: usize,
    /// Whether an LF here would be the rest of a CRLF.
    follows_return: bool,
    has_ended: bool,
}

impl Lines {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.start));
        self.bytes.extend_from_slice(bytes);
    }

    /// Makes a line of what follows the last line break.
    pub(crate) fn end(&mut self) {
        self.has_ended = true;
    }

    /// The next whole line. A byte-order mark stays in it, and bytes that are not text become U+FFFD.
    pub(crate) fn pop(&mut self) -> Option<Result<String, TooLong>> {
        let encoding = *self
            .encoding
            .insert(match (self.encoding, &self.bytes[..]) {
                (Some(known), _) => known,
                (None, [0xff, 0xfe, ..] | [1..=0x7f, 0, ..]) => Encoding::Utf16LittleEndian,
                (None, [0xfe, 0xff, ..] | [0, 1..=0x7f, ..]) => Encoding::Utf16BigEndian,
                (None, [] | [_]) if !self.has_ended => return None,
                (None, _) => Encoding::Utf8,
            });
        let width = if encoding == Encoding::Utf8 { 1 } else { 2 };
        let unit = |bytes: &[u8]| match encoding {
            Encoding::Utf8 => u16::from(bytes[0]),
            Encoding::Utf16LittleEndian => u16::from_le_bytes([bytes[0], bytes[1]]),
            Encoding::Utf16BigEndian => u16::from_be_bytes([bytes[0], bytes[1]]),
        };
        let [feed, carriage_return] = [b'\n', b'\r'].map(u16::from);

        if let Some(first) = self.bytes.get(self.start..self.start + width)
            && std::mem::take(&mut self.follows_return)
            && unit(first) == feed
        {
            self.start += width;
        }
        let rest = &self.bytes[self.start..];
        let mut units = rest.chunks_exact(width).map(unit).take(MAX_LINE + 1);
        let line = match units.position(|unit| unit == feed || unit == carriage_return) {
            Some(length) => {
                let (line, after) = rest.split_at(length * width);
                self.follows_return = unit(after) == carriage_return;
                self.start += line.len() + width;
                line
            }
            None if rest.len() / width > MAX_LINE => return Some(Err(TooLong)),
            None if self.has_ended && !rest.is_empty() => {
                self.start += rest.len();
                rest
            }
            None => return None,
        };
        Some(Ok(match encoding {
            Encoding::Utf8 => String::from_utf8_lossy(line).into_owned(),
            _ => {
                let whole = |bytes: &[u8]| {
                    if bytes.len() == 2 {
                        unit(bytes)
                    } else {
                        0xfffd
                    }
                };
                String::from_utf16_lossy(&line.chunks(2).map(whole).collect::<Vec<_>>())
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_do_not_depend_on_the_encoding_or_on_how_the_bytes_arrive() {
        for text in [
            "a\r\n\r\nb\u{10a}😀\rc\n\nd",
            "\u{feff}a\n\nb\u{10a}😀\nc\r\rd\r\n",
        ] {
            let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
            for bytes in [
                text.as_bytes().to_vec(),
                utf16(u16::to_le_bytes),
                utf16(u16::to_be_bytes),
            ] {
                for size in [1, 2, 3, 100] {
                    let (mut lines, mut all) = (Lines::default(), Vec::new());
                    for piece in bytes.chunks(size) {
                        lines.push(piece);
                        all.extend(std::iter::from_fn(|| lines.pop()).map(Result::unwrap));
                    }
                    lines.end();
                    all.extend(std::iter::from_fn(|| lines.pop()).map(Result::unwrap));
                    assert_eq!(all.join("|").replace('\u{feff}', ""), "a||b\u{10a}😀|c||d");
                }
            }
        }
    }

    #[test]
    fn a_long_line_is_refused_before_it_ends() {
        let mut lines = Lines::default();
        lines.push(&[b'#'; MAX_LINE]);
        assert_eq!(lines.pop(), None);
        lines.push(b"#");
        assert_eq!(lines.pop(), Some(Err(TooLong)));
    }
}
