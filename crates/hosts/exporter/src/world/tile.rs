//! Building one tile, and writing its files and its receipt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::sync::Arc;

use talweg_core::{Diagnostic, Key, Keyed, ResultStore, paths};
use talweg_export::baked::Part;
use talweg_export::lists::List;
use talweg_export::{BakedExport, scatter, water};
use talweg_fields::{FieldId, Grid, HEIGHT, Interpolation, LAKE, RIVER_WATER, Window};
use talweg_graph::{BuildError, Cache, Context, Evaluator, FieldSet, StageReport, Tiles};
use talweg_platform::disk;
use talweg_platform::record::checksum;
use talweg_scene::components::GameEngine;

use super::{PREVIOUS_RECORD, WholeLand, WorldPlan};
use crate::receipt::Receipt;
use crate::write::{Writer, name_of, record_of};

/// A world whose coarse levels are ready.
pub struct World<'a> {
    pub(super) plan: &'a WorldPlan,
    pub(super) context: Context<'a>,
    cache: Cache,
    tiles: Tiles<'a>,
    pub(super) overview: BakedExport,
    /// The depths of the running water at time 0, on the scene's own grid.
    starting_depths: Option<Arc<Grid>>,
    /// What has been measured of the whole land. It is `None` until `measure_whole_land` has seen every tile.
    pub(super) whole_land: Option<WholeLand>,
    /// A report of each stage that this world has built.
    pub reports: Vec<StageReport>,
}

impl<'a> World<'a> {
    /// Builds the coarse levels, or reads those that another process has left.
    pub(super) fn begin(plan: &'a WorldPlan, context: Context<'a>) -> Result<Self, Diagnostic> {
        fs::create_dir_all(plan.work_folder()).map_err(|cause| paths::cannot_write(&plan.plan.output, cause))?;
        let tiles = Tiles::new(&plan.build, plan.plan.tiling.spacing());
        let mut cache = Cache::with_budget(tiles.cache_bytes());
        cache.share(Some(Arc::new(plan.disk_cache())));
        let mut evaluator = Evaluator::for_build(context, &plan.build, &mut cache);
        let mut checked_fields = |domain, targets| {
            let fields = evaluator.targets(&domain, &targets).map_err(|error| plan.located(error))?;
            if let Some(defect) = fields.defect() {
                return Err(Diagnostic::clone(defect));
            }
            Ok::<_, Diagnostic>(fields)
        };
        let fields = checked_fields(tiles.overview(), plan.plan.reads().into_iter().collect())?;
        let mut starting_depths = None;
        if let Some(water) = &plan.plan.starting_water {
            let scene_grid = plan.build.domain.on_grid(plan.build.globals.scene_grid);
            starting_depths = Some(water.depths_on(&checked_fields(scene_grid, BTreeSet::from([HEIGHT]))?));
        }
        let overview = Part::Overview(plan.places().into_iter().map(|place| plan.lists_of(place)).collect());
        let mut overview = BakedExport::without_colours(&plan.plan, plan.build.globals, fields, overview);
        overview.bake_layers(&mut evaluator).map_err(|error| plan.located(error))?;
        let reports = evaluator.reports;
        Ok(Self { plan, context, cache, tiles, overview, starting_depths, whole_land: WholeLand::read(plan), reports })
    }

    pub(super) fn stop_guessing(&mut self, land: WholeLand) {
        self.whole_land = Some(land);
        // The strips that `Tiles` has kept along the borders hold guesses.
        self.tiles = Tiles::new(&self.plan.build, self.plan.plan.tiling.spacing());
    }

    /// Builds these tiles in turn.
    pub(super) fn build(&mut self, places: &[[usize; 2]]) -> Result<(), Diagnostic> {
        let windows = self.plan.plan.tiling.windows().filter(|(place, _)| places.contains(place));
        for (done, (place, window)) in windows.enumerate() {
            (self.context.progress)("tiles", done as f32 / places.len() as f32);
            let mut tile = self.bake(window).map_err(|error| self.plan.located(error))?;
            tile.part = Part::Tile(place, window);
            tile.extremes = self.guessed_extremes(&tile);
            self.write(&tile, place, window)?;
        }
        Ok(())
    }

    fn bake(&mut self, window: Window) -> Result<BakedExport, BuildError> {
        let WorldPlan { plan, build, key, .. } = self.plan;
        let lakes = self.whole_land.as_ref().and_then(|land| land.lakes.as_ref());
        let amend = |fields: &mut FieldSet| {
            let domain = fields.domain;
            let depths = match (&self.starting_depths, lakes) {
                (Some(depths), _) => depths.resample_to(domain.region(), Interpolation::Linear),
                (None, Some(lakes)) if domain.map == build.domain.map => {
                    lakes.depths_on(domain.window, &fields.get_or_zeros(&HEIGHT), &fields.get_or_zeros(&RIVER_WATER[0]))
                }
                _ => return,
            };
            fields.replace(LAKE, Keyed { key: *key, value: Arc::new(depths) });
        };
        let mut evaluator =
            Evaluator::for_build(Context { progress: &|_, _| {}, ..self.context }, build, &mut self.cache);
        evaluator.amend = &amend;
        evaluator.reports = std::mem::take(&mut self.reports);
        let fields = self.tiles.build(window, &mut evaluator)?;
        let tile = BakedExport::bake(plan, build.globals, fields, &mut evaluator)?;
        self.reports = evaluator.reports;
        Ok(tile)
    }

