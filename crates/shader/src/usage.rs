//! What a user's shader reads, from naga's IR. Only code that its function can reach counts, the library's included.

use std::collections::{BTreeSet, HashSet};

use naga::{Expression, TypeInner};

use crate::Program;
use crate::cost::add_callees;
use crate::link::linked_name;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Of its input: a `Point`, `Surface` or `WaterPoint`.
    members: BTreeSet<String>,
    pub calls_probe: bool,
    pub calls_below_at: bool,
}

impl Usage {
    /// `root` is the linked name of the function, and `prelude` the number of that module.
    pub(crate) fn of(Program { module, info }: &Program, root: &str, prelude: usize) -> Self {
        let named = |name: &str| module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name));
        let Some((root, function)) = named(root) else { return Self::default() };
        let input = &module.types[function.arguments[0].ty].inner;
        let TypeInner::Struct { members: declared, .. } = input else { return Self::default() };

        let (mut reached, mut pending, mut members) = (HashSet::new(), vec![root], BTreeSet::new());
        while let Some(handle) = pending.pop() {
            if !reached.insert(handle) {
                continue;
            }
            add_callees(&module.functions[handle].body, &mut pending);
            for (_, expression) in module.functions[handle].expressions.iter() {
                let Expression::AccessIndex { base, index } = *expression else { continue };
                // Going by type finds the input wherever it has been passed or stored.
                let indexed = match info[handle][base].ty.inner_with(&module.types) {
                    TypeInner::Pointer { base, .. } => &module.types[*base].inner,
                    by_value => by_value,
                };
                if indexed == input {
                    members.extend(declared[index as usize].name.clone());
                }
            }
        }
        let calls = |name| named(&linked_name(name, prelude)).is_some_and(|(handle, _)| reached.contains(&handle));
        Self { members, calls_probe: calls("probe"), calls_below_at: calls("below_at") }
    }

    pub fn reads_any(&self, members: &[&str]) -> bool {
        members.iter().any(|member| self.members.contains(*member))
    }
}
