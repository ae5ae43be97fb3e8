//! What the editor remembers from one run to the next: where its panes are, and the scenes that it had open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const MAX_RECENT: usize = 8;
/// The least window width for a dock on each side. Below it, they would leave the picture under half the window.
const TWO_SIDES_POINTS: f32 = 1600.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Pane {
    Viewport,
    Outliner,
    Inspector,
    Code,
    Plots,
    Map,
}

/// A part of the window. The panes in a dock are its tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Dock {
    Left,
    Middle,
    Bottom,
    UpperRight,
    LowerRight,
    /// Each floating pane has a window of its own.
    Floating,
    /// `Left` in a wide window, and `LowerRight` in a narrow one.
    Side,
}

impl Pane {
    pub(crate) const ALL: [Self; 6] =
        [Self::Viewport, Self::Outliner, Self::Inspector, Self::Code, Self::Plots, Self::Map];

    /// The pane's default dock, and whether it starts open.
    fn usual_place(self) -> (Dock, bool) {
        match self {
            Self::Viewport => (Dock::Middle, true),
            Self::Outliner => (Dock::UpperRight, true),
            Self::Inspector => (Dock::LowerRight, true),
            Self::Code | Self::Map => (Dock::Side, false),
            Self::Plots => (Dock::Bottom, false),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub window_points: [f32; 2],
    pub(crate) right_points: f32,
    pub(crate) upper_right_points: f32,
    pub(crate) left_points: f32,
    pub(crate) bottom_points: f32,
    /// `right_points` and `upper_right_points` while the code is in front of the inspector.
    pub(crate) right_with_code_points: f32,
    pub(crate) above_code_points: f32,
    #[serde(skip)]
    is_wide: bool,
    /// For each pane that has been moved, opened or closed: its dock, and whether it is open.
    places: BTreeMap<Pane, (Dock, bool)>,
    /// The tab that was last chosen in each dock.
    fronts: BTreeMap<Dock, Pane>,
    /// The corner and size of each floating pane.
    pub(crate) windows: BTreeMap<Pane, [f32; 4]>,
    /// The scenes that were opened lately, newest first.
    pub(crate) recent_scenes: Vec<PathBuf>,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            window_points: [1280.0, 720.0],
            right_points: 330.0,
            upper_right_points: 290.0,
            left_points: 460.0,
            bottom_points: 204.0,
            right_with_code_points: 480.0,
            above_code_points: 180.0,
            is_wide: false,
            places: BTreeMap::new(),
            fronts: BTreeMap::new(),
            windows: BTreeMap::new(),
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

    pub(crate) fn fit_to(&mut self, window_width_points: f32) {
        self.is_wide = window_width_points >= TWO_SIDES_POINTS;
    }

    /// A pane's dock, which may be `Side`, and whether the pane is open.
    fn stored_place_of(&self, pane: Pane) -> (Dock, bool) {
        match self.places.get(&pane) {
            Some(&place) if pane != Pane::Viewport => place,
            _ => pane.usual_place(),
        }
    }

    fn place_of(&self, pane: Pane) -> (Dock, bool) {
        match self.stored_place_of(pane) {
            (Dock::Side, is_open) if self.is_wide => (Dock::Left, is_open),
            (Dock::Side, is_open) => (Dock::LowerRight, is_open),
            place => place,
        }
    }

    pub(crate) fn tabs_of(&self, dock: Dock) -> Vec<Pane> {
        Pane::ALL.into_iter().filter(|&pane| self.place_of(pane) == (dock, true)).collect()
    }

    pub(crate) fn front_of(&self, dock: Dock) -> Option<Pane> {
        let tabs = self.tabs_of(dock);
        self.fronts.get(&dock).filter(|front| tabs.contains(front)).or(tabs.first()).copied()
    }

    pub fn shows(&self, pane: Pane) -> bool {
        let (dock, is_open) = self.place_of(pane);
        is_open && (dock == Dock::Floating || self.front_of(dock) == Some(pane))
    }

    /// Opens a pane, and brings it to the front.
    pub fn reveal(&mut self, pane: Pane) {
        self.move_to(pane, self.stored_place_of(pane).0);
    }

    /// Brings a pane to the front of its dock, unless it has been closed.
    pub(crate) fn raise(&mut self, pane: Pane) {
        let (_, is_open) = self.place_of(pane);
        if is_open {
            self.reveal(pane);
        }
    }

    pub(crate) fn move_to(&mut self, pane: Pane, dock: Dock) {
        self.places.insert(pane, (dock, true));
        self.fronts.insert(self.place_of(pane).0, pane);
    }

    pub(crate) fn close(&mut self, pane: Pane) {
        self.places.insert(pane, (self.stored_place_of(pane).0, false));
    }

    pub(crate) fn toggle(&mut self, pane: Pane) {
        if self.shows(pane) { self.close(pane) } else { self.reveal(pane) }
    }

    pub(crate) fn reset_panes(&mut self) {
        self.places.clear();
        self.fronts.clear();
        self.windows.clear();
    }
}
