//! Fields that come from a file.

use glam::Vec2;

use super::exchange::Heightmap;
use crate::component;

component! {
    /// A field that is read from a file, and is 0 beyond it. Keep makes one of the field that is shown.
    Raster as "raster" in Field, GivesField, SizedFor(1000.0), Icon("image") {
        /// Any file that a `heightmap` can read without further settings.
        file as "file": String = String::new();
        /// The x and z of its middle. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// Its extent, from its first sample to its last. 0 means the file's own, or else the terrain's.
        size_meters as "size": Vec2 = Vec2::ZERO, 0..=10_000_000, "m";
    }
}

impl Raster {
    /// The heightmap that reads the same file into the same place.
    pub fn as_heightmap(&self) -> Heightmap {
        let Self { file, position_meters, size_meters } = self.clone();
        Heightmap { file, position_meters, size_meters, ..Heightmap::default() }
    }
}
