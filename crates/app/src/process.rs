//! Starting and ending the process in ways that graphics drivers put up with.

use std::io::{self, Write};

/// Mesa asks Wayland which GPU to prefer, and Wayland's library prints an error if it has no folder to look in. The user's
/// own gives the same answer quietly, and some builds of Mesa also keep memory there. This must come before any thread starts.
pub fn silence_wayland_probe() {
    const NAME: &str = "XDG_RUNTIME_DIR";
    if cfg!(target_os = "linux")
        && !std::env::var_os(NAME).is_some_and(|folder| std::path::Path::new(&folder).is_absolute())
    {
        #[expect(unsafe_code, reason = "there is no other thread yet to read the environment")]
        unsafe {
            std::env::set_var(NAME, dirs::home_dir().unwrap_or("/dev/null".into()));
        }
    }
}

/// Windows gives a console to a program that is started from Explorer. One that a shell shares is kept. Returns whether it closed.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the list has room for as many as it says")]
pub fn close_own_console() -> bool {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    let mut processes = [0; 2];
    unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 && FreeConsole() != 0 }
}

#[cfg(not(windows))]
pub fn close_own_console() -> bool {
    false
}

/// Skips the libraries' exit handlers, which would take a driver apart under the threads that are still in it.
pub fn exit_at_once(code: i32) -> ! {
    signal_hook::low_level::exit(code)
}

/// For when standard output fails, since a script would take silence for success.
pub fn exit_without_output(cause: &io::Error) -> ! {
    // A reader that has closed its pipe needs no telling.
    if cause.kind() != io::ErrorKind::BrokenPipe {
        _ = writeln!(io::stderr(), "talweg: error: cannot write to standard output: {cause}");
    }
    exit_at_once(1)
}
