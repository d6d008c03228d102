//! The container: a header of 1,024 slots, and the compressed chunks that they point to.

use std::fmt;
use std::io::{self, Read, Seek, SeekFrom};

use crate::limits::MAX_NBT_BYTES;
use crate::{Fault, ReadError};

/// The chunks of a region. The chunk at (x, z) has slot `(x & 31) + 32 * (z & 31)`.
pub const SLOTS: usize = 1024;

const SECTOR: usize = 4096;
const HEADER_SECTORS: usize = 2;
const EXTERNAL: u8 = 128;

/// How often a chunk is read while another program keeps changing it.
pub(crate) const ATTEMPTS: usize = 4;

/// One `.mca` file, or its bytes. An [`AnvilWorld`](crate::AnvilWorld) does all this for a whole world.
///
/// ```no_run
/// use voxweir_anvil::{Decoder, RegionFile, SLOTS};
///
/// let mut region = RegionFile::new(std::fs::File::open("r.0.0.mca")?);
/// let mut decoder = Decoder::new();
/// for slot in 0..SLOTS {
///     if let Some(stored) = region.read(slot)?
///         && let Some(chunk) = decoder.decode(&stored)?
///     {
///         println!("{:?} has {} sections", chunk.position(), chunk.sections().len());
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RegionFile<R> {
    source: R,
    /// The length that the source last had.
    length: u64,
}

/// A chunk as its region holds it, still compressed.
#[derive(Clone, PartialEq, Eq)]
pub struct StoredChunk {
    compression: u8,
    bytes: Vec<u8>,
}

impl StoredChunk {
    /// Takes the compression's number, as a region has it, and the bytes that follow that.
    pub fn new(compression: u8, bytes: Vec<u8>) -> Self {
        Self { compression, bytes }
    }

    /// Whether its bytes are the whole of `c.X.Z.mcc` beside the region. Give them to [`with_bytes`](Self::with_bytes).
    pub fn is_external(&self) -> bool {
        self.compression & EXTERNAL != 0
    }

    /// An external chunk, with the bytes of its file.
    #[must_use]
    pub fn with_bytes(self, bytes: Vec<u8>) -> Self {
        Self::new(self.compression & !EXTERNAL, bytes)
    }

    pub(crate) fn parts(&self) -> Result<(u8, &[u8]), Fault> {
        if self.is_external() {
            return Err(Fault::ExternalFileMissing);
        }
        Ok((self.compression, &self.bytes))
    }
}

impl fmt::Debug for StoredChunk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (compression, length) = (self.compression, self.bytes.len());
        write!(formatter, "StoredChunk(type {compression}, {length} bytes)")
    }
}

/// What a header says of a chunk that is there.
#[derive(Clone, Copy)]
pub(crate) struct Listed {
    pub(crate) slot: usize,
    pub(crate) sectors: u8,
    pub(crate) saved_at: u32,
}

/// Reads a header from where the source stands. A source with no bytes is an empty region.
pub(crate) fn read_header(source: &mut impl Read) -> Result<Vec<Listed>, ReadError> {
    let mut header = [0; HEADER_SECTORS * SECTOR];
    if !matches!(fill(source, &mut header)?, length if length == 0 || length == header.len()) {
        return Err(Fault::HeaderCutShort.into());
    }
    let (locations, times) = header.as_chunks::<4>().0.split_at(SLOTS);
    let listed = |slot: usize| Listed {
        slot,
        sectors: locations[slot][3],
        saved_at: u32::from_be_bytes(times[slot]),
    };
    let present = (0..SLOTS).filter(|&slot| locations[slot] != [0; 4]);
    Ok(present.map(listed).collect())
}

/// Reads until the buffer is full or the source ends, and returns the count.
fn fill(source: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut length = 0;
    while length < buffer.len() {
        match source.read(&mut buffer[length..]) {
            Ok(0) => break,
            Ok(count) => length += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(length)
}

impl<R: Read + Seek> RegionFile<R> {
    /// Reads nothing yet. A source with no bytes is an empty region.
    pub fn new(source: R) -> Self {
        Self { source, length: 0 }
    }

    pub(crate) fn header(&mut self) -> Result<Vec<Listed>, ReadError> {
        self.source.rewind()?;
        read_header(&mut self.source)
    }

    /// The chunk in a slot, if there is one. The game may be writing the file meanwhile.
    ///
    /// # Errors
    /// If the source fails, the header or the chunk is cut short, or the chunk keeps moving.
    ///
    /// # Panics
    /// If the slot is [`SLOTS`] or more.
    pub fn read(&mut self, slot: usize) -> Result<Option<StoredChunk>, ReadError> {
        assert!(slot < SLOTS, "a region has 1,024 slots");
        if !self.reaches((HEADER_SECTORS * SECTOR) as u64)? {
            return match self.length {
                0 => Ok(None),
                _ => Err(Fault::HeaderCutShort.into()),
            };
        }
        let mut location = self.location(slot)?;
        for _ in 0..ATTEMPTS {
            if location == 0 {
                return Ok(None);
            }
            let stored = self.chunk_at(location >> 8);
            // The game saves a chunk to new sectors, and may give the old ones to another chunk at once.
            let now = self.location(slot)?;
            if now == location {
                return stored.map(Some);
            }
            location = now;
        }
        Err(ReadError::BeingWritten)
    }

    /// Whether the source has this many bytes. It may have grown since it was last measured.
    fn reaches(&mut self, length: u64) -> io::Result<bool> {
        if self.length < length {
            let place = self.source.stream_position()?;
            self.length = self.source.seek(SeekFrom::End(0))?;
            self.source.seek(SeekFrom::Start(place))?;
        }
        Ok(self.length >= length)
    }

    fn location(&mut self, slot: usize) -> Result<u32, ReadError> {
        let mut location = [0; 4];
        self.source.seek(SeekFrom::Start(4 * slot as u64))?;
        self.take(&mut location)?;
        Ok(u32::from_be_bytes(location))
    }

    /// It trusts the chunk's length and not the header's count, since the last sector may be unpadded.
    fn chunk_at(&mut self, sector: u32) -> Result<StoredChunk, ReadError> {
        if sector < HEADER_SECTORS as u32 {
            return Err(Fault::BadLocation.into());
        }
        let mut head = [0; 5];
        let start = u64::from(sector) * SECTOR as u64;
        self.source.seek(SeekFrom::Start(start))?;
        self.take(&mut head)?;
        let [length @ .., compression] = head;
        let length = u32::from_be_bytes(length).checked_sub(1);
        let length = length.ok_or(Fault::BadLocation)? as usize;
        if compression & EXTERNAL != 0 {
            return Ok(StoredChunk::new(compression, Vec::new()));
        } else if !self.reaches(start + head.len() as u64 + length as u64)? {
            return Err(Fault::CutShort.into());
        } else if length > MAX_NBT_BYTES {
            return Err(Fault::TooLarge.into());
        }
        let mut bytes = vec![0; length];
        self.take(&mut bytes)?;
        Ok(StoredChunk::new(compression, bytes))
    }

    fn take(&mut self, buffer: &mut [u8]) -> Result<(), ReadError> {
        if fill(&mut self.source, buffer)? < buffer.len() {
            return Err(Fault::CutShort.into());
        }
        Ok(())
    }
}
