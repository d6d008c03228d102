//! Walks big-endian NBT in place. It copies nothing and allocates nothing.

use crate::Fault;
use crate::limits::MAX_NBT_DEPTH;

pub(crate) const END: u8 = 0;
pub(crate) const BYTE: u8 = 1;
pub(crate) const SHORT: u8 = 2;
pub(crate) const INT: u8 = 3;
pub(crate) const FLOAT: u8 = 5;
pub(crate) const BYTE_ARRAY: u8 = 7;
pub(crate) const STRING: u8 = 8;
pub(crate) const LIST: u8 = 9;
pub(crate) const COMPOUND: u8 = 10;
pub(crate) const INT_ARRAY: u8 = 11;
pub(crate) const LONG_ARRAY: u8 = 12;

/// The bytes of each tag below [`BYTE_ARRAY`].
const FIXED_BYTES: [usize; 7] = [0, 1, 2, 4, 8, 4, 8];

/// A place in some NBT. Whoever is given a value's tag must take or skip that value.
#[derive(Clone, Copy)]
pub(crate) struct Nbt<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl<'a> Nbt<'a> {
    /// Starts at a value with no tag or name before it.
    pub(crate) fn at_value(rest: &'a [u8]) -> Self {
        Self { rest, depth: 0 }
    }

    /// Starts at the compound that is the root of a file.
    pub(crate) fn at_root(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut nbt = Self::at_value(bytes);
        if nbt.fixed()? != [COMPOUND] {
            return Err(Fault::BadNbt);
        }
        nbt.string()?;
        Ok(nbt)
    }

    #[inline]
    fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..count).ok_or(Fault::BadNbt)
    }

    #[inline]
    fn fixed<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(Fault::BadNbt)?;
        self.rest = rest;
        Ok(*bytes)
    }

    /// A value whose tag is [`BYTE`], [`SHORT`] or [`INT`].
    #[inline]
    pub(crate) fn integer(&mut self, tag: u8) -> Result<i32, Fault> {
        Ok(match tag {
            BYTE => i8::from_be_bytes(self.fixed()?).into(),
            SHORT => i16::from_be_bytes(self.fixed()?).into(),
            _ => i32::from_be_bytes(self.fixed()?),
        })
    }

    pub(crate) fn float(&mut self) -> Result<f32, Fault> {
        self.fixed().map(f32::from_be_bytes)
    }

    /// The bytes of a string, in Java's modified UTF-8.
    #[inline]
    pub(crate) fn string(&mut self) -> Result<&'a [u8], Fault> {
        let length = u16::from_be_bytes(self.fixed()?);
        self.take(length.into())
    }

    /// The items of an array, each of `N` bytes.
    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<&'a [[u8; N]], Fault> {
        let count = u32::from_be_bytes(self.fixed()?) as usize;
        Ok(self.take(count.saturating_mul(N))?.as_chunks().0)
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        self.array::<1>().map(<[_]>::as_flattened)
    }

    #[inline]
    fn enter(&mut self) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > MAX_NBT_DEPTH {
            return Err(Fault::TooDeep);
        }
        Ok(())
    }

    /// Visits each field of a compound with its tag and its name.
    #[inline]
    pub(crate) fn fields(
        &mut self,
        mut visit: impl FnMut(&mut Self, u8, &'a [u8]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.enter()?;
        loop {
            let [tag] = self.fixed()?;
            if tag == END {
                self.depth -= 1;
                return Ok(());
            }
            let name = self.string()?;
            visit(self, tag, name)?;
        }
    }

    /// Passes over all that is left, unread, by ending each open compound. No list may be open.
    pub(crate) fn end_early(&mut self) {
        self.rest = &[END; MAX_NBT_DEPTH];
    }

    /// The tag and the number of a list's items. As in the game, a negative number is none.
    #[inline]
    fn list_head(&mut self) -> Result<(u8, usize), Fault> {
        let [tag, count @ ..] = self.fixed::<5>()?;
        let count = usize::try_from(i32::from_be_bytes(count)).unwrap_or(0);
        if tag == END && count > 0 {
            return Err(Fault::BadNbt);
        }
        Ok((tag, count))
    }

    /// Visits each item of a list with its tag. Every item takes a byte or more, which bounds the time.
    #[inline]
    pub(crate) fn items(
        &mut self,
        mut visit: impl FnMut(&mut Self, u8) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.enter()?;
        let (tag, count) = self.list_head()?;
        (0..count).try_for_each(|_| visit(self, tag))?;
        self.depth -= 1;
        Ok(())
    }

    /// Skips a value, and returns its bytes.
    #[inline]
    pub(crate) fn raw(&mut self, tag: u8) -> Result<&'a [u8], Fault> {
        let start = self.rest;
        self.skip(tag)?;
        Ok(&start[..start.len() - self.rest.len()])
    }

    #[inline(always)]
    pub(crate) fn skip(&mut self, tag: u8) -> Result<(), Fault> {
        // Most values are strings, and one test for them is predicted better than a jump table.
        if tag == STRING {
            return self.string().map(drop);
        }
        self.rest = self.after(tag)?;
        Ok(())
    }

    /// What follows a value. It takes `self` by value, so that the caller's stays in registers.
    fn after(mut self, tag: u8) -> Result<&'a [u8], Fault> {
        match tag {
            COMPOUND => self.fields(|nbt, tag, _| nbt.skip(tag))?,
            LIST => {
                self.enter()?;
                let (tag, count) = self.list_head()?;
                match FIXED_BYTES.get(usize::from(tag)) {
                    Some(bytes) => _ = self.take(count.saturating_mul(*bytes))?,
                    None => (0..count).try_for_each(|_| self.skip(tag))?,
                }
            }
            BYTE..BYTE_ARRAY => _ = self.take(FIXED_BYTES[usize::from(tag)])?,
            BYTE_ARRAY => _ = self.array::<1>()?,
            INT_ARRAY => _ = self.array::<4>()?,
            LONG_ARRAY => _ = self.array::<8>()?,
            _ => return Err(Fault::BadNbt),
        }
        Ok(self.rest)
    }
}

/// Decodes Java's modified UTF-8, which writes each UTF-16 unit by itself. Plain UTF-8 passes too.
pub(crate) fn text(bytes: &[u8]) -> String {
    if let Ok(plain) = str::from_utf8(bytes) {
        return plain.into();
    }
    let mut rest = bytes.iter().map(|&byte| u16::from(byte));
    let units = std::iter::from_fn(|| {
        let first = rest.next()?;
        let mut more = || rest.next().unwrap_or(0) & 0x3f;
        Some(match first {
            0..0x80 => first,
            0xc0..0xe0 => (first & 0x1f) << 6 | more(),
            0xe0..0xf0 => (first & 0x0f) << 12 | more() << 6 | more(),
            _ => 0xfffd,
        })
    });
    let letters = char::decode_utf16(units);
    letters
        .map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

/// A name without the game's own namespace, which is optional.
pub(crate) fn without_namespace(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"minecraft:").unwrap_or(name)
}
