//! Hashes the sources that cached results depend on, so that builds of them for any system share those results.

use std::error::Error;
use std::path::Path;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3Default;

const SOURCES: [&str; 7] = [
    "Cargo.lock",
    "crates/base",
    "crates/model",
    "crates/evaluation",
    "crates/features",
    "crates/engine",
    "crates/hosts/exporter",
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = Xxh3Default::new();
    for source in SOURCES.map(|source| Path::new("../../..").join(source)) {
        println!("cargo::rerun-if-changed={}", source.display());
        for entry in WalkDir::new(source).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs" || extension == "lock") {
                // A checkout on Windows may have other line endings.
                hasher.update(std::fs::read_to_string(path)?.replace('\r', "").as_bytes());
            }
        }
    }
    println!("cargo::rustc-env=TALWEG_SOURCES_HASH={:032x}", hasher.digest128());
    Ok(())
}
