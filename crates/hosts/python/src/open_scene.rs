//! What the package's calls do to a scene on the disk. Nothing here knows of Python.

use std::collections::BTreeMap;
use std::path::Path;

use talweg_core::{Diagnostic, FileStore, MemoryStore, Picture, limits, paths, suggestion};
use talweg_document::Document;
use talweg_engine::{Control, Goal, TiledExport};
use talweg_export::ExportRequest;
use talweg_exporter::{WorldPlan, write_export};
use talweg_fields::Grid;
use talweg_library::{Failure, Source, Worker};
use talweg_platform::disk;
use talweg_render::{DrawError, FrameParams, Quality, View};
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Change, Edit};

pub struct OpenScene {
    pub document: Document,
    pub time_secs: f32,
    arrays: MemoryStore,
    /// The file's name for each setting that has been given an array since the last save.
    unsaved_arrays: BTreeMap<String, String>,
}

impl OpenScene {
    pub fn new(document: Document, arrays: MemoryStore) -> Self {
        Self { document, time_secs: 0.0, arrays, unsaved_arrays: BTreeMap::new() }
    }

    pub fn source(&self) -> Source<'_> {
        Source { file: &self.document.file, scene: self.document.scene(), time_secs: self.time_secs }
    }

    fn edit(&mut self, label: &str, edit: Edit) -> Result<(), Failure> {
        let outcome = self.document.edit_without_undo(&[edit]);
        Ok(outcome.map_err(|cause| self.source().error(format!("{label}: {cause}")))?)
    }

    pub fn set(&mut self, worker: &Worker, path: &str, value: &str) -> Result<(), Failure> {
        self.edit(path, worker.edit_for(self.source(), path, value)?)
    }

    pub fn set_array(&mut self, worker: &Worker, path: &str, grid: &Grid) -> Result<(), Failure> {
        let (name, bytes) = crate::files::file_of(grid).map_err(|cause| self.source().error(cause))?;
        self.set(worker, path, &name)?;
        self.arrays.write(self.document.resolve(&name), bytes);
        if let Some(last) = self.unsaved_arrays.insert(path.to_owned(), name)
            && self.unsaved_arrays.values().all(|name| *name != last)
        {
            self.arrays.remove(&self.document.resolve(&last));
        }
        Ok(())
    }

    pub fn add(&mut self, name: &str, component: &str) -> Result<(), Failure> {
        let Some(kind) = ComponentKind::named(component) else {
            let hint = suggestion(component, ComponentKind::all().iter().map(|kind| kind.name));
            return Err(self.source().error(format!("there is no component `{component}`{hint}")).into());
        };
        self.edit(name, Edit::new(name, Change::Add(kind, self.document.scene().place_for(kind))))
    }

    pub fn remove(&mut self, name: &str) -> Result<(), Failure> {
        self.edit(name, Edit::new(name, Change::Remove))
    }

    pub fn save(&mut self, worker: &mut Worker, target: Option<&Path>) -> Result<(), Failure> {
        let target =
            target.map(disk::scene_path).filter(|path| disk::identity(path) != disk::identity(self.document.path()));
        if let Some(path) = target.as_ref().filter(|path| path.exists()) {
            return Err(Diagnostic::in_file(path, "this file already exists, so nothing was written").into());
        }
        let folder = paths::folder_of(target.as_deref().unwrap_or(self.document.path()));
        let unsaved: Vec<_> = self.unsaved_arrays.values().map(|name| (name, self.document.resolve(name))).collect();
        for (name, path) in &unsaved {
            let bytes = self.arrays.read_at_most(path, usize::MAX).expect("an unsaved array is in memory");
            disk::write_bytes(&folder.join(name), &bytes)?;
        }
        match target {
            None => self.document.save()?,
            Some(path) => {
                let left = |path: std::path::PathBuf| {
                    Diagnostic::in_file(&path, "the scene still uses this from its old folder")
                };
                worker.warnings.extend(self.document.save_as(&path)?.into_iter().map(|path| left(path).into_warning()));
            }
        }
        for (_, path) in &unsaved {
            self.arrays.remove(path);
        }
        self.unsaved_arrays.clear();
        Ok(())
    }

    pub fn render(&self, worker: &mut Worker, size_pixels: [i64; 2]) -> Result<Picture, Failure> {
        let source = self.source();
        if size_pixels.iter().any(|side| !(1..=limits::PIXELS_A_SIDE.into()).contains(side)) {
            return Err(source.error(format!("a picture has 1 to {} pixels a side", limits::PIXELS_A_SIDE)).into());
        }
        let bytes = 4 * size_pixels.iter().product::<i64>() as usize;
        worker.engine.host.storage.memory.check_bytes("the picture", bytes).map_err(|cause| source.error(cause))?;
        let request = worker.request(source, Goal::Picture(View::Lit));
        let drawable = worker.build(&request)?.drawable().expect("a good build has its product").clone();
        let params = FrameParams {
            camera: source.scene.single().unwrap_or_default(),
            size_pixels: size_pixels.map(|side| side as u32),
            time_secs: self.time_secs,
            view: View::Lit,
            quality: Quality::Full,
        };
        worker.engine.draw(&drawable, &params, worker.cancel).map_err(|error| match error {
            DrawError::Shader(_, diagnostic) => diagnostic.into(),
            other => source.error(other).into(),
        })
    }

    /// Returns what the command would print.
    pub fn export(&self, worker: &mut Worker, asked: ExportRequest) -> Result<String, Failure> {
        if asked.tiles.is_some_and(|count| !(1..=limits::TILES_A_SIDE).contains(&count)) {
            return Err(self.source().error(format!("there are 1 to {} tiles a side", limits::TILES_A_SIDE)).into());
        }
        asked.check_output(&worker.engine.host.storage)?;
        let request = worker.request(self.source(), Goal::Export(asked));
        let cancel = worker.cancel;
        let plan = worker.engine.plan(&request);
        let written = match plan.tiled_export().filter(|_| !plan.findings.is_broken) {
            Some(TiledExport { plan, build }) => {
                let world = WorldPlan::new(plan, build.clone(), self.document.path())?;
                world.write(worker.engine.host.context(Control::silent(cancel)))?.0
            }
            None => {
                write_export(worker.build(&request)?.export().expect("a good build has its product"), cancel, &|_| {})?
            }
        };
        worker.warnings.extend(written.warnings);
        Ok(written.summary)
    }
}
