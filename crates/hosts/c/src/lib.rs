//! Talweg's C interface. `cargo xtask generate` writes `include/talweg.h` from this crate, doc comments and all.

#![expect(unsafe_code, reason = "every function takes pointers from C")]

mod calls;
mod guard;
mod types;
