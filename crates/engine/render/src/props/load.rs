//! Loading the models that a scene's entities are drawn with.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use talweg_assets::ModelFile;
use talweg_core::{Diagnostic, Keyed};
use talweg_gpu::Gpu;
use talweg_loader::Loader;
use talweg_scene::components::Model;
use talweg_scene::schema::{ComponentKind, Described};
use talweg_scene::{BuiltInShape, Entity, ModelId};

use super::GpuModel;
use crate::passes::MeshMaterial;

/// The model that the `mesh` field of a component names.
pub fn load_mesh(
    loader: &mut Loader,
    entity: Entity,
    kind: &ComponentKind,
    mesh: &str,
) -> Result<Keyed<Arc<GpuModel>>, Diagnostic> {
    let Some(asset) = loader.inputs.mesh_asset(entity, kind, mesh)? else {
        let built_in =
            |gpu: &_, mesh: &str| Arc::new(built_in_model(gpu, mesh).expect("`mesh_asset` has checked the name"));
        return Ok(loader.memo.get(mesh, built_in));
    };
    let parts = loader.memo.compute(&asset.content, ModelFile::parts_of).value;
    let file = ModelFile::read(loader.inputs.files, asset, parts);
    let model = loader.memo.get(&file, |gpu, file| file.decode().map(|meshes| Arc::new(GpuModel::new(gpu, &meshes))));
    model.transpose().map_err(|cause| file.asset.unusable(&cause))
}

/// The models of everything that can move. A model that cannot be loaded is reported, and is not drawn.
#[derive(Default)]
pub struct ModelLibrary {
    /// By what a `model`'s `mesh` says.
    meshes: HashMap<String, Keyed<Arc<GpuModel>>>,
    /// The shapes and built-in meshes that systems draw. Each is made when it is first drawn.
    made: Mutex<HashMap<ModelId, Option<Arc<GpuModel>>>>,
}

impl ModelLibrary {
    pub fn load(loader: &mut Loader) -> Keyed<Arc<Self>> {
        let scene = loader.inputs.scene;
        let mut models = Vec::new();
        // Systems may spawn copies of a disabled entity.
        let named: Vec<_> = scene
            .shaders()
            .of_systems()
            .filter_map(|entity| Some((entity, loader.findings.shaders.get(&scene.name(entity))?)))
            .collect();
        let lookups = named.iter().flat_map(|(entity, shader)| {
            shader.systems.iter().flat_map(|layout| &layout.lookups).map(|lookup| (*entity, lookup))
        });
        let originals: Vec<_> =
            lookups.filter_map(|(entity, lookup)| loader.inputs.lookup_target(entity, lookup).ok()).collect();
        for (entity, Model { mesh, .. }) in
            scene.each().chain(originals.into_iter().filter_map(|entity| Some((entity, scene.get(entity)?))))
        {
            match load_mesh(loader, entity, Model::KIND, &mesh) {
                Ok(model) => models.push((mesh, model)),
                Err(fault) => loader.findings.add(fault),
            }
        }
        loader.memo.compute(models, |models| Arc::new(Self { meshes: models.into_iter().collect(), ..Self::default() }))
    }

    pub fn any_sways(&self) -> bool {
        self.meshes.values().any(|model| model.sways())
    }

    pub fn get(&self, gpu: &Gpu, id: &ModelId) -> Option<Arc<GpuModel>> {
        if let ModelId::Mesh(mesh) = id
            && let Some(loaded) = self.meshes.get(mesh)
        {
            return Some(Arc::clone(&loaded.value));
        }
        let make = || match id {
            ModelId::Mesh(mesh) => built_in_model(gpu, mesh),
            ModelId::Shape(shape) => Some(model_of(gpu, shape)),
        };
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        made.entry(id.clone()).or_insert_with(|| make().map(Arc::new)).clone()
    }
}

fn built_in_model(gpu: &Gpu, name: &str) -> Option<GpuModel> {
    talweg_meshes::built_in(name).map(|model| GpuModel::built_in(gpu, &model))
}

fn model_of(gpu: &Gpu, shape: &BuiltInShape) -> GpuModel {
    let mut model = GpuModel::new(gpu, &[(shape.mesh)()]);
    if shape.is_translucent {
        model.material.kind = MeshMaterial::FOLIAGE;
    }
    model
}
