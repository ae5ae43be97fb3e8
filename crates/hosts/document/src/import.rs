//! Bringing a heightmap into a scene: its scale, from the file or the user or a guess, and the edits that place it.

use std::path::{Path, PathBuf};

use glam::{UVec2, Vec2};
use talweg_core::{Diagnostic, limits, paths};
use talweg_formats::{Dem, HeightmapFile, Unit};
use talweg_platform::disk;
use talweg_platform::record::HeightRecord;
use talweg_scatter::Scatter;
use talweg_scene::components::{Blend, Camera, HeightUnit, Heightmap, Layer, Sea, Terrain};
use talweg_scene::schema::Described;
use talweg_scene::{Edit, Scene, Slot, hook_of};

/// About the mean rise over run of hill country.
const USUAL_SLOPE: f64 = 0.25;

/// A terrain that is fitted to a survey has at most this many samples a side. An export can ask for more.
const SURVEY_SAMPLES: usize = 2049;

/// What the user says of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// The fields that say how to read the file.
    pub settings: Heightmap,
    pub size_meters: Option<Vec2>,
    pub cell_meters: Option<Vec2>,
    /// The heights of black and white.
    pub range_meters: Option<(f32, f32)>,
}

pub struct Import {
    file: HeightmapFile,
    pub dem: Dem,
    /// The heightmap's settings, with the scale and offset worked out.
    settings: Heightmap,
    pub size_meters: Vec2,
    pub is_size_guessed: bool,
}

impl Import {
    pub fn read(path: &Path, options: &ImportOptions) -> Result<Self, Diagnostic> {
        let refuse = |cause| Diagnostic::in_file(path, cause);
        let file = HeightmapFile::read(&mut talweg_platform::files(), path).map_err(refuse)?;
        let mut settings = options.settings.clone();
        let record = HeightRecord::beside(&file.content.path);
        if let Some(record) = &record
            && is_headerless(path)
        {
            settings.south_first |= record.is_south_first;
            if settings.raw_size == UVec2::ZERO {
                settings.raw_size = record.samples;
            }
        }
        let mut dem = file.decode(&settings)?;
        settings.height_unit = height_unit(&mut dem, settings.height_unit);
        dem.convert_from(settings.height_unit);
        let cells = dem.dims().cells();
        let record = record.filter(|record| record.is_tile || record.samples.as_vec2() == cells + 1.0);

        let (lowest, highest) = dem.range;
        let unit_meters = settings.height_unit.meters() as f32;
        let (black, white) = match dem.unit {
            Unit::Levels(white) => (0.0, white * unit_meters),
            Unit::Unknown if lowest >= 0.0 && highest <= unit_meters => (0.0, unit_meters),
            _ => (lowest, highest),
        };
        let recorded_range =
            record.as_ref().filter(|_| matches!(dem.unit, Unit::Levels(_))).map(|record| record.range_meters);
        match options.range_meters.or(recorded_range) {
            Some((low, high)) => {
                settings.scale = if white > black { (high - low) / (white - black) } else { 0.0 };
                settings.offset_meters = low - black * settings.scale;
            }
            None if dem.unit == Unit::Length || record.is_some() || settings.height_unit != HeightUnit::Auto => {}
            None => dem.assumptions.push(format!(
                "it has no vertical scale, so its values of {lowest} to {highest} are taken as metres; --height-range LOW..HIGH gives the heights of {black} and {white}"
            )),
        }
        if dem.unit == Unit::Levels(255.0) && !settings.smooth {
            dem.assumptions.push(
                "its 256 levels are kept as they are, and may show as terraces; --smooth rounds them off".to_owned(),
            );
        }

        let given = options.size_meters.or(options.cell_meters.map(|cell| cell * cells));
        let known =
            given.or(dem.size_meters()).or(record.map(|record| (record.cell_meters * cells.as_dvec2()).as_vec2()));
        let size_meters = known.unwrap_or_else(|| {
            let cell = natural_cell_meters(&dem, settings.scale).clamp(0.01, 1e7 / cells.max_element().max(1000.0));
            dem.assumptions.push(format!("it has no size, so its cells are taken as {cell} m, which gives it the slopes of hill country; --cell-size or --size gives the true one"));
            cell * cells
        });
        if let Some(stated) = dem.size_meters()
            && stated != size_meters
        {
            dem.assumptions.push(format!(
                "its own size of {} x {} m is wrong, so the land is scaled; for finer cells on the same land, raise the terrain's `resolution` instead",
                stated.x, stated.y
            ));
            settings.size_meters = size_meters;
        }
        settings.file = if file.is_read_by_window {
            disk::identity(&file.content.path).to_string_lossy().into_owned()
        } else {
            name_of_copy(&file.content.path)
        };
        Ok(Self { file, dem, settings, size_meters, is_size_guessed: known.is_none() })
    }

    pub fn to_meters(&self, value: f32) -> f32 {
        value * self.settings.scale + self.settings.offset_meters
    }

    pub fn range_meters(&self) -> (f32, f32) {
        let (lowest, highest) = self.dem.range;
        let ends = Vec2::new(self.to_meters(lowest), self.to_meters(highest));
        (ends.min_element(), ends.max_element())
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.file.warnings(&self.dem)
    }

