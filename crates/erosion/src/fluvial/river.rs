//! One step of stream power: a sample falls toward the one it drains to, faster the more water passes through it.
//!
//! The step is implicit (Braun and Willett 2013), so it is stable however long it is.

use rayon::prelude::*;
use talweg_core::{Dims, Grid, Lattice};

use crate::drainage::{Drainage, OUTLET};

/// Filled hollows keep this slope, so that water still knows the way across them.
const PLAIN_SLOPE: f32 = 0.002;

pub struct Rivers {
    pub(super) drainage: Drainage,
    cell_meters: f32,
    sea_level_meters: Option<f32>,
}

pub struct Cut<'a> {
    /// The cells that a slope retreats by in this step, where it drains one sample.
    pub pull: f32,
    pub most_samples_drained: f32,
    /// The share of a hollow's depth that silts up.
    pub fill_share: f32,
    /// Metres that the land rises first.
    pub rise: Option<&'a Grid>,
    pub softness: Option<&'a Grid>,
}

impl Rivers {
    pub fn new(lattice: Lattice, sea_level_meters: Option<f32>) -> Self {
        Self { drainage: Drainage::new(lattice), cell_meters: lattice.cell_meters().min_element(), sea_level_meters }
    }

    pub fn route(&mut self, heights: &Grid, rain: Option<&Grid>, seed: u32) {
        self.drainage.route(heights, self.sea_level_meters, rain, seed);
    }

    /// Uses up the last routing.
    pub fn cut(&mut self, heights: &mut Grid, cut: &Cut) {
        let edge = edge_samples(heights.dims());
        let inner_before: Vec<f32> = edge.iter().map(|&(_, inner)| heights.values()[inner]).collect();
        self.prepare(heights, cut);

        let Drainage { order, headings, neighbours, discharge: kept, .. } = &self.drainage;
        let (heights, kept) = (heights.values_mut(), kept.values());
        let (sea_level, least_drop) = (self.sea_level_meters.unwrap_or(f32::MIN), PLAIN_SLOPE * self.cell_meters);
        for &sample in order.iter().rev() {
            let sample = sample as usize;
            let floor = heights[neighbours.receiver(sample, headings[sample])].max(sea_level) + least_drop;
            let (height, kept) = (heights[sample], kept[sample]);
            let fill = if kept < 1.0 { cut.fill_share } else { 0.0 };
            heights[sample] = height + (floor - height) * if height > floor { 1.0 - kept } else { fill };
        }

        // The edge goes along with the land inside it, or it would stand as a rim. Where a river leaves, it holds
        // instead, or the river would sink without end.
        for ((sample, inner), before) in edge.into_iter().zip(inner_before) {
            let (height, change) = (heights[sample], heights[inner] - before);
            let holding = height + change * kept[inner].powf(super::tune("HOLD", 0, &[1.0]) / cut.pull.max(1e-6) * 0.5);
            let lowest = (height + change).max(heights[inner]).min(holding);
            heights[sample] = if height <= sea_level {
                height
            } else if change < 0.0 {
                lowest
            } else {
                holding
            };
        }
    }

    /// Raises the land, and replaces each sample's discharge by the share of its drop that it will keep.
    fn prepare(&mut self, heights: &mut Grid, cut: &Cut) {
        let pulls = self.drainage.distances_meters().map(|distance| cut.pull * self.cell_meters / distance);
        let Drainage { headings, discharge, .. } = &mut self.drainage;
        let columns = heights.dims().columns;
        let ones = vec![1.0; columns];
        discharge.par_rows_mut().zip(heights.par_rows_mut()).for_each(|((row, discharge), (_, heights))| {
            let headings = &headings[row * columns..][..columns];
            let softness = cut.softness.map_or(&ones[..], |softness| softness.row(row));
            for (discharge, softness) in discharge.iter_mut().zip(softness) {
                // The power 7/16 is close to the 0.45 of real rivers, and takes only square roots.
                let root = discharge.clamp(1e-20, cut.most_samples_drained).sqrt();
                *discharge = softness * root / root.sqrt().sqrt().sqrt();
            }
            for (power, &heading) in discharge.iter_mut().zip(headings) {
                *power = if heading == OUTLET { 1.0 } else { 1.0 / (1.0 + *power * pulls[usize::from(heading & 15)]) };
            }
            for rise in cut.rise.iter().map(|rise| rise.row(row)) {
                for (((height, rise), softness), &heading) in heights.iter_mut().zip(rise).zip(softness).zip(headings) {
                    *height += if heading == OUTLET { 0.0 } else { rise * softness };
                }
            }
        });
    }
}

/// Each sample on the edge, with the nearest one that is not.
fn edge_samples(Dims { columns, rows }: Dims) -> Vec<(usize, usize)> {
    let north_and_south = (0..columns).flat_map(|x| [(x, 0), (x, rows - 1)]);
    let west_and_east = (1..rows - 1).flat_map(|y| [(0, y), (columns - 1, y)]);
    let pair = |(x, y): (usize, usize)| (y * columns + x, y.clamp(1, rows - 2) * columns + x.clamp(1, columns - 2));
    north_and_south.chain(west_and_east).map(pair).collect()
}
