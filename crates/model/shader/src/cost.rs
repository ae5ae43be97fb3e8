//! What a shader costs a driver to compile. Drivers inline every call and spell out every array, so a few lines can take
//! minutes or gigabytes, and a compiler cannot be stopped once it has begun.

use std::collections::{HashMap, HashSet};

use naga::{AddressSpace, Block, Expression, Function, Handle, MathFunction, Module, Span, Statement, TypeInner};

/// The most scalars that one array or struct may hold.
const MAX_NUMBERS: u32 = 1 << 18;

pub struct Budget {
    operations: u64,
    /// What each number of a long array counts for, if the array is indexed at run time.
    operations_per_indexed_number: u64,
    driver: &'static str,
}

/// The budget on every driver. A graphics card's driver keeps an array in memory, so indexing one is cheap.
pub const ANY_DRIVER: Budget = Budget { operations: 2_000_000, operations_per_indexed_number: 1, driver: "" };
/// The budget on a software driver: about half a minute of compiling for Mesa 22's lavapipe.
pub const SOFTWARE_DRIVER: Budget =
    Budget { operations: 120_000, operations_per_indexed_number: 160, driver: " on a software driver" };

/// An array up to this long is picked from with a few comparisons.
const SHORT_ARRAY_NUMBERS: u64 = 32;
/// The cost of `sin`, `exp` and the like, which a software driver writes out as polynomials.
const OPERATIONS_PER_TRANSCENDENTAL: u64 = 30;

/// A limit that a shader exceeds, and where in the linked text it does so.
pub struct Excess {
    pub span: Span,
    pub cause: String,
}

/// Finds a value that is too large to hold, even if it is all zeros.
pub fn check_sizes(module: &Module) -> Result<(), Excess> {
    let constants = module.constants.iter().map(|(handle, constant)| (constant.ty, module.constants.get_span(handle)));
    let globals =
        module.global_variables.iter().map(|(handle, global)| (global.ty, module.global_variables.get_span(handle)));
    let in_functions = module.functions.iter().flat_map(|(_, function)| {
        let Function { local_variables: locals, expressions, .. } = function;
        let made = expressions.iter().filter_map(|(handle, expression)| match *expression {
            Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => Some((ty, expressions.get_span(handle))),
            _ => None,
        });
        locals.iter().map(|(handle, local)| (local.ty, locals.get_span(handle))).chain(made)
    });
    for (ty, span) in constants.chain(globals).chain(in_functions) {
        let numbers = numbers_in(&module.types[ty].inner, module);
        if numbers > u64::from(MAX_NUMBERS) {
            let cause = format!("this holds {numbers} numbers, and the limit is {MAX_NUMBERS}; use a texture");
            return Err(Excess { span, cause });
        }
    }
    Ok(())
}

fn numbers_in(ty: &TypeInner, module: &Module) -> u64 {
    ty.try_size(module.to_ctx()).map_or(u64::MAX, |bytes| u64::from(bytes) / 4)
}

#[derive(Clone, Default)]
struct Cost {
    /// The function's operations, with its calls inlined.
    operations: u64,
    /// A bound on one loop iteration: the operations of the largest function with a loop, among this one and its
    /// callees.
    per_iteration: u64,
    callees: Vec<Handle<Function>>,
    /// The scalar count and span of the longest array that the function itself indexes.
    longest_array: (u64, Span),
    /// The cost of each global variable that the function indexes. Each is set up once, however often it is indexed.
    globals: HashMap<Handle<naga::GlobalVariable>, u64>,
}

impl Cost {
    fn total(&self) -> u64 {
        self.globals.values().fold(self.operations, |sum, &global| sum.saturating_add(global))
    }
}

/// An upper bound on what one thread does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operations {
    /// The operations with each loop run for one iteration.
    pub once: u64,
    /// The operations that each further loop iteration can add.
    pub each_iteration: u64,
}

impl Operations {
    pub fn max(self, other: Self) -> Self {
        Self { once: self.once.max(other.once), each_iteration: self.each_iteration.max(other.each_iteration) }
    }
}

