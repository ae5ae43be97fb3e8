//! The editor's own files: the remembered layout, autosaves and drafts.

use std::path::PathBuf;

use talweg_desktop::disk;
use talweg_ui::Layout;

fn within(folder: Option<PathBuf>, name: &str) -> PathBuf {
    folder.unwrap_or_else(std::env::temp_dir).join("talweg").join(name)
}

pub fn autosaves() -> PathBuf {
    within(dirs::data_local_dir(), "autosaves")
}

pub fn drafts() -> PathBuf {
    within(dirs::data_local_dir(), "drafts")
}

pub fn presets() -> PathBuf {
    within(dirs::config_dir(), "presets")
}

/// The saved layout, or else the default. The layout is only a convenience, so errors in its file are ignored.
pub fn read_layout() -> Layout {
    let bytes = disk::read_at_most(&within(dirs::config_dir(), "layout.ron"), 1 << 20).unwrap_or_default();
    ron::de::from_bytes(&bytes).unwrap_or_default()
}

pub fn write_layout(layout: &Layout) {
    if let Ok(text) = ron::ser::to_string_pretty(layout, Default::default()) {
        _ = disk::write_bytes(&within(dirs::config_dir(), "layout.ron"), text.as_bytes());
    }
}
