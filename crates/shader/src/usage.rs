//! What a user's shader reads, from naga's IR. Only code that its function can reach counts, the library's included.

use std::collections::{BTreeSet, HashSet};

use naga::{Expression, TypeInner};

use crate::Program;
use crate::cost::add_callees;
use crate::link::{linked_name, with_own_names};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Of its input: a `Point`, a `Surface` and so on.
    members: BTreeSet<String>,
    /// The functions of the contract.
    calls: BTreeSet<String>,
}

impl Usage {
    /// `roots` are the linked names of the functions that the engine calls, and `contract` the numbers of its modules.
    pub(crate) fn of(Program { module, info }: &Program, roots: &[String], contract: &[usize]) -> Self {
        let is_root = |function: &naga::Function| function.name.as_ref().is_some_and(|name| roots.contains(name));
        let mut pending: Vec<_> =
            module.functions.iter().filter(|(_, function)| is_root(function)).map(|(handle, _)| handle).collect();
        let input = pending.first().and_then(|&root| module.functions[root].arguments.last());
        let Some(input @ TypeInner::Struct { members: declared, .. }) =
            input.map(|input| &module.types[input.ty].inner)
        else {
            return Self::default();
        };

        let (mut reached, mut usage) = (HashSet::new(), Self::default());
        while let Some(handle) = pending.pop() {
            if !reached.insert(handle) {
                continue;
            }
            let function = &module.functions[handle];
            add_callees(&function.body, &mut pending);
            let linked = function.name.as_deref().unwrap_or_default();
            let name = with_own_names(linked);
            usage.calls.extend(contract.iter().any(|&index| linked_name(&name, index) == linked).then_some(name));
            for (_, expression) in function.expressions.iter() {
                let Expression::AccessIndex { base, index } = *expression else { continue };
                // Going by type finds the input wherever it has been passed or stored.
                let indexed = match info[handle][base].ty.inner_with(&module.types) {
                    TypeInner::Pointer { base, .. } => &module.types[*base].inner,
                    by_value => by_value,
                };
                if indexed == input {
                    usage.members.extend(declared[index as usize].name.clone());
                }
            }
        }
        usage
    }

    pub fn calls(&self, function: &str) -> bool {
        self.calls.contains(function)
    }

    pub fn reads_any(&self, members: &[&str]) -> bool {
        members.iter().any(|member| self.members.contains(*member))
    }
}
