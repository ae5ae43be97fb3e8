//! Finished land in a host's store, so that a scene that is opened again need not be built again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use talweg_core::ResultStore;
use talweg_fields::Grid;
use talweg_gpu::{Gpu, LazyGpu};

use crate::field_set::Field;
use crate::{BuildRequest, FieldSet, StageReport};

#[derive(Serialize, Deserialize)]
struct SavedLand<'a> {
    /// The bytes of each target, in order. A grid of zeros has none.
    #[serde(borrow)]
    grids: Vec<&'a [u8]>,
    /// Each stage's counts, which scripts read whether or not the stage ran.
    counts: Vec<Vec<(&'a str, f64)>>,
    /// Each stage's thumbnail.
    thumbnails: Vec<Option<Arc<Grid>>>,
}

/// Saves the targets of `build`, unless they have a defect or a misfit, hold a solver's state or are too large.
pub fn save_land(
    store: &dyn ResultStore,
    gpu: &LazyGpu,
    build: &BuildRequest,
    fields: &FieldSet,
    reports: &[StageReport],
) {
    let size_bytes = fields.fields.values().map(Field::size_bytes).sum();
    if fields.fields.values().any(|field| field.payload.is_some() || field.defect.is_some())
        || !fields.misfits.is_empty()
        || !store.has_room_for(size_bytes)
    {
        return;
    }
    let grids = build
        .targets
        .iter()
        .map(|id| fields.get(id).map_or(&[][..], |grid| bytemuck::cast_slice(grid.read_back().values())));
    let saved = SavedLand {
        grids: grids.collect(),
        counts: reports
            .iter()
            .map(|report| report.counts.iter().map(|(name, amount)| (&**name, *amount)).collect())
            .collect(),
        thumbnails: reports.iter().map(|report| report.thumbnail.clone()).collect(),
    };
    // Grids that were read back from a lost GPU are all zeros, and must not be saved.
    if let Ok(bytes) = postcard::to_stdvec(&saved)
        && !gpu.opened().is_some_and(Gpu::is_known_lost)
    {
        store.store(build.key(), &bytes);
    }
}

/// Loads the saved targets of `build`, and restores the counts and thumbnails of `reports`.
pub fn load_land(store: &dyn ResultStore, build: &BuildRequest, reports: &mut [StageReport]) -> Option<FieldSet> {
    let bytes = store.load(build.key())?;
    let SavedLand { grids, counts, thumbnails } = postcard::from_bytes(&bytes).ok()?;
    for ((report, counts), thumbnail) in reports.iter_mut().zip(counts).zip(thumbnails) {
        report.thumbnail = thumbnail;
        report.counts = counts.into_iter().map(|(name, amount)| (name.to_owned().into(), amount)).collect();
    }
    let mut set = FieldSet { steps_done: build.graph.steps.len(), ..FieldSet::new(build.domain) };
    for ((id, key), bytes) in build.target_keys().into_iter().zip(grids) {
        let grid =
            (!bytes.is_empty()).then(|| Grid::new(build.domain.dims(), bytemuck::pod_collect_to_vec(bytes)).into());
        set.fields.insert(id.clone(), Field { key, grid, payload: None, defect: None });
    }
    Some(set)
}
