//! The script that brings a folder into its engine, and the numbers that it reads.

use glam::Vec3;
use serde_json::{Value, json};
use talweg_core::components::Engine;

use crate::BakedExport;
use crate::engines::{axes, tile_suffix};

pub struct Importer {
    pub file_name: &'static str,
    pub text: &'static str,
    /// Tells the user how to run the script.
    pub instruction: &'static str,
}

pub fn importer(engine: Engine, tiles_a_side: usize) -> Option<Importer> {
    let (file_name, text, instruction) = match engine {
        // Unreal 4's Python API lacks much that the script calls.
        Engine::Unreal4 => return None,
        Engine::Unreal => (
            "talweg_unreal.py",
            include_str!("../../../importers/talweg_unreal.py"),
            if tiles_a_side > 1 {
                "make a landscape from the height and weight tiles, and leave the dialog's numbers alone. Select it, and run the script with Tools, Execute Python Script"
            } else {
                "make a landscape from the height file, with Enable Edit Layers off if the dialog has it, and leave its numbers alone. Select it, and run the script with Tools, Execute Python Script"
            },
        ),
        // With a `.cs` name, Unity would compile the file unasked, and two exports in one project would clash.
        Engine::Unity => (
            "TalwegImporter.cs.txt",
            include_str!("../../../importers/TalwegImporter.cs"),
            "copy it to Assets/Editor/TalwegImporter.cs, select import.json, and choose Assets, Import Talweg Export",
        ),
        Engine::Godot => (
            "talweg_godot.gd",
            include_str!("../../../importers/talweg_godot.gd"),
            "with this folder in the project and a 3D scene open, open the script and choose File, Run",
        ),
        Engine::Blender | Engine::None => (
            "talweg_blender.py",
            include_str!("../../../importers/talweg_blender.py"),
            "install it as an add-on, and choose File, Import, Talweg",
        ),
    };
    Some(Importer { file_name, text, instruction })
}

/// Where the importer puts the land, in the engine's units and axes. The JSON has only objects, flat lists and plain
/// keys, which is all that Unity can read.
pub fn placement(export: &BakedExport) -> Value {
    let plan = &export.plan;
    let extent = export.extent();
    let axes = axes(plan.engine, &extent);
    let (low, span) = extent.low_and_span_meters();
    let size = extent.size_meters.as_vec2();
    let half_size = Vec3::new(size.x, 0.0, size.y) / 2.0;
    let north_west = (axes.position)(-half_size, half_size).as_dvec3() * axes.units_per_meter;
    let tiles = plan.tiling.windows().map(|(place, window)| {
        let suffix = tile_suffix(plan.engine, place, plan.tiling.count);
        json!({ "suffix": suffix, "column": window.first_column, "row": window.first_row })
    });
    let layer_name =
        |layer: usize| plan.splat_names.get(&layer).cloned().unwrap_or_else(|| format!("layer_{}", layer + 1));
    json!({
        "north_west": north_west.to_array(),
        "spacing": (extent.cell_meters() * axes.units_per_meter).to_array(),
        "low": low * axes.units_per_meter,
        "span": span * axes.units_per_meter,
        "layers": (0..8).map(layer_name).collect::<Value>(),
        "tiles": tiles.collect::<Value>(),
    })
}
