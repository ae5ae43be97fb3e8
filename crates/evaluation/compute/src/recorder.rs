//! Running kernels.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use talweg_fields::{Dims, Domain, Region};
use talweg_gpu::{GpuError, SubmissionBudget};

use crate::{Device, DeviceGrid, Kernels, Resource};

/// The threads in a workgroup, which must match `compute/extent.wgsl`.
const WORKGROUP_SIZE: usize = 64;
/// The samples that a workgroup of `Launcher::bind_chunks` covers, which must match `compute/extent.wgsl`.
const SAMPLES_A_CHUNK: usize = 1024;
/// The samples that one submission passes over. Frames share the queue, and what a submission has used is freed only once
/// it is done. An integrated card has about an eighth of a discrete one's bandwidth.
const SAMPLES_A_SUBMISSION: SubmissionBudget =
    SubmissionBudget { software: 1 << 24, integrated: 1 << 25, discrete: 1 << 28 };

talweg_core::gpu_struct! {
    #[wgsl("compute/extent", Extent)]
    struct Extent {
        dims: [u32; 2],
        first_sample: [u32; 2],
        map_dims: [u32; 2],
        cell_meters: [f32; 2],
    }
}

pub struct Recorder<'a> {
    device: &'a Device,
    /// The pass borrows the encoder, so it comes first and is dropped first.
    pass: RefCell<Option<wgpu::ComputePass<'static>>>,
    encoder: RefCell<wgpu::CommandEncoder>,
    stage: Cell<&'static str>,
    samples_recorded: Cell<usize>,
    in_flight: Cell<Option<wgpu::SubmissionIndex>>,
}

impl Device {
    /// Runs what `work` records, and waits for it. `stage` names the work in a profile.
    pub fn record<T, E: From<GpuError>>(
        &self,
        stage: &'static str,
        work: impl FnOnce(&Recorder) -> Result<T, E>,
    ) -> Result<T, E> {
        self.gpu().scoped(|| {
            let recorder = Recorder {
                device: self,
                pass: None.into(),
                encoder: self.gpu().encoder(stage).into(),
                stage: stage.into(),
                samples_recorded: 0.into(),
                in_flight: None.into(),
            };
            recorder.encode(|encoder| self.gpu().stamp(encoder, None));
            let result = work(&recorder);
            let last = recorder.take_encoder();
            self.gpu().finish(last).map_err(E::from).and(result)
        })?
    }
}

impl Deref for Recorder<'_> {
    type Target = Device;

    fn deref(&self) -> &Device {
        self.device
    }
}

