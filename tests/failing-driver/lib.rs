//! A Vulkan driver that passes everything on to lavapipe, until it is told to lose a device.
//!
//! `Device::destroy` would be simpler, but wgpu knows of that loss beforehand and takes another path.

#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "a driver is a C interface")]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// Names a file that holds a number. The file is taken, and the device is lost that many submissions later.
pub const TRIGGER: &str = "FAILING_DRIVER_TRIGGER";

const DEVICE_LOST: i32 = -4;

/// A handle, a pointer or an integer: each is passed in one register.
type Word = usize;

#[derive(Default)]
struct State {
    /// Lavapipe's own functions, by name.
    functions: BTreeMap<String, Word>,
    device_of_queue: BTreeMap<Word, Word>,
    lost_devices: Vec<Word>,
    submissions_left: Option<u32>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls a function of lavapipe's with as many of `words` as it takes, and returns its register.
fn call(function: Word, [a, b, c, d, e, f]: [Word; 6]) -> Word {
    let function: extern "C" fn(Word, Word, Word, Word, Word, Word) -> Word = unsafe { std::mem::transmute(function) };
    function(a, b, c, d, e, f)
}

fn call_named(name: &str, words: [Word; 6]) -> Word {
    let function = state().functions[name];
    call(function, words)
}

fn exported(name: &CStr) -> Word {
    static LAVAPIPE: LazyLock<libloading::Library> =
        LazyLock::new(|| unsafe { libloading::Library::new("libvulkan_lvp.so") }.expect("lavapipe is installed"));
    *unsafe { LAVAPIPE.get::<Word>(name.to_bytes_with_nul()) }.expect("every driver has it")
}

fn is_lost(device_or_queue: Word) -> bool {
    let state = state();
    state.lost_devices.contains(state.device_of_queue.get(&device_or_queue).unwrap_or(&device_or_queue))
}

/// Our function for `name`, or else lavapipe's.
fn intercept(name: *const c_char, own: Word) -> Word {
    macro_rules! failing_once_lost {
        ($name:literal) => {{
            extern "C" fn function(a: Word, b: Word, c: Word, d: Word, e: Word, f: Word) -> i32 {
                if is_lost(a) { DEVICE_LOST } else { call_named($name, [a, b, c, d, e, f]) as i32 }
            }
            function as *const ()
        }};
    }
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let ours = match &*name {
        _ if own == 0 => return 0,
        "vkGetDeviceProcAddr" => get_device_proc_addr as *const (),
        "vkCreateDevice" => create_device as *const (),
        "vkDestroyDevice" => destroy_device as *const (),
        "vkGetDeviceQueue" => get_device_queue as *const (),
        "vkQueueSubmit" => queue_submit as *const (),
        "vkWaitSemaphores" => failing_once_lost!("vkWaitSemaphores"),
        "vkGetSemaphoreCounterValue" => failing_once_lost!("vkGetSemaphoreCounterValue"),
        "vkWaitForFences" => failing_once_lost!("vkWaitForFences"),
        "vkGetFenceStatus" => failing_once_lost!("vkGetFenceStatus"),
        "vkDeviceWaitIdle" => failing_once_lost!("vkDeviceWaitIdle"),
        "vkAcquireNextImageKHR" => failing_once_lost!("vkAcquireNextImageKHR"),
        "vkQueuePresentKHR" => failing_once_lost!("vkQueuePresentKHR"),
        "vkQueueWaitIdle" => own as *const (),
        _ => return own,
    };
    state().functions.insert(name.into_owned(), own);
    ours as Word
}

extern "C" fn get_device_proc_addr(device: Word, name: *const c_char) -> Word {
    intercept(name, call_named("vkGetDeviceProcAddr", [device, name as Word, 0, 0, 0, 0]))
}

/// As Direct3D 12 does, it gives no new device while a lost one is held.
extern "C" fn create_device(adapter: Word, settings: Word, allocator: Word, device: Word) -> i32 {
    if !state().lost_devices.is_empty() {
        return DEVICE_LOST;
    }
    call_named("vkCreateDevice", [adapter, settings, allocator, device, 0, 0]) as i32
}

extern "C" fn destroy_device(device: Word, allocator: Word) {
    call_named("vkDestroyDevice", [device, allocator, 0, 0, 0, 0]);
    state().lost_devices.retain(|&lost| lost != device);
}

extern "C" fn get_device_queue(device: Word, family: Word, index: Word, queue: &mut Word) {
    call_named("vkGetDeviceQueue", [device, family, index, std::ptr::from_mut(queue) as Word, 0, 0]);
    let mut state = state();

    state.device_of_queue.remove(&device);
    state.device_of_queue.insert(*queue, device);
}

/// The loss shows at the next call of any kind, as a real one does.
extern "C" fn queue_submit(queue: Word, count: Word, submissions: Word, fence: Word) -> i32 {
    if is_lost(queue) {
        return DEVICE_LOST;
    }
    let result = call_named("vkQueueSubmit", [queue, count, submissions, fence, 0, 0]) as i32;
    let triggered = std::env::var_os(TRIGGER).and_then(|path| {
        let count = std::fs::read_to_string(&path).ok()?.parse().ok()?;
        std::fs::remove_file(path).ok().map(|()| count)
    });
    let left = triggered.or_else(|| state().submissions_left);
    state().submissions_left = left.and_then(|left: u32| left.checked_sub(1));
    if left == Some(0) {
        // Lavapipe knows nothing of this, and must not be at work when its resources are freed.
        call_named("vkQueueWaitIdle", [queue, 0, 0, 0, 0, 0]);
        let mut state = state();
        let device = state.device_of_queue[&queue];
        state.lost_devices.push(device);
    }
    result
}

#[unsafe(export_name = "vk_icdGetInstanceProcAddr")]
extern "C" fn get_instance_proc_addr(instance: Word, name: *const c_char) -> Word {
    intercept(name, call(exported(c"vk_icdGetInstanceProcAddr"), [instance, name as Word, 0, 0, 0, 0]))
}

#[unsafe(export_name = "vk_icdGetPhysicalDeviceProcAddr")]
extern "C" fn get_physical_device_proc_addr(instance: Word, name: Word) -> Word {
    call(exported(c"vk_icdGetPhysicalDeviceProcAddr"), [instance, name, 0, 0, 0, 0])
}

#[unsafe(export_name = "vk_icdNegotiateLoaderICDInterfaceVersion")]
extern "C" fn negotiate_version(version: Word) -> i32 {
    call(exported(c"vk_icdNegotiateLoaderICDInterfaceVersion"), [version, 0, 0, 0, 0, 0]) as i32
}
