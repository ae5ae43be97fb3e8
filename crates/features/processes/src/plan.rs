//! A solver's or agents' pipelines and settings, checked against their limits.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use talweg_core::{Bits, Diagnostic};
use talweg_fields::{CANOPY, COVERS, Dims, FieldId, TURF};
use talweg_gpu::{Binding, Gpu, LazyGpu};
use talweg_graph::Planner;
use talweg_loader::{BoundShader, Portable, ShaderPass, UserBinder};
use talweg_scatter::Vegetation;
use talweg_scene::components::{Model, Terrain, Wind};
use talweg_scene::schema::Described;
use talweg_scene::{Entity, Role};
use talweg_shader::{Number, Part, ProcessLayout, Program, UserShader};

use crate::{Agents, Border, Solver};

/// The largest grid whose sample indices fit in a fault's code.
const MAX_SAMPLES_A_SIDE: usize = 8193;

const MAX_AGENTS: u32 = 16_000_000;
/// A step may ask for this many births for each agent that there is room for.
pub const BIRTHS_A_PLACE: usize = 16;
/// The largest state on the CPU. A run holds three of them.
const MAX_BUFFER_BYTES: usize = 1 << 31;

/// The bindings of `contract/process.wgsl`, and then those of the role's own contract.
pub fn bindings(layout: &ProcessLayout) -> Vec<Binding> {
    let of_role: &[_] = if layout.is_solver { &[Binding::Input, Binding::Storage] } else { &[Binding::Storage; 4] };
    [&[Binding::Uniform, Binding::Storage, Binding::Storage, Binding::UnfilteredTexture], of_role].concat()
}

fn layout_of(shader: &UserShader) -> &ProcessLayout {
    shader.process.as_ref().expect("the shader is of a solver or agents")
}

pub struct Pipelines {
    /// A pipeline for each of `ProcessLayout::functions`.
    pub functions: Vec<wgpu::ComputePipeline>,
    /// Converts the sums of agents' `Trace` to floats. `None` if there is no `Trace`.
    pub publish: Option<wgpu::ComputePipeline>,
}

impl ShaderPass for Pipelines {
    type Pipeline = Arc<Portable<Self>>;

    fn file(role: Role) -> &'static str {
        role.pass
    }

    fn pipeline(_: &LazyGpu, _: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        Ok(Portable::new(program, Self::new))
    }
}

/// The entry point that converts sums.
pub const PUBLISH: &str = "publish";

/// The entry point that runs one of `ProcessLayout::functions`.
pub fn entry_point_of(function: usize) -> String {
    format!("run_{function}")
}

impl Pipelines {
    fn new(gpu: &Gpu, shader: &UserShader, module: &wgpu::ShaderModule) -> Self {
        let layout = layout_of(shader);
        let pipeline = |entry_point: &str| {
            gpu.compute_pipeline(module, entry_point, &[&bindings(layout), &UserBinder::bindings(shader)])
        };
        Self {
            functions: (0..layout.functions.len()).map(|index| pipeline(&entry_point_of(index))).collect(),
            publish: (!layout.trace.members.is_empty()).then(|| pipeline(PUBLISH)),
        }
    }
}

/// Where a field lies in `Runner::field_buffer`.
#[derive(Clone, Copy)]
pub struct FieldLocation {
    /// The words from one sample's value to the next sample's.
    pub stride: usize,
    /// The words before the first sample's value.
    pub offset: usize,
    pub number: Number,
}

#[derive(Hash)]
pub struct ProcessPlan {
    pub name: String,
    pub kernel: BoundShader<Arc<Portable<Pipelines>>>,
    pub dims: Dims,
    /// How many steps run as part of the stack.
    pub steps: u32,
    pub step_secs: Bits<f32>,
    /// The playback time that one step takes, when the process is live.
    pub clock_secs: Bits<f32>,
    pub border: Border,
    pub reach_samples: u32,
    /// The number of agents, which is 0 for a solver.
    pub agent_count: u32,
    /// The most agents that there can be.
    pub capacity: u32,
    /// The entity that each `@near` looks for. A name is empty if that is at fault.
    pub near_targets: Vec<String>,
    /// Those of them that are earlier steps of the stack.
    pub earlier_targets: Vec<String>,
    /// Whether agents are drawn, and so need a heading.
    pub wants_moves: bool,
    /// The wind, or 0 if the shader does not read it, so that a change of wind reruns only the processes that do.
    pub wind_meters_per_sec: Bits<Vec2>,
    pub is_vegetation: bool,
}

