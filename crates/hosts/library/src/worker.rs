//! What one call can do with an engine.

use std::sync::Arc;

use talweg_assets::AssetReader;
use talweg_core::{CancelFlag, Diagnostic, Files};
use talweg_engine::{Control, Engine, Goal, Host, Report, Request};
use talweg_export::{BakedExport, ExportRequest};
use talweg_fields::Grid;
use talweg_runtime::Frame;
use talweg_scene::{Edit, Scene, Setting, Value};
use talweg_scene_file::SceneFile;

use crate::{Area, Copies, Failure};

/// A scene at a moment.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a SceneFile,
    pub scene: &'a Scene,
    pub time_secs: f32,
}

impl Source<'_> {
    pub fn error(self, cause: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::in_file(self.file.path(), cause)
    }
}

pub struct Worker<'a> {
    pub engine: &'a mut Engine,
    pub cancel: &'a CancelFlag,
    /// Those of this call so far.
    pub warnings: Vec<Diagnostic>,
    pub(crate) revision: &'a mut u64,
}

impl Worker<'_> {
    /// The edit that `--set path=value` stands for.
    pub fn edit_for(&self, source: Source, path: &str, value: &str) -> Result<Edit, Diagnostic> {
        self.with_assets(source, |assets| assets.edit_for(&Setting::new(path, value), &path))
    }

    pub fn value_at(&self, source: Source, path: &str) -> Result<Option<Value>, Diagnostic> {
        self.with_assets(source, |assets| assets.value_at(path))
    }

    fn with_assets<T>(&self, Source { file, scene, .. }: Source, read: impl FnOnce(&mut AssetReader) -> T) -> T {
        let Host { storage, library, .. } = &self.engine.host;
        read(&mut AssetReader { files: &mut Files::new(storage), library, file, scene })
    }

    pub fn request(&mut self, source: Source, goal: Goal) -> Request {
        *self.revision += 1;
        let request = Request::new(source.file.clone(), source.scene.clone(), goal);
        Request { revision: *self.revision, frame: Frame::at(source.time_secs), ..request }
    }

    /// Any error fails the build, even one that leaves something to show.
    pub fn build(&mut self, request: &Request) -> Result<&Report, Failure> {
        let report = self.engine.build(request, Control::silent(self.cancel)).ok_or(Failure::Stopped)?;
        let (errors, warnings): (Vec<_>, Vec<_>) = report.diagnostics.iter().cloned().partition(Diagnostic::is_error);
        self.warnings.extend(warnings);
        if errors.is_empty() { Ok(report) } else { Err(Failure::Refused(errors)) }
    }

    /// Makes what an export of one map would write.
    fn bake(&mut self, source: Source, area: Area, map: &str, file_name: &str) -> Result<&BakedExport, Failure> {
        let asked = area.request().map_err(|cause| source.error(cause))?;
        let asked = ExportRequest { output: Some(file_name.into()), maps: vec![map.to_owned()], ..asked };
        let request = self.request(source, Goal::Export(asked));
        match self.build(&request) {
            Ok(report) => Ok(report.export().expect("a good build has its product")),
            Err(Failure::Refused(errors)) if errors.iter().any(|error| error.file.as_os_str() == file_name) => {
                Err(source.error(format!("`{map}` is no field of numbers, and can only be exported")).into())
            }
            Err(failure) => Err(failure),
        }
    }

    pub fn field(&mut self, source: Source, name: &str, area: Area) -> Result<Arc<Grid>, Failure> {
        let export = self.bake(source, area, name, "field.r32")?;
        let (_, id) = export.plan.numbers().next().expect("the extension suits only a field");
        let grid = export.maps.get_or_zeros(id);
        let window = export.exported().within(export.land.window);
        Ok(if window.dims.samples() == grid.dims().samples() { grid } else { Arc::new(grid.cropped(window)) })
    }

    pub fn scatter(&mut self, source: Source, area: Area) -> Result<Vec<Copies>, Failure> {
        self.bake(source, area, "scatter", "scatter.json").map(Copies::all_of)
    }
}
