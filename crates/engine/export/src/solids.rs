//! Solids as meshes for other programs, with the colour shader's result at each vertex.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use talweg_core::{Diagnostic, Keyed};
use talweg_fields::{DEPOSIT, FLOW, Land, WEAR};
use talweg_formats::PaintedMesh;
use talweg_gpu::LazyGpu;
use talweg_graph::{Evaluator, FieldSet, Result};
use talweg_land::{Bake, Kernel, PointRunner};
use talweg_loader::ShaderPass;
use talweg_scene::Role;
use talweg_scene::solid_mesh::Level;
use talweg_shader::{Program, UserShader};
use talweg_solids::{Piece, Solids};

/// The pass that runs a colour shader at a list of vertices.
pub(crate) struct PaintVertices;

impl ShaderPass for PaintVertices {
    type Pipeline = <Bake as ShaderPass>::Pipeline;

    fn file(_: Role) -> &'static str {
        "stack/paint_points"
    }

    fn pipeline(gpu: &LazyGpu, shader: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        Bake::pipeline(gpu, shader, program)
    }
}

pub struct PaintedSolids {
    pub solids: Arc<Solids>,
    /// Each piece's levels of detail, finest first. It is empty unless the export has meshes.
    pieces: Vec<Vec<PaintedMesh>>,
}

impl PaintedSolids {
    pub(crate) fn new(
        solids: Arc<Solids>,
        colour: Option<&Kernel>,
        fields: &mut FieldSet,
        evaluator: &mut Evaluator,
    ) -> Result<Self> {
        let Some(colour) = colour else { return Ok(Self { solids, pieces: Vec::new() }) };
        let runner = PointRunner::new(colour, fields, evaluator)?;
        let land = fields.land().value;
        let mut pieces = Vec::new();
        for (index, piece) in solids.pieces.iter().enumerate() {
            let is_namesake = |other: &&Keyed<Arc<Piece>>| other.entity == piece.entity;
            let mut name = piece.entity.clone();
            if solids.pieces.iter().filter(is_namesake).count() > 1 {
                name += &format!("_{}", 1 + solids.pieces[..index].iter().filter(is_namesake).count());
            }
            let levels = piece.mesh.levels.iter().filter(|level| !level.indices.is_empty());
            pieces.push(levels.map(|level| painted(&name, level, &runner, &land)).collect::<Result<_>>()?);
        }
        Ok(Self { solids, pieces })
    }

    /// The pieces whose middles `is_wanted`, measured from `origin_meters`. With every level, they are named `NAME_LOD0`
    /// and so on.
    pub fn meshes(
        &self,
        origin_meters: Vec2,
        has_every_level: bool,
        is_wanted: impl Fn(Vec2) -> bool,
    ) -> Vec<PaintedMesh> {
        let mut meshes = Vec::new();
        for (levels, piece) in self.pieces.iter().zip(&self.solids.pieces) {
            if !is_wanted(piece.mesh.bounds.low.midpoint(piece.mesh.bounds.high).xz()) {
                continue;
            }
            for (number, mesh) in levels.iter().enumerate().take(if has_every_level { usize::MAX } else { 1 }) {
                let suffix = if has_every_level { format!("_LOD{number}") } else { String::new() };
                meshes.push(PaintedMesh { name: mesh.name.clone() + &suffix, ..moved(mesh, origin_meters) });
            }
        }
        meshes
    }
}

fn moved(mesh: &PaintedMesh, origin_meters: Vec2) -> PaintedMesh {
    let origin = Vec3::new(origin_meters.x, 0.0, origin_meters.y);
    PaintedMesh { positions: mesh.positions.iter().map(|&position| position - origin).collect(), ..mesh.clone() }
}

fn painted(name: &str, level: &Level, runner: &PointRunner, land: &Land) -> Result<PaintedMesh> {
    let maps = [FLOW, WEAR, DEPOSIT].map(|id| land.field(&id));
    let mut list = Vec::new();
    for vertex in &level.vertices {
        list.extend(vertex.position.to_array());
        list.extend(vertex.normal.to_array());
        list.push(level.cell_meters);
        // The maps say nothing of a solid's own rock.
        let uv = land.uv_of(vertex.position.xz());
        list.extend(maps.map(|map| map.map_or(0.0, |map| map.sample(uv) * (1.0 - vertex.own_share))));
    }
    let paints: Vec<[f32; 4]> = runner.run(level.vertices.len(), &list)?;
    if let Some(index) = paints.iter().position(|&paint| !Vec4::from(paint).is_finite()) {
        let Vec3 { x, y, z } = level.vertices[index].position;
        return Err(
            runner.error(format!("the result is not finite on `{name}`, at x = {x:.2} m, y = {y:.2} m, z = {z:.2} m"))
        );
    }
    let roughness = paints.iter().map(|paint| f64::from(paint[3])).sum::<f64>() / paints.len() as f64;
    Ok(PaintedMesh {
        name: name.to_owned(),
        positions: level.vertices.iter().map(|vertex| vertex.position).collect(),
        normals: level.vertices.iter().map(|vertex| vertex.normal).collect(),
        colours: paints.iter().map(|paint| Vec3::from_slice(paint).clamp(Vec3::ZERO, Vec3::ONE)).collect(),
        roughness: (roughness as f32).clamp(0.0, 1.0),
        indices: level.indices.clone(),
    })
}
