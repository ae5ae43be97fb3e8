//! A digital elevation model: a heightmap once it has been read, and what its readers share.

use glam::Vec2;
use image::metadata::Orientation;
use talweg_fields::{Dims, Grid, Region};
use talweg_scene::components::HeightUnit;

use crate::geo::GeoReference;

/// What a file's values are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// Real heights.
    Length,
    /// Whole numbers, from 0 for black to the given value for white.
    Levels(f32),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Dem {
    pub format: &'static str,
    /// The heights, north row first and with voids filled. They are in the file's own unit until `convert_from` is
    /// called.
    pub values: Grid,
    /// Which of the file's samples `values` holds: all of them, unless the file is read by window.
    pub region: Region,
    pub unit: Unit,
    /// The unit of height in a GeoTIFF's own key for it.
    pub keyed_unit: Option<HeightUnit>,
    /// The unit of height that the file or a sidecar gives, other than by a GeoTIFF's key for it.
    pub stated_unit: Option<HeightUnit>,
    pub place: Option<GeoReference>,
    /// The size that the file's own numbers suggest, before its projection and the files beside it are taken into account.
    pub nominal_size_meters: Option<Vec2>,
    pub void_count: usize,
    /// The lowest and highest of all the file's samples.
    pub range: (f32, f32),
    /// The mean of the samples that are not voids.
    pub mean: f64,
    /// What had to be guessed.
    pub assumptions: Vec<String>,
    /// What is likely to be wrong.
    pub warnings: Vec<String>,
    /// A height is its stored value times `scale`, plus `offset`. This is applied last, since voids are marked in the
    /// stored values.
    pub(super) scale: f64,
    pub(super) offset: f64,
    /// How a picture is to be turned, if nothing places it on a map.
    pub(super) orientation: Orientation,
}

impl Dem {
    pub(super) fn new(format: &'static str, values: Grid, unit: Unit) -> Self {
        Self {
            format,
            region: Region::whole(values.dims()),
            values,
            unit,
            keyed_unit: None,
            stated_unit: None,
            place: None,
            nominal_size_meters: None,
            void_count: 0,
            range: (0.0, 0.0),
            mean: 0.0,
            assumptions: Vec::new(),
            warnings: Vec::new(),
            scale: 1.0,
            offset: 0.0,
            orientation: Orientation::NoTransforms,
        }
    }

    pub fn dims(&self) -> Dims {
        self.region.map
    }

    /// The distance between the outer samples, if the file states it.
    pub fn size_meters(&self) -> Option<Vec2> {
        self.place.as_ref().map(|place| place.size_meters().as_vec2())
    }

    /// The likely unit of height when none is stated: that of the cells, if they are in feet.
    pub fn likely_unit(&self) -> Option<HeightUnit> {
        if self.keyed_unit.is_some() || self.stated_unit.is_some() {
            return None;
        }
        let unit = self.place.as_ref()?.map_unit()?;
        matches!(unit, HeightUnit::Feet | HeightUnit::UsFeet).then_some(unit)
    }

    /// Converts the heights from `unit` to metres.
    pub fn convert_from(&mut self, unit: HeightUnit) {
        self.rescale(unit.meters(), 0.0);
        self.mean *= unit.meters();
        let to_meters = |height: f32| (f64::from(height) * unit.meters()) as f32;
        self.range = (to_meters(self.range.0), to_meters(self.range.1));
    }

    pub(super) fn rescale(&mut self, scale: f64, offset: f64) {
        if (scale, offset) != (1.0, 0.0) {
            for value in self.values.values_mut() {
                *value = (f64::from(*value) * scale + offset) as f32;
            }
        }
    }

    pub(super) fn mark_voids(&mut self, void: f32) {
        self.mark_voids_where(|value| value == void);
    }

    pub(super) fn mark_voids_where(&mut self, is_void: impl Fn(f32) -> bool) {
        for value in self.values.values_mut() {
            if is_void(*value) {
                *value = f32::NAN;
            }
        }
    }

    /// Takes the unit of height from a name that the file gives.
    pub(super) fn state_unit(&mut self, name: &str) {
        match HeightUnit::spelled(name) {
            Some(unit) => self.stated_unit = Some(unit),
            None if name.is_empty() || name.eq_ignore_ascii_case("unknown") => {}
            None => self.assumptions.push(format!(
                "its heights are in `{name}`, which is no known unit of length, and are taken as metres; --height-unit \
                 gives another"
            )),
        }
    }
}
