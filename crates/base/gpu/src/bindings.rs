//! Bind groups and pipelines whose bindings are numbered in order.

use crate::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Uniform,
    /// `var<storage, read>`
    Input,
    /// `var<storage, read_write>`
    Storage,
    Texture,
    Volume,
    /// A texture of 32-bit floats, which not every device can filter.
    UnfilteredTexture,
    DepthArray,
    Sampler,
    ComparisonSampler,
    Target(wgpu::TextureFormat),
}

impl Binding {
    fn entry(self, binding: u32) -> wgpu::BindGroupLayoutEntry {
        use wgpu::TextureViewDimension::{D2, D2Array, D3};
        use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureSampleType};
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture =
            |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let ty = match self {
            Self::Uniform => buffer(BufferBindingType::Uniform),
            Self::Input => buffer(BufferBindingType::Storage { read_only: true }),
            Self::Storage => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Texture => texture(TextureSampleType::Float { filterable: true }, D2),
            Self::Volume => texture(TextureSampleType::Float { filterable: true }, D3),
            Self::UnfilteredTexture => texture(TextureSampleType::Float { filterable: false }, D2),
            Self::DepthArray => texture(TextureSampleType::Depth, D2Array),
            Self::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::ComparisonSampler => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            Self::Target(format) => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension: D2,
            },
        };
        // Writing from a vertex shader is an optional feature.
        let is_written = matches!(self, Self::Storage | Self::Target(_));
        let vertex = if is_written { ShaderStages::NONE } else { ShaderStages::VERTEX };
        let visibility = vertex | ShaderStages::FRAGMENT | ShaderStages::COMPUTE;
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    }
}

impl Gpu {
    /// The layout for `bindings`. wgpu returns the same layout for the same bindings, so callers need not keep it.
    pub fn layout(&self, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        let entries: Vec<_> = bindings.iter().zip(0..).map(|(binding, index)| binding.entry(index)).collect();
        let label = format!("{bindings:?}");
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(&label), entries: &entries })
    }

    pub fn bind(&self, label: &str, bindings: &[Binding], resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.iter().cloned().zip(0..).map(entry).collect();
        let layout = &self.layout(bindings);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }

    pub fn pipeline_layout(&self, label: &str, groups: &[&[Binding]]) -> wgpu::PipelineLayout {
        let layouts: Vec<_> = groups.iter().map(|bindings| self.layout(bindings)).collect();
        let bind_group_layouts = &layouts.iter().map(Some).collect::<Vec<_>>();
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts,
            ..Default::default()
        })
    }

    pub fn shader_module(&self, label: &str, module: naga::Module) -> wgpu::ShaderModule {
        #[cfg(target_family = "wasm")]
        let source = crate::browser::source_of(module);
        #[cfg(not(target_family = "wasm"))]
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        groups: &[&[Binding]],
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.pipeline_layout(entry_point, groups)),
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

pub fn begin_compute<'a>(label: &str, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None })
}
