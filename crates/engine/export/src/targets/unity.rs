//! Unity's terrains. Heights have 2^n + 1 samples a side, and splat maps 2^n, with the outer ones of both on the edge.

use glam::{Vec2, Vec3};
use serde_json::json;
use talweg_core::Picture;
use talweg_fields::{Dims, HEIGHT, Lattice, Window};

use super::dialog::{Dialog, Extent, nearest, numbers};
use super::{Axes, EngineFile, Importer, Target};
use crate::{Content, HoleMask, Tiling};

pub const TARGET: Target = Target {
    tiling: |wanted, count, _| tiling(wanted, count),
    takes_any_grid: false,
    files,
    files_for_solids: || {
        vec![
            EngineFile::new("solids", "glb", Content::Solids),
            EngineFile::new("holes", "png", Content::Holes(HoleMask::BlackCells)),
        ]
    },
    axes: |_| Axes::in_meters("metres; x east, y up, z north", |at, _| Vec3::new(at.x, at.y, -at.z), 1.0),
    dialog,
    importer,
    starts_in_south: true,
    has_splat_grid: true,
    colour_map: None,
};

fn files() -> Vec<EngineFile> {
    vec![
        EngineFile::new("height", "raw", Content::Field(HEIGHT)),
        EngineFile::new("albedo", "png", Content::Albedo),
        EngineFile::new("normal", "png", Content::Normal { green_is_north: true }),
        EngineFile::new("splat", "png", Content::Splat(0)),
        EngineFile::new("splat2", "png", Content::Splat(1)),
    ]
}

/// With a `.cs` name, Unity would compile the file unasked, and two exports in one project would clash.
fn importer(_: usize) -> Option<Importer> {
    Some(Importer {
        file_name: "TalwegImporter.cs.txt",
        text: include_str!("../../../../../importers/TalwegImporter.cs"),
        instruction: "copy it to Assets/Editor/TalwegImporter.cs, select import.json, and choose Assets, Import Talweg Export",
    })
}

/// The widest terrain that Unity's inspector takes.
const MAX_WIDTH_METERS: f64 = 100_000.0;
const MAX_HEIGHT_METERS: f64 = 10_000.0;

pub fn tiling(wanted: Lattice, count: usize) -> Tiling {
    let tile = Tiling::tile_for(wanted, count);
    let sides = (5..=12).map(|power| (1 << power) + 1);
    Tiling::overlapping(
        Dims::square(nearest(tile.columns.max(tile.rows) as f64, sides, |&side| side).unwrap_or(33)),
        count,
    )
}

/// How the picture from `splat_map` is cut into tiles, given the tiling of the heights.
pub fn splat_tiling(heights: Tiling) -> Tiling {
    let side = heights.tile.columns - 1;
    let count = heights.count;
    Tiling { count, dims: Dims::square(count * side), tile: Dims::square(side), shared: 0 }
}

/// One page of the weights, as each tile's splat map side by side. Neighbours repeat the texels on their border.
/// `window` is the part of the pages that `heights` covers.
pub fn splat_map(pages: &[Picture; 2], window: Window, page: usize, heights: Tiling) -> Picture {
    let Tiling { dims, tile, .. } = splat_tiling(heights);
    let side = tile.columns;
    let last = heights.dims.columns - 1;
    let locate = |texel: usize| {
        let within = (texel % side * side) as f32 / (side - 1) as f32;
        ((texel / side * side + within as usize).min(last), within.fract())
    };
    Picture::from_fn(dims.columns, dims.rows, |column, row| {
        let (x, across) = locate(column);
        let (y, down) = locate(row);
        let weight = |layer: usize| {
            let at = |x: usize, y: usize| {
                f32::from(
                    pages[layer / 4].at(window.first_column + x.min(last), window.first_row + y.min(last))[layer % 4],
                )
            };
            let west_and_east = Vec2::new(at(x, y), at(x + 1, y)).lerp(Vec2::new(at(x, y + 1), at(x + 1, y + 1)), down);
            west_and_east.dot(Vec2::new(1.0 - across, across))
        };
        // Rounding the running total keeps the eight weights adding up to 255.
        let mut total: f32 = (0..4 * page).map(weight).sum();
        std::array::from_fn(|channel| {
            let before = total.round();
            total += weight(4 * page + channel);
            (total.round() - before) as u8
        })
    })
}

pub fn dialog(extent: &Extent) -> Dialog {
    let size = extent.size_meters;
    let (low, span) = extent.low_and_span_meters();
    let count = extent.tiling.count;
    let tile_size = size / count as f64;
    let mut steps = vec!["In a terrain's settings, choose Import Raw.", "Position is the south-west corner's."];
    steps.push("Import splat maps with sRGB off, no compression, Read/Write on and Non-Power of 2 at None.");
    steps.push(match count {
        1 => "Add the layers, and apply splat.png in the Terrain Toolbox.",
        _ => "Add the layers. In the Terrain Toolbox, apply splat.png with all the tiles selected, or a tile's own to each.",
    });
    let fields = vec![
        ("Depth", json!("Bit 16")),
        ("Resolution", json!(extent.tiling.tile.columns)),
        ("Byte Order", json!("Windows")),
        ("Flip Vertically", json!(false)),
        ("Terrain Size", numbers(&[tile_size.x, span, tile_size.y])),
        ("Position", numbers(&[-size.x / 2.0, low, -size.y / 2.0])),
    ];
    let mut warnings = Vec::new();
    let mut check_limit = |meters: f64, most: f64, way: &str| {
        if meters > most {
            warnings.push(format!("Unity takes a terrain of up to {most} m, and this is {meters:.0} m {way}"));
        }
    };
    check_limit(tile_size.max_element(), MAX_WIDTH_METERS, "wide; use more tiles");
    check_limit(span, MAX_HEIGHT_METERS, "high");
    Dialog { steps: steps.into_iter().map(str::to_owned).collect(), fields, warnings }
}
