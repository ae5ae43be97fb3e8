//! The settings of the simulations that users write themselves.

use glam::UVec2;
use talweg_scatter::crowding_advice;
use talweg_scene::components::Model;
use talweg_scene::schema::MaskName;
use talweg_scene::{Advice, Entity, Role, Scene, choice, component, hook};

choice!(Border { Clamp as "clamp", Wrap as "wrap", Zero as "zero" });

component! {
    /// A step of the stack that runs its shader's rule on every sample, again and again.
    Solver as "solver" in Process, UserProcess, SeedsRuns, CanRunLive, Shader(Role::SOLVER), Icon("cpu") {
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
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

component! {
    /// A step of the stack in which many things each follow its shader's rule. A `model` on the entity draws them.
    Agents as "agents" in Process, UserProcess, SeedsRuns, CanRunLive, Shader(Role::AGENTS), DrawsModel, Icon("cpu") {
        /// How many there are at first.
        count as "count": u32 = 1000, 1..=16_000_000;
        /// The most that births can bring them to. 0 means ten times `count`.
        capacity as "capacity": u32 = 0, 0..=16_000_000;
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
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

hook!(Agents: Advises(advise));

fn advise(scene: &Scene, entity: Entity) -> Option<Advice> {
    crowding_advice(scene, scene.get::<Model>(entity)?.size_meters, scene.get::<Agents>(entity)?.count as usize)
}
