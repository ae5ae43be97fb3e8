//! A device, watched for its loss and its errors.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, PoisonError};

use crate::panics::Loss;
use crate::{GpuError, SubmissionBudget, panics};

/// A wgpu adapter, device and queue. Clones share one device.
///
/// A device that runs out of memory counts as lost. wgpu hands out an invalid object for each allocation that fails, and
/// any cache could hold on to such an object.
#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    device_type: wgpu::DeviceType,
    submission_divisor: u32,
    lost: Loss,
    uncaptured: Arc<Mutex<Option<GpuError>>>,
    pub(crate) bytes_read_back: Arc<AtomicU64>,
    /// The timestamps written so far, while `Gpu::profiled` is running.
    pub(crate) stamps: Arc<Mutex<Option<Stamps>>>,
}

#[derive(Default)]
pub(crate) struct Stamps {
    pub sets: Vec<wgpu::QuerySet>,
    /// Each timestamp has the name of the stage that it ends, or none if it only starts one.
    pub stages: Vec<Option<&'static str>>,
}

impl Gpu {
    /// Wraps a device that the host has opened. Submissions are `submission_divisor` times shorter than usual, and
    /// `note_loss` is told if the device is lost.
    pub fn new(
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
        submission_divisor: u32,
        note_loss: impl Fn(&GpuError) + Copy + Send + Sync + 'static,
    ) -> Self {
        let gpu = Self {
            device_type: adapter.get_info().device_type,
            submission_divisor,
            adapter,
            device,
            queue,
            lost: Arc::default(),
            uncaptured: Arc::default(),
            bytes_read_back: Arc::default(),
            stamps: Arc::default(),
        };
        gpu.watch(note_loss);
        gpu
    }

    fn watch(&self, note_loss: impl Fn(&GpuError) + Copy + Send + Sync + 'static) {
        let lost = Arc::clone(&self.lost);
        self.device.set_device_lost_callback(move |reason, message| {
            // wgpu loses the device when one of its own allocations fails, and only the message tells.
            let cause = match message.as_str() {
                "Out of memory" => GpuError::OutOfMemory,
                "" => GpuError::Lost(format!("{reason:?}")),
                _ => GpuError::Lost(message),
            };
            if reason != wgpu::DeviceLostReason::Destroyed {
                note_loss(&cause);
            }
            _ = lost.set(cause);
        });
        let lost = Arc::clone(&self.lost);
        let uncaptured = Arc::clone(&self.uncaptured);
        // wgpu's default handler for uncaptured errors panics.
        self.device.on_uncaptured_error(Arc::new(move |error| match GpuError::from(error) {
            cause @ GpuError::OutOfMemory => {
                note_loss(&cause);
                _ = lost.set(cause);
            }
            other => _ = uncaptured.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(other),
        }));
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// Whether the adapter is a program running on the CPU, such as lavapipe or WARP.
    pub fn is_software(&self) -> bool {
        self.device_type == wgpu::DeviceType::Cpu
    }

    pub fn budget(&self, budget: SubmissionBudget) -> usize {
        self.shortened(match self.device_type {
            wgpu::DeviceType::Cpu => budget.software,
            wgpu::DeviceType::DiscreteGpu => budget.discrete,
            wgpu::DeviceType::IntegratedGpu | wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => {
                budget.integrated
            }
        })
    }

    /// Scales down the `work` for one submission once a device has been lost. No driver says whether its watchdog
    /// caused a loss, so that is assumed.
    pub fn shortened(&self, work: usize) -> usize {
        (work / self.submission_divisor as usize).max(1)
    }

    /// Why the device was lost, if it has been.
    pub fn loss(&self) -> Option<GpuError> {
        // wgpu tells of a loss only when it is polled.
        self.unless_lost(|| self.device.poll(wgpu::PollType::Poll)).err()
    }

    pub fn is_lost(&self) -> bool {
        self.loss().is_some()
    }

    /// Whether a loss has been reported. Unlike `is_lost`, this never waits for another thread's use of the device.
    pub fn is_known_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    pub fn check_not_lost(&self) -> Result<(), GpuError> {
        match self.lost.get() {
            Some(cause) => Err(cause.clone()),
            None => Ok(()),
        }
    }

    /// Marks the device as lost, for a failure that cannot be returned. Whatever uses the device then fails, and starts
    /// again on a new one.
    pub fn give_up(&self, cause: &GpuError) {
        _ = self.lost.set(cause.clone());
    }

    /// Runs `work`, which may panic if the device is lost: wgpu does so in `poll`, and egui when it uploads a mesh.
    pub fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let outcome = panics::catch(&self.lost, work);
        self.check_not_lost()?;
        Ok(outcome.expect("only a loss stops the work"))
    }

    /// Reports the loss of the device, or else the first error since the last call that no scope caught.
    pub fn health(&self) -> Result<(), GpuError> {
        self.check_not_lost()?;
        let uncaptured = self.uncaptured.lock().unwrap_or_else(PoisonError::into_inner).take();
        match uncaptured {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    /// Runs `work`, and fails if wgpu objected to anything that it did on this thread. A lost device is given no more work.
    pub fn scoped<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        self.in_scopes([wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal], work)
    }

    /// Like `scoped`, but running out of memory does not lose the device. `work` must keep nothing but what it returns.
    pub fn try_allocating<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.in_scopes([Validation, Internal, OutOfMemory], work)
    }

    /// Runs `work` in an error scope for each filter. If several scopes catch an error, the last filter's is reported.
    fn in_scopes<T, const N: usize>(
        &self,
        filters: [wgpu::ErrorFilter; N],
        work: impl FnOnce() -> T,
    ) -> Result<T, GpuError> {
        self.check_not_lost()?;
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = self.unless_lost(work);
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| crate::block_on(scope.pop())).collect();
        let result = result?;
        match errors.into_iter().next() {
            Some(error) => Err(error.into()),
            None => Ok(result),
        }
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    /// Submits and waits for that work alone, not for what other threads submit later.
    pub fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<(), GpuError> {
        self.wait_for(self.unless_lost(|| self.queue.submit([encoder.finish()]))?)
    }

    /// Waits for a submission. A browser can wait only for all that has been submitted.
    pub fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<(), GpuError> {
        if cfg!(target_family = "wasm") {
            let (sender, done) = futures_channel::oneshot::channel();
            self.queue.on_submitted_work_done(move || _ = sender.send(()));
            _ = crate::block_on(done);
        }
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.unless_lost(|| self.device.poll(wait))?.map(drop).map_err(|error| GpuError::Lost(error.to_string()))
    }
}
