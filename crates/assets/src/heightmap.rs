//! A heightmap's file with its sidecars, and what a scene's `heightmap` makes of it.
//!
//! An import may guess, and writes its guesses into the scene. A scene never guesses, and where it was fitted to a file's
//! bare numbers it keeps its land and is told what the file says.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine2, DVec2, Vec2};
use talweg_core::components::{HeightUnit, Heightmap};
use talweg_core::{Diagnostic, Keyed, limits};
use talweg_fields::Domain;
use talweg_formats::{Dem, Sidecars};
use talweg_shader::{FileContent, Files};

pub struct HeightmapFile {
    pub content: FileContent,
    pub sidecars: Sidecars,
    /// Those that were found.
    sidecar_files: Vec<FileContent>,
}

impl Hash for HeightmapFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.content, &self.sidecar_files).hash(state);
    }
}

/// Heights in metres, and where they lie.
#[derive(Clone, Hash)]
pub struct PlacedHeightmap {
    pub dem: Keyed<Arc<Dem>>,
    /// With its size worked out.
    pub settings: Heightmap,
}

/// Of the heightmap's extent. A sample on its very edge must not fall off by rounding.
const EDGE_TOLERANCE: f64 = 1e-6;

impl PlacedHeightmap {
    /// Gives the place on the heightmap of a column and row of `domain`, if they lie on it.
    pub fn uv_of_samples(&self, domain: &Domain) -> impl Fn(usize, usize) -> Option<DVec2> + Sync + use<> {
        let uv_from_sample =
            self.uv_from_map_uv(domain) * DAffine2::from_scale(domain.map.dims.cells().as_dvec2().recip());
        let window = domain.window;
        move |column, row| {
            let sample = DVec2::new((window.first_column + column) as f64, (window.first_row + row) as f64);
            Some(uv_from_sample.transform_point2(sample)).filter(|uv| uv.min(1.0 - uv).min_element() >= -EDGE_TOLERANCE)
        }
    }

    /// From a place on the map to the same place on the heightmap, each from 0 to 1.
    pub fn uv_from_map_uv(&self, domain: &Domain) -> DAffine2 {
        let position_from_uv = |size: Vec2, turn_degrees: f32, middle: Vec2| {
            let turn_radians = f64::from(turn_degrees).to_radians();
            DAffine2::from_scale_angle_translation(size.as_dvec2(), turn_radians, middle.as_dvec2())
                * DAffine2::from_translation(DVec2::splat(-0.5))
        };
        let Heightmap { size_meters, rotation_degrees, position_meters, .. } = self.settings;
        position_from_uv(size_meters, rotation_degrees, position_meters).inverse()
            * position_from_uv(domain.map.size_meters, 0.0, domain.offset_meters)
    }
}

impl HeightmapFile {
    pub fn read(files: &mut Files, path: &Path) -> Result<Self, String> {
        let (content, mut sidecar_files) = (files.read(path, limits::HEIGHTMAP_BYTES)?, Vec::new());
        let sidecars = Sidecars::beside(&content.path, |path| {
            let sidecar = files.read(path, limits::HEIGHTMAP_BYTES).ok()?;
            sidecar_files.push(sidecar.clone());
            Some((sidecar.path, sidecar.bytes))
        });
        Ok(Self { content, sidecars, sidecar_files })
    }

    /// In the file's own unit.
    pub fn decode(&self, settings: &Heightmap) -> Result<Dem, Diagnostic> {
        Dem::decode(&self.content.path, &self.content.bytes, &self.sidecars, settings)
    }

    /// Settings for which `dem_for` gives the same, wherever the heightmap is placed and however it is scaled.
    pub(crate) fn without_placement(settings: &Heightmap) -> Heightmap {
        let Heightmap { blend, position_meters, rotation_degrees, size_meters, feather_meters, offset_meters, .. } =
            Heightmap::default();
        let scale = if is_rescaled(settings) { 2.0 } else { 1.0 };
        Heightmap {
            blend,
            position_meters,
            rotation_degrees,
            size_meters,
            feather_meters,
            offset_meters,
            scale,
            ..settings.clone()
        }
    }

    /// In metres.
    pub fn dem_for(&self, settings: &Heightmap) -> Result<Dem, Diagnostic> {
        let mut dem = self.decode(settings)?;
        let (unit, doubt) = match (settings.height_unit, dem.keyed_unit, dem.stated_unit) {
            (HeightUnit::Auto, Some(keyed), _) => (keyed, None),
            (HeightUnit::Auto, None, Some(stated)) if stated != HeightUnit::Metres && is_rescaled(settings) => {
                let doubt = "but are not converted, since `scale` or `offset` may be doing that";
                (HeightUnit::Metres, Some(format!("its heights are in {}, {doubt}", stated.name())))
            }
            (HeightUnit::Auto, None, stated) => {
                let doubt =
                    |unit: HeightUnit| format!("its cells are in {}, and its heights are taken as metres", unit.name());
                (stated.unwrap_or(HeightUnit::Metres), dem.likely_unit().map(doubt))
            }
            (chosen, ..) => (chosen, None),
        };
        dem.convert_from(unit);
        dem.warnings.extend(doubt.map(|doubt| format!("{doubt}; set `height_unit` in the scene")));
        Ok(dem)
    }

    pub fn warnings(&self, dem: &Dem) -> Vec<Diagnostic> {
        dem.warnings.iter().map(|warning| Diagnostic::in_file(&self.content.path, warning).into_warning()).collect()
    }

    /// How far the heightmap reaches on a terrain, and a warning if that is not what its file says.
    pub fn extent(&self, dem: &Dem, settings: &Heightmap, terrain_meters: Vec2) -> (Vec2, Option<Diagnostic>) {
        let is_near = |a: Vec2, b: Vec2, share: f32| (a / b - 1.0).abs().max_element() < share;
        let (nominal, true_size) = (dem.nominal_size_meters.unwrap_or(terrain_meters), dem.size_meters());
        let own = true_size.filter(|_| !is_near(nominal, terrain_meters, 1e-4)).unwrap_or(nominal);
        let is_given = settings.size_meters.cmpgt(Vec2::splat(1e-6));
        let warning = true_size.filter(|&size| !is_given.all() && !is_near(size, own, 0.01)).map(|size| {
            let cause = format!(
                "it covers {} x {} m of ground, but is fitted to the terrain's {} x {} m; set the `size` of the terrain or \
                 of the heightmap",
                size.x, size.y, own.x, own.y
            );
            Diagnostic::in_file(&self.content.path, cause).into_warning()
        });
        (Vec2::select(is_given, settings.size_meters, own), warning)
    }
}

fn is_rescaled(settings: &Heightmap) -> bool {
    (settings.scale, settings.offset_meters) != (1.0, 0.0)
}
