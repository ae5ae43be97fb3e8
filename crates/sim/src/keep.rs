//! Turning what a simulation has come to into a part of the scene.

use std::path::Path;

use talweg_core::components::{Blend, Heightmap, Raster};
use talweg_core::schema::Described;
use talweg_core::{Diagnostic, Edit, Scene, disk};
use talweg_fields::{Domain, Grid, Window};
use talweg_formats::{EXR, GeoKeys, GeoReference};

/// How far the ground has risen.
pub struct Changes {
    pub shifts_meters: Grid,
    pub domain: Domain,
    /// Whether a live process has a part in them. It has to start again once they are kept, or they would be there twice.
    pub is_live: bool,
}

impl Changes {
    /// Writes them to a new file in the scene's folder, and returns the layer that adds it to the land.
    pub fn write_in(&self, folder: &Path) -> Result<Heightmap, Diagnostic> {
        let Raster { file, position_meters, size_meters } =
            write_field(folder, "simulated", &self.shifts_meters, &self.domain)?;
        Ok(Heightmap { file, blend: Blend::Add, position_meters, size_meters, ..Heightmap::default() })
    }

    /// The edits that put that layer at the end of the stack.
    pub fn edits(scene: &Scene, layer: &Heightmap) -> Vec<Edit> {
        let last = scene.entities().filter(|&entity| scene.kinds(entity).step().is_some()).last();
        Edit::adding(scene, "simulated", last.map_or(1, |entity| scene.index_of(entity) + 1), layer)
    }
}

/// Writes any field to a new file in the scene's folder, and returns the component that gives it back.
pub fn write_field(folder: &Path, name: &str, grid: &Grid, domain: &Domain) -> Result<Raster, Diagnostic> {
    let (path, size_meters) = (disk::free_path(&folder.join(disk::safe_stem(name) + ".exr")), domain.map.size_meters);
    // A probe has no number where it was never called.
    let grid = &grid.map(|value| if value.is_finite() { value } else { 0.0 });
    let place = &GeoReference::upright(glam::DVec2::ZERO, size_meters.as_dvec2(), GeoKeys::default());
    let (window, range) = (Window::whole(grid.dims()), grid.range());
    let raster = talweg_formats::Raster { grid, window, range, place, holds_heights: false, starts_in_south: false };
    disk::write_whole(&path, |file| (EXR.write)(file, &raster)).map_err(|cause| disk::cannot_write(&path, cause))?;
    let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Raster { file, position_meters: domain.offset_meters, size_meters })
}

/// The edits that add a kept field. Its name hides no built-in one, which the scene may be using.
pub fn adding_field(scene: &Scene, name: &str, raster: &Raster) -> Vec<Edit> {
    Edit::adding(scene, &format!("kept_{}", disk::safe_stem(name)), scene.place_for(Raster::KIND), raster)
}
