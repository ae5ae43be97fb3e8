//! `plates`: a continent, from plates that collide and part.

use talweg_core::Diagnostic;
use talweg_graph::{Planner, Result, operator};
use talweg_scene::components::{Sea, Terrain};
use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, Role, component};

use super::landforms::Raise;
use crate::bake::Bake;
use crate::strips::Kernel;

component! {
    /// A continent: ranges where plates collide, rifts where they part, and coasts with shelves. Let `fluvial` carve it.
    Plates as "plates" in Landform, Shapes, Icon("earth") {
        /// About how many plates lie on the terrain.
        count as "count": f32 = 9.0, 1..=10_000;
        /// How much of the crust is land.
        land as "land": f32 = 0.7, 0..=1;
        /// The height that the ranges are lifted to. 0 means a tenth of the terrain, up to 4,500 m.
        height_meters as "height": f32 = 0.0, 0..=100_000, "m";
        /// The width of a range, as a share of a plate's.
        range_width as "range_width": f32 = 0.18, 0.02..=0.4;
        /// The depth of the ocean past the shelves, as a share of `height`. Beside a deep one, `fluvial` raises the coast.
        ocean_depth as "ocean_depth": f32 = 0.1, 0..=10;
        /// Sinks the land toward the terrain's edge, so that the sea lies all round it.
        is_surrounded as "surrounded": bool = true;
        /// Chooses the plates and their motions.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

/// Several times the iterations that the shader's loops take together.
const LOOP_BUDGET: u32 = 1024;
const HIGHEST_USUAL_METERS: f32 = 4500.0;

operator!(Plates => plan);

fn plan(planner: &mut Planner, entity: Entity, plates: Plates) -> Result<(), Diagnostic> {
    let scene = planner.scene();
    let size_meters = scene.single::<Terrain>().unwrap_or_default().size_meters;
    let usual_meters = (size_meters.max_element() / 10.0).min(HIGHEST_USUAL_METERS);
    let height_meters = if plates.height_meters > 0.0 { plates.height_meters } else { usual_meters };
    let lengths = [
        (size_meters.element_product() / plates.count).sqrt(),
        height_meters,
        plates.ocean_depth * height_meters,
        scene.single::<Sea>().map_or(0.0, |sea| sea.level_meters),
    ];
    // A float holds 24 bits of the seed.
    let seed = (talweg_core::hash_u32(plates.seed) >> 8) as f32;
    let shares = [plates.land, plates.range_width, plates.is_surrounded.into(), seed];
    let shader = planner.loader.shipped_shader("defaults/plates", Role::ELEVATION)?;
    let kernel = Kernel {
        pipeline: planner.loader.pipeline::<Bake>(&shader)?,
        shader,
        values: [lengths, shares].map(|floats| floats.map(f32::to_bits)).into(),
        textures: Vec::new(),
        seed: plates.seed,
        loop_budget: LOOP_BUDGET,
    };
    planner.add_step(entity, Raise(kernel));
    Ok(())
}
