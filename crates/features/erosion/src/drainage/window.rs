//! The hollows of routed land, and routing on a window that local edits have changed.

use std::collections::BTreeMap;

use talweg_fields::{Domain, Grid};

use super::{Boundary, Drainage, OUTLET, order};
use crate::smooth::blurred;

/// Water stands this steeply in a hollow that has been filled, so that it still knows its way across.
const FILLED_SLOPE: f32 = 0.0005;

/// A hollow, filled to where it spills. Samples are indices into the window.
pub struct Pond {
    pub samples: Vec<usize>,
    /// The dry sample that the pond spills over.
    pub spill: usize,
    pub level_meters: f32,
    pub depth_meters: f32,
}

impl Drainage {
    /// Routes even rain over a window, all of whose sides are outlets.
    pub(crate) fn over(domain: &Domain, heights: &Grid, sea_level_meters: Option<f32>) -> Self {
        let mut drainage = Self::within(domain, Boundary::default());
        drainage.route(heights, sea_level_meters, None, 0);
        drainage
    }

    /// The hollows of the `heights` that were routed, however shallow.
    pub(crate) fn ponds(&self, heights: &Grid) -> Vec<Pond> {
        let heights = heights.values();
        let mut spills: Vec<_> = (0..heights.len()).collect();
        let mut ponds = BTreeMap::new();
        for sample in self.order.iter().rev().map(|&sample| sample as usize) {
            let spill = spills[self.receiver(sample)];
            let level_meters = heights[spill];
            if level_meters > heights[sample] {
                spills[sample] = spill;
                let pond =
                    ponds.entry(spill).or_insert(Pond { samples: Vec::new(), spill, level_meters, depth_meters: 0.0 });
                pond.samples.push(sample);
                pond.depth_meters = pond.depth_meters.max(level_meters - heights[sample]);
            }
        }
        ponds.into_values().collect()
    }

    /// `heights`, with the chosen samples raised until they fall toward their receivers.
    pub(crate) fn filled(&self, heights: &Grid, is_chosen: &[bool]) -> Grid {
        let least_drop_meters = FILLED_SLOPE * self.domain.cell_meters().min_element();
        let mut filled = heights.clone();
        let values = filled.values_mut();
        for sample in self.order.iter().rev().map(|&sample| sample as usize).filter(|&sample| is_chosen[sample]) {
            values[sample] = values[sample].max(values[self.receiver(sample)] + least_drop_meters);
        }
        filled
    }

    /// Half fills each hollow of at most `most_samples`, and cuts a way out of it.
    pub(crate) fn drain_hollows(&self, heights: &mut Grid, most_samples: usize) {
        let least_drop_meters = FILLED_SLOPE * self.domain.cell_meters().min_element() / 4.0;
        let mut is_lake = vec![false; heights.values().len()];
        let mut is_cut = vec![false; heights.values().len()];
        for pond in self.ponds(heights) {
            for &sample in &pond.samples {
                let height = &mut heights.values_mut()[sample];
                if pond.samples.len() > most_samples {
                    is_lake[sample] = true;
                } else {
                    *height = height.midpoint(pond.level_meters);
                    is_cut[sample] = true;
                }
            }
        }
        let mut cuts = heights.clone();
        let lowered = cuts.values_mut();
        for sample in self.order.iter().map(|&sample| sample as usize) {
            let receiver = self.receiver(sample);
            let highest = lowered[sample] - least_drop_meters;
            if is_cut[sample] && !is_lake[receiver] && receiver != sample && lowered[receiver] > highest {
                lowered[receiver] = highest;
                is_cut[receiver] = true;
            }
        }
        cuts.merge(heights, |lowered, height| height - lowered);
        // A cut gets banks, or it would be a slot one sample wide.
        cuts.merge(&blurred(cuts.clone(), 1), f32::max);
        heights.merge(&cuts, |height, cut| height - cut);
    }

    /// The `flow` of the whole map's unedited land on a window, changed for the `edited` heights there. Streams enter
    /// the window as they did.
    pub(crate) fn rerouted(
        domain: &Domain,
        unedited: &Grid,
        edited: &Grid,
        flow: &Grid,
        sea_level_meters: Option<f32>,
    ) -> Grid {
        let mut before = Self::over(domain, unedited, sea_level_meters);
        before.boundary.inflows = before.inflows_for(flow).into();
        order::accumulate(&mut before, None);
        let mut after = Self::within(domain, before.boundary.clone());
        after.route(edited, sea_level_meters, None, 0);

        let [before, after] = [before, after].map(Self::into_areas);
        let region = domain.region();
        // Where the water is as it was, so are its bits. The window's own sides lack what flows along them.
        Grid::from_fn(domain.dims(), |x, y| {
            let is_same = (after.at(x, y) - before.at(x, y)).abs() <= 1e-5 * before.at(x, y);
            if is_same || region.inset_of(x, y) == 0 { flow.at(x, y) } else { after.at(x, y) }
        })
    }

    /// What each sample next to the window's sides has in `flow`, beyond the rain on it and what drains to it from within.
    fn inflows_for(&self, flow: &Grid) -> Vec<(usize, f32)> {
        let mut unexplained = flow.clone();
        for sample in (0..self.headings.len()).filter(|&sample| self.headings[sample] != OUTLET) {
            unexplained.values_mut()[self.receiver(sample)] -= flow.values()[sample];
        }
        let map = self.domain.map;
        let sample_area = map.size_meters.element_product() / map.dims.samples() as f32;
        let region = self.domain.region();
        let columns = region.dims().columns;
        let ring = (0..self.headings.len()).filter(|sample| region.inset_of(sample % columns, sample / columns) == 1);
        let inflows = ring.map(|sample| (sample, (unexplained.values()[sample] / sample_area - 1.0).round()));
        inflows.filter(|(_, samples)| *samples > 0.0).collect()
    }
}
