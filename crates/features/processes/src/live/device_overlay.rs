//! Laying a live process over the finished land, without leaving the GPU.

use std::collections::BTreeSet;
use std::sync::Arc;

use talweg_compute::{Device, DeviceGrid};
use talweg_core::{Key, Keyed};
use talweg_fields::{COVERS, Dims, FieldId, HEIGHT, LAKE, MAX_HEIGHT_METERS, SharedGrid};
use talweg_graph::{FieldSet, Result};
use talweg_loader::Memo;
use talweg_runtime::LandChange;

use super::DeviceFrame;
use crate::ProcessState;

/// Replaces the `wanted` fields with the process's own, and adds its changes of height and cover.
pub fn overlay(
    start: &Keyed<Arc<ProcessState>>,
    frame: &Keyed<Arc<DeviceFrame>>,
    fields: &mut FieldSet,
    wanted: &BTreeSet<FieldId>,
    memo: &mut Memo,
) -> Result<()> {
    let dims = fields.domain.dims();
    let device = &frame.device;
    device.record("live fields", |recorder| {
        // The stack has fitted the land and its cover to the fine grid, so only the change in a member is added.
        let mut with_change = |id: &FieldId, member: &FieldId, fields: &FieldSet| {
            let at_start = starting_field(device, memo, start, member, dims)?;
            let change = recorder.difference(&frame.field(recorder, member, dims)?, &at_start);
            let fitted = fields.keyed_shared(id);
            let value = recorder.sum(&device.memoised(memo, &fitted), &change);
            Some(Keyed { key: Key::of(&(fitted.key, frame.key)), value })
        };
        for id in wanted {
            let grid = if COVERS.contains(id) {
                with_change(id, id, fields).map(|depths| depths.map(|depths| recorder.clamped(&depths, 0.0, f32::MAX)))
            } else {
                frame.field(recorder, id, dims).map(|value| Keyed { key: Key::of(&(frame.key, id)), value })
            };
            if let Some(grid) = grid {
                fields.replace(id.clone(), grid);
            }
        }
        if let Some(heights) = start.plan.height_field().and_then(|member| with_change(&HEIGHT, &member, fields)) {
            fields.replace(HEIGHT, heights);
        }
        fields.replace_payload(start.plan.state_id(), frame.clone());
        Ok(())
    })
}

/// A member as the stack left it, uploaded once.
fn starting_field(
    device: &Device,
    memo: &mut Memo,
    start: &Keyed<Arc<ProcessState>>,
    id: &FieldId,
    dims: Dims,
) -> Option<DeviceGrid> {
    let grid = memo.compute((start, id, dims), |(start, id, dims)| start.field(id, dims).map(SharedGrid::from));
    Some(device.memoised(memo, &Keyed { key: grid.key, value: grid.value? }))
}

/// Measures how far the land has moved from `heights_before`, and lets ground that has risen push lakes out. Routing
/// the rain again would take the heights back to the CPU.
pub fn settle_land(
    device: &Device,
    heights_before: &Keyed<SharedGrid>,
    fields: &mut FieldSet,
    memo: &mut Memo,
) -> Result<LandChange> {
    let heights = fields.keyed_shared(&HEIGHT);
    device.record("live fields", |recorder| {
        let rise = recorder.difference(&recorder.of_shared(&heights), &device.memoised(memo, heights_before));
        if fields.get(&LAKE).is_some() {
            let lakes = fields.keyed_shared(&LAKE);
            let left = recorder.difference(&device.memoised(memo, &lakes), &recorder.clamped(&rise, 0.0, f32::MAX));
            let value = recorder.clamped(&left, 0.0, f32::MAX);
            fields.replace(LAKE, Keyed { key: Key::of(&(lakes.key, heights.key)), value });
        }
        let (least_meters, most_meters) = recorder.range(&rise)?;
        Ok(LandChange::OnDevice { least_meters, most_meters })
    })
}

/// Refuses land that has run away, as reading the state back would.
pub fn check_height(frame: &DeviceFrame) -> Result<()> {
    let plan = &frame.state.plan;
    let Some(member) = plan.height_field() else { return Ok(()) };
    let range = frame.device.record("live fields", |recorder| {
        frame.field(recorder, &member, plan.dims).map(|heights| recorder.range(&heights)).transpose()
    })?;
    if range.is_some_and(|(lowest, highest)| highest.max(-lowest) > MAX_HEIGHT_METERS) {
        frame.state.read_back()?;
    }
    Ok(())
}
