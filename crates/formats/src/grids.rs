//! Writing a grid of numbers.

use std::io::{self, Write};
use std::path::Path;

use image::ImageEncoder;
use talweg_core::{Grid, disk};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridFormat {
    /// Little-endian `f32`, north row first.
    R32,
    /// 16-bit grey, from the low end of a range to its high end.
    Png16,
}

impl GridFormat {
    pub fn of(path: &Path) -> Result<Self, String> {
        let known = [("r32", Self::R32), ("png", Self::Png16)];
        let found = known.iter().find(|(extension, _)| disk::has_extension(path, extension));
        found.map(|&(_, format)| format).ok_or_else(|| "the extension chooses the format: use .r32 or .png".to_owned())
    }

    /// `range` is what black and white stand for, in a format that has them.
    pub fn write(self, path: &Path, grid: &Grid, (low, high): (f32, f32)) -> io::Result<()> {
        let dims = grid.dims();
        disk::write_whole(path, |file| match self {
            Self::R32 => (0..dims.rows).try_for_each(|row| {
                file.write_all(grid.row(row).iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().as_flattened())
            }),
            Self::Png16 => {
                let scale = f64::from(u16::MAX) / (f64::from(high) - f64::from(low)).max(f64::MIN_POSITIVE.sqrt());
                let level = |&value: &f32| ((f64::from(value) - f64::from(low)) * scale).round() as u16;
                let levels: Vec<u16> = grid.values().iter().map(level).collect();
                let (width, height) = (dims.columns as u32, dims.rows as u32);
                image::codecs::png::PngEncoder::new(file)
                    .write_image(bytemuck::cast_slice(&levels), width, height, image::ExtendedColorType::L16)
                    .map_err(io::Error::other)
            }
        })
    }
}
