//! Windows of finer land that a picture shows in place of the whole map's.

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_fields::{DEPOSIT, Dims, FLOW, HEIGHT, LAKE, Land, RIVER_WATER, Region, Window, WindowExtent};
use talweg_graph::BuildRequest;
use talweg_render::CLOSE_UP_REACH_CELLS;

/// Each close-up has this many times finer cells than the one around it.
const RATIO: usize = 4;
/// The cells along a close-up, and the steps in which it follows the eye. It always holds all that is drawn of it.
const SIDE_CELLS: usize = 768;
const STEP_CELLS: usize = 128;
const FINEST_CELL_METERS: f32 = 0.06;
/// There are no close-ups while the eye is higher above the land than this share of the terrain's size.
const HIGHEST_EYE_SHARE: f32 = 0.125;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CloseUp {
    pub region: Region,
    /// Whether it is drawn only around the eye, fading out with distance, and not whole.
    pub follows_eye: bool,
}

impl CloseUp {
    /// The close-ups that an eye calls for, coarsest first. There are never more than 11, whatever the terrain.
    pub fn around_eye(eye: Vec3, land: &Land) -> Vec<Self> {
        let size_meters = land.lattice.size_meters;
        let clearance_meters = (eye.y - land.ground_at(eye.xz()).y).abs();
        let outside_meters = (eye.xz().abs() - size_meters / 2.0).max(Vec2::ZERO).length();
        let distance_meters = clearance_meters.max(outside_meters);
        // A close-up is built a little before any of it shows.
        let is_wanted = |map: &Dims| {
            let cell_meters = (size_meters / map.cells()).max_element();
            cell_meters >= FINEST_CELL_METERS && 1.25 * CLOSE_UP_REACH_CELLS * cell_meters > distance_meters
        };
        let maps =
            finer_maps(land.lattice.dims).filter(|_| distance_meters < HIGHEST_EYE_SHARE * size_meters.max_element());
        let around = |map| Self { region: region_around(eye.xz() / size_meters + 0.5, map), follows_eye: true };
        maps.take_while(is_wanted).map(around).collect()
    }

    /// One window, and coarser ones around it that lead up to the map's grid of `dims`.
    pub fn leading_to(region: Region, dims: Dims) -> Vec<Self> {
        let uv = (region.window.corner() + region.dims().cells() / 2.0) / region.map.cells();
        let coarser = finer_maps(dims).take_while(|map| 2 * map.longer_side() <= region.map.longer_side() + 1);
        let regions = coarser.map(|map| region_around(uv, map)).chain([region]);
        regions.map(|region| Self { region, follows_eye: false }).collect()
    }

    /// The build of the fields that are drawn of the close-up.
    pub(crate) fn build_from(self, whole: &BuildRequest) -> BuildRequest {
        let drawn = [HEIGHT, FLOW, DEPOSIT, LAKE, RIVER_WATER[0].clone()];
        let targets = drawn.into_iter().filter(|id| whole.targets.contains(id)).collect();
        BuildRequest { domain: whole.domain.on_region(self.region), targets, ..whole.clone() }
    }
}

fn finer_maps(dims: Dims) -> impl Iterator<Item = Dims> {
    let finer = |dims: &Dims| Some(Dims::new(RATIO * (dims.columns - 1) + 1, RATIO * (dims.rows - 1) + 1));
    std::iter::successors(finer(&dims), finer)
        .take_while(|map| map.longer_side() <= WindowExtent::MAX_MAP_CELLS as usize + 1)
}

fn region_around(uv: Vec2, map: Dims) -> Region {
    let [columns, rows] = [0, 1].map(|axis| {
        let cells = map.along(axis) - 1;
        let middle = (f64::from(uv[axis]) * cells as f64 / STEP_CELLS as f64).round() as usize * STEP_CELLS;
        let first = middle.saturating_sub(SIDE_CELLS / 2).min(cells.saturating_sub(SIDE_CELLS));
        first..cells.min(first + SIDE_CELLS) + 1
    });
    Region { map, window: Window::spanning(columns, rows) }
}
