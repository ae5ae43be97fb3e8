//! Godot's Terrain3D, as of its version 1.0.2. It keeps land in square regions, 16 of which lie on each side of the origin.

use std::ops::RangeInclusive;

use glam::DVec2;
use serde_json::json;
use talweg_core::Picture;
use talweg_fields::{Dims, Grid, HEIGHT, Lattice};

use super::dialog::{Dialog, Extent, nearest, number, numbers};
use super::{Axes, EngineFile, GridOrigin, Importer, Target};
use crate::{Content, Tiling};

pub const TARGET: Target = Target {
    tiling,
    takes_any_grid: false,
    files,
    // The control map has the holes.
    files_for_solids: || vec![EngineFile::new("solids", "glb", Content::Solids)],
    axes,
    dialog,
    importer,
    starts_in_south: false,
    has_splat_grid: false,
    colour_map: Some(colour_map),
};

fn files() -> Vec<EngineFile> {
    vec![
        EngineFile::new("height", "exr", Content::Field(HEIGHT)),
        EngineFile::new("albedo", "png", Content::Albedo),
        EngineFile::new("normal", "png", Content::Normal { green_is_north: true }),
        EngineFile::new("splat", "png", Content::Splat(0)),
        EngineFile::new("splat2", "png", Content::Splat(1)),
        EngineFile::new("control", "exr", Content::Control),
    ]
}

fn axes(extent: &Extent) -> Axes {
    let description = "metres from the north-west corner; x east, y up, z south";
    Axes { units_per_meter: enlargement(extent), ..Axes::in_meters(description, |at, half| at + half, -1.0) }
}

fn importer(_: usize) -> Option<Importer> {
    Some(Importer {
        file_name: "talweg_godot.gd",
        text: include_str!("../../../../../importers/talweg_godot.gd"),
        instruction: "with this folder in the project and a 3D scene open, open the script and choose File, Run",
    })
}

const SPACINGS_METERS: RangeInclusive<f64> = 0.25..=100.0;
const REGIONS_FROM_ORIGIN: usize = 16;
const USUAL_REGION_SAMPLES: usize = 256;
const MAX_REGION_SAMPLES: usize = 2048;
/// Terrain3D's importer clamps its position to this many samples.
const MAX_POSITION: usize = 8192;
/// The colour map's alpha shifts the textures' roughness, and leaves it alone at this level.
const NEUTRAL_ROUGHNESS: u8 = 128;

/// Picks a tile side that is a power of two. For the scene's own grid, a side that gives a spacing which Terrain3D
/// takes is preferred to a nearer one.
pub fn tiling(wanted: Lattice, count: usize, origin: GridOrigin) -> Tiling {
    let tile = Tiling::tile_for(wanted, count);
    let size = wanted.size_meters.as_dvec2();
    let samples = tile.columns.max(tile.rows) as f64;
    let sides = (6..=14).map(|power| 1_usize << power);
    let suits = |side: &usize| {
        let is_modest = *side as f64 <= 4.0 * samples && side * count <= 1 << 14;
        origin == GridOrigin::Scene
            && is_modest
            && SPACINGS_METERS.contains(&(size.max_element() / (side * count - 1) as f64))
    };
    let side = nearest(samples, sides.clone().filter(suits), |&side| side)
        .or(nearest(samples, sides, |&side| side))
        .unwrap_or(64);
    // There is one spacing for both axes, so the short side has as many samples as make its cells square.
    let along = |meters: f64| (((side * count - 1) as f64 * meters / size.max_element()).round() as usize + 1).max(2);
    let dims = Dims::new(along(size.x), along(size.y));
    // A tile starts on a region's corner, so only the last may be cut short.
    Tiling { count, dims, tile: Dims::new(side.min(dims.columns), side.min(dims.rows)), shared: 0 }
}

fn spacing_meters(extent: &Extent) -> f64 {
    let size = extent.size_meters;
    let cell = extent.cell_meters();
    if size.x >= size.y { cell.x } else { cell.y }
}

/// How many times its true size the land has to be, for a spacing that Terrain3D takes.
pub fn enlargement(extent: &Extent) -> f64 {
    spacing_meters(extent).clamp(*SPACINGS_METERS.start(), *SPACINGS_METERS.end()) / spacing_meters(extent)
}

