//! TIFF, with or without the tags that place it.

mod chunks;
mod codecs;

use chunks::{Image, Tiff};
use glam::DAffine2;
use image::metadata::Orientation;
use talweg_fields::{Dims, Grid, Region, Window};
use talweg_scene::components::Encoding;
use tiff::tags::Tag;

use super::dem::{Dem, Unit};
use super::pictures;
use super::source::Source;
use crate::geo::{GeoKeys, GeoReference};
use crate::grids::GDAL_METADATA;

/// The `NewSubfileType` of a mask at full size.
const MASK_IMAGE: u32 = 4;
/// How many further images are searched for a mask. It comes among the overviews, of which the largest grid has a
/// dozen.
const MAX_IMAGES: usize = 64;

pub fn dims_of(file: Source) -> Result<Dims, String> {
    let (columns, rows) = chunks::open(file)?.dimensions().map_err(chunks::explain)?;
    Ok(Dims::new(columns as usize, rows as usize))
}

/// Reads the heights of a TIFF: all of them, or only those in `window`.
pub fn read(file: Source, window: Option<Window>, encoding: Encoding) -> Result<Dem, String> {
    let mut tiff = chunks::open(file)?;
    let image = Image::current(&mut tiff, file)?;
    let whole = Window::whole(image.dims);
    let region = Region { map: image.dims, window: window.unwrap_or(whole) };
    if region.window.overlap(whole) != Some(region.window) {
        return Err("it has changed while it was being read".to_owned());
    }
    let keys = GeoKeys {
        directory: tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default(),
        doubles: tiff.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default(),
        text: tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default(),
    };
    let place = map_from_raster(&mut tiff).map(|map_from_raster| {
        let map_from_sample = map_from_raster * DAffine2::from_translation(keys.sample_offset());
        GeoReference::of_samples(map_from_sample, image.dims, keys.clone())
    });
    // The nodata text is often that of a double, which matches the cells only once it is narrowed to `f32`.
    let void = tiff.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse::<f64>().ok());

    let bands = bands_to_read(&mut tiff, image.band_count)?;
    let white = image.white();
    let missing = if window.is_some() && void.is_none() { 0.0 } else { f32::NAN };
    let mut samples = image.read(&bands, region.window, missing)?;
    // GDAL leaves out a tile that is all nodata or, with none declared, all 0. Land that is at 0 is so in other tiles too.
    if window.is_none()
        && image.has_missing_chunks()
        && void.is_none()
        && samples.iter().step_by(bands.len()).any(|&sample| sample == 0.0)
    {
        for sample in &mut samples {
            if sample.is_nan() {
                *sample = 0.0;
            }
        }
    }
    let unit = if place.is_some() { Unit::Length } else { white.map_or(Unit::Unknown, Unit::Levels) };
    let mut dem = match bands.len() {
        1 => Dem::new("", Grid::new(region.dims(), samples), unit),
        _ => pictures::of_pixels(region.dims(), &samples, unit, white.unwrap_or(1.0), encoding)?,
    };
    dem.region = region;
    let orientation = tiff.get_tag_unsigned(Tag::Orientation).ok().and_then(Orientation::from_exif);
    dem.orientation = orientation.unwrap_or(Orientation::NoTransforms);
    dem.format = if place.is_some() { "GeoTIFF" } else { "TIFF" };
    dem.place = place;
    if let Some(void) = void {
        dem.mark_voids(void as f32);
    }

    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let number = |role| band_item(&metadata, role).and_then(|text| text.parse().ok());
    // Without a vertical system, writers fill the third axis with anything.
    let (scale, offset) = keys.implied_height_unit().and_then(|_| vertical_scale(&mut tiff)).unwrap_or((1.0, 0.0));
    (dem.scale, dem.offset) = match (number("scale"), number("offset")) {
        (None, None) => (scale, offset),
        (scale, offset) => (scale.unwrap_or(1.0), offset.unwrap_or(0.0)),
    };
    dem.keyed_unit = keys.keyed_height_unit();
    dem.stated_unit = keys.implied_height_unit();
    if let Some(name) = band_item(&metadata, "unittype") {
        dem.state_unit(name);
    }

    for _ in 0..MAX_IMAGES {
        if !tiff.more_images() || tiff.next_image().is_err() {
            break;
        }
        if tiff.get_tag_u32(Tag::NewSubfileType).is_ok_and(|kind| kind == MASK_IMAGE) {
            apply_mask(&mut tiff, file, &mut dem)?;
        }
    }
    Ok(dem)
}

/// Marks voids from the `.msk` that GDAL writes beside a file.
pub fn apply_mask_file(file: Source, dem: &mut Dem) -> Result<(), String> {
    apply_mask(&mut chunks::open(file)?, file, dem)
}

fn apply_mask(tiff: &mut Tiff, file: Source, dem: &mut Dem) -> Result<(), String> {
    let mask = Image::current(tiff, file)?;
    let Region { map, window } = dem.region;
    if mask.dims != map {
        return Err(format!("the mask is {}, and the heights are {map}", mask.dims));
    }
    dem.values.merge(&Grid::new(window.dims, mask.read(&[0], window, f32::NAN)?), |value, mask| {
        if mask > 0.0 { value } else { f32::NAN }
    });
    Ok(())
}

/// The bands to read: grey, or red, green and blue; and then alpha, if there is any.
fn bands_to_read(tiff: &mut Tiff, band_count: usize) -> Result<Vec<usize>, String> {
    let colours = match tiff.get_tag_u32(Tag::PhotometricInterpretation).map_err(chunks::explain)? {
        0 | 1 => 1,
        2 if band_count >= 3 => 3,
        3 => return Err("its pixels are entries of a palette, which are not heights".to_owned()),
        _ => return Err("its pixels are neither grey nor RGB, and so are not heights".to_owned()),
    };
    let extras = tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).ok().flatten().unwrap_or_default();
    let declared = extras.iter().position(|&meaning| meaning != 0).map(|extra| colours + extra);
    let alpha = declared.or((colours == 3).then_some(3)).filter(|&alpha| alpha < band_count);
    Ok((0..colours).chain(alpha).collect())
}

/// The first band's scale, offset or unit, which GDAL keeps as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn band_item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let (_, rest) = metadata.split_once(&format!("sample=\"0\" role=\"{role}\">"))?;
    Some(rest.split('<').next()?.trim())
}

/// The scale and offset that the third axis of the placement gives.
fn vertical_scale(tiff: &mut Tiff) -> Option<(f64, f64)> {
    let [scale, tie] =
        [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag].map(|tag| tiff.get_tag_f64_vec(tag).unwrap_or_default());
    let &scale = scale.get(2)?;
    let &value = tie.get(2)?;
    let &height = tie.get(5)?;
    (scale != 0.0).then_some((scale, height - value * scale))
}

fn map_from_raster(tiff: &mut Tiff) -> Option<DAffine2> {
    let mut doubles = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
    let [scale, tie, matrix] =
        [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag].map(&mut doubles);
    match (&scale[..], &tie[..], &matrix[..]) {
        (&[across, down, ..], &[column, row, _, x, y, ..], _) => {
            Some(DAffine2::from_cols_array(&[across, 0.0, 0.0, -down, x - column * across, y + row * down]))
        }
        (.., &[a, b, _, x, c, d, _, y, ..]) => Some(DAffine2::from_cols_array(&[a, c, b, d, x, y])),
        _ => None,
    }
}