/// Counts the operations of the function `root`. Past the budget, the error blames the innermost function that exceeds
/// it, or the array that is the cause.
pub fn check_operations(
    module: &Module,
    info: &naga::valid::ModuleInfo,
    root: &str,
    budget: &Budget,
) -> Result<Operations, Excess> {
    // naga puts every function after those that it calls.
    let mut costs: Vec<Cost> = Vec::new();
    for (handle, function) in module.functions.iter() {
        let mut cost = cost_without_callees(module, function, &info[handle], budget);
        for callee in cost.callees.iter().map(|callee| &costs[callee.index()]) {
            cost.operations = cost.operations.saturating_add(callee.operations);
            cost.globals.extend(&callee.globals);
            cost.per_iteration = cost.per_iteration.max(callee.per_iteration);
        }
        if has_loop(&function.body) {
            cost.per_iteration = cost.operations;
        }
        costs.push(cost);
    }
    let is_over = |handle: &Handle<Function>| costs[handle.index()].total() > budget.operations;
    let root =
        module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(root)).map(|(handle, _)| handle);
    let descend = |handle: &Handle<Function>| costs[handle.index()].callees.iter().copied().find(is_over);
    let Some(culprit) = std::iter::successors(root.filter(is_over), descend).last() else {
        let Some(root) = root else { return Ok(Operations::default()) };
        let cost = &costs[root.index()];
        return Ok(Operations { once: cost.total(), each_iteration: cost.per_iteration });
    };

    let cost = &costs[culprit.index()];
    let Budget { operations: limit, driver, .. } = budget;
    let verdict = format!("comes to {} operations, and the limit{driver} is {limit}", cost.total());
    let (numbers, span) = cost.longest_array;
    if 4 * numbers * budget.operations_per_indexed_number > *limit {
        let cause = format!(
            "this array of {numbers} numbers is indexed at run time, so its function {verdict}; use a hash or a texture"
        );
        return Err(Excess { span, cause });
    }
    let cause = format!(
        "with every call and array written out, this function {verdict}; repeat work with a loop, and not with calls"
    );
    Err(Excess { span: module.functions.get_span(culprit), cause })
}

fn cost_without_callees(
    module: &Module,
    function: &Function,
    info: &naga::valid::FunctionInfo,
    budget: &Budget,
) -> Cost {
    use MathFunction::{Acos, Asin, Atan, Atan2, Cos, Cosh, Exp, Log, Pow, Sin, Sinh, Tan, Tanh};
    let mut cost = Cost::default();
    let mut indexed_locals = HashSet::new();
    add_callees(&function.body, &mut cost.callees);
    cost.operations = cost.callees.len() as u64;
    for (handle, expression) in function.expressions.iter() {
        cost.operations += match *expression {
            Expression::Math {
                fun: Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Exp | Log | Pow,
                ..
            } => OPERATIONS_PER_TRANSCENDENTAL,
            _ => 1,
        };
        let Expression::Access { base, .. } = *expression else { continue };
        let indexed = match info[base].ty.inner_with(&module.types) {
            &TypeInner::Pointer { base, space: AddressSpace::Function | AddressSpace::Private } => {
                &module.types[base].inner
            }
            TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } => continue,
            by_value => by_value,
        };
        let numbers = numbers_in(indexed, module);
        let weight = if numbers > SHORT_ARRAY_NUMBERS { numbers * budget.operations_per_indexed_number } else { 0 };
        match function.expressions[variable_of(function, base)] {
            Expression::GlobalVariable(global) => {
                let heaviest = cost.globals.entry(global).or_insert(weight);
                *heaviest = weight.max(*heaviest);
            }
            Expression::LocalVariable(local) if !indexed_locals.insert(local) => {}
            _ => cost.operations += weight,
        }
        if numbers > cost.longest_array.0 {
            cost.longest_array = (numbers, function.expressions.get_span(handle));
        }
    }
    cost
}

/// What a chain of indices and members starts from.
fn variable_of(function: &Function, expression: Handle<Expression>) -> Handle<Expression> {
    match function.expressions[expression] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => variable_of(function, base),
        _ => expression,
    }
}

fn has_loop(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Loop { .. } => true,
        Statement::Block(inner) => has_loop(inner),
        Statement::If { accept, reject, .. } => has_loop(accept) || has_loop(reject),
        Statement::Switch { cases, .. } => cases.iter().any(|case| has_loop(&case.body)),
        _ => false,
    })
}

/// Adds the functions that `block` calls to `callees`, once for each call.
pub(crate) fn add_callees(block: &Block, callees: &mut Vec<Handle<Function>>) {
    visit_calls(block, &mut |function, _| callees.push(function));
}

/// Calls `visit` with the function and arguments of each call in `block`.
pub(crate) fn visit_calls(block: &Block, visit: &mut impl FnMut(Handle<Function>, &[Handle<Expression>])) {
    for statement in block {
        match statement {
            Statement::Call { function, arguments, .. } => visit(*function, arguments),
            Statement::Block(inner) => visit_calls(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                visit_calls(first, visit);
                visit_calls(second, visit);
            }
            Statement::Switch { cases, .. } => {
                for case in cases {
                    visit_calls(&case.body, visit);
                }
            }
            _ => {}
        }
    }
}
