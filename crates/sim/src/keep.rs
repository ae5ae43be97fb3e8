//! Turning what a simulation has cut and laid into a layer of the scene.

use std::path::Path;

use talweg_core::components::{Blend, Heightmap};
use talweg_core::{Diagnostic, Edit, Scene, disk};
use talweg_fields::{Grid, Land, Window};
use talweg_formats::{EXR, GeoKeys, GeoReference, Raster};

/// How far the ground has risen, and the land that it rose from.
pub struct Changes {
    pub shifts_meters: Grid,
    pub land: Land,
}

impl Changes {
    /// Writes them to a new file in the scene's folder, and returns the layer that adds it to the land.
    pub fn write_in(&self, folder: &Path) -> Result<Heightmap, Diagnostic> {
        let (path, size_meters) = (disk::free_path(&folder.join("simulated.exr")), self.land.lattice.size_meters);
        let place = &GeoReference::upright(glam::DVec2::ZERO, size_meters.as_dvec2(), GeoKeys::default());
        let grid = &self.shifts_meters;
        let raster = Raster {
            grid,
            window: Window::whole(grid.dims()),
            range: grid.range(),
            place,
            holds_heights: false,
            starts_in_south: false,
        };
        disk::write_whole(&path, |file| (EXR.write)(file, &raster))
            .map_err(|cause| disk::cannot_write(&path, cause))?;
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Heightmap {
            file,
            blend: Blend::Add,
            position_meters: self.land.offset_meters,
            size_meters,
            ..Heightmap::default()
        })
    }

    /// The edits that put that layer at the end of the stack.
    pub fn edits(scene: &Scene, layer: &Heightmap) -> Vec<Edit> {
        let last = scene.entities().filter(|&entity| scene.kinds(entity).step().is_some()).last();
        Edit::adding(scene, "simulated", last.map_or(1, |entity| scene.index_of(entity) + 1), layer)
    }
}
