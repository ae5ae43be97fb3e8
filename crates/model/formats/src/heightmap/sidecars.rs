//! The files that lie beside a heightmap and say what it does not.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use talweg_core::{Diagnostic, Storage, text};

use super::dem::Dem;
use super::geotiff;
use super::source::Source;
use crate::geo::{GeoKeys, GeoReference};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// `.hdr`: the layout of a `.bil` or `.flt`.
    Header,
    /// `.prj`: the coordinate system.
    Projection,
    /// `.tfw` and the like: six numbers that place the grid.
    World,
    /// `.aux.xml`: whatever GDAL or ArcGIS could not put in the file.
    Auxiliary,
    /// `.msk`: where the voids are.
    Mask,
}

#[derive(Clone)]
struct Sidecar {
    kind: Kind,
    path: PathBuf,
    bytes: Arc<[u8]>,
}

#[derive(Clone, Default)]
pub struct Sidecars(Vec<Sidecar>);

impl Sidecars {
    /// Finds a heightmap's sidecars. `read` gives a file's path as it is really spelt and its content, if the file
    /// exists.
    pub fn beside(heightmap: &Path, mut read: impl FnMut(&Path) -> Option<(PathBuf, Arc<[u8]>)>) -> Self {
        let extension = heightmap.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (header, worlds): (_, &[&str]) = match extension.as_str() {
            "tif" | "tiff" => (None, &["tfw", "tifw", "tiffw", "wld"]),
            "png" => (None, &["pgw", "pngw", "wld"]),
            "bil" | "bip" | "bsq" | "flt" => (Some("hdr"), &["blw", "bilw", "wld"]),
            "asc" => (None, &[]),
            _ => return Self::default(),
        };
        let mut candidates = Vec::new();
        if let Some(extension) = header {
            candidates.push((Kind::Header, heightmap.with_extension(extension)));
        }
        candidates.push((Kind::Projection, heightmap.with_extension("prj")));
        for extension in worlds {
            candidates.push((Kind::World, heightmap.with_extension(extension)));
        }
        candidates.push((Kind::Auxiliary, heightmap.with_added_extension("aux.xml")));
        candidates.push((Kind::Mask, heightmap.with_added_extension("msk")));

        let mut found = Vec::new();
        for (kind, candidate) in candidates {
            if let Some((path, bytes)) = read(&candidate) {
                found.push(Sidecar { kind, path, bytes });
            }
        }
        Self(found)
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.0.iter().map(|sidecar| (sidecar.path.as_path(), &*sidecar.bytes))
    }

    fn get(&self, kind: Kind) -> Option<(&Path, &[u8])> {
        let sidecar = self.0.iter().find(|sidecar| sidecar.kind == kind)?;
        Some((sidecar.path.as_path(), &*sidecar.bytes))
    }

    pub(super) fn text(&self, kind: Kind) -> Option<(&Path, String)> {
        self.get(kind).map(|(path, bytes)| (path, text::decode(bytes)))
    }

    /// Gives a DEM whatever it lacks. A world or projection file that cannot be read is only a warning, as the heights
    /// are still good.
    pub(super) fn complete(&self, dem: &mut Dem, storage: &Storage) -> Result<(), Diagnostic> {
        let ignored = |path: &Path, cause: &str| {
            format!("`{}` is ignored, since {cause}", path.file_name().unwrap_or_default().display())
        };
        let auxiliary = self.text(Kind::Auxiliary);
        let element = |name: &str| auxiliary.as_ref().and_then(|(_, xml)| xml_text(xml, name));
        if dem.place.is_none() {
            let mut world = None;
            if let Some((path, text)) = self.text(Kind::World) {
                match six_numbers(&text) {
                    Some(numbers) => world = Some(DAffine2::from_cols_array(&numbers)),
                    None => dem.warnings.push(ignored(path, "it is not six numbers")),
                }
            }
            let by_corner = element("GeoTransform").and_then(|text| six_numbers(&text)).map(|[x, a, b, y, c, d]| {
                DAffine2::from_cols_array(&[a, c, b, d, x, y]) * DAffine2::from_translation(DVec2::splat(0.5))
            });
            let dims = dem.dims();
            dem.place = by_corner.or(world).map(|placed| GeoReference::of_samples(placed, dims, GeoKeys::default()));
        }

        let written = self.text(Kind::Projection).or_else(|| Some((auxiliary.as_ref()?.0, element("SRS")?)));
        if let Some((path, text)) = written
            && let Some(place) = &mut dem.place
        {
            match GeoKeys::of_prj(&text) {
                Some((keys, unit)) => {
                    dem.stated_unit = dem.stated_unit.or(unit);
                    if !place.keys.names_a_system() {
                        place.keys = keys;
                    }
                }
                None if place.keys.names_a_system() => {}
                None => dem.warnings.push(ignored(path, "it holds no coordinate system that can be read")),
            }
        }

        if let Some(name) = element("UnitType") {
            dem.state_unit(&name);
        }
        if let Some(text) = element("NoDataValue")
            && let Ok(void) = text.parse::<f64>()
        {
            dem.mark_voids(void as f32);
        }
        if let Some((path, bytes)) = self.get(Kind::Mask) {
            let source = if dem.region.is_whole() {
                Source::Bytes(bytes, storage.memory)
            } else {
                Source::Stored(path, storage)
            };
            geotiff::apply_mask_file(source, dem).map_err(|cause| Diagnostic::in_file(path, cause))?;
        }
        Ok(())
    }
}

fn six_numbers(text: &str) -> Option<[f64; 6]> {
    // Programs in some locales write a world file with decimal commas, one number to a line.
    let words = text.split_whitespace().map(|word| word.trim_end_matches(',').replace(',', ".").parse().ok());
    words.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// The text of the first element of this name.
fn xml_text(xml: &str, name: &str) -> Option<String> {
    let document = roxmltree::Document::parse(xml).ok()?;
    Some(document.descendants().find(|node| node.has_tag_name(name))?.text()?.trim().to_owned())
}
