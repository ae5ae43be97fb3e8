//! Accepting functions that return on every way through them, by WGSL's rules, though not in their last statement.
//!
//! naga ends each function that does not end in `return` with an empty one, and then refuses that for having no value.

use naga::{Arena, Block, Expression, Function, Handle, Module, Span, Statement};

use crate::link::{LOOP_GUARD, with_source_names};

/// The ways in which control can leave some statements, other than by a `return` with a value.
#[derive(Clone, Copy, Default)]
struct Exits {
    falls_through: bool,
    breaks: bool,
    continues: bool,
    returns_nothing: bool,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            falls_through: self.falls_through || other.falls_through,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns_nothing: self.returns_nothing || other.returns_nothing,
        }
    }
}

/// Gives a zero to each of naga's returns that cannot be reached, or only once the loop budget has run out.
pub fn complete_returns(module: &mut Module) {
    let is_guard =
        |function: &Function| function.name.as_deref().is_some_and(|name| with_source_names(name) == LOOP_GUARD);
    let guard = module.functions.iter().find(|(_, function)| is_guard(function)).map(|(handle, _)| handle);
    for (_, Function { result, expressions, body, .. }) in module.functions.iter_mut() {
        if let Some(result) = result
            && !exits_of(body, expressions, guard).returns_nothing
        {
            fill_returns(body, &mut || expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED));
        }
    }
}

fn exits_of(block: &Block, expressions: &Arena<Expression>, guard: Option<Handle<Function>>) -> Exits {
    let of = |inner: &Block| exits_of(inner, expressions, guard);
    let next = Exits { falls_through: true, ..Exits::default() };
    let mut all = Exits::default();
    for statement in block {
        let exits = match statement {
            Statement::Return { value } => Exits { returns_nothing: value.is_none(), ..Exits::default() },
            Statement::Break => Exits { breaks: true, ..Exits::default() },
            Statement::Continue => Exits { continues: true, ..Exits::default() },
            Statement::Block(inner) => of(inner),
            Statement::If { condition, accept, reject } => match expressions[*condition] {
                Expression::CallResult(function) if Some(function) == guard => next,
                _ => of(accept).or(of(reject)),
            },
            Statement::Switch { cases, .. } => {
                // naga gives each selector but the last of a clause an empty case that falls into the next.
                let bodies = cases.iter().filter(|case| !case.fall_through);
                let inner = bodies.fold(Exits::default(), |all, case| all.or(of(&case.body)));
                Exits { falls_through: inner.falls_through || inner.breaks, breaks: false, ..inner }
            }
            Statement::Loop { body, break_if, .. } => {
                let inner = of(body);
                let falls_through = inner.breaks || (break_if.is_some() && (inner.falls_through || inner.continues));
                Exits { falls_through, returns_nothing: inner.returns_nothing, ..Exits::default() }
            }
            _ => next,
        };
        all = Exits { falls_through: false, ..all }.or(exits);
        if !exits.falls_through {
            return all;
        }
    }
    all.or(next)
}

/// naga puts its returns only at the end of a block, or of the blocks that its last statement has.
fn fill_returns(block: &mut Block, zero: &mut impl FnMut() -> Handle<Expression>) {
    match block.last_mut() {
        Some(Statement::Return { value: value @ None }) => *value = Some(zero()),
        Some(Statement::Block(inner)) => fill_returns(inner, zero),
        Some(Statement::If { accept, reject, .. }) => {
            fill_returns(accept, zero);
            fill_returns(reject, zero);
        }
        Some(Statement::Switch { cases, .. }) => {
            for case in cases {
                fill_returns(&mut case.body, zero);
            }
        }
        _ => {}
    }
}
