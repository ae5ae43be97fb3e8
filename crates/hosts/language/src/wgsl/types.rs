//! Working out a type, as far as is needed to know its members.

use std::ops::Range;
use std::sync::Arc;

use super::shader::{Shader, Symbol};
use super::source::{MAX_DEPTH, Source};
use crate::{Home, Kind};

/// No one question looks at more expressions than this, however the locals are made from each other.
const MAX_VISITS: usize = 4000;

#[derive(Clone)]
pub enum Type {
    Struct(Symbol),
    /// A vector with this many components. A scalar has one.
    Vector(usize),
    /// An array or a matrix.
    Indexed(Box<Self>),
}

impl Type {
    fn width(&self) -> usize {
        if let Self::Vector(parts) = self { *parts } else { 0 }
    }
}

pub struct TypeResolver<'s, 'a> {
    shader: &'s mut Shader<'a>,
    depth: usize,
    visits: usize,
}

impl<'s, 'a> TypeResolver<'s, 'a> {
    pub fn new(shader: &'s mut Shader<'a>) -> Self {
        Self { shader, depth: 0, visits: 0 }
    }

    /// Runs `work` one level deeper, or returns `None` once the limit on depth or on visits is reached.
    fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Option<Type>) -> Option<Type> {
        self.depth += 1;
        self.visits += 1;
        let is_within_limits = self.depth < 2 * MAX_DEPTH && self.visits < MAX_VISITS;
        let found = if is_within_limits { work(self) } else { None };
        self.depth -= 1;
        found
    }

    /// Resolves the type that `tokens` spell.
    fn named(&mut self, source: &Arc<Source>, tokens: Range<usize>) -> Option<Type> {
        let last = tokens.clone().find(|&at| source.is_name(at) && source.word(at + 1) != "::")?;
        let name = source.word(last);
        let digit = |at: usize| source.word(last).get(at..=at)?.parse().ok().filter(|parts| (2..=4).contains(parts));
        self.deeper(|resolver| {
            let symbol = resolver.shader.meaning(source, last).and_then(|meaning| meaning.symbol());
            match symbol.filter(|symbol| symbol.source.home != Home::Language) {
                Some(symbol) if symbol.declared.kind != Kind::Type => None,
                Some(symbol) if symbol.declared.ty.is_empty() => Some(Type::Struct(symbol)),
                Some(alias) => resolver.named(&alias.source, alias.declared.ty),
                None => match name {
                    "array" => Some(Type::Indexed(resolver.named(source, last + 2..tokens.end)?.into())),
                    "ptr" => resolver.named(source, last + 4..tokens.end),
                    _ if name.starts_with("vec") => digit(3).map(Type::Vector),
                    _ if name.starts_with("mat") => Some(Type::Indexed(Type::Vector(digit(5)?).into())),
                    _ => matches!(name, "f32" | "i32" | "u32" | "bool").then_some(Type::Vector(1)),
                },
            }
        })
    }

    fn of_symbol(&mut self, Symbol { source, declared }: Symbol) -> Option<Type> {
        if !declared.ty.is_empty() {
            self.named(&source, declared.ty)
        } else if declared.kind == Kind::Function {
            None
        } else {
            self.of_expression(&source, declared.value)
        }
    }

    /// The type of an expression's widest operand, which is what arithmetic on vectors and scalars gives.
    /// A list of arguments counts as one expression.
    fn of_expression(&mut self, source: &Arc<Source>, tokens: Range<usize>) -> Option<Type> {
        let mut end = tokens.end;
        let mut widest = None::<Type>;
        while end > tokens.start {
            let start = start_of_operand(source, end).max(tokens.start);
            let operand = if start < end { self.of_operand(source, end) } else { None };
            widest = operand.into_iter().chain(widest).max_by_key(Type::width);
            end = start.min(end - 1);
        }
        widest
    }

    /// The type of the name, call, element or member that ends before token `end`.
    pub fn of_operand(&mut self, source: &Arc<Source>, end: usize) -> Option<Type> {
        let last = end.checked_sub(1)?;
        self.deeper(|resolver| match source.word(last) {
            "]" => match resolver.of_operand(source, source.opener_of(last)?)? {
                Type::Indexed(element) => Some(*element),
                _ => Some(Type::Vector(1)),
            },
            ")" => {
                let open = source.opener_of(last)?;
                let callee = start_of_callee(source, open)..open;
                let function = if source.is_name(open.wrapping_sub(1)) {
                    resolver.shader.meaning(source, open - 1).and_then(|meaning| meaning.symbol())
                } else {
                    None
                };
                match function.filter(|symbol| symbol.declared.kind == Kind::Function) {
                    Some(symbol)
                        if symbol.source.home != Home::Language
                            || symbol.source.word(symbol.declared.ty.start) != "T" =>
                    {
                        resolver.of_symbol(symbol)
                    }
                    None if !callee.is_empty() => resolver.named(source, callee),
                    _ => resolver.of_expression(source, open + 1..last),
                }
            }
            name if source.before(last, 1) == "." => match resolver.of_operand(source, last - 1)? {
                Type::Struct(symbol) => resolver.of_symbol(symbol.members().find(|member| member.name() == name)?),
                _ => Some(Type::Vector(name.len().min(4))),
            },
            _ if source.is_name(last) => {
                let symbol = resolver.shader.meaning(source, last)?.symbol()?;
                resolver.of_symbol(symbol)
            }
            _ => None,
        })
    }
}

/// Where the name before an opening bracket starts, with its path and template. With no name, returns `open`.
fn start_of_callee(source: &Source, open: usize) -> usize {
    let is_template = |&at: &usize| {
        source.word(at + 1) == "<"
            && ["vec", "mat", "array", "bitcast"].iter().any(|stem| source.word(at).starts_with(stem))
    };
    let mut start = match source.before(open, 1) {
        ">" => (open.saturating_sub(MAX_DEPTH)..open).rfind(is_template).unwrap_or(open),
        word => open - usize::from(source.is_name(open.wrapping_sub(1)) && !["return", "if", "while"].contains(&word)),
    };
    while start < open && source.before(start, 1) == "::" {
        start = start.saturating_sub(2);
    }
    start
}

/// Where the operand that ends before token `end` starts. Returns `end` if no operand ends there.
fn start_of_operand(source: &Source, mut end: usize) -> usize {
    loop {
        let start = match source.before(end, 1) {
            "]" if let Some(open) = source.opener_of(end - 1) => {
                end = open;
                continue;
            }
            ")" => return source.opener_of(end - 1).map_or(end, |open| start_of_callee(source, open)),
            _ => start_of_callee(source, end),
        };
        if start == end || source.before(start, 1) != "." {
            return start;
        }
        end = start - 1;
    }
}
