//! How much a device is asked to do at once. Windows resets a card that one submission holds for two seconds.

/// The work in one submission, in the caller's own unit, for each kind of adapter.
#[derive(Clone, Copy)]
pub struct SubmissionBudget {
    pub software: usize,
    /// The budget for an integrated, virtual or unknown adapter.
    pub integrated: usize,
    pub discrete: usize,
}
