//! How operators and derived fields make themselves known, from any crate.

use std::hash::{Hash, Hasher};

#[doc(hidden)]
pub use inventory;
use talweg_core::schema::ComponentKind;
use talweg_core::{Diagnostic, Entity};
use talweg_fields::{Domain, FieldId, Grid};

use super::Planner;
use crate::{Access, Fields, Job, Operator, Result};

/// Adds the operators of an entity that has this component.
pub struct ForComponent {
    pub kind: &'static ComponentKind,
    pub plan: fn(&mut Planner, Entity) -> Result<(), Diagnostic>,
}
inventory::collect!(ForComponent);

/// Adds the operator of a built-in derived field, which every scene has.
pub struct ForEveryScene(pub fn(&mut Planner));
inventory::collect!(ForEveryScene);

/// A derived field that has no settings.
pub struct Formula {
    pub field: FieldId,
    pub access: Access,
    pub compute: fn(&Domain, &mut Fields, &Job) -> Result<Grid>,
}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.field.hash(state);
    }
}

impl Operator for Formula {
    fn access(&self) -> Access {
        self.access.clone().writing(self.field.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        (self.compute)(domain, fields, job).map(|grid| fields.write(self.field.clone(), grid))
    }
}

/// `Component => plan` has `plan(planner, entity, component)` called for each enabled entity with that component, to add
/// its operators. That is where files are loaded and masks are found.
#[macro_export]
macro_rules! operator {
    ($component:ty => $plan:expr) => {
        $crate::registry::inventory::submit!($crate::registry::ForComponent {
            kind: <$component as talweg_core::schema::Described>::KIND,
            plan: |planner, entity| {
                let component = planner.scene().get::<$component>(entity).unwrap_or_default();
                ($plan)(planner, entity, component)
            },
        });
    };
}

/// Declares a field as `fields!` does, or names one that has been, and then gives what it reads and the function that works it out.
#[macro_export]
macro_rules! derived_field {
    ($(#[doc = $doc:literal])+ $constant:ident as $name:literal, $unit:literal, $scale:expr; $access:expr => $compute:expr) => {
        talweg_fields::fields!($(#[doc = $doc])+ $constant as $name, $unit, $scale;);

        $crate::derived_field!($constant; $access => $compute);
    };
    ($constant:ident; $access:expr => $compute:expr) => {
        $crate::registry::inventory::submit!($crate::registry::ForEveryScene(|planner| {
            let formula = $crate::registry::Formula { field: $constant, access: $access, compute: $compute };
            planner.add_derived($constant.name(), formula);
        }));
    };
}
