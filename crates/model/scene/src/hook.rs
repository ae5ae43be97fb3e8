//! Functions by which a component answers questions about its entity. They are declared beside the component.

use talweg_fields::Dims;

use crate::schema::ComponentKind;
use crate::{Edit, Entity, Outline, Scene, Transform};

/// A warning about a setting that is within its range, and yet does not suit the scene.
pub struct Advice {
    pub field: &'static str,
    pub message: String,
}

impl Advice {
    pub fn new(field: &'static str, message: impl Into<String>) -> Self {
        Self { field, message: message.into() }
    }
}

#[derive(Clone, Copy)]
pub enum Hook {
    /// Checks an entity's settings against the rest of the scene.
    Advises(fn(&Scene, Entity) -> Option<Advice>),
    /// Whether an eroding step makes land of its own, and so may come first in the stack.
    MakesLand(fn(&Scene, Entity) -> bool),
    /// The edit that a new grid calls for, if any.
    Refits(fn(&Scene, Entity, Dims) -> Option<Edit>),
    /// The ground that the entity covers, for the editor to draw and to pick it by.
    Covers(fn(&Scene, Entity) -> Option<Outline>),
    /// Takes an entity's nominal place, and gives where it really starts.
    StartsAt(fn(&Scene, Entity, Transform) -> Transform),
}

/// What `hook!` registers.
pub struct HookRegistration(pub &'static ComponentKind, pub Hook);
inventory::collect!(HookRegistration);

impl Hook {
    pub fn all_of(kind: &ComponentKind) -> impl Iterator<Item = Self> {
        inventory::iter::<HookRegistration>()
            .filter(move |registered| registered.0 == kind)
            .map(|registered| registered.1)
    }
}

/// `hook!(Component: Variant(function))` registers a `Hook`.
#[macro_export]
macro_rules! hook {
    ($component:ty: $variant:ident($function:expr)) => {
        $crate::schema::inventory::submit!($crate::HookRegistration(
            <$component as $crate::schema::Described>::KIND,
            $crate::Hook::$variant($function),
        ));
    };
}

/// A kind's function for one variant of `Hook`, if it has one: `hook_of!(kind, Advises)`.
#[macro_export]
macro_rules! hook_of {
    ($kind:expr, $variant:ident) => {
        $crate::Hook::all_of($kind).find_map(|hook| match hook {
            $crate::Hook::$variant(function) => Some(function),
            _ => None,
        })
    };
}
