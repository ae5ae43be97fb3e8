//! Operators over named fields. Internal to Talweg: no stable interface.
//!
//! A `Planner` turns a scene into a `Graph` of operators. Each declares its `Access`, from which the `Evaluator` works
//! out what has to run, what the `Cache` may reuse, and what can be freed.
//!
//! This crate knows no operator by name: they register themselves, with `operator!` and `derived_field!`.

mod access;
mod cache;
mod cover;
mod edges;
mod evaluator;
mod field_set;
mod graph;
mod halo;
mod job;
mod keys;
mod local;
mod masked;
mod operator;
mod planner;
mod relief;
mod report;
mod saved_land;
mod tiles;
mod wear;
mod wrapped;

pub use access::{Access, CoverRule, Global, Globals, Reach};
pub use cache::{Cache, Checkpoint};
pub use evaluator::Evaluator;
pub use field_set::FieldSet;
pub use graph::{BuildRequest, Graph, Node};
pub use halo::ALIGNMENT_SAMPLES;
pub use job::{BuildError, Context, Job, Result};
pub use local::{EditedGround, Misfit, Rebuilding};
pub use operator::{Fields, Operator};
pub use planner::{Backend, Placing, Planner, ShaderHistory, Stack, StackOptions, registry};
pub use relief::LandRelief;
pub use report::StageReport;
pub use saved_land::{load_land, save_land};
pub use tiles::Tiles;
pub use wear::{add_wear_and_deposit, add_wear_and_deposit_on, heights_under};
