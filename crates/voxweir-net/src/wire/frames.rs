//! From a stream of bytes to messages, and back.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::PROTOCOL_VERSION;

/// Every version of the protocol starts with this and its number.
const SIGNATURE: [u8; 4] = *b"VXWN";

pub(crate) fn preamble() -> Vec<u8> {
    [&SIGNATURE[..], &PROTOCOL_VERSION.to_le_bytes()].concat()
}

/// Appends a message, and returns its length.
pub(crate) fn push(bytes: &mut Vec<u8>, message: &impl Serialize) -> usize {
    let start = bytes.len() + 4;
    bytes.resize(start, 0);
    *bytes =
        postcard::to_extend(message, std::mem::take(bytes)).expect("a message can be serialised");
    let length = bytes.len() - start;
    bytes[start - 4..start].copy_from_slice(&(length as u32).to_le_bytes());
    length
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    OtherVersion(u16),
    Malformed(&'static str),
}

#[derive(Default)]
pub(crate) struct Frames {
    bytes: Vec<u8>,
    taken: usize,
    has_preamble: bool,
}

impl Frames {
    pub(crate) fn extend(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.bytes.extend_from_slice(bytes);
    }

    pub(crate) fn unread(&self) -> usize {
        self.bytes.len() - self.taken
    }

    /// The next message and its length, once all of it has come. One that is too long is refused by its length alone.
    pub(crate) fn next<T: DeserializeOwned>(
        &mut self,
        most_bytes: usize,
    ) -> Result<Option<(T, usize)>, Fault> {
        if !self.has_preamble {
            let Some(&[a, b, c, d, low, high]) = self.bytes.first_chunk() else {
                return Ok(None);
            };
            match ([a, b, c, d], u16::from_le_bytes([low, high])) {
                (SIGNATURE, PROTOCOL_VERSION) => (self.has_preamble, self.taken) = (true, 6),
                (SIGNATURE, other) => return Err(Fault::OtherVersion(other)),
                _ => return Err(Fault::Malformed("it starts with other bytes")),
            }
        }
        let Some((&length, rest)) = self.bytes[self.taken..].split_first_chunk() else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(length) as usize;
        if length > most_bytes {
            return Err(Fault::Malformed("a message is too long"));
        }
        let Some(body) = rest.get(..length) else {
            return Ok(None);
        };
        self.taken += 4 + length;
        match postcard::take_from_bytes(body) {
            Ok((message, [])) => Ok(Some((message, length))),
            _ => Err(Fault::Malformed("a message makes no sense")),
        }
    }
}
