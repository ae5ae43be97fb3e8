//! Finding the checkout that the program runs in.

use std::path::Path;

use talweg_shader::Library;

/// Uses the checkout's files if this program lies in the checkout that built it. A copy that was installed elsewhere
/// must not change when the checkout does.
pub fn locate_library() -> Library {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).and_then(|root| dunce::canonicalize(root).ok());
    let program = std::env::current_exe().and_then(dunce::canonicalize).unwrap_or_default();
    match root {
        Some(root) if program.starts_with(&root) && root.join("shaders").is_dir() => Library::in_checkout(&root),
        _ => Library::EMBEDDED,
    }
}
