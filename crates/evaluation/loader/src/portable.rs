//! A user's shader in a compute pass, which can run on the CPU or on the GPU.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use talweg_core::Diagnostic;
use talweg_fields::{Domain, FieldId, Grid};
use talweg_gpu::Gpu;
use talweg_interpreter::{Kernel, Resource, Texels, TextureShape};
use talweg_shader::{LoopFault, Program, UserShader};

use crate::bound_shader::Settings;
use crate::{BoundShader, TextureInput, UserImage};

/// Builds a pass's pipelines from a module.
pub type BuildPipelines<Pipelines> = fn(&Gpu, &UserShader, &wgpu::ShaderModule) -> Pipelines;

pub fn compile_on<Pipelines>(
    gpu: &Gpu,
    shader: &UserShader,
    module: naga::Module,
    build: BuildPipelines<Pipelines>,
) -> Result<Pipelines, Diagnostic> {
    if let Some(refusal) = shader.too_costly_in_software.as_ref().filter(|_| gpu.is_software()) {
        return Err(refusal.clone());
    }
    gpu.scoped(|| build(gpu, shader, &gpu.shader_module(&shader.path().to_string_lossy(), module)))
        .map_err(|refusal| shader.error(refusal.to_string()))
}

pub struct Portable<Pipelines> {
    program: Program,
    build: BuildPipelines<Pipelines>,
    /// A driver takes long to compile, and is asked only when a draft or a live run needs it.
    pipelines: OnceLock<Result<Pipelines, Diagnostic>>,
}

impl<Pipelines> Portable<Pipelines> {
    pub fn new(program: Program, build: BuildPipelines<Pipelines>) -> Arc<Self> {
        Arc::new(Self { program, build, pipelines: OnceLock::new() })
    }
}

impl<Pipelines> BoundShader<Arc<Portable<Pipelines>>> {
    pub fn pipelines(&self, gpu: &Gpu) -> Result<&Pipelines, Diagnostic> {
        let Portable { program, build, pipelines } = &**self.pipeline;
        let compiled = pipelines.get_or_init(|| compile_on(gpu, &self.shader, program.module.clone(), *build));
        compiled.as_ref().map_err(Diagnostic::clone)
    }

    /// Compiles an entry point for the CPU, and for these bindings.
    pub fn cpu_kernel(&self, entry_point: &str, groups: &[Vec<Resource>]) -> Result<Kernel, Diagnostic> {
        let Program { module, info } = &self.pipeline.program;
        Kernel::new(module, info, entry_point, groups).map_err(|cause| self.shader.error(cause.to_string()))
    }
}

enum CpuTexture {
    Image(Arc<UserImage>),
    Field(Arc<Grid>),
}

/// What `UserBinder` binds, for the CPU.
pub struct CpuInputs {
    shader: Arc<UserShader>,
    settings: Box<Settings>,
    below: Arc<Grid>,
    textures: Vec<CpuTexture>,
}

/// Where a run notes that a loop was cut short.
#[derive(Default)]
pub struct LoopWatch([AtomicU32; 1]);

impl LoopWatch {
    pub fn has_fault(&self) -> bool {
        self.0[0].load(Relaxed) != 0
    }
}

impl CpuInputs {
    /// The shader's `below_at` reads `below`, and `field` gives what each of its `@map`s does.
    pub fn new<Pipeline>(
        bound: &BoundShader<Pipeline>,
        domain: &Domain,
        below: Arc<Grid>,
        field: impl Fn(&FieldId) -> Arc<Grid>,
    ) -> Self {
        let texture = |input: &TextureInput| match input {
            TextureInput::Image(image) => CpuTexture::Image(Arc::clone(image)),
            TextureInput::Field(id) => CpuTexture::Field(field(id)),
        };
        // No watchdog limits the loops here, so they have all of their budget.
        let settings = Settings { is_on_cpu: 1, ..Settings::new(bound.seed, &bound.values, bound.loop_budget, domain) };
        let textures = bound.textures.iter().map(texture).collect();
        Self { shader: Arc::clone(&bound.shader), settings: Box::new(settings), below, textures }
    }

    pub fn group<'a>(&'a self, watch: &'a LoopWatch) -> Vec<Resource<'a>> {
        let textures = self.textures.iter().map(|texture| match texture {
            CpuTexture::Image(image) => image.resource(),
            CpuTexture::Field(grid) => grid_resource(grid),
        });
        let fixed = [uniform_resource(&*self.settings, &[]), Resource::Atomics(&watch.0), grid_resource(&self.below)];
        fixed.into_iter().chain(textures).collect()
    }

    pub fn check_loops(&self, watch: &LoopWatch) -> Result<(), Diagnostic> {
        match watch.0[0].load(Relaxed) {
            0 => Ok(()),
            code => Err(self.shader.explain(LoopFault(code), self.settings.loop_budget)),
        }
    }
}

pub fn grid_resource(grid: &Grid) -> Resource<'_> {
    let shape = TextureShape { size: grid.dims().into(), mip_levels: 1, texels: Texels::R32Float };
    Resource::Texture(shape, bytemuck::cast_slice(grid.values()))
}

/// `varying` has the indices of the words that change from one dispatch to the next.
pub fn uniform_resource<'a>(value: &'a impl bytemuck::Pod, varying: &'a [usize]) -> Resource<'a> {
    Resource::Uniform { words: bytemuck::cast_slice(std::slice::from_ref(value)), varying }
}
