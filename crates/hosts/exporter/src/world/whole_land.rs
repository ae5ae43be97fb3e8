//! What is known only once every tile has been built, and yet goes into the tiles' own files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use talweg_core::{Diagnostic, limits, paths};
use talweg_erosion::drainage::Lakes;
use talweg_platform::disk;
use talweg_platform::record::checksum_of;

use super::WorldPlan;

#[derive(Serialize, Deserialize)]
pub struct WholeLand {
    /// The key of the `WorldPlan` that was measured.
    pub key: String,
    pub height_extremes_meters: (f32, f32),
    /// The lakes of the whole land, or `None` if the tiles had no need to guess at them.
    pub lakes: Option<Lakes>,
    /// The tiles that have to be built again, now that the whole land is known.
    pub guessed_wrongly: BTreeSet<[usize; 2]>,
}

impl WholeLand {
    fn path(world: &WorldPlan) -> PathBuf {
        world.work_folder().join("whole_land")
    }

    /// Returns `None` if the file is missing or damaged, or belongs to another world.
    pub fn read(world: &WorldPlan) -> Option<Self> {
        let bytes = disk::read_at_most(&Self::path(world), limits::HEIGHTMAP_BYTES).ok()?;
        let (checksum, bytes) = postcard::take_from_bytes::<String>(&bytes).ok()?;
        let land: Self = postcard::from_bytes(bytes).ok()?;
        (checksum == checksum_of(bytes) && land.key == world.key.to_string()).then_some(land)
    }

    pub fn write(&self, world: &WorldPlan) -> Result<(), Diagnostic> {
        let path = Self::path(world);
        let refuse = |cause| paths::cannot_write(&path, cause);
        let bytes = postcard::to_stdvec(self).map_err(refuse)?;
        let checksum = postcard::to_stdvec(&checksum_of(&bytes)).map_err(refuse)?;
        disk::write_bytes(&path, &[checksum, bytes].concat())
    }
}
