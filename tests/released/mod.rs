//! What has been released, and so may not change: each scene's land, the flags, and the keys of all JSON.
//!
//! The files in `frozen/` are only ever added to. A test that fails leaves what it found in the target folder, to compare.

mod interface;
mod land;

use crate::support::root;

fn frozen(path: &str) -> std::io::Result<String> {
    std::fs::read_to_string(root().join("tests/frozen").join(path))
}

/// Writes `found` to the target folder. Returns the path and the result of the write, for a failure's message.
fn leave_for_comparison(name: &str, found: &str) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    format!("{path} ({:?})", std::fs::write(&path, found))
}