pub fn colour_map(albedo: &Picture) -> Picture {
    let pixels = albedo.pixels.iter().map(|&[red, green, blue, _]| [red, green, blue, NEUTRAL_ROUGHNESS]).collect();
    Picture { pixels, ..*albedo }
}

/// Each sample's two heaviest layers, their blend and whether it is a hole, packed into the bits of a float.
pub fn control_map(pages: &[Picture; 2], hole: Option<&Grid>) -> Grid {
    Grid::from_fn(Dims::new(pages[0].width, pages[0].height), |column, row| {
        let weight =
            |layer: u32| u32::from(pages[layer as usize / 4].pixels[row * pages[0].width + column][layer as usize % 4]);
        let mut layers = [0, 1, 2, 3, 4, 5, 6, 7];
        layers.sort_by_key(|&layer| std::cmp::Reverse(weight(layer)));
        let base = layers[0];
        let overlay = if weight(layers[1]) > 0 { layers[1] } else { layers[0] };
        let both = (weight(base) + weight(layers[1])).max(1);
        let blend = (255 * weight(layers[1]) + both / 2) / both;
        let is_hole = hole.is_some_and(|hole| hole.at(column, row) > 0.5);
        f32::from_bits(base << 27 | overlay << 22 | blend << 14 | u32::from(is_hole) << 2)
    })
}

pub fn dialog(extent: &Extent) -> Dialog {
    let Tiling { dims, tile, count, .. } = extent.tiling;
    let enlargement = enlargement(extent);
    let longest = dims.columns.max(dims.rows);
    let tile_side = tile.columns.max(tile.rows);
    // Regions are made large enough for the land to start at the origin, where they can be.
    let region =
        longest.div_ceil(REGIONS_FROM_ORIGIN).next_power_of_two().clamp(USUAL_REGION_SAMPLES, MAX_REGION_SAMPLES);
    let region = if count > 1 { region.min(tile_side) } else { region };
    let spacing = enlargement * spacing_meters(extent);
    let first = if count > 1 { "_x0_y0" } else { "" };
    let mut dialog = Dialog {
        steps: vec![
            "Open addons/terrain_3d/tools/importer.tscn, set Region Size, and leave Vertex Spacing at 1.".to_owned(),
            format!(
                "The height file is height{first}.exr, the control file control{first}.exr, and the colour file albedo{first}.png."
            ),
        ],
        fields: vec![
            ("Region Size", json!(region)),
            ("Vertex Spacing", number(spacing)),
            ("Import Position", json!([0, 0])),
            ("Import Scale", if enlargement == 1.0 { json!(1) } else { number(enlargement) }),
            ("Height Offset", json!(0)),
        ],
        warnings: Vec::new(),
    };
    if enlargement != 1.0 {
        let (least, most) = SPACINGS_METERS.into_inner();
        dialog.warnings.push(format!(
            "Terrain3D takes a vertex spacing of {least} to {most} m, and this grid's is {:.4} m, so the land is imported at {enlargement:.4} times its size; another resolution may avoid that",
            spacing_meters(extent)
        ));
    }
    if count > 1 {
        let step = DVec2::splat(spacing * tile_side as f64);
        dialog.fields.push(("Distance between tiles", numbers(&step.to_array())));
        dialog.steps.push(format!("Import each other tile at its x and y times {tile_side}."));
    }
    // Terrain3D finds each region by a division that, at another spacing, can round down to the region before.
    dialog.steps.push("Set Vertex Spacing once all is imported.".to_owned());
    let regions = longest.div_ceil(region);
    if regions > 2 * REGIONS_FROM_ORIGIN {
        dialog.warnings.push(format!(
            "Terrain3D holds {} regions a side, and this land needs {regions} of {region} samples; use fewer tiles or samples",
            2 * REGIONS_FROM_ORIGIN
        ));
    } else if regions > REGIONS_FROM_ORIGIN || tile_side * (count - 1) > MAX_POSITION {
        dialog.warnings.push(format!(
            "Terrain3D's importer places no tile beyond {MAX_POSITION} samples or {REGIONS_FROM_ORIGIN} regions, and some of these lie further; talweg_godot.gd places them all"
        ));
    }
    dialog
}
