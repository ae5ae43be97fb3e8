//! From a file to a `Dem`, whatever its format.

use std::path::Path;

use glam::{DAffine2, DVec2, Vec2};
use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage};
use talweg_core::{Diagnostic, Storage, paths, text};
use talweg_fields::{Dims, Grid, Region, Window};
use talweg_scene::components::Heightmap;

use super::dem::{Dem, Unit};
use super::sidecars::Sidecars;
use super::source::Source;
use super::{archive, ascii, bil, dted, geotiff, mend, pictures, raw, srtm};
use crate::geo::{GeoKeys, GeoReference};

pub const HEIGHTMAP_EXTENSIONS: [&str; 17] = [
    "tif", "tiff", "asc", "bil", "bip", "bsq", "flt", "dt0", "dt1", "dt2", "hgt", "zip", "png", "exr", "r16", "raw",
    "r32",
];

/// No ground is this far from sea level. Files mark voids with such values even where they do not say so.
const FURTHEST_METERS: f32 = 1e9;
/// Values that mark voids by custom. Those above 0 could as well be a picture's white.
const CUSTOMARY_VOIDS: [f32; 8] = [-999_999.0, -99_999.0, -32_768.0, -32_767.0, -9999.0, -999.0, 65_535.0, 32_767.0];

impl Dem {
    /// Decodes a heightmap and fills its voids. `path` chooses the format. Of `settings`, only the fields that say how
    /// to read a file count.
    pub fn decode(
        path: &Path,
        bytes: &[u8],
        sidecars: &Sidecars,
        settings: &Heightmap,
        storage: &Storage,
    ) -> Result<Self, Diagnostic> {
        let mut dem = Self::with_voids(path, bytes, sidecars, settings, storage)?;
        dem.mend(settings.smooth).map_err(|cause| Diagnostic::in_file(path, cause))?;
        dem.range = dem.values.range();
        Ok(dem)
    }

    /// Decodes a heightmap as `decode` does, but leaves NaN for each void.
    pub(super) fn with_voids(
        path: &Path,
        bytes: &[u8],
        sidecars: &Sidecars,
        settings: &Heightmap,
        storage: &Storage,
    ) -> Result<Self, Diagnostic> {
        if !paths::has_extension(path, "zip") {
            return read(path, bytes, sidecars, settings, storage);
        }
        let is_wanted = |name: &Path| extension_of(name).is_some_and(|extension| extension != "zip");
        let in_archive = |cause: String| Diagnostic::in_file(path, cause);
        check_signature("zip", bytes).map_err(in_archive)?;
        let (path, content, sidecars) = archive::unzip(path, bytes, is_wanted).map_err(in_archive)?;
        read(&path, &content, &sidecars, settings, storage)
    }

    /// Decodes a window of a stored TIFF, with NaN for each void.
    pub(super) fn of_window(
        path: &Path,
        window: Window,
        sidecars: &Sidecars,
        settings: &Heightmap,
        storage: &Storage,
    ) -> Result<Self, Diagnostic> {
        let refuse = |cause| Diagnostic::in_file(path, cause);
        let mut dem = geotiff::read(Source::Stored(path, storage), Some(window), settings.encoding).map_err(refuse)?;
        sidecars.complete(&mut dem, storage)?;
        if dem.place.as_ref().is_some_and(|place| place.map_from_uv.matrix2.determinant() > 0.0) {
            return Err(refuse(
                "its rows run from the south, so it cannot be read by window; `gdalwarp` turns it".to_owned(),
            ));
        }
        // Customary void values are always voids here, since a window cannot tell whether a value stands apart from all
        // others. A true height that is taken for a void is filled in much as it was.
        let is_length = dem.unit == Unit::Length;
        dem.mark_voids_where(|value| CUSTOMARY_VOIDS.contains(&value) && (value < 0.0 || is_length));
        dem.settle_place();
        dem.apply_scale();
        Ok(dem)
    }

