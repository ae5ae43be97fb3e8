//! A heightmap's file with its sidecars, and what a scene's `heightmap` makes of it.
//!
//! An import may guess, and writes its guesses into the scene. A scene never guesses, and where it was fitted to a file's
//! bare numbers it keeps its land and is told what the file says.

use std::hash::{Hash, Hasher};
use std::path::Path;

use glam::Vec2;
use talweg_core::components::{HeightUnit, Heightmap};
use talweg_core::{Diagnostic, limits};

use talweg_formats::{Dem, Sidecars, Survey};
use talweg_shader::{FileContent, Files};

pub struct HeightmapFile {
    pub content: FileContent,
    pub sidecars: Sidecars,
    /// The sidecar files that were found beside the heightmap.
    sidecar_files: Vec<FileContent>,
    /// Whether the heightmap is a survey that is read a window at a time. `content` then holds only its files' digests.
    pub is_read_by_window: bool,
}

/// A heightmap's heights, in metres.
pub struct Heights {
    dem: Dem,
    /// The source of the values, in place of `dem`, for a heightmap that is read a window at a time.
    pub(crate) survey: Option<Survey>,
    /// The length of one unit of the survey's values.
    pub(crate) unit_meters: f64,
}

impl std::ops::Deref for Heights {
    type Target = Dem;

    fn deref(&self) -> &Dem {
        &self.dem
    }
}

impl Hash for HeightmapFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.content, &self.sidecar_files).hash(state);
    }
}

impl HeightmapFile {
    pub fn read(files: &mut Files, path: &Path) -> Result<Self, String> {
        let is_read_by_window = Survey::is_at(&talweg_core::disk::in_any_case(path));
        let mut sidecar_files = Vec::new();
        let content = if is_read_by_window { files.stamp(path) } else { files.read(path, limits::HEIGHTMAP_BYTES) }?;
        let sidecars = Sidecars::beside(&content.path, |path| {
            let sidecar = files.read(path, limits::HEIGHTMAP_BYTES).ok()?;
            sidecar_files.push(sidecar.clone());
            Some((sidecar.path, sidecar.bytes))
        });
        Ok(Self { content, sidecars, sidecar_files, is_read_by_window })
    }

    /// Decodes the heights in the file's own unit. For a file that is read by window, the values are a coarse copy.
    pub fn decode(&self, settings: &Heightmap) -> Result<Dem, Diagnostic> {
        let (survey, mut dem) = self.open(settings)?;
        if let Some(survey) = survey {
            survey.measure(&mut dem)?;
        }
        Ok(dem)
    }

    fn open(&self, settings: &Heightmap) -> Result<(Option<Survey>, Dem), Diagnostic> {
        if self.is_read_by_window {
            let (survey, dem) = Survey::open(&self.content.path, settings)?;
            return Ok((Some(survey), dem));
        }
        let dem = Dem::decode(&self.content.path, &self.content.bytes, &self.sidecars, settings)?;
        Ok((None, dem))
    }

    /// Settings for which `dem_for` gives the same heights, wherever the heightmap is placed and however it is scaled.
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

    pub fn dem_for(&self, settings: &Heightmap) -> Result<Heights, Diagnostic> {
        let (survey, mut dem) = self.open(settings)?;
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
        if let Some(doubt) = doubt {
            dem.warnings.push(format!("{doubt}; set `height_unit` in the scene"));
        }
        Ok(Heights { dem, survey, unit_meters: unit.meters() })
    }

    pub fn warnings(&self, dem: &Dem) -> Vec<Diagnostic> {
        dem.warnings.iter().map(|warning| Diagnostic::in_file(&self.content.path, warning).into_warning()).collect()
    }

    /// How far the heightmap reaches on a terrain, and a warning if that is not what its file says.
    pub fn extent(&self, dem: &Dem, settings: &Heightmap, terrain_meters: Vec2) -> (Vec2, Option<Diagnostic>) {
        let is_near = |a: Vec2, b: Vec2, share: f32| (a / b - 1.0).abs().max_element() < share;
        let nominal = dem.nominal_size_meters.unwrap_or(terrain_meters);
        let true_size = dem.size_meters();
        let default_size = match true_size {
            Some(size) if !is_near(nominal, terrain_meters, 1e-4) => size,
            _ => nominal,
        };
        let is_given = settings.size_meters.cmpgt(Vec2::splat(1e-6));
        let warning = true_size.filter(|&size| !is_given.all() && !is_near(size, default_size, 0.01)).map(|size| {
            let cause = format!(
                "it covers {} x {} m of ground, but is fitted to the terrain's {} x {} m; set the `size` of the terrain or \
                 of the heightmap",
                size.x, size.y, default_size.x, default_size.y
            );
            Diagnostic::in_file(&self.content.path, cause).into_warning()
        });
        (Vec2::select(is_given, settings.size_meters, default_size), warning)
    }
}

fn is_rescaled(settings: &Heightmap) -> bool {
    settings.scale != 1.0 || settings.offset_meters != 0.0
}
