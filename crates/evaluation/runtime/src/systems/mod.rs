//! Systems: plain functions over queries of the runtime world. Any crate can register one, with `system!` or `drawn!`.
//!
//! A system may run more than once for a moment, so each works from the `Tick`, and adds nothing up from run to run.

mod models;
mod parents;
mod routes;
mod weather;

use std::collections::BTreeMap;

use hecs::World;

pub(crate) use models::camera_mount;
pub(crate) use routes::route_of;
use talweg_core::{Bits, Key};
use talweg_fields::Land;
use talweg_scene::{Appearance, Instances, Pose, Poses};

use crate::Tick;

/// When a system runs. Within a stage, systems run in the order of their names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Once, when the world has been spawned.
    Spawn,
    Weather,
    /// Entities that move by themselves.
    Motion,
    /// Children follow their parents.
    Parents,
    /// Water is poured, once all entities are in place.
    Pour,
    Drain,
    Rain,
}

pub struct System {
    pub stage: Stage,
    pub name: &'static str,
    pub run: fn(&mut World, &mut Tick),
}
inventory::collect!(System);

/// A function that lists copies for the renderer to draw.
pub struct Drawn {
    pub name: &'static str,
    pub list: fn(&World, &Land) -> Vec<Instances>,
}
inventory::collect!(Drawn);

/// `system!(Stage: function)` registers a `System`.
#[macro_export]
macro_rules! system {
    ($stage:ident: $run:ident) => {
        $crate::inventory::submit!($crate::System { stage: $crate::Stage::$stage, name: stringify!($run), run: $run });
    };
}

/// `drawn!(function)` registers a `Drawn`.
#[macro_export]
macro_rules! drawn {
    ($list:ident) => {
        $crate::inventory::submit!($crate::Drawn { name: stringify!($list), list: $list });
    };
}

/// Gathers the copies that look alike, so that they are drawn at once.
pub fn batched(copies: impl IntoIterator<Item = (Appearance, Pose)>) -> Vec<Instances> {
    let mut batches = BTreeMap::new();
    for (appearance, pose) in copies {
        let (_, poses) = batches.entry(Key::of(&appearance)).or_insert((appearance, Vec::new()));
        poses.push(Bits(pose));
    }
    batches.into_values().map(|(appearance, poses)| Instances { appearance, poses: Poses::Listed(poses) }).collect()
}
