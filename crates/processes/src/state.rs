//! What a solver or agents have come to, on the CPU.

use std::sync::Arc;

use glam::Vec2;
use talweg_assets::UserInputs;
use talweg_core::{Diagnostic, Stroke};
use talweg_fields::{Dims, Domain, FieldId, Grid, Interpolation, MAX_HEIGHT_METERS, Probe, Region};
use talweg_graph::Checkpoint;
use talweg_shader::{Number, Record};

use crate::plan::ProcessPlan;

/// One unit of a sum, as `contract/agents.wgsl` has it.
const SUM_UNIT: f64 = 1.0 / (1_u64 << 32) as f64;

/// The land and the maps that a process runs on, as they came in.
pub struct Surroundings {
    pub domain: Domain,
    pub below: Arc<Grid>,
    pub lakes: Option<Arc<Grid>>,
    pub sea_level_meters: Option<f32>,
    pub user: UserInputs,
}

/// It has all that is needed to go on.
#[derive(Clone)]
pub struct ProcessState {
    pub(crate) plan: Arc<ProcessPlan>,
    pub(crate) surroundings: Arc<Surroundings>,
    pub(crate) steps_done: u64,
    /// A `State` for each sample, or an `Agent` for each agent.
    pub(crate) records: Vec<u32>,
    /// For each number of each sample's trace.
    pub(crate) sums: Vec<i64>,
    /// Each agent's last move, if they are drawn.
    pub(crate) moves: Vec<Vec2>,
    /// In the last step, encoded as `ordered_probe` does.
    pub(crate) probes: Vec<u32>,
}

impl Checkpoint for ProcessState {
    fn size_bytes(&self) -> usize {
        let numbers = size_of_val(&*self.records)
            + size_of_val(&*self.sums)
            + size_of_val(&*self.moves)
            + size_of_val(&*self.probes);
        numbers + self.surroundings.below.size_bytes()
    }
}

impl ProcessState {
    pub(crate) fn field(&self, id: &FieldId, dims: Dims) -> Option<Arc<Grid>> {
        self.field_on(id, Region::whole(dims))
    }

    /// A member or the probe, resampled. Whole numbers are taken from the nearest sample, since they tend to be codes.
    pub(crate) fn field_on(&self, id: &FieldId, region: Region) -> Option<Arc<Grid>> {
        let own = self.plan.dims;
        let of_samples = |value: &(dyn Fn(usize) -> f32 + Sync)| {
            Arc::new(Grid::from_fn(own, |column, row| value(row * own.columns + column)))
        };
        if Some(id) == self.plan.probe_id().as_ref() {
            return Some(nearest(of_samples(&|sample| decode_probe(self.probes[sample])), region));
        }
        let (stride, offset, number) = self.plan.locate(id)?;
        let grid = match self.plan.layout().is_solver {
            true => of_samples(&|sample| number.decode(self.records[sample * stride + offset])),
            false => of_samples(&|sample| (self.sums[sample * stride + offset] as f64 * SUM_UNIT) as f32),
        };
        let is_smooth = number == Number::Float && region != Region::whole(own);
        Some(if is_smooth { Arc::new(grid.resample_to(region, Interpolation::Linear)) } else { nearest(grid, region) })
    }

    /// With a stroke on one of its members, if it has that. Whole numbers are rounded.
    pub(crate) fn painted(&self, id: &FieldId, stroke: &Stroke) -> Option<Self> {
        let (stride, offset, number) = self.plan.locate(id)?;
        let before = self.field(id, self.plan.dims)?;
        let mut after = Grid::clone(&before);
        let mut painted = self.clone();
        stroke.apply(&mut after, &self.surroundings.domain);
        // The others may hold more digits than a float does.
        let changed = after.values().iter().enumerate().filter(|&(sample, value)| *value != before.values()[sample]);
        for (at, &value) in changed.map(|(sample, value)| (sample * stride + offset, value)) {
            match (self.plan.layout().is_solver, number) {
                (false, _) => painted.sums[at] = (f64::from(value) / SUM_UNIT) as i64,
                (true, Number::Float) => painted.records[at] = value.to_bits(),
                (true, Number::Signed) => painted.records[at] = (value.round() as i32).cast_unsigned(),
                (true, Number::Unsigned) => painted.records[at] = value.round() as u32,
            }
        }
        Some(painted)
    }

    /// Its `height` member, on its own grid.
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

    /// Whether it has the same samples or agents, on the same land.
    pub(crate) fn can_inherit(&self, earlier: &Self) -> bool {
        let shape = |state: &Self| (state.surroundings.domain, state.plan.agent_count);
        shape(self) == shape(earlier) && self.surroundings.below.values() == earlier.surroundings.below.values()
    }

    /// With the values of every member that `earlier` has under the same name and type.
    pub(crate) fn inheriting(mut self, earlier: &Self) -> Self {
        let own = self.plan.layout();
        let other = earlier.plan.layout();
        let own_stride = own.record.stride_words;
        let other_stride = other.record.stride_words;
        let offsets = |record: &Record| record.parts().iter().map(|part| part.offset_words).collect::<Vec<_>>();
        let own_offsets = offsets(&own.record);
        let other_offsets = offsets(&other.record);
        for (to, from) in matching_parts(&own.record, &other.record) {
            copy_column(
                (&mut self.records[own_offsets[to]..], own_stride),
                (&earlier.records[other_offsets[from]..], other_stride),
            );
        }
        for (to, from) in matching_parts(&own.trace, &other.trace) {
            copy_column(
                (&mut self.sums[to..], self.plan.trace_numbers()),
                (&earlier.sums[from..], earlier.plan.trace_numbers()),
            );
        }
        copy_column((&mut self.moves, 1), (&earlier.moves, 1));
        Self { steps_done: earlier.steps_done, ..self }
    }
}

/// `land` with the change in a `height` member, so that a finer grid keeps its own detail. No `before` is 0.
pub fn moved_land((land, region): (&Grid, Region), (before, after): (Option<&Grid>, &Grid)) -> Grid {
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

fn matching_parts(own: &Record, other: &Record) -> Vec<(usize, usize)> {
    let others = other.parts();
    let place_of = |part: &talweg_shader::Part| {
        others.iter().position(|other| other.name == part.name && other.number == part.number)
    };
    own.parts().iter().enumerate().filter_map(|(index, part)| Some((index, place_of(part)?))).collect()
}

fn copy_column<T: Copy>((to, to_stride): (&mut [T], usize), (from, from_stride): (&[T], usize)) {
    to.iter_mut().step_by(to_stride).zip(from.iter().step_by(from_stride)).for_each(|(to, from)| *to = *from);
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
