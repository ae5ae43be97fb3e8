//! What is kept of a finished tile, so that a build can go on where it stopped, and be checked when it is gathered.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use talweg_core::{Diagnostic, Key, paths};
use talweg_fields::{Dims, Grid, Window};
use talweg_platform::disk;
use talweg_platform::record::checksum;

const MAX_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// The key of everything that went into the tile.
    pub key: String,
    /// The name and checksum of each file.
    pub files: Vec<(String, String)>,
    /// Checksums of the heights along the tile's borders, as `[[west, east], [north, south]]`. East and south are the
    /// column and row where the neighbours start.
    pub borders: [[String; 2]; 2],
    /// The name and checksum of each of the tile's lists, which lie beside the receipt.
    pub lists: Vec<(String, String)>,
    /// The lowest and highest value of the tile's heights, and then of each of `ExportPlan::numbers`.
    pub extremes: Vec<(f32, f32)>,
    /// What black and white stand for in each of `ExportPlan::stretched_maps`, by its name.
    pub scales: BTreeMap<String, (f32, f32)>,
    /// The checksum of the tile's `lake` field.
    pub lakes: String,
    pub mesh_error_meters: f32,
    /// Whether the tile was built with the `WholeLand` known, and not guessed from the overview.
    pub knew_whole_land: bool,
    pub layers_in_use: Vec<usize>,
    pub triangles: usize,
    /// Each warning, as the name of its file and its message.
    pub warnings: Vec<(String, String)>,
}

impl Receipt {
    /// Returns `None` if the receipt cannot be read, or has another key.
    pub fn read(path: &Path, key: Key) -> Option<Self> {
        let receipt: Self = serde_json::from_slice(&disk::read_at_most(path, MAX_BYTES).ok()?).ok()?;
        (receipt.key == key.to_string()).then_some(receipt)
    }

    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        disk::write_whole(path, |file| Ok(serde_json::to_writer(file, self)?))
            .map_err(|cause| paths::cannot_write(path, cause))
    }

    /// Whether the tile's files and lists are in these folders as they were written.
    pub fn is_intact(&self, folder: &Path, work_folder: &Path) -> bool {
        let are_intact = |folder: &Path, files: &[(String, String)]| {
            files.iter().all(|(name, recorded)| checksum(&folder.join(name)).is_ok_and(|now| now == *recorded))
        };
        are_intact(folder, &self.files) && are_intact(work_folder, &self.lists)
    }

    pub fn checksum_of(grid: &Grid) -> String {
        Key::of_bytes(bytemuck::cast_slice(grid.values())).to_string()
    }

    /// Computes `Receipt::borders`. `tile` is a window of `heights`, and its neighbours start `spacing` further on.
    pub fn borders_of(heights: &Grid, tile: Window, spacing: [usize; 2]) -> [[String; 2]; 2] {
        let checksum_along = |line: Window| {
            Key::of_bytes(bytemuck::cast_slice(&heights.rows_in(line).collect::<Vec<_>>().concat())).to_string()
        };
        let [columns, rows] = [0, 1].map(|axis| {
            [0, spacing[axis]].map(|offset| (tile.along(axis).start + offset).min(heights.dims().along(axis) - 1))
        });
        [
            columns.map(|first_column| {
                checksum_along(Window { first_column, dims: Dims::new(1, tile.dims.rows), ..tile })
            }),
            rows.map(|first_row| checksum_along(Window { first_row, dims: Dims::new(tile.dims.columns, 1), ..tile })),
        ]
    }
}
