//! A heightmap as it lies on the terrain.

use std::sync::Arc;

use glam::{DAffine2, DVec2, Vec2};
use talweg_core::{CancelFlag, Cancelled, Diagnostic, Keyed};
use talweg_fields::{Dims, Domain, Grid, Interpolation, Region, Window};
use talweg_scene::components::Heightmap;

use crate::Heights;

/// No more of a survey than this is read at once. It is wide, since many files are stored in whole rows.
const MAX_WINDOW: Dims = Dims::new(8192, 512);

/// Heights in metres, and where they lie.
#[derive(Clone, Hash)]
pub struct PlacedHeightmap {
    pub dem: Keyed<Arc<Heights>>,
    /// The heightmap's settings, with `size_meters` filled in.
    pub settings: Heightmap,
}

/// How far outside a heightmap a sample may lie, as a share of its extent, so that rounding drops none on its edge.
const EDGE_TOLERANCE: f64 = 1e-6;

impl PlacedHeightmap {
    /// Gives the place on the heightmap of a column and row of `domain`, if they lie on it.
    pub fn uv_of_samples(&self, domain: &Domain) -> impl Fn(usize, usize) -> Option<DVec2> + Sync + use<> {
        let uv_from_sample = self.uv_from_sample(domain);
        let window = domain.window;
        move |column, row| {
            let sample = DVec2::new((window.first_column + column) as f64, (window.first_row + row) as f64);
            let uv = uv_from_sample.transform_point2(sample);
            let is_inside = uv.min(1.0 - uv).min_element() >= -EDGE_TOLERANCE;
            is_inside.then_some(uv)
        }
    }

    /// The height at each sample of `domain`, or NaN for samples that lie off the heightmap.
    pub fn sampled<E: From<Diagnostic> + From<Cancelled>>(
        &self,
        domain: &Domain,
        how: Interpolation,
        cancel: &CancelFlag,
    ) -> Result<Grid, E> {
        let uv_of = self.uv_of_samples(domain);
        let dims = self.dem.dims();
        let sample = |values: &Grid, region: Region, part: Window| {
            Grid::from_fn(part.dims, |column, row| {
                uv_of(part.first_column + column, part.first_row + row)
                    .map_or(f32::NAN, |uv| values.sample_within(region, uv, how))
            })
        };
        let Some(survey) = &self.dem.survey else {
            return Ok(sample(&self.dem.values, self.dem.region, Window::whole(domain.dims())));
        };
        let survey_from_sample = DAffine2::from_scale(dims.cells().as_dvec2())
            * self.uv_from_sample(domain)
            * DAffine2::from_translation(domain.window.corner().as_dvec2());
        let mut heights = Grid::from_fn(domain.dims(), |_, _| f32::NAN);
        let mut parts = vec![Window::whole(domain.dims())];
        while let Some(part) = parts.pop() {
            cancel.check()?;
            let Some(window) = window_under(part, survey_from_sample, dims) else { continue };
            match (0..2).find(|&axis| window.dims.along(1 - axis) > MAX_WINDOW.along(1 - axis)) {
                Some(other_axis) => parts.extend(halves(part, survey_from_sample.matrix2.row(1 - other_axis))),
                None => {
                    let values = survey.read(window)?.map(|value| (f64::from(value) * self.dem.unit_meters) as f32);
                    heights
                        .merge_within(part, &sample(&values, Region { map: dims, window }, part), |_, height| height);
                }
            }
        }
        Ok(heights)
    }

    fn uv_from_sample(&self, domain: &Domain) -> DAffine2 {
        self.uv_from_map_uv(domain) * DAffine2::from_scale(domain.map.dims.cells().as_dvec2().recip())
    }

    /// From a place on the map to the same place on the heightmap, each from 0 to 1.
    pub fn uv_from_map_uv(&self, domain: &Domain) -> DAffine2 {
        let position_from_uv = |size: Vec2, turn_degrees: f32, middle: Vec2| {
            let turn_radians = f64::from(turn_degrees).to_radians();
            talweg_exact::placement(size.as_dvec2(), turn_radians, middle.as_dvec2())
                * DAffine2::from_translation(DVec2::splat(-0.5))
        };
        let Heightmap { size_meters, rotation_degrees, position_meters, .. } = self.settings;
        position_from_uv(size_meters, rotation_degrees, position_meters).inverse()
            * position_from_uv(domain.map.size_meters, 0.0, domain.offset_meters)
    }
}

/// The window of a survey of `dims` that is needed to interpolate at the samples of `part`, if they overlap it.
fn window_under(part: Window, survey_from_sample: DAffine2, dims: Dims) -> Option<Window> {
    let half = part.dims.cells().as_dvec2() / 2.0;
    let middle = survey_from_sample.transform_point2(part.corner().as_dvec2() + half);
    let reach = survey_from_sample.matrix2.abs() * half + 4.0;
    let [columns, rows] = [0, 1].map(|axis| (middle - reach)[axis] as usize..(middle + reach + 1.0)[axis] as usize);
    Window::spanning(columns, rows).overlap(Window::whole(dims))
}

/// Halves `part` across the side that spans more of the survey, given the survey samples in `steps` for one column and
/// one row. The first half comes last, so that it is popped first.
fn halves(part: Window, steps: DVec2) -> [Window; 2] {
    let lengths = steps.abs() * part.dims.cells().as_dvec2();
    let columns = part.columns();
    let rows = part.rows();
    let halved = |span: std::ops::Range<usize>| {
        [span.start.midpoint(span.end)..span.end, span.start..span.start.midpoint(span.end)]
    };
    if lengths.x > lengths.y {
        halved(columns).map(|columns| Window::spanning(columns, rows.clone()))
    } else {
        halved(rows).map(|rows| Window::spanning(columns.clone(), rows))
    }
}
