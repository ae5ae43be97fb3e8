//! A compiled entry point, and sharing its invocations among threads.

use std::ops::Range;

use fearless_simd::Level as InstructionSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::instruction::{LANES, Lanes, Listing, UniformStep};
use crate::machine::Machine;
use crate::memory::View;
use crate::operations::select;
use crate::resource::Slot;
use crate::{CompileError, Resource, allocate, lower};

/// Enough tasks that a thread which finishes early finds another.
const TASKS_A_THREAD: usize = 8;
/// A shorter task is not worth waking a thread for.
const LEAST_BATCHES_A_TASK: usize = 2;
/// The most scratch memory that all threads hold together, unless one alone needs more.
const SCRATCH_BUDGET_BYTES: usize = 1 << 30;

pub struct Kernel {
    listing: Listing,
    /// The words in an element of each array of unknown length that the kernel uses.
    strides: FxHashMap<Slot, usize>,
    instruction_set: InstructionSet,
}

struct Task<'a> {
    invocations: Range<usize>,
    views: Vec<Vec<View<'a>>>,
}

impl Kernel {
    /// Compiles an entry point for the uniform words and the textures' shapes in `groups`. The entry point may take
    /// `global_invocation_id`, and must not depend on its workgroup.
    pub fn new(
        module: &naga::Module,
        info: &naga::valid::ModuleInfo,
        entry_point: &str,
        groups: &[Vec<Resource>],
    ) -> Result<Self, CompileError> {
        let lowered = lower::entry_point(module, info, entry_point, groups)?;
        Ok(Self {
            listing: allocate::listing_of(lowered.code, lowered.scratch_words),
            strides: lowered.strides,
            instruction_set: InstructionSet::new(),
        })
    }

    /// Runs exactly `columns` by `rows` invocations. `should_stop` is asked between batches, and once it says so the
    /// rest may be left out.
    pub fn run(
        &self,
        [columns, rows]: [usize; 2],
        groups: Vec<Vec<Resource>>,
        should_stop: &(dyn Fn() -> bool + Sync),
    ) {
        let uniforms = self.uniform_words(&groups);
        let tasks = self.tasks(columns * rows, groups);
        let run_task = |machine: &mut Machine, Task { invocations, mut views }: Task| {
            for first in invocations.clone().step_by(LANES) {
                if should_stop() {
                    return;
                }
                let batch = first..invocations.end.min(first + LANES);
                fearless_simd::dispatch!(self.instruction_set, _simd => machine.run(&self.listing, &uniforms, &mut views, batch, columns));
            }
        };
        tasks.into_par_iter().for_each_init(|| Machine::new(&self.listing), run_task);
    }

    fn uniform_words(&self, groups: &[Vec<Resource>]) -> Vec<u32> {
        let mut words: Vec<u32> = Vec::with_capacity(self.listing.uniform_steps.len());
        for &step in &self.listing.uniform_steps {
            let word = |index: u32| words[index as usize];
            words.push(match step {
                UniformStep::Constant(word) => word,
                UniformStep::Read(slot, offset) => match slot.of(groups) {
                    Some(Resource::Uniform { words, .. }) => words[offset as usize],
                    _ => unreachable!("the kernel was made for these bindings"),
                },
                UniformStep::Unary(operation, operand) => operation.of(word(operand)),
                UniformStep::Binary(operation, left, right) => operation.of(word(left), word(right)),
                UniformStep::Select([mask, accept, reject]) => select(word(mask), word(accept), word(reject)),
            });
        }
        words
    }

    fn tasks<'a>(&self, count: usize, groups: Vec<Vec<Resource<'a>>>) -> Vec<Task<'a>> {
        let scratch_bytes = self.listing.scratch_words * size_of::<Lanes>();
        let most_at_once = (SCRATCH_BUDGET_BYTES / scratch_bytes.max(1)).max(1);
        let batches_each = count.div_ceil(LANES * most_at_once.min(TASKS_A_THREAD * rayon::current_num_threads()));
        let task_len = LANES * batches_each.max(LEAST_BATCHES_A_TASK);
        let task = |first: usize| Task {
            invocations: first..count.min(first + task_len),
            views: groups.iter().map(|group| Vec::with_capacity(group.len())).collect(),
        };
        let mut tasks: Vec<_> = (0..count).step_by(task_len).map(task).collect();
        for (group, resources) in groups.into_iter().enumerate() {
            for (binding, resource) in resources.into_iter().enumerate() {
                let stride = self.strides.get(&Slot { group: group as u8, binding: binding as u8 });
                let views = views_of(resource, stride.copied().unwrap_or(1), count, task_len);
                for (task, view) in tasks.iter_mut().zip(views) {
                    task.views[group].push(view);
                }
            }
        }
        tasks
    }
}

/// A resource as each task has it, when `count` invocations are cut into tasks of `task_len`.
fn views_of(resource: Resource, stride: usize, count: usize, task_len: usize) -> Vec<View> {
    let tasks = 0..count.div_ceil(task_len);
    match resource {
        Resource::Uniform { words, .. } | Resource::Read(words) | Resource::Texture(_, words) => {
            tasks.map(|_| View::Read(words)).collect()
        }
        Resource::Atomics(words) => tasks.map(|_| View::Atomics(words)).collect(),
        Resource::Own(words) => {
            let plane_len = words.len() / stride;
            let share_len = task_len * (plane_len / count.max(1));
            let mut planes: Vec<_> =
                words.chunks_mut(plane_len.max(1)).map(|plane| plane.chunks_mut(share_len.max(1))).collect();
            let view = |task: usize| {
                let next_share = |plane: usize| planes.get_mut(plane).and_then(Iterator::next).unwrap_or_default();
                View::Own { first: (task * share_len) as u32, planes: (0..stride).map(next_share).collect() }
            };
            tasks.map(view).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADER: &str = "@group(0) @binding(0) var<storage, read_write> results: array<vec4u>;
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            let x = bitcast<f32>(id.x * 0x9e3779b1u);
            let y = f32(id.x) / 100.0 - 50.0;
            let rounded = vec4f(floor(x) + round(y), min(x, y) * max(0.0, -0.0 * y), sqrt(x) / y, f32(i32(x)) + f32(u32(y)));
            let smoothed = vec4f(sin(x) + cos(y), exp(y) + log(x), pow(x, y), atan2(x, y));
            results[id.x] = bitcast<vec4u>(rounded) ^ bitcast<vec4u>(smoothed) ^ vec4u(pack2x16float(vec2f(x, y)));
        }";

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let module = naga::front::wgsl::parse_str(SHADER).unwrap();
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all());
        let info = validator.validate(&module).unwrap();
        let results = [InstructionSet::new(), InstructionSet::baseline()].map(|instruction_set| {
            let mut words = vec![0; 40_000];
            let groups = vec![vec![Resource::Own(&mut words)]];
            let kernel = Kernel { instruction_set, ..Kernel::new(&module, &info, "main", &groups).unwrap() };
            kernel.run([10_000, 1], groups, &|| false);
            words
        });
        assert!(results[0] == results[1] && results[0].iter().filter(|&&word| word != 0).count() > 39_000);
    }
}