    /// The copies of the file and its sidecars that `folder` does not have already. A survey that is read by
    /// window is not copied.
    pub(crate) fn copies_in(&self, folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
        if self.file.is_read_by_window {
            return Vec::new();
        }
        let main_file = (self.file.content.path.as_path(), &*self.file.content.bytes);
        let copies =
            self.file.sidecars.files().chain([main_file]).map(|(path, bytes)| (folder.join(name_of_copy(path)), bytes));
        let is_there = |target: &Path, bytes: &[u8]| {
            disk::read_at_most(target, limits::HEIGHTMAP_BYTES).is_ok_and(|existing| existing == bytes)
        };
        copies
            .filter(|(target, bytes)| !is_there(target, bytes))
            .map(|(target, bytes)| (target, bytes.to_vec()))
            .collect()
    }

    pub fn copy_to(&self, folder: &Path) -> Result<(), Diagnostic> {
        crate::new_files::write_new(&self.copies_in(folder))
    }

    /// The edits that make the heightmap the first step of the stack, with the terrain fitted to it.
    pub fn as_base(&self, scene: &Scene) -> Vec<Edit> {
        let index = scene.entities().position(|entity| scene.kinds(entity).step().is_some()).unwrap_or(1);
        let dims = if self.file.is_read_by_window { self.dem.dims().at_most(SURVEY_SAMPLES) } else { self.dem.dims() };
        let mut edits = Edit::adding(scene, "heightmap", index, &self.settings);
        let mut reset = |entity, fields: &[&str]| {
            edits.extend(fields.iter().map(|field| Edit::set(&scene.name(entity), Slot::field(field), None)))
        };
        for (entity, _) in scene.each::<Camera>() {
            reset(entity, &["target", "distance", "elevation"]);
        }
        for (entity, _) in scene.each::<Terrain>() {
            reset(entity, &["pan", "drift"]);
        }
        for (entity, _) in scene.each::<Layer>() {
            reset(entity, &["normalise"]);
        }
        for (entity, _) in scene.each::<Terrain>() {
            let resolution = (dims.cells() + 1.0).as_uvec2();
            edits.extend([
                Edit::field(&scene.name(entity), "size", &self.size_meters),
                Edit::field(&scene.name(entity), "resolution", &resolution),
            ]);
        }
        for entity in scene.enabled_entities() {
            if let Some(refit) = scene.kinds(entity).iter().find_map(|kind| hook_of!(kind, Refits)) {
                edits.extend(refit(scene, entity, dims));
            }
        }
        for (entity, sea) in scene.each::<Sea>() {
            if sea.level_meters <= self.range_meters().0 {
                edits.push(Edit::enable(&scene.name(entity), false));
            }
        }
        for (entity, scatter) in scene.each::<Scatter>() {
            if talweg_scatter::check_spacing(&scatter, self.size_meters).is_err() {
                edits.push(Edit::enable(&scene.name(entity), false));
            }
        }
        edits
    }

    /// Like `as_base`, but also disables the steps that shaped the land until now.
    pub fn in_place_of_land(&self, scene: &Scene) -> Vec<Edit> {
        let shaping = scene.enabled_entities().filter(|&entity| scene.kinds(entity).iter().any(|kind| kind.shapes()));
        shaping.map(|entity| Edit::enable(&scene.name(entity), false)).chain(self.as_base(scene)).collect()
    }

    /// The edits that add the heightmap to the land at `position_meters`, before any erosion, at a size that fits and
    /// with its slopes kept.
    pub fn as_stamp(&self, scene: &Scene, position_meters: Vec2) -> Vec<Edit> {
        let room_meters = scene.single::<Terrain>().unwrap_or_default().size_meters / 2.0;
        let shrink = (room_meters / self.size_meters).min_element();
        let shrink = if self.is_size_guessed { shrink } else { shrink.min(1.0) };
        let settings = Heightmap {
            blend: Blend::Add,
            position_meters,
            size_meters: self.size_meters * shrink,
            scale: self.settings.scale * shrink,
            offset_meters: (self.settings.offset_meters - self.range_meters().0) * shrink,
            feather_meters: self.size_meters.min_element() * shrink / 4.0,
            ..self.settings.clone()
        };
        Edit::adding(scene, "stamp", scene.place_for(Heightmap::KIND), &settings)
    }
}

fn is_headerless(path: &Path) -> bool {
    ["r16", "r32", "raw"].iter().any(|extension| paths::has_extension(path, extension))
}

fn natural_cell_meters(dem: &Dem, scale: f32) -> f32 {
    let values = &dem.values;
    let dims = dem.values.dims();
    let steps =
        (0..dims.rows).flat_map(|row| values.row(row).windows(2)).map(|pair| f64::from((pair[1] - pair[0]).abs()));
    let cell_meters = steps.sum::<f64>() / dims.samples() as f64
        * (dims.columns as f64 / dem.dims().columns as f64)
        * f64::from(scale.abs())
        / USUAL_SLOPE;
    format!("{cell_meters:.0e}").parse().ok().filter(|&cell| cell > 0.0).unwrap_or(1.0)
}

/// The unit of height: `chosen`, or else what the file says, or else a guess. Metres are left as `auto`.
fn height_unit(dem: &mut Dem, chosen: HeightUnit) -> HeightUnit {
    if chosen != HeightUnit::Auto {
        return chosen;
    }
    let guess = dem.likely_unit();
    if let Some(unit) = guess {
        let name = unit.name();
        dem.assumptions.push(format!(
            "its cells are in {name} and it names no unit of height, so its heights are taken to be in {name} too; --height-unit gives another"
        ));
    }
    dem.keyed_unit.or(dem.stated_unit).or(guess).filter(|&unit| unit != HeightUnit::Metres).unwrap_or(chosen)
}

/// The file name for a copy of `path`. A scene reads a backslash as a separator, so backslashes are replaced.
fn name_of_copy(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().replace('\\', "_")
}
