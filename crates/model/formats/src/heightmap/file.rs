//! A heightmap's file with its sidecars, and what a scene's `heightmap` makes of it.
//!
//! An import may guess, and writes its guesses into the scene. A scene never guesses.

use std::hash::{Hash, Hasher};
use std::path::Path;

use glam::Vec2;
use talweg_core::{Diagnostic, FileContent, Files, Storage, limits};
use talweg_scene::components::{HeightUnit, Heightmap};

use crate::{Dem, Sidecars, Survey};

pub struct HeightmapFile {
    pub content: FileContent,
    pub sidecars: Sidecars,
    /// The sidecar files that were found beside the heightmap.
    sidecar_files: Vec<FileContent>,
    /// Whether the heightmap is a survey that is read a window at a time. `content` then holds only its files' digests.
    pub is_read_by_window: bool,
    storage: Storage,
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
        let is_read_by_window = Survey::is_at(&files.storage.in_any_case(path), &files.storage);
        let mut sidecar_files = Vec::new();
        let content = if is_read_by_window { files.stamp(path) } else { files.read(path, limits::HEIGHTMAP_BYTES) }?;
        let sidecars = Sidecars::beside(&content.path, |path| {
            let sidecar = files.read(path, limits::HEIGHTMAP_BYTES).ok()?;
            sidecar_files.push(sidecar.clone());
            Some((sidecar.path, sidecar.bytes))
        });
        Ok(Self { content, sidecars, sidecar_files, is_read_by_window, storage: files.storage.clone() })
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
            let (survey, dem) = Survey::open(&self.content.path, settings, &self.storage)?;
            return Ok((Some(survey), dem));
        }
        let dem = Dem::decode(&self.content.path, &self.content.bytes, &self.sidecars, settings, &self.storage)?;
        Ok((None, dem))
    }

    /// Settings for which `dem_for` gives the same heights, wherever the heightmap is placed and however it is scaled.
    pub fn without_placement(settings: &Heightmap) -> Heightmap {
        let Heightmap {
            blend,
            position_meters,
            rotation_degrees,
            size_meters,
            feather_meters,
            offset_meters,
            scale,
            is_local,
            reach_meters,
            mask,
            ..
        } = Heightmap::default();
        Heightmap {
            blend,
            position_meters,
            rotation_degrees,
            size_meters,
            feather_meters,
            offset_meters,
            scale,
            is_local,
            reach_meters,
            mask,
            ..settings.clone()
        }
    }

    pub fn dem_for(&self, settings: &Heightmap) -> Result<Heights, Diagnostic> {
        let (survey, mut dem) = self.open(settings)?;
        let (unit, doubt) = match (settings.height_unit, dem.keyed_unit, dem.stated_unit) {
            (HeightUnit::Auto, Some(keyed), _) => (keyed, None),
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
}

impl Dem {
    /// How far a heightmap reaches on a terrain: as far as its settings say, or else its file, or else the terrain.
    pub fn extent_meters(&self, settings: &Heightmap, terrain_meters: Vec2) -> Vec2 {
        // A terrain that is within rounding of the file's size is covered to its very edge.
        let differs = |size: &Vec2| (*size / terrain_meters - 1.0).abs().max_element() >= 1e-4;
        let default_meters = self.size_meters().filter(differs).unwrap_or(terrain_meters);
        Vec2::select(settings.size_meters.cmpgt(Vec2::splat(1e-6)), settings.size_meters, default_meters)
    }
}
