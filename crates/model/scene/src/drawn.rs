//! What the runtime world hands to the renderer.

use std::ops::Range;

use glam::Vec2;
use talweg_core::{Bits, Mesh};
use talweg_exact::ExactMath;

use crate::Srgb;
use crate::components::Model;

talweg_core::gpu_struct! {
    #[wgsl("water/floaters", Pose)]
    #[derive(Debug, Default, PartialEq)]
    pub struct Pose {
        /// The position, measured from the terrain's middle.
        pub xz_meters: Vec2,
        pub height_meters: f32,
        /// The heading, clockwise from east.
        pub heading_radians: f32,
    }
}

impl Pose {
    /// Packs a size and a tint in with the heading, as `render/copies.wgsl` unpacks them. `scale` is clamped between
    /// 1/16 and 16, and `tint` is linear.
    pub fn styled(self, scale: f32, tint: glam::Vec3) -> Self {
        let level = |share: f32, highest: u32| (share.clamp(0.0, 1.0) * highest as f32).round() as u32;
        let heading = (self.heading_radians / std::f32::consts::TAU * 256.0).round() as i32 as u32 & 255;
        let [red, green, blue] = tint.max(glam::Vec3::ZERO).to_array().map(f32::sqrt);
        let size = if scale > 0.0 { 1 + level(scale.exact_log2() / 8.0 + 0.5, 254) } else { 0 };
        let bits = heading | size << 8 | level(red, 31) << 16 | level(green, 63) << 21 | level(blue, 31) << 27;
        Self { heading_radians: f32::from_bits(bits), ..self }
    }
}

/// A mesh that a component makes for itself. Shapes are told apart by name.
#[derive(Debug)]
pub struct BuiltInShape {
    pub name: &'static str,
    pub mesh: fn() -> Mesh,
    /// Whether light comes through the mesh, as it does through leaves.
    pub is_translucent: bool,
}

impl PartialEq for BuiltInShape {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for BuiltInShape {}

impl std::hash::Hash for BuiltInShape {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModelId {
    Shape(&'static BuiltInShape),
    /// A built-in mesh or a file, as a `mesh` field spells it.
    Mesh(String),
}

/// The name of the entity whose shader draws a model. Only a model with a shader has one, and only in a runtime world.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModelShader(pub String);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Appearance {
    pub model: ModelId,
    pub size_meters: Bits<f32>,
    pub colour: Srgb,
    /// An offset that is added to each copy's height.
    pub lift_meters: Bits<f32>,
    /// An angle that is added to each copy's heading.
    pub turn_radians: Bits<f32>,
    pub shader: Option<ModelShader>,
}

impl Appearance {
    pub fn of_model(model: &Model, shader: Option<&ModelShader>) -> Self {
        Self {
            shader: shader.cloned(),
            lift_meters: Bits(model.lift_meters),
            turn_radians: Bits(model.rotation_degrees.to_radians()),
            ..Self::plain(ModelId::Mesh(model.mesh.clone()), model.size_meters, model.colour)
        }
    }

    pub fn plain(model: ModelId, size_meters: f32, colour: Srgb) -> Self {
        Self {
            model,
            size_meters: Bits(size_meters),
            colour,
            lift_meters: Bits(0.0),
            turn_radians: Bits(0.0),
            shader: None,
        }
    }
}

#[derive(Clone, Debug, Hash)]
pub enum Poses {
    Listed(Vec<Bits<Pose>>),
    /// Poses whose headings hold the bits that `Pose::styled` has packed.
    Styled(Vec<Bits<Pose>>),
    /// A range of the water's buffer of poses, which stays on the GPU.
    Afloat(Range<u32>),
    /// All of a buffer of styled poses on the GPU, with the height of the highest.
    StyledOnDevice {
        count: u32,
        top_meters: Bits<f32>,
    },
}

/// Copies that are drawn at once.
#[derive(Clone, Debug, Hash)]
pub struct Instances {
    pub appearance: Appearance,
    pub poses: Poses,
}
