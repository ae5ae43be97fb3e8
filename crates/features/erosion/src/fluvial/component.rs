//! The settings of `fluvial`.

use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, Scene, choice, component, hook};

choice!(Relief { Rounded as "rounded", Sharp as "sharp" });

component! {
    /// Rivers cut branching valleys and lay down fans and flood plains.
    Fluvial as "fluvial" in Erosion, Erodes, MakesLakes, Icon("cloud-rain") {
        /// `sharp` has straight slopes that meet in crests, with flood plains, terraces and deltas. `rounded` has soft hills
        /// that are cut by gullies.
        relief as "relief": Relief = Relief::Sharp;
        /// How far the land is worn toward a mature river landscape.
        strength as "strength": f32 = 1.0, 0..=4;
        /// How much of the smaller gullies is cut.
        detail as "detail": f32 = 1.0, 0..=2;
        /// The slope that valley walls tend toward.
        wall_angle_degrees as "wall_angle": f32 = 36.0, 5..=85, "°";
        /// How much sediment stays in valleys and at the mountains' feet.
        deposition as "deposition": f32 = 0.5, 0..=1;
        /// How much the land is raised again as it wears, which keeps the shape that you gave it. At 0, mountains sink toward a plain.
        rebound as "rebound": f32 = 0.7, 0..=1;
        /// How far the land rises while it erodes.
        uplift_meters as "uplift": f32 = 0.0, 0..=20_000, "m";
        /// Keeps hollows as lakes instead of draining and filling them.
        lakes as "lakes": bool = false;
        /// It stops at the last grid whose cells are this wide, and leaves finer land to `amplify`. At 0 it never stops.
        finest_cell_meters as "finest_cell": f32 = 0.0, 0..=10_000_000, "m";
        /// Chooses among equally likely river courses.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: where it rains.
        rain as "rain": MaskName = MaskName::default();
        /// A mask: 1 where rock does not wear at all.
        hardness as "hardness": MaskName = MaskName::default();
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

hook!(Fluvial: MakesLand(has_uplift));

fn has_uplift(scene: &Scene, entity: Entity) -> bool {
    scene.get::<Fluvial>(entity).is_some_and(|fluvial| fluvial.uplift_meters > 0.0)
}
