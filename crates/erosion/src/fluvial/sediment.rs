//! Rivers' loads, and the fans and flood plains that they become.
//!
//! A river lays down a share of what it carries at every sample, in proportion to its load over its discharge (Davy
//! and Lague 2009). Where it is steep it cuts that away again; where it is not, its bed rises until it spills sideways.

use talweg_core::{Cancelled, Dims, Grid};

use super::tune;
use crate::drainage::{Drainage, OUTLET};
use crate::{Site, thermal};

/// Metres that each sample lost in the last step, waiting to be carried off.
pub struct Load(Grid);

impl Load {
    pub fn new(dims: Dims) -> Self {
        Self(Grid::zeros(dims))
    }

    pub fn take_up(&mut self, lost: Grid) {
        self.0 = lost;
    }

    pub fn lay_down(&mut self, drainage: &Drainage, heights: &mut Grid, softness: Option<&Grid>, share: f32) {
        let (loads, heights, discharge) = (self.0.values_mut(), heights.values_mut(), drainage.discharge.values());
        let least = tune("LEASTQ", 0, &[8.0]);
        for sample in drainage.order.iter().map(|&sample| sample as usize) {
            if drainage.headings[sample] != OUTLET {
                let load = loads[sample].max(0.0);
                let is_soft = softness.map_or(1.0, |softness| softness.values()[sample]);
                heights[sample] += is_soft * share * load / (discharge[sample] + least);
                loads[drainage.receiver(sample)] += load;
            }
        }
    }
}

/// Lets loose sediment run out to a gentle slope.
pub fn spread(
    heights: &mut Grid,
    bedrock: &Grid,
    softness: Option<&Grid>,
    site: &Site,
    index: usize,
) -> Result<(), Cancelled> {
    let depth = tune("LOOSE", index, &[0.1]) * site.lattice.cell_meters().min_element();
    let mut looseness = heights.clone();
    looseness.merge(bedrock, |height, rock| ((height - rock) / depth).clamp(0.0, 1.0));
    softness.iter().for_each(|softness| looseness.merge(softness, |looseness, softness| looseness * softness));
    let step = thermal::Step::new(site.lattice, tune("FAN", index, &[0.02]), 1.0);
    thermal::relax_on_cpu(heights, Some(&looseness), &step, tune("SPREAD", index, &[2.0]) as usize, &site.cancel)
}
