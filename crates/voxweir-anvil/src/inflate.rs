//! Undoes each of the game's compressions, into a buffer that is used again.

use flate2::{Decompress, FlushDecompress, Status};
use twox_hash::XxHash32;

use crate::Fault;
use crate::limits::MAX_NBT_BYTES;

pub(crate) const GZIP: u8 = 1;
pub(crate) const ZLIB: u8 = 2;
pub(crate) const NONE: u8 = 3;
const LZ4: u8 = 4;

/// Room for nearly any real chunk.
const USUAL_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub(crate) struct Inflater {
    zlib: Decompress,
    /// All of it is initialised, and only a part is in use.
    buffer: Vec<u8>,
}

impl Default for Inflater {
    fn default() -> Self {
        Self {
            zlib: Decompress::new(true),
            buffer: Vec::new(),
        }
    }
}

impl Inflater {
    /// Reads the bytes that some compressed ones stand for, and then gives back what unusually many took.
    pub(crate) fn with_inflated<T>(
        &mut self,
        (compression, bytes): (u8, &[u8]),
        read: impl FnOnce(&[u8]) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let result = self.inflate(compression, bytes).and_then(read);
        if self.buffer.len() > 4 * USUAL_BYTES {
            self.buffer = Vec::new();
        }
        result
    }

    fn inflate<'a>(&'a mut self, compression: u8, bytes: &'a [u8]) -> Result<&'a [u8], Fault> {
        let length = match compression {
            GZIP => deflate_stream(&mut Decompress::new_gzip(15), bytes, &mut self.buffer)?,
            ZLIB => {
                self.zlib.reset(true);
                deflate_stream(&mut self.zlib, bytes, &mut self.buffer)?
            }
            NONE if bytes.len() > MAX_NBT_BYTES => return Err(Fault::TooLarge),
            NONE => return Ok(bytes),
            LZ4 => lz4_stream(bytes, &mut self.buffer)?,
            other => return Err(Fault::UnknownCompression(other)),
        };
        Ok(&self.buffer[..length])
    }
}

/// The buffer stops one byte past the limit, which tells a stream that fits from one that does not.
fn grow(buffer: &mut Vec<u8>, at_least: usize) {
    if buffer.len() < at_least {
        let length = (at_least.max(2 * buffer.len())).clamp(USUAL_BYTES, MAX_NBT_BYTES + 1);
        buffer.reserve_exact(length - buffer.len());
        buffer.resize(length, 0);
    }
}

fn deflate_stream(
    stream: &mut Decompress,
    bytes: &[u8],
    buffer: &mut Vec<u8>,
) -> Result<usize, Fault> {
    loop {
        let (read, written) = (stream.total_in() as usize, stream.total_out() as usize);
        grow(buffer, written + 1);
        let status = stream.decompress(
            &bytes[read..],
            &mut buffer[written..],
            FlushDecompress::Finish,
        );
        let written = stream.total_out() as usize;
        match status {
            _ if written > MAX_NBT_BYTES => return Err(Fault::TooLarge),
            Ok(Status::StreamEnd) => return Ok(written),
            Ok(_) if written == buffer.len() => {}
            _ => return Err(Fault::BadCompression),
        }
    }
}

/// The stream of lz4-java, which is not an LZ4 frame: blocks that each have a header of their own.
fn lz4_stream(mut bytes: &[u8], buffer: &mut Vec<u8>) -> Result<usize, Fault> {
    const STORED: u8 = 1;
    const PACKED: u8 = 2;
    const SEED: u32 = 0x9747_b28c;

    let mut length = 0;
    while !bytes.is_empty() {
        let header = bytes
            .split_off(..21)
            .filter(|it| it.starts_with(b"LZ4Block"));
        let header = header.ok_or(Fault::BadCompression)?;
        let numbers = header[9..].as_chunks().0;
        let [packed, plain, checksum] = [0, 1, 2].map(|at| u32::from_le_bytes(numbers[at]));
        let (packed, plain) = (packed as usize, plain as usize);
        if plain == 0 {
            break;
        }
        if plain > MAX_NBT_BYTES - length {
            return Err(Fault::TooLarge);
        }
        let body = bytes.split_off(..packed).ok_or(Fault::BadCompression)?;
        grow(buffer, length + plain);
        let block = &mut buffer[length..][..plain];
        match header[8] >> 4 {
            STORED if packed == plain => block.copy_from_slice(body),
            PACKED if lz4_flex::block::decompress_into(body, block).ok() == Some(plain) => {}
            _ => return Err(Fault::BadCompression),
        }
        if XxHash32::oneshot(SEED, block) & 0x0fff_ffff != checksum {
            return Err(Fault::BadCompression);
        }
        length += plain;
    }
    Ok(length)
}
