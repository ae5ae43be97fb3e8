//! Moving entities with the floater or parent that carries them. Floaters themselves drift in `water/floaters.wgsl`,
//! since the current stays on the GPU.

use hecs::{Entity, World};
use talweg_core::{Tick, Transform};

use crate::components::{Carried, Place, Tracked};

pub fn follow_floaters(world: &mut World, tick: &mut Tick) {
    for (tracked, place) in world.query_mut::<(&Tracked, &mut Place)>() {
        let Some(pose) = tracked.0 else { continue };
        let transform =
            Transform { xz_meters: pose.xz_meters + tick.pan_meters, heading_radians: pose.heading_radians };
        *place = Place { transform, float_height_meters: Some(pose.height_meters) };
    }
}

pub fn follow_parents(world: &mut World, _: &mut Tick) {
    let mut children: Vec<_> =
        world.query_mut::<(Entity, &Carried)>().into_iter().map(|(child, &carried)| (child, carried)).collect();
    children.sort_by_key(|(_, carried)| carried.ancestor_count);
    let mut places = world.view_mut::<&mut Place>();
    for (child, Carried { parent, offset_meters, .. }) in children {
        if let [Some(place), Some(parent)] = places.get_disjoint_mut([child, parent]) {
            *place = Place { transform: parent.transform.moved_by(offset_meters), ..*parent };
        }
    }
}
