//! Locks on ranges of a file's bytes, which belong to one open handle and end with its process.
//!
//! The standard library's lock covers a whole file, so it would shut out SQLite on Windows and macOS.

use std::fs::File;
use std::io;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Shared,
    Exclusive,
}

/// Waits until no other handle's lock is in the way.
pub(crate) fn lock(file: &File, bytes: Range<i64>, mode: Mode) -> io::Result<()> {
    loop {
        match system::lock(file, &bytes, mode, true) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// Returns false if another handle's lock is in the way.
pub(crate) fn try_lock(file: &File, bytes: Range<i64>, mode: Mode) -> io::Result<bool> {
    match system::lock(file, &bytes, mode, false) {
        Err(error) if system::is_conflict(&error) => Ok(false),
        result => result.map(|()| true),
    }
}

/// `bytes` must be just the range that was locked.
pub(crate) fn unlock(file: &File, bytes: Range<i64>) {
    // If this fails, closing the handle ends the lock.
    let _ = system::unlock(file, &bytes);
}

#[cfg(unix)]
mod system {
    use std::os::fd::AsRawFd;

    use super::*;

    /// The BSDs have only locks that belong to a process, which do not tell its handles apart.
    const SET_AND_WAIT: [libc::c_int; 2] = cfg_select! {
        any(target_os = "linux", target_os = "android", target_os = "illumos", target_vendor = "apple") => {
            [libc::F_OFD_SETLK, libc::F_OFD_SETLKW]
        }
        _ => { [libc::F_SETLK, libc::F_SETLKW] }
    };

    pub(super) fn lock(file: &File, bytes: &Range<i64>, mode: Mode, waits: bool) -> io::Result<()> {
        let kind = match mode {
            Mode::Shared => libc::F_RDLCK,
            Mode::Exclusive => libc::F_WRLCK,
        };
        set(file, bytes, kind as _, waits)
    }

    pub(super) fn unlock(file: &File, bytes: &Range<i64>) -> io::Result<()> {
        set(file, bytes, libc::F_UNLCK as _, false)
    }

    pub(super) fn is_conflict(error: &io::Error) -> bool {
        matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES))
    }

    fn set(file: &File, bytes: &Range<i64>, kind: libc::c_short, waits: bool) -> io::Result<()> {
        // SAFETY: `flock` holds only integers, so zero is a value of each field.
        let mut request: libc::flock = unsafe { std::mem::zeroed() };
        request.l_type = kind;
        request.l_whence = libc::SEEK_SET as _;
        request.l_start = bytes.start as _;
        request.l_len = (bytes.end - bytes.start) as _;
        let command = SET_AND_WAIT[usize::from(waits)];
        // SAFETY: The descriptor is open while `file` is borrowed. These commands read one `flock`
        // and keep no pointer to it.
        match unsafe { libc::fcntl(file.as_raw_fd(), command, &raw const request) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::{
        LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, UnlockFileEx,
    };
    use windows_sys::Win32::System::IO::{OVERLAPPED, OVERLAPPED_0_0};

    use super::*;

    pub(super) fn lock(file: &File, bytes: &Range<i64>, mode: Mode, waits: bool) -> io::Result<()> {
        let flags = LOCKFILE_EXCLUSIVE_LOCK * u32::from(mode == Mode::Exclusive)
            + LOCKFILE_FAIL_IMMEDIATELY * u32::from(!waits);
        let (mut start, length) = place(bytes);
        // SAFETY: The handle is open while `file` is borrowed. It is synchronous, so the call is done
        // with `start` when it returns.
        check(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, length, 0, &raw mut start) })
    }

    pub(super) fn unlock(file: &File, bytes: &Range<i64>) -> io::Result<()> {
        let (mut start, length) = place(bytes);
        // SAFETY: As in `lock`.
        check(unsafe { UnlockFileEx(file.as_raw_handle(), 0, length, 0, &raw mut start) })
    }

    pub(super) fn is_conflict(error: &io::Error) -> bool {
        error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32)
    }

    /// These locks also stop reads and writes, so they lie far past the end of any file.
    fn place(bytes: &Range<i64>) -> (OVERLAPPED, u32) {
        let mut start = OVERLAPPED::default();
        start.Anonymous.Anonymous = OVERLAPPED_0_0 {
            Offset: bytes.start as u32,
            OffsetHigh: 1 << 30,
        };
        (start, (bytes.end - bytes.start) as u32)
    }

    fn check(succeeded: i32) -> io::Result<()> {
        match succeeded {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }
}
