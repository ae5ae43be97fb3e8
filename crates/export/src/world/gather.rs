//! Making one export of finished tiles.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::time::Instant;

use talweg_core::{Diagnostic, disk};
use talweg_formats::GridFormat;
use talweg_formats::record::Previous;

use super::{PREVIOUS_RECORD, World};
use crate::receipt::Receipt;
use crate::write::{Writer, is_spare};
use crate::{Content, Written, scatter};

type Receipts = BTreeMap<[usize; 2], Receipt>;

impl World<'_> {
    /// Every tile must be finished.
    pub(super) fn gather(&mut self) -> Result<Written, Diagnostic> {
        let (start, world, plan) = (Instant::now(), self.plan, &self.plan.plan);
        let mut receipts = self.receipts()?;
        self.check_borders(&receipts)?;
        self.take_true_ranges(&receipts);
        let mut writer = Writer::for_export(&self.overview, self.context.cancel, &|_| {})?;
        writer.layers_in_use = receipts.values().flat_map(|receipt| receipt.layers_in_use.clone()).collect();
        writer.triangles = receipts.values().map(|receipt| receipt.triangles).sum();
        for (&place, receipt) in &mut receipts {
            self.remove_spare_layers(place, receipt, &writer.layers_in_use)?;
            writer.files.extend(receipt.files.clone());
            let warning = |(name, message): &(String, String)| {
                Diagnostic::in_file(&world.folder().join(name), message).into_warning()
            };
            writer.warnings.extend(receipt.warnings.iter().map(warning));
        }
        for item in &plan.items {
            match item.content {
                Content::Scatter => writer.file(&item.path, |file| {
                    scatter::write_with(file, &self.overview, |index, _, _, add| {
                        let mut lists =
                            world.places().into_iter().map(|place| File::open(world.copies_path(place, index)));
                        lists.try_for_each(|list| BufReader::new(list?).lines().try_for_each(|copy| add(&copy?)))
                    })
                }),
                _ => writer.item(item),
            }?;
        }
        let previous = [plan.record_path(), world.work_folder().join(PREVIOUS_RECORD)];
        let written = writer.finish(&Previous::read(&previous[usize::from(!previous[0].exists())]), start)?;
        _ = fs::remove_file(&previous[1]);
        world.disk_cache().trim_to(0);
        Ok(written)
    }

    fn receipts(&self) -> Result<Receipts, Diagnostic> {
        let missing = |[x, y]: [usize; 2]| {
            Diagnostic::in_file(&self.plan.plan.output, format!("tile {x},{y} has not been built from this scene"))
        };
        self.plan
            .places()
            .into_iter()
            .map(|place| Ok((place, self.plan.receipt(place).ok_or_else(|| missing(place))?)))
            .collect()
    }

    fn check_borders(&self, receipts: &Receipts) -> Result<(), Diagnostic> {
        for (&[x, y], receipt) in receipts {
            for (axis, [u, v]) in [[x + 1, y], [x, y + 1]].into_iter().enumerate() {
                if receipts.get(&[u, v]).is_some_and(|next| next.borders[axis][0] != receipt.borders[axis][1]) {
                    let cause = format!(
                        "tiles {x},{y} and {u},{v} differ on their border, as happens when they come from different graphics drivers; \
                         remove {}, and build all tiles on one kind of machine",
                        self.plan.work_folder().display()
                    );
                    return Err(Diagnostic::in_file(&self.plan.plan.output, cause));
                }
            }
        }
        Ok(())
    }

    /// A file of floats has no scale that tiles had to agree on, so its record can say what it really holds.
    fn take_true_ranges(&mut self, receipts: &Receipts) {
        let plan = &self.plan.plan;
        for item in plan.items.iter().filter(|item| GridFormat::of(&item.path).is_some_and(|format| !format.has_levels))
        {
            let ranges = receipts.values().filter_map(|receipt| receipt.ranges.get(&item.name).copied());
            let meshes_need_it = plan.items.iter().any(|other| other.content == Content::Mesh);
            if let (Content::Field(id), Some(range), false) =
                (&item.content, ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))), meshes_need_it)
            {
                Arc::make_mut(&mut self.overview.ranges).insert(id.clone(), id.scale().spanning(range));
            }
        }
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
        paths.iter().try_for_each(|path| fs::remove_file(path).map_err(|cause| disk::cannot_write(path, cause)))
    }
}
