//! Keeping a user's shader from holding the device for long. Windows resets one that does not answer for two seconds.
//!
//! A shader can be cheap in one place and dear in the next, so timing it proves nothing. These bounds are for the worst
//! that its code and its loop budget allow.

use talweg_core::Diagnostic;
use talweg_shader::LoopFault;

use crate::UserInputs;

/// About a third of a second for a laptop's built-in graphics, at 200 billion operations a second.
const OPERATIONS_A_SUBMISSION: u64 = 1 << 36;
/// Fewer threads than this leave a device idle, and are no quicker.
const LEAST_THREADS: u64 = 512;

impl UserInputs {
    /// The most turns of its loops, within its budget, that this many threads may take in one submission.
    pub fn turns_for(&self, threads: usize) -> u32 {
        let own = self.shader.operations;
        let turns = (OPERATIONS_A_SUBMISSION / (threads as u64).max(LEAST_THREADS)).saturating_sub(own.once)
            / own.each_turn.max(1);
        turns.max(1).min(self.loop_budget.into()) as u32
    }

    /// How many threads of so many turns one submission may have.
    pub fn threads_for(&self, turns: u32) -> usize {
        let own = self.shader.operations;
        (OPERATIONS_A_SUBMISSION / (own.once + u64::from(turns) * own.each_turn).max(1)).max(1) as usize
    }

    /// For a run that was allowed so many turns.
    pub fn explain(&self, fault: LoopFault, turns: u32) -> Diagnostic {
        let diagnostic = self.shader.explain(fault, turns);
        if turns == self.loop_budget {
            return diagnostic;
        }
        diagnostic.saying(format!(
            "this loop takes more than {turns} iterations, and with so much work in each, more could hold the graphics device until its driver resets it"
        ))
    }
}
