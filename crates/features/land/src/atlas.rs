//! The textures behind `@map` and `below_at` in a tile, where a shader may still ask for any place on the map.

use bytemuck::Zeroable;
use rayon::prelude::*;
use talweg_fields::{Dims, Domain, FieldId, Grid, SharedGrid};
use talweg_graph::{BuildError, Fields, Job, Result};
use talweg_loader::TextureInput;

/// How far from its current sample a shader reads the tile at full resolution. Beyond that it reads the overview.
pub const NEAR_SAMPLES: usize = 16;
const MAX_OVERVIEW_SIDE: usize = 1025;

talweg_core::gpu_struct! {
    #[wgsl("contract/state", Atlas)]
    pub struct Atlas {
        size: [u32; 2],
        map_cells: [f32; 2],
        first_sample: [f32; 2],
        overview_cells: [f32; 2],
        overview_row: f32,
        near_samples: f32,
    }
}

impl Atlas {
    /// The layout of a tile's map textures. For a whole map the atlas is empty, and maps are uploaded unchanged.
    pub fn new(domain: &Domain, textures: &[TextureInput], fields: &Fields) -> Self {
        if domain.is_whole() {
            return Self::zeroed();
        }
        let tile = domain.dims();
        let overview = fields.overview_domain().dims().at_most(MAX_OVERVIEW_SIDE);
        let is_taken = |rows: u32| {
            textures.iter().any(|input| matches!(input, TextureInput::Image(image) if image.rows() == rows))
        };
        let least_rows = (tile.rows + overview.rows) as u32 + 1;
        Self {
            size: [
                tile.columns.max(overview.columns) as u32 + 1,
                (least_rows..u32::MAX).find(|&rows| !is_taken(rows)).unwrap_or(least_rows),
            ],
            map_cells: domain.map.dims.cells().to_array(),
            first_sample: domain.window.corner().to_array(),
            overview_cells: overview.cells().to_array(),
            overview_row: tile.rows as f32,
            near_samples: NEAR_SAMPLES as f32,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.size == [0; 2]
    }

    pub fn texels_of(&self, id: &FieldId, fields: &mut Fields, job: &Job) -> Result<SharedGrid> {
        let tile = fields.shared(id)?;
        if self.is_empty() {
            return Ok(tile);
        }
        let dims = Dims::new(self.size[0] as usize, self.size[1] as usize);
        let most = if job.is_draft() { job.gpu.get()?.device.limits().max_texture_dimension_2d } else { u32::MAX };
        if dims.longer_side() > most as usize {
            return Err(BuildError::PastLimit(format!(
                "a tile's map of `{}` is {dims}, and the graphics device takes {most} a side; use more tiles",
                id.name()
            )));
        }
        let overview = fields.overview(id)?;
        let overview = overview.fitted_to(overview.dims().at_most(MAX_OVERVIEW_SIDE));
        let mut texels = Grid::zeros(dims);
        texels.par_rows_mut().for_each(|(row, texels)| {
            let source = match row.checked_sub(tile.dims().rows) {
                None => tile.read_back().row(row),
                Some(row) => overview.row(row.min(overview.dims().rows - 1)),
            };
            texels[..source.len()].copy_from_slice(source);
        });
        Ok(texels.into())
    }
}
