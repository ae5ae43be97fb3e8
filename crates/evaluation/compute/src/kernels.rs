//! The entry points of one of the engine's compute shaders.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use talweg_core::{Diagnostic, Files, Keyed};
use talweg_gpu::Gpu;
use talweg_loader::Loader;
use talweg_shader::{Library, Program, engine_shader, with_source_names};

/// What a kernel's variable is bound to.
pub trait Resource {
    fn binding(&self) -> wgpu::BindingResource<'_>;
}

impl Resource for wgpu::Buffer {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        self.as_entire_binding()
    }
}

impl Resource for wgpu::TextureView {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(self)
    }
}

pub struct Kernels {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    /// For each entry point, the name and binding of each variable that it uses.
    variables: HashMap<String, Vec<(String, u32)>>,
    /// The pipeline of each entry point, built when it is first run, since a scene needs few of them.
    pipelines: Mutex<HashMap<&'static str, wgpu::ComputePipeline>>,
}

impl Kernels {
    /// Loads the shader at `path`, which is relative to `shaders/`.
    pub fn load(loader: &mut Loader, path: &str) -> Result<Keyed<Arc<Self>>, Diagnostic> {
        loader.gpu()?;
        let source = engine_shader(loader.inputs.files, loader.inputs.library, path)?;
        loader
            .memo
            .get((path, source), |gpu, (path, source)| {
                source.check().map(|program| Arc::new(Self::new(gpu, path, program)))
            })
            .transpose()
    }

    /// Like `load`, from the shaders that are built into the program, so that no scene is needed.
    pub fn embedded(gpu: &Gpu, path: &str) -> Result<Arc<Self>, Diagnostic> {
        Ok(Arc::new(Self::new(gpu, path, engine_shader(&mut Files::empty(), &Library::EMBEDDED, path)?.check()?)))
    }

    fn new(gpu: &Gpu, path: &str, Program { module, info }: Program) -> Self {
        let variables_of = |index: usize| {
            let used =
                module.global_variables.iter().filter(|&(handle, _)| !info.get_entry_point(index)[handle].is_empty());
            used.filter_map(|(_, variable)| {
                Some((with_source_names(variable.name.as_ref()?), variable.binding.as_ref()?.binding))
            })
            .collect()
        };
        let variables = module
            .entry_points
            .iter()
            .enumerate()
            .map(|(index, entry)| (entry.name.clone(), variables_of(index)))
            .collect();
        Self { gpu: gpu.clone(), module: gpu.shader_module(path, module), variables, pipelines: Mutex::default() }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Binds each variable that the entry point uses to the last of `resources` with its name. A missing resource is a
    /// bug, and panics.
    pub(crate) fn bind(
        &self,
        entry: &'static str,
        resources: &[(&str, &dyn Resource)],
    ) -> (wgpu::ComputePipeline, wgpu::BindGroup) {
        let device = &self.gpu.device;
        let label = Some(entry);
        let build = || {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &self.module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        let pipeline =
            self.pipelines.lock().unwrap_or_else(PoisonError::into_inner).entry(entry).or_insert_with(build).clone();
        let bound = |(name, binding): &(String, u32)| {
            let (_, resource) = resources
                .iter()
                .rfind(|(given, _)| given == name)
                .unwrap_or_else(|| panic!("`{entry}` needs `{name}`"));
            wgpu::BindGroupEntry { binding: *binding, resource: resource.binding() }
        };
        let entries: Vec<_> = self.variables[entry].iter().map(bound).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries });
        (pipeline, group)
    }
}
