//! Writing a grid of numbers.

use std::io::{self, Seek, Write};
use std::path::Path;

use exr::prelude::WritableImage;
use glam::{DAffine2, DVec2};
use talweg_core::disk;
use talweg_fields::{Dims, Grid, Window};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::geo::GeoReference;
use crate::images::{write_png, write_rows};

/// XML in which GDAL keeps what TIFF has no tag for.
pub(crate) const GDAL_METADATA: Tag = Tag::Unknown(42_112);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridFormat {
    /// Little-endian `f32`.
    R32,
    /// Little-endian `u16`.
    R16,
    /// 16-bit grey.
    Png16,
    /// The same `f32` in red, green and blue, since some readers take no lone channel.
    Exr,
    /// One band of `f32`.
    GeoTiff,
}

/// Part of a grid, and what its formats need to know of it.
pub struct Raster<'a> {
    pub grid: &'a Grid,
    pub window: Window,
    /// What 0 and 65,535 stand for, in a format of levels.
    pub range: (f32, f32),
    /// Of the whole grid.
    pub place: &'a GeoReference,
    /// Whether its values are heights, whose unit a GeoTIFF then states.
    pub holds_heights: bool,
    /// For a raw file. Every other format has the north row first.
    pub starts_in_south: bool,
}

impl GridFormat {
    pub fn of(path: &Path) -> Option<Self> {
        use GridFormat::*;
        let known = [
            ("r32", R32),
            ("r16", R16),
            ("raw", R16),
            ("png", Png16),
            ("exr", Exr),
            ("tif", GeoTiff),
            ("tiff", GeoTiff),
        ];
        known.iter().find(|(extension, _)| disk::has_extension(path, extension)).map(|&(_, format)| format)
    }

    pub fn has_levels(self) -> bool {
        matches!(self, Self::R16 | Self::Png16)
    }

    pub fn write(self, file: &mut (impl Write + Seek), raster: &Raster) -> io::Result<()> {
        let (low, high) = (f64::from(raster.range.0), f64::from(raster.range.1));
        let scale = if high > low { f64::from(u16::MAX) / (high - low) } else { 0.0 };
        let level = |value: f32| ((f64::from(value) - low) * scale).round() as u16;
        let mut rows: Vec<_> = raster.grid.rows_in(raster.window).collect();
        if raster.starts_in_south {
            rows.reverse();
        }
        let Dims { columns, rows: row_count } = raster.window.dims;
        match self {
            Self::R32 => write_rows(file, &rows, f32::to_le_bytes),
            Self::R16 => write_rows(file, &rows, |value| level(value).to_le_bytes()),
            Self::Png16 => {
                let format = (png::ColorType::Grayscale, png::BitDepth::Sixteen);
                write_png(file, raster.window.dims, format, |pixels| {
                    write_rows(pixels, &rows, |value| level(value).to_be_bytes())
                })
            }
            Self::Exr => {
                let grey = |at: exr::math::Vec2<usize>| <(f32, f32, f32)>::from([rows[at.y()][at.x()]; 3]);
                let (channels, encoding) =
                    (exr::image::SpecificChannels::rgb(grey), exr::image::Encoding::SMALL_LOSSLESS);
                let image = exr::image::Image::from_encoded_channels((columns, row_count), encoding, channels);
                image.write().to_buffered(file).map_err(io::Error::other)
            }
            Self::GeoTiff => write_geotiff(file, &rows.concat(), raster).map_err(io::Error::other),
        }
    }
}

fn write_geotiff(file: &mut (impl Write + Seek), values: &[f32], raster: &Raster) -> tiff::TiffResult<()> {
    let (window, keys) = (raster.window, raster.place.keys.for_meters());
    let corner = DVec2::new(window.first_column as f64, window.first_row as f64) - keys.sample_offset();
    let uv_from_sample = DAffine2::from_scale(raster.grid.dims().cells().as_dvec2().recip());
    let [a, c, b, d, x, y] =
        (raster.place.map_from_uv * uv_from_sample * DAffine2::from_translation(corner)).to_cols_array();

    let mut tiff = TiffEncoder::new(file)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let mut image = tiff.new_image::<colortype::Gray32Float>(window.dims.columns as u32, window.dims.rows as u32)?;
    let tags = image.encoder();
    if b == 0.0 && c == 0.0 && a > 0.0 && d < 0.0 {
        tags.write_tag(Tag::ModelPixelScaleTag, &[a, -d, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
    } else {
        tags.write_tag(
            Tag::ModelTransformationTag,
            [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].as_flattened(),
        )?;
    }
    if !keys.directory.is_empty() {
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
    }
    if !keys.doubles.is_empty() {
        tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
    }
    if !keys.text.is_empty() {
        tags.write_tag(Tag::GeoAsciiParamsTag, keys.text.as_str())?;
    }
    if raster.holds_heights {
        let unit = r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">metre</Item></GDALMetadata>"#;
        tags.write_tag(GDAL_METADATA, unit)?;
    }
    image.write_data(values)
}
