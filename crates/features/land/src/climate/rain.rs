//! `rain` and `rainfall`: air drops its water as the land lifts it, and is dry where it sinks again.

use glam::Vec2;
use talweg_core::Bits;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HEIGHT};
use talweg_graph::{Access, Fields, Global, Job, Operator, Reach, Result};

use super::{RAIN, RAINFALL, altitudes, coarse_land};
use crate::climate::Climate;

/// A rise of this much multiplies the rain by e.
const LIFT_METERS: f32 = 1100.0;
/// A fall of this much behind a range divides the rain by e.
const SHADOW_METERS: f32 = 900.0;
/// The blur of the land, as a share of the terrain's width. Air feels only the broad shape of the land.
const SMOOTHING: f32 = 0.025;
/// One step upwind, as a share of the terrain's width.
const STRIDE: f32 = 0.025;
const STRIDES: u8 = 24;
/// The rise is taken over this many strides.
const LIFT_STRIDES: f32 = 5.0;

#[derive(Hash)]
pub struct Rain {
    pub climate: Option<Climate>,
    pub downwind: Bits<Vec2>,
}

impl Operator for Rain {
    fn access(&self) -> Access {
        Access::reading([HEIGHT], Reach::Overview).with_global(Global::SeaLevel).writing(RAIN).writing(RAINFALL)
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let Climate { rainfall_mm, shadow, .. } = self.climate.clone().unwrap_or_default();
        let (land, cell) = coarse_land(domain, fields, 129)?;
        let size = domain.map.size_meters;
        let land = altitudes(&land, land.range(), self.climate.as_ref(), job.globals.sea_level_meters)
            .gaussian_blurred(SMOOTHING * size.max_element(), cell);
        let stride = self.downwind.0 * STRIDE * size.max_element() / size;
        let wetness = Grid::from_fn(land.dims(), |column, row| {
            let upwind =
                |strides: f32| land.sample(land.dims().uv_of(column, row) - stride * strides) - land.at(column, row);
            // The air takes up water again as it goes.
            let barrier = |strides: u8| upwind(strides.into()) * (1.0 - 0.5 * f32::from(strides) / f32::from(STRIDES));
            let sheltering = (1..=STRIDES).map(barrier).fold(0.0, f32::max);
            (shadow * ((-upwind(LIFT_STRIDES)).max(0.0) / LIFT_METERS - sheltering / SHADOW_METERS))
                .clamp(-4.0, 2.0)
                .exact_exp()
        });
        for (id, scale) in [(RAIN, wetness.range().1.recip()), (RAINFALL, rainfall_mm / wetness.mean() as f32)] {
            fields.write(id, wetness.map(|wetness| wetness * scale).resample_linear(domain.dims()));
        }
        Ok(())
    }
}
