//! Telling drivers apart.

use std::fs;
use std::time::SystemTime;

use talweg_core::{Key, paths};

/// Tells apart the drivers and shader compilers, which round differently. Each API has its version in another place.
pub fn driver_key(adapter: &wgpu::AdapterInfo) -> Key {
    let compiler = match adapter.backend {
        // Metal states no version, and comes with the system.
        wgpu::Backend::Metal => Key::of(&fs::read("/System/Library/CoreServices/SystemVersion.plist").ok()),
        wgpu::Backend::Dx12 => Key::of(&(std::env::var_os("WGPU_DX12_COMPILER"), dxc_modified_at())),
        _ => Key::default(),
    };
    Key::of(&(adapter, compiler))
}

/// When `dxcompiler.dll` was last changed. Direct3D 12 compiles with that library if it is beside the program or on the
/// `PATH`, and otherwise with the system's FXC.
fn dxc_modified_at() -> Option<SystemTime> {
    let beside = std::env::current_exe().ok().map(|program| paths::folder_of(&program).to_owned());
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = beside.into_iter().chain(std::env::split_paths(&path));
    folders.find_map(|folder| folder.join("dxcompiler.dll").metadata().ok()?.modified().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_driver_has_another_key_wherever_its_api_states_the_version() {
        use wgpu::{AdapterInfo, Backend, DeviceType};
        let card = |backend| AdapterInfo::new(DeviceType::DiscreteGpu, backend);
        let direct3d = |version: &str| AdapterInfo { driver: version.to_owned(), ..card(Backend::Dx12) };
        let vulkan = |version: &str| AdapterInfo { driver_info: version.to_owned(), ..card(Backend::Vulkan) };
        let adapters = [direct3d("32.0.15.6094"), direct3d("32.0.15.7283"), vulkan("560.94"), vulkan("572.83")];
        let keys: std::collections::HashSet<_> = adapters.iter().chain(&adapters).map(driver_key).collect();
        assert_eq!(keys.len(), adapters.len());
    }
}
