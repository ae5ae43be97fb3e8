//! Variables that the engine fills in, as their hints ask.

use talweg_core::Diagnostic;

use crate::hints::Hint;

pub struct Given {
    /// The variable's linked name.
    pub variable: String,
    pub hint: Hint,
    /// Where the hint is written.
    pub site: Diagnostic,
}

impl Given {
    pub fn ty(&self, module: &naga::Module) -> Option<naga::Handle<naga::Type>> {
        let mut variables = module.global_variables.iter().map(|(_, variable)| variable);
        variables.find(|variable| variable.name.as_ref() == Some(&self.variable)).map(|variable| variable.ty)
    }
}
