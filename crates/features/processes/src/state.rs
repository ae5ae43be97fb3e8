//! The state of a solver or agents, in main memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use talweg_compute::map_texture;
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::{Dims, Domain, FieldId, Grid, Interpolation, MAX_HEIGHT_METERS, Probe, Region, SharedGrid};
use talweg_gpu::{Gpu, GpuError};
use talweg_graph::Checkpoint;
use talweg_loader::UserInputs;
use talweg_scene::Stroke;
use talweg_shader::{Number, Record};

use crate::meeting::{Crowd, Population};
use crate::plan::{FieldLocation, ProcessPlan};

/// The value of one unit of a fixed-point sum. It must match `contract/agents.wgsl`.
const SUM_UNIT: f64 = 1.0 / (1_u64 << 32) as f64;

/// The land and the maps that a process runs on, as they came in.
pub struct Surroundings {
    pub domain: Domain,
    pub below: Arc<Grid>,
    pub lakes: Option<Arc<Grid>>,
    pub sea_level_meters: Option<f32>,
    /// The fields that the shader's `@map`s name.
    pub mapped: BTreeMap<FieldId, SharedGrid>,
    /// The agents of earlier steps that a `@near` looks for, by name.
    pub crowds: BTreeMap<String, Crowd>,
}

impl Surroundings {
    pub fn upload(&self, gpu: &Gpu, plan: &ProcessPlan) -> Result<UserInputs, GpuError> {
        let upload = |id: &FieldId| Ok(Keyed { key: Key::unique(), value: map_texture(gpu, id, &self.mapped[id]) });
        gpu.scoped(|| plan.kernel.inputs(gpu, upload))?
    }
}

/// A solver or agents after some number of steps, with all that is needed to resume the run.
#[derive(Clone)]
pub struct ProcessState {
    pub(crate) plan: Arc<ProcessPlan>,
    pub(crate) surroundings: Arc<Surroundings>,
    pub(crate) steps_done: u64,
    /// A `State` for each sample, or an `Agent` for each agent.
    pub(crate) records: Vec<u32>,
    /// A fixed-point sum for each number of each sample's `Trace`.
    pub(crate) sums: Vec<i64>,
    /// Each agent's last move, if they are drawn.
    pub(crate) moves: Vec<Vec2>,
    /// What the shader probed at each sample in the last step, as encoded by its `ordered_probe`.
    pub(crate) probes: Vec<u32>,
    /// Empty unless agents meet.
    pub(crate) population: Population,
}

impl Checkpoint for ProcessState {
    fn size_bytes(&self) -> usize {
        let numbers = size_of_val(&*self.records)
            + size_of_val(&*self.sums)
            + size_of_val(&*self.moves)
            + size_of_val(&*self.probes)
            + 3 * size_of_val(&*self.population.ids);
        numbers + self.surroundings.below.size_bytes()
    }
}

impl ProcessState {
    /// The number of a solver's samples, or of agents.
    pub(crate) fn count(&self) -> usize {
        self.records.len() / self.plan.layout().record.stride_words
    }

    /// The agents as a population, whether or not they meet.
    pub(crate) fn as_population(&self) -> Population {
        if self.plan.layout().meets { self.population.clone() } else { Population::of(self.count() as u32) }
    }

    pub(crate) fn crowd(&self) -> Crowd {
        Crowd::new(&self.plan.layout().record, self.as_population().ids, self.records.clone())
    }

    /// Says when the `capacity` was first full, if it has been.
    pub fn warning(&self) -> Option<Diagnostic> {
        let ProcessPlan { name, capacity, kernel, .. } = &*self.plan;
        let step = self.population.full_at_step?;
        let message =
            format!("`{name}` reached its `capacity` of {capacity} in step {step}, and some births were left out");
        Some(kernel.shader.error_in("behave", &["birth("], message).into_warning())
    }

    pub(crate) fn field(&self, id: &FieldId, dims: Dims) -> Option<Arc<Grid>> {
        self.field_on(id, Region::whole(dims))
    }

    /// A member or the probe, resampled. Whole numbers are taken from the nearest sample, since they tend to be codes.
    pub(crate) fn field_on(&self, id: &FieldId, region: Region) -> Option<Arc<Grid>> {
        let dims = self.plan.dims;
        let of_samples = |value: &(dyn Fn(usize) -> f32 + Sync)| {
            let mut grid = Grid::from_fn(dims, |column, row| value(row * dims.columns + column));
            grid.repeat_first_edges();
            Arc::new(grid)
        };
        if Some(id) == self.plan.probe_id().as_ref() {
            return Some(nearest(of_samples(&|sample| decode_probe(self.probes[sample])), region));
        }
        let FieldLocation { stride, offset, number } = self.plan.locate(id)?;
        let grid = if self.plan.layout().is_solver {
            of_samples(&|sample| number.decode(self.records[sample * stride + offset]))
        } else {
            of_samples(&|sample| (self.sums[sample * stride + offset] as f64 * SUM_UNIT) as f32)
        };
        let is_smooth = number == Number::Float && region != Region::whole(dims);
        Some(if is_smooth { Arc::new(grid.resample_to(region, Interpolation::Linear)) } else { nearest(grid, region) })
    }

