//! Windows refuses to read, replace or remove a file while another program has it open in a way that forbids that.

use std::io;
use std::time::Duration;

const TRIES: u32 = 30;
const PAUSE: Duration = Duration::from_millis(50);
/// Windows error codes for a file in use: access denied (which a rename gets), a sharing violation, a lock violation,
/// and a file that is mapped into memory.
const IN_USE: [i32; 4] = [5, 32, 33, 1224];

/// Retries `operation` while its file is in use, for 1.5 s, which outlasts an engine's import or a virus scan.
pub fn when_free<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let is_in_use =
        |error: &io::Error| cfg!(windows) && error.raw_os_error().is_some_and(|code| IN_USE.contains(&code));
    for _ in 0..TRIES {
        match operation() {
            Err(error) if is_in_use(&error) => std::thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
    Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program has it open, or it is protected"))
}