impl ProcessPlan {
    pub fn of_solver(planner: &mut Planner, entity: Entity, solver: &Solver) -> Result<Self, Diagnostic> {
        let common = Self::new(planner, entity, Role::SOLVER, solver.resolution, solver.steps, solver.step_secs)?;
        Ok(Self { border: solver.border, reach_samples: solver.reach_samples, ..common })
    }

    pub fn of_agents(planner: &mut Planner, entity: Entity, agents: &Agents) -> Result<Self, Diagnostic> {
        let common = Self::new(planner, entity, Role::AGENTS, agents.resolution, agents.steps, agents.step_secs)?;
        let scene = planner.scene();
        // The loader has reported any hint that is at fault.
        let targets: Vec<_> =
            common.layout().near.iter().map(|near| planner.loader.inputs.near_target(entity, near).ok()).collect();
        let is_earlier =
            |&&target: &&Entity| scene.is_enabled(target) && scene.index_of(target) < scene.index_of(entity);
        let capacity = match agents.capacity {
            _ if !common.kernel.shader.usage.calls("birth") => agents.count,
            0 => (10 * agents.count).min(MAX_AGENTS),
            capacity => capacity.max(agents.count),
        };
        Ok(Self {
            agent_count: agents.count,
            capacity,
            near_targets: targets
                .iter()
                .map(|target| target.map(|target| scene.name(target)).unwrap_or_default())
                .collect(),
            earlier_targets: targets.iter().flatten().filter(is_earlier).map(|&target| scene.name(target)).collect(),
            wants_moves: scene.get::<Model>(entity).is_some(),
            ..common
        })
    }

    fn new(
        planner: &mut Planner,
        entity: Entity,
        role: Role,
        resolution: UVec2,
        steps: u32,
        step_secs: f32,
    ) -> Result<Self, Diagnostic> {
        let scene = planner.scene();
        let kernel = planner.shader::<Pipelines>(Some(entity), role)?;
        let resolution = if resolution == UVec2::ZERO {
            scene.single::<Terrain>().unwrap_or_default().resolution
        } else {
            resolution
        };
        let winds = scene.each::<Wind>().filter(|_| kernel.shader.usage.calls("wind_at"));
        Ok(Self {
            name: scene.name(entity),
            dims: planner.scene_grid().resized(Dims::new(resolution.x as usize, resolution.y as usize)),
            steps,
            step_secs: Bits(step_secs),
            clock_secs: Bits(step_secs),
            border: Border::Clamp,
            reach_samples: 0,
            agent_count: 0,
            capacity: 0,
            near_targets: Vec::new(),
            earlier_targets: Vec::new(),
            wants_moves: false,
            wind_meters_per_sec: Bits(winds.map(|(_, wind)| wind.velocity_meters_per_sec).sum()),
            is_vegetation: scene.kinds(entity).has(Vegetation::KIND),
            kernel,
        })
    }

    /// Checks the plan against the limits of the CPU, or of a device. The error is the setting that is to blame, and a message.
    pub fn check(&self, gpu: Option<&Gpu>) -> Result<(), (&'static str, String)> {
        let dims = self.dims;
        let is_solver = self.layout().is_solver;
        let shorter = dims.columns.min(dims.rows);
        let longer = dims.columns.max(dims.rows);
        let most_samples =
            MAX_SAMPLES_A_SIDE.min(gpu.map_or(usize::MAX, |gpu| gpu.device.limits().max_texture_dimension_2d as usize));
        if shorter < 2 || longer > most_samples {
            return Err((
                "resolution",
                format!("its grid is {dims}; give it a `resolution` from 2 to {most_samples} each way"),
            ));
        }
        if self.border == Border::Wrap && self.reach_samples as usize > shorter {
            return Err(("reach", format!("this `reach` goes more than once around its grid of {dims}")));
        }
        let probe_words = if self.probes() { dims.samples() } else { 0 };
        let needs = [
            (if is_solver { "resolution" } else { "count" }, self.record_words()),
            ("resolution", self.sum_words().max(probe_words)),
            (
                if self.capacity > self.agent_count { "capacity" } else { "count" },
                self.meeting_words().max(self.birth_words()),
            ),
        ];
        let gpu = gpu.filter(|_| !self.layout().meets);
        let largest_bytes = gpu.map_or(MAX_BUFFER_BYTES, Gpu::largest_binding_bytes);
        let whose = if gpu.is_some() { "the device's" } else { "the" };
        let mebibytes = |bytes: usize| bytes.div_ceil(1 << 20);
        match needs.into_iter().find(|(_, words)| 4 * words > largest_bytes) {
            Some((setting, words)) => Err((
                setting,
                format!(
                    "this needs a buffer of {} MiB, and {whose} limit is {} MiB; lower its `{setting}`",
                    mebibytes(4 * words),
                    mebibytes(largest_bytes)
                ),
            )),
            None => Ok(()),
        }
    }

