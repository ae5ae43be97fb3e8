//! Making a device, and watching for its loss and its errors.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, PoisonError};

use crate::GpuError;
use crate::panics::{self, Loss};

/// Clones share one device.
#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    lost: Loss,
    uncaptured: Arc<Mutex<Option<GpuError>>>,
    pub(crate) bytes_read_back: Arc<AtomicU64>,
    /// While it is being profiled.
    pub(crate) stamps: Arc<Mutex<Option<Stamps>>>,
}

#[derive(Default)]
pub(crate) struct Stamps {
    pub sets: Vec<wgpu::QuerySet>,
    /// Each timestamp has the name of the stage that it ends, or none if it only starts one.
    pub stages: Vec<Option<&'static str>>,
}

impl Gpu {
    pub fn headless() -> Result<Self, GpuError> {
        Self::new(&Self::instance(), None, |limits| limits)
    }

    /// Honours wgpu's environment variables, such as `WGPU_BACKEND`.
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    /// `limit` may lower the adapter's limits, to behave as a smaller device would.
    pub fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        limit: impl Fn(wgpu::Limits) -> wgpu::Limits,
    ) -> Result<Self, GpuError> {
        let none = Err(GpuError::NoAdapter("no driver has one that will do".to_owned()));
        let candidates = crate::adapters::candidates(instance, surface)?.into_iter();
        // A driver may list an adapter that it cannot then use.
        let gpu = candidates.fold(none, |made, adapter| made.or_else(|_| Self::on_adapter(adapter, &limit)))?;
        _ = crate::adapters::IN_USE.set(gpu.adapter.get_info());
        Ok(gpu)
    }

    fn on_adapter(adapter: wgpu::Adapter, limit: &dyn Fn(wgpu::Limits) -> wgpu::Limits) -> Result<Self, GpuError> {
        // For `cargo xtask platforms`: no more than any WebGPU device has.
        let (features, limits) = match std::env::var_os("TALWEG_LEAST_DEVICE") {
            Some(_) => (wgpu::Features::empty(), wgpu::Limits::default()),
            None => (adapter.features(), adapter.limits()),
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("Talweg"),
            required_features: features & (wgpu::Features::FLOAT32_FILTERABLE | wgpu::Features::TIMESTAMP_QUERY),
            required_limits: limit(limits),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::NoAdapter(error.to_string()))?;

        let gpu = Self {
            adapter,
            device,
            queue,
            lost: Arc::default(),
            uncaptured: Arc::default(),
            bytes_read_back: Arc::default(),
            stamps: Arc::default(),
        };
        let (lost, uncaptured) = (Arc::clone(&gpu.lost), Arc::clone(&gpu.uncaptured));
        gpu.device.set_device_lost_callback(move |reason, message| {
            _ = lost.set(if message.is_empty() { format!("{reason:?}") } else { message })
        });
        // wgpu's own handler panics.
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            uncaptured.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error.into());
        }));
        Ok(gpu)
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// Whether the adapter is a program running on the CPU, such as lavapipe or WARP.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn is_lost(&self) -> bool {
        // wgpu tells of a loss only when it is polled.
        _ = self.unless_lost(|| self.device.poll(wgpu::PollType::Poll));
        self.is_known_lost()
    }

    /// Unlike `is_lost`, this never waits for another thread's use of the device.
    pub fn is_known_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    pub fn check_not_lost(&self) -> Result<(), GpuError> {
        self.lost.get().map_or(Ok(()), |reason| Err(GpuError::Lost(reason.clone())))
    }

    /// For a failure that cannot be returned. Whatever uses the device then fails, and starts again on a new one.
    pub fn give_up(&self, cause: &GpuError) {
        _ = self.lost.set(cause.to_string());
    }

    /// Runs `work`, which may panic if the device is lost: wgpu does so in `poll`, and egui when it uploads a mesh.
    pub fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let outcome = panics::catch(&self.lost, work).filter(|_| self.lost.get().is_none());
        outcome.ok_or_else(|| GpuError::Lost(self.lost.get().cloned().unwrap_or_default()))
    }

    /// Reports the loss of the device, or else the first error since the last call that no scope caught.
    pub fn health(&self) -> Result<(), GpuError> {
        self.check_not_lost()?;
        self.uncaptured.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    /// Runs `work`, and fails if wgpu objected to anything that it did on this thread.
    pub fn scoped<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = self.unless_lost(work);
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        result.and_then(|result| errors.into_iter().next().map_or(Ok(result), |error| Err(error.into())))
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    /// Submits and waits for that work alone, not for what other threads submit later.
    pub fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<(), GpuError> {
        let waited = self.unless_lost(|| {
            let submission_index = Some(self.queue.submit([encoder.finish()]));
            self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })
        })?;
        waited.map(drop).map_err(|error| GpuError::Lost(error.to_string()))
    }
}
