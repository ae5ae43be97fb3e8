//! The disk, with arrays that stand in for files until the scene is saved.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use talweg_core::{EntryKind, FileStore, Key, MemoryStore, Reader};
use talweg_fields::{Grid, Window};
use talweg_formats::{EXR, GeoKeys, GeoReference, Raster};
use talweg_platform::disk::Disk;

#[derive(Clone, Default)]
pub struct ArraysOverDisk {
    pub arrays: MemoryStore,
}

impl ArraysOverDisk {
    fn store_of(&self, path: &Path) -> &dyn FileStore {
        if self.arrays.is_file(path) { &self.arrays } else { &Disk }
    }
}

impl FileStore for ArraysOverDisk {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        self.store_of(path).kind(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Reader>> {
        self.store_of(path).open(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        Disk.list(folder)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }

    fn digest(&self, path: &Path) -> io::Result<String> {
        self.store_of(path).digest(path)
    }
}

/// A file that holds `grid`, with its name. That follows from the content, so saving it replaces nothing else.
pub fn file_of(grid: &Grid) -> io::Result<(String, Vec<u8>)> {
    let place = &GeoReference::upright(glam::DVec2::ZERO, glam::DVec2::ONE, GeoKeys::default());
    let window = Window::whole(grid.dims());
    let mut file = Cursor::new(Vec::new());
    (EXR.write)(
        &mut file,
        &Raster { grid, window, range: (0.0, 1.0), place, holds_heights: true, starts_in_south: false },
    )?;
    let key = Key::of(&(grid.dims(), Key::of_bytes(bytemuck::cast_slice(grid.values()))));
    Ok((format!("array_{key}.exr"), file.into_inner()))
}
