//! The settings of `vegetation`.

use talweg_scene::schema::MaskName;
use talweg_scene::{Role, choice, component};

choice!(PlantModels { Simple as "simple", Detailed as "detailed" });

component! {
    /// Conifers, broadleaves, shrubs and turf that compete for warmth, water and light. Its plants are drawn and exported.
    Vegetation as "vegetation" in Nature,
        NaturalProcess, CanRunLive, MasksItself, Shader(Role::SOLVER), ShippedShader("nature/vegetation"), Icon("trees")
    {
        /// How long it has grown.
        years as "years": f32 = 200.0, 0..=10_000, "years";
        /// The distance between trees in a closed forest. The tallest are 2.6 times that.
        spacing_meters as "spacing": f32 = 10.0, 0.01..=1000, "m";
        /// How much is kept open by fire, storms and grazing.
        clearings as "clearings": f32 = 0.4, 0..=1;
        /// `detailed` plants have branches and leaves, and sway in the `wind`.
        models as "models": PlantModels = PlantModels::Simple;
        /// The share of its leaves that a broadleaf has on. At 0 it is bare.
        leaves as "leaves": f32 = 1.0, 0..=1;
        /// How much snow lies on what faces up.
        snow_cover as "snow_cover": f32 = 0.0, 0..=1;
        /// A mask: how well anything grows. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
        /// Goes on from there with the clock.
        is_live as "live": bool = false;
        /// Cells along the longer side of the grid that it runs on.
        cells as "cells": u32 = 384, 16..=4096;
        /// Chooses its noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}
