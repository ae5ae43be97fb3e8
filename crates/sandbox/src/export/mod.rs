//! Exports. An `ExportRequest` is planned into a `ExportPlan`; finished land bakes that into a `BakedExport`, which writes files.

mod content;
pub(crate) mod engines;
mod order;
pub(crate) mod record;
mod scatter;
mod tiling;
mod write;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use content::Content;
pub use order::ExportRequest;
use talweg_core::components::{Engine, Scatter};
use talweg_core::{CancelFlag, Key};
use talweg_erosion::ErosionError;
use talweg_fields::{Grid, Land};
use talweg_formats::GeoReference;
use talweg_gpu::Gpu;
pub(crate) use tiling::Tiling;
pub use write::Written;

use crate::maps::Measure;
use crate::stack::{Baker, Kernel, Paint, Surroundings};

/// One file, or one for each tile.
pub(crate) struct Item {
    pub name: String,
    pub path: PathBuf,
    pub content: Content,
}

pub(crate) struct ScatterExport {
    pub name: String,
    pub settings: Scatter,
    pub mask: Option<Arc<Kernel>>,
}

pub(crate) struct ExportPlan {
    pub engine: Engine,
    /// The engine's folder, or the one file.
    pub output: PathBuf,
    pub tiling: Tiling,
    pub items: Vec<Item>,
    /// The colour shader, if an item needs it.
    pub colour: Option<Kernel>,
    pub scatters: Vec<ScatterExport>,
    pub locked_range_meters: Option<(f32, f32)>,
    pub mesh_error_meters: Option<f32>,
    pub sea_level_meters: Option<f32>,
    pub place: GeoReference,
    /// The files that the scene is built from, which no export may replace.
    pub inputs: Vec<PathBuf>,
}

impl ExportPlan {
    fn masks(&self) -> impl Iterator<Item = &Kernel> {
        let of_items = self
            .items
            .iter()
            .filter_map(|item| if let Content::Mask(mask) = &item.content { Some(mask) } else { None });
        of_items.chain(self.scatters.iter().flat_map(|scatter| &scatter.mask)).map(|mask| &**mask)
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.masks().chain(&self.colour)
    }

    pub fn shows_water(&self) -> bool {
        let is_wet =
            |item: &Item| matches!(item.content, Content::Mesh | Content::Measure(Measure::Water | Measure::Lake));
        self.items.iter().any(is_wet) || self.kernels().any(|kernel| kernel.mentions(&[".water_depth"]))
    }
}

/// All of an export that needs the GPU, made and waiting to be written.
pub struct BakedExport {
    plan: Arc<ExportPlan>,
    pub land: Land,
    masks: HashMap<Key, Arc<Grid>>,
    paint: Option<Paint>,
    surroundings: Surroundings,
}

impl BakedExport {
    pub(crate) fn bake(
        gpu: &Gpu,
        plan: &Arc<ExportPlan>,
        land: &Land,
        surroundings: Surroundings,
    ) -> Result<Self, ErosionError> {
        let cancel = CancelFlag::default();
        let mut baker = Baker::new(gpu, land.clone(), surroundings, &cancel);
        let masks = plan.masks().map(|mask| Ok((mask.key, baker.mask(mask)?))).collect::<Result<_, ErosionError>>()?;
        let paint = plan.colour.as_ref().map(|colour| baker.paint(colour)).transpose()?;
        Ok(Self { plan: Arc::clone(plan), land: land.clone(), masks, paint, surroundings })
    }

    /// The same export of other land on the same grid.
    pub fn of_land(&self, gpu: &Gpu, land: &Land) -> Result<Self, ErosionError> {
        Self::bake(gpu, &self.plan, land, self.surroundings)
    }

    fn paint(&self) -> &Paint {
        self.paint.as_ref().expect("a recipe with a painted item has the colour shader")
    }

    /// The splat layers, from 0, that have any weight anywhere.
    fn layers_in_use(&self) -> Vec<usize> {
        let is_used = |layer: &usize| {
            self.paint.iter().any(|paint| paint.splats[layer / 4].pixels.iter().any(|pixel| pixel[layer % 4] > 0))
        };
        (0..8).filter(is_used).collect()
    }

    /// What 0 and 65,535 stand for.
    fn height_range_meters(&self) -> (f32, f32) {
        self.plan.locked_range_meters.unwrap_or_else(|| self.land.heights.range())
    }

    fn extent(&self) -> engines::Extent {
        let size_meters = self.land.lattice.size_meters.as_dvec2();
        engines::Extent { tiling: self.plan.tiling, size_meters, range_meters: self.height_range_meters() }
    }

    fn mesh_error_meters(&self) -> f32 {
        let (lowest, highest) = self.land.heights.range();
        let to_one_digit = |meters: f32| format!("{meters:.0e}").parse().unwrap_or(meters);
        self.plan.mesh_error_meters.unwrap_or_else(|| to_one_digit((highest - lowest) / 1000.0).max(1e-6))
    }
}
