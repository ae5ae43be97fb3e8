//! What crosses the interface.

use std::ffi::{c_char, c_void};

#[derive(Clone, Copy)]
#[repr(C)]
pub enum TalwegStatus {
    Ok = 0,
    /// `talweg_error` says why.
    Failed = 1,
    /// The request's `should_stop` has returned true.
    Stopped = 2,
}

/// One file of a scene's folder.
#[repr(C)]
pub struct TalwegFile {
    /// Its path within the folder, such as "scene.ron" or "lib/rock.wgsl".
    pub name: *const c_char,
    pub bytes: *const c_void,
    pub size: usize,
}

/// The land that a call is to build.
#[repr(C)]
pub struct TalwegRequest {
    /// The middle of a square window, in metres. x runs east, and z south.
    pub x: f64,
    pub z: f64,
    /// The window's side in metres, or 0 for the whole terrain.
    pub side: f64,
    /// Samples along each side, from 2 to 16385.
    pub resolution: u32,
    /// May be null. The calling thread calls it about every 10 ms, with `context`.
    pub should_stop: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    pub context: *mut c_void,
}

/// One copy of a mesh. x runs east, y up and z south.
#[repr(C)]
pub struct TalwegCopy {
    /// Its foot, in metres from the terrain's middle.
    pub position: [f32; 3],
    /// The unit vector along which it stands.
    pub up: [f32; 3],
    /// In metres.
    pub height: f32,
    /// In degrees, anticlockwise from above.
    pub turn: f32,
}

/// The copies of one mesh, as `scatter.json` lists them.
#[repr(C)]
pub struct TalwegScatter {
    pub name: *const c_char,
    pub mesh: *const c_char,
    pub copies: *const TalwegCopy,
    pub count: usize,
}
