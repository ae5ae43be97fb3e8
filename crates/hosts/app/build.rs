//! Gives the main thread on Windows the 8 MiB of stack that it has elsewhere, in place of 1.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    } else if target.ends_with("windows-gnu") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