    /// Applies the orientation tag, as a picture viewer does. A georeferenced file is left alone: GDAL ignores the tag,
    /// so the file's place refers to the stored rows.
    fn turn_upright(&mut self) {
        if self.place.is_some() || self.orientation == Orientation::NoTransforms {
            return;
        }
        let stored = self.values.dims();
        // The four bytes of each float pass for a pixel.
        let bytes = bytemuck::cast_slice(self.values.values()).to_vec();
        let image = RgbaImage::from_raw(stored.columns as u32, stored.rows as u32, bytes);
        let mut image = DynamicImage::from(image.expect("a float has four bytes"));
        image.apply_orientation(self.orientation);
        let dims = Dims::new(image.width() as usize, image.height() as usize);
        self.values = Grid::new(dims, bytemuck::pod_collect_to_vec(image.as_bytes()));
        self.region = Region::whole(dims);
    }

    /// Marks the voids that a file does not declare. A customary value is a void if it stands well apart from all the
    /// others, as no real peak or trench does.
    fn find_undeclared_voids(&mut self) {
        self.mark_voids_where(|value| value.abs() > FURTHEST_METERS);
        let mut range = self.values.range();
        let is_length = self.unit == Unit::Length;
        for void in CUSTOMARY_VOIDS.into_iter().filter(|&void| void < 0.0 || is_length) {
            let is_apart = |value: &f32| value / void < 0.75;
            let mut others = self.values.values().iter().filter(|&&value| value != void && !value.is_nan()).peekable();
            if [range.0, range.1].contains(&void) && others.peek().is_some() && others.all(is_apart) {
                self.mark_voids(void);
                self.assumptions.push(format!("its samples of {void} are taken as voids, though it does not say so"));
                range = self.values.range();
            }
        }
    }

    /// Finishes the georeference from the reader and the sidecars: guesses a missing unit, puts the north row first,
    /// and drops a size that is outside the limits.
    fn settle_place(&mut self) {
        let Some(mut place) = self.place.take() else { return };
        if !place.keys.names_a_system() {
            place.keys = guessed_keys(&place, self).unwrap_or(place.keys);
            let unit = if place.keys.names_a_system() { "degrees" } else { "metres" };
            let cell = place.map_from_uv.matrix2.x_axis.length() / f64::from(self.dims().cells().x);
            self.assumptions
                .push(format!("it names no unit, so its cell size of {} is taken to be in {unit}", cell as f32));
        }
        if place.map_from_uv.matrix2.determinant() > 0.0 {
            let dims = self.values.dims();
            place = place.through(DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y));
            self.values = Grid::from_fn(dims, |column, row| self.values.at(column, dims.rows - 1 - row));
        }
        if is_within_limits(place.size_meters().as_vec2()) {
            self.assumptions.extend(place.caveats());
            self.place = Some(place);
        } else {
            self.warnings.push(
                "the size that it states is outside the limits of 0.01 m to 10,000 km, and is not used".to_owned(),
            );
        }
    }

    fn apply_scale(&mut self) {
        self.rescale(self.scale, self.offset);
        self.mark_voids_where(|value| value.abs() > FURTHEST_METERS);
    }

    fn mend(&mut self, smooths: bool) -> Result<(), String> {
        let values = self.values.values();
        let valid = || values.iter().filter(|value| !value.is_nan());
        let count = values.len();
        let valid_count = valid().count();
        if valid_count == 0 {
            return Err("every sample is a void".to_owned());
        }
        self.void_count = count - valid_count;
        self.mean = valid().map(|&value| f64::from(value)).sum::<f64>() / valid_count as f64;
        let is_terraced = smooths && valid().all(|value| value.fract() == 0.0);
        if self.void_count > 0 {
            mend::fill_voids(&mut self.values);
            self.warnings.push(mend::warning(self.void_count, count));
        }
        if is_terraced {
            self.values = mend::without_terraces(&self.values);
        }
        Ok(())
    }
}

fn is_within_limits(size_meters: Vec2) -> bool {
    (size_meters.cmpge(Vec2::splat(0.01)) & size_meters.cmple(Vec2::splat(1e7))).all()
}

