//! The fields that a picture reads.

use std::sync::Arc;

use talweg_compute::map_texture;
use talweg_core::Keyed;
use talweg_fields::{FieldId, Grid, SharedGrid};
use talweg_graph::{Evaluator, FieldSet, Result};
use talweg_loader::{BoundShader, Memo};
use talweg_render::UserPass;

/// The land's fields, and what works out and uploads more of them.
pub struct FieldUploader<'a, 'e> {
    pub evaluator: &'a mut Evaluator<'e>,
    pub memo: &'a mut Memo,
    pub fields: FieldSet,
}

impl FieldUploader<'_, '_> {
    pub fn field(&mut self, id: &FieldId) -> Result<Keyed<Arc<Grid>>> {
        self.shared(id).map(|grid| grid.map(SharedGrid::into_local))
    }

    pub fn shared(&mut self, id: &FieldId) -> Result<Keyed<SharedGrid>> {
        self.evaluator.derive(&mut self.fields, id).map(|_| self.fields.keyed_shared(id))
    }

    pub fn user_pass(&mut self, bound: &BoundShader<wgpu::RenderPipeline>) -> Result<UserPass> {
        let gpu = self.evaluator.gpu().get()?;
        let upload = |id: &FieldId| {
            self.shared(id).map(|grid| self.memo.get((id, grid), |gpu, (id, grid)| map_texture(gpu, id, &grid)))
        };
        Ok(UserPass { pipeline: bound.pipeline.clone(), inputs: bound.inputs(gpu, upload)? })
    }
}
