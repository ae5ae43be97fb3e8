//! What the editor remembers from one run to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const MAX_RECENT: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub window_points: [f32; 2],
    pub(crate) inspector_points: f32,
    pub(crate) outliner_points: f32,
    pub(crate) code_points: f32,
    pub(crate) plots_points: f32,
    pub shows_code: bool,
    pub(crate) shows_plots: bool,
    /// Newest first.
    pub(crate) recent_scenes: Vec<PathBuf>,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            window_points: [1280.0, 720.0],
            inspector_points: 330.0,
            outliner_points: 290.0,
            code_points: 460.0,
            plots_points: 180.0,
            shows_code: false,
            shows_plots: false,
            recent_scenes: Vec::new(),
        }
    }
}

impl Layout {
    pub fn note_recent(&mut self, scene: &Path) {
        self.recent_scenes.retain(|other| other != scene);
        self.recent_scenes.insert(0, scene.to_owned());
        self.recent_scenes.truncate(MAX_RECENT);
    }
}
