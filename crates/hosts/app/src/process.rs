//! Starting and ending the process in ways that are safe for graphics drivers.

use std::io::{self, Write};

/// Gives `XDG_RUNTIME_DIR` a value if it lacks one. Must be called before any thread starts.
///
/// Mesa asks Wayland which GPU to prefer, and Wayland's library prints an error if it has no folder to look in. The
/// user's home folder gives the same answer quietly, and some builds of Mesa also keep memory there.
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

/// Closes the console that Windows gives a program started from Explorer, and returns whether it did. A console that is
/// shared with a shell stays open.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the buffer is as long as the count that is passed with it")]
pub fn close_own_console() -> bool {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    let mut processes = [0; 2];
    unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 && FreeConsole() != 0 }
}

#[cfg(not(windows))]
pub fn close_own_console() -> bool {
    false
}

/// Exits without running the libraries' exit handlers, which would tear down a driver that threads are still using.
pub fn exit_at_once(code: i32) -> ! {
    signal_hook::low_level::exit(code)
}

/// Exits with an error after a write to standard output has failed, since a script would take silence for success.
pub fn exit_without_output(cause: &io::Error) -> ! {
    // A reader that has closed its pipe needs no message.
    if cause.kind() != io::ErrorKind::BrokenPipe {
        _ = writeln!(io::stderr(), "talweg: error: cannot write to standard output: {cause}");
    }
    exit_at_once(1)
}
