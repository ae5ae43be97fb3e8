//! Turning the result of a simulation into a part of the scene.

use std::path::Path;
use std::sync::Arc;

use talweg_core::{Diagnostic, paths};
use talweg_fields::{Domain, Grid, Window};
use talweg_formats::{EXR, GeoKeys, GeoReference};
use talweg_platform::disk;
use talweg_processes::LiveState;
use talweg_runtime::LiveFields;
use talweg_scene::components::{Blend, Heightmap, LandPart, Raster};
use talweg_scene::schema::Described;
use talweg_scene::{Edit, Scene};

/// What a simulation has done to the land.
pub struct Changes {
    /// How far the surface has risen.
    pub shifts_meters: Grid,
    /// How much of `shifts_meters` is snow, ice or sand.
    covers: Vec<(LandPart, Grid)>,
    pub domain: Domain,
    /// Whether a live process made some of the changes. Such a process must restart once the changes are kept, or they
    /// would be applied twice.
    pub is_live: bool,
}

impl Changes {
    /// `carved_meters` is the running water's part, on `domain`.
    pub(crate) fn new(carved_meters: Arc<Grid>, live: &LiveState, domain: Domain) -> Self {
        let change_of = |&part: &LandPart| Some((part, live.cover_change(&part.cover()?, domain.dims())?));
        Self {
            shifts_meters: live.move_land(carved_meters.into()).into_grid(),
            covers: LandPart::ALL.iter().filter_map(change_of).collect(),
            domain,
            is_live: live.moved_domain().is_some(),
        }
    }

    /// Writes the changes to new files in the scene's folder. Returns the layers that add the files to the land, with
    /// the ground's layer first.
    pub fn write_in(&self, folder: &Path) -> Result<Vec<Heightmap>, Diagnostic> {
        let mut ground_meters = self.shifts_meters.clone();
        for (_, cover_meters) in &self.covers {
            ground_meters.merge(cover_meters, |shift, of_cover| shift - of_cover);
        }
        let ground = (if self.covers.is_empty() { LandPart::Surface } else { LandPart::Bed }, ground_meters);
        let mut layers = Vec::new();
        for (part, meters) in [&ground].into_iter().chain(&self.covers) {
            let raster = write_field(folder, &name_of(*part), meters, &self.domain)?;
            layers.push(Heightmap { blend: Blend::Add, part: *part, ..raster.as_heightmap() });
        }
        Ok(layers)
    }

    /// The edits that put the layers from `write_in` at the end of the stack.
    pub fn edits(scene: &Scene, layers: &[Heightmap]) -> Vec<Edit> {
        let last = scene.entities().filter(|&entity| scene.kinds(entity).step().is_some()).last();
        let places = last.map_or(1, |entity| scene.index_of(entity) + 1)..;
        layers.iter().zip(places).flat_map(|(layer, at)| Edit::adding(scene, &name_of(layer.part), at, layer)).collect()
    }
}

fn name_of(part: LandPart) -> String {
    part.cover().map_or("simulated".to_owned(), |cover| format!("simulated_{}", cover.name()))
}

/// Writes any field to a new file in the scene's folder, and returns the component that reads the file.
pub fn write_field(folder: &Path, name: &str, grid: &Grid, domain: &Domain) -> Result<Raster, Diagnostic> {
    let path = disk::free_path(&folder.join(paths::safe_stem(name) + ".exr"));
    let size_meters = domain.map.size_meters;
    // A probe has no number where it was never called.
    let grid = &grid.map(|value| if value.is_finite() { value } else { 0.0 });
    let place = &GeoReference::upright(glam::DVec2::ZERO, size_meters.as_dvec2(), GeoKeys::default());
    let window = Window::whole(grid.dims());
    let range = grid.range();
    let raster = talweg_formats::Raster { grid, window, range, place, holds_heights: false, starts_in_south: false };
    disk::write_whole(&path, |file| (EXR.write)(file, &raster)).map_err(|cause| paths::cannot_write(&path, cause))?;
    let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Raster { file, position_meters: domain.offset_meters, size_meters })
}

/// The edits that add a kept field. The name gets a prefix, so as not to hide a built-in field that the scene uses.
pub fn adding_field(scene: &Scene, name: &str, raster: &Raster) -> Vec<Edit> {
    Edit::adding(scene, &format!("kept_{}", paths::safe_stem(name)), scene.place_for(Raster::KIND), raster)
}
