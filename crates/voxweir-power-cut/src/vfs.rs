//! Stands between SQLite and its own file layer, which still does the work.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::sync::Once;
use std::{ptr, slice};

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};

use crate::recording::{Event, Role, fails, record};

/// The layer, and the one that it stands on.
#[repr(C)]
struct Layer {
    own: sqlite3_vfs,
    real: *mut sqlite3_vfs,
}

/// It lies after the real layer's file, whose `pMethods` points here.
#[repr(C)]
struct Tail {
    own: sqlite3_io_methods,
    real: sqlite3_io_methods,
    role: Role,
}

/// Makes this the layer of every connection that the process opens from now on.
pub(crate) fn install() {
    static ONCE: Once = Once::new();
    // SAFETY: SQLite's default layer lasts as long as the process, and so does the leaked copy.
    ONCE.call_once(|| unsafe {
        let real = ffi::sqlite3_vfs_find(ptr::null());
        let own = sqlite3_vfs {
            szOsFile: (tail_offset(real) + size_of::<Tail>()) as c_int,
            zName: c"power-cut".as_ptr(),
            xOpen: Some(open),
            xDelete: Some(delete),
            ..*real
        };
        let layer = Box::into_raw(Box::new(Layer { own, real }));
        assert_eq!(ffi::sqlite3_vfs_register(layer.cast(), 1), ffi::SQLITE_OK);
    });
}

/// # Safety
/// `real` must be a registered layer.
unsafe fn tail_offset(real: *mut sqlite3_vfs) -> usize {
    // SAFETY: The caller vouches for it.
    (unsafe { (*real).szOsFile } as usize).next_multiple_of(align_of::<Tail>())
}

/// Records a step and has the real layer take it, unless the disk fails it with `error`.
fn step(event: Event, error: c_int, take: impl FnOnce() -> c_int) -> c_int {
    let code = if fails(&event) { error } else { take() };
    if code == ffi::SQLITE_OK {
        record(event);
    }
    code
}

unsafe extern "C" fn open(
    layer: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    flags_out: *mut c_int,
) -> c_int {
    // SAFETY: SQLite passes the `Layer` that was registered, and `szOsFile` bytes at `file`, which
    // have room for the tail. A journal's name is a C string. The real layer has every method.
    unsafe {
        let real = (*layer.cast::<Layer>()).real;
        let is_journal = flags & ffi::SQLITE_OPEN_MAIN_JOURNAL != 0;
        let is_new = is_journal && !Path::new(&*CStr::from_ptr(name).to_string_lossy()).exists();
        let code = (*real).xOpen.unwrap_unchecked()(real, name, file, flags, flags_out);
        if code != ffi::SQLITE_OK || !is_journal && flags & ffi::SQLITE_OPEN_MAIN_DB == 0 {
            return code;
        } else if is_new {
            record(Event::CreateJournal);
        }
        let real_methods = *(*file).pMethods;
        let tail = file.byte_add(tail_offset(real)).cast::<Tail>();
        tail.write(Tail {
            own: sqlite3_io_methods {
                xWrite: Some(write),
                xTruncate: Some(truncate),
                xSync: Some(sync),
                ..real_methods
            },
            real: real_methods,
            role: if is_journal {
                Role::Journal
            } else {
                Role::Save
            },
        });
        (*file).pMethods = tail.cast();
        code
    }
}

unsafe extern "C" fn delete(layer: *mut sqlite3_vfs, name: *const c_char, syncs: c_int) -> c_int {
    // SAFETY: As in `open`.
    let code = step(Event::RemoveJournal, ffi::SQLITE_IOERR_DELETE, || unsafe {
        let real = (*layer.cast::<Layer>()).real;
        (*real).xDelete.unwrap_unchecked()(real, name, 0)
    });
    if code != ffi::SQLITE_OK || syncs == 0 {
        return code;
    }
    let code = step(Event::SyncFolder, ffi::SQLITE_IOERR_DIR_FSYNC, || code);
    if code != ffi::SQLITE_OK {
        // The save answers this by syncing the folder itself, where this layer cannot see it.
        record(Event::SyncFolder);
    }
    code
}

/// # Safety
/// `file` must be one that `open` gave a tail, and stay open while the tail is used.
unsafe fn tail<'a>(file: *mut sqlite3_file) -> &'a Tail {
    // SAFETY: Its methods are the tail's first field.
    unsafe { &*(*file).pMethods.cast() }
}

unsafe extern "C" fn write(
    file: *mut sqlite3_file,
    bytes: *const c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: Only a file with a tail has this method, and SQLite passes `length` bytes.
    unsafe {
        let tail = tail(file);
        let data = slice::from_raw_parts(bytes.cast(), length as usize).to_vec();
        let event = Event::Write(tail.role, offset as usize, data);
        step(event, ffi::SQLITE_FULL, || {
            tail.real.xWrite.unwrap_unchecked()(file, bytes, length, offset)
        })
    }
}

unsafe extern "C" fn truncate(file: *mut sqlite3_file, length: i64) -> c_int {
    // SAFETY: Only a file with a tail has this method.
    unsafe {
        let tail = tail(file);
        let event = Event::Truncate(tail.role, length as usize);
        step(event, ffi::SQLITE_IOERR_TRUNCATE, || {
            tail.real.xTruncate.unwrap_unchecked()(file, length)
        })
    }
}

unsafe extern "C" fn sync(file: *mut sqlite3_file, _: c_int) -> c_int {
    // SAFETY: Only a file with a tail has this method.
    let role = unsafe { tail(file) }.role;
    let code = step(Event::Sync(role), ffi::SQLITE_IOERR_FSYNC, || {
        ffi::SQLITE_OK
    });
    // The real layer syncs the folder of a new journal with it.
    if code == ffi::SQLITE_OK && role == Role::Journal {
        record(Event::SyncFolder);
    }
    code
}
