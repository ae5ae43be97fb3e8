//! Choosing a graphics adapter, and opening devices on it. Internal to Talweg: no stable interface.

mod choice;
mod driver;
mod losses;

use std::panic;
use std::sync::Once;

pub use choice::{adapters, choose_adapter, describe, is_chosen, kind_of};
pub use driver::driver_key;
use talweg_gpu::{Gpu, GpuError};

pub fn headless() -> Result<Gpu, GpuError> {
    open(&instance(), None, |limits| limits)
}

/// A wgpu instance that honours wgpu's environment variables, such as `WGPU_BACKEND`.
pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// Opens the best adapter that works. `limit` may lower the adapter's limits, to behave as a smaller device would.
pub fn open(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
    limit: impl Fn(wgpu::Limits) -> wgpu::Limits,
) -> Result<Gpu, GpuError> {
    let mut failure = GpuError::NoAdapter("no driver has one that will do".to_owned());
    // A driver may list an adapter that it cannot then use.
    for adapter in choice::candidates(instance, surface)? {
        match on_adapter(adapter, losses::memory_hints(surface.is_some()), &limit) {
            Ok(gpu) => {
                _ = choice::IN_USE.set(gpu.adapter.get_info());
                return Ok(gpu);
            }
            Err(cause) => failure = cause,
        }
    }
    Err(failure)
}

fn on_adapter(
    adapter: wgpu::Adapter,
    memory_hints: wgpu::MemoryHints,
    limit: &dyn Fn(wgpu::Limits) -> wgpu::Limits,
) -> Result<Gpu, GpuError> {
    // `cargo xtask platforms` sets this variable, to use only what every WebGPU device has.
    let (features, limits) = match std::env::var_os("TALWEG_LEAST_DEVICE") {
        Some(_) => (wgpu::Features::empty(), wgpu::Limits::default()),
        None => (adapter.features(), adapter.limits()),
    };
    hide_expected_panics();
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("Talweg"),
        required_features: features & (wgpu::Features::FLOAT32_FILTERABLE | wgpu::Features::TIMESTAMP_QUERY),
        required_limits: limit(limits),
        memory_hints,
        ..Default::default()
    };
    let (device, queue) =
        talweg_gpu::block_on(adapter.request_device(&descriptor)).map_err(|error| match error.to_string() {
            // wgpu does not expose the kind of this error.
            cause if cause.contains("Not enough memory") => GpuError::OutOfMemory,
            cause => GpuError::NoAdapter(cause),
        })?;

    let submission_divisor = losses::next_divisor();
    let note_loss = move |cause: &GpuError| losses::note_loss(cause, submission_divisor);
    Ok(Gpu::new(adapter, device, queue, submission_divisor, note_loss))
}

/// Keeps the panics with which wgpu and egui answer a lost device from being printed.
fn hide_expected_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !talweg_gpu::is_panic_expected() {
                usual(info);
            }
        }));
    });
}
