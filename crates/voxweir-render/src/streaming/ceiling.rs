//! What fragmentation has shown about the room that is left.

/// A store can refuse a group although it has the bytes, because they are not in one piece. This
/// remembers that, so that the group is not uploaded again and again, until there is reason to hope.
pub(super) struct Ceiling {
    /// No group of more bytes is tried.
    pub(super) bytes: u64,
    /// What refused groups have given back. Like the two below, it is a running total.
    given_back: u64,
    /// The ceiling lifts as bytes retire, until this many have.
    retirement_awaited: u64,
    retired_at_last_lift: u64,
    has_new_groups: bool,
}

impl Ceiling {
    pub(super) fn new() -> Self {
        Self {
            bytes: u64::MAX,
            given_back: 0,
            retirement_awaited: 0,
            retired_at_last_lift: 0,
            has_new_groups: false,
        }
    }

    pub(super) fn note_refusal(&mut self, too_many: u64, given_back: u64) {
        self.bytes = self.bytes.min(too_many - 1);
        self.given_back += given_back;
    }

    /// `freed` is the total of the meshes that have left the screen.
    pub(super) fn note_freed(&mut self, freed: u64) {
        self.retirement_awaited = freed + self.given_back;
    }

    pub(super) fn note_new_group(&mut self) {
        self.has_new_groups = true;
    }

    pub(super) fn lift_if_room_grew(&mut self, freed: u64, retiring: u64) {
        let retired = (freed + self.given_back).saturating_sub(retiring);
        if self.retired_at_last_lift < retired.min(self.retirement_awaited) {
            (self.retired_at_last_lift, self.bytes) = (retired, u64::MAX);
        }
    }

    /// The last hope is that the mesh which did not fit has since been replaced.
    pub(super) fn lift_if_groups_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_new_groups)
            && std::mem::replace(&mut self.bytes, u64::MAX) < u64::MAX
    }
}
