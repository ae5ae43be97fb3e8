//! The running water at time 0, which follows from the land with no simulation.

use std::sync::Arc;

use glam::DVec2;
use talweg_core::Bits;
use talweg_fields::{Grid, HEIGHT};
use talweg_graph::FieldSet;
use talweg_runtime::{RuntimeWorld, Source};
use talweg_scene::Scene;
use talweg_scene::components::Sea;

use crate::solver::{Bed, MAX_SAMPLES_A_SIDE};
use crate::{Simulation, solver};

#[derive(Clone, Hash)]
pub struct StartingWater {
    is_filled: bool,
    sources: Vec<Source>,
    rain_mm_per_hour: Bits<f32>,
    sea_level_meters: Option<Bits<f32>>,
}

impl StartingWater {
    /// A scene's starting water. `None` if the scene's `lake` field comes from the stack instead.
    pub fn of(scene: &Scene) -> Option<Self> {
        let settings = Simulation::of(scene)?;
        Some(Self {
            is_filled: settings.starts_filled,
            sources: RuntimeWorld::spawn(scene).run_systems(0.0, DVec2::ZERO).sources,
            rain_mm_per_hour: Bits(settings.rain_mm_per_hour),
            sea_level_meters: scene.single::<Sea>().map(|sea| Bits(sea.level_meters)),
        })
    }

    /// The water's depths, on the water's grid, which may be coarser than the scene's. `land` is the whole land, on the
    /// scene's grid.
    pub fn depths_on(&self, land: &FieldSet) -> Arc<Grid> {
        let coarse = land.only(|id| *id == HEIGHT).at_most(MAX_SAMPLES_A_SIDE);
        if !self.is_filled {
            return Arc::new(Grid::zeros(coarse.domain.dims()));
        }
        let bed = Bed {
            lattice: coarse.domain.map,
            heights: coarse.get_or_zeros(&HEIGHT),
            hardness: None,
            sea_level_meters: self.sea_level_meters.map(|level| level.0),
        };
        Arc::new(solver::filled(&bed, &self.sources, self.rain_mm_per_hour.0).0)
    }
}
