//! Builds of their own that the editor asks for beside its live one. Each blocks, and so belongs on another thread.

use talweg_core::components::{Camera, Droplets, Terrain};
use talweg_core::{CancelFlag, Diagnostic, Edit, Picture};
use talweg_gpu::Gpu;
use talweg_graph::Context;
use talweg_render::{FrameParams, Quality, Renderer, View};

use talweg_document::Document;
use talweg_export::{ExportRequest, Written};

use crate::{Goal, Options, Product, Session};

/// Coarser grids show the same land, and are far quicker.
const THUMBNAIL_SAMPLES_A_SIDE: usize = 257;

pub struct BackgroundJob<'a> {
    pub gpu: &'a Gpu,
    pub options: &'a Options,
    pub cancel: &'a CancelFlag,
    /// Takes what is being done, and the share of that which is.
    pub progress: &'a dyn Fn(&str, f32),
}

impl BackgroundJob<'_> {
    fn session(&self, document: Document, goal: Goal) -> Result<Session, Diagnostic> {
        let (path, options) =
            (document.path().to_owned(), Options { watches: false, is_interactive: false, ..self.options.clone() });
        Session::start(self.gpu, document, &options, (goal, 0.0), || {})
            .map_err(|cause| Diagnostic::in_file(&path, cause))
    }

    /// Writes what the scene's own `export` says.
    pub fn export(&self, document: Document) -> Result<Written, Diagnostic> {
        let path = document.path().to_owned();
        let mut session = self.session(document, Goal::Export(ExportRequest::default()))?;
        let status =
            session.settle_unless(self.cancel, self.progress).map_err(|cause| Diagnostic::in_file(&path, cause))?;
        let mut written = match status.product.as_ref().filter(|_| !status.is_broken) {
            Some(Product::Export(export)) => {
                export.write(self.cancel, &|share_done| (self.progress)("files", share_done))?
            }
            Some(Product::World(plan)) => {
                plan.write(Context { gpu: self.gpu, cancel: self.cancel, progress: self.progress })?.0
            }
            _ => {
                let error = status.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).cloned();
                return Err(error.unwrap_or_else(|| Diagnostic::in_file(&path, "the scene did not build")));
            }
        };
        written.warnings.extend(status.diagnostics.iter().cloned());
        Ok(written)
    }

    /// Draws the scene with each edit in turn. `deliver` takes its position, and `None` if it did not build.
    pub fn variations(
        &self,
        mut document: Document,
        edits: &[Edit],
        size_pixels: [u32; 2],
        deliver: &dyn Fn(usize, Option<Picture>),
    ) -> Result<(), Diagnostic> {
        let scene = document.scene();
        // Droplets are measured in samples, and would cut other land on another grid.
        let terrain = scene.each::<Terrain>().filter(|_| scene.all::<Droplets>().is_empty());
        let coarser = |(entity, terrain): (_, Terrain)| {
            let cells = terrain.lattice().dims.at_most(THUMBNAIL_SAMPLES_A_SIDE).cells();
            Edit::field(&scene.name(entity), "resolution", &(cells.as_uvec2() + 1))
        };
        let coarser: Vec<_> = terrain.map(coarser).chain(edits.first().cloned()).collect();
        _ = document.edit("", &coarser, None);

        let (mut session, mut renderer) = (self.session(document, Goal::Picture(View::Lit))?, Renderer::new(self.gpu));
        for (index, edit) in edits.iter().enumerate() {
            (self.progress)("thumbnails", index as f32 / edits.len() as f32);
            let is_valid = session.change(|document| document.edit("", std::slice::from_ref(edit), None)).is_ok();
            let Ok(status) = session.settle_unless(self.cancel, &|_, _| {}) else { break };
            let picture = status.drawable().filter(|_| is_valid && !status.is_broken).and_then(|drawable| {
                let camera = drawable.scene.single::<Camera>().unwrap_or_default();
                let quality = if self.gpu.is_software() { Quality::Draft } else { Quality::Full };
                let params = FrameParams { camera, size_pixels, time_secs: 0.0, view: View::Lit, quality };
                let mut draw = |sample| renderer.draw(&drawable.gpu_scene, &params, sample, None).ok();
                let output = draw(0).and(draw(1)).and(draw(2))?;
                renderer.read(&output).ok()
            });
            deliver(index, picture);
        }
        Ok(())
    }
}
