//! The editor's own files: the remembered layout, autosaves and drafts.

use std::path::PathBuf;

use talweg_platform::disk;
use talweg_ui::Layout;

pub fn autosaves() -> PathBuf {
    disk::data_folder().join("autosaves")
}

pub fn drafts() -> PathBuf {
    disk::data_folder().join("drafts")
}

pub fn presets() -> PathBuf {
    disk::config_folder().join("presets")
}

/// The saved layout, or else the default. The layout is only a convenience, so errors in its file are ignored.
pub fn read_layout() -> Layout {
    let bytes = disk::read_at_most(&disk::config_folder().join("layout.ron"), 1 << 20).unwrap_or_default();
    ron::de::from_bytes(&bytes).unwrap_or_default()
}

pub fn write_layout(layout: &Layout) {
    if let Ok(text) = ron::ser::to_string_pretty(layout, Default::default()) {
        _ = disk::write_bytes(&disk::config_folder().join("layout.ron"), text.as_bytes());
    }
}
