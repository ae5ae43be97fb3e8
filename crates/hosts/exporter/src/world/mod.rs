//! An export whose tiles are built one at a time, by this process or by many.
//!
//! Each tile writes its own files, and then a receipt in a hidden folder. What only the whole land can say, such as its highest
//! point or the level of a wide lake, a tile guesses from the overview. Gathering finds the truth, writes again what was guessed
//! wrongly, and adds the files that belong to no tile.

mod gather;
mod measure;
mod tile;
mod whole_land;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use talweg_core::{Diagnostic, Key, format_bytes, paths};
use talweg_erosion::drainage::Lakes;
use talweg_erosion::fills_hollows;
use talweg_fields::{FieldId, HEIGHT, LAKE, RIVER_WATER, Window};
use talweg_graph::{BuildError, BuildRequest, Context, StageReport, Tiles};
use talweg_platform::DiskCache;
use talweg_platform::Instant;

use crate::write::record_of;

pub use tile::World;
use whole_land::WholeLand;

use crate::Written;
use crate::receipt::Receipt;
use talweg_export::ExportPlan;
use talweg_export::lists::TileLists;

/// The name in the work folder to which the previous export's record moves, once a tile has been written.
const PREVIOUS_RECORD: &str = "previous.json";
/// The bytes that a sample takes, by extension, for the formats whose size is known beforehand.
const BYTES_A_SAMPLE: [(&str, usize); 3] = [("r32", 4), ("r16", 2), ("raw", 2)];

/// The plan of an export that is built one tile at a time. It refers to no open file, and can go to another thread.
pub struct WorldPlan {
    plan: Arc<ExportPlan>,
    /// The build of the whole map. Its targets are the grids that a tile needs.
    build: BuildRequest,
    scene_path: PathBuf,
    key: Key,
    /// Whether tiles only guess at the lakes that cross their borders.
    guesses_lakes: bool,
}

impl WorldPlan {
    /// Refuses what cannot be built in tiles, or within the memory that there is.
    pub fn new(plan: &Arc<ExportPlan>, mut build: BuildRequest, scene_path: &Path) -> Result<Self, Diagnostic> {
        build.targets = plan.reads().into_iter().filter(|id| !matches!(id, FieldId::State(_))).collect();
        let guesses_lakes = plan.starting_water.is_none()
            && build.graph.dependencies(&build.targets).contains(&LAKE)
            && fills_hollows(&build.graph)
            && Tiles::new(&build, plan.tiling.spacing()).overview() != build.domain;
        if guesses_lakes {
            build.targets.extend([LAKE, RIVER_WATER[0].clone()]);
        }
        let key = Key::of(&(DiskCache::program_key(), build.key(), &build.graph.device, build.globals, plan));
        let world = Self { plan: Arc::clone(plan), build, scene_path: scene_path.to_owned(), key, guesses_lakes };
        world.check().map_err(|cause| Diagnostic::in_file(scene_path, cause))?;
        Ok(world)
    }

    fn check(&self) -> Result<(), String> {
        if cfg!(target_family = "wasm") {
            return Err("tiles that are built apart need a disk; export this with the desktop program".to_owned());
        }
        let Self { plan, build, .. } = self;
        let tiles = Tiles::new(build, plan.tiling.spacing());
        let bytes_a_sample = plan.peak_bytes_a_sample(build.graph.peak_bytes_a_sample());
        tiles.check(bytes_a_sample, plan.storage.memory)?;
        if plan.starting_water.is_some() {
            let scene_grid = build.globals.scene_grid;
            let bytes = tiles.cache_bytes() + scene_grid.samples() * bytes_a_sample;
            plan.storage
                .memory
                .check_bytes(format_args!("the running water, on the scene's own grid of {scene_grid},"), bytes)?;
        }
        if self.guesses_lakes {
            let bytes = tiles.cache_bytes() + Lakes::peak_bytes(plan.tiling.tile, self.places().len());
            plan.storage.memory.check_bytes("finding the lakes", bytes)?;
        }
        plan.check_colours_in_tiles()
    }

    /// Each tile's number from the west and from the north, in the order in which they are best built.
    pub fn places(&self) -> Vec<[usize; 2]> {
        self.plan.tiling.windows().map(|(place, _)| place).collect()
    }

    pub fn output(&self) -> &Path {
        &self.plan.output
    }

    fn folder(&self) -> PathBuf {
        Path::new(".").join(paths::folder_of(&record_of(&self.plan))).components().collect()
    }

    /// A hidden folder beside the export's files. It has the receipts, and also the coarse levels and kept fields until
    /// the tiles are gathered.
    pub fn work_folder(&self) -> PathBuf {
        let name = match self.plan.output.file_name() {
            Some(file_name) if !self.plan.is_folder => format!(".tiles-{}", file_name.display()),
            _ => ".tiles".to_owned(),
        };
        self.folder().join(name)
    }

