//! Ctrl-C, a closed console, and the end of the user's session.
//!
//! After the last two, Windows ends the process as soon as the handler returns. So the handler
//! never does: the process ends when the main thread has saved.

use std::{io, ptr, thread};

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, TRUE, WPARAM};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DefWindowProcW, DispatchMessageW, GetMessageW, MSG, RegisterClassW,
    WM_ENDSESSION, WNDCLASSW,
};
use windows_sys::core::{BOOL, w};

pub(super) fn catch() -> io::Result<()> {
    // SAFETY: the handler has the right signature, and may run on any thread.
    if unsafe { SetConsoleCtrlHandler(Some(on_console_event), TRUE) } == 0 {
        return Err(io::Error::last_os_error());
    }
    let listener = thread::Builder::new().name("session".to_owned());
    listener.spawn(listen_to_the_session).map(drop)
}

/// Runs on a thread that Windows makes for it.
extern "system" fn on_console_event(event: u32) -> BOOL {
    super::note_request();
    if !matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
        wait_for_exit();
    }
    TRUE
}

/// A program that can open windows is told of a log-off or a shutdown only through a window, and
/// winit passes neither on. This one is never shown.
fn listen_to_the_session() {
    let class = WNDCLASSW {
        lpfnWndProc: Some(on_window_message),
        lpszClassName: w!("Voxweir session"),
        ..WNDCLASSW::default()
    };
    let (name, none) = (class.lpszClassName, ptr::null_mut());
    let mut message = MSG::default();
    // SAFETY: the name is static, the null handles are optional, and `message` outlives each call.
    unsafe {
        RegisterClassW(&class);
        let window = CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, none, none, none, none);
        while !window.is_null() && GetMessageW(&mut message, window, 0, 0) > 0 {
            DispatchMessageW(&message);
        }
    }
}

unsafe extern "system" fn on_window_message(
    window: HWND,
    message: u32,
    first: WPARAM,
    second: LPARAM,
) -> LRESULT {
    // Zero means that the user has called the shutdown off.
    if message == WM_ENDSESSION && first != 0 {
        super::note_request();
        wait_for_exit();
    }
    // SAFETY: the arguments are those that Windows gave.
    unsafe { DefWindowProcW(window, message, first, second) }
}

fn wait_for_exit() -> ! {
    loop {
        thread::park();
    }
}
