//! Splits a script into lines as it arrives, at LF, CRLF or CR.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// In bytes of UTF-8.
const MAX_LINE: usize = 16_384;

/// A script's bytes as UTF-8, from UTF-16 if a byte-order mark says so. Each read gives what has
/// come, so a pipe is still answered line by line.
pub(crate) fn as_utf8(script: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(script)
}

/// Why a line cannot be part of a script.
#[derive(Debug, PartialEq)]
pub(crate) enum NotText {
    /// It is refused before its end is looked for.
    TooLong,
    HasNul,
}

impl From<NotText> for anyhow::Error {
    fn from(fault: NotText) -> Self {
        Self::msg(match fault {
            NotText::TooLong => "it is longer than 16,384 bytes; is this file a script?",
            NotText::HasNul => {
                "it has a zero byte, as UTF-16 with no byte-order mark does; save the script as UTF-8, or as UTF-16 with the mark"
            }
        })
    }
}

#[derive(Default)]
pub(crate) struct Lines {
    bytes: Vec<u8>,
    /// Where the next line starts.
    start: usize,
    /// Whether an LF here would be the rest of a CRLF.
    follows_return: bool,
    has_ended: bool,
}

impl Lines {
    /// Takes more of what [`as_utf8`] gives.
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.start));
        self.bytes.extend_from_slice(bytes);
    }

    /// Makes a line of what follows the last line break.
    pub(crate) fn end(&mut self) {
        self.has_ended = true;
    }

    /// The next whole line. Bytes that are not UTF-8 become U+FFFD.
    pub(crate) fn pop(&mut self) -> Option<Result<String, NotText>> {
        if let Some(&first) = self.bytes.get(self.start)
            && std::mem::take(&mut self.follows_return)
            && first == b'\n'
        {
            self.start += 1;
        }
        let rest = &self.bytes[self.start..];
        let mut within_limit = rest.iter().take(MAX_LINE + 1);
        let line = match within_limit.position(|byte| matches!(byte, b'\n' | b'\r')) {
            Some(length) => {
                self.follows_return = rest[length] == b'\r';
                self.start += length + 1;
                &rest[..length]
            }
            None if rest.len() > MAX_LINE => return Some(Err(NotText::TooLong)),
            None if self.has_ended && !rest.is_empty() => {
                self.start += rest.len();
                rest
            }
            None => return None,
        };
        Some(if line.contains(&0) {
            Err(NotText::HasNul)
        } else {
            Ok(String::from_utf8_lossy(line).into_owned())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_do_not_depend_on_the_encoding_or_on_how_the_bytes_arrive() {
        for text in [
            "\u{feff}a\r\n\r\nb\u{10a}😀\rc\n\nd",
            "\u{feff}a\n\nb\u{10a}😀\nc\r\rd\r\n",
        ] {
            let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
            for bytes in [
                text.into(),
                text.replace('\u{feff}', "").into_bytes(),
                utf16(u16::to_le_bytes),
                utf16(u16::to_be_bytes),
            ] {
                let mut utf8 = Vec::new();
                as_utf8(&bytes[..]).read_to_end(&mut utf8).unwrap();
                for size in [1, 2, 3, 100] {
                    let (mut lines, mut all) = (Lines::default(), Vec::new());
                    for piece in utf8.chunks(size) {
                        lines.push(piece);
                        all.extend(std::iter::from_fn(|| lines.pop()).map(Result::unwrap));
                    }
                    lines.end();
                    all.extend(std::iter::from_fn(|| lines.pop()).map(Result::unwrap));
                    assert_eq!(all.join("|"), "a||b\u{10a}😀|c||d");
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
        assert_eq!(lines.pop(), Some(Err(NotText::TooLong)));
    }
}
