//! Deciding whether to build again after the device has been lost, and how.

use talweg_gpu::GpuError;
use talweg_graph::Backend;

use crate::Options;

/// New devices that one build may have. A scene that hangs the card would lose every one, and Windows stops altogether
/// at the sixth reset within a minute.
const MAX_RETRIES: u32 = 4;

/// Counts the losses since a build last succeeded.
#[derive(Default)]
pub struct DeviceRetries {
    count: u32,
    has_run_out_of_memory: bool,
}

impl DeviceRetries {
    /// If another try is worth making, changes `options` to suit it, and returns what to tell the user.
    pub fn after(&mut self, cause: &GpuError, options: &mut Options) -> Option<&'static str> {
        self.count += 1;
        if self.count > MAX_RETRIES {
            return None;
        }
        if !matches!(cause, GpuError::OutOfMemory) {
            return Some("The graphics device was lost; building again on a new one.");
        }
        if std::mem::replace(&mut self.has_run_out_of_memory, true) {
            return None;
        }
        // Only the editor drafts on the device unasked.
        if options.backend != Backend::Auto || !options.is_interactive {
            return Some("The graphics device ran out of memory; building again.");
        }
        options.backend = Backend::Cpu;
        Some("The graphics device ran out of memory; building again in main memory, as --backend cpu does.")
    }
}
