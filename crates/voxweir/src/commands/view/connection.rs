//! Outlives the connection to an X server, whose loss Xlib answers by ending the process.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

/// Set by Xlib's handler, on whichever thread next uses the connection.
static IS_LOST: AtomicBool = AtomicBool::new(false);

type Display = *mut c_void;
type SetErrorHandler = unsafe extern "C" fn(extern "C" fn(Display) -> c_int) -> *mut c_void;
type SetExitHandler =
    unsafe extern "C" fn(Display, extern "C" fn(Display, *mut c_void), *mut c_void);

pub(super) fn is_lost() -> bool {
    IS_LOST.load(Ordering::Relaxed)
}

/// From now on, Xlib's calls fail once the connection has, and [`is_lost`] says so. Other window
/// systems do not end the process, and need nothing.
///
/// # Errors
/// If libX11 is older than 1.7, and so always ends the process.
pub(super) fn survive_loss(display: &impl HasDisplayHandle) -> Result<(), libloading::Error> {
    let Ok(RawDisplayHandle::Xlib(handle)) = display.display_handle().map(|it| it.as_raw()) else {
        return Ok(());
    };
    // SAFETY: winit has loaded this library and never unloads it, the types are those of Xlib.h, and
    // the display is open.
    unsafe {
        let xlib = Library::new("libX11.so.6").or_else(|_| Library::new("libX11.so"))?;
        let set_exit_handler = xlib.get::<SetExitHandler>(b"XSetIOErrorExitHandler")?;
        let set_error_handler = xlib.get::<SetErrorHandler>(b"XSetIOErrorHandler")?;
        if let Some(display) = handle.display {
            // By default each of the two exits.
            set_exit_handler(display.as_ptr(), stay, std::ptr::null_mut());
            set_error_handler(note_loss);
        }
    }
    Ok(())
}

extern "C" fn note_loss(_: Display) -> c_int {
    IS_LOST.store(true, Ordering::Relaxed);
    0
}

extern "C" fn stay(_: Display, _: *mut c_void) {}
