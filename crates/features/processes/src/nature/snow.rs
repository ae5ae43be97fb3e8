//! The natural process `snow`. Its rule is `shaders/nature/snow.wgsl`.

use talweg_graph::operator;
use talweg_scene::schema::MaskName;
use talweg_scene::{Role, component};

use super::{DAY_SECS, Schedule};

component! {
    /// A winter's snow, which falls, melts, slides off cliffs and drifts with the `wind`.
    Snow as "snow" in Nature,
        NaturalProcess, CanRunLive, MasksItself, Shader(Role::SOLVER), ShippedShader("nature/snow"), LaysCover, Icon("snowflake")
    {
        /// How long it has been winter.
        days as "days": f32 = 120.0, 0..=3650, "days";
        /// The depth that falls in 120 days, where it is cold and the rain is average.
        snowfall_meters as "snowfall": f32 = 2.5, 0..=100, "m";
        /// How much colder than `temperature` the winter is. Each degree lowers the snow line by about 150 m.
        chill_kelvin as "chill": f32 = 6.0, -60..=60, "K";
        /// How readily the wind moves it.
        drift as "drift": f32 = 0.5, 0..=1;
        /// A mask: the share of the snow that falls. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
        /// Goes on from there with the clock.
        is_live as "live": bool = false;
        /// Cells along the longer side of the grid that it runs on.
        cells as "cells": u32 = 512, 16..=4096;
    }
}

operator!(Snow => |planner, entity, snow: Snow| {
    // Snow moves a cell in a step, so a finer grid needs shorter ones.
    let step_secs = 5.0 * DAY_SECS * (512.0 / snow.cells as f32).min(1.0);
    Schedule::lasting(snow.days * DAY_SECS, step_secs, snow.cells).plan(planner, entity)
});
