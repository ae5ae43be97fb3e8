//! One step of stream power: a sample falls toward the one it drains to, faster the more water passes through it.
//!
//! The step is implicit (Braun and Willett 2013), so it is stable however long it is.

use rayon::prelude::*;
use talweg_fields::{Grid, Lattice, vectorised};

use crate::drainage::{Drainage, OUTLET};
use crate::smooth::blurred;

/// Rivers cut down to this slope and hollows fill up to it, so that water always knows the way across a plain.
pub const PLAIN_SLOPE: f32 = 0.004;
/// A river that drains this share of the map has a bed of full depth.
pub(super) const MAIN_RIVER_SHARE: f32 = 0.003;

pub struct Rivers {
    pub(super) drainage: Drainage,
    cell_meters: f32,
    /// The unit of depths: a cell's width, made smaller on gentle land.
    pub(super) depth_unit_meters: f32,
    pub(super) sea_level_meters: Option<f32>,
}

pub struct Cut<'a> {
    /// The cells that a slope retreats by in this step, where it drains one sample.
    pub pull: f32,
    pub most_samples_drained: f32,
    /// The share of a hollow's depth that silts up.
    pub fill_share: f32,
    /// A factor on `pull` for each sample, from the hardness mask.
    pub softness: Option<&'a Grid>,
    /// A factor on `pull` for each sample, from the unevenness of the rock.
    pub grain: Option<&'a Grid>,
}

impl Rivers {
    /// `steepness` runs from 0 for level land to 1 for mountains.
    pub fn new(lattice: Lattice, sea_level_meters: Option<f32>, steepness: f32) -> Self {
        Self::of(Drainage::new(lattice), sea_level_meters, steepness)
    }

    pub(super) fn of(drainage: Drainage, sea_level_meters: Option<f32>, steepness: f32) -> Self {
        let cell_meters = drainage.domain.cell_meters().min_element();
        Self { drainage, cell_meters, depth_unit_meters: steepness * cell_meters, sea_level_meters }
    }

    pub fn route(&mut self, heights: &Grid, rain: Option<&Grid>, seed: u32) {
        self.drainage.route(heights, self.sea_level_meters, rain, seed);
    }

    pub(super) fn discharge(&self) -> &Grid {
        &self.drainage.discharge
    }

    /// Wears each sill `share` of the way down to the floor of the hollow that spills over it. Only filling hollows
    /// would bury the lowlands that the designer drew.
    pub(super) fn breach(&self, heights: &mut Grid, softness: Option<&Grid>, share: f32) {
        if share == 0.0 {
            return;
        }
        let mut sills = self.sills(heights, softness, share);
        sills.merge(heights, |sill, height| height - sill);
        *heights = sills;
    }

    /// How far `breach` lowers each sample.
    fn sills(&self, heights: &Grid, softness: Option<&Grid>, share: f32) -> Grid {
        let sea_level = self.sea_level_meters.unwrap_or(f32::MIN);
        let mut grid = heights.clone();
        self.drainage.carry_downstream(&mut grid, f32::min);
        grid.par_rows_mut().for_each(|(row, lowest_upstream)| {
            let softness = softness.map(|softness| softness.row(row));
            let row_values = heights.row(row).iter().zip(self.discharge().row(row));
            for (column, (floor, (height, discharge))) in lowest_upstream.iter_mut().zip(row_values).enumerate() {
                let share = share * discharge.min(1.0) * softness.map_or(1.0, |softness| softness[column]);
                *floor = share * (height - floor.max(sea_level)).max(0.0);
            }
        });
        grid
    }

