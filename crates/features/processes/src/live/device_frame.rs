//! A live process as a picture needs it while it plays: fields, poses and totals, all made on the GPU.

use std::sync::Arc;

use glam::Vec2;
use talweg_compute::{Device, DeviceGrid, Kernels, Recorder};
use talweg_core::Bits;
use talweg_fields::{Dims, FieldId, Interpolation, Land, Region};
use talweg_gpu::GpuError;
use talweg_graph::Checkpoint;
use talweg_scene::{Pose, Poses};
use talweg_shader::Number;

use crate::device_state::DeviceState;
use crate::plan::FieldLocation;

/// The agents in one row of threads.
const AGENTS_A_ROW: usize = 4096;
/// The offset of a member that an agent lacks.
const ABSENT: u32 = u32::MAX;

talweg_core::gpu_struct! {
    #[wgsl("process/frame", Member)]
    struct Member {
        dims: [u32; 2],
        stride: u32,
        offset: u32,
        kind: u32,
        total_index: u32,
    }
}

talweg_core::gpu_struct! {
    #[wgsl("process/frame", AgentLayout)]
    struct AgentLayout {
        land_dims: [u32; 2],
        land_size_meters: Vec2,
        land_offset_meters: Vec2,
        count: u32,
        stride: u32,
        position: u32,
        lift: u32,
        size: u32,
        colour: u32,
    }
}

/// A copy of a process's state that has not been read back.
pub struct DeviceFrame {
    pub(super) state: DeviceState,
    pub device: Device,
    pub(super) kernels: Arc<Kernels>,
}

impl Checkpoint for DeviceFrame {
    fn size_bytes(&self) -> usize {
        self.state.size_bytes()
    }
}

impl DeviceFrame {
    pub(super) const SHADER: &str = "process/frame";

    fn member(&self, FieldLocation { stride, offset, number }: FieldLocation) -> Member {
        let dims = self.state.plan.dims.into();
        Member { dims, stride: stride as u32, offset: offset as u32, kind: number as u32, total_index: 0 }
    }

    /// The GPU version of `ProcessState::field`, for members only.
    pub(super) fn field(&self, recorder: &Recorder, id: &FieldId, dims: Dims) -> Option<DeviceGrid> {
        let plan = &self.state.plan;
        let location = plan.locate(id)?;
        let is_smooth = location.number == Number::Float && dims != plan.dims;
        let launcher = recorder.over(&self.kernels, if is_smooth { plan.dims } else { dims });
        let nearest =
            launcher.with("member", &self.member(location)).make("extract", &[("records", self.state.field_buffer())]);
        if !is_smooth {
            return Some(nearest);
        }
        Some(recorder.resampled(&nearest, Region::whole(plan.dims), Region::whole(dims), Interpolation::Linear))
    }

    /// Each field's sum over its samples. Only the sums are read back.
    pub(super) fn totals(&self) -> Result<Vec<(FieldId, f64)>, GpuError> {
        let plan = &self.state.plan;
        let fields: Vec<_> = plan.fields().filter_map(|(id, ..)| Some((plan.locate(&id)?, id))).collect();
        let mut sums = vec![0.0_f32; fields.len()];
        if fields.is_empty() {
            return Ok(Vec::new());
        }
        self.device.record("totals", |recorder| {
            let result = recorder.zeros(Dims::new(fields.len(), 1));
            for (index, (location, _)) in fields.iter().enumerate() {
                let member = Member { total_index: index as u32, ..self.member(*location) };
                let over = |threads| recorder.over(&self.kernels, Dims::new(threads, 1)).with("member", &member);
                let columns =
                    over(plan.dims.columns).make("sum_each_column", &[("records", self.state.field_buffer())]);
                over(1).run("add_up_columns", &[("values", &columns), ("result", &result)]);
            }
            recorder.read(&result.buffer, &mut sums)
        })?;
        Ok(fields.into_iter().zip(sums).map(|((_, id), sum)| (id, f64::from(sum))).collect())
    }

    /// The GPU version of `ProcessState::poses`, with the buffer that holds them. `heights` are those of `land`. Returns
    /// `None` for a solver.
    pub fn poses(&self, land: &Land, heights: &DeviceGrid) -> Result<Option<(Poses, wgpu::Buffer)>, GpuError> {
        let plan = &self.state.plan;
        let count = plan.record_count();
        let Some(moves) = self.state.moves.as_ref().filter(|_| plan.wants_moves && count > 0) else { return Ok(None) };
        let record = &plan.layout().record;
        let offset_of = |name, floats| record.floats(name, floats).map_or(ABSENT, |member| member.offset_words as u32);
        let layout = AgentLayout {
            land_dims: heights.dims.into(),
            land_size_meters: land.lattice.size_meters,
            land_offset_meters: land.offset_meters,
            count: count as u32,
            stride: record.stride_words as u32,
            position: offset_of("pos", 2),
            lift: offset_of("lift", 1),
            size: offset_of("size", 1),
            colour: offset_of("colour", 3).min(offset_of("color", 3)),
        };
        self.device.record("poses", |recorder| {
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::VERTEX;
            let poses = recorder.gpu().buffer("agents' poses", usage, count * size_of::<Pose>());
            let highest = recorder.zeros(Dims::new(1, 1));
            let threads = Dims::new(count.min(AGENTS_A_ROW), count.div_ceil(AGENTS_A_ROW));
            recorder.over(&self.kernels, threads).with("agents", &layout).run(
                "pose_agents",
                &[
                    ("records", &self.state.records),
                    ("moves", moves),
                    ("values", heights),
                    ("poses", &poses),
                    ("highest", &highest),
                ],
            );
            let mut ordered = [0];
            recorder.read(&highest.buffer, &mut ordered)?;
            let top_meters = Bits(talweg_compute::float_of_ordered(ordered[0]));
            Ok(Some((Poses::StyledOnDevice { count: count as u32, top_meters }, poses)))
        })
    }
}
