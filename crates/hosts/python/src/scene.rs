//! The one native class. Its methods free the GIL, and take and give only plain values.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList, PyTuple};
use talweg_core::{Diagnostic, MemoryCap, Storage};
use talweg_document::{Document, templates};
use talweg_export::ExportRequest;
use talweg_fields::{Dims, Grid, Window};
use talweg_formats::{Channels, encode_picture};
use talweg_gpu::LazyGpu;
use talweg_library::{Area, Failure, Runner, Worker};
use talweg_platform::disk;
use talweg_scene::Value;
use talweg_shader::Library;

use crate::errors::{exception, warn};
use crate::files::ArraysOverDisk;
use crate::open_scene::OpenScene;

type Bytes<'py> = Bound<'py, PyByteArray>;

#[pyclass(frozen, module = "talweg._native")]
pub struct Scene {
    runner: Runner,
    /// Only the runner's one call locks this, so nothing waits for it while holding the GIL.
    open: Mutex<OpenScene>,
}

/// Runs `work` without the GIL, and stops it if a signal's handler raises an exception.
fn run<T: Send>(
    py: Python,
    runner: &Runner,
    work: impl FnOnce(&mut Worker) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let mut raised = None;
    let outcome = py.detach(|| {
        let mut should_stop = || {
            raised = Python::try_attach(|py| py.check_signals().err()).flatten();
            raised.is_some()
        };
        runner.run(&mut should_stop, |worker| {
            // Nothing watches the files, which the script may have changed.
            worker.engine.forget_all_files();
            Ok((work(worker)?, std::mem::take(&mut worker.warnings)))
        })
    });
    if let Some(error) = raised {
        return Err(error);
    }
    let (value, warnings) = outcome.map_err(|failure| exception(py, failure))?;
    warn(py, &warnings)?;
    Ok(value)
}

fn to_python(py: Python, value: &Value) -> PyResult<Py<PyAny>> {
    let number = |&number: &f64| {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            (number as i64).into_py_any(py)
        } else {
            number.into_py_any(py)
        }
    };
    match value {
        Value::Bool(is_on) => is_on.into_py_any(py),
        Value::Number(own) => number(own),
        Value::Text(text) => text.into_py_any(py),
        Value::Vector(numbers) => {
            PyTuple::new(py, numbers.iter().map(number).collect::<PyResult<Vec<_>>>()?)?.into_py_any(py)
        }
        Value::List(items) => {
            PyList::new(py, items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?)?
                .into_py_any(py)
        }
    }
}

impl Scene {
    fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut OpenScene, &mut Worker) -> Result<T, Failure> + Send,
    ) -> PyResult<T> {
        run(py, &self.runner, |worker| work(&mut self.open.lock().unwrap_or_else(PoisonError::into_inner), worker))
    }
}

#[pymethods]
impl Scene {
    /// With a template, `path` is the folder to write it into first.
    #[new]
    fn new(py: Python, path: PathBuf, template: Option<&str>, memory_cap_bytes: Option<usize>) -> PyResult<Self> {
        // The script may change its working folder while the scene is open.
        let path = std::path::absolute(path)?;
        let files = ArraysOverDisk::default();
        let storage = Storage { memory: MemoryCap(memory_cap_bytes), ..Storage::new(files.clone()) };
        let runner = Runner::new(storage, || LazyGpu::new(talweg_adapters::headless), 0);
        let document = run(py, &runner, |_| {
            if let Some(template) = template {
                templates::create(&Library::EMBEDDED, template, &path)?;
            }
            let document = Document::open(&disk::scene_path(&path), &[], &Library::EMBEDDED);
            document.fault().cloned().map_or(Ok(document), |fault| Err(fault.into()))
        })?;
        Ok(Self { runner, open: Mutex::new(OpenScene::new(document, files.arrays)) })
    }

    fn entities(&self, py: Python) -> PyResult<Vec<String>> {
        self.run(py, |open, _| {
            let scene = open.document.scene();
            Ok(scene.entities().map(|entity| scene.name(entity)).collect())
        })
    }

