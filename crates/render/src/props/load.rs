//! Loading the models that a scene's entities are drawn with.

use std::collections::HashMap;
use std::sync::Arc;

use talweg_assets::{Loader, ModelFile};
use talweg_core::components::{Floater, Model, RainCloud};
use talweg_core::schema::{ComponentKind, Described};
use talweg_core::{Diagnostic, Entity, Keyed, ModelId};

use super::GpuModel;

/// The model that the `mesh` field of a component names.
pub fn load_mesh(
    loader: &mut Loader,
    entity: Entity,
    kind: &ComponentKind,
    mesh: &str,
) -> Result<Keyed<Arc<GpuModel>>, Diagnostic> {
    let Some(asset) = loader.inputs.mesh_asset(entity, kind, mesh)? else {
        let built_in = |gpu: &_, mesh: &str| {
            let model = GpuModel::simple(gpu, mesh).or_else(|| super::flora::model(gpu, &mesh.to_lowercase()));
            Arc::new(model.expect("`mesh_asset` has checked the name"))
        };
        return Ok(loader.memo.get(mesh, built_in));
    };
    let parts = loader.memo.get(&asset.content, |_, content| ModelFile::parts_of(content)).value;
    let file = ModelFile::read(loader.inputs.files, asset, parts);
    let model = loader.memo.get(&file, |gpu, file| file.decode().map(|meshes| Arc::new(GpuModel::new(gpu, &meshes))));
    model.transpose().map_err(|cause| file.asset.unusable(&cause))
}

/// The models of everything that can move. A model that cannot be loaded is reported, and is not drawn.
#[derive(Default)]
pub struct ModelLibrary(HashMap<ModelId, Keyed<Arc<GpuModel>>>);

impl ModelLibrary {
    pub fn load(loader: &mut Loader) -> Keyed<Arc<Self>> {
        let scene = loader.inputs.scene;
        let mut models = Vec::new();
        for Floater { hull, .. } in scene.all() {
            models
                .push((ModelId::Hull(hull), loader.memo.get(hull, |gpu, hull| Arc::new(GpuModel::floater(gpu, hull)))));
        }
        if scene.single::<RainCloud>().is_some() {
            models.push((ModelId::RainCloud, loader.memo.get((), |gpu, ()| Arc::new(GpuModel::rain_cloud(gpu)))));
        }
        for (entity, Model { mesh, .. }) in scene.each() {
            match load_mesh(loader, entity, Model::KIND, &mesh) {
                Ok(model) => models.push((ModelId::Mesh(mesh), model)),
                Err(fault) => loader.findings.add(fault),
            }
        }
        loader.memo.get(models, |_, models| Arc::new(Self(models.into_iter().collect())))
    }

    pub fn any_sways(&self) -> bool {
        self.0.values().any(|model| model.sways())
    }

    pub fn get(&self, id: &ModelId) -> Option<Arc<GpuModel>> {
        self.0.get(id).map(|model| model.value.clone())
    }
}
