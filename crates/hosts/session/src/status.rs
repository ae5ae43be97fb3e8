//! What a session has built so far.

use std::ops::Deref;
use std::sync::Arc;

use talweg_engine::Report;
use talweg_exporter::WorldPlan;

/// The engine's latest report, and how far the session's threads have come.
#[derive(Clone, Default)]
pub struct Status {
    pub(crate) report: Report,
    pub(crate) world: Option<Arc<WorldPlan>>,
    pub(crate) request_number: u64,
    pub(crate) is_finished: bool,
    /// Counts up each time that something new has been built or has failed.
    pub build_number: u64,
    pub is_cancelled: bool,
}

impl Status {
    /// An export whose tiles are yet to be built, one at a time.
    pub fn world(&self) -> Option<&WorldPlan> {
        self.world.as_deref()
    }
}

impl Deref for Status {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}
