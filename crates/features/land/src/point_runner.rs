//! Running a user's shader on the CPU at points that are not the land's samples.

use talweg_core::Key;
use talweg_graph::{BuildError, Evaluator, FieldSet, Result};

use crate::bake::{shader_access, strip_inputs};
use crate::strips::{Kernel, StripInputs, on_cpu};

pub struct PointRunner {
    inputs: StripInputs,
    runner: on_cpu::Runner,
}

impl PointRunner {
    /// Gathers the maps that the shader reads.
    pub fn new(kernel: &Kernel, fields: &mut FieldSet, evaluator: &mut Evaluator) -> Result<Self> {
        let inputs =
            evaluator.read(kernel.shader.role.name, &shader_access(kernel), fields, |domain, fields, job| {
                strip_inputs(kernel, domain, fields, job)
            })?;
        Ok(Self { runner: on_cpu::Runner::new(&inputs), inputs })
    }

    /// Runs the kernel's pass for `count` points, and returns a `T` for each. The pass says how `list` is laid out.
    pub fn run<T: bytemuck::Pod>(&self, count: usize, list: &[f32]) -> Result<Vec<T>> {
        let mut results = bytemuck::zeroed_vec(count);
        if count > 0 {
            let outcome = self.runner.run_list(&self.inputs, count, list, bytemuck::cast_slice_mut(&mut results));
            outcome.map_err(|fault| BuildError::Bake(Key::of(&self.inputs.kernel), fault))?;
        }
        Ok(results)
    }

    /// An error in the shader, for which its last good version is to stand in.
    pub fn error(&self, message: String) -> BuildError {
        BuildError::Bake(Key::of(&self.inputs.kernel), self.inputs.kernel.shader.error(message))
    }
}
