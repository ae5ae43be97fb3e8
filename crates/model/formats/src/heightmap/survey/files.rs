//! The files of a survey, and their samples as they stand.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use talweg_core::{Diagnostic, Storage, limits, paths};
use talweg_fields::{Dims, Grid, Window};
use talweg_scene::components::Heightmap;

use super::layout::{Layout, Tile, file_name, lay_out, tile_with_height_unit};
use super::rivals::refuse_conflicting_files;
use crate::heightmap::companions::without_companions;
use crate::heightmap::dem::Dem;
use crate::heightmap::sidecars::Sidecars;
use crate::heightmap::source::Source;
use crate::heightmap::{geotiff, is_heightmap};

/// The side of the corner of a TIFF that is read with its header, to tell degrees from metres where the file names no
/// unit.
const CORNER_SAMPLES: usize = 256;
/// The most bytes of decoded files to keep. Formats other than TIFF cannot be read by window, and are decoded whole.
const DECODED_BYTES: usize = 256 << 20;

pub fn is_tiff(path: &Path) -> bool {
    ["tif", "tiff"].iter().any(|extension| paths::has_extension(path, extension))
}

pub struct SurveyFiles {
    files: Vec<(PathBuf, Window)>,
    settings: Heightmap,
    storage: Storage,
    decoded: Mutex<VecDeque<(PathBuf, Arc<Grid>)>>,
}

impl SurveyFiles {
    /// Opens a file or a folder of tiles. The `Dem` has what the headers say of the whole survey.
    pub fn open(path: &Path, settings: &Heightmap, storage: &Storage) -> Result<(Self, Dem), Diagnostic> {
        let mut paths = vec![path.to_owned()];
        let mut companions = Vec::new();
        if storage.is_folder(path) {
            // Downloads come with PNG thumbnails, and macOS leaves a hidden attribute file beside each file.
            let is_tile = |path: &PathBuf| {
                is_heightmap(path)
                    && !paths::has_extension(path, "png")
                    && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
            };
            let rasters: Vec<_> = storage.list(path).into_iter().filter(is_tile).collect();
            paths = without_companions(rasters.clone());
            paths.sort();
            companions = rasters.into_iter().filter(|path| paths.binary_search(path).is_err()).collect();
        }
        if paths.is_empty() {
            return Err(Diagnostic::in_file(path, "this folder has no survey tiles in it"));
        }
        let header_of = |path: PathBuf| {
            let corner = if is_tiff(&path) {
                let dims = geotiff::dims_of(Source::Stored(&path, storage))
                    .map_err(|cause| Diagnostic::in_file(&path, cause))?;
                Some(Window::whole(Dims::new(dims.columns.min(CORNER_SAMPLES), dims.rows.min(CORNER_SAMPLES))))
            } else {
                None
            };
            let header = Dem { values: Grid::zeros(Dims::square(2)), ..decode(&path, corner, settings, storage)? };
            Ok(Tile { path, header })
        };
        let mut tiles = paths.into_iter().map(header_of).collect::<Result<Vec<_>, Diagnostic>>()?;
        let Layout { windows, dims, place } = lay_out(&tiles)?;
        let files = tiles.iter().map(|tile| tile.path.clone()).zip(windows).collect();
        let typical = tile_with_height_unit(&tiles)?.unwrap_or(0);
        let mut whole = Dem { place, nominal_size_meters: None, ..tiles.swap_remove(typical).header };
        whole.region = talweg_fields::Region { map: dims, window: Window::whole(whole.values.dims()) };
        whole.nominal_size_meters = whole.size_meters();
        if let Some(first) = companions.iter().min() {
            let count = companions.len();
            whole
                .assumptions
                .push(format!("by their names, {count} files such as `{}` hold no heights", file_name(first)));
        }
        let survey = Self { files, settings: settings.clone(), storage: storage.clone(), decoded: Mutex::default() };
        refuse_conflicting_files(&survey.files, |path, file_window, wanted| {
            survey.read_file(path, file_window, wanted)
        })?;
        Ok((survey, whole))
    }

    /// Reads a window of the survey, with NaN for voids and where there is no file. Where files overlap, the last by
    /// name wins.
    pub fn read(&self, window: Window) -> Result<Grid, Diagnostic> {
        let mut values = Grid::new(window.dims, vec![f32::NAN; window.dims.samples()]);
        for (path, file_window) in &self.files {
            let Some(shared) = file_window.overlap(window) else { continue };
            let part = self.read_file(path, *file_window, shared)?;
            values.merge_within(shared.within(window), &part, |old, new| if new.is_nan() { old } else { new });
        }
        Ok(values)
    }

    /// Reads the `wanted` window of the survey, from a file that lies at `file_window`.
    fn read_file(&self, path: &Path, file_window: Window, wanted: Window) -> Result<Grid, Diagnostic> {
        let in_file = wanted.within(file_window);
        if is_tiff(path) {
            Ok(decode(path, Some(in_file), &self.settings, &self.storage)?.values)
        } else {
            Ok(self.decoded(path, file_window)?.cropped(in_file))
        }
    }

    fn decoded(&self, path: &Path, window: Window) -> Result<Arc<Grid>, Diagnostic> {
        let mut kept = self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, values)) = kept.iter().find(|(kept_path, _)| kept_path == path) {
            return Ok(Arc::clone(values));
        }
        let values = Arc::new(decode(path, None, &self.settings, &self.storage)?.values);
        if values.dims() != window.dims {
            return Err(Diagnostic::in_file(path, "it has changed while it was being read"));
        }
        kept.push_back((path.to_owned(), Arc::clone(&values)));
        while kept.iter().map(|(_, values)| values.size_bytes()).sum::<usize>()
            > DECODED_BYTES.min(self.storage.memory.usable_bytes() / 8)
        {
            kept.pop_front();
        }
        Ok(values)
    }
}

fn decode(path: &Path, window: Option<Window>, settings: &Heightmap, storage: &Storage) -> Result<Dem, Diagnostic> {
    let read = |path: &Path| storage.read_at_most(path, limits::HEIGHTMAP_BYTES);
    let sidecars = Sidecars::beside(path, |path| {
        let path = storage.in_any_case(path);
        read(&path).ok().map(|bytes| (path, bytes.into()))
    });
    match window {
        Some(window) => Dem::of_window(path, window, &sidecars, settings, storage),
        None => {
            let bytes = read(path).map_err(|cause| Diagnostic::in_file(path, format!("it cannot be read: {cause}")))?;
            Dem::with_voids(path, &bytes, &sidecars, settings, storage)
        }
    }
}
