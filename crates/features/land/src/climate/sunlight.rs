//! `sunlight`

use glam::{Vec3, Vec3Swizzles};
use talweg_core::Bits;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HEIGHT};
use talweg_graph::{Access, Checkpoint, Fields, Job, Operator, Reach, Result};

use super::{SUNLIGHT, coarse_land};

/// The sun's declination in winter, in spring and autumn, and in summer.
const DECLINATIONS_DEGREES: [f32; 3] = [-20.0, 0.0, 20.0];
const HOURS: usize = 12;
/// The share of light that gets through the air from straight above.
const CLEARNESS: f32 = 0.8;
/// The share of level ground's light that comes from the whole sky.
const SKY_SHARE: f32 = 0.25;
const SHADOW_STEPS: i32 = 9;

#[derive(Hash)]
pub struct Sunlight {
    pub latitude_degrees: Bits<f32>,
}

/// The sum of the beams that reach each coarse sample, which a finer slope then faces more or less.
struct BeamSums([Grid; 3]);

impl Checkpoint for BeamSums {}

impl Sunlight {
    /// Vectors toward the sun at moments through the year. Each vector's length is the strength of the light.
    fn beams(&self) -> Vec<Vec3> {
        let latitude = talweg_exact::direction(self.latitude_degrees.0.to_radians());
        let beam = |declination: f32, hour: usize| {
            let tilt = talweg_exact::direction(declination.to_radians());
            let hour_angle = talweg_exact::direction((hour as f32 + 0.5) / HOURS as f32 * std::f32::consts::TAU);
            let up = latitude.y * tilt.y + latitude.x * tilt.x * hour_angle.x;
            let south = latitude.y * tilt.x * hour_angle.x - latitude.x * tilt.y;
            (up > 0.02).then(|| Vec3::new(-tilt.x * hour_angle.y, up, south) * CLEARNESS.exact_powf(1.0 / up))
        };
        DECLINATIONS_DEGREES
            .into_iter()
            .flat_map(|declination| (0..HOURS).filter_map(move |hour| beam(declination, hour)))
            .collect()
    }

    fn sums(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<BeamSums> {
        let (land, cell) = coarse_land(domain, fields, 257)?;
        let beams = self.beams();
        let on_level_ground: f32 = beams.iter().map(|beam| beam.y).sum();
        let mut sums = [(); 3].map(|()| Grid::zeros(land.dims()));
        for beam in beams {
            job.cancel.check()?;
            let heading = beam.xz().normalize_or_zero();
            let rise = beam.y / beam.xz().length().max(1e-9);
            let distances: Vec<_> =
                (0..SHADOW_STEPS).map(|step| 1.5 * cell.max_element() * 1.7_f32.exact_powi(step)).collect();
            let is_lit = Grid::from_fn(land.dims(), |column, row| {
                let height = land.at(column, row);
                let uv = land.dims().uv_of(column, row);
                let is_clear = |&meters: &f32| {
                    land.sample(uv + heading * meters / domain.map.size_meters) <= height + rise * meters
                };
                f32::from(land.normal(column, row, cell).dot(beam) > 0.0 && distances.iter().all(is_clear))
            });
            for (sum, part) in sums.iter_mut().zip((beam / on_level_ground).to_array()) {
                sum.merge(&is_lit, |sum, is_lit| sum + is_lit * part);
            }
        }
        Ok(BeamSums(sums))
    }
}

impl Operator for Sunlight {
    fn access(&self) -> Access {
        Access::reading([HEIGHT], Reach::Samples(1)).writing(SUNLIGHT).looking_further()
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let sums = fields.of_overview(|domain, fields| self.sums(domain, fields, job))?;
        let heights = fields.read(&HEIGHT)?;
        let sunlight = Grid::from_fn(domain.dims(), |column, row| {
            let normal = heights.normal(column, row, domain.cell_meters());
            let uv = domain.map.dims.uv_of(domain.window.first_column + column, domain.window.first_row + row);
            let direct = normal.dot(Vec3::from(sums.0.each_ref().map(|sum| sum.sample(uv)))).max(0.0);
            SKY_SHARE * normal.y.midpoint(1.0) + (1.0 - SKY_SHARE) * direct
        });
        fields.write(SUNLIGHT, sunlight);
        Ok(())
    }
}
