//! The natural process `coast`. Its rule is `shaders/nature/coast.wgsl`.

use talweg_graph::operator;
use talweg_scene::components::Sea;
use talweg_scene::schema::MaskName;
use talweg_scene::{Advice, Entity, Role, Scene, Undercut, component, hook};

use super::{Schedule, YEAR_SECS};

component! {
    /// Waves cut cliffs and platforms on headlands, and lay beaches in bays.
    Coast as "coast" in Nature,
        NaturalProcess, CanRunLive, MasksItself, Shader(Role::SOLVER), ShippedShader("nature/coast"), LaysCover,
        Undercuts(Undercut::WaveLine),        Icon("waves-horizontal")
    {
        /// How long they have been at work.
        years as "years": f32 = 1000.0, 0..=20_000, "years";
        /// How far an exposed cliff wears back in 1,000 years. 0 means 2% of the terrain, up to 400 m.
        retreat_meters as "retreat": f32 = 0.0, 0..=100_000, "m";
        /// How deep a notch the waves have cut into the foot of each cliff, as a solid. It changes no heights.
        undercut_meters as "undercut": f32 = 0.0, 0..=10_000, "m";
        /// How far beaches build out, as a share of that.
        beaches as "beaches": f32 = 0.5, 0..=2;
        /// A mask: 1 where the rock does not wear.
        hardness as "hardness": MaskName = MaskName::default();
        /// A mask: how much of this work is done. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
        /// Goes on from there with the clock.
        is_live as "live": bool = false;
        /// Cells along the longer side of the grid that it runs on.
        cells as "cells": u32 = 512, 16..=4096;
        /// Chooses its noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

hook!(Coast: Advises(advise));

fn advise(scene: &Scene, _: Entity) -> Option<Advice> {
    scene.single::<Sea>().is_none().then(|| Advice::new("retreat", "a `coast` does nothing without a `sea`"))
}

operator!(Coast => |planner, entity, coast: Coast| {
    let schedule = Schedule::lasting(coast.years * YEAR_SECS, 50.0 * YEAR_SECS, coast.cells);
    Schedule { reach_samples: 256, ..schedule }.plan(planner, entity)
});
