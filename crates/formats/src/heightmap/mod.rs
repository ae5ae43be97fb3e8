//! Heightmaps in. Each reader gives the file's own values, north row first, with NaN for a void.

mod ascii;
mod geotiff;
mod headerless;
mod mend;
mod pictures;

use std::io::{Cursor, Read};
use std::path::Path;

use glam::Vec2;
use talweg_core::components::{Encoding, Heightmap};
use talweg_core::{Diagnostic, Dims, Grid, disk, limits};

use crate::GeoReference;

pub const HEIGHTMAP_EXTENSIONS: [&str; 10] = ["tif", "tiff", "asc", "hgt", "zip", "png", "exr", "r16", "raw", "r32"];

/// No ground is this far from sea level. Files mark voids with such values even where they do not say so.
const FURTHEST_METERS: f32 = 1e9;

/// What must be known to read a file, and that it does not say itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    encoding: Encoding,
    raw_size: glam::UVec2,
    big_endian: bool,
    smooth: bool,
}

impl From<&Heightmap> for Reading {
    fn from(&Heightmap { encoding, raw_size, big_endian, smooth, .. }: &Heightmap) -> Self {
        Self { encoding, raw_size, big_endian, smooth }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Meters,
    /// Whole numbers from 0 for black to this for white.
    Levels(f32),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub format: &'static str,
    /// With its voids filled.
    pub values: Grid,
    pub unit: Unit,
    pub place: Option<GeoReference>,
    pub void_count: usize,
    /// Of the samples that are not voids.
    pub mean: f64,
    /// What had to be guessed.
    pub assumptions: Vec<String>,
    /// What is likely to be wrong.
    pub warnings: Vec<String>,
}

impl Survey {
    fn new(format: &'static str, values: Grid, unit: Unit) -> Self {
        let (assumptions, warnings) = (Vec::new(), Vec::new());
        Self { format, values, unit, place: None, void_count: 0, mean: 0.0, assumptions, warnings }
    }

    /// `path` chooses the format.
    pub fn decode(path: &Path, bytes: &[u8], reading: Reading) -> Result<Self, Diagnostic> {
        let in_file = |cause: String| Diagnostic::in_file(path, cause);
        let mut survey = if disk::has_extension(path, "zip") {
            check_label("zip", bytes).map_err(in_file)?;
            let (name, content) = unzip(bytes).map_err(in_file)?;
            read(&path.join(name), &content, reading)?
        } else {
            read(path, bytes, reading)?
        };
        survey.mend(reading.smooth).map_err(in_file)?;
        Ok(survey)
    }

    /// The distance between the outer samples, if the file states it.
    pub fn size_meters(&self) -> Option<Vec2> {
        self.place.as_ref().map(|place| place.size_meters().as_vec2())
    }

    fn mend(&mut self, smooths: bool) -> Result<(), String> {
        let values = self.values.values_mut();
        values.iter_mut().filter(|value| value.abs() > FURTHEST_METERS).for_each(|value| *value = f32::NAN);
        let sound = || values.iter().filter(|value| !value.is_nan());
        let (count, sound_count) = (values.len(), sound().count());
        if sound_count == 0 {
            return Err("every sample is a void".to_owned());
        }
        (self.void_count, self.mean) =
            (count - sound_count, sound().map(|&value| f64::from(value)).sum::<f64>() / sound_count as f64);
        let is_terraced = smooths && sound().all(|value| value.fract() == 0.0);
        if self.void_count > 0 {
            mend::fill_voids(&mut self.values);
            self.warnings
                .push(format!("{} of its {count} samples are voids, and have been filled smoothly", self.void_count));
        }
        if is_terraced {
            self.values = mend::without_terraces(&self.values);
        }
        if self.size_meters().is_some_and(|size| !(size.cmpge(Vec2::splat(0.01)) & size.cmple(Vec2::splat(1e7))).all())
        {
            self.place = None;
            self.warnings.push(
                "the size that it states is outside the limits of 0.01 m to 10,000 km, and is not used".to_owned(),
            );
        }
        Ok(())
    }
}

fn extension_of(path: &Path) -> Option<&'static str> {
    HEIGHTMAP_EXTENSIONS.into_iter().find(|extension| disk::has_extension(path, extension))
}

