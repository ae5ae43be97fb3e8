//! Unreal's landscapes. One is a grid of components, each of one or four sections of 2^n - 1 quads a side.

use glam::Vec3;
use serde_json::json;
use talweg_core::limits;
use talweg_exact::ExactMath;
use talweg_fields::{Dims, HEIGHT, Lattice};
use talweg_scene::components::GameEngine;

use super::dialog::{Dialog, Extent, nearest, numbers};
use super::{Axes, EngineFile, Importer, Target};
use crate::{Content, HoleMask, Tiling};

pub const TARGET: Target = Target {
    tiling: |wanted, count, _| if count > 1 { one_landscape(wanted, count) } else { landscapes(wanted, count) },
    takes_any_grid: false,
    files,
    files_for_solids: || {
        vec![
            EngineFile::new("solids", "glb", Content::Solids),
            EngineFile::new("visibility", "png", Content::Holes(HoleMask::WhiteSamples)),
        ]
    },
    axes,
    dialog: |extent| dialog(GameEngine::Unreal, extent),
    importer,
    starts_in_south: false,
    has_splat_grid: false,
    colour_map: None,
};

pub const TARGET_4: Target = Target {
    tiling: |wanted, count, _| landscapes(wanted, count),
    dialog: |extent| dialog(GameEngine::Unreal4, extent),
    // Unreal 4's Python API lacks much that the script calls.
    importer: |_| None,
    ..TARGET
};

fn files() -> Vec<EngineFile> {
    let mut files = vec![
        EngineFile::new("height", "png", Content::Field(HEIGHT)),
        EngineFile::new("albedo", "png", Content::Albedo),
        EngineFile::new("normal", "png", Content::Normal { green_is_north: false }),
    ];
    for layer in 0..8 {
        files.push(EngineFile::new(&format!("weight_{}", layer + 1), "png", Content::Weight(layer)));
    }
    files
}

fn axes(_: &Extent) -> Axes {
    let position = |at: Vec3, _| Vec3::new(at.x, at.z, at.y);
    Axes { description: "centimetres; x east, y south, z up", units_per_meter: 100.0, position, clockwise: 1.0 }
}

fn importer(tiles_a_side: usize) -> Option<Importer> {
    Some(Importer {
        file_name: "talweg_unreal.py",
        text: include_str!("../../../../../importers/talweg_unreal.py"),
        instruction: if tiles_a_side > 1 {
            "make a landscape from the height and weight tiles, and leave the dialog's numbers alone. Select it, and run the script with Tools, Execute Python Script"
        } else {
            "turn on the Datasmith Importer plug-in, which makes a landscape of the height file, and run the script with Tools, Execute Python Script"
        },
    })
}

pub const DATASMITH_FILE: &str = "landscape.udatasmith";

