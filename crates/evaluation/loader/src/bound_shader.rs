//! A user's shader with its inputs, and the bind group in which every pass gives it those.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use talweg_core::{Key, Keyed};
use talweg_fields::{Domain, FieldId};
use talweg_gpu::{Binding, Gpu, GpuError};
use talweg_shader::{LoopFault, ParameterBits, UserShader, VALUE_SLOTS};
use wgpu::BindingResource::TextureView;

use crate::UserImage;

#[derive(Clone, Hash)]
pub enum TextureInput {
    Image(Keyed<Arc<UserImage>>),
    /// A field of the land that the shader runs on.
    Field(FieldId),
}

/// A user's shader in its pipeline, with all that it is given. It refers to no file, and can go to another thread.
#[derive(Clone)]
pub struct BoundShader<Pipeline> {
    pub shader: Arc<UserShader>,
    pub pipeline: Keyed<Pipeline>,
    pub values: Vec<ParameterBits>,
    pub textures: Vec<TextureInput>,
    pub seed: u32,
    pub loop_budget: u32,
}

impl<Pipeline> Hash for BoundShader<Pipeline> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { shader, pipeline, values, textures, seed, loop_budget } = self;
        (shader, pipeline.key, values, textures, seed, loop_budget).hash(state);
    }
}

impl<Pipeline> BoundShader<Pipeline> {
    /// The fields that the shader's `@map` hints name.
    pub fn mapped_fields(&self) -> impl Iterator<Item = &FieldId> {
        self.textures.iter().filter_map(|input| if let TextureInput::Field(id) = input { Some(id) } else { None })
    }

    pub fn inputs<E>(
        &self,
        gpu: &Gpu,
        mut upload: impl FnMut(&FieldId) -> Result<Keyed<wgpu::TextureView>, E>,
    ) -> Result<UserInputs, E> {
        let view = |input: &TextureInput| match input {
            TextureInput::Image(image) => Ok(Keyed { key: image.key, value: image.view(gpu).clone() }),
            TextureInput::Field(id) => upload(id),
        };
        let textures = self.textures.iter().map(view).collect::<Result<_, _>>()?;
        let values = self.values.clone();
        Ok(UserInputs {
            bound_key: Key::of(self),
            shader: Arc::clone(&self.shader),
            values,
            textures,
            seed: self.seed,
            loop_budget: self.loop_budget,
        })
    }
}

/// The inputs of a `BoundShader` for one land, with its fields uploaded as textures.
#[derive(Clone, Hash)]
pub struct UserInputs {
    /// The key of the `BoundShader`, by which it is rejected if it fails.
    pub bound_key: Key,
    pub shader: Arc<UserShader>,
    pub values: Vec<ParameterBits>,
    /// One for each of the shader's textures.
    pub textures: Vec<Keyed<wgpu::TextureView>>,
    pub seed: u32,
    pub loop_budget: u32,
}

talweg_core::gpu_struct! {
    #[wgsl("contract/state", Settings)]
    pub(crate) struct Settings {
        pub seed: u32,
        pub loop_budget: u32,
        pub two: u32,
        pub is_on_cpu: u32,
        pub corner_meters: [f32; 2],
        pub size_meters: [f32; 2],
        pub wraps: u32,
        pub _padding: [u32; 3],
        pub values: [ParameterBits; VALUE_SLOTS],
    }
}

impl Settings {
    pub(crate) fn new(seed: u32, values: &[ParameterBits], loop_budget: u32, domain: &Domain) -> Self {
        Self {
            seed,
            loop_budget,
            two: 2,
            is_on_cpu: 0,
            corner_meters: domain.corner_meters().to_array(),
            size_meters: domain.map.size_meters.to_array(),
            wraps: domain.map.dims.wraps.into(),
            _padding: [0; 3],
            values: std::array::from_fn(|slot| values.get(slot).copied().unwrap_or_default()),
        }
    }
}

/// The buffers for one shader at a time.
pub struct UserBinder {
    gpu: Gpu,
    settings: wgpu::Buffer,
    loop_fault: wgpu::Buffer,
}

impl UserBinder {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            settings: gpu.buffer("shader settings", wgpu::BufferUsages::UNIFORM, size_of::<Settings>()),
            loop_fault: gpu.buffer("loop fault", wgpu::BufferUsages::STORAGE, size_of::<u32>()),
        }
    }

    pub fn bindings(shader: &UserShader) -> Vec<Binding> {
        let fixed = [Binding::Uniform, Binding::Storage, Binding::UnfilteredTexture];
        fixed.into_iter().chain(shader.textures.iter().map(|_| Binding::UnfilteredTexture)).collect()
    }

    /// Uploads a shader's settings and binds its inputs. Its loops may run for `iterations`, and its `below_at` reads
    /// `heights`.
    pub fn bind(
        &self,
        inputs: &UserInputs,
        iterations: u32,
        domain: &Domain,
        heights: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let settings = Settings::new(inputs.seed, &inputs.values, iterations, domain);
        self.gpu.queue.write_buffer(&self.settings, 0, bytemuck::bytes_of(&settings));
        self.gpu.queue.write_buffer(&self.loop_fault, 0, &[0; 4]);
        let buffers = [&self.settings, &self.loop_fault].map(wgpu::Buffer::as_entire_binding);
        let textures = [heights].into_iter().chain(inputs.textures.iter().map(|view| &view.value)).map(TextureView);
        let resources: Vec<_> = buffers.into_iter().chain(textures).collect();
        self.gpu.bind("user's shader", &Self::bindings(&inputs.shader), &resources)
    }

    /// Submits `encoder`, and says whether a loop has been cut short since `bind`.
    pub fn loop_fault(&self, encoder: wgpu::CommandEncoder) -> Result<Option<LoopFault>, GpuError> {
        let mut code = [0];
        self.gpu.read_buffer(encoder, &self.loop_fault, &mut code)?;
        Ok((code[0] != 0).then_some(LoopFault(code[0])))
    }
}
