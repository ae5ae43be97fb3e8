//! Simulations that users write themselves.

use glam::UVec2;

use crate::{choice, component};

choice!(Border { Clamp as "clamp", Wrap as "wrap", Zero as "zero" });

component! {
    /// A step of the stack that runs its shader's rule on every sample, again and again.
    Solver as "solver" in Process {
        /// How many run as part of the stack.
        steps as "steps": u32 = 100, 0..=10_000_000;
        /// The length of one, as the shader sees it.
        step_secs as "dt": f32 = 1.0, 0.0001..=1e15, "s";
        /// Goes on from there with the clock, one step each `dt`.
        is_live as "live": bool = false;
        /// What lies off the grid: the sample on the edge, the one on the other side, or zeros.
        border as "border": Border = Border::Clamp;
        /// The furthest that `state_at` looks, in samples.
        reach_samples as "reach": u32 = 1, 0..=256;
        /// Samples each way. 0 means the terrain's. The result is resampled, so an export shows what the preview did.
        resolution as "resolution": UVec2 = UVec2::ZERO, 0..=8193;
        /// Chooses the library's noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

component! {
    /// A step of the stack in which many things each follow its shader's rule. A `model` on the entity draws them.
    Agents as "agents" in Process {
        /// How many there are.
        count as "count": u32 = 1000, 1..=16_000_000;
        /// How many run as part of the stack.
        steps as "steps": u32 = 100, 0..=10_000_000;
        /// The length of one, as the shader sees it.
        step_secs as "dt": f32 = 1.0, 0.0001..=1e15, "s";
        /// Goes on from there with the clock, one step each `dt`.
        is_live as "live": bool = false;
        /// Samples each way of what they emit into. 0 means the terrain's.
        resolution as "resolution": UVec2 = UVec2::ZERO, 0..=8193;
        /// Chooses the library's noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}
