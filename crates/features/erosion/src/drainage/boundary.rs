//! The water at the sides of a part of the map, as the routing of a coarser and wider grid has it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use talweg_fields::{Grid, Region, Window};

/// A stream has left a part once it is within this many coarse cells of the part's side.
const EXIT_INSET_CELLS: f32 = 1.5;
/// A stream has entered a part once it is this many coarse cells from the part's side. The gap from `EXIT_INSET_CELLS`
/// keeps a stream that wanders along the side from being counted again and again.
const ENTRY_INSET_CELLS: f32 = 5.0;

/// A routing, reduced to what finer parts need of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CoarseRouting {
    pub(super) region: Region,
    pub(super) receivers: Vec<u32>,
    pub(super) discharge: Grid,
    /// For each wet sample of a lake, in order: its index, the lake's level, and the sample that the lake spills over.
    pub(super) lakes: Vec<(u32, f32, u32)>,
    pub(super) sink: Option<usize>,
    /// The relief of the whole map.
    pub(super) relief_meters: f32,
}

/// What the water beyond a part of the map does to the part, listed by sample index. It is empty for the whole map.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// Streams that enter, in units of one sample's rain.
    pub(super) inflows: Arc<[(usize, f32)]>,
    /// The samples where a side cuts through a lake, each with the level up to which it holds the water in.
    pub(super) dams: Arc<[(usize, f32)]>,
    /// The samples among which the map's sink lies, if it lies in the part.
    pub(super) around_sink: Option<Window>,
    pub(super) relief_meters: Option<f32>,
}

impl CoarseRouting {
    pub fn size_bytes(&self) -> usize {
        2 * self.discharge.size_bytes() + size_of_val(&*self.lakes)
    }

    pub fn boundary_of(&self, part: Region) -> Boundary {
        let coarse_window = self.region.window;
        let scale = part.map.cells() / self.region.map.cells();
        let place_of = |sample: usize| {
            let coarse =
                glam::vec2((sample % coarse_window.dims.columns) as f32, (sample / coarse_window.dims.columns) as f32)
                    + coarse_window.corner();
            (coarse * scale).round() - part.window.corner()
        };
        let inset_cells = |sample: usize| match place_of(sample) {
            place if place.min(part.dims().cells() - place).min_element() < 0.0 => -1.0,
            place => part.inset_of(place.x as usize, place.y as usize) as f32 / scale.max_element(),
        };
        let downstream = |sample: &usize| Some(self.receivers[*sample] as usize).filter(|next| next != sample);

        let around = part.covered_on(self.region.map).with_halo(1).window.samples();
        let held = around
            .filter(|(column, row)| coarse_window.columns().contains(column) && coarse_window.rows().contains(row));
        let outside = held
            .map(|(column, row)| coarse_window.index_of(column, row))
            .filter(|&sample| inset_cells(sample) < EXIT_INSET_CELLS);
        let inflow = |source: usize| {
            let mut course = std::iter::successors(downstream(&source), downstream)
                .take_while(|&sample| inset_cells(sample) >= EXIT_INSET_CELLS);
            let entry = place_of(course.find(|&sample| inset_cells(sample) >= ENTRY_INSET_CELLS)?);
            Some((
                entry.y as usize * part.dims().columns + entry.x as usize,
                self.discharge.values()[source] * scale.element_product(),
            ))
        };

        let dam = |(column, row): (usize, usize)| {
            let coarse =
                (glam::vec2(column as f32, row as f32) + part.window.corner()) / scale - coarse_window.corner();
            let corners = [coarse.floor(), coarse.ceil()]
                .map(|corner| corner.clamp(glam::Vec2::ZERO, coarse_window.dims.cells()).as_uvec2());
            let samples =
                (0..4).map(|corner| corners[corner / 2].y * coarse_window.dims.columns as u32 + corners[corner % 2].x);
            let mut wet = samples.filter_map(|sample| self.lakes.binary_search_by_key(&sample, |lake| lake.0).ok());
            let (_, level, spill) = self.lakes[wet.next()?];
            // A lake whose outlet lies within the part must leave by that outlet, so its dam is too high to spill over.
            let is_outlet_within = inset_cells(spill as usize) >= ENTRY_INSET_CELLS;
            Some((row * part.dims().columns + column, level + if is_outlet_within { self.relief_meters } else { 0.0 }))
        };
        let columns = part.dims().columns;
        let rows = part.dims().rows;
        let sides = (0..columns)
            .flat_map(|x| [(x, 0), (x, rows - 1)])
            .chain((0..rows).flat_map(|y| [(0, y), (columns - 1, y)]));
        let around_sink = self.sink.filter(|&sink| inset_cells(sink) >= EXIT_INSET_CELLS).map(|sink| {
            let [first, last] = [-scale, scale]
                .map(|way| (place_of(sink) + way).clamp(glam::Vec2::ZERO, part.dims().cells()).as_usizevec2());
            Window::spanning(first.x..last.x + 1, first.y..last.y + 1)
        });
        Boundary {
            around_sink,
            inflows: outside.filter_map(inflow).collect(),
            dams: sides.filter(|&(column, row)| part.inset_of(column, row) == 0).filter_map(dam).collect(),
            relief_meters: Some(self.relief_meters),
        }
    }
}
