//! Moving entities with the parent that carries them.

use hecs::{Entity, World};

use crate::components::{Carried, Place};
use crate::{Tick, system};

system!(Parents: follow_parents);

fn follow_parents(world: &mut World, _: &mut Tick) {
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
