//! The natural process `dunes`. Its rule is `shaders/nature/dunes.wgsl`.

use talweg_graph::operator;
use talweg_scene::schema::MaskName;
use talweg_scene::{Role, component, hook};

use super::Schedule;
use crate::Border;

/// The steps in one storm, which must match `nature/dunes.wgsl`. Each storm ends in a calm, in which slip faces settle.
const STORM_STEPS: f32 = 48.0;

component! {
    /// Sand that the `wind` heaps into dunes, and drives around and against the rock.
    Dunes as "dunes" in Nature,
        NaturalProcess, CanRunLive, MasksItself, Shader(Role::SOLVER), ShippedShader("nature/dunes"), LaysCover, Icon("wind")
    {
        /// How long the wind has blown. At 1, dunes have taken their shape.
        age as "age": f32 = 1.0, 0..=100;
        /// How much sand is brought. Little makes barchans, and much makes ridges.
        supply as "supply": f32 = 0.5, 0..=1;
        /// From one dune to the next. 0 means 20 cells of its grid.
        spacing_meters as "spacing": f32 = 0.0, 0..=100_000, "m";
        /// A mask: the share of the sand that is brought. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
        /// Goes on from there with the clock.
        is_live as "live": bool = false;
        /// Cells along the longer side of the grid that it runs on.
        cells as "cells": u32 = 256, 16..=4096;
        /// Chooses its noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

hook!(Dunes: MakesLand(|_, _| true));

operator!(Dunes => |planner, entity, dunes: Dunes| {
    let steps = STORM_STEPS * (4.0 * dunes.age).ceil();
    let schedule = Schedule::lasting(steps, 1.0, dunes.cells);
    Schedule { steps_a_second: 24.0, border: Border::Wrap, ..schedule }.plan(planner, entity)
});
