//! A heightmap in a zip archive, with the files that belong to it.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use talweg_core::{limits, paths};

use super::companions::without_companions;
use super::sidecars::Sidecars;
use crate::reading::damaged;

/// Unpacks the one file whose name `is_heightmap` accepts. Returns its path under `archive_path`, its content and its
/// sidecars.
pub fn unzip(
    archive_path: &Path,
    bytes: &[u8],
    is_heightmap: impl Fn(&Path) -> bool,
) -> Result<(PathBuf, Vec<u8>, Sidecars), String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    // macOS stores each file's attributes under `__MACOSX`, with the same extension.
    let all: Vec<_> =
        archive.file_names().flatten().map(String::from).filter(|name| !name.starts_with("__MACOSX")).collect();
    let mut names =
        without_companions(all.iter().map(String::as_str).filter(|name| is_heightmap(Path::new(name))).collect());
    // Beside any other raster, a PNG is a thumbnail.
    let is_png = |name: &&str| paths::has_extension(Path::new(name), "png");
    if !names.iter().all(is_png) {
        names.retain(|name| !is_png(name));
    }
    names.truncate(9);
    let [name] = names[..] else {
        if names.is_empty() {
            return Err("it holds no heightmap".to_owned());
        }
        return Err(format!("it holds several heightmaps; unpack the one that is meant: {}", names.join(", ")));
    };
    let mut unpack = |name: &str| {
        let file = archive.by_name(name).map_err(|cause| format!("cannot unpack `{name}`: {cause}"))?;
        let size_bytes = file.size();
        if size_bytes > limits::HEIGHTMAP_BYTES as u64 {
            return Err(format!("`{name}` unpacks to more than the limit of {} MiB", limits::HEIGHTMAP_BYTES >> 20));
        }
        let mut content = Vec::new();
        file.take(size_bytes + 1).read_to_end(&mut content).map_err(damaged)?;
        Ok((archive_path.join(name.rsplit(['/', '\\']).next().unwrap_or_default()), content))
    };
    let (path, content) = unpack(name)?;
    let sidecars = Sidecars::beside(Path::new(name), |wanted| {
        let (path, content) = unpack(all.iter().find(|other| wanted.as_os_str().eq_ignore_ascii_case(other))?).ok()?;
        Some((path, content.into()))
    });
    Ok((path, content, sidecars))
}
