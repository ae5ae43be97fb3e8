//! Blender, which takes the land as a mesh.

use glam::Vec3;

use super::dialog::{Dialog, Extent, number};
use super::{Axes, EngineFile, Importer, Target};
use crate::{Content, Tiling};

pub const TARGET: Target = Target {
    tiling: |wanted, count, _| Tiling::overlapping(Tiling::tile_for(wanted, count), count),
    takes_any_grid: true,
    files,
    // The land's mesh has them.
    files_for_solids: Vec::new,
    axes: |_| Axes::in_meters("metres; x east, y north, z up", |at, _| Vec3::new(at.x, -at.z, at.y), -1.0),
    dialog,
    importer,
    starts_in_south: false,
    has_splat_grid: false,
    colour_map: None,
};

/// An export for no engine keeps Talweg's own axes.
pub const NO_ENGINE: Target =
    Target { axes: |_| Axes::in_meters("metres; x east, y up, z south", |at, _| at, -1.0), ..TARGET };

fn files() -> Vec<EngineFile> {
    vec![
        EngineFile::new("terrain", "glb", Content::Mesh),
        EngineFile::new("splat", "png", Content::Splat(0)),
        EngineFile::new("splat2", "png", Content::Splat(1)),
    ]
}

fn dialog(extent: &Extent) -> Dialog {
    let steps = ["Choose File, Import, glTF 2.0, and leave its settings as they are.", "The land is in metres."];
    let clip_end_meters = (4.0 * extent.size_meters.max_element()).max(1000.0).round();
    Dialog {
        steps: steps.map(str::to_owned).into(),
        fields: vec![("View, Clip End", number(clip_end_meters))],
        warnings: Vec::new(),
    }
}

fn importer(_: usize) -> Option<Importer> {
    Some(Importer {
        file_name: "talweg_blender.py",
        text: include_str!("../../../../../importers/talweg_blender.py"),
        instruction: "install it as an add-on, and choose File, Import, Talweg",
    })
}
