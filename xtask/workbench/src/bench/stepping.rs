//! A made-up scene that runs under the clock, a step to each second.

use anyhow::ensure;
use talweg_core::CancelFlag;
use talweg_engine::{Control, Engine, Goal, Host, Request, Settings};
use talweg_gpu::Gpu;
use talweg_runtime::Runtime;

use crate::library;

pub struct Stepper {
    host: Host,
    runtime: Runtime,
}

impl Stepper {
    /// `entities` name `shader` as `it.wgsl`.
    pub fn new(gpu: &Gpu, entities: &str, shader: &str) -> anyhow::Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("scene.ron");
        std::fs::write(&path, format!("(version: 3, entities: [{entities}])"))?;
        std::fs::write(folder.path().join("it.wgsl"), shader)?;
        let host = Host { library: library(), ..Host::new(gpu.into(), talweg_platform::storage()) };
        let mut engine = Engine::new(host.clone(), Settings::default());
        let request = Request { is_frame_given: true, ..engine.open(&path, Goal::Simulation(Default::default()))? };
        let report = engine.build_to_end(&request);
        ensure!(!report.is_broken, "{:?}", report.diagnostics);
        Ok(Self { host, runtime: Runtime::new(gpu, &report.simulation)? })
    }

    pub fn step(&mut self, steps: usize) -> anyhow::Result<()> {
        let cancel = CancelFlag::default();
        let end_secs = self.runtime.time_secs() + steps as f64;
        Ok(self.runtime.run_until(end_secs, None, self.host.context(Control::silent(&cancel)))?)
    }
}
