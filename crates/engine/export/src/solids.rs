//! Solids as meshes for other programs, with the colour shader's result at each vertex.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_core::Keyed;
use talweg_formats::PaintedMesh;
use talweg_graph::Result;
use talweg_scene::solid_mesh::{Level, SolidVertex};
use talweg_solids::{Piece, Solids};

use crate::painter::Painter;

pub struct PaintedSolids {
    pub solids: Arc<Solids>,
    /// Each piece's levels of detail, finest first. It is empty unless the export has meshes.
    pieces: Vec<Vec<PaintedMesh>>,
}

impl PaintedSolids {
    pub(crate) fn new(solids: Arc<Solids>, painter: Option<&Painter>) -> Result<Self> {
        let Some(painter) = painter else { return Ok(Self { solids, pieces: Vec::new() }) };
        let mut pieces = Vec::new();
        for (index, piece) in solids.pieces.iter().enumerate() {
            let is_namesake = |other: &&Keyed<Arc<Piece>>| other.entity == piece.entity;
            let mut name = piece.entity.clone();
            if solids.pieces.iter().filter(is_namesake).count() > 1 {
                name += &format!("_{}", 1 + solids.pieces[..index].iter().filter(is_namesake).count());
            }
            let levels = piece.mesh.levels.iter().filter(|level| !level.indices.is_empty());
            pieces.push(levels.map(|level| painted(&name, level, painter)).collect::<Result<_>>()?);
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

fn painted(name: &str, level: &Level, painter: &Painter) -> Result<PaintedMesh> {
    let point_of = |vertex: &SolidVertex| {
        let mut point = painter.point(vertex.position, vertex.normal, level.cell_meters);
        // The maps say nothing of a solid's own rock.
        point.flow_wear_and_deposit *= 1.0 - vertex.own_share;
        point
    };
    let paints = painter.paint(&Vec::from_iter(level.vertices.iter().map(point_of)))?;
    if let Some(index) = paints.iter().position(|paint| !paint.albedo.extend(paint.roughness).is_finite()) {
        let Vec3 { x, y, z } = level.vertices[index].position;
        return Err(painter
            .runner
            .error(format!("the result is not finite on `{name}`, at x = {x:.2} m, y = {y:.2} m, z = {z:.2} m")));
    }
    let roughness = paints.iter().map(|paint| f64::from(paint.roughness)).sum::<f64>() / paints.len() as f64;
    Ok(PaintedMesh {
        name: name.to_owned(),
        positions: level.vertices.iter().map(|vertex| vertex.position).collect(),
        normals: level.vertices.iter().map(|vertex| vertex.normal).collect(),
        colours: paints.iter().map(|paint| paint.albedo.clamp(Vec3::ZERO, Vec3::ONE)).collect(),
        roughness: (roughness as f32).clamp(0.0, 1.0),
        indices: level.indices.clone(),
    })
}
