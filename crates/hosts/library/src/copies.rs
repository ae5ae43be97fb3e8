//! What `scatter.json` lists, as numbers.

use talweg_export::{BakedExport, scatter};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct CopyPose {
    pub position_meters: [f32; 3],
    pub up: [f32; 3],
    pub height_meters: f32,
    pub anticlockwise_degrees: f32,
}

/// The copies of one mesh.
pub struct Copies {
    pub name: String,
    pub mesh: String,
    pub poses: Vec<CopyPose>,
}

impl Copies {
    pub(crate) fn all_of(export: &BakedExport) -> Vec<Self> {
        let of_group = |group: scatter::Group| {
            let poses = group.placements(export).map(|copy| CopyPose {
                position_meters: copy.foot_meters.into(),
                up: copy.style.up().into(),
                height_meters: copy.height_meters,
                anticlockwise_degrees: (-copy.clockwise_degrees).rem_euclid(360.0),
            });
            Self { poses: poses.collect(), mesh: group.look.mesh.to_owned(), name: group.look.name }
        };
        scatter::groups(export).map(of_group).collect()
    }
}
