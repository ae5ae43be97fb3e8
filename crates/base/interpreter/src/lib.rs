//! Compute shaders on the CPU, with the same bits on every machine. Internal to Talweg: no stable interface.
//!
//! `lower` turns an entry point of naga's IR into scalar `code`: calls are inlined, what is known is folded, and
//! branches become masks. `allocate` gives that code registers, and a `machine` runs each instruction on a batch of
//! invocations, in the processor's vector instructions.
//!
//! Every operation is defined to the bit in `operations`, and folding uses those same definitions. So the results
//! depend neither on the processor or the number of threads, nor on what has been folded or unrolled.

mod allocate;
mod code;
mod fusion;
mod instruction;
mod kernel;
mod lower;
mod machine;
mod memory;
mod operations;
mod resource;

pub use kernel::Kernel;
pub use lower::CompileError;
pub use resource::{Resource, Texels, TextureShape, from_planes, to_planes};