    pub fn layout(&self) -> &ProcessLayout {
        layout_of(&self.kernel.shader)
    }

    /// The number of a solver's samples, or of agents.
    pub fn record_count(&self) -> usize {
        if self.layout().is_solver { self.dims.samples() } else { self.agent_count as usize }
    }

    pub fn record_words(&self) -> usize {
        self.record_count() * self.layout().record.stride_words
    }

    fn meeting_words(&self) -> usize {
        if self.layout().meets { self.capacity as usize * self.layout().meeting_words() } else { 0 }
    }

    /// The length of `births` in `contract/meeting.wgsl`. Only what is used of it takes memory.
    pub fn birth_words(&self) -> usize {
        let entries = BIRTHS_A_PLACE * self.capacity as usize;
        if self.kernel.shader.usage.calls("birth") { 1 + entries * (2 + self.layout().record.parts().len()) } else { 0 }
    }

    pub fn trace_numbers(&self) -> usize {
        self.layout().trace.parts().len()
    }

    pub fn sum_words(&self) -> usize {
        2 * self.dims.samples() * self.trace_numbers()
    }

    /// About the most memory that a run takes, on a device whose memory is the computer's.
    pub fn peak_bytes(&self) -> usize {
        // The device has two states, and reading one back makes two more copies. Each map is held as a grid, an upload
        // and a texture.
        let state_words = 4 * (self.record_words() + self.sum_words());
        let map_words = 3 * self.kernel.mapped_fields().count() * self.dims.samples();
        4 * (state_words + map_words + self.meeting_words())
    }

    pub fn senses_water(&self) -> bool {
        self.kernel.shader.usage.calls("water_at")
    }

    pub fn senses_sea(&self) -> bool {
        self.senses_water() || self.kernel.shader.usage.reads_any(&["sea_level"])
    }

    pub fn probes(&self) -> bool {
        self.kernel.shader.usage.calls("probe")
    }

    /// The process's fields, each with its index. For a trace, that is also its index among a sample's sums.
    pub fn fields(&self) -> impl Iterator<Item = (FieldId, usize, Part)> {
        let named = self.layout().field_names(&self.name).into_iter().zip(self.layout().fields());
        named.enumerate().map(|(index, (name, part))| (FieldId::Member(name.into()), index, part))
    }

    /// The built-in fields that a solver's members of the same names stand for, each with that member.
    pub fn shared_fields(&self) -> impl Iterator<Item = (FieldId, FieldId)> {
        let built_in = |name: &str| COVERS.into_iter().chain([CANOPY, TURF]).find(|id| id.name() == name);
        self.fields()
            .filter(|_| self.layout().is_solver)
            .filter_map(move |(member, _, part)| Some((built_in(&part.name)?, member)))
    }

    /// Finds a field by its member's id, or by the id of the built-in field that the member stands for.
    pub fn locate(&self, id: &FieldId) -> Option<FieldLocation> {
        let member = self.shared_fields().find(|(shared, _)| shared == id).map_or(id.clone(), |(_, member)| member);
        let layout = self.layout();
        let (_, index, part) = self.fields().find(|(field, ..)| *field == member)?;
        if layout.is_solver {
            Some(FieldLocation { stride: layout.record.stride_words, offset: part.offset_words, number: part.number })
        } else {
            Some(FieldLocation { stride: self.trace_numbers(), offset: index, number: part.number })
        }
    }

    pub fn height_field(&self) -> Option<FieldId> {
        self.fields().find(|(.., part)| part.name == "height").map(|(id, ..)| id)
    }

    pub fn state_id(&self) -> FieldId {
        FieldId::State(self.name.as_str().into())
    }

    pub fn probe_id(&self) -> Option<FieldId> {
        self.probes().then(|| FieldId::Probe(self.name.as_str().into()))
    }
}