/// A Datasmith scene with the landscape of `height.png`. Datasmith places a landscape by its middle.
pub fn datasmith_scene(extent: &Extent) -> String {
    let scale = 100.0 * extent.cell_meters();
    let (low, span) = extent.low_and_span_meters();
    let place = format!(r#"tx="0" ty="0" tz="{}""#, 100.0 * (low + span / 2.0));
    let scale = format!(r#"sx="{}" sy="{}" sz="{}""#, scale.x, scale.y, 100.0 * span / 512.0);
    format!(
        r#"<DatasmithUnrealScene>
    <Version>0.24</Version>
    <SDKVersion>4.25</SDKVersion>
    <Host>Talweg</Host>
    <Application Vendor="Talweg" ProductName="Talweg" ProductVersion="1"/>
    <Landscape name="landscape" label="Talweg landscape">
        <Transform {place} {scale} qx="0" qy="0" qz="0" qw="1"/>
        <Heightmap value="height.png"/>
    </Landscape>
</DatasmithUnrealScene>
"#
    )
}

#[derive(Clone, Copy)]
struct Component {
    section_quads: usize,
    sections: usize,
}

impl Component {
    const fn new(section_quads: usize, sections: usize) -> Self {
        Self { section_quads, sections }
    }

    fn quads(self) -> usize {
        self.section_quads * self.sections
    }
}

/// Epic's recommended sizes.
const SIZES: [usize; 7] = [127, 253, 505, 1009, 2017, 4033, 8129];
/// The component sizes to choose from. Those that Epic recommends come first.
const COMPONENTS: [Component; 6] = [
    Component::new(63, 2),
    Component::new(127, 2),
    Component::new(127, 1),
    Component::new(63, 1),
    Component::new(255, 1),
    Component::new(31, 1),
];
/// The most components that a side usually has. Epic advises against more than 1,024 in all.
const USUAL_COMPONENTS: usize = 32;

/// The component size that divides a grid exactly, into no more than `USUAL_COMPONENTS` a side if possible.
fn component_of(dims: Dims) -> Component {
    let cells = [dims.columns - 1, dims.rows - 1];
    let fitting =
        COMPONENTS.into_iter().filter(|component| cells.iter().all(|cells| cells.is_multiple_of(component.quads())));
    fitting
        .min_by_key(|component| (cells[0].max(cells[1]) / component.quads()).max(USUAL_COMPONENTS))
        .unwrap_or(COMPONENTS[0])
}

/// A tiling in which each tile is a landscape of its own, as Unreal 4's World Composition has them.
pub fn landscapes(wanted: Lattice, count: usize) -> Tiling {
    let tile = Tiling::tile_for(wanted, count);
    let side = nearest(tile.columns.max(tile.rows) as f64, SIZES, |&side| side).unwrap_or(SIZES[0]);
    let quads = component_of(Dims::square(side)).quads();
    // World Composition takes square tiles only.
    let shares = if count == 1 { wanted.size_meters / wanted.size_meters.max_element() } else { glam::Vec2::ONE };
    let samples = |share: f32| ((((side - 1) / quads) as f64 * f64::from(share)).round() as usize).max(1) * quads + 1;
    Tiling::overlapping(Dims::new(samples(shares.x), samples(shares.y)), count)
}

/// One landscape in tiles that lie side by side, as Unreal 5 reads them. Unreal pads a grid that is no landscape's
/// size, so this picks a landscape's size that also divides by `count`.
pub fn one_landscape(wanted: Lattice, count: usize) -> Tiling {
    let is_large = wanted.dims.longer_side() > limits::SAMPLES_A_SIDE as usize;
    let most = if is_large { limits::WORLD_SAMPLES_A_SIDE } else { limits::SAMPLES_A_SIDE };
    let sides = |component: Component| {
        let all = (1..).map(move |components| components * component.quads() + 1);
        all.take_while(|&side| side <= most as usize).filter(move |side| side.is_multiple_of(count) && *side > count)
    };
    let longest = wanted.dims.columns.max(wanted.dims.rows) as f64;
    let shares = (wanted.size_meters / wanted.size_meters.max_element()).as_dvec2();
    // The penalty is the logarithm of the error in size, plus 0.1 for each way of straying from Epic's advice.
    let penalty = |component: Component, side: usize| {
        let has_too_many = side > USUAL_COMPONENTS * component.quads() + 1;
        let flaws = [has_too_many, has_too_many && component.quads() < 200, component.quads() < 63];
        (side as f64 / longest).exact_ln().abs() + 0.1 * flaws.map(f64::from).iter().sum::<f64>()
    };
    let grids = COMPONENTS.into_iter().filter_map(|component| {
        let longer = sides(component).min_by(|&a, &b| penalty(component, a).total_cmp(&penalty(component, b)))?;
        let side = |share: f64| nearest(longer as f64 * share, sides(component), |&side| side);
        Some((Dims::new(side(shares.x)?, side(shares.y)?), penalty(component, longer)))
    });
    let (dims, _) = grids
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .expect("127 is prime, so some multiple of it is one short of one of any count");
    Tiling { count, dims, tile: Dims::new(dims.columns / count, dims.rows / count), shared: 0 }
}

pub fn dialog(engine: GameEngine, extent: &Extent) -> Dialog {
    let Tiling { dims, tile, count, shared } = extent.tiling;
    let cell = extent.cell_meters();
    let component = component_of(if shared == 0 { dims } else { tile });
    let (low, span) = extent.low_and_span_meters();
    let steps: &[_] = match (engine, count) {
        (_, 1) => &["In Landscape mode, choose Manage, New, Import from File.", "Give each layer its weight map."],
        (GameEngine::Unreal4, _) => &[
            "With World Composition on, choose Import Tiled Landscape in the Levels window, and select all the height tiles.",
            "Turn Flip Tile Y Coordinate off, and give each layer its weight tiles.",
        ],
        _ => &[
            "In Landscape mode, choose Manage, New, Import from File.",
            "Choose height_x0_y0.png, and agree to import it as a tiled image.",
            "Give each layer its first weight tile in the same way.",
        ],
    };
    let fields = vec![
        ("Location", numbers(&[0.0, 0.0, 100.0 * (low + span / 2.0)])),
        ("Scale", numbers(&[100.0 * cell.x, 100.0 * cell.y, 100.0 * span / 512.0])),
        ("Section Size", json!(vec![component.section_quads; 2])),
        ("Sections Per Component", json!(vec![component.sections; 2])),
        ("Number of Components", json!([dims.columns, dims.rows].map(|side| (side - 1) / component.quads()))),
        ("Overall Resolution", json!([dims.columns, dims.rows])),
    ];
    Dialog { steps: steps.iter().map(|&step| step.to_owned()).collect(), fields, warnings: Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_tiles_keep_the_size_near_and_the_components_within_epics_advice() {
        for (count, samples) in (2..=4).flat_map(|count| SIZES[3..].iter().map(move |&samples| (count, samples))) {
            let wanted = Lattice { dims: Dims::square(samples), size_meters: glam::Vec2::ONE };
            let dims = one_landscape(wanted, count).dims;
            assert!(dims.columns.abs_diff(samples) < samples / 8, "{dims} for {samples} in {count}");
            assert!(dims.columns / component_of(dims).quads() <= USUAL_COMPONENTS, "{dims} for {samples} in {count}");
        }
    }

    #[test]
    fn any_number_of_tiles_makes_up_a_whole_landscape() {
        for (count, samples) in (2..=64).flat_map(|count| [65, 1025, 16_385].map(|samples| (count, samples))) {
            let wanted = Lattice { dims: Dims::square(samples), size_meters: glam::Vec2::new(900.0, 400.0) };
            let Tiling { dims, tile, .. } = one_landscape(wanted, count);
            for (side, tile) in [(dims.columns, tile.columns), (dims.rows, tile.rows)] {
                assert!(side == count * tile && side % component_of(dims).quads() == 1, "{count} tiles of {dims}");
            }
        }
    }
}
