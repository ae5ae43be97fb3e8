//! Statements. A jump takes its lanes out of the mask, and the construct that it leaves puts them back.
//!
//! Whenever a statement is reached, the mask is that of the latest region. So a store to a variable needs no mask.

use naga::{Block, Expression, Handle, Statement, SwitchCase, SwitchValue};

use super::{Call, Lowering, Result, Value, unsupported};
use crate::code::{Id, Node};
use crate::operations::Binary;

/// Loops are unrolled only while the shader is smaller than this, and each for no more than these iterations.
const MOST_WORK_TO_UNROLL: usize = 100_000;
const MOST_UNROLLED_ITERATIONS: usize = 64;

#[derive(Clone, Copy)]
struct Loop<'m> {
    body: &'m Block,
    continuing: &'m Block,
    break_if: Option<Handle<Expression>>,
}

impl<'m> Lowering<'m> {
    pub(super) fn block(&mut self, call: &mut Call<'m>, block: &'m Block) -> Result<()> {
        let region_count = self.regions.len();
        let mut mask = self.mask;
        for statement in block {
            if !self.narrow(mask, self.mask) {
                break;
            }
            mask = self.mask;
            self.statement(call, statement)?;
        }
        self.close_regions_to(region_count);
        Ok(())
    }

    fn statement(&mut self, call: &mut Call<'m>, statement: &'m Statement) -> Result<()> {
        self.add_work(1)?;
        match *statement {
            Statement::Emit(ref expressions) => {
                for handle in expressions.clone() {
                    call.values[handle.index()] = Some(self.evaluate(call, handle)?);
                }
            }
            Statement::Block(ref block) => self.block(call, block)?,
            Statement::If { condition, ref accept, ref reject } => self.branch(call, condition, [accept, reject])?,
            Statement::Switch { selector, ref cases } => self.switch(call, selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(call, Loop { body, continuing, break_if })?
            }
            Statement::Break => self.jump(call.break_cells.last().copied()),
            Statement::Continue => self.jump(call.continue_cells.last().copied()),
            Statement::Return { value } => {
                if let Some(value) = value {
                    for (offset, &scalar) in self.scalars(call, value)?.iter().enumerate() {
                        self.set_cell(call.return_cell + 1 + offset, scalar);
                    }
                }
                self.jump(Some(call.return_cell));
            }
            Statement::Store { pointer, value } => {
                let scalars = self.scalars(call, value)?;
                let target = self.pointer(call, pointer)?;
                self.store(&target, &self.pointee(self.type_of(call, pointer)), &scalars)?;
            }
            Statement::Atomic { pointer, ref fun, value, result } => {
                let operand = self.scalars(call, value)?[0];
                let target = self.pointer(call, pointer)?;
                let before = self.atomic(&target, fun, operand)?;
                if let Some(result) = result {
                    call.values[result.index()] = Some(Value::Scalars([before].into()));
                }
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.value(call, argument)).collect::<Result<_>>()?;
                let scalars = self.call(&self.module.functions[function], &self.info[function], arguments)?;
                if let Some(result) = result {
                    call.values[result.index()] = Some(Value::Scalars(scalars));
                }
            }
            // Invocations share nothing that a barrier could order.
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => {}
            ref other => return unsupported(other),
        }
        Ok(())
    }

    fn jump(&mut self, cell: Option<usize>) {
        self.set_cell(cell.expect("naga has checked that the jump has a target"), Id::TRUE);
        self.mask = Id::FALSE;
    }

    fn branch(&mut self, call: &mut Call<'m>, condition: Handle<Expression>, blocks: [&'m Block; 2]) -> Result<()> {
        let condition = self.scalars(call, condition)?[0];
        if let Some(word) = self.code.word_of(condition) {
            return self.block(call, blocks[usize::from(word == 0)]);
        }
        let masks = [Binary::And, Binary::AndNot].map(|operation| self.code.binary(operation, self.mask, condition));
        self.alternatives(call, masks.into_iter().zip(blocks).collect())
    }

    /// Runs each block for its own lanes. No lane is in two of the masks, and each is in one.
    fn alternatives(&mut self, call: &mut Call<'m>, ways: Vec<(Id, &'m Block)>) -> Result<()> {
        let mask_before = self.mask;
        let mut outcomes = Vec::new();
        let mut has_jumped = false;
        for (mask, block) in ways.into_iter().filter(|(mask, _)| *mask != Id::FALSE) {
            self.open_region(mask);
            self.block(call, block)?;
            has_jumped |= self.mask != mask;
            outcomes.push(self.close_region());
        }
        let mut remaining = Id::FALSE;
        for outcome in &outcomes {
            self.merge(outcome);
            remaining = self.code.binary(Binary::Or, remaining, outcome.remaining);
        }
        self.mask = if has_jumped { remaining } else { mask_before };
        Ok(())
    }

    fn switch(&mut self, call: &mut Call<'m>, selector: Handle<Expression>, cases: &'m [SwitchCase]) -> Result<()> {
        let selector = self.scalars(call, selector)?[0];
        let mask_before = self.mask;
        let mut matches_of = |case: &SwitchCase| match case.value {
            SwitchValue::I32(value) => Some(self.code.with(Binary::EqualI, selector, value)),
            SwitchValue::U32(value) => Some(self.code.with(Binary::EqualI, selector, value)),
            SwitchValue::Default => None,
        };
        let matches: Vec<_> = cases.iter().map(&mut matches_of).collect();
        let mut unmatched = Id::TRUE;
        for &is_match in matches.iter().flatten() {
            unmatched = self.code.binary(Binary::AndNot, unmatched, is_match);
        }
        // In WGSL only an empty case falls through, to share the next one's body.
        let mut ways = Vec::new();
        let mut condition = Id::FALSE;
        for (case, is_match) in cases.iter().zip(matches) {
            condition = self.code.binary(Binary::Or, condition, is_match.unwrap_or(unmatched));
            if !case.fall_through {
                ways.push((self.code.binary(Binary::And, mask_before, condition), &case.body));
                condition = Id::FALSE;
            }
        }

        let break_cell = self.new_cells(&[Id::FALSE]);
        call.break_cells.push(break_cell);
        ways.retain(|(mask, _)| *mask != Id::FALSE);
        match ways[..] {
            [(_, block)] => self.block(call, block)?,
            _ => self.alternatives(call, ways)?,
        }
        call.break_cells.pop();
        self.rejoin(mask_before, break_cell);
        Ok(())
    }

    /// Takes back those lanes of `mask` that have jumped by way of `cell`, which is the last cell.
    fn rejoin(&mut self, mask: Id, cell: usize) {
        let jumped = self.code.binary(Binary::And, mask, self.cells[cell]);
        self.mask = self.code.binary(Binary::Or, self.mask, jumped);
        self.cells.truncate(cell);
    }

    /// Unrolls a loop for as long as all lanes go the same way, which makes its counter a constant.
    fn repeat(&mut self, call: &mut Call<'m>, parts: Loop<'m>) -> Result<()> {
        let mask_before = self.mask;
        for _ in 0..MOST_UNROLLED_ITERATIONS {
            if self.mask != mask_before || self.work > MOST_WORK_TO_UNROLL {
                break;
            }
            self.iterate(call, parts)?;
        }
        if self.mask != Id::FALSE {
            self.iterate_at_run_time(call, parts)?;
        }
        self.mask = self.code.binary(Binary::AndNot, mask_before, self.cells[call.return_cell]);
        Ok(())
    }

    /// Runs one iteration, and leaves the lanes that go on to the next.
    fn iterate(&mut self, call: &mut Call<'m>, parts: Loop<'m>) -> Result<()> {
        let mask_before = self.mask;
        let region_count = self.regions.len();
        // The lanes that break are not needed here, since all lanes come out of a loop unless they return.
        let break_cell = self.new_cells(&[Id::FALSE, Id::FALSE]);
        call.break_cells.push(break_cell);
        call.continue_cells.push(break_cell + 1);
        self.block(call, parts.body)?;
        call.break_cells.pop();
        call.continue_cells.pop();
        self.rejoin(mask_before, break_cell + 1);
        if self.cells[break_cell] == Id::FALSE && self.cells[call.return_cell] == Id::FALSE {
            self.mask = mask_before;
        }
        self.cells.truncate(break_cell);

        if self.narrow(mask_before, self.mask) {
            self.block(call, parts.continuing)?;
            if let Some(condition) = parts.break_if {
                let is_done = self.scalars(call, condition)?[0];
                self.mask = self.code.binary(Binary::AndNot, self.mask, is_done);
            }
        }
        self.close_regions_to(region_count);
        Ok(())
    }

    fn iterate_at_run_time(&mut self, call: &mut Call<'m>, parts: Loop<'m>) -> Result<()> {
        let mut carried = Vec::new();
        for cell in self.cells_written_by(call, parts) {
            let value = self.code.push(Node::Carried(self.cells[cell]));
            self.set_cell(cell, value);
            carried.push((cell, value));
        }
        let mask = self.code.push(Node::Carried(self.mask));
        self.code.push(Node::StartLoop);
        let scope = self.code.open_scope();
        let region_count = self.regions.len();
        self.open_region(mask);
        self.iterate(call, parts)?;
        self.close_regions_to(region_count);

        // Each next value has just been selected by `mask`, and so is none of the carried values that these overwrite.
        for (cell, value) in carried {
            self.carry(value, self.cells[cell]);
            self.set_cell(cell, value);
        }
        self.carry(mask, self.mask);
        self.code.push(Node::RepeatWhile(mask));
        self.code.close_scope(scope);
        Ok(())
    }

    fn carry(&mut self, carried: Id, next: Id) {
        if next != carried {
            self.code.push(Node::Carry { carried, next });
        }
    }

    fn cells_written_by(&mut self, call: &Call<'m>, parts: Loop<'m>) -> Vec<usize> {
        let mut written = self.writes.of_block(call.function, parts.body);
        self.writes.add(call.function, parts.continuing, &mut written);
        let globals = written.globals.iter().filter_map(|global| self.globals[global.index()].as_ref());
        let arguments = written.arguments.iter().map(|&index| &call.arguments[index as usize]);
        let mut cells = Vec::new();
        for value in globals.chain(arguments) {
            if let Value::Pointer(pointer) = value {
                cells.extend(pointer.cells_of_variable());
            }
        }
        cells.extend(written.locals.iter().flat_map(|local| call.locals[local.index()].cells_of_variable()));
        if written.returns {
            cells.extend(call.return_cell..=call.return_cell + call.result_len);
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}
