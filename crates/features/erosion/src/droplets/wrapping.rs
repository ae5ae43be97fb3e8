//! Droplets on a map that wraps. They run on the map and a margin of what lies beyond its edges.

use glam::Vec2;
use talweg_fields::{Grid, Lattice, SharedGrid};
use talweg_graph::Result;

use super::{Droplets, MassBalance};
use crate::{Backend, Masks, PassContext};

/// The margin's rills fade into the map's own over this many cells.
const FADE_CELLS: usize = 16;

pub fn change_of(heights: &Grid, settings: &Droplets, context: &mut PassContext) -> Result<(Grid, MassBalance)> {
    let dims = heights.dims();
    // A droplet moves one cell in a step.
    let margin = Vec2::splat((FADE_CELLS + settings.life_steps as usize) as f32);
    let unrolled = heights.unrolled(margin);
    let lattice =
        Lattice { dims: unrolled.dims(), size_meters: unrolled.dims().cells() * context.domain.cell_meters() };
    let count = f64::from(settings.count_on(dims)) * lattice.dims.samples() as f64 / dims.samples() as f64;

    let has_masks = context.mask_source.is_some();
    let mut wider = PassContext {
        sea_level_meters: context.sea_level_meters,
        cancel: context.cancel.clone(),
        progress: context.progress,
        ..PassContext::plain(lattice)
    };
    let mut masks_on = |heights: SharedGrid| {
        let Masks { rain, hardness } = context.masks(&heights.read_back().rolled_up(dims, 0))?;
        Ok([rain, hardness].map(|mask| mask.map(|mask| mask.unrolled(margin).into())))
    };
    wider.mask_source = has_masks.then_some(&mut masks_on);
    let settings = Droplets { count: Some(count as u32), ..settings.clone() };
    let (change, balance) = super::change_of(&unrolled, &settings, &mut wider, Backend::Cpu)?;
    let share = dims.samples() as f64 / lattice.dims.samples() as f64;
    Ok((change.rolled_up(dims, FADE_CELLS), MassBalance { moved: share * balance.moved, carried_off: 0.0, ..balance }))
}
