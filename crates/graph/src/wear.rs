//! The record of what steps have cut and laid down, and the land under it.

use std::sync::Arc;

use talweg_compute::{DeviceGrid, Recorder};
use talweg_fields::{DEPOSIT, FieldId, Grid, HEIGHT, WEAR};

use crate::{Fields, Result};

/// For a step that has `WEAR` and `DEPOSIT` among its `updates`.
pub fn add_wear_and_deposit((mut cut, mut laid): (Grid, Grid), fields: &mut Fields) -> Result<()> {
    if fields.wants(&DEPOSIT) {
        if let Some(mut earlier) = fields.read_unless_zero(&DEPOSIT)?.map(Arc::unwrap_or_clone) {
            earlier.merge(&cut, |earlier, cut| (earlier - cut).max(0.0));
            laid.merge(&earlier, |laid, earlier| laid + earlier);
        }
        fields.write(DEPOSIT, laid);
    }
    if fields.wants(&WEAR) {
        fields.read_unless_zero(&WEAR)?.iter().for_each(|earlier| cut.merge(earlier, |cut, earlier| cut + earlier));
        fields.write(WEAR, cut);
    }
    Ok(())
}

/// The same on the device.
pub fn add_wear_and_deposit_on(
    recorder: &Recorder,
    (cut, laid): (DeviceGrid, DeviceGrid),
    fields: &mut Fields,
) -> Result<()> {
    if fields.wants(&DEPOSIT) {
        let left = |earlier| recorder.clamped(&recorder.difference(&recorder.of_shared(&earlier), &cut), 0.0, f32::MAX);
        let earlier = fields.shared_unless_zero(&DEPOSIT)?.map(left);
        fields.write(DEPOSIT, earlier.map(|earlier| recorder.sum(&laid, &earlier)).unwrap_or(laid));
    }
    if fields.wants(&WEAR) {
        let earlier = fields.shared_unless_zero(&WEAR)?;
        fields.write(WEAR, earlier.map(|earlier| recorder.sum(&cut, &recorder.of_shared(&earlier))).unwrap_or(cut));
    }
    Ok(())
}

/// The heights, less some fields of depths.
pub fn heights_under<'a>(covers: impl IntoIterator<Item = &'a FieldId>, fields: &mut Fields) -> Result<Grid> {
    let mut heights = Grid::clone(&*fields.read(&HEIGHT)?);
    for id in covers {
        fields.read_unless_zero(id)?.iter().for_each(|depths| heights.merge(depths, |height, depth| height - depth));
    }
    Ok(heights)
}
