//! The calls that the worker's script offers.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = talwegHost)]
extern "C" {
    pub fn post(json: &str);

    pub fn fail(message: &str);

    /// Keeps a file, or forgets it if there are no bytes.
    pub fn keep(path: &str, bytes: Option<Vec<u8>>);

    pub fn download(name: &str, bytes: Vec<u8>);

    /// Settles as an `OffscreenCanvas`.
    #[wasm_bindgen(js_name = newCanvas)]
    pub fn new_canvas() -> Promise;

    /// Settles as `true` if no other tab has the lock of this name.
    pub fn claim(name: &str) -> Promise;

    pub fn release(name: &str);

    /// Settles at the next `wake`, or after a time.
    #[wasm_bindgen(js_name = nextWake)]
    pub fn next_wake(milliseconds: f64) -> Promise;

    pub fn wake();
}

pub fn wait_for(promise: &Promise) -> JsValue {
    #[expect(deprecated, reason = "the call is marked so for being new, and its crate's version is pinned")]
    js_sys::futures::jspi_block_on_promise(promise).unwrap_or(JsValue::UNDEFINED)
}
