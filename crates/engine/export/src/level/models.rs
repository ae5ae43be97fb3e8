//! The meshes that copies are drawn with.

use std::path::Path;
use std::sync::Arc;

use talweg_assets::ModelFile;
use talweg_core::{Diagnostic, Mesh, paths};
use talweg_graph::Planner;
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Entity, Srgb};

/// A mesh in one colour, which is one file of an export.
pub struct ExportedModel {
    /// What a `mesh` setting calls it.
    mesh: String,
    colour: Srgb,
    /// A name that is safe for a file, and that no other model of the export has.
    pub name: String,
    /// `None` for a built-in mesh.
    own_meshes: Option<Arc<Vec<Mesh>>>,
}

impl ExportedModel {
    pub fn file_name(&self) -> String {
        format!("model_{}.glb", self.name)
    }

    /// The meshes of each level of detail, finest first. They are 1 high, and stand on the origin.
    pub fn levels(&self) -> Vec<Vec<Mesh>> {
        let tint = self.colour.linear();
        let Some(meshes) = &self.own_meshes else {
            return talweg_meshes::built_in(&self.mesh).expect("the plan has checked the name").portable(tint);
        };
        let mut meshes = Vec::clone(meshes);
        for vertex in meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
            vertex.colour *= tint;
        }
        vec![meshes]
    }
}

#[derive(Default)]
pub struct Models(pub Vec<ExportedModel>);

impl Models {
    pub fn find(&self, mesh: &str, colour: Srgb) -> Option<&ExportedModel> {
        self.0.iter().find(|model| model.mesh == mesh && model.colour == colour)
    }

    /// Adds what the `mesh` of an entity's component names, unless that is there already.
    pub(super) fn add(
        &mut self,
        planner: &mut Planner,
        (entity, kind): (Entity, &ComponentKind),
        mesh: &str,
        colour: Srgb,
    ) -> Result<(), Diagnostic> {
        if self.find(mesh, colour).is_some() {
            return Ok(());
        }
        let loader = &mut planner.loader;
        let mut own_meshes = None;
        if let Some(asset) = loader.inputs.mesh_asset(entity, kind, mesh)? {
            let parts = loader.memo.compute(&asset.content, ModelFile::parts_of).value;
            let file = ModelFile::read(loader.inputs.files, asset, parts);
            let decoded = loader.memo.compute(&file, |file| file.decode().map(Arc::new)).value;
            own_meshes = Some(decoded.map_err(|cause| file.asset.unusable(&cause))?);
        }
        let stem = Path::new(mesh.rsplit(['/', '\\']).next().unwrap_or(mesh)).file_stem().unwrap_or_default();
        let wish = paths::safe_suffix(&stem.to_string_lossy().to_lowercase());
        let names = std::iter::once(wish.clone()).chain((2..).map(|number| format!("{wish}_{number}")));
        let name =
            names.into_iter().find(|name| self.0.iter().all(|other| other.name != *name)).expect("numbers have no end");
        self.0.push(ExportedModel { mesh: mesh.to_owned(), colour, name, own_meshes });
        Ok(())
    }
}
