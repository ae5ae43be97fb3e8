//! From naga's IR to scalar code, by running the entry point on symbols.
//!
//! A value of any type is the list of its scalars. A variable is a row of cells that hold the latest symbols, so it
//! costs nothing at run time. Only long arrays are kept in memory.

mod builtins;
mod control;
mod expression;
mod operators;
mod packing;
mod pointer;
mod regions;
mod texture;
mod types;
mod writes;

use std::rc::Rc;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Expression, Function, Handle, Module, TypeInner};
use pointer::Pointer;
use regions::Region;
use rustc_hash::FxHashMap;
use writes::Writes;

use crate::Resource;
use crate::code::{Code, Id, Node};
use crate::resource::Slot;

/// The most nodes and cells of a shader with all its calls inlined.
const MAX_SIZE: usize = 1 << 23;
/// The most words of long arrays for one invocation, which come to 512 MiB for each thread.
const MAX_SCRATCH_WORDS: usize = 1 << 19;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CompileError {
    #[error("with its calls and arrays spelt out, this takes over {MAX_SIZE} operations")]
    TooLong,
    #[error("this has more than {MAX_SCRATCH_WORDS} numbers in arrays at once; use a texture")]
    TooManyNumbers,
    #[error("{0} cannot be run on the processor")]
    Unsupported(String),
}

type Result<T> = std::result::Result<T, CompileError>;

fn unsupported<T>(what: &impl std::fmt::Debug) -> Result<T> {
    Err(CompileError::Unsupported(format!("`{what:?}`")))
}

pub struct Lowered {
    pub code: Code,
    pub scratch_words: usize,
    pub strides: FxHashMap<Slot, usize>,
}

/// The scalars of a value, in the order of its type.
type Scalars = Rc<[Id]>;

#[derive(Clone)]
enum Value {
    Scalars(Scalars),
    Pointer(Pointer),
    Texture(Slot),
}

/// One inlined call.
struct Call<'m> {
    function: &'m Function,
    info: &'m FunctionInfo,
    arguments: Vec<Value>,
    locals: Vec<Pointer>,
    values: Vec<Option<Value>>,
    /// The cell that says whether a lane has returned. The result's cells follow it.
    return_cell: usize,
    result_len: usize,
    /// The cells that gather the lanes which `break` and `continue`, for each construct that is open.
    break_cells: Vec<usize>,
    continue_cells: Vec<usize>,
}

struct Lowering<'m> {
    module: &'m Module,
    info: &'m ModuleInfo,
    groups: &'m [Vec<Resource<'m>>],
    writes: Writes<'m>,
    code: Code,
    /// The lanes that have come this way.
    mask: Id,
    cells: Vec<Id>,
    regions: Vec<Region>,
    globals: Vec<Option<Value>>,
    constants: FxHashMap<Handle<Expression>, Scalars>,
    scratch_in_use: usize,
    scratch_words: usize,
    strides: FxHashMap<Slot, usize>,
    /// The statements and scalars that have been gone through, folded or not.
    work: usize,
}

pub fn entry_point(module: &Module, info: &ModuleInfo, name: &str, groups: &[Vec<Resource>]) -> Result<Lowered> {
    let Some(index) = module.entry_points.iter().position(|entry| entry.name == name) else {
        return unsupported(&name);
    };
    let function = &module.entry_points[index].function;
    let function_info = info.get_entry_point(index);
    let mut code = Code::new();
    let [column, row, mask] = [Node::Column, Node::Row, Node::IsInvoked].map(|node| code.push(node));
    let mut lowering = Lowering {
        module,
        info,
        groups,
        writes: Writes::new(module),
        code,
        mask,
        cells: Vec::new(),
        regions: Vec::new(),
        globals: Vec::new(),
        constants: FxHashMap::default(),
        scratch_in_use: 0,
        scratch_words: 0,
        strides: FxHashMap::default(),
        work: 0,
    };
    for (handle, global) in module.global_variables.iter() {
        let usage = function_info[handle];
        let value = if usage.is_empty() { None } else { Some(lowering.global(global, usage)?) };
        lowering.globals.push(value);
    }
    let id = Value::Scalars([column, row, Id::ZERO].into());
    lowering.call(function, function_info, vec![id; function.arguments.len()])?;
    Ok(Lowered { code: lowering.code, scratch_words: lowering.scratch_words, strides: lowering.strides })
}

impl<'m> Lowering<'m> {
    /// Inlines a call, and returns its result. Every lane that enters comes out again.
    fn call(&mut self, function: &'m Function, info: &'m FunctionInfo, arguments: Vec<Value>) -> Result<Scalars> {
        let mask = self.mask;
        let scratch_before = self.scratch_in_use;
        let result_len = function.result.as_ref().map_or(0, |result| self.len_of(result.ty));
        let mut call = Call {
            function,
            info,
            arguments,
            locals: Vec::new(),
            values: vec![None; function.expressions.len()],
            return_cell: self.new_cells(&vec![Id::ZERO; 1 + result_len]),
            result_len,
            break_cells: Vec::new(),
            continue_cells: Vec::new(),
        };
        for (handle, local) in function.local_variables.iter() {
            let first_value = local.init.map(|init| self.scalars(&mut call, init)).transpose()?;
            let is_written =
                self.is_long(local.ty) && self.writes.of_block(function, &function.body).locals.contains(&handle);
            call.locals.push(self.new_variable(local.ty, first_value, is_written)?);
        }
        self.block(&mut call, &function.body)?;
        let result = self.cells[call.return_cell + 1..][..result_len].into();
        self.cells.truncate(call.return_cell);
        self.scratch_in_use = scratch_before;
        self.mask = mask;
        Ok(result)
    }

    fn add_work(&mut self, amount: usize) -> Result<()> {
        self.work += amount;
        if self.work.max(self.code.nodes.len()) > MAX_SIZE { Err(CompileError::TooLong) } else { Ok(()) }
    }

    fn type_of(&self, call: &Call<'m>, expression: Handle<Expression>) -> &'m TypeInner {
        call.info[expression].ty.inner_with(&self.module.types)
    }
}
