//! Asking less of each device than of the one that was lost before it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use talweg_gpu::GpuError;
use wgpu::MemoryHints;

/// Each device that follows a lost one has submissions this many times shorter, up to `MAX_DIVISOR` in all.
const DIVISOR_GROWTH: u32 = 4;

const MAX_DIVISOR: u32 = 64;

/// What the next device is to divide its submissions by.
static NEXT_DIVISOR: AtomicU32 = AtomicU32::new(1);

static HAS_RUN_OUT_OF_MEMORY: AtomicBool = AtomicBool::new(false);

pub(crate) fn next_divisor() -> u32 {
    NEXT_DIVISOR.load(Relaxed)
}

/// Chooses the allocator's block size. Large blocks make allocation quick, and can leave hundreds of megabytes unused.
pub(crate) fn memory_hints(is_for_window: bool) -> MemoryHints {
    if is_for_window || HAS_RUN_OUT_OF_MEMORY.load(Relaxed) {
        MemoryHints::MemoryUsage
    } else {
        MemoryHints::Performance
    }
}

/// Makes later devices use less memory, or shorter submissions. `submission_divisor` is that of the lost device.
pub(crate) fn note_loss(cause: &GpuError, submission_divisor: u32) {
    match cause {
        GpuError::OutOfMemory => HAS_RUN_OUT_OF_MEMORY.store(true, Relaxed),
        _ => _ = NEXT_DIVISOR.fetch_max((submission_divisor * DIVISOR_GROWTH).min(MAX_DIVISOR), Relaxed),
    }
}
