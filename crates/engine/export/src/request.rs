//! What an export is asked for: by flags, by the scene, or by both.

use std::path::{Path, PathBuf};

use talweg_core::{Diagnostic, Storage, limits, paths};
use talweg_fields::{Dims, HEIGHT, WindowExtent};
use talweg_scene::Scene;
use talweg_scene::components::{Export, GameEngine};
use talweg_scene_file::SceneFile;

use crate::Content;

/// What the caller asks of an export. With no `output`, the scene's own `export` supplies whatever is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportRequest {
    pub output: Option<PathBuf>,
    pub engine: Option<GameEngine>,
    pub resolution: Option<Dims>,
    /// The part of the terrain to export, if not all of it.
    pub window: Option<WindowExtent>,
    pub maps: Vec<String>,
    pub tiles: Option<u32>,
    pub mesh_error_meters: Option<f32>,
    /// Whether each tile is to be built by itself, even if the whole would fit.
    pub builds_tiles_apart: bool,
}

pub(crate) struct CompleteRequest {
    pub output: PathBuf,
    pub engine: GameEngine,
    pub resolution: Option<Dims>,
    pub maps: Vec<String>,
    /// The number of tiles each way, or `None` if neither the request nor the scene gives one.
    pub tiles: Option<usize>,
    pub mesh_error_meters: Option<f32>,
}

impl ExportRequest {
    /// Whether `path` stands for a folder of tiles, in an export with no engine. A name that is no file's does, if the
    /// land is cut into tiles.
    pub(crate) fn means_folder(&self, path: &Path, has_tiles: bool, storage: &Storage) -> bool {
        let is_large = self.resolution.is_some_and(|dims| dims.longer_side() > limits::SAMPLES_A_SIDE as usize);
        (has_tiles || is_large || self.builds_tiles_apart) && (path.extension().is_none() || storage.is_folder(path))
    }

    /// Refuses a name that no scene could be written to, so that a watch does not wait for a save that cannot help.
    pub fn check_output(&self, storage: &Storage) -> Result<(), Diagnostic> {
        let Some(path) = &self.output else { return Ok(()) };
        if self.engine.is_some() || self.means_folder(path, self.tiles.is_some(), storage) {
            return Ok(());
        }
        let fits = |content: Content| content.check_extension(path);
        fits(Content::Mesh)
            .or(fits(Content::Rivers))
            .or(fits(Content::Field(HEIGHT)))
            .map_err(|cause| paths::cannot_write(path, cause))
    }

    pub(crate) fn completed(&self, file: &SceneFile, scene: &Scene) -> Result<CompleteRequest, String> {
        let stored = match &self.output {
            Some(_) => Export::default(),
            None => scene.single().ok_or("the scene has no enabled `export`, so it needs to be told where to write")?,
        };
        let resolution = match stored.resolution.to_array() {
            [0, 0] => None,
            [columns, rows] if columns.min(rows) >= 2 => Some(Dims::new(columns as usize, rows as usize)),
            _ => return Err("the export's `resolution` is 0, or at least 2 each way".to_owned()),
        };
        let maps = stored.map_names().map(str::to_owned);
        let stored_tiles = (stored.tiles > 1).then_some(stored.tiles);
        let stored_error_meters = (stored.mesh_error_meters > 0.0).then_some(stored.mesh_error_meters);
        Ok(CompleteRequest {
            output: self.output.clone().unwrap_or_else(|| file.resolve(&stored.path)),
            engine: self.engine.unwrap_or(stored.engine),
            resolution: self.resolution.or(resolution),
            maps: if self.maps.is_empty() { maps.collect() } else { self.maps.clone() },
            tiles: self.tiles.or(stored_tiles).map(|count| count as usize),
            mesh_error_meters: self.mesh_error_meters.or(stored_error_meters),
        })
    }
}
