//! How operators and derived fields make themselves known, from any crate.

use std::hash::{Hash, Hasher};

#[doc(hidden)]
pub use inventory;
use talweg_core::Diagnostic;
use talweg_fields::{Domain, FieldId, Grid};
use talweg_scene::Entity;
use talweg_scene::schema::ComponentKind;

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
        let grid = (self.compute)(domain, fields, job)?;
        fields.write(self.field.clone(), grid);
        Ok(())
    }
}

/// `operator!(Component => plan)` has `plan(planner, entity, component)` called for each enabled entity with that
/// component. `plan` loads files, finds masks and adds the entity's operators.
#[macro_export]
macro_rules! operator {
    ($component:ty => $plan:expr) => {
        $crate::registry::inventory::submit!($crate::registry::ForComponent {
            kind: <$component as talweg_scene::schema::Described>::KIND,
            plan: |planner, entity| {
                let component = planner.scene().get::<$component>(entity).unwrap_or_default();
                ($plan)(planner, entity, component)
            },
        });
    };
}

/// Registers a derived field, with what it reads and the function that computes it. The field is either declared
/// here, in the syntax of `fields!`, or named by an existing constant.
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
