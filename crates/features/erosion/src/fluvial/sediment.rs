//! Rivers' loads, and the fans and flood plains that they become.
//!
//! A river lays down a share of what it carries at every sample, in proportion to its load over its discharge (Davy
//! and Lague 2009). Where it is steep it cuts that away again; where it is not, its bed rises until it spills sideways.

use talweg_core::Cancelled;
use talweg_fields::{Dims, Grid};

use super::{Rivers, Schedule};
use crate::drainage::OUTLET;
use crate::{PassContext, thermal};

/// Samples that are added to every discharge, so that hillsides keep little of what they shed.
const MIN_SAMPLES_DRAINED: f32 = 8.0;
const FAN_SLOPE: f32 = 0.03;
/// Sediment this many cells deep runs freely. A thinner layer is held by the rock under it.
const LOOSE_CELLS: f32 = 0.1;

pub struct Load {
    /// What each sample lost in the last step.
    shed_meters: Grid,
    heights_before: Grid,
}

impl Load {
    pub fn new(dims: Dims) -> Self {
        Self { shed_meters: Grid::zeros(dims), heights_before: Grid::zeros(dims) }
    }

    pub fn lay_down(&mut self, rivers: &Rivers, heights: &mut Grid, softness: Option<&Grid>, share: f32) {
        self.heights_before.values_mut().copy_from_slice(heights.values());
        let drainage = &rivers.drainage;
        let loads = self.shed_meters.values_mut();
        let heights = heights.values_mut();
        for sample in
            drainage.order.iter().map(|&sample| sample as usize).filter(|&sample| drainage.headings[sample] != OUTLET)
        {
            let load = loads[sample].max(0.0);
            let share = share * softness.map_or(1.0, |softness| softness.values()[sample]);
            heights[sample] += share * load / (drainage.discharge.values()[sample] + MIN_SAMPLES_DRAINED);
            loads[drainage.receiver(sample)] += load;
        }
    }

    /// Takes all that has been lost since `lay_down` as the next step's load.
    pub fn take_up(&mut self, heights: &Grid) {
        std::mem::swap(&mut self.shed_meters, &mut self.heights_before);
        self.shed_meters.merge(heights, |before, after| before - after);
    }
}

/// Lets loose sediment run out to a gentle slope.
pub fn spread(
    heights: &mut Grid,
    bedrock: &Grid,
    softness: Option<&Grid>,
    schedule: &Schedule,
    context: &PassContext,
) -> Result<(), Cancelled> {
    let loose_meters = (LOOSE_CELLS * schedule.steepness * context.domain.cell_meters().min_element()).max(1e-20);
    let mut looseness = heights.clone();
    looseness.merge(bedrock, |height, rock| ((height - rock) / loose_meters).clamp(0.0, 1.0));
    if let Some(softness) = softness {
        looseness.merge(softness, |looseness, softness| looseness * softness);
    }
    thermal::relax_on_cpu(
        heights,
        Some(&looseness),
        &thermal::Step::new(&context.domain, FAN_SLOPE * schedule.steepness, schedule.maturity),
        2,
        &context.cancel,
    )
}
