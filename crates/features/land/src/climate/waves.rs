//! `shore` and `waves`

use glam::Vec2;
use talweg_core::Bits;
use talweg_fields::{Domain, Grid, HEIGHT, Scale};
use talweg_graph::{Access, Fields, Global, Job, Operator, Reach, Result, derived_field};

use super::{WAVES, coarse_land};
use crate::far;

derived_field! {
    /// The distance to the edge of the sea: above 0 on the water, and below 0 on land.
    SHORE as "shore", "m", Scale::Signed;
    Access::reading([HEIGHT], far::REACH).with_global(Global::SeaLevel) => shore
}

const HEADINGS: usize = 16;
/// Waves are fully grown after this many cells of open water.
const FETCH_CELLS: u8 = 40;
/// The weight of waves from any direction. Waves that come with the wind have up to 1 more.
const SWELL: f32 = 0.6;

fn shore(domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Grid> {
    far::distances(domain, fields, &|domain, fields| distances_to_shore(domain, fields, job))
}

fn distances_to_shore(domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Grid> {
    let heights = fields.read(&HEIGHT)?;
    let cell = domain.cell_meters();
    let level = job.globals.sea_level_meters.unwrap_or(f32::MIN);
    let half_cell = cell.min_element() / 2.0;
    let mut distances = heights.distances_to(|height| height > level, cell);
    distances.merge(&heights.distances_to(|height| height <= level, cell), |to_land, to_sea| {
        if to_land > 0.0 { to_land - half_cell } else { half_cell - to_sea }
    });
    // The edge runs between samples, in steps that would show in every cliff.
    Ok(distances.gaussian_blurred(2.0 * half_cell, cell))
}

#[derive(Hash)]
pub struct Waves {
    pub downwind: Bits<Vec2>,
}

impl Operator for Waves {
    fn access(&self) -> Access {
        Access::reading([HEIGHT], Reach::Overview).with_global(Global::SeaLevel).writing(WAVES)
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let (land, cell) = coarse_land(domain, fields, 129)?;
        let level = job.globals.sea_level_meters.unwrap_or(f32::MIN);
        let rays: [_; HEADINGS] = std::array::from_fn(|index| {
            let heading = talweg_exact::direction((index as f32 + 0.5) * std::f32::consts::TAU / HEADINGS as f32);
            (heading * cell.max_element() / domain.map.size_meters, SWELL + (-heading.dot(self.downwind.0)).max(0.0))
        });
        let total: f32 = rays.iter().map(|(_, weight)| weight).sum();
        let mut offshore = land.distances_to(|height| height > level, cell);
        offshore.merge(&land, |meters, height| f32::from(height <= level && meters < 2.5 * cell.max_element()));
        let fetches = Grid::from_fn(land.dims(), |column, row| {
            let fetch = |&(stride, weight): &(Vec2, f32)| {
                let is_open =
                    |&cells: &u8| land.sample(land.dims().uv_of(column, row) + stride * f32::from(cells)) <= level;
                weight * (1..=FETCH_CELLS).take_while(is_open).count() as f32 / f32::from(FETCH_CELLS)
            };
            if offshore.at(column, row) > 0.0 { rays.iter().map(fetch).sum::<f32>() / total } else { 0.0 }
        });
        // Each place takes the mean of the shore near it or, if there is none, of the shore further off.
        let spread = |grid: &Grid| {
            let mut near = grid.gaussian_blurred(1.5 * cell.max_element(), cell);
            near.merge(&grid.gaussian_blurred(6.0 * cell.max_element(), cell), |near, far| near + 0.02 * far);
            near
        };
        let mut waves = spread(&fetches);
        waves.merge(&spread(&offshore), |sum, weight| sum / weight.max(1e-6));
        fields.write(WAVES, waves.resample_smooth(domain.dims()));
        Ok(())
    }
}