pub fn is_heightmap(path: &Path) -> bool {
    extension_of(path).is_some()
}

fn read(path: &Path, bytes: &[u8], reading: Reading) -> Result<Survey, Diagnostic> {
    let in_file = |cause: String| Diagnostic::in_file(path, cause);
    let unknown = || in_file(format!("a heightmap's name ends in one of: .{}", HEIGHTMAP_EXTENSIONS.join(", .")));
    let extension = extension_of(path).ok_or_else(unknown)?;
    check_label(extension, bytes).map_err(in_file)?;
    match extension {
        "asc" => return ascii::read(path, &disk::decode(bytes)),
        "tif" | "tiff" => geotiff::read(bytes, reading.encoding),
        "png" => pictures::read_png(bytes, reading.encoding),
        "exr" => pictures::read_exr(bytes),
        "hgt" => headerless::read_srtm(path, bytes),
        _ => headerless::read_raw(extension, bytes, reading),
    }
    .map_err(in_file)
}

/// Refuses a file that begins as another format does, or not as its own does.
fn check_label(extension: &str, bytes: &[u8]) -> Result<(), String> {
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
    let own = if extension == "tiff" { "tif" } else { extension };
    let found = KINDS.iter().find(|(.., starts)| starts.iter().any(|start| bytes.starts_with(start)));
    match (found, KINDS[..4].iter().find(|(other, ..)| *other == own)) {
        _ if bytes.is_empty() => Err("it is empty".to_owned()),
        (Some(("", what, _)), _) => Err(format!("it is named .{extension}, but is {what}")),
        (Some((other, what, _)), _) if *other != own => {
            Err(format!("it is named .{extension}, but is {what}; rename it to .{other}"))
        }
        (None, Some((_, what, _))) => Err(format!("it is named .{extension}, but is not {what}")),
        _ => Ok(()),
    }
}

/// The name and content of the one heightmap in an archive.
fn unzip(bytes: &[u8]) -> Result<(String, Vec<u8>), String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let is_wanted = |name: &String| {
        // macOS adds a namesake of each file, for its attributes.
        !name.starts_with("__MACOSX") && extension_of(Path::new(name)).is_some_and(|extension| extension != "zip")
    };
    let names: Vec<_> = archive.file_names().flatten().map(String::from).filter(is_wanted).take(9).collect();
    let [name] = &names[..] else {
        return Err(match names.is_empty() {
            true => "it holds no heightmap".to_owned(),
            false => format!("it holds several heightmaps; unpack the one that is meant: {}", names.join(", ")),
        });
    };
    let file = archive.by_name(name).map_err(|cause| format!("cannot unpack `{name}`: {cause}"))?;
    let size_bytes = file.size();
    if size_bytes > limits::HEIGHTMAP_BYTES as u64 {
        return Err(format!("`{name}` unpacks to more than the limit of {} MiB", limits::HEIGHTMAP_BYTES >> 20));
    }
    let mut content = Vec::new();
    file.take(size_bytes + 1).read_to_end(&mut content).map_err(damaged)?;
    Ok((name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(), content))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is damaged or cut short: {}", cause.to_string().trim())
}

/// Checks the size in a header, before anything is allocated for it.
fn dims_of(columns: u64, rows: u64) -> Result<Dims, String> {
    let most = limits::SAMPLES_A_SIDE;
    if columns.min(rows) < 2 || columns.max(rows) > most.into() {
        return Err(format!("it is {columns}x{rows}, and the limit is 2 to {most} samples a side"));
    }
    let dims = Dims::new(columns as usize, rows as usize);
    limits::check_memory(dims, 12).map(|()| dims)
}