impl Recorder<'_> {
    /// Ends the open compute pass, so that `work` can encode commands other than dispatches.
    pub fn encode(&self, work: impl FnOnce(&mut wgpu::CommandEncoder)) {
        self.pass.take();
        work(&mut self.encoder.borrow_mut());
    }

    fn take_encoder(&self) -> wgpu::CommandEncoder {
        self.encode(|encoder| self.gpu().stamp(encoder, Some(self.stage.get())));
        self.samples_recorded.set(0);
        self.encoder.replace(self.gpu().encoder(self.stage.get()))
    }

    /// Submits what has been recorded, so that other work on the queue sees it, and waits for the submission before.
    pub fn submit(&self) {
        self.between_submissions(|encoder| {
            if self.gpu().is_known_lost() {
                return;
            }
            let submitted = self.gpu().queue.submit([encoder.finish()]);
            if let Some(earlier) = self.in_flight.replace(Some(submitted)) {
                _ = self.gpu().wait_for(earlier);
            }
        });
    }

    /// Submits, and runs `work`, which may use the device by itself.
    pub fn handing_over<T>(&self, work: impl FnOnce() -> T) -> T {
        self.between_submissions(|encoder| {
            self.gpu().queue.submit([encoder.finish()]);
            work()
        })
    }

    fn between_submissions<T>(&self, work: impl FnOnce(wgpu::CommandEncoder) -> T) -> T {
        let result = work(self.take_encoder());
        self.encode(|encoder| self.gpu().stamp(encoder, None));
        result
    }

    /// Submits, waits, and fills `values` from the start of `source`.
    pub fn read<T: bytemuck::Pod>(&self, source: &wgpu::Buffer, values: &mut [T]) -> Result<(), GpuError> {
        self.between_submissions(|encoder| self.gpu().read_buffer(encoder, source, values))
    }

    /// Runs `work`, and counts what it records toward `stage` in a profile.
    pub fn in_stage<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let switch = |stage| {
            let ended = self.stage.replace(stage);
            self.encode(|encoder| self.gpu().stamp(encoder, Some(ended)));
            ended
        };
        let outer = switch(stage);
        let result = work();
        switch(outer);
        result
    }

    /// A launcher that runs `kernels` once for each sample of `domain`.
    pub fn on<'a>(&'a self, kernels: &'a Kernels, domain: &Domain) -> Launcher<'a> {
        self.launcher(kernels, domain.region(), domain.cell_meters().to_array())
    }

    /// Like `on`, for kernels that do not care where the samples lie.
    pub fn over<'a>(&'a self, kernels: &'a Kernels, dims: Dims) -> Launcher<'a> {
        self.launcher(kernels, Region::whole(dims), [1.0; 2])
    }

    pub(crate) fn launcher<'a>(
        &'a self,
        kernels: &'a Kernels,
        Region { map, window }: Region,
        cell_meters: [f32; 2],
    ) -> Launcher<'a> {
        let first_sample = [window.first_column as u32, window.first_row as u32];
        let extent = Extent { dims: window.dims.into(), first_sample, map_dims: map.into(), cell_meters };
        Launcher { recorder: self, kernels, dims: window.dims, uniforms: Vec::new() }.with("extent", &extent)
    }

    pub fn dispatch(&self, dispatch: &Dispatch) {
        if self.samples_recorded.get() + dispatch.samples > self.gpu().budget(SAMPLES_A_SUBMISSION) {
            self.submit();
        }
        self.samples_recorded.set(self.samples_recorded.get() + dispatch.samples);
        let begin = || talweg_gpu::begin_compute(self.stage.get(), &mut self.encoder.borrow_mut()).forget_lifetime();
        let mut pass = self.pass.borrow_mut();
        let pass = pass.get_or_insert_with(begin);
        pass.set_pipeline(&dispatch.pipeline);
        pass.set_bind_group(0, &dispatch.group, &[]);
        pass.dispatch_workgroups(dispatch.workgroups[0], dispatch.workgroups[1], 1);
    }
}

/// A kernel with all that it is bound to, which can be run again and again.
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    workgroups: [u32; 2],
    samples: usize,
}

type Resources<'a> = &'a [(&'a str, &'a dyn Resource)];

/// Some kernels, the samples that they run on, and the uniforms that they share.
#[derive(Clone)]
pub struct Launcher<'a> {
    recorder: &'a Recorder<'a>,
    kernels: &'a Kernels,
    dims: Dims,
    uniforms: Vec<(&'static str, wgpu::Buffer)>,
}

impl Launcher<'_> {
    pub fn with(mut self, name: &'static str, uniform: &impl bytemuck::Pod) -> Self {
        self.uniforms.push((name, self.recorder.gpu().uniform(name, uniform)));
        self
    }

    /// Binds a kernel to run with a thread for each sample.
    pub fn bind(&self, entry: &'static str, resources: Resources) -> Dispatch {
        let uniforms = self.uniforms.iter().map(|(name, buffer)| (*name, buffer as &dyn Resource));
        let (pipeline, group) =
            self.kernels.bind(entry, &uniforms.chain(resources.iter().copied()).collect::<Vec<_>>());
        let workgroups = [self.dims.columns.div_ceil(WORKGROUP_SIZE) as u32, self.dims.rows as u32];
        Dispatch { pipeline, group, workgroups, samples: self.dims.samples() }
    }

    /// Binds a kernel to run with a workgroup for each chunk of samples, so that finding nothing to do costs little.
    pub fn bind_chunks(&self, entry: &'static str, resources: Resources) -> Dispatch {
        Dispatch {
            workgroups: [self.dims.samples().div_ceil(SAMPLES_A_CHUNK) as u32, 1],
            ..self.bind(entry, resources)
        }
    }

    pub fn run(&self, entry: &'static str, resources: Resources) {
        self.recorder.dispatch(&self.bind(entry, resources));
    }

    /// Runs a kernel that fills a new grid, which it knows as `result`.
    pub fn make(&self, entry: &'static str, resources: Resources) -> DeviceGrid {
        let result = self.recorder.zeros(self.dims);
        self.run(entry, &[resources, &[("result", &result)]].concat());
        result
    }
}
