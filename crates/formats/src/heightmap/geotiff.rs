//! TIFF, with or without the tags that place it.

use std::io::Cursor;

use glam::{DAffine2, DVec2};
use talweg_core::components::Encoding;
use talweg_core::{Dims, Grid, limits};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::{Survey, Unit, damaged, dims_of, pictures};
use crate::{GeoKeys, GeoReference};

const GDAL_METADATA: Tag = Tag::Unknown(42_112);

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

fn explain(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(feature) => format!("it uses a part of TIFF that cannot be read: {feature}"),
        TiffError::LimitsExceeded => "it is damaged, or would decode to more than the limit of 3 GiB".to_owned(),
        other => damaged(other),
    }
}

pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Survey, String> {
    let mut room = Limits::default();
    (room.decoding_buffer_size, room.intermediate_buffer_size) = (2 * limits::HEIGHTMAP_BYTES, limits::HEIGHTMAP_BYTES);
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(explain)?.with_limits(room);
    let (columns, rows) = tiff.dimensions().map_err(explain)?;
    let dims = dims_of(columns.into(), rows.into())?;
    let mut keys = GeoKeys {
        directory: tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default(),
        doubles: tiff.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default(),
        text: tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default(),
    };
    let unit_meters = keys.take_height_unit_meters();
    let place = place_of(&mut tiff, dims, keys);

    let (channels, bits) = match tiff.colortype().map_err(explain)? {
        ColorType::Gray(bits) => (1, bits),
        ColorType::RGB(bits) => (3, bits),
        ColorType::RGBA(bits) => (4, bits),
        ColorType::Multiband { bit_depth, .. } => (1, bit_depth),
        other => return Err(format!("its pixels are {other:?}, which are not heights")),
    };
    let (samples, white) = widen(tiff.read_image().map_err(explain)?);
    let stride = samples.len() / dims.samples();
    if bits % 8 != 0 || stride == 0 {
        return Err(format!("its samples have {bits} bits, and only 8, 16, 32 and 64 can be read"));
    }
    let unit = if place.is_some() { Unit::Meters } else { white.map_or(Unit::Unknown, Unit::Levels) };
    let mut survey = match (channels.min(stride), stride) {
        (_, 1) => Survey::new("", Grid::new(dims, samples), unit),
        (1, _) => Survey::new("", Grid::from_fn(dims, |x, y| samples[(y * dims.columns + x) * stride]), unit),
        _ => pictures::of_pixels(dims, &samples, unit, white.unwrap_or(1.0), encoding)?,
    };

    // The text is often that of a double, which matches the cells only once it is narrowed.
    let void = tiff.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse::<f64>().ok());
    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let (scale, offset) =
        (band_number(&metadata, "scale").unwrap_or(1.0), band_number(&metadata, "offset").unwrap_or(0.0));
    for value in survey.values.values_mut() {
        let is_void = Some(*value) == void.map(|void| void as f32);
        *value = if is_void { f32::NAN } else { ((f64::from(*value) * scale + offset) * unit_meters) as f32 };
    }
    (survey.format, survey.place) = (if place.is_some() { "GeoTIFF" } else { "TIFF" }, place);
    if let Some(place) = survey.place.as_mut().filter(|place| place.map_from_uv.matrix2.determinant() > 0.0) {
        *place = place.through(DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y));
        survey.values = Grid::from_fn(dims, |column, row| survey.values.at(column, dims.rows - 1 - row));
    }
    Ok(survey)
}

/// Also returns the value of white, for the types that paint programs use.
fn widen(samples: DecodingResult) -> (Vec<f32>, Option<f32>) {
    macro_rules! floats {
        ($values:expr) => {
            $values.into_iter().map(|value| value as f32).collect()
        };
    }
    match samples {
        DecodingResult::U8(values) => (floats!(values), Some(u8::MAX.into())),
        DecodingResult::U16(values) => (floats!(values), Some(u16::MAX.into())),
        DecodingResult::U32(values) => (floats!(values), None),
        DecodingResult::U64(values) => (floats!(values), None),
        DecodingResult::I8(values) => (floats!(values), None),
        DecodingResult::I16(values) => (floats!(values), None),
        DecodingResult::I32(values) => (floats!(values), None),
        DecodingResult::I64(values) => (floats!(values), None),
        DecodingResult::F16(values) => (values.into_iter().map(f32::from).collect(), None),
        DecodingResult::F32(values) => (values, None),
        DecodingResult::F64(values) => (floats!(values), None),
    }
}

/// GDAL keeps a band's scale and offset as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn band_number(metadata: &str, role: &str) -> Option<f64> {
    let (_, rest) = metadata.split_once(&format!("role=\"{role}\">"))?;
    rest.split('<').next()?.trim().parse().ok()
}

fn place_of(tiff: &mut Tiff, dims: Dims, keys: GeoKeys) -> Option<GeoReference> {
    let mut doubles = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
    let [scale, tie, matrix] =
        [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag].map(&mut doubles);
    let map_from_raster = match (&scale[..], &tie[..], &matrix[..]) {
        (&[across, down, ..], &[column, row, _, x, y, ..], _) => {
            DAffine2::from_cols_array(&[across, 0.0, 0.0, -down, x - column * across, y + row * down])
        }
        (.., &[a, b, _, x, c, d, _, y, ..]) => DAffine2::from_cols_array(&[a, c, b, d, x, y]),
        _ => return None,
    };
    let raster_from_uv = DAffine2::from_scale_angle_translation(dims.cells().as_dvec2(), 0.0, keys.sample_offset());
    Some(GeoReference { map_from_uv: map_from_raster * raster_from_uv, keys })
}
