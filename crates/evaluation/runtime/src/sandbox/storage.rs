//! Users' components as components of hecs.
//!
//! hecs tells components apart by their Rust types. So there is a type for each slot that a declared component can be
//! given, in each of three lengths.

use hecs::{Archetype, Entity, EntityBuilder, World};
use talweg_shader::MAX_COMPONENTS;

struct Words<const SLOT: usize, const LEN: usize>([u32; LEN]);

/// What can be done with one of those types. A plane is one word of each entity of an archetype.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub add: fn(&mut EntityBuilder, &[u32]),
    pub remove: fn(&mut World, Entity),
    pub is_in: fn(&Archetype) -> bool,
    pub get: fn(&World, Entity) -> Option<Vec<u32>>,
    pub set: fn(&World, Entity, &[u32]),
    pub read_plane: fn(&Archetype, usize, &mut [u32]),
    pub write_plane: fn(&Archetype, usize, &[u32]),
}

impl Storage {
    const fn of<const SLOT: usize, const LEN: usize>() -> Self {
        Self {
            add: |builder, words| {
                _ = builder.add(Words::<SLOT, LEN>(std::array::from_fn(|at| words.get(at).copied().unwrap_or(0))))
            },
            remove: |world, entity| _ = world.remove_one::<Words<SLOT, LEN>>(entity),
            is_in: Archetype::has::<Words<SLOT, LEN>>,
            get: |world, entity| Some(world.get::<&Words<SLOT, LEN>>(entity).ok()?.0.to_vec()),
            set: |world, entity, words| {
                if let Ok(mut stored) = world.get::<&mut Words<SLOT, LEN>>(entity) {
                    stored.0[..words.len()].copy_from_slice(words);
                }
            },
            read_plane: |archetype, word, plane| {
                let Some(column) = archetype.get::<&Words<SLOT, LEN>>() else { return };
                for (to, from) in plane.iter_mut().zip(column.iter()) {
                    *to = from.0[word % LEN];
                }
            },
            write_plane: |archetype, word, plane| {
                let Some(mut column) = archetype.get::<&mut Words<SLOT, LEN>>() else { return };
                for (to, from) in column.iter_mut().zip(plane) {
                    to.0[word % LEN] = *from;
                }
            },
        }
    }

    pub fn of_slot(slot: usize, word_count: usize) -> Self {
        macro_rules! slots {
            ($($slot:literal)+) => { [$([Storage::of::<$slot, 2>(), Storage::of::<$slot, 4>(), Storage::of::<$slot, 16>()]),+] };
        }
        static ALL: [[Storage; 3]; MAX_COMPONENTS] =
            slots!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
        ALL[slot][usize::from(word_count > 2) + usize::from(word_count > 4)]
    }
}
