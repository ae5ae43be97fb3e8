//! What differs under a browser's WebGPU.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use futures_channel::oneshot;
use js_sys::futures::future_to_promise;
use naga::back::wgsl::{WriterFlags, write_string};
use naga::valid::{Capabilities, ValidationFlags, Validator};

struct Wakeup(std::sync::Mutex<Option<oneshot::Sender<()>>>);

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        // Dropping the sender wakes the receiver.
        _ = self.0.lock().map(|mut sender| sender.take());
    }
}

/// Suspends the calling stack until `future` is ready. A browser answers only while the program is suspended.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        let (sender, woken) = oneshot::channel();
        let waker = Waker::from(Arc::new(Wakeup(Some(sender).into())));
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return value;
        }
        let promise = future_to_promise(async move {
            _ = woken.await;
            Ok(wasm_bindgen::JsValue::UNDEFINED)
        });
        #[expect(deprecated, reason = "the call is marked so for being new, and its crate's version is pinned")]
        let _resumed = js_sys::futures::jspi_block_on_promise(&promise);
    }
}

/// A module as text. Browsers refuse a sample within a branch unless they are told not to, and drivers take it.
pub fn source_of(module: naga::Module) -> wgpu::ShaderSource<'static> {
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok();
    let Some(mut text) = info.and_then(|info| write_string(&module, &info, WriterFlags::empty()).ok()) else {
        // wgpu then reports what is wrong.
        return wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
    };
    // naga adds `_` to a name that ends in a digit or is a built-in's, and a pipeline asks for the old one.
    for naga::EntryPoint { name, .. } in &module.entry_points {
        text = text.replace(&format!("fn {name}_("), &format!("fn {name}("));
    }
    wgpu::ShaderSource::Wgsl(format!("diagnostic(off, derivative_uniformity);\n{text}").into())
}
