//! What a scatter places: a built-in plant or rock, or a user's meshes. All are one unit high.

use talweg_core::Mesh;
use talweg_gpu::Gpu;
use talweg_meshes::{BuiltInModel, Finish};

use crate::passes::{MeshMaterial, MeshPart};

/// A level of detail.
pub(crate) struct Level {
    /// The least height on screen at which a copy is drawn with this level.
    pub least_pixels: f32,
    /// The level's alternative shapes, each as a list of parts.
    pub variants: Vec<Vec<MeshPart>>,
}

#[derive(Default)]
pub struct GpuModel {
    /// The levels of detail, finest first.
    pub(crate) levels: Vec<Level>,
    /// Whether the level of detail is chosen for each copy, and not for a whole chunk.
    pub(crate) is_detailed: bool,
    /// The material settings that come from the model. A batch fills in the rest.
    pub(crate) material: MeshMaterial,
    /// No vertex is further than this from the foot.
    pub(crate) radius: f32,
}

impl GpuModel {
    pub(super) fn built_in(gpu: &Gpu, model: &BuiltInModel) -> Self {
        let white = MeshPart::texture(gpu, None);
        let cards = MeshPart::texture(gpu, model.cards.as_ref());
        let upload = |(finish, mesh): &(Finish, Mesh)| match finish {
            _ if !model.is_detailed => MeshPart::new(gpu, mesh),
            Finish::Cards => MeshPart::finished(gpu, mesh, *finish, cards.clone()),
            _ => MeshPart::finished(gpu, mesh, *finish, white.clone()),
        };
        let mut levels = Vec::new();
        for level in &model.levels {
            let variants = level.variants.iter().map(|shape| shape.iter().map(upload).collect()).collect();
            levels.push(Level { least_pixels: level.least_pixels, variants });
        }
        let parts = model.levels.iter().flat_map(|level| &level.variants).flatten();
        let material = MeshMaterial {
            kind: if model.is_foliage { MeshMaterial::FOLIAGE } else { 0.0 },
            is_deciduous: model.is_deciduous.into(),
            follows_slope: model.follows_slope.into(),
            sway: model.sway,
            ..MeshMaterial::default()
        };
        let radius = parts.map(|(_, mesh)| radius_of(mesh) * (1.0 + model.sway)).fold(0.0, f32::max);
        Self { levels, is_detailed: model.is_detailed, material, radius }
    }

    pub fn new(gpu: &Gpu, meshes: &[Mesh]) -> Self {
        let parts = MeshPart::of_each(gpu, meshes);
        let radius = meshes.iter().map(radius_of).fold(0.0, f32::max);
        Self { levels: vec![Level { least_pixels: 0.0, variants: vec![parts] }], radius, ..Self::default() }
    }

    pub fn sways(&self) -> bool {
        self.material.sway > 0.0
    }

    /// The index of the level for a copy of this height.
    pub(crate) fn level_at(&self, pixels: f32) -> usize {
        self.levels.iter().position(|level| pixels >= level.least_pixels).unwrap_or(0)
    }
}

fn radius_of(mesh: &Mesh) -> f32 {
    mesh.vertices.iter().map(|vertex| vertex.position.length()).fold(0.0, f32::max)
}
