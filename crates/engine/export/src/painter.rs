//! Running the colour shader at points that are not the land's samples.

use glam::{Vec3, Vec3Swizzles};
use talweg_core::Diagnostic;
use talweg_fields::{DEPOSIT, FLOW, Land, WEAR};
use talweg_gpu::LazyGpu;
use talweg_graph::{Evaluator, FieldSet, Result};
use talweg_land::{Bake, Kernel, PointRunner};
use talweg_loader::ShaderPass;
use talweg_scene::Role;
use talweg_shader::{Program, UserShader};

/// The pass that runs a colour shader at a list of points.
pub(crate) struct PaintPoints;

impl ShaderPass for PaintPoints {
    type Pipeline = <Bake as ShaderPass>::Pipeline;

    fn file(_: Role) -> &'static str {
        "stack/paint_points"
    }

    fn pipeline(gpu: &LazyGpu, shader: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        Bake::pipeline(gpu, shader, program)
    }
}

/// A point as `stack/paint_points.wgsl` reads it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct SurfacePoint {
    pub position: Vec3,
    pub normal: Vec3,
    pub footprint_meters: f32,
    pub flow_wear_and_deposit: Vec3,
}

/// A material as `stack/paint_points.wgsl` writes it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Paint {
    pub albedo: Vec3,
    pub roughness: f32,
    pub bump: Vec3,
    pub displacement_meters: f32,
    pub splat: [f32; 8],
}

pub(crate) struct Painter {
    pub runner: PointRunner,
    pub land: Land,
}

impl Painter {
    pub fn new(colour: &Kernel, fields: &mut FieldSet, evaluator: &mut Evaluator) -> Result<Self> {
        Ok(Self { runner: PointRunner::new(colour, fields, evaluator)?, land: fields.land().value })
    }

    /// A point with the maps of the land under it.
    pub fn point(&self, position: Vec3, normal: Vec3, footprint_meters: f32) -> SurfacePoint {
        let uv = self.land.uv_of(position.xz());
        let maps = [FLOW, WEAR, DEPOSIT].map(|id| self.land.field(&id).map_or(0.0, |map| map.sample(uv)));
        SurfacePoint { position, normal, footprint_meters, flow_wear_and_deposit: maps.into() }
    }

    pub fn paint(&self, points: &[SurfacePoint]) -> Result<Vec<Paint>> {
        self.runner.run(points.len(), bytemuck::cast_slice(points))
    }
}
