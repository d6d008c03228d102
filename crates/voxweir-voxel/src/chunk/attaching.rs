//! Reads and replaces a chunk's attachment.

use super::{Chunk, Repr};
use crate::Attachment;

impl Chunk {
    /// The bytes of the chunk's [`Attachment`], if it has one.
    pub fn attachment(&self) -> Option<&[u8]> {
        self.attached().map(Attachment::as_bytes)
    }

    /// The attachment itself, to clone for another chunk without copying its bytes.
    pub fn attached(&self) -> Option<&Attachment> {
        match &self.0 {
            Repr::Uniform(_, attachment) => attachment.as_ref(),
            Repr::Indexed(indexed) => indexed.attachment.as_ref(),
            Repr::Direct(direct) => direct.attachment.as_ref(),
        }
    }

    /// The same blocks, with this attachment in place of any that the chunk had.
    #[must_use]
    pub fn with_attachment(mut self, attachment: Option<Attachment>) -> Self {
        *self.attachment_slot() = attachment;
        self
    }

    /// Removes the attachment, and returns it.
    pub fn take_attachment(&mut self) -> Option<Attachment> {
        self.attachment_slot().take()
    }

    fn attachment_slot(&mut self) -> &mut Option<Attachment> {
        match &mut self.0 {
            Repr::Uniform(_, attachment) => attachment,
            Repr::Indexed(indexed) => &mut indexed.attachment,
            Repr::Direct(direct) => &mut direct.attachment,
        }
    }
}
