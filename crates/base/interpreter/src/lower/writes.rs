//! Which variables a block may write, so that a loop knows what to carry from one iteration to the next.

use naga::{Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Written {
    pub globals: FxHashSet<Handle<GlobalVariable>>,
    pub locals: FxHashSet<Handle<LocalVariable>>,
    /// The arguments that are pointers to what is written.
    pub arguments: FxHashSet<u32>,
    pub returns: bool,
}

pub struct Writes<'m> {
    module: &'m Module,
    of_functions: FxHashMap<Handle<Function>, Written>,
}

impl<'m> Writes<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, of_functions: FxHashMap::default() }
    }

    pub fn of_block(&mut self, function: &Function, block: &Block) -> Written {
        let mut written = Written::default();
        self.add(function, block, &mut written);
        written
    }

    pub fn add(&mut self, function: &Function, block: &Block, written: &mut Written) {
        for statement in block {
            match statement {
                Statement::Block(inner) => self.add(function, inner, written),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.add(function, first, written);
                    self.add(function, second, written);
                }
                Statement::Switch { cases, .. } => {
                    for case in cases {
                        self.add(function, &case.body, written);
                    }
                }
                Statement::Return { .. } => written.returns = true,
                Statement::Store { pointer, .. } => written.add_variable_of(function, *pointer),
                Statement::Call { function: callee, arguments, .. } => {
                    let by_callee = self.of_function(*callee);
                    written.globals.extend(&by_callee.globals);
                    for &index in &by_callee.arguments {
                        written.add_variable_of(function, arguments[index as usize]);
                    }
                }
                _ => {}
            }
        }
    }

    fn of_function(&mut self, handle: Handle<Function>) -> &Written {
        if !self.of_functions.contains_key(&handle) {
            let function = &self.module.functions[handle];
            let written = self.of_block(function, &function.body);
            self.of_functions.insert(handle, written);
        }
        &self.of_functions[&handle]
    }
}

impl Written {
    fn add_variable_of(&mut self, function: &Function, pointer: Handle<Expression>) {
        match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                self.add_variable_of(function, base);
            }
            Expression::GlobalVariable(global) => _ = self.globals.insert(global),
            Expression::LocalVariable(local) => _ = self.locals.insert(local),
            Expression::FunctionArgument(index) => _ = self.arguments.insert(index),
            _ => {}
        }
    }
}
