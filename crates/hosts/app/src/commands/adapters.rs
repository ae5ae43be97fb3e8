//! `talweg adapters`

use serde_json::json;
use talweg_adapters::{describe, kind_of};

use super::Printer;

pub fn adapters(printer: Printer) -> anyhow::Result<bool> {
    let all: Vec<_> =
        talweg_adapters::adapters(&talweg_adapters::instance()).iter().map(wgpu::Adapter::get_info).collect();
    anyhow::ensure!(!all.is_empty(), talweg_gpu::NO_ADAPTER);
    let mut listed = Vec::new();
    for (info, number) in all.iter().zip(1..) {
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
        printer.answer(format_args!("{number}  {}; {driver}", describe(info)));
        listed.push(json!({
            "number": number,
            "name": info.name,
            "api": info.backend.to_str(),
            "kind": kind_of(info),
            "driver": driver,
        }));
    }
    Ok(printer.build_with(&[], &[], Some(("adapters", json!(listed)))))
}
