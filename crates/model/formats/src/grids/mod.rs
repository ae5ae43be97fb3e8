//! Writing a grid of numbers. Each file here registers its own formats.

mod geotiff;
mod openexr;
mod png16;
mod raw;

use std::io::{self, Seek, Write};
use std::path::Path;

use talweg_core::paths;

pub(crate) use geotiff::GDAL_METADATA;
pub use openexr::EXR;
use talweg_fields::{Grid, Window};

use crate::geo::GeoReference;

pub trait Output: Write + Seek {}

impl<T: Write + Seek> Output for T {}

pub struct GridFormat {
    /// The format's file extensions, with the usual one first.
    pub extensions: &'static [&'static str],
    /// Whether the format holds whole numbers from 0 to 65,535, and not the values themselves.
    pub has_levels: bool,
    pub write: fn(&mut dyn Output, &Raster) -> io::Result<()>,
}
inventory::collect!(GridFormat);

impl GridFormat {
    pub fn of(path: &Path) -> Option<&'static Self> {
        inventory::iter::<Self>()
            .find(|format| format.extensions.iter().any(|extension| paths::has_extension(path, extension)))
    }

    /// The usual extension of each format, with its dot, sorted.
    pub fn usual_extensions() -> Vec<String> {
        let mut all: Vec<_> = inventory::iter::<Self>().map(|format| format!(".{}", format.extensions[0])).collect();
        all.sort();
        all
    }
}

/// Part of a grid, and what its formats need to know of it.
pub struct Raster<'a> {
    pub grid: &'a Grid,
    pub window: Window,
    /// What 0 and 65,535 stand for, in a format of levels.
    pub range: (f32, f32),
    /// The georeference of the whole grid, and not just of `window`.
    pub place: &'a GeoReference,
    /// Whether the values are heights, whose unit a GeoTIFF then states.
    pub holds_heights: bool,
    /// Whether the south row is written first. Only a raw file asks for that; every other format has the north row
    /// first.
    pub starts_in_south: bool,
}

impl Raster<'_> {
    /// The window's rows, in the order in which the file has them.
    fn rows(&self) -> Vec<&[f32]> {
        let rows = self.grid.rows_in(self.window);
        if self.starts_in_south { rows.rev().collect() } else { rows.collect() }
    }

    fn to_level(&self) -> impl Fn(f32) -> u16 {
        let low = f64::from(self.range.0);
        let high = f64::from(self.range.1);
        let scale = if high > low { f64::from(u16::MAX) / (high - low) } else { 0.0 };
        move |value| ((f64::from(value) - low) * scale).round() as u16
    }
}
