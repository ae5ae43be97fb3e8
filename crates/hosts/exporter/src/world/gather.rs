//! Making one export of finished tiles.

use std::collections::BTreeMap;
use std::fs;

use talweg_core::{Diagnostic, limits, paths};
use talweg_export::baked::Part;
use talweg_export::items::Item;
use talweg_export::targets::unity;
use talweg_export::{BakedExport, Content, targets};
use talweg_fields::{Domain, FieldId, HEIGHT};
use talweg_formats::join_pictures;
use talweg_graph::FieldSet;
use talweg_platform::Instant;
use talweg_platform::disk;
use talweg_platform::record::Previous;

use super::tile::spanning;
use super::{PREVIOUS_RECORD, World, WorldPlan};
use crate::Written;
use crate::receipt::Receipt;
use crate::write::{Writer, is_spare, name_of, record_of};

type Receipts = BTreeMap<[usize; 2], Receipt>;

impl World<'_> {
    /// Corrects what the tiles guessed wrongly, and writes the files that belong to no tile. Every tile must have been
    /// built once.
    pub(super) fn gather(&mut self) -> Result<Written, Diagnostic> {
        let start = Instant::now();
        let world = self.plan;
        let guessed_wrongly = self.measure_whole_land()?;
        self.build(&guessed_wrongly)?;
        self.overview.extremes = self.true_extremes(&self.checked_receipts()?);
        for place in world.places() {
            self.rescale(place)?;
        }

        let mut receipts = self.checked_receipts()?;
        let mut writer = Writer::for_export(&self.overview, self.context.cancel, &|_| {})?;
        writer.layers_in_use = receipts.values().flat_map(|receipt| receipt.layers_in_use.clone()).collect();
        writer.triangles = receipts.values().map(|receipt| receipt.triangles).sum();
        for (&place, receipt) in &mut receipts {
            self.remove_spare_layers(place, receipt, &writer.layers_in_use)?;
            for (name, message) in &receipt.warnings {
                writer.warnings.push(Diagnostic::in_file(&world.folder().join(name), message).into_warning());
            }
        }
        for item in &world.plan.items {
            for place in world.places() {
                let name = name_of(&world.plan.tile_path(item, place));
                writer.files.extend(receipts[&place].files.iter().find(|(listed, _)| *listed == name).cloned());
            }
            writer.item(item)?;
            self.join_unity_splats(item, &mut writer)?;
        }
        let retired = world.work_folder().join(PREVIOUS_RECORD);
        let record = record_of(&world.plan);
        let previous = Previous::read(if record.exists() { &record } else { &retired });
        let written = writer.finish(&previous, start)?;
        _ = fs::remove_file(&retired);
        world.disk_cache().trim_to(0);
        Ok(written)
    }

    fn receipt(&self, place @ [x, y]: [usize; 2]) -> Result<Receipt, Diagnostic> {
        let cause = format!("tile {x},{y} has not been built from this scene");
        self.plan.receipt(place).ok_or_else(|| Diagnostic::in_file(&self.plan.plan.output, cause))
    }

    pub(super) fn checked_receipts(&self) -> Result<Receipts, Diagnostic> {
        let mut receipts = Receipts::new();
        for place in self.plan.places() {
            receipts.insert(place, self.receipt(place)?);
        }
        self.check_borders(&receipts)?;
        Ok(receipts)
    }

    fn check_borders(&self, receipts: &Receipts) -> Result<(), Diagnostic> {
        for (&[x, y], receipt) in receipts {
            for (axis, [u, v]) in [[x + 1, y], [x, y + 1]].into_iter().enumerate() {
                if receipts.get(&[u, v]).is_some_and(|next| next.borders[axis][0] != receipt.borders[axis][1]) {
                    let cause = format!(
                        "tiles {x},{y} and {u},{v} differ on their border, as happens when they are drafts from different graphics drivers; \
                         remove {}, and build them without --backend gpu",
                        self.plan.work_folder().display()
                    );
                    return Err(Diagnostic::in_file(&self.plan.plan.output, cause));
                }
            }
        }
        Ok(())
    }

    pub(super) fn true_extremes(&self, receipts: &Receipts) -> BTreeMap<FieldId, (f32, f32)> {
        let measured = [&HEIGHT].into_iter().chain(self.plan.plan.numbers().map(|(_, id)| id));
        let mut extremes = BTreeMap::new();
        for (index, id) in measured.enumerate() {
            if let Some(range) = receipts.values().map(|receipt| receipt.extremes[index]).reduce(spanning) {
                extremes.insert(id.clone(), range);
            }
        }
        extremes
    }

    /// Writes a tile's 16-bit maps again from its floats, where their scale is not that of the whole land.
    fn rescale(&mut self, place: [usize; 2]) -> Result<(), Diagnostic> {
        let WorldPlan { plan, build, .. } = self.plan;
        let window = self.plan.window_of(place);
        for (item, id) in plan.stretched_maps() {
            let scale = self.overview.range_of(id);
            if self.receipt(place)?.scales.get(&item.name) == Some(&scale) {
                continue;
            }
            let domain = Domain { window: plan.tiling.with_far_borders(window), ..build.domain };
            let maps = FieldSet::new(domain).with(id.clone(), self.kept_field(place, id)?);
            let mut tile = BakedExport::without_colours(plan, build.globals, maps, Part::Tile(place, window));
            tile.extremes.clone_from(&self.overview.extremes);
            let mut writer = Writer::for_export(&tile, self.context.cancel, &|_| {})?;
            writer.item(item)?;

            let mut receipt = self.receipt(place)?;
            receipt.files.retain(|(name, _)| writer.files.iter().all(|(rewritten, _)| rewritten != name));
            receipt.files.extend(writer.files);
            receipt.scales.insert(item.name.clone(), scale);
            self.retire_record();
            writer.set.commit(&[])?;
            receipt.write(&self.plan.receipt_path(place))?;
        }
        Ok(())
    }

    /// Joins the tiles' splat maps into one, if that is no larger than a texture can be. Unity's Terrain Toolbox
    /// spreads one map over all the tiles.
    fn join_unity_splats(&self, item: &Item, writer: &mut Writer) -> Result<(), Diagnostic> {
        let plan = &self.plan.plan;
        let splats = unity::splat_tiling(plan.tiling);
        let is_wanted = targets::of(plan.engine).has_splat_grid
            && matches!(item.content, Content::Splat(_))
            && !is_spare(plan, &writer.layers_in_use, &item.content)
            && splats.dims.longer_side() <= limits::SAMPLES_A_SIDE as usize;
        if !is_wanted {
            return Ok(());
        }
        let row_of = |y| (0..splats.count).map(|x| plan.tile_path(item, [x, y])).collect();
        let tiles: Vec<_> = (0..splats.count).map(row_of).collect();
        writer.file(&item.path, |file| join_pictures(file, &tiles, splats.tile, &disk::Disk))
    }

    fn remove_spare_layers(
        &self,
        place: [usize; 2],
        receipt: &mut Receipt,
        layers_in_use: &[usize],
    ) -> Result<(), Diagnostic> {
        let plan = &self.plan.plan;
        let spare = plan.items.iter().filter(|item| is_spare(plan, layers_in_use, &item.content));
        let paths: Vec<_> = spare
            .map(|item| plan.tile_path(item, place))
            .filter(|path| receipt.files.iter().any(|(name, _)| path.ends_with(name)))
            .collect();
        if !paths.is_empty() {
            receipt.files.retain(|(name, _)| !paths.iter().any(|path| path.ends_with(name)));
            receipt.write(&self.plan.receipt_path(place))?;
        }
        for path in &paths {
            fs::remove_file(path).map_err(|cause| paths::cannot_write(path, cause))?;
        }
        Ok(())
    }
}
