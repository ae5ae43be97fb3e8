//! What solids are built into, for drawing and export.

use glam::{Vec2, Vec3, Vec4};

use crate::Bounds;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SolidVertex {
    /// Measured from the terrain's middle.
    pub position: Vec3,
    /// 0 where the surface is the land's, and 1 where a solid has made it.
    pub own_share: f32,
    pub normal: Vec3,
    /// The share of the sky that the rock close by hides.
    pub occlusion: f32,
    /// The normal that all the vertices at this position share. Moving them along it opens no crease.
    pub mean_normal: Vec3,
    /// How far a material has moved the vertex. It is 0 until the renderer has done that.
    pub displacement_meters: f32,
}

/// A piece at one level of detail. Vertices are repeated along creases, so it is closed by their positions.
#[derive(Default)]
pub struct Level {
    pub cell_meters: f32,
    pub vertices: Vec<SolidVertex>,
    /// Triangles, anticlockwise from outside. The walls and floor that close the piece under the land come last.
    pub indices: Vec<u32>,
    /// How many of `indices` come before those.
    pub visible_count: usize,
}

impl Level {
    pub fn visible_indices(&self) -> &[u32] {
        &self.indices[..self.visible_count]
    }
}

/// The closed mesh that fills one part of a hole in the land.
pub struct PieceMesh {
    /// The finest first. Each has cells twice as large as the last.
    pub levels: Vec<Level>,
    /// The box around all that can be seen of any level.
    pub bounds: Bounds,
}

/// The probes over one place. Above them the light is 1, and under them it is the lowest one's.
#[derive(Clone, Default)]
pub struct ProbeColumn {
    /// The height of the lowest, in spacings.
    pub first_level: i32,
    /// For each, a vector in xyz and a mean in w. A surface gets the mean, plus the vector's part along its normal.
    pub probes: Vec<Vec4>,
}

/// A lattice of probes of the daylight under and beside a solid.
pub struct Enclosure {
    pub corner_meters: Vec2,
    pub spacing_meters: f32,
    pub columns_across: usize,
    /// Row after row, from the north-west.
    pub columns: Vec<ProbeColumn>,
}
