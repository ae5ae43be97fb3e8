//! A Vulkan driver that passes everything on to lavapipe. It can pose as a graphics card, with little memory or with a
//! watchdog, and can be told to lose a device.
//!
//! `Device::destroy` would be simpler, but wgpu knows of that loss beforehand and takes another path.

#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "a driver is a C interface")]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// The environment variable that names a file with a number in it. The driver deletes the file, and loses the device
/// that many submissions later.
pub const TRIGGER: &str = "FAILING_DRIVER_TRIGGER";
/// The environment variable for the kind of card that the driver claims to be: `discrete` or `integrated`.
pub const CARD: &str = "FAILING_DRIVER_CARD";
/// The environment variable for the mebibytes that all devices together may allocate.
pub const MEMORY: &str = "FAILING_DRIVER_MEMORY";
/// The environment variable for the most compute workgroups in one submission. A larger submission loses the device.
pub const WATCHDOG: &str = "FAILING_DRIVER_WATCHDOG";

const OUT_OF_DEVICE_MEMORY: i32 = -2;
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
    bytes_of_allocation: BTreeMap<Word, u64>,
    workgroups_of_commands: BTreeMap<Word, u64>,
}

/// The start of `VkPhysicalDeviceProperties`.
#[repr(C)]
struct Properties {
    versions_and_ids: [u32; 4],
    device_type: u32,
}

/// The start of a Vulkan struct that can be extended, whose own members begin with those of `T`.
#[repr(C)]
struct Extensible<T> {
    structure_type: u32,
    next: Word,
    members: T,
}

/// The members of `VkSubmitInfo`.
#[repr(C)]
struct Submission {
    waits: [Word; 3],
    command_count: u32,
    commands: *const Word,
    signals: [Word; 2],
}

