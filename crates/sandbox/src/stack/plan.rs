//! A stack that is ready to run: it refers to no file, and can go to another thread.

use std::sync::Arc;

use glam::Vec2;
use talweg_core::components::{Droplets, Fluvial, Mask, Spline, Thermal};
use talweg_core::{Key, Strokes};
use talweg_erosion::GpuKernels;
use talweg_fields::{Dims, Lattice};
use talweg_shader::{ParameterBits, UserShader};

use super::Stamp;

#[derive(Clone)]
pub enum TextureInput {
    Image(wgpu::TextureView),
    /// A mask, to be run on the same land as the shader that reads it.
    Map(Arc<Kernel>),
}

/// A user's shader in its pipeline, with everything that it is given.
pub struct BoundShader<Pipeline> {
    pub key: Key,
    pub shader: Arc<UserShader>,
    pub pipeline: Pipeline,
    pub values: Vec<ParameterBits>,
    pub textures: Vec<TextureInput>,
    pub seed: u32,
    pub loop_budget: u32,
    /// For a mask, what is painted over its shader.
    pub paint: Option<Mask>,
}

/// A shader that runs once for each sample of a grid.
pub type Kernel = BoundShader<wgpu::ComputePipeline>;

impl<Pipeline> BoundShader<Pipeline> {
    /// Whether this shader, or a mask that it reads, mentions any of these.
    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.shader.mentions(word)) || self.masks().any(|mask| mask.mentions(words))
    }

    pub fn masks(&self) -> impl Iterator<Item = &Kernel> {
        self.textures.iter().filter_map(|texture| match texture {
            TextureInput::Map(mask) => Some(&**mask),
            TextureInput::Image(_) => None,
        })
    }

    pub fn reads_water(&self) -> bool {
        self.mentions(&[".flow", ".water_depth"])
    }

    pub fn reads_wear(&self) -> bool {
        self.mentions(&[".wear", ".deposit"])
    }

    /// The key, with as much of the surroundings as can change the result.
    pub fn key_in(&self, surroundings: Surroundings) -> Key {
        let Surroundings { time_secs, sea_level_meters, keeps_lakes, keeps_probes: _ } = surroundings;
        self.key.and(&(
            self.mentions(&[".time"]).then_some(time_secs),
            self.mentions(&[".sea_level"]).then_some(sea_level_meters),
            self.reads_water().then_some((sea_level_meters, keeps_lakes)),
        ))
    }
}

/// What shaders are told besides the land.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings {
    pub time_secs: f32,
    pub sea_level_meters: Option<f32>,
    pub keeps_lakes: bool,
    /// Whether anyone could look at what a layer passes to `probe`. It is the same for all builds of a session.
    pub keeps_probes: bool,
}

#[derive(Clone, Debug)]
pub enum Erosion {
    Fluvial(Fluvial),
    Thermal(Thermal),
    Droplets(Droplets),
}

#[derive(Clone)]
pub enum Action {
    Layer {
        kernel: Arc<Kernel>,
        normalise_meters: f32,
    },
    Stamp(Arc<Stamp>),
    /// With their key, which is slow to work out.
    Sculpt(Key, Strokes),
    Spline(Spline),
    Erode {
        pass: Erosion,
        rain: Option<Arc<Kernel>>,
        hardness: Option<Arc<Kernel>>,
    },
}

#[derive(Clone)]
pub struct Step {
    pub name: String,
    pub kind: &'static str,
    pub action: Action,
}

impl Step {
    pub fn is_erosion(&self) -> bool {
        matches!(self.action, Action::Erode { .. })
    }

    /// Whether it works from coarse levels to fine.
    pub fn climbs_levels(&self) -> bool {
        matches!(self.action, Action::Erode { pass: Erosion::Fluvial(_) | Erosion::Thermal(_), .. })
    }

    pub fn kernels(&self) -> Vec<&Kernel> {
        match &self.action {
            Action::Layer { kernel, .. } => vec![kernel],
            Action::Stamp(_) | Action::Sculpt(..) | Action::Spline(_) => Vec::new(),
            Action::Erode { rain, hardness, .. } => rain.iter().chain(hardness).map(|mask| &**mask).collect(),
        }
    }
}

#[derive(Clone)]
pub struct StackPlan {
    /// The scene's own grid.
    pub lattice: Lattice,
    /// The grid that is asked for.
    pub dims: Dims,
    pub offset_meters: Vec2,
    pub surroundings: Surroundings,
    pub steps: Vec<Step>,
    /// With their key. Without them, erosion runs on the CPU.
    pub gpu_kernels: Option<(Key, Arc<GpuKernels>)>,
    pub tracks_wear: bool,
    pub wants_flow: bool,
}

impl StackPlan {
    /// The key of the land before each step and after the last, whatever its grid.
    pub fn keys(&self) -> Vec<Key> {
        let mut keys = vec![Key::of(&(self.lattice.size_meters, self.offset_meters))];
        for step in &self.steps {
            let masks: Vec<_> = step.kernels().iter().map(|kernel| kernel.key_in(self.surroundings)).collect();
            let before = keys[keys.len() - 1].and(&masks);
            keys.push(match &step.action {
                Action::Layer { normalise_meters, .. } => {
                    before.and(&(*normalise_meters > 0.0).then_some((normalise_meters, self.lattice)))
                }
                Action::Stamp(stamp) => before.and(&stamp.key),
                Action::Sculpt(key, _) => before.and(key),
                Action::Spline(spline) => before.and(spline),
                Action::Erode { pass, rain, .. } => {
                    let own_grid = matches!(pass, Erosion::Droplets(_)).then_some(self.lattice.dims);
                    let backend = self.gpu_kernels.as_ref().map(|(key, _)| key);
                    before.and(&(pass, rain.is_some(), own_grid, backend, self.surroundings.sea_level_meters))
                }
            });
        }
        keys
    }

    /// The key of the finished land.
    pub fn key(&self) -> Key {
        let water = self.routes_water().then_some((self.surroundings.sea_level_meters, self.surroundings.keeps_lakes));
        Key::of(&(self.keys().last(), self.dims, self.tracks_wear, water))
    }

    pub fn routes_water(&self) -> bool {
        self.wants_flow || self.surroundings.keeps_lakes
    }

    pub fn keeping(&self, keep: impl Fn(usize, &Step) -> bool) -> Self {
        let steps =
            self.steps.iter().enumerate().filter(|(index, step)| keep(*index, step)).map(|(_, step)| step.clone());
        Self { steps: steps.collect(), ..self.clone() }
    }
}
