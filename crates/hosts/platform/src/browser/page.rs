//! Messages to and from the page, as JSON.

use std::cell::RefCell;
use std::path::Path;

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use super::{host, store, threads};

/// WebAssembly has 4 GiB of addresses, and never gives memory back.
const MEMORY_CAP_BYTES: usize = 2 << 30;

type Listener = Box<dyn Fn(&str)>;

thread_local! {
    static LISTENER: RefCell<Option<Listener>> = const { RefCell::new(None) };
}

#[expect(unsafe_code, reason = "the linker makes this function")]
unsafe extern "C" {
    fn __wasm_call_ctors();
}

#[wasm_bindgen(start)]
fn start() {
    #[expect(unsafe_code, reason = "nothing has run yet, and the components register themselves here")]
    unsafe {
        __wasm_call_ctors();
    }
    std::panic::set_hook(Box::new(|panic| host::fail(&panic.to_string())));
}

#[wasm_bindgen]
pub fn deliver(json: &str) {
    LISTENER.with_borrow(|listener| listener.as_ref().map(|listen| listen(json)));
    host::wake();
}

/// Takes a file from the browser's store, another tab, a folder or a drop. With no bytes, it has been removed.
#[wasm_bindgen]
pub fn take_file(path: &str, bytes: Option<Vec<u8>>) {
    store::set(Path::new(path), bytes.as_deref());
    host::wake();
}

/// Runs a page's program, and has the page show its failure. `listen` takes each message, between or within any thread's turns.
pub fn run<Message: DeserializeOwned, Failure: std::fmt::Display>(
    listen: impl Fn(Message) + 'static,
    program: impl FnOnce() -> Result<(), Failure>,
) {
    crate::cap_memory(MEMORY_CAP_BYTES);
    LISTENER.set(Some(Box::new(move |json| _ = serde_json::from_str(json).map(&listen))));
    if let Err(failure) = threads::run_first(program) {
        host::fail(&format!("{failure:#}"));
    }
}

pub fn post(message: &serde_json::Value) {
    host::post(&message.to_string());
}

/// An `OffscreenCanvas` that takes the last one's place on the page. A canvas stays blank once the browser's graphics process has crashed.
pub fn new_canvas() -> JsValue {
    host::wait_for(&host::new_canvas())
}