    /// Applies the river beds to `grid`: `combine` takes each value and the depth of the bed there. Beds deepen
    /// downstream, so cutting them makes no hollow.
    pub(super) fn apply_beds(
        &self,
        grid: &mut Grid,
        softness: Option<&Grid>,
        deepest_cells: f32,
        combine: impl Fn(f32, f32) -> f32 + Sync,
    ) {
        let main_river = MAIN_RIVER_SHARE * self.drainage.domain.map.dims.samples() as f32;
        grid.par_rows_mut().for_each(|(row, values)| {
            let softness = softness.map(|softness| softness.row(row));
            for (column, (value, discharge)) in values.iter_mut().zip(self.discharge().row(row)).enumerate() {
                let depth = deepest_cells * self.depth_unit_meters * (discharge / main_river).min(1.0);
                *value = combine(*value, softness.map_or(depth, |softness| depth * softness[column]));
            }
        });
    }

    /// Cuts through what dams a river, gives it a bed, and fills what hollows are left. The cuts are blurred, since a channel
    /// that is one sample wide turns into a string of beads on the next level.
    pub(super) fn drain(
        &mut self,
        heights: &mut Grid,
        rain: Option<&Grid>,
        softness: Option<&Grid>,
        share: f32,
        bed_cells: f32,
        seed: u32,
    ) {
        self.route(heights, rain, seed);
        let mut depths = self.sills(heights, softness, share);
        depths.merge(heights, |sill, height| height - (height - sill));
        self.apply_beds(&mut depths, softness, share * bed_cells, |breach, bed| breach + bed);
        let mut depths = blurred(depths, 2);
        if let Some(softness) = softness {
            depths.merge(softness, |depth, softness| depth * (8.0 * softness).min(1.0));
        }
        let sea_level = self.sea_level_meters.unwrap_or(f32::MIN);
        // The factor of 2.4 makes up for the depth that the blur takes from a cut that is one sample wide.
        heights.merge(&depths, |height, depth| height - (2.4 * depth).min(0.9 * (height - sea_level).max(0.0)));
        drop(depths);

        self.route(heights, rain, seed);
        self.cut(heights, &Cut { pull: 1e-6, most_samples_drained: 1.0, fill_share: share, softness, grain: None });
    }

    /// Takes one step of stream power along the last routing.
    pub fn cut(&self, heights: &mut Grid, cut: &Cut) {
        let mut pulls = self.drainage.distances_meters().map(|distance| cut.pull * self.cell_meters / distance);
        pulls[usize::from(OUTLET)] = 0.0;
        let sea_level = self.sea_level_meters.unwrap_or(f32::MIN);
        let least_drop = PLAIN_SLOPE * self.depth_unit_meters;
        let drainage = &self.drainage;
        // The share of its drop that each sample will lose.
        let shares = |first: usize, values: &mut [f32]| vectorised!(find_shares(values, drainage, &pulls, cut, first));
        drainage.solve_upstream(heights, shares, |_, height, below, cut_share| {
            let floor = below.max(sea_level) + least_drop;
            // Ground that cannot be cut is not buried either.
            let fill_share = if cut_share > 0.0 { cut.fill_share } else { 0.0 };
            height + (floor - height) * std::hint::select_unpredictable(height > floor, cut_share, fill_share)
        });
    }
}

#[inline(always)]
fn find_shares(values: &mut [f32], drainage: &Drainage, pulls: &[f32; 16], cut: &Cut, first: usize) {
    for (value, heading) in values.iter_mut().zip(&drainage.headings[first..]) {
        *value = pulls[usize::from(heading & 15)];
    }
    for (value, discharge) in values.iter_mut().zip(&drainage.discharge.values()[first..]) {
        // The power 7/16 is close to the 0.45 of real rivers, and takes only square roots.
        let root = discharge.min(cut.most_samples_drained).sqrt();
        *value = *value * root / root.sqrt().sqrt().sqrt().max(1e-20);
    }
    for factors in [cut.softness, cut.grain].into_iter().flatten() {
        for (power, factor) in values.iter_mut().zip(&factors.values()[first..]) {
            *power *= factor;
        }
    }
    for power in values {
        *power /= 1.0 + *power;
    }
}
