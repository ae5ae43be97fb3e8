//! Choosing among a machine's adapters.

use std::sync::OnceLock;

use talweg_gpu::GpuError;
use wgpu::{Adapter, AdapterInfo, Backend, DeviceType, PowerPreference};

static WISH: OnceLock<String> = OnceLock::new();
pub(crate) static IN_USE: OnceLock<AdapterInfo> = OnceLock::new();

/// Chooses the adapter for every device that the program makes. `wish` is a number from 1 in the order of `adapters`,
/// or some words of what `describe` says of the adapter.
pub fn choose_adapter(wish: &str) {
    _ = WISH.set(wish.to_lowercase());
}

pub fn is_chosen() -> bool {
    WISH.get().is_some()
}

/// Sorts adapters, lowest first. Vulkan comes before Direct3D 12, which without `dxcompiler.dll` has only a compiler
/// that is slow and refuses much.
fn rank(info: &AdapterInfo, saves_power: bool) -> (u8, bool) {
    let of_type = match info.device_type {
        DeviceType::DiscreteGpu => u8::from(saves_power),
        DeviceType::IntegratedGpu => u8::from(!saves_power),
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    (of_type, info.backend == Backend::Dx12)
}

/// Every adapter, the best first.
pub fn adapters(instance: &wgpu::Instance) -> Vec<Adapter> {
    // A browser lists one adapter, which by default is the one that saves power.
    if cfg!(target_family = "wasm") {
        let wish =
            wgpu::RequestAdapterOptions { power_preference: PowerPreference::HighPerformance, ..Default::default() };
        return Vec::from_iter(talweg_gpu::block_on(instance.request_adapter(&wish)).ok());
    }
    let mut all = talweg_gpu::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let saves_power = PowerPreference::from_env() == Some(PowerPreference::LowPower);
    all.sort_by_key(|adapter| rank(&adapter.get_info(), saves_power));
    all
}

pub fn kind_of(info: &AdapterInfo) -> &'static str {
    match info.device_type {
        DeviceType::DiscreteGpu => "discrete",
        DeviceType::IntegratedGpu => "integrated",
        DeviceType::VirtualGpu => "virtual",
        DeviceType::Cpu => "software",
        DeviceType::Other => "other",
    }
}

pub fn describe(info: &AdapterInfo) -> String {
    format!("{}, {}, {}", info.name, info.backend, kind_of(info))
}

fn fits(wish: &str, index: usize, info: &AdapterInfo, count: usize) -> bool {
    match wish.trim().parse::<usize>() {
        // A greater number is part of a card's name.
        Ok(number) if number <= count.max(9) => number == index + 1,
        _ => wish.split_whitespace().all(|word| describe(info).to_lowercase().contains(word)),
    }
}

/// The adapters to try, in order. After a loss only the adapter that was in use is tried, if it is still there, since
/// the next may be far slower.
pub(crate) fn candidates(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Vec<Adapter>, GpuError> {
    let all = adapters(instance);
    let wish = WISH.get().map_or("", String::as_str);
    let mut wished =
        all.iter().enumerate().filter(|(index, adapter)| fits(wish, *index, &adapter.get_info(), all.len())).peekable();
    if wished.peek().is_none() && !all.is_empty() {
        let list =
            all.iter().zip(1..).map(|(adapter, number)| format!("\n  {number}  {}", describe(&adapter.get_info())));
        return Err(GpuError::NoSuchAdapter(wish.to_owned(), list.collect()));
    }
    let fits_window = |adapter: &Adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface));
    let usable: Vec<_> = wished.map(|(_, adapter)| adapter.clone()).filter(fits_window).collect();
    let used_before = usable.iter().find(|adapter| IN_USE.get() == Some(&adapter.get_info())).cloned();
    match used_before {
        Some(adapter) => Ok(vec![adapter]),
        None => Ok(usable),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_laptops_card_on_vulkan_comes_first_and_any_can_be_named() {
        let info = |name: &str, device_type, backend| AdapterInfo {
            name: name.to_owned(),
            ..AdapterInfo::new(device_type, backend)
        };
        let mut all = [
            info("Basic Render Driver", DeviceType::Cpu, Backend::Dx12),
            info("RTX 4070", DeviceType::DiscreteGpu, Backend::Dx12),
            info("Iris Xe", DeviceType::IntegratedGpu, Backend::Vulkan),
            info("RTX 4070", DeviceType::DiscreteGpu, Backend::Vulkan),
        ];
        all.sort_by_key(|info| rank(info, false));
        assert_eq!(describe(&all[0]), "RTX 4070, vulkan, discrete");
        let first = |wish: &str| all.iter().enumerate().position(|(index, info)| fits(wish, index, info, 4));
        assert_eq!(
            ["", "3", "4070", "dx12 rtx", "iris", "software", "7", "radeon"].map(first),
            [Some(0), Some(2), Some(0), Some(1), Some(2), Some(3), None, None]
        );
    }
}