fn limit(variable: &str) -> u64 {
    std::env::var(variable).map_or(u64::MAX, |text| text.parse().expect("a limit is a number"))
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls a function of lavapipe's with six words, of which it reads as many as it takes. Returns the result register.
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

/// The address of this driver's function `name`, or `original`, which is lavapipe's, if there is no override.
fn intercept(name: *const c_char, original: Word) -> Word {
    macro_rules! failing_once_lost {
        ($name:literal) => {{
            extern "C" fn function(a: Word, b: Word, c: Word, d: Word, e: Word, f: Word) -> i32 {
                if is_lost(a) { DEVICE_LOST } else { call_named($name, [a, b, c, d, e, f]) as i32 }
            }
            function as *const ()
        }};
    }
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let replacement = match &*name {
        _ if original == 0 => return 0,
        "vkGetDeviceProcAddr" => get_device_proc_addr as *const (),
        "vkCreateDevice" => create_device as *const (),
        "vkDestroyDevice" => destroy_device as *const (),
        "vkGetDeviceQueue" => get_device_queue as *const (),
        "vkGetPhysicalDeviceProperties" => get_properties as *const (),
        "vkGetPhysicalDeviceProperties2" | "vkGetPhysicalDeviceProperties2KHR" => {
            state().functions.insert("vkGetPhysicalDeviceProperties2".to_owned(), original);
            get_properties_2 as *const ()
        }
        "vkAllocateMemory" => allocate_memory as *const (),
        "vkFreeMemory" => free_memory as *const (),
        "vkBeginCommandBuffer" => begin_commands as *const (),
        "vkCmdDispatch" => dispatch as *const (),
        "vkQueueSubmit" => queue_submit as *const (),
        "vkWaitSemaphores" => failing_once_lost!("vkWaitSemaphores"),
        "vkGetSemaphoreCounterValue" => failing_once_lost!("vkGetSemaphoreCounterValue"),
        "vkWaitForFences" => failing_once_lost!("vkWaitForFences"),
        "vkGetFenceStatus" => failing_once_lost!("vkGetFenceStatus"),
        "vkDeviceWaitIdle" => failing_once_lost!("vkDeviceWaitIdle"),
        "vkAcquireNextImageKHR" => failing_once_lost!("vkAcquireNextImageKHR"),
        "vkQueuePresentKHR" => failing_once_lost!("vkQueuePresentKHR"),
        "vkQueueWaitIdle" => original as *const (),
        _ => return original,
    };
    state().functions.insert(name.into_owned(), original);
    replacement as Word
}

extern "C" fn get_device_proc_addr(device: Word, name: *const c_char) -> Word {
    intercept(name, call_named("vkGetDeviceProcAddr", [device, name as Word, 0, 0, 0, 0]))
}

fn pose_as_card(properties: &mut Properties) {
    match std::env::var(CARD).as_deref() {
        Ok("integrated") => properties.device_type = 1,
        Ok("discrete") => properties.device_type = 2,
        _ => {}
    }
}

extern "C" fn get_properties(adapter: Word, properties: *mut Properties) {
    call_named("vkGetPhysicalDeviceProperties", [adapter, properties as Word, 0, 0, 0, 0]);
    pose_as_card(unsafe { &mut *properties });
}

extern "C" fn get_properties_2(adapter: Word, properties: *mut Extensible<Properties>) {
    call_named("vkGetPhysicalDeviceProperties2", [adapter, properties as Word, 0, 0, 0, 0]);
    pose_as_card(unsafe { &mut (*properties).members });
}

extern "C" fn allocate_memory(
    device: Word,
    settings: *const Extensible<u64>,
    allocator: Word,
    memory: *mut Word,
) -> i32 {
    let size_bytes = unsafe { (*settings).members };
    let used_bytes: u64 = state().bytes_of_allocation.values().sum();
    if (used_bytes + size_bytes).div_ceil(1 << 20) > limit(MEMORY) {
        return OUT_OF_DEVICE_MEMORY;
    }
    let result = call_named("vkAllocateMemory", [device, settings as Word, allocator, memory as Word, 0, 0]) as i32;
    if result == 0 {
        state().bytes_of_allocation.insert(unsafe { *memory }, size_bytes);
    }
    result
}

extern "C" fn free_memory(device: Word, memory: Word, allocator: Word) {
    state().bytes_of_allocation.remove(&memory);
    call_named("vkFreeMemory", [device, memory, allocator, 0, 0, 0]);
}

extern "C" fn begin_commands(commands: Word, settings: Word) -> i32 {
    state().workgroups_of_commands.remove(&commands);
    call_named("vkBeginCommandBuffer", [commands, settings, 0, 0, 0, 0]) as i32
}

extern "C" fn dispatch(commands: Word, x: u32, y: u32, z: u32) {
    *state().workgroups_of_commands.entry(commands).or_default() += u64::from(x) * u64::from(y) * u64::from(z);
    call_named("vkCmdDispatch", [commands, x as Word, y as Word, z as Word, 0, 0]);
}

fn workgroups_in(submissions: *const Extensible<Submission>, count: u32) -> u64 {
    let state = state();
    let mut workgroups = 0;
    for index in 0..count as usize {
        let submission = unsafe { &(*submissions.add(index)).members };
        for index in 0..submission.command_count as usize {
            let commands = unsafe { *submission.commands.add(index) };
            workgroups += state.workgroups_of_commands.get(&commands).unwrap_or(&0);
        }
    }
    workgroups
}

/// Refuses a new device while a lost one is held, as Direct3D 12 does.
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

/// Reads and deletes the file that `TRIGGER` names. Returns the submissions that are left before the loss.
fn take_trigger() -> Option<u32> {
    let path = std::env::var_os(TRIGGER)?;
    let count = std::fs::read_to_string(&path).ok()?.parse().ok()?;
    std::fs::remove_file(path).ok()?;
    Some(count)
}

/// Loses the device if the trigger or the watchdog says so. The loss shows at the next call, as a real one does.
extern "C" fn queue_submit(queue: Word, count: u32, submissions: *const Extensible<Submission>, fence: Word) -> i32 {
    if is_lost(queue) {
        return DEVICE_LOST;
    }
    // Work that would be cut short is not begun, which spares the test its time.
    let is_too_long = workgroups_in(submissions, count) > limit(WATCHDOG);
    let result = if is_too_long {
        DEVICE_LOST
    } else {
        call_named("vkQueueSubmit", [queue, count as Word, submissions as Word, fence, 0, 0]) as i32
    };
    let left = take_trigger().or_else(|| state().submissions_left);
    state().submissions_left = left.and_then(|left: u32| left.checked_sub(1));
    if left == Some(0) || is_too_long {
        // Lavapipe knows nothing of the loss, and must not be at work when its resources are freed.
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
