//! The functions.

use std::ffi::{c_char, c_void};
use std::sync::{Mutex, PoisonError};

use talweg_core::{MemoryCap, MemoryStore, Storage};
use talweg_gpu::LazyGpu;
use talweg_library::{Area, CopyPose, Failure, Runner, Source, Worker};
use talweg_scene::Scene;
use talweg_scene_file::SceneFile;

use crate::guard::{c_text, given, guarded, items, last_error, misuse, text};
use crate::types::{TalwegCopy, TalwegFile, TalwegRequest, TalwegScatter, TalwegStatus};

/// An open scene. Any thread may use it, and its calls run one at a time.
pub struct TalwegScene {
    runner: Runner,
    file: SceneFile,
    scene: Mutex<Scene>,
}

impl TalwegScene {
    fn build<T: Send>(
        &self,
        request: &TalwegRequest,
        build: impl FnOnce(&mut Worker, Source, Area) -> Result<T, Failure> + Send,
    ) -> Result<T, Failure> {
        let area = Area {
            resolution: Some([request.resolution.into(); 2]),
            window_meters: (request.side != 0.0).then_some([request.x, request.z, request.side]),
        };
        let mut should_stop = || request.should_stop.is_some_and(|ask| unsafe { ask(request.context) });
        self.runner.run(&mut should_stop, |worker| {
            let scene = self.scene.lock().unwrap_or_else(PoisonError::into_inner);
            build(worker, Source { file: &self.file, scene: &scene, time_secs: 0.0 }, area)
        })
    }
}

/// Opens a scene from copies of `files`, of which one is "scene.ron". It reads nothing from the disk.
///
/// Building keeps within `memory_cap` bytes, and uses `thread_count` threads. 0 means no cap, or a thread for each core.
/// On failure, `*scene` is null.
#[unsafe(no_mangle)]
unsafe extern "C" fn talweg_open(
    files: *const TalwegFile,
    file_count: usize,
    memory_cap: usize,
    thread_count: u32,
    scene: *mut *mut TalwegScene,
) -> TalwegStatus {
    guarded(|| {
        let place = given(std::ptr::NonNull::new(scene), "scene")?;
        unsafe { place.write(std::ptr::null_mut()) };
        let store = MemoryStore::default();
        for file in unsafe { items(files, file_count, "files") }? {
            let name = unsafe { text(file.name, "name") }?.replace('\\', "/");
            store.write(name, unsafe { items(file.bytes.cast::<u8>(), file.size, "bytes") }?);
        }
        let storage = Storage { memory: MemoryCap((memory_cap > 0).then_some(memory_cap)), ..Storage::new(store) };
        let runner = Runner::new(storage.clone(), LazyGpu::absent, thread_count as usize);
        // The caller's stack may be too small for the parser.
        let (file, scene) = runner
            .run(&mut || false, |_| Ok(SceneFile::open(&storage.in_any_case("scene.ron".as_ref()), &storage)?))?;
        unsafe { place.write(Box::into_raw(Box::new(TalwegScene { runner, file, scene: Mutex::new(scene) }))) };
        Ok(())
    })
}

/// Changes a setting, as `--set path=value` does: for example "ground.seed" and "7".
#[unsafe(no_mangle)]
unsafe extern "C" fn talweg_set(scene: *const TalwegScene, path: *const c_char, value: *const c_char) -> TalwegStatus {
    guarded(|| {
        let open = given(unsafe { scene.as_ref() }, "scene")?;
        let path = unsafe { text(path, "path") }?;
        let value = unsafe { text(value, "value") }?;
        open.runner.run(&mut || false, |worker| {
            let mut scene = open.scene.lock().unwrap_or_else(PoisonError::into_inner);
            let edit = worker.edit_for(Source { file: &open.file, scene: &scene, time_secs: 0.0 }, path, value)?;
            let refuse = |cause| talweg_core::Diagnostic::in_file(open.file.path(), format!("{path}: {cause}"));
            Ok(scene.apply(&[edit]).map(drop).map_err(refuse)?)
        })
    })
}

/// Builds the field `name`, such as "height" or "flow", into `values`, north row first.
///
/// `value_count` must be the square of the request's resolution. On failure, `values` is left as it was.
#[unsafe(no_mangle)]
unsafe extern "C" fn talweg_field(
    scene: *const TalwegScene,
    request: *const TalwegRequest,
    name: *const c_char,
    values: *mut f32,
    value_count: usize,
) -> TalwegStatus {
    guarded(|| {
        let scene = given(unsafe { scene.as_ref() }, "scene")?;
        let request = given(unsafe { request.as_ref() }, "request")?;
        let name = unsafe { text(name, "name") }?;
        let values = given(std::ptr::NonNull::new(values), "values")?;
        let needed = u64::from(request.resolution).pow(2);
        if value_count as u64 != needed {
            return Err(misuse(format!("`value_count` is {value_count}, and the request has {needed} samples")));
        }
        let grid = scene.build(request, |worker, source, area| worker.field(source, name, area))?;
        assert_eq!(grid.values().len(), value_count, "an export of one tile has the grid that is asked for");
        unsafe { values.as_ptr().copy_from_nonoverlapping(grid.values().as_ptr(), value_count) };
        Ok(())
    })
}

/// Places the scene's scatters, plants and models, and calls `visit` on the calling thread for each of their meshes.
///
/// `visit` is given the request's `context`, and a scatter that lasts until it returns.
#[unsafe(no_mangle)]
unsafe extern "C" fn talweg_scatter(
    scene: *const TalwegScene,
    request: *const TalwegRequest,
    visit: Option<unsafe extern "C" fn(context: *mut c_void, scatter: *const TalwegScatter)>,
) -> TalwegStatus {
    guarded(|| {
        let scene = given(unsafe { scene.as_ref() }, "scene")?;
        let request = given(unsafe { request.as_ref() }, "request")?;
        let visit = given(visit, "visit")?;
        for group in scene.build(request, |worker, source, area| worker.scatter(source, area))? {
            let name = c_text(&group.name);
            let mesh = c_text(&group.mesh);
            let copy_of = |pose: CopyPose| TalwegCopy {
                position: pose.position_meters,
                up: pose.up,
                height: pose.height_meters,
                turn: pose.anticlockwise_degrees,
            };
            let copies: Vec<_> = group.poses.into_iter().map(copy_of).collect();
            let scatter = TalwegScatter {
                name: name.as_ptr(),
                mesh: mesh.as_ptr(),
                copies: copies.as_ptr(),
                count: copies.len(),
            };
            unsafe { visit(request.context, &raw const scatter) };
        }
        Ok(())
    })
}

/// Frees a scene, once no call on it is under way. It may be null.
#[unsafe(no_mangle)]
unsafe extern "C" fn talweg_close(scene: *mut TalwegScene) {
    if !scene.is_null() {
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(unsafe { Box::from_raw(scene) })));
    }
}

/// Why this thread's last call failed, with the file and line at fault. The text lasts until this thread's next call.
#[unsafe(no_mangle)]
extern "C" fn talweg_error() -> *const c_char {
    last_error()
}
