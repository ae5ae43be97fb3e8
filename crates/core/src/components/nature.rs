//! Natural processes that are solvers. Each has its shader in `shaders/nature/`, which takes these settings by name.

use crate::schema::MaskName;
use crate::{choice, component};

component! {
    /// A winter's snow, which falls, melts, slides off cliffs and drifts with the `wind`.
    Snow as "snow" in Nature {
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

component! {
    /// An ice age. Glaciers grow, flow, carve their valleys and leave moraines and lakes.
    Glacier as "glacier" in Nature {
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

component! {
    /// Sand that the `wind` heaps into dunes, and drives around and against the rock.
    Dunes as "dunes" in Nature {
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

component! {
    /// Waves cut cliffs and platforms on headlands, and lay beaches in bays.
    Coast as "coast" in Nature {
        /// How long they have been at work.
        years as "years": f32 = 1000.0, 0..=20_000, "years";
        /// How far an exposed cliff wears back in 1,000 years. 0 means 2% of the terrain, up to 400 m.
        retreat_meters as "retreat": f32 = 0.0, 0..=100_000, "m";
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

choice!(PlantModels { Simple as "simple", Detailed as "detailed" });

component! {
    /// Conifers, broadleaves, shrubs and turf that compete for warmth, water and light. Its plants are drawn and exported.
    Vegetation as "vegetation" in Nature {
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
