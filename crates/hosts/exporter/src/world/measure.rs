//! Finding the `WholeLand` from what the tiles have left, and the tiles that guessed it wrongly.

use std::collections::BTreeSet;

use talweg_core::{Diagnostic, paths};
use talweg_erosion::drainage::Lakes;
use talweg_fields::{HEIGHT, RIVER_WATER, Window};

use super::{WholeLand, World, WorldPlan};
use crate::receipt::Receipt;

impl World<'_> {
    /// Finds the `WholeLand`, and returns the tiles that it shows to have guessed wrongly, or none if it was already
    /// known. Every tile must have been built once.
    pub fn measure_whole_land(&mut self) -> Result<Vec<[usize; 2]>, Diagnostic> {
        if self.whole_land.is_some() {
            return Ok(Vec::new());
        }
        let plan = &self.plan.plan;
        let receipts = self.checked_receipts()?;
        let height_extremes_meters = self.true_extremes(&receipts)[&HEIGHT];
        let lakes = if self.plan.guesses_lakes { Some(self.find_lakes()?) } else { None };
        let mut guessed_wrongly = BTreeSet::new();
        for (&place, receipt) in &receipts {
            if plan.has_mesh() && receipt.mesh_error_meters != plan.mesh_error_for(height_extremes_meters) {
                guessed_wrongly.insert(place);
            }
            if let Some(lakes) = &lakes
                && !self.has_correct_lakes(place, receipt, lakes)?
            {
                // The masks and colours of this tile's neighbours read across the border, so they are wrong too.
                let is_near = |other: &[usize; 2]| (0..2).all(|axis| other[axis].abs_diff(place[axis]) <= 1);
                guessed_wrongly.extend(receipts.keys().copied().filter(is_near));
            }
        }
        let land = WholeLand { key: self.plan.key.to_string(), height_extremes_meters, lakes, guessed_wrongly };
        land.write(self.plan)?;
        let places = land.guessed_wrongly.iter().copied().collect();
        self.stop_guessing(land);
        Ok(places)
    }

    fn find_lakes(&mut self) -> Result<Lakes, Diagnostic> {
        let WorldPlan { plan, build, .. } = self.plan;
        let (places, windows): (Vec<_>, Vec<Window>) =
            plan.tiling.windows().map(|(place, window)| (place, plan.tiling.with_far_borders(window))).unzip();
        Lakes::of_tiles(&build.domain, build.globals.sea_level_meters, &windows, |index| {
            (self.context.progress)("lakes", index as f32 / places.len() as f32);
            self.context.cancel.check().map_err(|cause| paths::cannot_write(&plan.output, cause))?;
            self.kept_field(places[index], &HEIGHT)
        })
    }

    fn has_correct_lakes(&mut self, place: [usize; 2], receipt: &Receipt, lakes: &Lakes) -> Result<bool, Diagnostic> {
        let window = self.plan.plan.tiling.with_far_borders(self.plan.window_of(place));
        let heights = self.kept_field(place, &HEIGHT)?;
        let rivers = self.kept_field(place, &RIVER_WATER[0])?;
        Ok(receipt.lakes == Receipt::checksum_of(&lakes.depths_on(window, &heights, &rivers)))
    }
}