/// Guesses that a map is in degrees, if its corners could be longitudes and latitudes, and the land would be far taller
/// than wide in metres.
fn guessed_keys(place: &GeoReference, dem: &Dem) -> Option<GeoKeys> {
    let corners = [DVec2::ZERO, DVec2::ONE].map(|uv| place.map_from_uv.transform_point2(uv));
    let is_on_globe = corners.iter().all(|corner| corner.abs().cmple(DVec2::new(361.0, 91.0)).all());
    let extent = (corners[1] - corners[0]).abs();
    let (lowest, highest) = dem.values.range();
    let is_steep = f64::from(highest - lowest) > 2.0 * extent.max_element();
    (is_on_globe && is_steep && (extent / dem.dims().cells().as_dvec2()).max_element() < 1.0).then(GeoKeys::degrees)
}

fn extension_of(path: &Path) -> Option<&'static str> {
    HEIGHTMAP_EXTENSIONS.into_iter().find(|extension| paths::has_extension(path, extension))
}

pub fn is_heightmap(path: &Path) -> bool {
    extension_of(path).is_some()
}

fn read(
    path: &Path,
    bytes: &[u8],
    sidecars: &Sidecars,
    settings: &Heightmap,
    storage: &Storage,
) -> Result<Dem, Diagnostic> {
    let in_file = |cause: String| Diagnostic::in_file(path, cause);
    let unknown = || in_file(format!("a heightmap's name ends in one of: .{}", HEIGHTMAP_EXTENSIONS.join(", .")));
    let extension = extension_of(path).ok_or_else(unknown)?;
    check_signature(extension, bytes).map_err(in_file)?;
    let mut dem = match extension {
        "asc" => Ok(ascii::read(path, &text::decode(bytes), storage.memory)?),
        "bil" | "bip" | "bsq" | "flt" => Ok(bil::read(path, extension, bytes, sidecars, storage.memory)?),
        "tif" | "tiff" => geotiff::read(Source::Bytes(bytes, storage.memory), None, settings.encoding),
        "dt0" | "dt1" | "dt2" => dted::read(bytes, storage.memory),
        "png" => pictures::read_png(bytes, settings.encoding, storage.memory),
        "exr" => pictures::read_exr(bytes, storage.memory),
        "hgt" => srtm::read(path, bytes, storage.memory),
        _ => raw::read(extension, bytes, settings, storage.memory),
    }
    .map_err(in_file)?;
    let nominal = dem.place.clone().map(|place| {
        let guessed = guessed_keys(&place, &dem).filter(|_| dem.format == ascii::FORMAT);
        GeoReference { keys: guessed.unwrap_or(place.keys), ..place }.nominal_size_meters().as_vec2()
    });
    dem.nominal_size_meters = nominal.filter(|&size| is_within_limits(size));
    sidecars.complete(&mut dem, storage)?;
    dem.turn_upright();
    dem.find_undeclared_voids();
    dem.settle_place();
    dem.apply_scale();
    Ok(dem)
}

/// Refuses a file that begins as another format does, or not as its own does.
fn check_signature(extension: &str, bytes: &[u8]) -> Result<(), String> {
    const KINDS: [(&str, &str, &[&[u8]]); 8] = [
        ("png", "a PNG", &[b"\x89PNG\r\n"]),
        ("tif", "a TIFF", &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"]),
        ("exr", "an EXR", &[b"\x76\x2f\x31\x01"]),
        ("zip", "a zip archive", &[b"PK\x03\x04", b"PK\x05\x06"]),
        ("asc", "an ESRI grid", &[b"ncols", b"NCOLS"]),
        ("", "a JPEG, which has too few levels for heights", &[b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1"]),
        ("", "a web page, as a failed download leaves", &[b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"]),
        ("", "a Git LFS pointer; fetch the file with `git lfs pull`", &[b"version https://git-lfs"]),
    ];
    let claimed = if extension == "tiff" { "tif" } else { extension };
    let found = KINDS.iter().find(|(.., starts)| starts.iter().any(|start| bytes.starts_with(start)));
    match (found, KINDS[..4].iter().find(|(other, ..)| *other == claimed)) {
        _ if bytes.is_empty() => Err("it is empty".to_owned()),
        (Some(("", what, _)), _) => Err(format!("it is named .{extension}, but is {what}")),
        (Some((other, what, _)), _) if *other != claimed => {
            Err(format!("it is named .{extension}, but is {what}; rename it to .{other}"))
        }
        (None, Some((_, what, _))) => Err(format!("it is named .{extension}, but is not {what}")),
        _ => Ok(()),
    }
}
