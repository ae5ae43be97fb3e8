//! `occlusion`

use glam::Vec2;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HEIGHT, Scale};
use talweg_graph::{Access, Fields, Job, Reach, Result, derived_field};

/// In a tile, land that is further off than this many of the overview's cells is seen on the overview.
const NEAR_CELLS: usize = 4;
/// The halo that `Reach::Far(NEAR_CELLS)` gives a tile. Land between that and `NEAR_CELLS` is not seen.
const HALO_SAMPLES: u32 = 48;

derived_field! {
    /// The share of the sky that other land leaves open, beyond what a sample's own slope hides.
    OCCLUSION as "occlusion", "", Scale::Fixed(0.0, 1.0);
    Access::reading([HEIGHT], Reach::Far(NEAR_CELLS)) => openness
}

fn openness(domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Grid> {
    const HEADINGS: usize = 12;
    const STEPS: i32 = 10;
    let dims = domain.dims();
    let cell = domain.cell_meters();
    let heights = fields.read(&HEIGHT)?;
    let overview = fields.overview(&HEIGHT)?;
    let map = domain.map.dims;
    let near_samples = if domain.is_whole() {
        u32::MAX
    } else {
        (NEAR_CELLS * map.longer_side() / overview.dims().longer_side()) as u32
    };
    let growth = (0.15 * map.cells().max_element()).max(2.0).exact_powf(1.0 / STEPS as f32);
    // Each heading's offsets in samples, with the inverse of their lengths in metres.
    let rays: [_; HEADINGS] = std::array::from_fn(|index| {
        let heading = talweg_exact::direction((index as f32 + 0.3) * std::f32::consts::TAU / HEADINGS as f32);
        let offset = |step: i32| (heading * 1.5 * growth.exact_powf(step as f32 + 0.5 * (index % 2) as f32)).round();
        let is_seen = |offset: &Vec2| !(HALO_SAMPLES + 1..=near_samples).contains(&(offset.abs().max_element() as u32));
        let offsets = (0..STEPS).map(offset).filter(|offset| domain.is_whole() || is_seen(offset));
        offsets.map(|offset| (offset.as_ivec2(), (offset * cell).length_recip())).collect::<Vec<_>>()
    });
    let sine = |slope: f32| slope / (1.0 + slope * slope).sqrt();
    let cancel = job.cancel;
    let open = Grid::from_fn(dims, |column, row| {
        if cancel.check().is_err() {
            return 0.0;
        }
        let height = heights.at(column, row);
        let (gradient, _) = heights.gradient_and_curvature(column, row, cell);
        let hidden = |ray: &Vec<(glam::IVec2, f32)>| {
            let beyond_tangent = ray.iter().map(|&(offset, per_meter)| {
                let x = column.wrapping_add_signed(offset.x as isize);
                let y = row.wrapping_add_signed(offset.y as isize);
                let tangent = (gradient.dot(offset.as_vec2() * cell) * per_meter).max(0.0);
                let seen =
                    if x < dims.columns && y < dims.rows && offset.abs().max_element().unsigned_abs() <= near_samples {
                        (heights.at(x, y) - height) * per_meter
                    } else {
                        let uv = (domain.window.corner() + Vec2::new(column as f32, row as f32) + offset.as_vec2())
                            / map.cells();
                        if map.wraps || uv == uv.clamp(Vec2::ZERO, Vec2::ONE) {
                            (overview.sample(uv) - height) * per_meter
                        } else {
                            0.0
                        }
                    };
                (seen - tangent, tangent)
            });
            let (excess, tangent) =
                beyond_tangent.fold((0.0, 0.0), |most, next| if next.0 > most.0 { next } else { most });
            sine(tangent + excess) - sine(tangent)
        };
        (1.0 - 1.6 * rays.iter().map(hidden).sum::<f32>() / HEADINGS as f32).max(0.0)
    });
    cancel.check()?;
    Ok(open)
}
