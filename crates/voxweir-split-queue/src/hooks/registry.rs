//! Finds the layer's record of an instance or device from any of its dispatchable handles.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk::Handle;

/// Keyed by the loader's dispatch pointer, which an object shares with its dispatchable children.
pub(super) struct Registry<Record>(Mutex<BTreeMap<usize, Arc<Record>>>);

impl<Record> Registry<Record> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub(super) unsafe fn insert(&self, handle: impl Handle, record: Record) {
        self.lock().insert(dispatch_key(handle), Arc::new(record));
    }

    pub(super) unsafe fn get(&self, handle: impl Handle) -> Option<Arc<Record>> {
        self.lock().get(&dispatch_key(handle)).cloned()
    }

    /// `None` for the null handle, which every `vkDestroy*` accepts.
    pub(super) unsafe fn remove(&self, handle: impl Handle + Copy) -> Option<Arc<Record>> {
        if handle.is_null() {
            None
        } else {
            self.lock().remove(&dispatch_key(handle))
        }
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<usize, Arc<Record>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A dispatchable handle points to an object that starts with the loader's pointer.
unsafe fn dispatch_key(handle: impl Handle) -> usize {
    *(handle.as_raw() as *const usize)
}
