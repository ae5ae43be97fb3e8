//! The natural process `glacier`. Its rule is `shaders/nature/glacier.wgsl`.

use talweg_graph::{Planner, operator};
use talweg_scene::schema::MaskName;
use talweg_scene::{Role, component};

use super::{Schedule, YEAR_SECS, size_of_terrain};

/// A smaller terrain is treated as a scale model of one this wide. The value must match `nature/glacier.wgsl`.
const MIN_GLACIER_METERS: f32 = 8000.0;

/// The length of a glacier's step for each metre of a cell's width. In one step, ice may move 0.4 of a cell.
const GLACIER_YEARS_A_METER: f32 = 0.003;

/// A glacier takes at least this many steps however large its cells are, so that the ice keeps up with its slope.
const MIN_GLACIER_STEPS: f32 = 1000.0;

component! {
    /// An ice age. Glaciers grow, flow, carve their valleys and leave moraines and lakes.
    Glacier as "glacier" in Nature,
        NaturalProcess, CanRunLive, MasksItself, Shader(Role::SOLVER), ShippedShader("nature/glacier"), LaysCover, FillsHollows,
        Icon("snowflake")
    {
        /// How long the ice has flowed.
        years as "years": f32 = 200.0, 0..=100_000, "years";
        /// How much colder than `temperature` it is. Ice gathers where that leaves less than -4 °C.
        chill_kelvin as "chill": f32 = 9.0, -60..=60, "K";
        /// How much warmer it gets again in the last third of the time. At 0 all the ice stays. Each degree raises the line
        /// that it gathers above by about 150 m.
        warming_kelvin as "warming": f32 = 0.5, 0..=60, "K";
        /// The most ice that gathers in a year, where the rain is average. Melting keeps in proportion.
        snowfall_meters as "snowfall": f32 = 2.0, 0..=10, "m";
        /// How readily it slides on its bed.
        sliding as "sliding": f32 = 0.3, 0..=4;
        /// About how deep fast ice cuts in 200 years, which stand for many ice ages.
        carving_meters as "carving": f32 = 120.0, 0..=1000, "m";
        /// A mask: 1 where the rock does not wear.
        hardness as "hardness": MaskName = MaskName::default();
        /// A mask: the share of the snow that falls. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
        /// Goes on from there with the clock.
        is_live as "live": bool = false;
        /// Cells along the longer side of the grid that it runs on.
        cells as "cells": u32 = 128, 16..=4096;
    }
}

operator!(Glacier => |planner: &mut Planner, entity, glacier: Glacier| {
    let width_meters = size_of_terrain(planner).max_element().max(MIN_GLACIER_METERS);
    let longest_years = GLACIER_YEARS_A_METER * width_meters / glacier.cells as f32;
    let step_years = longest_years.min(glacier.years.max(200.0) / MIN_GLACIER_STEPS);
    let schedule = Schedule::lasting(glacier.years * YEAR_SECS, step_years * YEAR_SECS, glacier.cells);
    Schedule { steps_a_second: 100.0, ..schedule }.plan(planner, entity)
});
