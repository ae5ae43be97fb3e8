//! The water at the sides of a part of the map, as the routing of a coarser and wider grid has it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use talweg_fields::{Grid, Region};

/// In coarse cells from a part's side. A stream has entered once it is past the second, and has left once it is within the
/// first. The gap keeps one that wanders along the side from being counted again and again.
const INSETS_CELLS: [f32; 2] = [1.5, 5.0];

/// A routing, reduced to what finer parts need of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CoarseRouting {
    pub(super) region: Region,
    pub(super) receivers: Vec<u32>,
    pub(super) discharge: Grid,
    /// For each wet sample of a lake, in order: its index, the lake's level, and the sample that the lake spills over.
    pub(super) lakes: Vec<(u32, f32, u32)>,
    /// Of the whole map.
    pub(super) relief_meters: f32,
}

/// By the index of a sample. The whole map has nothing beyond it.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// Streams that enter, in units of one sample's rain.
    pub(super) inflows: Arc<[(usize, f32)]>,
    /// Where a side cuts through a lake, the level up to which it holds the water in.
    pub(super) dams: Arc<[(usize, f32)]>,
    pub(super) relief_meters: Option<f32>,
}

impl CoarseRouting {
    pub fn size_bytes(&self) -> usize {
        2 * self.discharge.size_bytes() + size_of_val(&*self.lakes)
    }

    pub fn boundary_of(&self, part: Region) -> Boundary {
        let own = self.region.window;
        let scale = part.map.cells() / self.region.map.cells();
        let place_of = |sample: usize| {
            let coarse =
                glam::vec2((sample % own.dims.columns) as f32, (sample / own.dims.columns) as f32) + own.corner();
            (coarse * scale).round() - part.window.corner()
        };
        let inset_cells = |sample: usize| match place_of(sample) {
            place if place.min(part.dims().cells() - place).min_element() < 0.0 => -1.0,
            place => part.inset_of(place.x as usize, place.y as usize) as f32 / scale.max_element(),
        };
        let downstream = |sample: &usize| Some(self.receivers[*sample] as usize).filter(|next| next != sample);

        let around = part.covered_on(self.region.map).with_halo(1).window.samples();
        let held = around.filter(|(column, row)| own.columns().contains(column) && own.rows().contains(row));
        let outside =
            held.map(|(column, row)| own.index_of(column, row)).filter(|&sample| inset_cells(sample) < INSETS_CELLS[0]);
        let inflow = |source: usize| {
            let mut course = std::iter::successors(downstream(&source), downstream)
                .take_while(|&own| inset_cells(own) >= INSETS_CELLS[0]);
            let entry = place_of(course.find(|&own| inset_cells(own) >= INSETS_CELLS[1])?);
            Some((
                entry.y as usize * part.dims().columns + entry.x as usize,
                self.discharge.values()[source] * scale.element_product(),
            ))
        };

        let dam = |(column, row): (usize, usize)| {
            let coarse = (glam::vec2(column as f32, row as f32) + part.window.corner()) / scale - own.corner();
            let corners = [coarse.floor(), coarse.ceil()]
                .map(|corner| corner.clamp(glam::Vec2::ZERO, own.dims.cells()).as_uvec2());
            let samples = (0..4).map(|corner| corners[corner / 2].y * own.dims.columns as u32 + corners[corner % 2].x);
            let mut wet = samples.filter_map(|sample| self.lakes.binary_search_by_key(&sample, |lake| lake.0).ok());
            let (_, level, spill) = self.lakes[wet.next()?];
            // A lake whose own outlet is in sight must leave by that.
            let is_outlet_within = inset_cells(spill as usize) >= INSETS_CELLS[1];
            Some((row * part.dims().columns + column, level + if is_outlet_within { self.relief_meters } else { 0.0 }))
        };
        let columns = part.dims().columns;
        let rows = part.dims().rows;
        let sides = (0..columns)
            .flat_map(|x| [(x, 0), (x, rows - 1)])
            .chain((0..rows).flat_map(|y| [(0, y), (columns - 1, y)]));
        Boundary {
            inflows: outside.filter_map(inflow).collect(),
            dams: sides.filter(|&(column, row)| part.inset_of(column, row) == 0).filter_map(dam).collect(),
            relief_meters: Some(self.relief_meters),
        }
    }
}
