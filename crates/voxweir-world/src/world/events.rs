//! Following what happens to a world.

use voxweir_mesh::Mesher;
use voxweir_voxel::BaseWorld;

use super::World;
use crate::events::EventLog;
use crate::{Event, EventReader};

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// A reader of the [events](Self::events) from now on. A world with no readers records none.
    pub fn event_reader(&mut self) -> EventReader {
        let start = || Box::new(EventLog::new(self.options.max_event_bytes));
        self.resident.events.get_or_insert_with(start).add_reader()
    }

    /// What has happened since this reader last asked, oldest first. The list is the caller's, so the
    /// world can be edited while it is gone through. Those edits' events come in the next one.
    ///
    /// A change is reported when it is applied to its chunk, after that chunk's [`Event::ChunkLoaded`] and
    /// before its [`Event::ChunkUnloaded`]. So each chunk's changes are in the order of their edits, but an edit
    /// that waits for one chunk may come after a later edit to another. An edit that changes nothing has no event.
    ///
    /// Unread events take up to [`max_event_bytes`](crate::WorldOptions::max_event_bytes). Past that the oldest
    /// are dropped, and the list starts with [`Event::Missed`].
    ///
    /// ```
    /// use voxweir_world::voxel::{Block, BlockId, BlockPos, BlockRegistry, EmptyGenerator};
    /// use voxweir_world::{Event, NoMesher, World, WorldOptions};
    ///
    /// let mut world = World::new(EmptyGenerator, NoMesher, BlockRegistry::new(), WorldOptions::default())?;
    /// let sand = world.register_block(Block::opaque("sand", [220, 200, 140]))?;
    /// let mut reader = world.event_reader();
    /// world.set_block(BlockPos::new(5, 5, 5), sand)?;
    /// world.flush()?;
    ///
    /// let mut changed = Vec::new();
    /// for event in world.events(&mut reader) {
    ///     if let Event::BlocksChanged(changes) = event {
    ///         changed.extend(changes.iter().map(|it| (it.position, it.old, it.new)));
    ///     }
    /// }
    /// assert_eq!(changed, [(BlockPos::new(5, 5, 5), BlockId::AIR, sand)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If the reader is another world's.
    #[must_use = "a reader gets each event only once"]
    pub fn events(&mut self, reader: &mut EventReader) -> Vec<Event> {
        let events = self
            .resident
            .events
            .as_mut()
            .and_then(|log| log.read(reader));
        events.expect("the event reader is another world's")
    }

    /// Stops recording once the last reader has gone.
    pub(super) fn trim_events(&mut self) {
        self.resident.events.take_if(|log| !log.trim());
    }
}
