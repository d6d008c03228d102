//! The signals that would end the process.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::{io, ptr};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

/// A shell starts a script's background jobs with SIGINT ignored, and the script may still send it.
const ALWAYS: [Signal; 2] = [Signal::SIGINT, Signal::SIGTERM];

/// A parent that has these ignored, as `nohup` does SIGHUP, wants the program to go on.
const UNLESS_IGNORED: [Signal; 6] = [
    Signal::SIGHUP,
    Signal::SIGQUIT,
    Signal::SIGALRM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
    Signal::SIGXCPU,
];

pub(super) fn catch() -> io::Result<()> {
    let handler = SigHandler::Handler(on_signal);
    let action = SigAction::new(handler, SaFlags::SA_RESTART, SigSet::empty());
    for signal in ALWAYS.into_iter().chain(UNLESS_IGNORED) {
        if ALWAYS.contains(&signal) || !is_ignored(signal)? {
            // SAFETY: the handler only stores to an atomic.
            unsafe { sigaction(signal, &action) }?;
        }
    }
    Ok(())
}

extern "C" fn on_signal(_: c_int) {
    super::note_request();
}

fn is_ignored(signal: Signal) -> io::Result<bool> {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action the call only writes the present one, and zeros are valid in any
    // field that it leaves.
    let action = unsafe {
        Errno::result(libc::sigaction(
            signal as c_int,
            ptr::null(),
            action.as_mut_ptr(),
        ))?;
        action.assume_init()
    };
    Ok(action.sa_sigaction == libc::SIG_IGN)
}