    /// A copy with a stroke applied to one member, or `None` if there is no such member. Whole numbers are rounded.
    pub(crate) fn painted(&self, id: &FieldId, stroke: &Stroke) -> Option<Self> {
        let FieldLocation { stride, offset, number } = self.plan.locate(id)?;
        let before = self.field(id, self.plan.dims)?;
        let mut after = Grid::clone(&before);
        let mut painted = self.clone();
        stroke.apply(&mut after, &self.surroundings.domain);
        for (sample, &value) in after.values().iter().enumerate() {
            // Samples that the stroke has not changed are left alone, since they may hold more digits than a float
            // does.
            if value == before.values()[sample] {
                continue;
            }
            let at = sample * stride + offset;
            match (self.plan.layout().is_solver, number) {
                (false, _) => painted.sums[at] = (f64::from(value) / SUM_UNIT) as i64,
                (true, Number::Float) => painted.records[at] = value.to_bits(),
                (true, Number::Signed) => painted.records[at] = (value.round() as i32).cast_unsigned(),
                (true, Number::Unsigned) => painted.records[at] = value.round() as u32,
            }
        }
        Some(painted)
    }

    /// The `height` member, if there is one, on the process's own grid.
    pub(crate) fn height(&self) -> Option<Arc<Grid>> {
        self.field(&self.plan.height_field()?, self.plan.dims)
    }

    pub(crate) fn check_height(&self) -> Result<(), Diagnostic> {
        let (lowest, highest) = self.height().map(|height| height.range()).unwrap_or_default();
        if highest.max(-lowest) <= MAX_HEIGHT_METERS {
            return Ok(());
        }
        let cause = format!(
            "`height` runs from {lowest:e} to {highest:e} m after {} steps, and land is limited to 1e9 m",
            self.steps_done
        );
        Err(self.plan.kernel.shader.error_in("", &["height"], cause + "; look for a rule that overshoots"))
    }

    /// Whether this state has the same samples or agents as `earlier`, on the same land.
    pub(crate) fn can_inherit(&self, earlier: &Self) -> bool {
        let shape = |state: &Self| (state.surroundings.domain, state.plan.agent_count);
        let has_room = self.plan.layout().meets || self.plan.layout().is_solver || earlier.count() == self.count();
        has_room
            && shape(self) == shape(earlier)
            && self.surroundings.below.values() == earlier.surroundings.below.values()
    }

    /// Takes over the values of every member that `earlier` has under the same name and type.
    pub(crate) fn inheriting(mut self, earlier: &Self) -> Self {
        let layout = self.plan.layout();
        let earlier_layout = earlier.plan.layout();
        let stride = layout.record.stride_words;
        let earlier_stride = earlier_layout.record.stride_words;
        let offsets_of = |record: &Record| record.parts().iter().map(|part| part.offset_words).collect::<Vec<_>>();
        let offsets = offsets_of(&layout.record);
        let earlier_offsets = offsets_of(&earlier_layout.record);
        for (to, from) in
            matching_parts(&layout.record, &earlier_layout.record).into_iter().filter(|_| earlier.count() > 0)
        {
            copy_column(
                &mut self.records[offsets[to]..],
                stride,
                &earlier.records[earlier_offsets[from]..],
                earlier_stride,
            );
        }
        for (to, from) in matching_parts(&layout.trace, &earlier_layout.trace) {
            copy_column(
                &mut self.sums[to..],
                self.plan.trace_numbers(),
                &earlier.sums[from..],
                earlier.plan.trace_numbers(),
            );
        }
        copy_column(&mut self.moves, 1, &earlier.moves, 1);
        Self { steps_done: earlier.steps_done, ..self }
    }
}

/// Adds the change in a `height` member to `land`, so that a finer grid keeps its own detail. `land` covers `region`.
/// A `before` of `None` is 0 everywhere.
pub fn moved_land(land: &Grid, region: Region, before: Option<&Grid>, after: &Grid) -> Grid {
    let mut change = after.clone();
    match before {
        // Taking away and adding again would round.
        Some(before) if Region::whole(before.dims()) == region && before.values() == land.values() => return change,
        Some(before) => change.merge(before, |after, before| after - before),
        None => {}
    }
    let mut moved =
        if Region::whole(change.dims()) == region { change } else { change.resample_to(region, Interpolation::Linear) };
    moved.merge(land, |change, height| height + change);
    moved
}

/// The index in `record` and the index in `other` of each part that has the same name and type in both.
fn matching_parts(record: &Record, other: &Record) -> Vec<(usize, usize)> {
    let others = other.parts();
    let place_of = |part: &talweg_shader::Part| {
        others.iter().position(|other| other.name == part.name && other.number == part.number)
    };
    record.parts().iter().enumerate().filter_map(|(index, part)| Some((index, place_of(part)?))).collect()
}

fn copy_column<T: Copy>(to: &mut [T], to_stride: usize, from: &[T], from_stride: usize) {
    for (to, from) in to.iter_mut().step_by(to_stride).zip(from.iter().step_by(from_stride)) {
        *to = *from;
    }
}

fn decode_probe(ordered: u32) -> f32 {
    f32::from_bits(match ordered {
        0 => Probe::UNSET_BITS,
        0x8000_0000.. => ordered ^ 0x8000_0000,
        _ => !ordered,
    })
}

fn nearest(grid: Arc<Grid>, region: Region) -> Arc<Grid> {
    if Region::whole(grid.dims()) == region {
        return grid;
    }
    Arc::new(Grid::from_fn(region.dims(), |column, row| {
        let (column, row) =
            grid.dims().nearest(region.map.uv_of(region.window.first_column + column, region.window.first_row + row));
        grid.at(column, row)
    }))
}
