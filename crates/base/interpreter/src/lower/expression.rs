//! Expressions.

use naga::{Expression, Handle, Literal, RelationalFunction, TypeInner};

use super::pointer::Pointer;
use super::types::{Layout, kind_of};
use super::{Call, Lowering, Result, Scalars, Value, unsupported};
use crate::code::Id;
use crate::operations::Binary;

impl<'m> Lowering<'m> {
    /// An expression's value as of its `Emit`. Constants and names have no such statement.
    pub(super) fn value(&mut self, call: &mut Call<'m>, handle: Handle<Expression>) -> Result<Value> {
        if let Some(value) = &call.values[handle.index()] {
            return Ok(value.clone());
        }
        let value = self.evaluate(call, handle)?;
        Ok(call.values[handle.index()].insert(value).clone())
    }

    pub(super) fn scalars(&mut self, call: &mut Call<'m>, handle: Handle<Expression>) -> Result<Scalars> {
        match self.value(call, handle)? {
            Value::Scalars(scalars) => Ok(scalars),
            _ => unreachable!("naga has checked the type"),
        }
    }

    pub(super) fn pointer(&mut self, call: &mut Call<'m>, handle: Handle<Expression>) -> Result<Pointer> {
        match self.value(call, handle)? {
            Value::Pointer(pointer) => Ok(pointer),
            _ => unreachable!("naga has checked the type"),
        }
    }

    pub(super) fn evaluate(&mut self, call: &mut Call<'m>, handle: Handle<Expression>) -> Result<Value> {
        let scalars = match call.function.expressions[handle] {
            Expression::FunctionArgument(index) => return Ok(call.arguments[index as usize].clone()),
            Expression::LocalVariable(local) => return Ok(Value::Pointer(call.locals[local.index()].clone())),
            // A variable that is named and never used has no value, and needs none.
            Expression::GlobalVariable(global) => match &self.globals[global.index()] {
                Some(value) => return Ok(value.clone()),
                None => [].into(),
            },
            Expression::Access { base, index } => {
                let index = self.scalars(call, index)?[0];
                return self.access(call, handle, base, index);
            }
            Expression::AccessIndex { base, index } => {
                let index = self.code.constant(index);
                return self.access(call, handle, base, index);
            }
            Expression::Load { pointer } => {
                let source = self.pointer(call, pointer)?;
                self.load(&source, self.type_of(call, handle))?
            }
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.scalars(call, part));
                parts.collect::<Result<Vec<_>>>()?.concat().into()
            }
            Expression::Splat { size, value } => vec![self.scalars(call, value)?[0]; size as usize].into(),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.scalars(call, vector)?;
                pattern[..size as usize].iter().map(|&component| vector[component as usize]).collect()
            }
            Expression::Unary { op, expr } => {
                let operand = self.scalars(call, expr)?;
                self.unary_operator(op, kind_of(self.type_of(call, expr)), &operand)
            }
            Expression::Binary { op, left, right } => {
                let operands = [self.scalars(call, left)?, self.scalars(call, right)?];
                self.binary_operator(op, [left, right].map(|side| self.type_of(call, side)), &operands[0], &operands[1])
            }
            Expression::Select { condition, accept, reject } => {
                let masks = self.scalars(call, condition)?;
                let accepted = self.scalars(call, accept)?;
                let rejected = self.scalars(call, reject)?;
                self.componentwise([&masks, &accepted, &rejected], |code, [mask, a, b]| code.select(mask, a, b))
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let operation = if fun == RelationalFunction::All { Binary::And } else { Binary::Or };
                let masks = self.scalars(call, argument)?;
                [self.reduce(operation, &masks)].into()
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments = arguments.map(|argument| self.scalars(call, argument)).collect::<Result<Vec<_>>>()?;
                self.builtin(fun, self.type_of(call, arg), &arguments)?
            }
            Expression::As { expr, kind, convert } => {
                let operand = self.scalars(call, expr)?;
                let from = kind_of(self.type_of(call, expr));
                if convert.is_some() { self.convert(&operand, from, kind) } else { self.bitcast(&operand, from, kind) }
            }
            Expression::ImageLoad { image, coordinate, level, .. } => {
                let texture = self.value(call, image)?;
                let coordinate = self.scalars(call, coordinate)?;
                let level = self.level(call, level)?;
                self.load_texel(&texture, &coordinate, level)?
            }
            Expression::ImageQuery { image, query: naga::ImageQuery::Size { level } } => {
                let texture = self.value(call, image)?;
                let level = self.level(call, level)?;
                self.texture_size(&texture, level)?.into()
            }
            Expression::ImageQuery { image, query: naga::ImageQuery::NumLevels } => {
                let texture = self.value(call, image)?;
                [self.mip_levels(&texture)?].into()
            }
            ref other => self.leaf(other)?,
        };
        self.add_work(scalars.len())?;
        Ok(Value::Scalars(scalars))
    }

    fn level(&mut self, call: &mut Call<'m>, level: Option<Handle<Expression>>) -> Result<Id> {
        level.map_or(Ok(Id::ZERO), |level| Ok(self.scalars(call, level)?[0]))
    }

    fn access(
        &mut self,
        call: &mut Call<'m>,
        part: Handle<Expression>,
        base: Handle<Expression>,
        index: Id,
    ) -> Result<Value> {
        let ty: &TypeInner = self.type_of(call, base);
        let whole = match self.value(call, base)? {
            Value::Pointer(pointer) => return Ok(Value::Pointer(self.part(pointer, &self.pointee(ty), index))),
            Value::Scalars(whole) if !whole.is_empty() => whole,
            other => return Ok(other),
        };
        let len = self.len_of_inner(self.type_of(call, part));
        if let Some(index) = self.code.word_of(index) {
            return Ok(Value::Scalars(whole[self.offset_in(ty, index as usize, Layout::Packed)..][..len].into()));
        }
        self.add_work(whole.len())?;
        let within = self.code.with(Binary::MinU, index, (whole.len() / len) as u32 - 1);
        let scalar = |offset: usize| {
            let choices: Vec<_> = whole[offset..].iter().step_by(len).copied().collect();
            self.code.choose(&choices, within)
        };
        Ok(Value::Scalars((0..len).map(scalar).collect()))
    }

    /// One of the module's own expressions, which naga has folded.
    pub(super) fn constant_expression(&mut self, handle: Handle<Expression>) -> Result<Scalars> {
        if let Some(scalars) = self.constants.get(&handle) {
            return Ok(scalars.clone());
        }
        let scalars: Scalars = match self.module.global_expressions[handle] {
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.constant_expression(part));
                parts.collect::<Result<Vec<_>>>()?.concat().into()
            }
            Expression::Splat { size, value } => vec![self.constant_expression(value)?[0]; size as usize].into(),
            ref other => self.leaf(other)?,
        };
        self.constants.insert(handle, scalars.clone());
        Ok(scalars)
    }

    /// An expression that has no operands in its own arena.
    fn leaf(&mut self, expression: &Expression) -> Result<Scalars> {
        Ok(match *expression {
            Expression::Literal(Literal::F32(value)) => [self.code.constant(value)].into(),
            Expression::Literal(Literal::I32(value)) => [self.code.constant(value)].into(),
            Expression::Literal(Literal::U32(value)) => [self.code.constant(value)].into(),
            Expression::Literal(Literal::Bool(value)) => [self.code.constant(value)].into(),
            Expression::Constant(constant) => self.constant_expression(self.module.constants[constant].init)?,
            Expression::ZeroValue(ty) => vec![Id::ZERO; self.len_of(ty)].into(),
            ref other => return unsupported(other),
        })
    }
}
