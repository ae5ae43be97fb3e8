//! GeoTIFF, with one band of `f32`.

use glam::{DAffine2, DVec2};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype};
use tiff::tags::Tag;

use super::{GridFormat, Output, Raster};

/// XML in which GDAL keeps what TIFF has no tag for.
pub const GDAL_METADATA: Tag = Tag::Unknown(42_112);

inventory::submit!(GridFormat {
    extensions: &["tif", "tiff"],
    has_levels: false,
    write: |file, raster| write(file, raster).map_err(std::io::Error::other),
});

fn write(file: &mut dyn Output, raster: &Raster) -> tiff::TiffResult<()> {
    let window = raster.window;
    let keys = raster.place.keys.for_meters();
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
    image.write_data(&raster.rows().concat())
}
