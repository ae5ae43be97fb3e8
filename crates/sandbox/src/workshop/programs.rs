//! Checked shaders and pipelines, by the hash of their sources.

use std::path::Path;
use std::sync::Arc;

use talweg_core::{Diagnostic, Key, Role};
use talweg_erosion::GpuKernels;
use talweg_erosion::water::WaterKernels;
use talweg_gpu::Gpu;
use talweg_render::{Passes, UserBinder};
use talweg_shader::{Files, Library, Sources, Unchecked, UserShader, engine_shader};

use crate::cache::Cache;
use crate::inputs::{baking_pass_of, pass_of};
use crate::stack::STRIP_BINDINGS;

/// Failures are kept too, so that a slider does not compile a broken shader again at every step.
type Outcomes<T> = Cache<Result<T, Diagnostic>>;

#[derive(Default)]
pub struct Programs {
    shaders: Outcomes<Arc<UserShader>>,
    compute: Outcomes<wgpu::ComputePipeline>,
    render: Outcomes<wgpu::RenderPipeline>,
    passes: Outcomes<Arc<Passes>>,
    kernels: Outcomes<Arc<GpuKernels>>,
    water: Outcomes<Arc<WaterKernels>>,
    compiled_count: usize,
}

/// A kind of pipeline that a user's shader runs in.
pub trait Pipeline: Clone + Sized {
    const PASS_OF: fn(Role) -> &'static str;

    fn outcomes(programs: &mut Programs) -> &mut Outcomes<Self>;
    fn new(gpu: &Gpu, shader: &UserShader, module: &wgpu::ShaderModule) -> Self;
}

impl Pipeline for wgpu::ComputePipeline {
    const PASS_OF: fn(Role) -> &'static str = baking_pass_of;

    fn outcomes(programs: &mut Programs) -> &mut Outcomes<Self> {
        &mut programs.compute
    }

    fn new(gpu: &Gpu, shader: &UserShader, module: &wgpu::ShaderModule) -> Self {
        gpu.compute_pipeline(module, "bake", &[STRIP_BINDINGS, &UserBinder::bindings(shader)])
    }
}

impl Pipeline for wgpu::RenderPipeline {
    const PASS_OF: fn(Role) -> &'static str = pass_of;

    fn outcomes(programs: &mut Programs) -> &mut Outcomes<Self> {
        &mut programs.render
    }

    fn new(gpu: &Gpu, shader: &UserShader, module: &wgpu::ShaderModule) -> Self {
        Passes::for_user(gpu, shader, module)
    }
}

impl Programs {
    /// Forgets what the last plan did not use, and returns how many things it compiled.
    pub fn sweep(&mut self) -> usize {
        self.shaders.sweep();
        self.compute.sweep();
        self.render.sweep();
        self.passes.sweep();
        self.kernels.sweep();
        self.water.sweep();
        std::mem::take(&mut self.compiled_count)
    }

    pub fn shader(&mut self, sources: Sources, role: Role) -> Result<Arc<UserShader>, Diagnostic> {
        self.shaders.get_or(sources.key().and(&role), || UserShader::new(sources, role).map(Arc::new))
    }

    pub fn pipeline<P: Pipeline>(
        &mut self,
        gpu: &Gpu,
        files: &mut Files,
        shader: &UserShader,
    ) -> Result<(Key, P), Diagnostic> {
        if let Some(refusal) = shader.too_costly_in_software.as_ref().filter(|_| gpu.is_software()) {
            return Err(refusal.clone());
        }
        let joined = shader.in_pass(files, P::PASS_OF(shader.role))?;
        let mut is_new = false;
        let pipeline = P::outcomes(self).get_or(joined.key(), || {
            is_new = true;
            let module = joined.check()?.module;
            gpu.scoped(|| P::new(gpu, shader, &gpu.shader_module(module)))
                .map_err(|refusal| shader.error(refusal.to_string()))
        });
        self.compiled_count += usize::from(is_new);
        Ok((joined.key(), pipeline?))
    }

    pub fn passes(
        &mut self,
        gpu: &Gpu,
        files: &mut Files,
        library: &Library,
    ) -> Result<(Key, Arc<Passes>), Diagnostic> {
        engine(&mut self.passes, gpu, read_all(files, library, Passes::SHADERS)?, Passes::new)
    }

    pub fn water(
        &mut self,
        gpu: &Gpu,
        files: &mut Files,
        library: &Library,
    ) -> Result<(Key, Arc<WaterKernels>), Diagnostic> {
        engine(&mut self.water, gpu, read_all(files, library, WaterKernels::SHADERS)?, WaterKernels::new)
    }

    pub fn kernels(
        &mut self,
        gpu: &Gpu,
        files: &mut Files,
        library: &Library,
    ) -> Result<(Key, Arc<GpuKernels>), Diagnostic> {
        engine(&mut self.kernels, gpu, read_all(files, library, GpuKernels::SHADERS)?, GpuKernels::new)
    }
}

fn read_all<const N: usize>(
    files: &mut Files,
    library: &Library,
    paths: [&str; N],
) -> Result<Vec<Unchecked>, Diagnostic> {
    paths.iter().map(|path| engine_shader(files, library, path)).collect()
}

fn modules<const N: usize>(gpu: &Gpu, sources: &[Unchecked]) -> Result<[wgpu::ShaderModule; N], Diagnostic> {
    let modules = sources
        .iter()
        .map(|source| Ok(gpu.shader_module(source.check()?.module)))
        .collect::<Result<Vec<_>, Diagnostic>>()?;
    Ok(std::array::from_fn(|index| modules[index].clone()))
}

/// The modules of some of the engine's own shaders, for using its parts without a session.
pub fn engine_modules<const N: usize>(gpu: &Gpu, paths: [&str; N]) -> Result<[wgpu::ShaderModule; N], Diagnostic> {
    modules(gpu, &read_all(&mut Files::default(), &Library::EMBEDDED, paths)?)
}

fn engine<T, const N: usize>(
    outcomes: &mut Outcomes<Arc<T>>,
    gpu: &Gpu,
    sources: Vec<Unchecked>,
    build: fn(&Gpu, &[wgpu::ShaderModule; N]) -> T,
) -> Result<(Key, Arc<T>), Diagnostic> {
    let key = Key::of(&sources.iter().map(Unchecked::key).collect::<Vec<_>>());
    let built = outcomes.get_or(key, || {
        let built = gpu.scoped(|| modules(gpu, &sources).map(|modules| Arc::new(build(gpu, &modules))));
        built.map_err(|refusal| Diagnostic::in_file(Path::new("shaders"), refusal))?
    });
    Ok((key, built?))
}
