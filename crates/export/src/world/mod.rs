//! An export whose tiles are built one at a time, by this process or by many.
//!
//! Each tile writes its own files, and then a receipt in a hidden folder. Gathering checks the receipts, and adds the files
//! that belong to no tile.

mod gather;
mod ranges;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use talweg_core::{Diagnostic, Key, disk, limits};
use talweg_fields::{FieldId, HEIGHT, Window};
use talweg_graph::{Build, BuildError, Cache, Context, DiskCache, Evaluator, StageReport, Tiles};

use crate::baked::Part;
use crate::receipt::Receipt;
use crate::write::Writer;
use crate::{BakedExport, Content, ExportPlan, Written, scatter};

/// The record of the export before, which no longer describes the folder once a tile has been written.
const PREVIOUS_RECORD: &str = "previous.json";
/// Of the formats whose size is known beforehand.
const BYTES_A_SAMPLE: [(&str, usize); 3] = [("r32", 4), ("r16", 2), ("raw", 2)];

/// It refers to no open file, and can go to another thread.
pub struct WorldPlan {
    plan: Arc<ExportPlan>,
    /// Of the whole map, with the grids that a tile needs as its targets.
    build: Build,
    scene_path: PathBuf,
    key: Key,
}

impl WorldPlan {
    /// Refuses what cannot be built in tiles, or within the memory that there is.
    pub fn new(plan: &Arc<ExportPlan>, mut build: Build, scene_path: &Path) -> Result<Self, Diagnostic> {
        build.targets = plan.reads().into_iter().filter(|id| !matches!(id, FieldId::State(_))).collect();
        let checked = Tiles::new(&build, plan.tiling.spacing())
            .check(plan.peak_bytes_a_sample(build.graph.peak_bytes_a_sample()));
        checked.and_then(|()| plan.check_colours_in_tiles()).map_err(|cause| Diagnostic::in_file(scene_path, cause))?;
        let key = Key::of(&(DiskCache::program_key(), build.key(), &build.graph.device, build.globals, plan.key()));
        Ok(Self { plan: Arc::clone(plan), build, scene_path: scene_path.to_owned(), key })
    }

    /// Each tile's number from the west and from the north, in the order in which they are best built.
    pub fn places(&self) -> Vec<[usize; 2]> {
        self.plan.tiling.windows().map(|(place, _)| place).collect()
    }

    pub fn output(&self) -> &Path {
        &self.plan.output
    }

    fn folder(&self) -> PathBuf {
        Path::new(".").join(disk::folder_of(&self.plan.record_path())).components().collect()
    }

    /// Hidden, beside the files. It has the receipts, and the coarse levels until the tiles are gathered.
    pub fn work_folder(&self) -> PathBuf {
        let name =
            self.plan.output.file_name().filter(|_| !self.plan.is_folder).map(|name| format!("-{}", name.display()));
        self.folder().join(format!(".tiles{}", name.unwrap_or_default()))
    }

    fn receipt_path(&self, [x, y]: [usize; 2]) -> PathBuf {
        self.work_folder().join(format!("x{x}_y{y}.json"))
    }

    fn copies_path(&self, place: [usize; 2], scatter: usize) -> PathBuf {
        self.receipt_path(place).with_extension(format!("scatter{scatter}"))
    }

    fn receipt(&self, place: [usize; 2]) -> Option<Receipt> {
        Receipt::read(&self.receipt_path(place), self.key)
    }

    /// Those of `places` that no earlier run has finished, or whose files have changed since.
    pub fn unfinished(&self, mut places: Vec<[usize; 2]>) -> Vec<[usize; 2]> {
        places.retain(|&place| !self.receipt(place).is_some_and(|receipt| receipt.is_intact(&self.folder())));
        places
    }

    /// Refuses a disk that has no room for the files of these tiles whose size is known.
    pub fn check_space(&self, places: &[[usize; 2]]) -> Result<(), Diagnostic> {
        let windows: Vec<_> = self.plan.tiling.windows().filter(|(place, _)| places.contains(place)).collect();
        let (mut needed_bytes, folder) = (0, self.folder());
        for (item, (place, window)) in
            self.plan.items.iter().flat_map(|item| windows.iter().map(move |tile| (item, tile)))
        {
            let known = BYTES_A_SAMPLE.iter().find(|(extension, _)| disk::has_extension(&item.path, extension));
            let old_bytes = fs::metadata(self.plan.tile_path(item, *place)).map_or(0, |old| old.len() as usize);
            needed_bytes += known.map_or(0, |(_, bytes)| bytes * window.dims.samples()).saturating_sub(old_bytes);
        }
        let free_bytes = folder.ancestors().find_map(|folder| fs4::available_space(folder).ok()).unwrap_or(u64::MAX);
        if needed_bytes as u64 <= free_bytes {
            return Ok(());
        }
        let [needed, free] = [needed_bytes, free_bytes as usize].map(limits::spelled);
        Err(Diagnostic::in_file(
            &self.plan.output,
            format!("the tiles need at least {needed}, and this disk has {free} free"),
        ))
    }

    /// Builds the tiles that are not finished, and gathers all. It also says what each stage did.
    pub fn write(&self, context: Context) -> Result<(Written, Vec<StageReport>), Diagnostic> {
        let mut world = self.write_tiles(self.places(), context)?;
        world.gather().map(|written| (written, world.reports))
    }