    fn get(&self, py: Python, path: &str) -> PyResult<Py<PyAny>> {
        let value = self.run(py, |open, worker| Ok(worker.value_at(open.source(), path)?))?;
        value.map_or(Ok(py.None()), |value| to_python(py, &value))
    }

    fn set(&self, py: Python, path: &str, value: &str) -> PyResult<()> {
        self.run(py, |open, worker| open.set(worker, path, value))
    }

    fn set_array(&self, py: Python, path: &str, floats: &[u8], columns: usize, rows: usize) -> PyResult<()> {
        self.run(py, |open, worker| {
            open.set_array(worker, path, &Grid::new(Dims::new(columns, rows), bytemuck::pod_collect_to_vec(floats)))
        })
    }

    fn add(&self, py: Python, name: &str, component: &str) -> PyResult<()> {
        self.run(py, |open, _| open.add(name, component))
    }

    fn remove(&self, py: Python, name: &str) -> PyResult<()> {
        self.run(py, |open, _| open.remove(name))
    }

    fn save(&self, py: Python, path: Option<PathBuf>) -> PyResult<()> {
        let path = path.map(std::path::absolute).transpose()?;
        self.run(py, |open, worker| open.save(worker, path.as_deref()))
    }

    /// Moves the clock, unless the run to that time fails.
    fn run_to(&self, py: Python, time_secs: f32) -> PyResult<()> {
        self.run(py, |open, worker| {
            worker.field(talweg_library::Source { time_secs, ..open.source() }, "height", Area::default())?;
            open.time_secs = time_secs;
            Ok(())
        })
    }

    /// Returns the floats, and the number of columns.
    fn field<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        resolution: Option<[i64; 2]>,
        window_meters: Option<[f64; 3]>,
    ) -> PyResult<(Bytes<'py>, usize)> {
        let grid =
            self.run(py, |open, worker| worker.field(open.source(), name, Area { resolution, window_meters }))?;
        Ok((PyByteArray::new(py, bytemuck::cast_slice(grid.values())), grid.dims().columns))
    }

    fn scatter<'py>(
        &self,
        py: Python<'py>,
        resolution: Option<[i64; 2]>,
        window_meters: Option<[f64; 3]>,
    ) -> PyResult<Vec<(String, Bytes<'py>)>> {
        let groups = self.run(py, |open, worker| worker.scatter(open.source(), Area { resolution, window_meters }))?;
        Ok(groups
            .into_iter()
            .map(|group| (group.name, PyByteArray::new(py, bytemuck::cast_slice(&group.poses))))
            .collect())
    }

    /// Returns RGBA pixels.
    fn render<'py>(&self, py: Python<'py>, size_pixels: [i64; 2]) -> PyResult<Bytes<'py>> {
        let picture = self.run(py, |open, worker| open.render(worker, size_pixels))?;
        Ok(PyByteArray::new(py, picture.pixels.as_flattened()))
    }

    fn png(&self, py: Python, size_pixels: [i64; 2]) -> PyResult<Vec<u8>> {
        self.run(py, |open, worker| {
            let picture = open.render(worker, size_pixels)?;
            let whole = Window::whole(Dims::new(picture.width, picture.height));
            let mut png = Vec::new();
            encode_picture(&mut png, &picture, whole, Channels::Rgb).map_err(|cause| open.source().error(cause))?;
            Ok(png)
        })
    }

    #[expect(clippy::too_many_arguments, reason = "each is a flag of the command")]
    fn export(
        &self,
        py: Python,
        output: Option<PathBuf>,
        engine: Option<&str>,
        maps: Vec<String>,
        resolution: Option<[i64; 2]>,
        window_meters: Option<[f64; 3]>,
        tiles: Option<u32>,
    ) -> PyResult<String> {
        self.run(py, |open, worker| {
            let refuse = |cause: String| Diagnostic::in_file(open.document.path(), cause);
            let engine = engine.map(str::parse).transpose().map_err(refuse)?;
            let builds_tiles_apart = worker.engine.host.storage.memory != MemoryCap::NONE;
            let asked = Area { resolution, window_meters }.request().map_err(refuse)?;
            open.export(worker, ExportRequest { output, engine, maps, tiles, builds_tiles_apart, ..asked })
        })
    }
}
