//! The record of what steps have cut and laid down, and the land under it.

use std::sync::Arc;

use talweg_compute::{DeviceGrid, Recorder};
use talweg_fields::{DEPOSIT, FieldId, Grid, HEIGHT, WEAR};

use crate::{Fields, Result};

/// Adds what a step has cut and laid down to `WEAR` and `DEPOSIT`, which must be among the step's `updates`.
pub fn add_wear_and_deposit(mut cut: Grid, mut laid: Grid, fields: &mut Fields) -> Result<()> {
    if fields.wants(&DEPOSIT) {
        if let Some(mut earlier) = fields.read_unless_zero(&DEPOSIT)?.map(Arc::unwrap_or_clone) {
            earlier.merge(&cut, |earlier, cut| (earlier - cut).max(0.0));
            laid.merge(&earlier, |laid, earlier| laid + earlier);
        }
        fields.write(DEPOSIT, laid);
    }
    if fields.wants(&WEAR) {
        if let Some(earlier) = fields.read_unless_zero(&WEAR)? {
            cut.merge(&earlier, |cut, earlier| cut + earlier);
        }
        fields.write(WEAR, cut);
    }
    Ok(())
}

/// The GPU version of `add_wear_and_deposit`.
pub fn add_wear_and_deposit_on(
    recorder: &Recorder,
    cut: DeviceGrid,
    laid: DeviceGrid,
    fields: &mut Fields,
) -> Result<()> {
    if fields.wants(&DEPOSIT) {
        let deposit = match fields.shared_unless_zero(&DEPOSIT)? {
            Some(earlier) => {
                let left = recorder.clamped(&recorder.difference(&recorder.of_shared(&earlier), &cut), 0.0, f32::MAX);
                recorder.sum(&laid, &left)
            }
            None => laid,
        };
        fields.write(DEPOSIT, deposit);
    }
    if fields.wants(&WEAR) {
        let wear = match fields.shared_unless_zero(&WEAR)? {
            Some(earlier) => recorder.sum(&cut, &recorder.of_shared(&earlier)),
            None => cut,
        };
        fields.write(WEAR, wear);
    }
    Ok(())
}

/// The heights, less some fields of depths.
pub fn heights_under<'a>(covers: impl IntoIterator<Item = &'a FieldId>, fields: &mut Fields) -> Result<Grid> {
    let mut heights = Grid::clone(&*fields.read(&HEIGHT)?);
    for id in covers {
        if let Some(depths) = fields.read_unless_zero(id)? {
            heights.merge(&depths, |height, depth| height - depth);
        }
    }
    Ok(heights)
}