    /// Builds those of `places` that are not finished.
    pub fn write_tiles<'a>(&'a self, places: Vec<[usize; 2]>, context: Context<'a>) -> Result<World<'a>, Diagnostic> {
        let (start, count, unfinished) = (Instant::now(), places.len(), self.unfinished(places));
        let mut world = self.check_space(&unfinished).and_then(|()| World::begin(self, context))?;
        world.build(&unfinished)?;
        let counts = vec![("built", unfinished.len() as f64), ("kept", (count - unfinished.len()) as f64)];
        world.reports.push(StageReport { counts, cached: unfinished.is_empty(), ..StageReport::since("tiles", start) });
        Ok(world)
    }

    fn located(&self, error: BuildError) -> Diagnostic {
        error.located(&self.scene_path)
    }

    fn disk_cache(&self) -> DiskCache {
        DiskCache::new(&self.work_folder(), u64::MAX >> 1, Key::default())
    }
}

/// A world whose coarse levels are ready.
pub struct World<'a> {
    plan: &'a WorldPlan,
    context: Context<'a>,
    cache: Cache,
    tiles: Tiles<'a>,
    overview: BakedExport,
    /// Of all that it has built.
    pub reports: Vec<StageReport>,
}

impl<'a> World<'a> {
    /// Builds the coarse levels, or reads those that another process has left.
    fn begin(plan: &'a WorldPlan, context: Context<'a>) -> Result<Self, Diagnostic> {
        let work_folder = plan.work_folder();
        fs::create_dir_all(&work_folder).map_err(|cause| disk::cannot_write(&plan.plan.output, cause))?;
        let tiles = Tiles::new(&plan.build, plan.plan.tiling.spacing());
        let mut cache = Cache::with_budget(tiles.cache_bytes()).sharing(plan.disk_cache());
        let mut evaluator = Evaluator::for_build(context, &plan.build, &mut cache);
        let fields = evaluator
            .targets(&tiles.overview(), &plan.plan.reads().into_iter().collect())
            .map_err(|error| plan.located(error))?;
        fields.defect().map_or(Ok(()), |defect| Err(Diagnostic::clone(defect)))?;
        let mut overview = BakedExport::without_colours(&plan.plan, plan.build.globals, fields);
        overview.ranges = Arc::new(ranges::foreseen(&overview, plan.build.domain.map));
        let reports = evaluator.reports;
        Ok(Self { plan, context, cache, tiles, overview, reports })
    }

    /// Builds these tiles in turn.
    fn build(&mut self, places: &[[usize; 2]]) -> Result<(), Diagnostic> {
        let windows = self.plan.plan.tiling.windows().filter(|(place, _)| places.contains(place));
        for (done, (place, window)) in windows.enumerate() {
            (self.context.progress)("tiles", done as f32 / places.len() as f32);
            let tile = self.bake(place, window).map_err(|error| self.plan.located(error))?;
            self.write(&tile, place, window)?;
        }
        Ok(())
    }

    fn bake(&mut self, place: [usize; 2], window: Window) -> Result<BakedExport, BuildError> {
        let (WorldPlan { plan, build, .. }, context) = (self.plan, Context { progress: &|_, _| {}, ..self.context });
        let mut evaluator = Evaluator::for_build(context, build, &mut self.cache);
        evaluator.reports = std::mem::take(&mut self.reports);
        let fields = self.tiles.build(window, &mut evaluator)?;
        let mut tile = BakedExport::bake(plan, build.globals, fields, &mut evaluator)?;
        (tile.part, tile.ranges, self.reports) =
            (Part::Tile(place, window), Arc::clone(&self.overview.ranges), evaluator.reports);
        Ok(tile)
    }

    fn write(&self, tile: &BakedExport, place: [usize; 2], window: Window) -> Result<(), Diagnostic> {
        let (WorldPlan { plan, key, .. }, window) = (self.plan, window.within(tile.land.window));
        let mut writer = Writer::for_export(tile, self.context.cancel, &|_| {})?;
        plan.items.iter().filter(|item| item.content.is_tiled()).try_for_each(|item| writer.item(item))?;
        for (index, (_, placed, species)) in scatter::placed(tile).enumerate() {
            let path = self.plan.copies_path(place, index);
            let list = disk::write_whole(&path, |file| {
                scatter::copies(tile, &placed, species).try_for_each(|copy| writeln!(file, "{copy}"))
            });
            list.map_err(|cause| disk::cannot_write(&path, cause))?;
        }
        let range_of = |item: &crate::plan::Item| match &item.content {
            Content::Field(id) => Some((item.name.clone(), tile.maps.get_or_zeros(id).cropped(window).range())),
            _ => None,
        };
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let receipt = Receipt {
            key: key.to_string(),
            files: writer.files,
            borders: Receipt::borders_of(&tile.maps.get_or_zeros(&HEIGHT), window, plan.tiling.spacing()),
            ranges: plan.items.iter().filter_map(range_of).collect(),
            layers_in_use: writer.layers_in_use,
            triangles: writer.triangles,
            warnings: writer.warnings.into_iter().map(|warning| (name_of(&warning.file), warning.message)).collect(),
        };
        _ = fs::rename(plan.record_path(), self.plan.work_folder().join(PREVIOUS_RECORD));
        writer.set.commit(&[])?;
        receipt.write(&self.plan.receipt_path(place))
    }
}
