//! Reading the JSON that an export leaves beside its files.

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2, Vec2};
use serde_json::Value;
use talweg_core::{FileStore, text};

use crate::disk::{self, Disk};

pub const ENGINE_RECORD: &str = "import.json";
/// The key under which an engine's record has the checksums of its script, its water and its instructions.
pub const RECORD_CHECKSUMS: &str = "other_checksums";
/// The largest record that is read. It has room for the names of a map's 4,096 tiles, many times over.
const MAX_RECORD_BYTES: usize = 64 << 20;

/// The file beside a map that says what its numbers stand for.
pub fn record_path(map: &Path) -> PathBuf {
    map.with_added_extension("json")
}

fn read(path: &Path) -> Option<Value> {
    let bytes = disk::read_at_most(&disk::in_any_case(path), MAX_RECORD_BYTES).ok()?;
    serde_json::from_str(&text::decode(&bytes)).ok()
}

fn listed_files(record: &Value) -> impl Iterator<Item = &str> {
    record["files"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// A file's checksum, which shows whether the file has been changed since an export wrote it.
pub fn checksum(path: &Path) -> std::io::Result<String> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    std::io::copy(&mut Disk.open(path)?, &mut hasher)?;
    Ok(format!("{:016x}", hasher.digest()))
}

pub fn checksum_of(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

/// The record of what the previous export wrote.
pub struct Previous(Value);

impl Previous {
    pub fn read(record: &Path) -> Self {
        Self(read(record).unwrap_or_default())
    }

    pub fn engine(&self) -> Option<&str> {
        self.0["engine"].as_str()
    }

    pub fn is_tiled(&self) -> bool {
        self.0["tiles"].as_u64().is_some_and(|count| count > 1)
    }

    /// The listed files that are in `folder`. A record from a stranger could name any path, so only bare names count.
    pub fn files_in<'a>(&'a self, folder: &Path) -> impl Iterator<Item = &'a str> {
        listed_files(&self.0).filter(move |name| {
            Path::new(name).file_name() == Some(name.as_ref())
                && !name.contains('\n')
                && Disk.is_file(&folder.join(name))
        })
    }

    pub fn has_been_changed(&self, folder: &Path, name: &str) -> bool {
        let recorded = self.0["checksums"][name].as_str().or(self.0[RECORD_CHECKSUMS][name].as_str());
        recorded.is_some_and(|recorded| !checksum(&folder.join(name)).is_ok_and(|now| now == recorded))
    }
}

/// The scale of an exported heightmap, or of one tile of it.
pub struct HeightRecord {
    /// The columns and rows of the file. A tile at the edge may have fewer.
    pub samples: UVec2,
    pub is_tile: bool,
    pub cell_meters: DVec2,
    pub range_meters: (f32, f32),
    pub is_south_first: bool,
}

impl HeightRecord {
    pub fn beside(heightmap: &Path) -> Option<Self> {
        let name = heightmap.file_name()?.to_string_lossy();
        let lists_heightmap = |record: &Value| listed_files(record).any(|listed| listed.eq_ignore_ascii_case(&name));
        let whole = name.rsplit_once("_x").map(|(stem, _)| {
            heightmap.with_file_name(stem).with_added_extension(heightmap.extension().unwrap_or_default())
        });
        let lone = read(&record_path(heightmap)).or_else(|| read(&record_path(&whole?)).filter(lists_heightmap));
        let record = lone.filter(|record| record["map"] == "height").or_else(|| {
            read(&heightmap.with_file_name(ENGINE_RECORD))
                .filter(|record| lists_heightmap(record) && name.to_lowercase().starts_with("height"))
        })?;

        let number = |value: &Value| value.as_f64().map(|number| number as f32);
        let pair = |x: &Value, y: &Value| number(x).zip(number(y)).map(Vec2::from);
        let scale = record.pointer("/maps/height").unwrap_or(&record);
        let cells = pair(&record["width"], &record["height"])? - 1.0;
        let tile_cells = pair(&record["tile_size"][0], &record["tile_size"][1]).map(|samples| samples - 1.0);
        let tile_cells = tile_cells.unwrap_or((cells / number(&record["tiles"]).unwrap_or(1.0)).floor());
        Some(Self {
            samples: (tile_cells + 1.0).as_uvec2(),
            is_tile: tile_cells != cells,
            cell_meters: pair(&record["size"][0], &record["size"][1])?.as_dvec2() / cells.as_dvec2(),
            range_meters: (number(&scale["low"])?, number(&scale["high"])?),
            is_south_first: record["engine"] == "unity",
        })
    }
}