    /// Guesses each field's range from the overview and the tile together, so that nothing in the tile is clipped.
    fn guessed_extremes(&self, tile: &BakedExport) -> BTreeMap<FieldId, (f32, f32)> {
        let guess = |id: &FieldId| {
            let overview_range = self.overview.maps.get_or_zeros(id).range();
            let tile_range = tile.maps.get_or_zeros(id).range();
            (id.clone(), spanning(overview_range, tile_range))
        };
        let mut extremes: BTreeMap<_, _> =
            self.plan.plan.numbers().map(|(_, id)| id).chain([&HEIGHT]).map(guess).collect();
        if let Some(land) = &self.whole_land {
            extremes.insert(HEIGHT, land.height_extremes_meters);
        }
        extremes
    }

    fn write(&self, tile: &BakedExport, place: [usize; 2], window: Window) -> Result<(), Diagnostic> {
        let WorldPlan { plan, key, .. } = self.plan;
        let mut writer = Writer::for_export(tile, self.context.cancel, &|_| {})?;
        for item in plan.items.iter().filter(|item| item.content.is_tiled()) {
            writer.item(item)?;
        }
        let tile_samples = plan.tiling.with_far_borders(window).within(tile.land.window);
        let cropped_field = |id: &FieldId| tile.maps.get_or_zeros(id).cropped(tile_samples);
        for id in self.plan.kept_fields() {
            self.plan.disk_cache().store(self.kept_key(place, &id), bytemuck::cast_slice(cropped_field(&id).values()));
        }
        let measured = [&HEIGHT].into_iter().chain(plan.numbers().map(|(_, id)| id));
        let heights = tile.maps.get_or_zeros(&HEIGHT);
        let receipt = Receipt {
            key: key.to_string(),
            files: writer.files,
            borders: Receipt::borders_of(&heights, window.within(tile.land.window), plan.tiling.spacing()),
            lists: self.write_lists(tile, place)?,
            extremes: measured.map(|id| cropped_field(id).range()).collect(),
            scales: plan.stretched_maps().map(|(item, id)| (item.name.clone(), tile.range_of(id))).collect(),
            lakes: Receipt::checksum_of(&cropped_field(&LAKE)),
            mesh_error_meters: tile.mesh_error_meters(),
            knew_whole_land: self.whole_land.is_some(),
            layers_in_use: writer.layers_in_use,
            triangles: writer.triangles,
            warnings: writer.warnings.into_iter().map(|warning| (name_of(&warning.file), warning.message)).collect(),
        };
        self.retire_record();
        writer.set.commit(&[])?;
        receipt.write(&self.plan.receipt_path(place))
    }

    /// Moves the previous export's record aside. It no longer describes the folder once one of its files is replaced.
    pub(super) fn retire_record(&self) {
        _ = fs::rename(record_of(&self.plan.plan), self.plan.work_folder().join(PREVIOUS_RECORD));
    }

    /// Writes a tile's lists of copies and lakes, and returns the name and checksum of each file.
    fn write_lists(&self, tile: &BakedExport, place: [usize; 2]) -> Result<Vec<(String, String)>, Diagnostic> {
        let write = |list: List, entries: &mut dyn Iterator<Item = String>| {
            let path = self.plan.lists_of(place).path(list);
            let written = disk::write_whole(&path, |file| {
                for entry in entries {
                    writeln!(file, "{entry}")?;
                }
                Ok(())
            });
            let checksum = written.and_then(|()| checksum(&path)).map_err(|cause| paths::cannot_write(&path, cause))?;
            Ok::<_, Diagnostic>((name_of(&path), checksum))
        };
        let mut lists = Vec::new();
        for (index, group) in scatter::groups(tile).enumerate() {
            lists.push(write(List::Copies(index), &mut group.entries(tile))?);
        }
        if tile.plan.engine != GameEngine::None {
            lists.push(write(List::Lakes, &mut water::lake_entries(tile))?);
        }
        Ok(lists)
    }

    fn kept_key(&self, place: [usize; 2], id: &FieldId) -> Key {
        Key::of(&(self.plan.key, place, id))
    }

    /// Reads one of `WorldPlan::kept_fields`, on a tile with its far borders. The tile is built again if the field has
    /// been lost.
    pub(super) fn kept_field(&mut self, place: [usize; 2], id: &FieldId) -> Result<Grid, Diagnostic> {
        let disk = self.plan.disk_cache();
        let mut bytes = disk.load(self.kept_key(place, id));
        if bytes.is_none() {
            self.build(&[place])?;
            bytes = disk.load(self.kept_key(place, id));
        }
        let cause = "a tile's maps could not be kept here until the tiles are gathered; the disk may be full";
        let bytes = bytes.ok_or_else(|| paths::cannot_write(&self.plan.work_folder(), cause))?;
        let dims = self.plan.plan.tiling.with_far_borders(self.plan.window_of(place)).dims;
        Ok(Grid::new(dims, bytemuck::pod_collect_to_vec(&bytes)))
    }
}

/// The smallest range that contains both `a` and `b`.
pub(super) fn spanning(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (a.0.min(b.0), a.1.max(b.1))
}
