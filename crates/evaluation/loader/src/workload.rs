//! Keeping a user's shader from holding the device for long. Windows resets a device that hangs for two seconds.
//!
//! A shader can be cheap in one place and costly in the next, so timing it proves nothing. These bounds are for the
//! worst that its code and its loop budget allow.

use talweg_core::Diagnostic;
use talweg_shader::LoopFault;

use crate::UserInputs;

/// The most work in one submission: about a third of a second for a laptop's integrated GPU, at 200 billion
/// operations a second.
const OPERATIONS_A_SUBMISSION: u64 = 1 << 36;
/// Fewer threads than this leave a device idle, and are no quicker.
const MIN_THREADS: u64 = 512;

impl UserInputs {
    /// The most loop iterations, within the shader's budget, that each of `threads` may run in one submission.
    pub fn iterations_for(&self, threads: usize) -> u32 {
        let operations = self.shader.operations;
        let operations_a_thread = OPERATIONS_A_SUBMISSION / (threads as u64).max(MIN_THREADS);
        let iterations = operations_a_thread.saturating_sub(operations.once) / operations.each_iteration.max(1);
        iterations.max(1).min(self.loop_budget.into()) as u32
    }

    /// How many threads one submission may have, if each runs up to `iterations` loop iterations.
    pub fn threads_for(&self, iterations: u32) -> usize {
        let operations = self.shader.operations;
        let operations_a_thread = operations.once + u64::from(iterations) * operations.each_iteration;
        (OPERATIONS_A_SUBMISSION / operations_a_thread.max(1)).max(1) as usize
    }

    /// The diagnostic for a loop that was cut short in a run that allowed `iterations`.
    pub fn explain(&self, fault: LoopFault, iterations: u32) -> Diagnostic {
        let diagnostic = self.shader.explain(fault, iterations);
        if iterations == self.loop_budget {
            return diagnostic;
        }
        diagnostic.with_message(format!(
            "this loop takes more than {iterations} iterations, and with so much work in each, more could hold the graphics device until its driver resets it"
        ))
    }
}