    fn receipt_path(&self, [x, y]: [usize; 2]) -> PathBuf {
        self.work_folder().join(format!("x{x}_y{y}.json"))
    }

    fn lists_of(&self, place: [usize; 2]) -> TileLists {
        TileLists(self.receipt_path(place))
    }

    fn window_of(&self, place: [usize; 2]) -> Window {
        let found = self.plan.tiling.windows().find(|(other, _)| *other == place);
        found.map(|(_, window)| window).expect("a place is one of `places`")
    }

    /// The fields that each tile leaves in the work folder as floats, until the tiles are gathered.
    fn kept_fields(&self) -> Vec<FieldId> {
        let mut fields: Vec<_> = self.plan.stretched_maps().map(|(_, id)| id.clone()).collect();
        if self.guesses_lakes {
            fields.extend([HEIGHT, RIVER_WATER[0].clone()]);
        }
        fields.sort();
        fields.dedup();
        fields
    }

    fn receipt(&self, place: [usize; 2]) -> Option<Receipt> {
        Receipt::read(&self.receipt_path(place), self.key)
    }

    /// The tiles of `places` that no earlier run has finished, whose files have changed since, or that are known to
    /// have guessed wrongly.
    pub fn unfinished(&self, mut places: Vec<[usize; 2]>) -> Vec<[usize; 2]> {
        let guessed_wrongly = WholeLand::read(self).map(|land| land.guessed_wrongly).unwrap_or_default();
        let is_finished = |place| {
            let Some(receipt) = self.receipt(place) else { return false };
            (receipt.knew_whole_land || !guessed_wrongly.contains(&place))
                && receipt.is_intact(&self.folder(), &self.work_folder())
        };
        places.retain(|&place| !is_finished(place));
        places
    }

    /// Refuses a disk that has no room for these tiles. Only files whose size is known beforehand are counted.
    pub fn check_space(&self, places: &[[usize; 2]]) -> Result<(), Diagnostic> {
        let windows: Vec<_> = self.plan.tiling.windows().filter(|(place, _)| places.contains(place)).collect();
        let mut needed_bytes = 0;
        let folder = self.folder();
        for item in &self.plan.items {
            let known = BYTES_A_SAMPLE.iter().find(|(extension, _)| paths::has_extension(&item.path, extension));
            for (place, window) in &windows {
                let new_bytes = known.map_or(0, |(_, bytes)| bytes * window.dims.samples());
                let old_bytes = fs::metadata(self.plan.tile_path(item, *place)).map_or(0, |old| old.len() as usize);
                needed_bytes += new_bytes.saturating_sub(old_bytes);
            }
        }
        needed_bytes +=
            4 * self.kept_fields().len() * windows.iter().map(|(_, window)| window.dims.samples()).sum::<usize>();
        let free_bytes = talweg_platform::disk::free_bytes(&folder).unwrap_or(u64::MAX);
        if needed_bytes as u64 <= free_bytes {
            return Ok(());
        }
        let needed = format_bytes(needed_bytes);
        let free = format_bytes(free_bytes as usize);
        Err(Diagnostic::in_file(
            &self.plan.output,
            format!("the tiles need at least {needed}, and this disk has {free} free"),
        ))
    }

    /// Builds the tiles that are not finished, and gathers all of them. Also returns a report of each stage.
    pub fn write(&self, context: Context) -> Result<(Written, Vec<StageReport>), Diagnostic> {
        let mut world = self.write_tiles(self.places(), context)?;
        let written = world.gather()?;
        Ok((written, world.reports))
    }

    /// Whether some tiles may have to be built a second time, once `World::measure_whole_land` has seen them all.
    pub fn may_guess_wrongly(&self) -> bool {
        self.guesses_lakes
    }

    /// Builds those of `places` that are not finished.
    pub fn write_tiles<'a>(&'a self, places: Vec<[usize; 2]>, context: Context<'a>) -> Result<World<'a>, Diagnostic> {
        let start = Instant::now();
        let count = places.len();
        let unfinished = self.unfinished(places);
        self.check_space(&unfinished)?;
        let mut world = World::begin(self, context)?;
        world.build(&unfinished)?;
        let counts = vec![("built", unfinished.len() as f64), ("kept", (count - unfinished.len()) as f64)];
        world.reports.push(StageReport {
            cached: unfinished.is_empty(),
            ..StageReport::took("tiles", start.elapsed()).with_counts(counts)
        });
        Ok(world)
    }

    fn located(&self, error: BuildError) -> Diagnostic {
        error.located(&self.scene_path)
    }

    fn disk_cache(&self) -> DiskCache {
        DiskCache::new(&self.work_folder(), u64::MAX >> 1, Key::default())
    }
}
